"""The array libraries that users' functions may take and return. Each is imported on first use."""

import sys
from typing import Any

from .base import Library
from .with_cupy import CuPy
from .with_jax import Jax
from .with_numpy import NumPy
from .with_torch import Torch

__all__ = ["ALL", "JAX", "NUMPY", "TORCH", "Library", "imported", "library_of"]

TORCH, JAX, NUMPY = Torch(), Jax(), NumPy()

# A file that imports several gets the arrays of the first.
ALL: tuple[Library, ...] = (TORCH, JAX, CuPy(), NUMPY)


def imported() -> list[Library]:
    return [library for library in ALL if library.name in sys.modules]


def library_of(value: Any) -> Library | None:
    """None if `value` is not an array."""
    return next((library for library in imported() if library.owns(value)), None)
