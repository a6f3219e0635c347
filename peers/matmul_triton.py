"""matmul by Triton, with each float32 product made of several on tensor cores."""

from collections.abc import Callable

import triton
import triton.language as tl
from torch import Tensor

CONFIGS = [
    triton.Config({"PARTS": parts, "ROWS": 128, "COLUMNS": columns}, warps, num_stages=3)
    for parts in ("tf32x3", "bf16x6")
    for columns, warps in ((128, 8), (64, 4))
]


@triton.autotune(CONFIGS, key=["N", "K", "A_ROW", "B_ROW"])
@triton.jit
def multiply_tile(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    N: tl.constexpr,
    K: tl.constexpr,
    A_ROW: tl.constexpr,
    A_COLUMN: tl.constexpr,
    B_ROW: tl.constexpr,
    B_COLUMN: tl.constexpr,
    PARTS: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    """The arguments from A_ROW to B_COLUMN are strides."""
    row = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None]
    column = (tl.program_id(1) * COLUMNS + tl.arange(0, COLUMNS))[None, :]
    left = a + row * A_ROW + tl.arange(0, 32)[None, :] * A_COLUMN
    right = b + tl.arange(0, 32)[:, None] * B_ROW + column * B_COLUMN
    sums = tl.zeros((ROWS, COLUMNS), tl.float32)
    for start in range(0, K, 32):
        tiles = tl.load(left + start * A_COLUMN), tl.load(right + start * B_ROW)
        sums = tl.dot(tiles[0], tiles[1], sums, input_precision=PARTS)
    tl.store(c + row * N + column, sums)


def bench_triton(a: Tensor, b: Tensor, c: Tensor, m: int, n: int, k: int) -> Callable[[], object]:
    if not a.is_cuda or m % 128 or n % 128 or k % 32:
        raise NotImplementedError("this peer needs a GPU, and whole tiles")
    launch = multiply_tile[lambda chosen: (m // chosen["ROWS"], n // chosen["COLUMNS"])]
    return lambda: launch(a, b, c, n, k, *a.stride(), *b.stride())
