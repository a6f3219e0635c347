#!/usr/bin/env python3
"""Run the headline suite and PyTorch on one device, and print both as a Markdown table.

PyTorch gets the inputs that bench generates, and must give bench's answer. Its time is the best of
eager, a CUDA graph and torch.compile, in float32 with TF32 off. Needs PyTorch, NumPy and timm.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_workloads
import torch
from export_weights import needed_shapes, published_normalisation
from pytorch_networks import random_network
from pytorch_workloads import Params, Peer, Stage

# Ways in which bench solves a problem. PyTorch has only one.
VARIANTS = {"layout", "precision"}

# The parameters that tell the suite's cases apart.
SHOWN = {
    "decay": ["steps", "observe_every"],
    "spikes": ["layout"],
    "precoding": ["aps", "ues"],
    "curvature": ["net", "batch", "hidden", "steps", "precision"],
    "matmul": ["m", "transpose", "precision"],
    "cnn": ["model", "batch"],
}

# PyTorch inverts the precoder's matrix in float32, where bench does in float64.
TOLERANCE = 1e-2


def call(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr.strip())
    return done.stdout


def flags(params: Params) -> list[str]:
    given = {
        name: value for name, value in params.items() if value is not None and value is not False
    }
    return [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]


def precoding_weights(widths: str) -> dict[str, Any]:
    norms = {f"norms.{i}.weight": np.ones(int(n)) for i, n in enumerate(widths.split("-")[1:])}
    random = np.random.default_rng(0)
    drawn = {
        name: random.normal(0, shape[-1] ** -0.5, shape)
        for name, shape in needed_shapes(norms).items()
    }
    return {
        name: a.astype(np.float32) for name, a in (drawn | norms).items()
    } | published_normalisation()


def checked_peer(bench: str, workload: str, params: Params, device: str, folder: Path) -> Peer:
    given, found, weights = (folder / f"{name}.npz" for name in ("in", "out", "weights"))
    own: dict[str, Any] = {}
    if workload == "precoding":
        own = precoding_weights(params["widths"])
        np.savez(weights, **own)
    if workload == "cnn":
        network = random_network(params["model"])
        np.savez(weights, **network.state_dict())
    if "weights" in params:
        params = {**params, "weights": weights}
    once = ["--device=cpu", "--warmup=0", "--reps=1", "--no-verify", "--choices=0"]
    call(bench, workload, *flags(params), *once, "--save-input", given, "--save-output", found)

    arrays = {name: torch.tensor(a, device=device) for name, a in {**np.load(given), **own}.items()}
    peer: Peer = getattr(pytorch_workloads, workload)(
        network if workload == "cnn" else params, arrays
    )
    answer = [stage.run() for stage in peer.stages][-1].cpu().numpy()
    wanted = np.load(found)[peer.output].ravel()[: answer.size]  # Of several channels, the first.
    error = np.linalg.norm(answer.ravel() - wanted) / np.linalg.norm(wanted)
    if not error <= TOLERANCE:
        raise SystemExit(f"{workload}: PyTorch's {peer.output} differs from bench's by {error:.1e}")
    return peer


def recorded(run: Callable[[], object]) -> Callable[[], object]:
    with torch.cuda.stream(torch.cuda.Stream()):
        run()
        run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run()
    replay: Callable[[], object] = graph.replay
    return replay


def forms(stage: Stage, on_gpu: bool) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "eager", stage.run
    if on_gpu and stage.recordable:
        yield "graph", recorded(stage.run)
        if stage.compiles:
            yield "compiled", recorded(torch.compile(stage.run, dynamic=False))


def median_s(run: Callable[[], object], on_gpu: bool) -> float:
    """Calls are queued 20 ms at a time, so that the wait for the last costs nothing."""

    def mean_s(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            run()
        if on_gpu:
            torch.cuda.synchronize()
        return (time.perf_counter() - start) / calls

    mean_s(2)
    calls = int(0.02 / mean_s(1)) + 1
    return statistics.median(mean_s(calls) for _ in range(9))


def peer_time(bench: str, workload: str, params: Params, device: str) -> tuple[float, str]:
    scale = 1
    if workload == "decay":  # Every step costs the same, and thousands would never compile.
        steps = min(params["steps"], 100)
        scale, params = params["steps"] / steps, {**params, "steps": steps}
    with tempfile.TemporaryDirectory() as folder:
        peer = checked_peer(bench, workload, params, device, Path(folder))
    on_gpu = device != "cpu"
    best = [
        min((median_s(run, on_gpu), name) for name, run in forms(stage, on_gpu))
        for stage in peer.stages
    ]
    return scale * sum(seconds for seconds, _ in best), ", ".join(name for _, name in best)


def duration(seconds: float) -> str:
    value, unit = (
        (seconds, "s")
        if seconds >= 1
        else (seconds * 1e3, "ms")
        if seconds >= 1e-3
        else (seconds * 1e6, "µs")
    )
    return f"{value:#.3g}".rstrip(".") + f" {unit}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bench", help="the program (default: build/bench)")
    parser.add_argument("--device", default="cuda:0", help="cpu or cuda:N (default: cuda:0)")
    parser.add_argument("--filter", help="only these cases, as for 'bench run'")
    parser.add_argument("-o", "--out", help="also keep bench's results in this file")
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False

    options = flags({name: getattr(arguments, name) for name in ("device", "filter", "out")})
    results = json.loads(call(arguments.bench, "run", "headline", *options, "--format=json"))[
        "results"
    ]
    if arguments.device == "cpu":
        torch.set_num_threads(results[0]["settings"]["threads"])
    else:
        torch.cuda.set_device(arguments.device)
    print(f"{results[0]['device']['name']}, PyTorch {torch.__version__}\n")
    print("| Case | bench | PyTorch | Its form | Times faster |\n|---|---:|---:|---|---:|")
    known: dict[str, tuple[float, str]] = {}
    for result in results:
        workload, params = result["workload"], result["params"]
        problem = {name: value for name, value in params.items() if name not in VARIANTS}
        key = f"{workload} {problem}"
        if key not in known:
            known[key] = peer_time(arguments.bench, workload, problem, arguments.device)
        ours, (theirs, form) = result["time_s"]["median"], known[key]
        name = " ".join([workload, *flags({name: params[name] for name in SHOWN[workload]})])
        print(
            f"| `{name}` | {duration(ours)} | {duration(theirs)} | {form} | {theirs / ours:.2f} |",
            flush=True,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
