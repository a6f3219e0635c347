"""matmul by NumPy, whose wheels call OpenBLAS."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def bench_numpy(a: Matrix, b: Matrix, c: Matrix) -> None:
    np.matmul(a, b, out=c)
