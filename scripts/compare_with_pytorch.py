#!/usr/bin/env python3
"""Run the suite of peers on one device, and print the lead over the best as a Markdown table.

The peers run in this interpreter. They need PyTorch, Triton and JAX, and on a CPU also Numba, ONNX,
ONNX Runtime and OpenVINO. One that is missing or fails is reported, and left out of the table.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

SUITE = Path(__file__).resolve().parent.parent / "peers" / "suite.json"

# The parameters that tell the suite's cases apart.
SHOWN = {
    "decay": ["steps", "observe_every"],
    "spikes": ["layout"],
    "precoding": ["aps", "ues"],
    "curvature": ["net", "batch", "hidden", "steps", "precision"],
    "matmul": ["m", "n", "transpose", "precision", "dtype"],
    "cnn": ["model", "batch", "precision"],
}

Result = dict[str, Any]


def flags(values: dict[str, Any]) -> list[str]:
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value]


def is_rival(peer: Result, ours: Result) -> bool:
    """A peer may store its record dense, and may be more precise than it need be."""
    mine, theirs = ours["params"], peer["params"]
    differences = {name for name in mine if mine[name] != theirs.get(name)} - {"layout"}
    if theirs.get("precision") == "fp32":
        differences -= {"precision"}
    return "source" in peer and peer["workload"] == ours["workload"] and not differences


def times(ours: Result, peer: Result) -> tuple[float, float]:
    """Cases that were timed in different ways are compared by what their caller waits."""
    key = "time_s" if ours["timer"] == peer["timer"] else "host_time_s"
    return ours[key]["median"], peer[key]["median"]


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:#.3g}".rstrip(".") + f" {unit}"


def table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def print_table(results: list[Result]) -> None:
    timed = [result for result in results if result["status"] == "ok"]
    print(results[0]["device"]["name"], end="\n\n")
    columns = {"Case": "", "bench": ":", "Best peer": ":", "Its name": "", "Times faster": ":"}
    with_limits = any(result.get("bound") for result in timed)
    if with_limits:
        columns |= {"Bound by": "", "Share": ":"}
    print(table_row(list(columns)))
    print("".join(f"|---{alignment}" for alignment in columns.values()) + "|")
    for ours in timed:
        rivals = [(*times(ours, peer), peer) for peer in timed if is_rival(peer, ours)]
        if "source" in ours or not rivals:
            continue
        mine, theirs, peer = min(rivals, key=lambda rival: rival[1] / rival[0])
        shown = flags({name: ours["params"][name] for name in SHOWN[ours["workload"]]})
        name = peer["impl"] + ("" if peer["timer"] == ours["timer"] else ", by the host's clock")
        case = " ".join([ours["workload"], *shown])
        cells = [f"`{case}`", duration(mine), duration(theirs), name, f"{theirs / mine:.2f}"]
        if with_limits:
            bound = ours.get("bound")
            cells += [bound["by"], f"{bound['share']:.0%}"] if bound else ["", ""]
        print(table_row(cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default="build/bench", help="the program (default: build/bench)")
    parser.add_argument("--device", default="cuda:0", help="cpu or cuda:N (default: cuda:0)")
    parser.add_argument("--filter", help="only these cases, as for 'bench run'")
    parser.add_argument("--rounds", help="how often each case is measured (default: 3)")
    parser.add_argument("-o", "--out", help="also keep bench's results in this file")
    parser.add_argument("--suite", default=SUITE, help="the cases (default: peers/suite.json)")
    parser.add_argument("--ceilings", action="store_true", help="also give our share of the limit")
    options = vars(parser.parse_args())
    command = [options.pop("bench"), "run", options.pop("suite"), "--python", sys.executable]
    command += ["--format=json", *(["--ceilings"] if options.pop("ceilings") else [])]
    try:
        done = subprocess.run([*command, *flags(options)], stdout=subprocess.PIPE, check=False)
    except OSError as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 3
    if done.stdout:
        print_table(json.loads(done.stdout)["results"])
    return done.returncode


if __name__ == "__main__":
    sys.exit(main())
