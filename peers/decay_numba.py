"""decay by Numba. A block stays in the first-level cache, and takes eight steps for each load."""

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
BLOCK = 2048


@numba.njit(fastmath={"contract"})
def advance_block(values: Floats, factors: Floats, drive: Floats) -> None:
    whole = len(drive) // 8 * 8
    for t in range(0, whole, 8):
        d0, d1, d2, d3 = drive[t], drive[t + 1], drive[t + 2], drive[t + 3]
        d4, d5, d6, d7 = drive[t + 4], drive[t + 5], drive[t + 6], drive[t + 7]
        for i in range(len(values)):
            f = factors[i]
            half_way = (((values[i] * f + d0) * f + d1) * f + d2) * f + d3
            values[i] = (((half_way * f + d4) * f + d5) * f + d6) * f + d7
    for step in drive[whole:]:
        for i in range(len(values)):
            values[i] = values[i] * factors[i] + step


@numba.njit(parallel=True)
def advance(state: Floats, factors: Floats, drive: Floats) -> None:
    blocks = (len(factors) + BLOCK - 1) // BLOCK
    for task in numba.prange(len(state) * blocks):
        row, start = np.int64(task) // blocks, np.int64(task) % blocks * BLOCK
        advance_block(state[row, start : start + BLOCK], factors[start : start + BLOCK], drive)


def bench_numba(state: Floats, lambda_: Floats, input: Floats) -> None:
    advance(state.reshape(len(state), -1), lambda_.reshape(-1), input)
