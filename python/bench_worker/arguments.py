"""Matches a function's arguments, by name, with what a case offers."""

import difflib
import inspect
import keyword
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from .errors import BadSource
from .user_file import Function, signature_of

# Makes an argument's value. It is given the parameter, whose annotation may choose a library.
Offer = Callable[[inspect.Parameter], Any]


def as_offers(values: Mapping[str, Any]) -> dict[str, Offer]:
    return {name: partial(lambda value, _: value, value) for name, value in values.items()}


def bind_by_name(
    function: Function, title: str, offers: Mapping[str, Offer], for_keywords: Collection[str]
) -> Callable[[], Any]:
    """The call with each argument filled in. A `**keywords` argument gets `for_keywords`."""
    offers = {name + "_" * keyword.iskeyword(name): offer for name, offer in offers.items()}
    signature = signature_of(function)
    bound = signature.bind_partial()
    for name, parameter in signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            rest = [key for key in offers if key in for_keywords and key not in bound.arguments]
            bound.arguments[name] = {key: offers[key](parameter) for key in rest}
        elif parameter.kind is parameter.VAR_POSITIONAL:
            continue
        elif name in offers:
            value = offers[name](parameter)
            # A parameter that the case leaves unset does not replace the function's own default.
            keeps_default = value is None and parameter.default is not parameter.empty
            bound.arguments[name] = parameter.default if keeps_default else value
        elif parameter.default is parameter.empty:
            meant = "".join(
                f" (did you mean '{other}'?)"
                for other in difflib.get_close_matches(name, offers, 1)
            )
            raise BadSource(
                f"{title} has the unknown argument '{name}'{meant}; "
                f"it may take {', '.join(offers) or 'none'}"
            )
    return partial(function, *bound.args, **bound.kwargs)
