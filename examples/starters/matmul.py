"""An implementation of matmul. Every function whose name starts with bench_ is timed."""

from contextlib import suppress
from typing import Any

# The arrays are PyTorch's if it is installed, and otherwise NumPy's, which are only for the CPU.
with suppress(ImportError):
    import torch  # noqa: F401


def bench_plain(a: Any, b: Any) -> Any:
    """a is [m, k] and b is [k, n]. To fill the result and not return it, also take c."""
    return a @ b
