"""How the harness and Python tell each other where an array is."""

import math
from dataclasses import dataclass, field
from typing import Any

# For each element type: DLPack's code for its kind, and its size in bytes.
DTYPES = {
    "bool": (1, 1),
    "int8": (0, 1),
    "uint8": (1, 1),
    "uint16": (1, 2),
    "int32": (0, 4),
    "uint32": (1, 4),
    "int64": (0, 8),
    "float16": (2, 2),
    "bfloat16": (4, 2),
    "float32": (2, 4),
    "float64": (2, 8),
    "complex64": (5, 8),
    "complex128": (5, 16),
}


def is_inexact(dtype: str) -> bool:
    return "float" in dtype or "complex" in dtype


def widest(dtype: str) -> str:
    """The double-precision type of the same kind. Integers count as real."""
    return "complex128" if "complex" in dtype else "float64"


@dataclass(frozen=True)
class Device:
    gpu: int | None = None  # The CUDA device's number, or None for the CPU.


CPU = Device()


@dataclass
class Block:
    """An array in memory that something else owns."""

    name: str
    dtype: str
    shape: list[int]
    address: int
    strides: list[int] = field(default_factory=list)  # In elements. Empty for row-major order.
    role: str = "input"
    group: str = ""

    @property
    def item_bytes(self) -> int:
        return DTYPES[self.dtype][1]

    @property
    def byte_count(self) -> int:
        return math.prod(self.shape) * self.item_bytes

    def element_strides(self) -> list[int]:
        return self.strides or [math.prod(self.shape[i + 1 :]) for i in range(len(self.shape))]


@dataclass
class Packed:
    """An array in row-major order without gaps. The address is valid while `owner` lives."""

    owner: Any
    address: int
    is_on_gpu: bool = False
