"""A workload that a Python file defines: its parameters, inputs and reference."""

import inspect
import numbers
import random
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from functools import partial
from typing import Any

from . import libraries
from .arguments import Offer, as_offers, bind_by_name
from .errors import BadSource, Problem, Skip
from .libraries import Library, library_of
from .memory import CPU, DTYPES, Block, Device, is_inexact, widest
from .user_file import Function, UserFile, signature_of

Values = dict[str, Any]


class Workload:
    def __init__(self, file: UserFile) -> None:
        self.file = file
        self.others: Values = {}  # The inputs of the case in hand that are not arrays.
        self.case_seed = 0
        self._drawn: tuple[Any, list[Values], list[Any]] = (None, [], [])
        self._answers: list[Any] = []
        # An implementation that turns TF32 on must not loosen its own tolerance.
        uses_torch = libraries.TORCH in file.libraries
        self._arithmetic = libraries.TORCH.arithmetic() if uses_torch else None

    # A KernelBench problem has its own versions of the next four.

    def implementations(self) -> dict[str, Function]:
        return self.file.bench_functions()

    def defaults(self) -> Values:
        defaults = {}
        for name, parameter in signature_of(self._required("inputs")).parameters.items():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if parameter.default is parameter.empty:
                raise BadSource(f"{self.file.path}: give the argument '{name}' of inputs a default")
            defaults[name] = parameter.default
        return defaults

    def make_inputs(self, params: Values) -> Mapping[str, Any]:
        made = self._required("inputs")(**params)
        if not isinstance(made, Mapping) or not all(isinstance(name, str) for name in made):
            raise BadSource(f"{self.file.path}: inputs must return a dict of arrays by name")
        return made

    def run_reference(self, offers: Mapping[str, Offer], is_exact: bool, device: Device) -> Any:
        title = f"{self.file.path}: reference"
        return bind_by_name(self._required("reference"), title, offers, offers)()

    def describe(self) -> Values:
        if not self.file.get("Model"):
            self._required("reference")
        tolerance = self.file.get("tolerance")
        if tolerance is not None and not (isinstance(tolerance, int | float) and tolerance >= 0):
            raise BadSource(f"{self.file.path}: tolerance must be a number, 0 or more")
        flags = {name: _as_flag(value) for name, value in self.defaults().items()}
        return {
            "summary": (inspect.getdoc(self.file.module) or "").partition("\n")[0],
            "defaults": {name: value for name, value in flags.items() if value is not None},
            "tolerance": None if tolerance is None else float(tolerance),
        }

    def typed(self, params: Values) -> Values:
        """Every argument of `inputs`, with the type of its default."""
        return {
            name: _from_flag(params[name], default) if name in params else default
            for name, default in self.defaults().items()
        }

    def work(self, params: Values) -> Values:
        if not self.file.get("work"):
            return {}
        values = self.typed(params)
        title = f"{self.file.path}: work"
        work = bind_by_name(self.file.get("work"), title, as_offers(values), values)()
        if not isinstance(work, Mapping) or set(work) - {"flops", "bytes"}:
            raise BadSource(f'{title} must return {{"flops": ..., "bytes": ...}}')
        if not all(0 <= amount < 1e100 for amount in work.values()):
            raise BadSource(f"{title} returned an amount that is negative or not finite")
        return {name: float(amount) for name, amount in work.items()}

    def outline(self, params: Values) -> list[Values]:
        """The inputs' types and shapes. PyTorch's meta device gives them without allocating."""
        made = None
        if libraries.TORCH in self.file.libraries:
            with suppress(Exception), libraries.TORCH.module.device("meta"):
                made = self._seeded_inputs(params, 0)
        arrays = _arrays_in(made or self._seeded_inputs(params, 0))
        return [asdict(self._input_block(name, array)) for name, array in arrays.items()]

    def draw(self, params: Values, seed: int, is_of_case: bool) -> Values:
        """Inputs in host memory, which stay there until others are drawn."""
        key = (params, seed)
        if self._drawn[0] != key:
            self._drawn = (None, [], [])
            made = self._seeded_inputs(params, seed)
            arrays = _arrays_in(made)
            if is_of_case:
                others = {name: value for name, value in made.items() if name not in arrays}
                self.others, self.case_seed = self.typed(params) | others, seed
            blocks, owners = [], []
            for name, array in arrays.items():
                block = self._input_block(name, array)
                owners.append(_library(array).on_host(array, block.dtype))
                block.address = owners[-1].address
                blocks.append(asdict(block))
            self._drawn = (key, blocks, owners)
        flags = {name: _as_flag(value) for name, value in self.others.items()}
        return {"arrays": self._drawn[1], "values": flags}

    def reference(self, inputs: list[Block], is_exact: bool, device: Device) -> list[Values]:
        """The outputs in double precision, which stay in host memory until `forget_answers`.

        They are worked out in double precision if `is_exact`, and otherwise in the inputs' types.
        """
        try:
            return self._reference_on(device, inputs, is_exact)
        except Exception:
            if device != CPU:  # The library may lack the operation or the memory on a GPU.
                with suppress(Exception):
                    return self._reference_on(CPU, inputs, is_exact)
            raise

    def forget_answers(self) -> None:
        self._answers.clear()
        for library in libraries.imported():
            library.free_cache()

    def seed(self, seed: int) -> None:
        random.seed(seed)
        for library in {*self.file.libraries, *libraries.imported()}:
            library.seed(seed)

    def _required(self, name: str) -> Function:
        function: Function = self.file.get(name)
        if not callable(function):
            raise BadSource(
                f"{self.file.path} is not a workload, since it has no function '{name}'; "
                "another implementation of a workload is given with --impl"
            )
        return function

    def _seeded_inputs(self, params: Values, seed: int) -> Mapping[str, Any]:
        self.seed(seed)
        try:
            made = self.make_inputs(self.typed(params))
        except AssertionError as error:
            raise Skip(str(error) or "an assertion in inputs refuses these values") from None
        for name, value in made.items():
            if _nests_arrays(value):
                raise BadSource(
                    f"{self.file.path}: the input {name} holds arrays; give each its own name"
                )
        return made

    def _input_block(self, name: str, array: Any) -> Block:
        role = "constant" if name in (self.file.get("constants") or ()) else "input"
        block = Block(name, _dtype_of(array, name), list(array.shape), 0, role=role)
        if block.byte_count == 0:
            raise Skip(f"the input {name} is empty")
        return block

    def _reference_on(self, device: Device, inputs: list[Block], is_exact: bool) -> list[Values]:
        def load(block: Block, parameter: inspect.Parameter) -> Any:
            dtype = widest(block.dtype) if is_exact and is_inexact(block.dtype) else block.dtype
            return self.file.library_for(parameter).copy_of(block, dtype, device)

        offers = as_offers(self.others) | {block.name: partial(load, block) for block in inputs}
        with ExitStack() as stack:
            for library in self.file.libraries if is_exact else []:
                stack.enter_context(library.float64_enabled())
            if self._arithmetic:
                stack.enter_context(libraries.TORCH.using_arithmetic(self._arithmetic))
            answer = self.run_reference(offers, is_exact, device)
            return [self._output(name, array, inputs) for name, array in _named(answer).items()]

    def _output(self, name: str, array: Any, inputs: list[Block]) -> Values:
        if isinstance(array, numbers.Number):
            array = libraries.NUMPY.module.asarray(array)
        if library_of(array) is None:
            kind = type(array).__name__
            raise BadSource(f"{self.file.path}: reference gave a {kind} for {name}, not an array")
        found = _dtype_of(array, name)
        dtype = self._output_dtype(name, found, inputs)
        self._answers.append(_library(array).on_host(array, widest(dtype)))
        return asdict(
            Block(name, dtype, list(array.shape), self._answers[-1].address, role="output")
        )

    def _output_dtype(self, name: str, found: str, inputs: list[Block]) -> str:
        given = self.file.get("output_dtype")
        given = given.get(name) if isinstance(given, Mapping) else given
        if given is not None:
            if _as_flag(given) not in DTYPES:
                known = ", ".join(DTYPES)
                raise BadSource(f"{self.file.path}: output_dtype is {given}; choose from {known}")
            return str(_as_flag(given))
        first = next((block.dtype for block in inputs if is_inexact(block.dtype)), None)
        if first is None or not is_inexact(found):
            return found
        is_double = first == widest(first)
        if "complex" in found:
            return "complex128" if is_double else "complex64"
        return first if "complex" not in first else "float64" if is_double else "float32"


def _library(array: Any) -> Library:
    return library_of(array) or libraries.NUMPY


def _dtype_of(array: Any, name: str) -> str:
    dtype = _library(array).dtype_name(array.dtype)
    if dtype not in DTYPES:
        raise Problem(f"{name} is {dtype}, but bench has only these types: {', '.join(DTYPES)}")
    return dtype


def _arrays_in(values: Mapping[str, Any]) -> Values:
    """NumPy's scalars are numbers, and not arrays."""
    return {
        name: value
        for name, value in values.items()
        if library_of(value) and not isinstance(value, numbers.Number)
    }


def _nests_arrays(value: Any) -> bool:
    if not isinstance(value, Mapping | list | tuple):
        return False
    items = dict(value) if isinstance(value, Mapping) else {str(i): x for i, x in enumerate(value)}
    return bool(_arrays_in(items)) or any(map(_nests_arrays, items.values()))


def _named(answer: Any) -> Mapping[str, Any]:
    if isinstance(answer, Mapping):
        return answer
    if isinstance(answer, tuple | list):
        return {f"out{index}": array for index, array in enumerate(answer)}
    return {"out": answer}


def _as_flag(value: Any) -> bool | int | float | str | None:
    """None for a value that cannot be typed on a command line. An element type goes by its name."""
    if isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value) if abs(float(value)) < float("inf") else None
    name = getattr(value, "__name__", str(value)).removeprefix("torch.")
    return name if name in DTYPES else None


def _from_flag(value: Any, default: Any) -> Any:
    if isinstance(default, bool):
        return value in (True, "true")
    if isinstance(default, str | numbers.Real):
        return value
    if value not in DTYPES:
        raise Skip(f"'{value}' is not one of the types {', '.join(DTYPES)}")
    is_torch = str(default).startswith("torch.")
    return (
        getattr(libraries.TORCH.module, value) if is_torch else libraries.NUMPY.module.dtype(value)
    )
