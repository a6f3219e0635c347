"""spikes by PyTorch, for the dense layout."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

Outputs = dict[str, Tensor]


def count_spikes(spikes: Tensor) -> Tensor:
    if spikes.is_cuda:
        return spikes.sum(1, dtype=torch.int32)
    # A CPU sums bytes many times faster than it widens them, and 255 steps cannot overflow one.
    stretches = spikes.view(torch.uint8).split(255, dim=1)
    return sum(stretch.sum(1, dtype=torch.uint8).int() for stretch in stretches)


def read_out(
    counts: Tensor,
    labels: Tensor,
    assignments: Tensor,
    proportions: Tensor,
    rates: Tensor,
    alpha: float,
) -> Outputs:
    every_label = torch.arange(rates.shape[1], device=rates.device)

    def mean_over(items: Tensor) -> Tensor:
        """The matrix that averages the items of each label."""
        members = items.unsqueeze(1) == every_label
        return members / members.sum(0).clamp_min(1)

    votes, samples, totals = mean_over(assignments), mean_over(labels), counts.float()
    scores = totals @ torch.cat((votes, votes * proportions), 1)
    plain, weighted = scores.chunk(2, 1)
    rates = torch.where(samples.sum(0) > 0, alpha * rates + totals.T @ samples, rates)
    shares = torch.nan_to_num(rates / rates.sum(1, keepdim=True))
    return {
        "counts": counts,
        "all_activity": plain.argmax(1).int(),
        "proportion_weighting": weighted.argmax(1).int(),
        "assignments": shares.argmax(1).int(),
        "proportions": shares,
        "rates": rates,
    }


def bench_torch(
    spikes: Tensor,
    labels: Tensor,
    assignments: Tensor,
    proportions: Tensor,
    rates: Tensor,
    alpha: float,
) -> Outputs:
    return read_out(count_spikes(spikes), labels, assignments, proportions, rates, alpha)


def bench_torch_compiled(
    spikes: Tensor,
    labels: Tensor,
    assignments: Tensor,
    proportions: Tensor,
    rates: Tensor,
    alpha: float,
) -> Callable[[], Outputs]:
    if not spikes.is_cuda:
        raise NotImplementedError("this peer is for a GPU")
    compiled = torch.compile(bench_torch, dynamic=False)
    return partial(compiled, spikes, labels, assignments, proportions, rates, alpha)
