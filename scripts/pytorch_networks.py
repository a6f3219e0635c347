"""The networks of `bench cnn` as PyTorch modules. MobileNet and ResNet-50 are timm's own."""

from collections import OrderedDict

import torch
from torch import nn

IMAGE_SIZES = {"alexnet": 227, "mobilenet": 224, "resnet50": 224}
TIMM_NAMES = {"mobilenet": "mobilenetv1_100", "resnet50": "resnet50"}


def alexnet() -> nn.Module:
    """The two-tower network of the 2012 paper, which torchvision's is not."""
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    convolutions = [
        nn.Conv2d(3, 96, 11, stride=4),
        nn.Conv2d(96, 256, 5, padding=2, groups=2),
        nn.Conv2d(256, 384, 3, padding=1),
        nn.Conv2d(384, 384, 3, padding=1, groups=2),
        nn.Conv2d(384, 256, 3, padding=1, groups=2),
    ]
    for number, convolution in enumerate(convolutions, 1):
        layers[f"conv{number}"] = convolution
        layers[f"relu{number}"] = nn.ReLU(inplace=True)
        if number in (1, 2):
            layers[f"norm{number}"] = nn.LocalResponseNorm(5, alpha=1e-4, beta=0.75)
        if number in (1, 2, 5):
            layers[f"pool{number}"] = nn.MaxPool2d(3, stride=2)
    layers["flatten"] = nn.Flatten()
    for number, inputs in (6, 256 * 6 * 6), (7, 4096):
        layers[f"fc{number}"] = nn.Linear(inputs, 4096)
        layers[f"relu{number}"] = nn.ReLU(inplace=True)
    layers["fc8"] = nn.Linear(4096, 1000)
    return nn.Sequential(layers)


def random_network(model: str) -> nn.Module:
    """With weights in which every layer matters: timm starts some batch norms at zero."""
    torch.manual_seed(0)
    if model == "alexnet":
        network = alexnet()
    else:
        import timm

        network = timm.create_model(TIMM_NAMES[model])
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
        if isinstance(layer, nn.BatchNorm2d):
            scale = 0.25 if name.endswith("bn3") else 1  # It is added to a residual.
            nn.init.uniform_(layer.weight, 0.8 * scale, 1.2 * scale)
            nn.init.uniform_(layer.running_var, 0.8, 1.2)
            nn.init.uniform_(layer.running_mean, -0.1, 0.1)
            nn.init.uniform_(layer.bias, -0.1, 0.1)
    return network.eval()
