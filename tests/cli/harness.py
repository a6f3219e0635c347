"""Runs the built programs as a user's script would."""

import contextlib
import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = Path(os.environ.get("BENCH_PROGRAMS", ROOT / "build")).resolve()
DATA = PROGRAMS / "test-data"
QUICK = "--warmup 1 --reps 3"
SMALL_DECAY = "decay --batch 3 --rows 5 --cols 7 --steps 50"
PROGRESS_LINE = re.compile(r"^(\d+/\d+, )?\d+ (s|min) gone, .*\n", re.MULTILINE)


def command(line, *more, program="bench"):
    """`line` is split at spaces, and `more` is passed as it is."""
    program = "bench-rigged" if line.startswith("rigged") else program
    return [str(PROGRAMS / program), *line.split(), *map(str, more)]


def run(line, *more, code=0, prefix=(), env=None, program="bench", **options):
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run(
        [*prefix, *command(line, *more, program=program)],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        timeout=300,
        env={**os.environ, "COLUMNS": "", **(env or {})},
        **options,
    )
    assert code is None or done.returncode == code, done.stderr
    return done


@contextlib.contextmanager
def started(line, *more, program="bench", **options):
    """A running command, which is killed if the test leaves it running."""
    with subprocess.Popen(command(line, *more, program=program), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def strict_json(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def closed(schema):
    """The schema with unknown keys forbidden, so that an undocumented key fails."""
    if not isinstance(schema, dict):
        return schema
    strict = {key: closed(value) for key, value in schema.items()}
    if "properties" in schema and "type" in schema and "required" in schema:
        strict["additionalProperties"] = False
    return strict


def validate(document):
    jsonschema = pytest.importorskip("jsonschema")
    schema = strict_json((ROOT / "docs/result.schema.json").read_text())
    jsonschema.validate(document, closed(schema))


def results(line, *more, **options):
    return strict_json(run(line, *more, "--format", "json", **options).stdout)["results"]


def refusal(line, *more, code=2, **options):
    """The one line that a refused command prints, apart from the progress of a slow start."""
    done = run(line, *more, code=code, **options)
    assert not done.stdout
    message = PROGRESS_LINE.sub("", done.stderr)
    assert message.count("\n") == 1, done.stderr
    return message


def unwrapped(text):
    """Where a message breaks into lines depends on the length of any path in it."""
    return " ".join(text.split())


def warning_codes(result):
    """Without those that depend on what else the machine is doing."""
    codes = (warning.split(":")[0] for warning in result["warnings"])
    return [code for code in codes if code not in ("busy-cpu", "busy-gpu")]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid_file):
    status = Path("/proc", Path(pid_file).read_text().strip(), "stat")
    try:
        return ") Z" not in status.read_text()
    except OSError:
        return False
