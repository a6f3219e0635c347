"""spikes with the counting by Triton, and the rest by compiled PyTorch."""

from collections.abc import Callable

import spikes_torch
import torch
import triton
import triton.language as tl
from torch import Tensor

CONFIGS = [triton.Config({"LANES": lanes}) for lanes in (8, 16, 32)]
MOST_STEPS = 8 * 255


@triton.autotune(CONFIGS, key=["STEPS", "WORDS"])
@triton.jit
def count_sample(
    words: tl.tensor,
    counts: tl.tensor,
    STEPS: tl.constexpr,
    WORDS: tl.constexpr,
    LANES: tl.constexpr,
) -> None:
    """Four neurons share a word. Each lane adds every LANES-th step, so no byte overflows."""
    sample = tl.program_id(0).to(tl.int64)
    word = tl.program_id(1) * 128 + tl.arange(0, 128)
    packed = tl.zeros((LANES, 128), tl.int32)
    for start in range(0, STEPS, LANES):
        step = start + tl.arange(0, LANES)[:, None]
        is_inside = (step < STEPS) & (word[None, :] < WORDS)
        packed += tl.load(words + (sample * STEPS + step) * WORDS + word[None, :], is_inside, 0)
    for neuron in tl.static_range(4):
        totals = tl.sum((packed >> (8 * neuron)) & 0xFF, 0)
        tl.store(counts + 4 * (sample * WORDS + word) + neuron, totals, word < WORDS)


def bench_triton(
    spikes: Tensor,
    labels: Tensor,
    assignments: Tensor,
    proportions: Tensor,
    rates: Tensor,
    alpha: float,
    counts: Tensor,
) -> Callable[[], spikes_torch.Outputs]:
    samples, steps, neurons = spikes.shape
    if not spikes.is_cuda or neurons % 4 or steps > MOST_STEPS:
        raise NotImplementedError("this peer needs a GPU, neurons in fours, and a short record")
    count = count_sample[(samples, triton.cdiv(neurons // 4, 128))]
    words = spikes.view(torch.int32)
    read_out = torch.compile(spikes_torch.read_out, dynamic=False)

    def run() -> spikes_torch.Outputs:
        count(words, counts, steps, neurons // 4)
        outputs: spikes_torch.Outputs = read_out(
            counts, labels, assignments, proportions, rates, alpha
        )
        return outputs

    return run
