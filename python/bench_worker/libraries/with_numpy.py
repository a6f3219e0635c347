import ctypes
import importlib
from typing import Any

from ..errors import Skip
from ..memory import CPU, Block, Device, Packed
from .base import Library


class NumPy(Library):
    name = "numpy"
    only_device = "cpu"

    def owns(self, value: Any) -> bool:
        return isinstance(value, self.module.ndarray | self.module.generic)

    def view(self, block: Block, device: Device) -> Any:
        if device != CPU:
            raise Skip("NumPy runs only on the CPU")
        memory = (ctypes.c_char * block.byte_count).from_address(block.address)
        strides = [stride * block.item_bytes for stride in block.element_strides()]
        return self.module.ndarray(block.shape, self._dtype(block.dtype), memory, strides=strides)

    def copy_of(self, block: Block, dtype: str, device: Device) -> Any:
        return self.view(block, CPU).astype(dtype)

    def packed(self, array: Any) -> Packed:
        return self.on_host(array, self.dtype_name(array.dtype))

    def on_host(self, array: Any, dtype: str) -> Packed:
        packed = self.module.ascontiguousarray(array, self._dtype(dtype))
        return Packed(packed, packed.ctypes.data)

    def seed(self, seed: int) -> None:
        self.module.random.seed(seed % 2**32)

    @staticmethod
    def _dtype(name: str) -> Any:
        if name != "bfloat16":
            return name
        try:
            return importlib.import_module("ml_dtypes").bfloat16
        except ImportError:
            raise Skip("NumPy has bfloat16 only if the package ml_dtypes is installed") from None
