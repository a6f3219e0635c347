"""Each workload as a PyTorch user who cares for speed would write it.

A function here takes a case's parameters and the arrays of `bench --save-input`, already on the
device. Nothing in a stage waits for the device or reads a value back, so it can be a CUDA graph.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Params = Mapping[str, Any]
Tensors = Mapping[str, Tensor]


@dataclass
class Stage:
    run: Callable[[], Tensor]
    compiles: bool = False  # Whether torch.compile has anything to fuse, in a bearable time.
    recordable: bool = True


@dataclass
class Peer:
    """The last stage gives the output of this name."""

    output: str
    stages: list[Stage] = field(default_factory=list)


def decay(params: Params, arrays: Tensors) -> Peer:
    state, factor, drive = arrays["state"], arrays["lambda"], arrays["input"]

    def observed() -> Tensor:
        for value in drive:
            torch.addcmul(value, state, factor, out=state)
        return state

    def unobserved() -> Tensor:
        current = state
        for value in drive:
            current = torch.addcmul(value, current, factor)
        return current

    fusible = params["observe_every"] == 0 and state.is_cuda
    return Peer("state", [Stage(unobserved, compiles=True) if fusible else Stage(observed)])


def spikes(params: Params, arrays: Tensors) -> Peer:
    every_label = torch.arange(params["labels"], device=arrays["spikes"].device)

    def mean_over(labels: Tensor) -> Tensor:
        """The matrix that averages the items of each label."""
        members = labels.unsqueeze(1) == every_label
        return members / members.sum(0).clamp_min(1)

    def read_out() -> Tensor:
        counts = arrays["spikes"].sum(1, dtype=torch.float32)
        votes = mean_over(arrays["assignments"])
        scores = counts @ torch.cat((votes, votes * arrays["proportions"]), 1)
        rates = torch.addmm(
            arrays["rates"], counts.T, mean_over(arrays["labels"]), beta=params["alpha"]
        )
        proportions = torch.nan_to_num(rates / rates.sum(1, keepdim=True))
        kept[:] = scores.unflatten(1, (2, -1)).argmax(2), proportions.argmax(1)
        return proportions

    kept: list[Tensor] = []
    return Peer("proportions", [Stage(read_out, compiles=True)])


def precoding(params: Params, arrays: Tensors) -> Peer:
    """`arrays` also has the weights. Nodes are [user, access point, feature]."""
    channel = arrays["G"][0]

    def linear(name: str, nodes: Tensor) -> Tensor:
        return functional.linear(nodes, arrays[f"{name}.weight"], arrays[f"{name}.bias"])

    def preprocess() -> Tensor:
        inverse = torch.linalg.inv_ex(channel.mH @ channel)[0] @ channel.mH
        parts = channel.T.abs().log2(), channel.T.angle(), inverse.abs().add(1).log2()
        return (torch.stack((*parts, inverse.angle()), 2) - arrays["x_mean"]) / arrays["x_std"]

    def among_neighbours(nodes: Tensor, layer: int, convolutions: range) -> Tensor:
        skip, values, queries, keys = (linear(f"convs{n}.{layer}", nodes) for n in convolutions)
        not_itself = diagonals[nodes.shape[1]]
        scores = torch.baddbmm(not_itself, queries, keys.mT, alpha=keys.shape[2] ** -0.5)
        return torch.baddbmm(skip, scores.softmax(2), values)

    def infer() -> Tensor:
        nodes = features
        for layer in range(params["widths"].count("-")):
            of_user = among_neighbours(nodes, layer, range(1, 5))
            of_point = among_neighbours(nodes.transpose(0, 1), layer, range(5, 9))
            nodes = torch.relu(of_user + of_point.transpose(0, 1))
            scale, shift = arrays[f"norms.{layer}.weight"], arrays[f"norms.{layer}.bias"]
            nodes = functional.layer_norm(nodes, scale.shape, scale, shift)
        return linear("lin", nodes)

    def postprocess() -> Tensor:
        sizes, phases = (
            torch.addcmul(arrays["y_mean"], answer, arrays["y_std"]).unflatten(2, (3, 2)).unbind(3)
        )
        return torch.polar(sizes.exp2(), phases).sum(2).T - 1e-20

    diagonals = {
        n: torch.full((n,), -torch.inf, device=channel.device).diag() for n in channel.shape
    }
    features = preprocess()
    answer = infer()
    return Peer(
        "delta",
        [Stage(preprocess, recordable=False), Stage(infer, compiles=True), Stage(postprocess)],
    )


def curvature(params: Params, arrays: Tensors) -> Peer:
    """Signals are [step, row of the batch, unit]. A matrix has its bias as a last row."""
    widths, inputs = arrays["shape"].tolist(), arrays["inputs"]
    layers, recurrent = len(widths) - 1, params["net"] == "rnn"
    shapes = [(widths[i] + 1, widths[i + 1]) for i in range(layers)]
    shapes += [(width + 1, width) for width in widths[1:-1] if recurrent]

    def matrices(flat: Tensor) -> list[Tensor]:
        parts = flat.split([rows * columns for rows, columns in shapes])
        return [part.view(shape) for part, shape in zip(parts, shapes, strict=True)]

    def through(signal: Tensor, matrix: Tensor) -> Tensor:
        return functional.linear(signal, matrix[:-1].T, matrix[-1])

    def rows(signal: Tensor) -> Tensor:
        return signal.flatten(0, 1)

    weights, v = matrices(arrays["weights"]), matrices(arrays["v"])
    active = [inputs.transpose(0, 1).contiguous() if recurrent else inputs.unsqueeze(0)]
    for i in range(layers):
        active.append(through(active[i], weights[i]))
        for step, sums in enumerate(active[-1]):
            if layers + i < len(shapes):
                loop = weights[layers + i]
                sums += active[-1][step - 1] @ loop[:-1] if step else loop[-1]
            sums.sigmoid_()
    slopes = [level - level * level for level in active[1:]]

    def along_steps(signal: Tensor, i: int, backwards: bool) -> Tensor:
        """Takes a signal through layer i's logistic, and round its loop if it has one."""
        if layers + i >= len(shapes):
            return signal * slopes[i]
        loop = weights[layers + i][:-1].T if backwards else weights[layers + i][:-1]
        before = None
        for step in range(len(signal))[:: -1 if backwards else 1]:
            now = signal[step] if before is None else signal[step].addmm_(before, loop)
            before = now.mul_(slopes[i][step])
        return signal

    def product() -> Tensor:
        signal = active[0]
        for i in range(layers):
            sums = through(active[i], v[i])
            if i:
                rows(sums).addmm_(rows(signal), weights[i][:-1])
            if layers + i < len(shapes):
                sums[0] += v[layers + i][-1]
                rows(sums[1:]).addmm_(rows(active[i + 1][:-1]), v[layers + i][:-1])
            signal = along_steps(sums, i, backwards=False)
        parts = {}
        for i in reversed(range(layers)):
            signal = along_steps(signal, i, backwards=True)
            parts[i] = rows(active[i]).T @ rows(signal), rows(signal).sum(0)
            if layers + i < len(shapes):
                parts[layers + i] = rows(active[i + 1][:-1]).T @ rows(signal[1:]), signal[0].sum(0)
            if i:
                signal = signal @ weights[i][:-1].T
        flat = torch.cat([part.flatten() for i in sorted(parts) for part in parts[i]])
        return flat.div_(len(inputs)).add_(arrays["v"], alpha=params["damping"])

    return Peer("Gv", [Stage(product, compiles=not recurrent)])


def matmul(params: Params, arrays: Tensors) -> Peer:
    a, b = (
        arrays[name].T.contiguous().T if stored == "t" else arrays[name]
        for name, stored in zip("ab", params["transpose"], strict=True)
    )
    c = a.new_empty(params["m"], params["n"])
    return Peer("c", [Stage(lambda: torch.mm(a, b, out=c))])


def cnn(network: torch.nn.Module, arrays: Tensors) -> Peer:
    images = arrays["images"]
    network.to(images.device)
    return Peer("logits", [Stage(lambda: network(images))])
