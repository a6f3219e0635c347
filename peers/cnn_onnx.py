"""cnn by ONNX Runtime and by OpenVINO, on the CPU and in float32."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import cnn_torch
import numpy as np
import torch
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def exported(model: str, weights: dict[str, Floats], images: Floats) -> bytes:
    """The network in ONNX's format."""
    example = torch.from_numpy(images)
    tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
    module = torch.nn.Module()
    module.forward = cnn_torch.network_for(model, tensors, example)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They say that the shapes are fixed, as is intended.
        torch.onnx.export(module, (example,), file, input_names=["images"], dynamo=False)
    return file.getvalue()


def bench_onnxruntime(
    images: Floats, weights: dict[str, Floats], model: str, threads: int
) -> Callable[[], Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(exported(model, weights, images), options)
    return lambda: session.run(None, {"images": images})[0]


def bench_openvino(
    images: Floats, weights: dict[str, Floats], model: str, threads: int
) -> Callable[[], Any]:
    import openvino

    core = openvino.Core()
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,  # Or it would use fewer threads than the others get.
    }
    network = core.read_model(exported(model, weights, images))
    request = core.compile_model(network, "CPU", settings).create_infer_request()
    return lambda: request.infer([images], share_inputs=True, share_outputs=True)[0]
