"""cnn by PyTorch, with each batch norm folded into its convolution beforehand."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

torch.backends.cudnn.benchmark = True

Tensors = dict[str, Tensor]
HALVES = {"fp16": torch.float16, "bf16": torch.bfloat16}


class Layers:
    """Applies the layers of a state dict by name. Each is folded when it is first used."""

    def __init__(self, weights: Tensors, dtype: torch.dtype) -> None:
        self.weights = weights
        self.dtype = dtype
        self.folded: dict[str, tuple[Tensor, Tensor]] = {}

    def fold(self, name: str, norm: str) -> tuple[Tensor, Tensor]:
        filters = self.weights[f"{name}.weight"]
        if not norm:
            return filters, self.weights[f"{name}.bias"]
        parts = "weight", "bias", "running_mean", "running_var"
        gain, shift, mean, variance = (self.weights[f"{norm}.{part}"] for part in parts)
        scale = gain * (variance + 1e-5).rsqrt()
        return filters * scale.view(-1, 1, 1, 1), shift - scale * mean

    def prepared(self, name: str, norm: str = "") -> tuple[Tensor, Tensor]:
        if name not in self.folded:
            filters, bias = (part.to(self.dtype) for part in self.fold(name, norm))
            if filters.dim() == 4 and self.dtype != torch.float32:
                filters = filters.contiguous(memory_format=torch.channels_last)
            self.folded[name] = filters, bias
        return self.folded[name]

    def convolve(
        self, x: Tensor, name: str, norm: str = "", stride: int = 1, pads: bool = True
    ) -> Tensor:
        filters, bias = self.prepared(name, norm)
        padding = int(filters.shape[2]) // 2 if pads else 0
        groups = int(x.shape[1]) // int(filters.shape[1])
        return functional.conv2d(x, filters, bias, stride, padding, groups=groups)

    def dense(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, *self.prepared(name))


def alexnet(layers: Layers, x: Tensor) -> Tensor:
    for number in range(1, 6):
        x = layers.convolve(x, f"conv{number}", "", 4 if number == 1 else 1, number > 1).relu_()
        if number in (1, 2):
            x = functional.local_response_norm(x, 5, alpha=1e-4, beta=0.75)
        if number in (1, 2, 5):
            x = functional.max_pool2d(x, 3, stride=2)
    x = layers.dense(x.flatten(1), "fc6").relu_()
    return layers.dense(layers.dense(x, "fc7").relu_(), "fc8")


def mobilenet(layers: Layers, x: Tensor) -> Tensor:
    relu6 = partial(functional.relu6, inplace=True)
    x = relu6(layers.convolve(x, "conv_stem", "bn1", 2))
    for stage, blocks in enumerate((1, 2, 2, 6, 2)):
        for block in range(blocks):
            name, stride = f"blocks.{stage}.{block}", 2 if stage > 0 and block == 0 else 1
            x = relu6(layers.convolve(x, f"{name}.conv_dw", f"{name}.bn1", stride))
            x = relu6(layers.convolve(x, f"{name}.conv_pw", f"{name}.bn2"))
    return layers.dense(x.mean((2, 3)), "classifier")


def resnet50(layers: Layers, x: Tensor) -> Tensor:
    x = functional.max_pool2d(layers.convolve(x, "conv1", "bn1", 2).relu_(), 3, stride=2, padding=1)
    for stage, blocks in enumerate((3, 4, 6, 3), 1):
        for block in range(blocks):
            name, stride = f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1
            y = layers.convolve(x, f"{name}.conv1", f"{name}.bn1").relu_()
            y = layers.convolve(y, f"{name}.conv2", f"{name}.bn2", stride).relu_()
            if block == 0:
                x = layers.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = layers.convolve(y, f"{name}.conv3", f"{name}.bn3").add_(x).relu_()
    return layers.dense(x.mean((2, 3)), "fc")


def network_for(
    model: str, weights: Tensors, images: Tensor, dtype: torch.dtype = torch.float32
) -> Callable[[Tensor], Tensor]:
    function = {"alexnet": alexnet, "mobilenet": mobilenet, "resnet50": resnet50}[model]
    layers = Layers(weights, dtype)

    def network(x: Tensor) -> Tensor:
        if dtype != torch.float32:
            x = x.to(dtype, memory_format=torch.channels_last)
        return function(layers, x).float()

    network(images[:1])  # This folds every layer.
    return network


def bench_torch(
    images: Tensor, weights: Tensors, model: str, precision: str
) -> Callable[[], Tensor]:
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    dtype = HALVES.get(precision, torch.float32) if images.is_cuda else torch.float32
    return partial(network_for(model, weights, images, dtype), images)


def bench_torch_compiled(
    images: Tensor, weights: Tensors, model: str, precision: str
) -> Callable[[], Tensor]:
    if not images.is_cuda:
        raise NotImplementedError("this peer is for a GPU")
    # cuDNN's float32 kernels are faster with channels first, and the others with channels last.
    options = {"layout_optimization": precision not in ("fp32", "split")}
    eager = bench_torch(images, weights, model, precision)
    compiled: Callable[[], Tensor] = torch.compile(lambda: eager(), dynamic=False, options=options)
    return compiled
