from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from ..dlpack import Exporter
from ..errors import Skip
from ..memory import CPU, Block, Device, Packed
from .base import Library
from .with_numpy import NumPy


class Jax(Library):
    name = "jax"

    def dtype_name(self, dtype: Any) -> str:
        return NumPy().dtype_name(dtype)

    def owns(self, value: Any) -> bool:
        return isinstance(value, self.module.Array)

    def view(self, block: Block, device: Device) -> Any:
        # A copy would go on holding the old values when the check puts new ones in the block.
        self._device(device)
        with suppress(ValueError, RuntimeError):
            array = self.module.dlpack.from_dlpack(Exporter(block, device))
            if array.unsafe_buffer_pointer() == block.address:
                return array
        if block.dtype in ("int64", "float64", "complex128"):
            raise Skip(f"JAX takes {block.name}, which is {block.dtype}, only with jax_enable_x64")
        raise Skip(f"JAX cannot take {block.name} without a copy, for its alignment or its strides")

    def copy_of(self, block: Block, dtype: str, device: Device) -> Any:
        return self.module.device_put(NumPy().copy_of(block, dtype, CPU), self._device(device))

    def packed(self, array: Any) -> Packed:
        flat = array.ravel().block_until_ready()
        is_on_gpu = any(device.platform != "cpu" for device in flat.devices())
        return Packed(flat, flat.unsafe_buffer_pointer(), is_on_gpu)

    def is_packed(self, array: Any) -> bool:
        return True

    def on_host(self, array: Any, dtype: str) -> Packed:
        return NumPy().on_host(array, dtype)

    def use(self, device: Device, stream: int) -> None:
        with suppress(Skip):
            self.module.config.update("jax_default_device", self._device(device))

    @contextmanager
    def float64_enabled(self) -> Iterator[None]:
        config = self.module.config
        before = config.jax_enable_x64
        config.update("jax_enable_x64", True)
        try:
            yield
        finally:
            config.update("jax_enable_x64", before)

    def _device(self, device: Device) -> Any:
        try:
            return self.module.devices("cpu" if device == CPU else "gpu")[device.gpu or 0]
        except RuntimeError:
            raise Skip(f"JAX {self.module.__version__} cannot use this device") from None
