"""matmul by PyTorch, which calls cuBLAS on a GPU and MKL on an x86 CPU."""

import torch
from torch import Tensor


def bench_torch(a: Tensor, b: Tensor, c: Tensor) -> None:
    torch.mm(a, b, out=c)
