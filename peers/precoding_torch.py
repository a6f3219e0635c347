"""precoding by PyTorch. Nodes are laid out as [channel, user, access point, feature]."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

Tensors = dict[str, Tensor]


def with_layers_joined(weights: Tensors) -> Tensors:
    """One product then gives a layer's skip, values, queries and keys, for both kinds of edge."""
    joined = {name: array for name, array in weights.items() if not name.startswith("convs")}
    for name in weights:
        if name.startswith("convs1."):
            parts = [weights[f"convs{number}{name[6:]}"] for number in range(1, 9)]
            joined[f"joined{name[6:]}"] = torch.cat(parts)
    return joined


def attention(skip: Tensor, values: Tensor, queries: Tensor, keys: Tensor) -> Tensor:
    itself = torch.eye(keys.shape[2], dtype=torch.bool, device=keys.device)
    scores = (queries @ keys.mT * keys.shape[3] ** -0.5).masked_fill(itself, -torch.inf)
    return skip + scores.softmax(3) @ values


def infer(gains: Tensor, inverse: Tensor, weights: Tensors) -> tuple[Tensor, Tensor, Tensor]:
    """Complex numbers come and go as pairs along a last axis, which torch.compile can fuse."""
    (a, b), (c, d) = gains.unbind(3), inverse.unbind(3)
    parts = a.hypot(b).log2(), b.atan2(a), c.hypot(d).add(1).log2(), d.atan2(c)
    nodes = features = (torch.stack(parts, 3) - weights["x_mean"]) / weights["x_std"]
    for layer in range(sum(name.startswith("norms.") for name in weights) // 2):
        matrix, bias = weights[f"joined.{layer}.weight"], weights[f"joined.{layer}.bias"]
        terms = functional.linear(nodes, matrix, bias).chunk(8, 3)
        of_point = attention(*(term.transpose(1, 2) for term in terms[4:])).transpose(1, 2)
        nodes = torch.relu(attention(*terms[:4]) + of_point)
        scale, shift = weights[f"norms.{layer}.weight"], weights[f"norms.{layer}.bias"]
        nodes = functional.layer_norm(nodes, scale.shape, scale, shift)
    answer = functional.linear(nodes, weights["lin.weight"], weights["lin.bias"])
    scaled = torch.addcmul(weights["y_mean"], answer, weights["y_std"])
    sizes, phases = scaled[..., ::2].exp2(), scaled[..., 1::2]
    delta = torch.stack(((sizes * phases.cos()).sum(3) - 1e-20, (sizes * phases.sin()).sum(3)), 3)
    return features.contiguous(), answer, delta.transpose(1, 2).contiguous()


def pipeline(
    G: Tensor, weights: Tensors, network: Callable[..., tuple[Tensor, Tensor, Tensor]]
) -> Callable[[], Tensors]:
    joined = with_layers_joined(weights)

    def run() -> Tensors:
        exact = G.to(torch.complex128)  # Users that are close together need this.
        inverse = torch.linalg.inv_ex(exact.mH @ exact)[0] @ exact.mH
        pairs = torch.view_as_real(G.mT), torch.view_as_real(inverse.to(G.dtype))
        features, answer, delta = network(*pairs, joined)
        return {
            "features": features.flatten(1, 2),
            "network_output": answer.flatten(1, 2),
            "delta": torch.view_as_complex(delta),
        }

    return run


def bench_torch(G: Tensor, weights: Tensors) -> Callable[[], Tensors]:
    return pipeline(G, weights, infer)


def bench_torch_compiled(G: Tensor, weights: Tensors) -> Callable[[], Tensors]:
    if not G.is_cuda:
        raise NotImplementedError("this peer is for a GPU")
    return pipeline(G, weights, torch.compile(infer, dynamic=False))
