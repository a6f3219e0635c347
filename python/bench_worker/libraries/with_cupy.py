import ctypes
from contextlib import AbstractContextManager
from typing import Any

from ..dlpack import Exporter
from ..errors import Skip
from ..memory import CPU, Block, Device, Packed
from .base import Library
from .with_numpy import NumPy

_RELAXED_CAPTURE = 2


class CuPy(Library):
    name = "cupy"
    only_device = "cuda"
    _uses_gpu = False

    def owns(self, value: Any) -> bool:
        return isinstance(value, self.module.ndarray)

    def view(self, block: Block, device: Device) -> Any:
        if device == CPU:
            raise Skip("CuPy runs only on a GPU")
        return self.module.from_dlpack(Exporter(block, device))

    def copy_of(self, block: Block, dtype: str, device: Device) -> Any:
        return self.module.asarray(NumPy().view(block, CPU)).astype(dtype)

    def packed(self, array: Any) -> Packed:
        packed = self.module.ascontiguousarray(array)
        return Packed(packed, packed.data.ptr, is_on_gpu=True)

    def on_host(self, array: Any, dtype: str) -> Packed:
        return NumPy().on_host(array.get(), dtype)

    def seed(self, seed: int) -> None:
        if self.module.is_available():
            self.module.random.seed(seed % 2**32)

    def use(self, device: Device, stream: int) -> None:
        cuda = self.module.cuda
        self._uses_gpu = device != CPU
        if self._uses_gpu:
            cuda.Device(device.gpu).use()
            (cuda.ExternalStream(stream) if stream else cuda.Stream.null).use()

    def free_cache(self) -> None:
        if self._uses_gpu:
            self.module.get_default_memory_pool().free_all_blocks()

    def private_memory(self) -> tuple[Any, AbstractContextManager[Any]]:
        if not self._uses_gpu:
            return super().private_memory()
        pool = self.module.cuda.MemoryPool()
        exchange_mode = ctypes.CDLL("libcuda.so.1").cuThreadExchangeStreamCaptureMode

        def allocate(byte_count: int) -> Any:
            """CUDA allows allocation during a recording only in its relaxed mode."""
            mode = ctypes.c_int(_RELAXED_CAPTURE)
            exchange_mode(ctypes.byref(mode))
            try:
                return pool.malloc(byte_count)
            finally:
                exchange_mode(ctypes.byref(mode))

        return pool, self.module.cuda.using_allocator(allocate)
