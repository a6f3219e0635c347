"""decay by Triton. Each element stays in a register for all the steps of a call."""

from collections.abc import Callable

import triton
import triton.language as tl
from torch import Tensor

CONFIGS = [triton.Config({"BLOCK": block}) for block in (1024, 2048, 4096)]


@triton.autotune(CONFIGS, key=["COUNT", "STEPS"], restore_value=["state"])
@triton.jit
def advance_block(
    state: tl.tensor,
    factors: tl.tensor,
    drive: tl.tensor,
    COUNT: tl.constexpr,
    CELLS: tl.constexpr,
    STEPS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(state + places, mask=places < COUNT)
    factor = tl.load(factors + places % CELLS)
    for step in tl.range(STEPS, loop_unroll_factor=20):
        values = values * factor + tl.load(drive + step)
    tl.store(state + places, values, mask=places < COUNT)


def bench_triton(state: Tensor, lambda_: Tensor, input: Tensor) -> Callable[[], object]:
    count = state.numel()
    if not state.is_cuda or count >= 2**31:
        raise NotImplementedError("this peer needs a GPU, and indexes in 32 bits")
    launch = advance_block[lambda chosen: (triton.cdiv(count, chosen["BLOCK"]),)]
    return lambda: launch(state, lambda_, input, count, lambda_.numel(), len(input))
