#!/usr/bin/env python3
"""Counts how often `bench bisect` names a planted slow commit.

Each trial makes a repository with 64 commits after the good one. From a random one of them on, a C
program does more work. Four others, away from that one, do not compile.
"""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path

COMMITS = 64
BROKEN = 4
LOOP_TURNS = 10_000_000
PROGRAM = """// Commit {number}
int main(void) {{
  unsigned long state = 1;
  for (long i = 0; i < {turns}; ++i) state = (state ^ state >> 7) * 6364136223846793005UL + 1;
  return state == 0;
}}
"""


def git(folder: Path, *words: str) -> str:
    who = ["-c", "user.name=experiment", "-c", "user.email=experiment@example.invalid"]
    return subprocess.check_output(["git", "-C", folder, *who, *words], text=True).strip()


def make_history(folder: Path, planted: int, broken: list[int], percent: float) -> list[str]:
    git(folder, "init", "--quiet")
    commits = []
    for number in range(COMMITS + 1):
        turns = round(LOOP_TURNS * (1 + percent / 100 * (number >= planted)))
        text = PROGRAM.format(number=number, turns="" if number in broken else turns)
        (folder / "work.c").write_text(text)
        git(folder, "add", "work.c")
        git(folder, "commit", "--quiet", "--message", f"Commit {number}")
        commits.append(git(folder, "rev-parse", "HEAD"))
    return commits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="[build]")
    parser.add_argument("--trials", type=int, default=10, help="[10]")
    parser.add_argument("--by", type=float, default=10, help="how many percent slower [10]")
    args = parser.parse_args()

    named = 0
    for seed in range(args.trials):
        chance = random.Random(seed)
        planted = chance.randint(1, COMMITS)
        others = [number for number in range(1, COMMITS) if number not in (planted - 1, planted)]
        with tempfile.TemporaryDirectory() as folder:
            commits = make_history(Path(folder), planted, chance.sample(others, BROKEN), args.by)
            command = [args.build.resolve() / "bench", "bisect", commits[0], commits[-1]]
            command += ["--build", "cc -O2 work.c -o work", "--command", "./work"]
            start = time.monotonic()
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        is_right = done.stdout == commits[planted] + "\n"
        named += is_right
        outcome = "named" if is_right else f"missed:\n{done.stderr}"
        print(f"commit {planted:2}  {time.monotonic() - start:5.1f} s  {outcome}", flush=True)
    print(f"\nbisect named the planted commit in {named} of {args.trials} trials")


if __name__ == "__main__":
    main()
