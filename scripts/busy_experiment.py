#!/usr/bin/env python3
"""Counts how often a busy machine spoils a time without a warning, and a quiet one gets a warning.

It times `matmul --size 256` on two CPUs, in a fresh process each time. With `busy`, four processes
that never rest share those CPUs, and each run must either stay within three times the quiet
machine's time on one thread or carry the warning busy-cpu. With `quiet`, at most one run in 20 may
carry it. The exit code is 1 if that does not hold.
"""

import argparse
import json
import os
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

SLOWEST_RATIO = 3
FALSE_ALARM_SHARE = 1 / 20


@dataclass
class Run:
    median_s: float
    wait_share: float | None
    warned: bool


def measure(build: Path, threads: int) -> Run:
    words = ["matmul", "--size=256", "--device=cpu", f"--threads={threads}", "--format=json"]
    done = subprocess.run([build / "bench", *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    (result,) = json.loads(done.stdout)["results"]
    warned = "busy-cpu" in result["warning_codes"]
    return Run(result["time_s"]["median"], result.get("cpu_wait_share"), warned)


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            loop = stack.enter_context(subprocess.Popen(["sh", "-c", "while :; do :; done"]))
            stack.callback(loop.kill)
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=["busy", "quiet"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--runs", type=int, default=20, help="[20]")
    parser.add_argument("--processes", type=int, default=4, help="how many are busy [4]")
    args = parser.parse_args()
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        parser.error("this needs two CPUs")
    os.sched_setaffinity(0, cpus)  # The processes that this starts inherit it.

    one_thread_s = statistics.median(measure(args.build, 1).median_s for _ in range(3))
    print(f"One thread takes {one_thread_s * 1e3:.3f} ms on the quiet machine", flush=True)
    runs = []
    with busy_processes(args.processes if args.machine == "busy" else 0):
        for _ in range(args.runs):
            runs.append(run := measure(args.build, 2))
            share = "unknown" if run.wait_share is None else f"{run.wait_share:.1%}"
            warning = "busy-cpu" if run.warned else ""
            print(f"{run.median_s * 1e3:6.3f} ms  waited {share:>7}  {warning}", flush=True)

    slow = [run for run in runs if run.median_s > SLOWEST_RATIO * one_thread_s]
    unmarked = sum(not run.warned for run in slow)
    warned = sum(run.warned for run in runs)
    times_ms = sorted(run.median_s * 1e3 for run in runs)
    print(
        f"\nTwo threads took {times_ms[0]:.3f} to {times_ms[-1]:.3f} ms,"
        f" with a median of {statistics.median(times_ms):.3f}"
    )
    print(f"{warned} of {args.runs} runs carried the warning")
    print(f"{len(slow)} took over {SLOWEST_RATIO} times as long as one thread, {unmarked} unwarned")
    holds = unmarked == 0 if args.machine == "busy" else warned <= FALSE_ALARM_SHARE * args.runs
    raise SystemExit(0 if holds else 1)


if __name__ == "__main__":
    main()
