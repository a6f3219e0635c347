"""precoding by JAX, as one compiled program with the weights as constants."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

jax.config.update("jax_enable_x64", True)  # For the inverse, as close users need.
jax.config.update("jax_default_matmul_precision", "highest")

Arrays = dict[str, Any]

# The set-up is called for each channel, and one program serves them all.
programs: dict[bytes, Callable[[Array], Arrays]] = {}


def attention(weights: Arrays, nodes: Array, names: list[str]) -> Array:
    """Among the nodes of each row. One product gives the skip, values, queries and keys."""
    matrix = np.concatenate([weights[f"{name}.weight"] for name in names]).T
    bias = np.concatenate([weights[f"{name}.bias"] for name in names])
    skip, values, queries, keys = jnp.split(nodes @ matrix + bias, 4, axis=2)
    not_itself = np.diag(np.full(nodes.shape[1], -np.inf, np.float32))
    scores = jnp.einsum("rif,rjf->rij", queries, keys) * keys.shape[2] ** -0.5 + not_itself
    return skip + jnp.einsum("rij,rjf->rif", jax.nn.softmax(scores), values)


def precode(weights: Arrays, channel: Array) -> Arrays:
    """Nodes are [user, access point, feature]."""
    adjoint = channel.astype(jnp.complex128).conj().T
    gram = adjoint @ adjoint.conj().T
    inverse = jax.scipy.linalg.solve(gram, adjoint, assume_a="pos").astype(jnp.complex64)
    gains = channel.T
    parts = jnp.log2(abs(gains)), jnp.angle(gains), jnp.log2(1 + abs(inverse)), jnp.angle(inverse)
    nodes = features = (jnp.stack(parts, 2) - weights["x_mean"]) / weights["x_std"]
    for layer in range(sum(name.startswith("norms.") for name in weights) // 2):
        names = [f"convs{number}.{layer}" for number in range(1, 9)]
        of_point = attention(weights, nodes.swapaxes(0, 1), names[4:]).swapaxes(0, 1)
        nodes = jax.nn.relu(attention(weights, nodes, names[:4]) + of_point)
        nodes = jax.nn.standardize(nodes, variance=nodes.var(2, keepdims=True), epsilon=1e-5)
        nodes = nodes * weights[f"norms.{layer}.weight"] + weights[f"norms.{layer}.bias"]
    answer = nodes @ weights["lin.weight"].T + weights["lin.bias"]
    terms = answer * weights["y_std"] + weights["y_mean"]
    sizes, phases = jnp.exp2(terms[..., ::2]), terms[..., 1::2]
    delta = jax.lax.complex(sizes * jnp.cos(phases), sizes * jnp.sin(phases)).sum(2).T - 1e-20
    return {
        "features": features.reshape(-1, 4),
        "network_output": answer.reshape(-1, 6),
        "delta": delta,
    }


def bench_jax(G: Array, weights: Arrays) -> Callable[[], Arrays]:
    constants = {name: np.array(array) for name, array in weights.items()}
    key = b"".join(array.tobytes() for array in constants.values())
    program = programs.setdefault(key, jax.jit(jax.vmap(partial(precode, constants))))
    return partial(program, G)
