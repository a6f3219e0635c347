#!/usr/bin/env python3
"""Counts how often `bench ab` raises a false alarm, and how often it misses a real slowdown.

With `suite`, it runs a short suite with bench on both sides, and then against bench-slowed, which
has each case in turn made slower. `compare` judges the rounds that each of those runs saved. With
`gpu`, each run has one case of about a third of a millisecond on cuda:0. With `commands`, the two
sides are loops in awk.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from typing import Any

CASES = {
    "decay": {"batch": 4, "rows": 16, "cols": 256, "steps": 100},
    "precoding": {"aps": 24, "ues": 4, "channels": 2},
    "matmul": {"size": 128},
}
GPU_CASES = {"decay": ["--batch=8"], "matmul": ["--size=2048"]}
LOOP_TURNS = 1_000_000


def report_of(*command: str | Path) -> Any:
    done = subprocess.run(
        [*command, "--format", "json"], capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def write_suite(path: Path) -> Path:
    defaults = {"device": "cpu", "threads": 1, "max_time": "10ms", "target_error": "5%"}
    cases = [{"workload": name, "params": params} for name, params in CASES.items()]
    path.write_text(json.dumps({"defaults": defaults, "cases": cases}))
    return path


def write_slowed_build(args: argparse.Namespace, workload: str, by: float, path: Path) -> Path:
    program = shlex.quote(str((args.build / "bench-slowed").resolve()))
    path.write_text(
        f'#!/bin/sh\nBENCH_SLOW_CASE={workload} BENCH_SLOW_BY={by}% exec {program} "$@"\n'
    )
    path.chmod(0o755)
    return path


def suite_trial(args: argparse.Namespace, case: str, slowed: bool, folder: Path) -> dict[str, Any]:
    """Each gate's report on a run in which the workload `case` is slowed, or nothing is."""
    bench, old, new = args.build / "bench", folder / "old.json", folder / "new.json"
    other = write_slowed_build(args, case, args.by, folder / "slowed") if slowed else bench
    suite = write_suite(folder / "suite.json")
    saving = ("--save-old", old, "--save-new", new)
    return {
        "ab": report_of(bench, "ab", bench, other, suite, *saving, args.judging),
        "compare": report_of(bench, "compare", old, new, args.judging),
    }


def gpu_trial(args: argparse.Namespace, case: str, slowed: bool, folder: Path) -> dict[str, Any]:
    bench = args.build / "bench"
    sides = [bench, bench]
    if slowed:
        sides = [write_slowed_build(args, case, by, folder / f"by-{by}") for by in (0, args.by)]
    words = (case, *GPU_CASES[case], "--device=cuda:0", args.judging)
    return {"ab": report_of(bench, "ab", *sides, *words)}


def commands_trial(args: argparse.Namespace, _: str, slowed: bool, folder: Path) -> dict[str, Any]:
    turns = (LOOP_TURNS, round(LOOP_TURNS * (1 + args.by / 100)) if slowed else LOOP_TURNS)
    loops = [f"awk 'BEGIN {{ for (i = 0; i < {count}; ++i) sum += i }}'" for count in turns]
    return {"ab": report_of(args.build / "bench", "ab", "--command", *loops, args.judging)}


def main() -> None:
    trials = {"suite": suite_trial, "gpu": gpu_trial, "commands": commands_trial}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=trials)
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--unchanged", type=int, default=300, help="runs without a change [300]")
    parser.add_argument("--slowed", type=int, default=40, help="runs with a slowdown [40]")
    parser.add_argument("--by", type=float, default=10, help="how many percent slower [10]")
    parser.add_argument("--tolerance", type=float, default=5, help="in percent [5]")
    args = parser.parse_args()
    args.judging = f"--tolerance={args.tolerance}%"
    workloads = cycle(GPU_CASES if args.subject == "gpu" else CASES)
    plan = [False] * args.unchanged + [True] * args.slowed

    alarms: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    times = []
    for slowed, workload in zip(plan, workloads, strict=False):
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            reports = trials[args.subject](args, workload, slowed, Path(folder))
        times.append(time.monotonic() - start)
        for gate, report in reports.items():
            slower = [case for case in report["cases"] if case["verdict"] == "slower"]
            alarms[gate] += not slowed and not report["passed"]
            caught[gate] += slowed and any(
                case["workload"] == workload or args.subject == "commands" for case in slower
            )
        kind = "slowed" if slowed else "unchanged"
        found = [(case["verdict"], case.get("ratio")) for case in reports["ab"]["cases"]]
        print(f"{kind:10} {times[-1]:4.1f} s  {found}", flush=True)

    mean = sum(times) / len(times)
    print(f"\nA run took {min(times):.1f} to {max(times):.1f} s, and {mean:.1f} on average")
    for gate in alarms:
        print(
            f"{gate}: {alarms[gate]} false alarms in {args.unchanged} runs;"
            f" caught {caught[gate]} of {args.slowed} slowdowns"
        )


if __name__ == "__main__":
    main()
