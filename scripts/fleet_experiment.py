#!/usr/bin/env python3
"""Measures how well `bench fleet` finds one slow node among many, and how fast it is.

The nodes are real runs of one suite on one machine, each given a host name of its own. This loop
makes them:

    for i in $(seq 100); do build/bench run ci -o noise/$i.json; done

Each trial draws a fleet from those runs, and judges it twice: as it is, and with all the times of
one node made longer.
"""

import argparse
import copy
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Document = dict[str, Any]

TIMES = ("median", "mean", "std", "min", "max", "p25", "p75", "p99", "ci95", "samples", "rounds")
LARGE_FLEET = 1000


def slowed(run: Document, factor: float) -> Document:
    def scaled(value: Any) -> Any:
        return [scaled(item) for item in value] if isinstance(value, list) else value * factor

    run = copy.deepcopy(run)
    for result in run["results"]:
        for times in result["time_s"], result["host_time_s"]:
            times.update({key: scaled(times[key]) for key in TIMES if times.get(key)})
    return run


def write_node(folder: Path, number: int, run: Document) -> None:
    run["context"]["host"]["name"] = f"node{number}"
    (folder / f"node{number}.json").write_text(json.dumps(run, separators=(",", ": ")))


def outliers(bench: Path, folder: Path, options: Sequence[str]) -> set[str]:
    command = [str(bench), "fleet", str(folder), "--format", "json", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return {outlier["host"] for outlier in json.loads(done.stdout)["outliers"]}


def run_trials(bench: Path, runs: list[Document], args: argparse.Namespace) -> None:
    chance = random.Random(args.seed)
    options = ["--tolerance", args.tolerance] if args.tolerance else []
    alarms = named = others = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _ in range(args.trials):
            nodes = chance.sample(runs, args.nodes)
            for number, run in enumerate(nodes):
                write_node(folder, number, run)
            alarms += bool(outliers(bench, folder, options))
            slow = chance.randrange(args.nodes)
            write_node(folder, slow, slowed(nodes[slow], 1 + args.slowdown / 100))
            found = outliers(bench, folder, options)
            named += f"node{slow}" in found
            others += bool(found - {f"node{slow}"})
    print(f"{args.trials} trials, each of {args.nodes} nodes drawn from {len(runs)} runs:")
    print(f"  A node that is {args.slowdown:g}% slower was named in {named}.")
    print(f"  Another node was named beside it in {others}.")
    print(f"  The even fleet raised an alarm in {alarms}.")


def time_large_fleet(bench: Path, paths: list[Path]) -> None:
    """The files keep the text that bench wrote, but for the host's name."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number in range(LARGE_FLEET):
            text = paths[number % len(paths)].read_text()
            host = json.dumps(json.loads(text)["context"]["host"]["name"])
            renamed = text.replace(f'"name": {host}', f'"name": "node{number}"', 1)
            (folder / f"node{number}.json").write_text(renamed)
        size_mb = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
        start = time.monotonic()
        with subprocess.Popen([bench, "fleet", folder], stdout=subprocess.PIPE, text=True) as fleet:
            assert fleet.stdout is not None
            conclusion = " ".join(fleet.stdout.read().split("\n\n")[-1].split())
            peak_mb = os.wait4(fleet.pid, 0)[2].ru_maxrss * 1024 / 1e6
        elapsed_s = time.monotonic() - start
    print(f"{LARGE_FLEET} files, {size_mb:.0f} MB in all: {elapsed_s:.1f} s and {peak_mb:.0f} MB.")
    print(f"  {conclusion}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("noise", type=Path, help="a folder with a result file for each run")
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--nodes", type=int, default=64, help="[64]")
    parser.add_argument("--trials", type=int, default=20, help="[20]")
    parser.add_argument("--slowdown", type=float, default=15, help="in percent [15]")
    parser.add_argument("--tolerance", help="for bench fleet, in place of its default")
    parser.add_argument("--seed", type=int, default=0, help="[0]")
    args = parser.parse_args()
    paths = sorted(args.noise.glob("*.json"))
    if len(paths) < args.nodes:
        parser.error(f"{args.noise} has {len(paths)} runs, but {args.nodes} nodes need one each")
    bench = args.build.resolve() / "bench"
    # This comes first, because a child's peak memory is never below what its parent has.
    time_large_fleet(bench, paths)
    run_trials(bench, [json.loads(path.read_text()) for path in paths], args)


if __name__ == "__main__":
    main()
