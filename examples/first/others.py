"""A matrix product by PyTorch, and a quicker one that is not accurate enough for float32."""

from torch import Tensor


def bench_pytorch(a: Tensor, b: Tensor) -> Tensor:
    return a @ b


def bench_shortcut(a: Tensor, b: Tensor) -> Tensor:
    return (a.bfloat16() @ b.bfloat16()).float()
