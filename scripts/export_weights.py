#!/usr/bin/env python3
"""Turn an OLP-GNN checkpoint into the .npz that `bench precoding --weights` reads.

The checkpoint may be a PyTorch state dict or a Lightning checkpoint. Only its weights are loaded:
no code in it is run. Needs PyTorch and NumPy, and PyYAML for a normalisation file.
"""

import argparse
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Arrays = dict[str, Any]

WEIGHT_NAME = re.compile(r"(convs[1-8]\.\d+|norms\.\d+|lin)\.(weight|bias)")
FEATURES, OUTPUTS = 4, 6
NORMALISATION_SIZES = {"x_mean": FEATURES, "x_std": FEATURES, "y_mean": OUTPUTS, "y_std": OUTPUTS}


class ExportError(Exception):
    """A fault of the user's files, in words for them."""


def why_unloadable(error: Exception, version: str) -> str:
    if foreign := re.search(r"Unsupported (?:class|global: GLOBAL) (\S+)", str(error)):
        return f"it holds a {foreign[1]}; save just model.state_dict()"
    if version.startswith("1."):
        return f"it is damaged, or has more than PyTorch {version} can load so; use version 2"
    return "it is not an intact checkpoint"


def load_state(path: Path) -> Mapping[Any, Any]:
    import torch

    if hasattr(torch.serialization, "add_safe_globals"):
        torch.serialization.add_safe_globals([argparse.Namespace])  # Lightning's hyperparameters
    with path.open("rb") as file:
        try:
            state = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # What PyTorch raises depends on the damage and the version.
            cause = why_unloadable(error, torch.__version__)
            raise ExportError(f"{path} cannot be loaded as weights only: {cause}") from error
    if not isinstance(state, Mapping):
        raise ExportError(f"{path} holds no state dict")
    nested = (state.get(key) for key in ("state_dict", "model_state_dict", "model"))
    return next((found for found in nested if isinstance(found, Mapping)), state)


def load_checkpoint(path: Path) -> Arrays:
    """The network's arrays, and its normalisation if the state dict has that too."""
    import torch

    arrays = {}
    for key, value in load_state(path).items():
        name = re.sub(r"^(model\.|module\.|_orig_mod\.)+", "", str(key))
        if not WEIGHT_NAME.fullmatch(name) and name not in NORMALISATION_SIZES:
            continue
        if name in arrays:
            raise ExportError(f"{path} has '{name}' twice, under different prefixes")
        if not torch.is_tensor(value):
            raise ExportError(f"{path}: '{key}' is not a tensor")
        arrays[name] = value.detach().float().numpy()
    return arrays


def needed_shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    """Each array of a network with as many layers as these, as wide as their norms."""
    layers = [int(name.split(".")[1]) for name in arrays if name.count(".") == 2]
    shapes: dict[str, tuple[int, ...]] = {}
    inputs = FEATURES
    for layer in range(min(max(layers, default=0), len(arrays)) + 1):
        norm = f"norms.{layer}.weight"
        width = arrays[norm].size if norm in arrays else 0
        shapes[norm] = shapes[f"norms.{layer}.bias"] = (width,)
        for conv in range(1, 9):
            shapes[f"convs{conv}.{layer}.weight"] = (width, inputs)
            shapes[f"convs{conv}.{layer}.bias"] = (width,)
        inputs = width
    return shapes | {"lin.weight": (OUTPUTS, inputs), "lin.bias": (OUTPUTS,)}


def check_arrays(path: Path, arrays: Arrays, shapes: Mapping[str, tuple[int, ...]]) -> None:
    import numpy as np

    for name, shape in shapes.items():
        if name not in arrays:
            raise ExportError(f"{path} has no '{name}'")
        if arrays[name].shape != shape:
            raise ExportError(f"{path}: '{name}' has shape {arrays[name].shape}, not {shape}")
        if not np.isfinite(arrays[name]).all():
            raise ExportError(f"{path}: '{name}' has a value that is not finite")


def load_normalisation(path: Path) -> Arrays:
    import numpy as np
    import yaml

    try:
        document = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ExportError(f"{path} is not plain YAML: {' '.join(str(error).split())}") from error
    if not isinstance(document, Mapping):
        raise ExportError(f"{path} must map {', '.join(NORMALISATION_SIZES)} to lists of numbers")
    arrays = {}
    for name in NORMALISATION_SIZES.keys() & document.keys():
        try:
            # YAML reads 1e-5 as text, which NumPy converts.
            arrays[name] = np.array(document[name], dtype=np.float32)
        except (TypeError, ValueError) as error:
            raise ExportError(f"{path}: '{name}' is not a list of numbers") from error
    return arrays


def save(path: Path, arrays: Arrays) -> None:
    """Replaces `path` whole, or not at all."""
    import numpy as np

    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with partial.open("wb") as file:
            np.savez(file, **arrays)
        partial.replace(path)
    except OSError as error:
        raise ExportError(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.exists():
            partial.unlink()


def export(checkpoint: Path, normalisation: Path | None, out: Path) -> str:
    if out.resolve() in [path.resolve() for path in (checkpoint, normalisation) if path]:
        raise ExportError(f"cannot write {out}: it is also an input")
    if out.exists() and not out.is_file():
        raise ExportError(f"cannot write {out}: it is not a regular file")
    arrays = load_checkpoint(checkpoint)
    shapes = needed_shapes(arrays)
    check_arrays(checkpoint, arrays, shapes)
    given = load_normalisation(normalisation) if normalisation else arrays
    normalised = normalisation is not None or not NORMALISATION_SIZES.keys().isdisjoint(given)
    if normalised:
        sizes = {name: (size,) for name, size in NORMALISATION_SIZES.items()}
        check_arrays(normalisation or checkpoint, given, sizes)
    save(out, arrays | given | ({} if normalised else published_normalisation()))
    return f"wrote {out}: {sum(arrays[name].size for name in shapes):,} parameters, with " + (
        "their normalisation" if normalised else "the normalisation of OLP-GNN's training set"
    )


def published_normalisation() -> Arrays:
    import numpy as np

    values = {
        "x_mean": [-20.747717, -1.8829378e-05, 10.8165045, -0.00010932486],
        "x_std": [1.9770025, 1.8139389, 2.6840606, 1.813883],
        "y_mean": [-4.397164, -0.00010932486, -10.5285015, 4.000872e-05, -5.048063, 0.00014523913],
        "y_std": [2.1981986, 1.813883, 2.7901828, 1.8139029, 2.0019615, 1.8138009],
    }
    return {name: np.array(numbers, dtype=np.float32) for name, numbers in values.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="a .pt or .ckpt file")
    parser.add_argument("-o", "--out", type=Path, required=True, help="the .npz file to write")
    parser.add_argument(
        "--normalisation",
        "--normalization",
        type=Path,
        metavar="YAML",
        help="x_mean, x_std, y_mean and y_std (default: the checkpoint's, or the published ones)",
    )
    arguments = parser.parse_args()
    try:
        print(export(arguments.checkpoint, arguments.normalisation, arguments.out))
    except ExportError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"{parser.prog}: cannot read {error.filename}: {error.strerror}", file=sys.stderr)
        return 2
    except ImportError as error:
        print(f"{parser.prog}: needs the Python module {error.name}", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
