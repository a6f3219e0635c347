#!/usr/bin/env python3
"""Compares `bench history` with Apache Otava, on series made from real noise with planted steps.

The noise is that of a folder of runs of one suite with one build, such as this loop makes:

    for i in $(seq 300); do build/bench run ci --rounds 1 -o noise/$i.json; done

It needs `pip install apache-otava`. Half of the series are flat, and the others have one to three
steps. A step counts as found if one is reported within two runs of it.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from otava.analysis import compute_change_points  # type: ignore[import-not-found]

RUNS = 100
SHORTEST_LEVEL = 8
STEP_SIZES = (0.03, 0.05, 0.1, 0.2, 0.5)
MARGIN = 2


def read_noise(folder: Path) -> list[list[float]]:
    """The medians of each case, in the order in which they were measured."""
    files = sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime)
    runs = [json.loads(path.read_text())["results"] for path in files]
    return [[result["time_s"]["median"] for result in case] for case in zip(*runs, strict=True)]


def make_series(
    noise: list[float], steps: int, in_order: bool, chance: random.Random
) -> tuple[list[float], list[int]]:
    """The values, and the index of the first one after each step."""
    start = chance.randrange(len(noise) - RUNS)
    values = noise[start : start + RUNS] if in_order else chance.sample(noise, RUNS)
    room = range(RUNS - (steps + 1) * SHORTEST_LEVEL)
    offsets = sorted(chance.choices(room, k=steps))
    places = [offset + (i + 1) * SHORTEST_LEVEL for i, offset in enumerate(offsets)]
    for place in places:
        factor = (1 + chance.choice(STEP_SIZES)) ** chance.choice((-1, 1))
        values[place:] = [value * factor for value in values[place:]]
    return values, places


def steps_by_bench(bench: Path, series: Sequence[list[float]]) -> list[list[int]]:
    """Each series is a benchmark in a run of Google Benchmark files."""
    with tempfile.TemporaryDirectory() as folder:
        for run in range(RUNS):
            rows = [
                {"name": str(i), "real_time": values[run], "time_unit": "s"}
                for i, values in enumerate(series)
            ]
            Path(folder, str(run)).write_text(json.dumps({"context": {}, "benchmarks": rows}))
        command = [str(bench), "history", "--format", "json", *map(str, range(RUNS))]
        printed = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    found: list[list[int]] = [[] for _ in series]
    for change in json.loads(printed)["changes"]:
        found[int(change["case"])].append(int(change["file"]))
    return found


def steps_by_otava(values: list[float]) -> list[int]:
    return [point.index for point in compute_change_points(values)[0]]


def score(found: Sequence[list[int]], planted: Sequence[list[int]]) -> str:
    pairs = list(zip(found, planted, strict=True))
    hits = sum(any(abs(a - b) <= MARGIN for a in said) for said, true in pairs for b in true)
    reported, real = sum(map(len, found)), sum(map(len, planted))
    flat = [bool(said) for said, true in pairs if not true]
    return (
        f"F1 {2 * hits / (reported + real):.3f}, precision {hits / max(reported, 1):.3f}, "
        f"recall {hits / real:.3f}; a step in {sum(flat)} of {len(flat)} flat series"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("noise", type=Path, help="a folder of over 100 result files")
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--series", type=int, default=600, help="[600]")
    parser.add_argument("--seed", type=int, default=0, help="[0]")
    args = parser.parse_args()
    noise = read_noise(args.noise)
    for in_order in False, True:
        chance = random.Random(args.seed)
        made = [
            make_series(chance.choice(noise), i % 2 * chance.randint(1, 3), in_order, chance)
            for i in range(args.series)
        ]
        series, planted = zip(*made, strict=True)
        print(
            "Runs in the order in which they were measured" if in_order else "Runs drawn at random"
        )
        print("  bench:", score(steps_by_bench(args.build.resolve() / "bench", series), planted))
        print("  Otava:", score([steps_by_otava(values) for values in series], planted))


if __name__ == "__main__":
    main()
