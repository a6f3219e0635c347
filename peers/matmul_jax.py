"""matmul by XLA, with each float32 product made of six bfloat16 ones on tensor cores."""

from functools import partial

import jax
from jax import Array

product = jax.jit(partial(jax.numpy.dot, precision="BF16_BF16_F32_X6"))


def bench_jax(a: Array, b: Array, stream: int) -> Array:
    if not stream:
        raise NotImplementedError("this peer is for tensor cores")
    return product(a, b)
