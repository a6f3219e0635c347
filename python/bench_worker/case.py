"""The runs of one case, and the arrays that they return.

A returned array is copied to the harness's output only when the harness wants to read that, so the
copy is never timed. A CUDA graph writes to the arrays that were returned while it was recorded.
"""

import gc
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from . import libraries
from .binding import Binding
from .memory import Device, Packed


@dataclass
class Recording:
    results: dict[int, Any] = field(default_factory=dict)
    pools: list[Any] = field(default_factory=list)


class Case:
    def __init__(self, device: Device, stream: int) -> None:
        self._device = device
        self.stream = stream
        self.bindings: list[Binding] = []
        self._results: dict[int, Any] = {}  # By binding, of the calls since the last `collect`.
        self._copied: list[Packed] = []
        self._recordings: list[Recording] = []
        self._while_recording = ExitStack()
        self._until_closed = ExitStack()

    @property
    def is_recording(self) -> bool:
        return bool(self._recordings) and self._results is self._recordings[-1].results

    def open(self) -> None:
        for library in libraries.imported():
            self._until_closed.enter_context(library.switches_restored())

    def add(self, binding: Binding) -> int:
        self._set_up(binding)
        self.bindings.append(binding)
        return len(self.bindings) - 1

    def redo_set_up(self) -> None:
        for binding in self.bindings:
            if binding.has_set_up:
                self._set_up(binding)

    def run(self, index: int) -> None:
        self._results[index] = None  # The call may now reuse that memory, as it would in a loop.
        self._results[index] = self.bindings[index].timed()

    def replayed(self, recording: int) -> None:
        self._results.update(self._recordings[recording].results)

    def collect(self) -> list[tuple[int, int, int]]:
        """The copies to make, each as its target, its source and its length in bytes."""
        copies = [
            copy
            for index, result in self._results.items()
            for copy in self.bindings[index].copies(result)
        ]
        self._results.clear()
        self._copied = [packed for _, packed in copies]
        return [(block.address, packed.address, block.byte_count) for block, packed in copies]

    def begin_recording(self) -> int:
        recording = Recording()
        with ExitStack() as stack:
            if gc.isenabled():  # Freeing GPU memory would end the recording.
                gc.disable()
                stack.callback(gc.enable)
            for library in libraries.imported():
                pool, context = library.private_memory()
                recording.pools.append(pool)
                stack.enter_context(context)
            stack.callback(setattr, self, "_results", self._results)
            self._while_recording = stack.pop_all()
        self._results = recording.results
        self._recordings.append(recording)
        return len(self._recordings) - 1

    def end_recording(self) -> None:
        self._while_recording.close()

    def close(self) -> None:
        self._until_closed.close()
        self._results.clear()
        self._copied.clear()
        self.bindings.clear()
        for recording in self._recordings:
            recording.results.clear()  # Before the pools that they are in.
        self._recordings.clear()
        for library in libraries.imported():
            library.use(self._device, 0)
            library.free_cache()

    def _set_up(self, binding: Binding) -> None:
        known = libraries.imported()
        for library in known:
            library.use(self._device, self.stream)
        binding.set_up()
        if libraries.imported() != known:  # The function imports one itself.
            self._set_up(binding)
