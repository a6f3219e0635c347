"""Softmax along the rows of a matrix: PyTorch beside a Triton kernel."""

import torch
import triton
import triton.language as tl
from torch import Tensor


def inputs(rows: int = 4096, cols: int = 1024) -> dict[str, Tensor]:
    return {"x": torch.randn(rows, cols)}


def reference(x: Tensor) -> Tensor:
    return x.softmax(1)


def work(rows: int, cols: int) -> dict[str, int]:
    return {"flops": 5 * rows * cols, "bytes": 8 * rows * cols}


def bench_eager(x: Tensor) -> Tensor:
    return x.softmax(1)


@triton.jit
def softmax_row(x: tl.tensor, out: tl.tensor, cols: tl.tensor, WIDTH: tl.constexpr) -> None:
    columns = tl.arange(0, WIDTH)
    places = tl.program_id(0).to(tl.int64) * cols + columns
    row = tl.load(x + places, mask=columns < cols, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + places, powers / tl.sum(powers), mask=columns < cols)


def bench_triton(x: Tensor, out: Tensor, rows: int, cols: int) -> None:
    if not x.is_cuda:
        raise NotImplementedError("Triton runs only on a GPU")
    softmax_row[(rows,)](x, out, cols, triton.next_power_of_2(cols))
