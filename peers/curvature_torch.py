"""curvature by PyTorch.

Signals are [step, row of the batch, unit]. A matrix has its bias as a last row.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


def bench_torch(
    shape: Tensor, inputs: Tensor, weights: Tensor, damping: Tensor, v: Tensor
) -> Callable[[], Tensor]:
    """The set-up caches the activations, which stay the same for many products."""
    widths, multiple = shape.tolist(), damping.item()
    layers, recurrent = len(widths) - 1, inputs.dim() == 3
    shapes = [(widths[i] + 1, widths[i + 1]) for i in range(layers)]
    shapes += [(width + 1, width) for width in widths[1:-1] if recurrent]

    def matrices(flat: Tensor) -> list[Tensor]:
        parts = flat.split([rows * columns for rows, columns in shapes])
        return [part.view(size) for part, size in zip(parts, shapes, strict=True)]

    def through(signal: Tensor, matrix: Tensor) -> Tensor:
        return functional.linear(signal, matrix[:-1].T, matrix[-1])

    def rows(signal: Tensor) -> Tensor:
        return signal.flatten(0, 1)

    weights, directions = matrices(weights), matrices(v)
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
            sums = through(active[i], directions[i])
            if i:
                rows(sums).addmm_(rows(signal), weights[i][:-1])
            if layers + i < len(shapes):
                sums[0] += directions[layers + i][-1]
                rows(sums[1:]).addmm_(rows(active[i + 1][:-1]), directions[layers + i][:-1])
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
        return flat.div_(len(inputs)).add_(v, alpha=multiple)

    return product


def bench_torch_compiled(
    shape: Tensor, inputs: Tensor, weights: Tensor, damping: Tensor, v: Tensor
) -> Callable[[], Tensor]:
    if not v.is_cuda or inputs.dim() == 3:
        raise NotImplementedError("this peer is for feed-forward networks on a GPU")
    product: Callable[[], Tensor] = torch.compile(
        bench_torch(shape, inputs, weights, damping, v), dynamic=False
    )
    return product
