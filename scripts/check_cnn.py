#!/usr/bin/env python3
"""Check that `bench cnn` gives PyTorch's logits on the same weights and images.

The float64 reference is compared with PyTorch in float64, and the other forms with PyTorch in
float32. Needs PyTorch and NumPy, and timm for all but AlexNet. Exits 1 if any differs.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from pytorch_networks import IMAGE_SIZES, random_network

PRETRAINED = "timm/resnet50.a1_in1k"
TOLERANCES = {"reference": 1e-10, "baseline": 1e-4, "tuned": 1e-4}


def networks(arguments: argparse.Namespace) -> Iterator[tuple[str, str, torch.nn.Module]]:
    for model in arguments.model or IMAGE_SIZES:
        yield model, "random", random_network(model)
    if arguments.pretrained:
        import timm

        yield "resnet50", PRETRAINED, timm.create_model(f"hf_hub:{PRETRAINED}", pretrained=True)


def errors(
    arguments: argparse.Namespace, model: str, network: torch.nn.Module, folder: Path
) -> Iterator[tuple[str, float]]:
    """For each form, its logits' distance from PyTorch's, relative to their size."""
    images = torch.randn(2, 3, IMAGE_SIZES[model], IMAGE_SIZES[model])
    images[1] *= 10  # Enough for ReLU6 and local normalisation to show.
    weights, given, found = (folder / f"{name}.npz" for name in ("weights", "images", "logits"))
    np.savez(weights, **{name: value.numpy() for name, value in network.state_dict().items()})
    np.savez(given, images=images.numpy())
    single = network.eval()(images).numpy()
    double = network.double()(images.double()).numpy()
    for impl in arguments.impl or TOLERANCES:
        device = "cpu" if impl == "reference" else arguments.device
        command = [arguments.bench, "cnn", "--model", model, "--impl", impl, "--device", device]
        command += ["--weights", weights, "--input", given, "--save-output", found]
        command += ["--warmup", "0", "--reps", "1", "--no-verify"]
        subprocess.run(command, check=True, capture_output=True, text=True)
        wanted = double if impl == "reference" else single
        distances = np.linalg.norm(np.load(found)["logits"] - wanted, axis=1)
        yield impl, float(np.max(distances / np.linalg.norm(wanted, axis=1)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bench", help="the program (default: build/bench)")
    parser.add_argument("--device", default="cpu", help="for baseline and tuned (default: cpu)")
    parser.add_argument("--model", action="append", choices=IMAGE_SIZES, help="(default: all)")
    parser.add_argument("--impl", action="append", choices=TOLERANCES, help="(default: all)")
    parser.add_argument("--pretrained", action="store_true", help=f"also download {PRETRAINED}")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    agree = True
    try:
        for model, source, network in networks(arguments):
            with tempfile.TemporaryDirectory() as folder:
                for impl, error in errors(arguments, model, network, Path(folder)):
                    close = error <= TOLERANCES[impl]
                    verdict = "ok" if close else "DIFFERS"
                    print(f"{model:10} {source:22} {impl:10} {error:.1e} {verdict}", flush=True)
                    agree &= close
    except subprocess.CalledProcessError as error:
        print(error.stderr, end="", file=sys.stderr)
        return error.returncode
    except (ImportError, OSError) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 3
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
