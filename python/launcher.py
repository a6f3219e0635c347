"""The wheel's `bench` command, which gives the program this environment's Python."""

import os
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("BENCH_PYTHON", sys.executable)
    os.execv(Path(__file__).parent / "bin" / "bench", sys.argv)
