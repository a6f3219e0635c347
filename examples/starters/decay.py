"""An implementation of decay. It takes a pass over the state for each step, so try --steps 100."""

from contextlib import suppress
from typing import Any

# The arrays are PyTorch's if it is installed, and otherwise NumPy's, which are only for the CPU.
with suppress(ImportError):
    import torch  # noqa: F401


def bench_stepwise(state: Any, lambda_: Any, input: Any) -> None:
    """state is [batch, rows, cols] and is updated in place. lambda_ is [rows, cols]."""
    for value in input:
        state *= lambda_
        state += value
