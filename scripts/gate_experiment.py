#!/usr/bin/env python3
"""Counts how often `bench ab` and `bench compare` raise a false alarm, and miss a real slowdown.

It runs `ab` on the `ci` suite: first with bench on both sides, and then against bench-slowed, which
has each case in turn made slower. `compare` judges the rounds that each of those runs saved.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

GATES = ("ab", "compare", "compare, first round only")


def report_of(*command: str | Path, env: dict[str, str] | None = None) -> Any:
    done = subprocess.run(
        [*command, "--format", "json"], capture_output=True, text=True, env=env, check=False
    )
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def words_of(case: dict[str, Any]) -> str:
    """Names a case as bench-slowed takes it."""
    params = case["params"].items()
    named = [f"{key}={value}" for key, value in params if key in ("layout", "net")]
    return " ".join([case["workload"], *named])


def first_round_only(path: Path) -> Path:
    """What a run without --rounds would have saved. Samples are stored in time order."""
    document = json.loads(path.read_text())
    for result in document["results"]:
        rounds, samples = result["time_s"]["rounds"], result["time_s"]["samples"]
        result["time_s"] = {"median": rounds[0], "samples": samples[: len(samples) // len(rounds)]}
    shorter = path.with_suffix(".first.json")
    shorter.write_text(json.dumps(document))
    return shorter


def trial(build: Path, slowed: str | None, by: str, folder: Path) -> tuple[float, list[Any]]:
    """The seconds that `ab` took, and each gate's report."""
    bench, old, new = build / "bench", folder / "old.json", folder / "new.json"
    other = build / "bench-slowed" if slowed else bench
    env = {**os.environ, "BENCH_SLOW_CASE": slowed or "", "BENCH_SLOW_BY": by}
    start = time.monotonic()
    ab = report_of(bench, "ab", bench, other, "ci", "--save-old", old, "--save-new", new, env=env)
    seconds = time.monotonic() - start
    return seconds, [
        ab,
        report_of(bench, "compare", old, new),
        report_of(bench, "compare", first_round_only(old), first_round_only(new)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--unchanged", type=int, default=40, help="runs without a change [40]")
    parser.add_argument("--slowed", type=int, default=20, help="runs with a slower case [20]")
    parser.add_argument("--by", default="15%", help="how much slower [15%%]")
    args = parser.parse_args()
    build = args.build.resolve()
    cases = [words_of(r) for r in report_of(build / "bench", "run", "ci", "--dry-run")["results"]]
    plan = [None] * args.unchanged + [cases[i % len(cases)] for i in range(args.slowed)]

    alarms, caught, times = dict.fromkeys(GATES, 0), dict.fromkeys(GATES, 0), []
    for slowed in plan:
        with tempfile.TemporaryDirectory() as folder:
            seconds, reports = trial(build, slowed, args.by, Path(folder))
        times.append(seconds)
        for gate, report in zip(GATES, reports, strict=True):
            slower = [words_of(case) for case in report["cases"] if case["verdict"] == "slower"]
            alarms[gate] += slowed is None and not report["passed"]
            caught[gate] += slowed in slower
        print(f"{slowed or 'unchanged':22} {seconds:4.1f} s  {reports[0]['counts']}", flush=True)

    mean = sum(times) / len(times)
    print(f"\nab took {min(times):.1f} to {max(times):.1f} s, and {mean:.1f} on average")
    for gate in GATES:
        print(
            f"{gate}: {alarms[gate]} false alarms in {args.unchanged} runs;"
            f" caught {caught[gate]} of {args.slowed} slowdowns"
        )


if __name__ == "__main__":
    main()
