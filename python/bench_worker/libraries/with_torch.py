import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from ..dlpack import Exporter
from ..errors import Skip
from ..memory import CPU, DTYPES, Block, Device, Packed
from .base import Library


class Torch(Library):
    name = "torch"
    _uses_gpu = False

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def owns(self, value: Any) -> bool:
        return isinstance(value, self.module.Tensor)

    def device(self, device: Device) -> str:
        if device != CPU and not self.module.cuda.is_available():
            raise Skip(f"PyTorch {self.module.__version__} cannot use the GPU")
        return "cpu" if device == CPU else f"cuda:{device.gpu}"

    def view(self, block: Block, device: Device) -> Any:
        self.device(device)
        capsule = Exporter(block, device, bool_code=DTYPES["uint8"][0]).__dlpack__()
        tensor = self.module.from_dlpack(capsule)
        return tensor.view(self.module.bool) if block.dtype == "bool" else tensor

    def copy_of(self, block: Block, dtype: str, device: Device) -> Any:
        moved = self.view(block, CPU).to(self.device(device))
        return moved.to(getattr(self.module, dtype), copy=True)

    def packed(self, array: Any) -> Packed:
        packed = array.detach().resolve_conj().resolve_neg().contiguous()
        return Packed(packed, packed.data_ptr(), packed.is_cuda)

    def is_packed(self, array: Any) -> bool:
        return array.is_contiguous() and not array.is_conj() and not array.is_neg()

    def duplicate(self, array: Any) -> Any:
        return array.clone(memory_format=self.module.contiguous_format)

    def on_host(self, array: Any, dtype: str) -> Packed:
        return self.packed(self.packed(array).owner.cpu().to(getattr(self.module, dtype)))

    def seed(self, seed: int) -> None:
        self.module.manual_seed(seed)

    def use(self, device: Device, stream: int) -> None:
        cuda = self.module.cuda
        self._uses_gpu = device != CPU and cuda.is_available()
        if self._uses_gpu:
            cuda.set_device(device.gpu)
            cuda.set_stream(cuda.ExternalStream(stream) if stream else cuda.default_stream())

    def free_cache(self) -> None:
        if self._uses_gpu:
            self.module.cuda.empty_cache()

    def private_memory(self) -> tuple[Any, AbstractContextManager[Any]]:
        if not self._uses_gpu:
            return super().private_memory()
        pool = self.module.cuda.MemPool()
        return pool, self.module.cuda.use_mem_pool(pool)

    @contextmanager
    def switches_restored(self) -> Iterator[None]:
        torch, cudnn = self.module, self.module.backends.cudnn
        dtype, has_gradients, tunes = (
            torch.get_default_dtype(),
            torch.is_grad_enabled(),
            cudnn.benchmark,
        )
        with self.using_arithmetic(self.arithmetic()):
            yield
        torch.set_default_dtype(dtype)
        torch.set_grad_enabled(has_gradients)
        cudnn.benchmark = tunes
        # torch.compile gives up on a function after eight shapes, and then runs it eagerly.
        if hasattr(torch, "compiler") and "torch._dynamo" in sys.modules:
            torch.compiler.reset()

    def arithmetic(self) -> tuple[str, bool] | None:
        """The switches that allow TF32. PyTorch hides them once its newer ones have been set."""
        with suppress(RuntimeError):
            return self.module.get_float32_matmul_precision(), self.module.backends.cudnn.allow_tf32
        return None

    @contextmanager
    def using_arithmetic(self, wanted: tuple[str, bool] | None) -> Iterator[None]:
        def set_to(switches: tuple[str, bool] | None) -> None:
            if switches and switches != self.arithmetic():
                self.module.set_float32_matmul_precision(switches[0])
                self.module.backends.cudnn.allow_tf32 = switches[1]

        before = self.arithmetic()
        set_to(before and wanted)
        try:
            yield
        finally:
            set_to(before)
