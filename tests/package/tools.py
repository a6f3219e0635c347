import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BENCH_BUILD_DIR", ROOT / "build")).resolve()
QUICK = ("--warmup", "1", "--reps", "3")


def run(*words, code=0):
    """What the command prints: on standard output, or on standard error if it is to fail."""
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=1800)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr if code else done.stdout


def results(*words):
    return json.loads(run(*words, *QUICK, "--format", "json"))["results"]
