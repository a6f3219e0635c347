"""precoding by PyTorch. Nodes are laid out as [channel, user, access point, feature]."""

import torch
from torch import Tensor
from torch.nn import functional

Tensors = dict[str, Tensor]


def features_of(channels: Tensor, weights: Tensors) -> Tensor:
    exact = channels.to(torch.complex128)  # Users that are close together need this.
    inverse = (torch.linalg.inv_ex(exact.mH @ exact)[0] @ exact.mH).to(channels.dtype)
    gains = channels.mT
    parts = gains.abs().log2(), gains.angle(), inverse.abs().add(1).log2(), inverse.angle()
    return (torch.stack(parts, 3) - weights["x_mean"]) / weights["x_std"]


def infer(nodes: Tensor, weights: Tensors) -> Tensor:
    def linear(name: str, nodes: Tensor) -> Tensor:
        return functional.linear(nodes, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def among_neighbours(nodes: Tensor, layer: int, convolutions: range) -> Tensor:
        skip, values, queries, keys = (linear(f"convs{n}.{layer}", nodes) for n in convolutions)
        scores = queries @ keys.mT * keys.shape[3] ** -0.5
        scores.diagonal(dim1=2, dim2=3).fill_(-torch.inf)
        return skip + scores.softmax(3) @ values

    for layer in range(sum(name.startswith("norms.") for name in weights) // 2):
        of_user = among_neighbours(nodes, layer, range(1, 5))
        of_point = among_neighbours(nodes.transpose(1, 2), layer, range(5, 9))
        nodes = torch.relu(of_user + of_point.transpose(1, 2))
        scale, shift = weights[f"norms.{layer}.weight"], weights[f"norms.{layer}.bias"]
        nodes = functional.layer_norm(nodes, scale.shape, scale, shift)
    return linear("lin", nodes)


def bench_torch(G: Tensor, weights: Tensors) -> Tensors:
    features = features_of(G, weights)
    answer = infer(features, weights)
    terms = torch.addcmul(weights["y_mean"], answer, weights["y_std"])
    sizes, phases = terms.unflatten(3, (3, 2)).unbind(4)
    return {
        "features": features.flatten(1, 2),
        "network_output": answer.flatten(1, 2),
        "delta": torch.polar(sizes.exp2(), phases).sum(3).mT - 1e-20,
    }
