"""A user's function, bound to the arrays of one run."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from .arguments import Offer, as_offers
from .errors import Problem
from .libraries import JAX, NUMPY, library_of
from .memory import CPU, Block, Device, Packed
from .user_file import UserFile

# Given what the case offers and the names of its inputs, it returns the function's call.
Binder = Callable[[Mapping[str, Offer], list[str]], Callable[[], Any]]


class Binding:
    def __init__(
        self,
        file: UserFile,
        title: str,
        binder: Binder,
        blocks: list[Block],
        values: Mapping[str, Any],
        device: Device,
    ) -> None:
        self._file = file
        self._title = title
        self._device = device
        self._outputs = {
            block.name: block for block in blocks if block.role in ("output", "in_place")
        }
        self._taken: set[str] = set()  # The outputs that the function takes as arguments.
        self.uses_jax = False
        self.has_set_up = False
        self.returns_outputs = False

        offers = as_offers(values)
        inputs = [block for block in blocks if block.role != "output"]
        groups: dict[str, list[Block]] = {}
        for block in inputs:
            if block.group:
                groups.setdefault(block.group, []).append(block)
            else:
                offers[block.name] = partial(self._view, block)
        offers |= {name: partial(self._views, members) for name, members in groups.items()}
        input_names = list(offers)
        for block in blocks:
            if block.role == "output":
                is_shared = any(other.name == block.name for other in inputs)
                offers[block.name + "_out" * is_shared] = partial(self._view, block)
        self._read_only = [block for block in inputs if block.role != "in_place"]
        self._call = binder(offers, input_names)
        self.timed = self._call

    def set_up(self) -> None:
        """Makes a first call, in which libraries compile and tune, to learn the function's form."""
        result = self._call()
        self.has_set_up = callable(result) and library_of(result) is None
        self.timed = result if self.has_set_up else self._call
        returned = self._returned(self.timed() if self.has_set_up else result)
        missing = [name for name in self._outputs if name not in self._taken | set(returned)]
        if missing:
            raise Problem(f"{self._title} neither takes nor returns the output {missing[0]}")
        self.returns_outputs = bool(self.copies(returned))
        if views := {name for name, array in returned.items() if self._is_view(array)}:
            self.timed = partial(self._with_copies, self.timed, views)
        self.uses_jax |= any(library_of(array) is JAX for array in returned.values())
        if self.uses_jax:
            call, wait = self.timed, JAX.module.block_until_ready
            self.timed = lambda: wait(call())

    def copies(self, result: Any) -> list[tuple[Block, Packed]]:
        """Each array that a call returned, with the output that it must be copied to."""
        pairs = [
            (self._outputs[name], self._packed(self._outputs[name], array))
            for name, array in self._returned(result).items()
        ]
        return [(block, packed) for block, packed in pairs if packed.address != block.address]

    def _is_view(self, array: Any) -> bool:
        """Whether making a row-major output of the array is work that has not been done yet."""
        library = library_of(array)
        if library is None:
            return False
        address = library.packed(array).address
        is_input = any(0 <= address - block.address < block.byte_count for block in self._read_only)
        return is_input or not library.is_packed(array)

    def _with_copies(self, call: Callable[[], Any], names: set[str]) -> dict[str, Any]:
        arrays = self._returned(call())
        for name in names:
            arrays[name] = (library_of(arrays[name]) or NUMPY).duplicate(arrays[name])
        return arrays

    def _view(self, block: Block, parameter: inspect.Parameter) -> Any:
        library = self._file.library_for(parameter)
        self.uses_jax |= library is JAX
        if self._outputs.get(block.name) is block:
            self._taken.add(block.name)
        return library.view(block, self._device)

    def _views(self, blocks: list[Block], parameter: inspect.Parameter) -> dict[str, Any]:
        return {block.name: self._view(block, parameter) for block in blocks}

    def _returned(self, result: Any) -> dict[str, Any]:
        left = [name for name in self._outputs if name not in self._taken]
        names = left or list(self._outputs)
        if isinstance(result, Mapping):
            for name in result:
                if name not in self._outputs:
                    known = ", ".join(self._outputs)
                    raise Problem(f"{self._title} returned '{name}', but the outputs are {known}")
            return dict(result)
        arrays = list(result) if isinstance(result, tuple | list) else [result]
        shapes = [list(array.shape) if library_of(array) else None for array in arrays]
        fits = shapes == [self._outputs[name].shape for name in names]
        if result is None or not (left or fits):
            return {}  # The function fills its outputs, and returns something else by the way.
        if len(arrays) != len(names):
            raise Problem(f"{self._title} must return a dict with the outputs {', '.join(names)}")
        return dict(zip(names, arrays, strict=True))

    def _packed(self, output: Block, array: Any) -> Packed:
        library = library_of(array)
        if library is None and isinstance(array, numbers.Number) and not output.shape:
            return NUMPY.on_host(array, output.dtype)
        said = f"{self._title} returned {output.name}"
        if library is None:
            raise Problem(f"{said} as a {type(array).__name__}, but it must be an array")
        if list(array.shape) != output.shape:
            raise Problem(f"{said} with shape {list(array.shape)}, but it must be {output.shape}")
        if (dtype := library.dtype_name(array.dtype)) != output.dtype:
            raise Problem(f"{said} as {dtype}, but it must be {output.dtype}")
        packed = library.packed(array)
        if packed.is_on_gpu and self._device == CPU:
            raise Problem(f"{said} on a GPU, but this case is for the CPU; see --device")
        return packed
