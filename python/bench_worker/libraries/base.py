import importlib
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..memory import Block, Device, Packed


class Library(ABC):
    name: str  # That of its module.
    only_device: str | None = None  # "cpu" or "cuda", if its arrays cannot be on the other.

    @property
    def module(self) -> Any:
        return importlib.import_module(self.name)

    def dtype_name(self, dtype: Any) -> str:
        return str(self.module.dtype(dtype))

    @abstractmethod
    def owns(self, value: Any) -> bool: ...

    @abstractmethod
    def view(self, block: Block, device: Device) -> Any:
        """An array that shares the block's memory. Raises `Skip` if there can be none."""

    @abstractmethod
    def copy_of(self, block: Block, dtype: str, device: Device) -> Any:
        """A new array with the values of a block in host memory, on `device` if that can be."""

    @abstractmethod
    def packed(self, array: Any) -> Packed:
        """The array where it is, copied only if it has gaps or another order."""

    def is_packed(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def duplicate(self, array: Any) -> Any:
        """A packed copy, on the same device."""
        return array.copy()

    @abstractmethod
    def on_host(self, array: Any, dtype: str) -> Packed:
        """The array in host memory, with elements of this type."""

    def seed(self, seed: int) -> None:
        """Seeds the library's global generator, if it has one."""
        return None

    def use(self, device: Device, stream: int) -> None:
        """Makes the library put new arrays and work there. Stream 0 is the default one."""
        return None

    def free_cache(self) -> None:
        """Gives back the GPU memory that the library has cached."""
        return None

    def private_memory(self) -> tuple[Any, AbstractContextManager[Any]]:
        """A new pool of GPU memory, and a context in which the library allocates from it.

        A CUDA graph holds addresses, so no other array may get those while the graph lives.
        """
        return None, nullcontext()

    def switches_restored(self) -> AbstractContextManager[Any]:
        """Undoes one function's changes to the library's global settings, before the next runs."""
        return nullcontext()

    def float64_enabled(self) -> AbstractContextManager[Any]:
        return nullcontext()
