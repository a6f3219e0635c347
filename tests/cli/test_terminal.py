"""Output on a terminal and into a pipe."""

import contextlib
import csv
import fcntl
import io
import os
import pty
import re
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from documents import result, save

from harness import DATA, QUICK, SMALL_DECAY, command, run, strict_json

SWEEP = f"matmul --m 8,16 --transpose nn,tt --impl baseline,tuned {QUICK} --size 8 --device cpu"


def sweeps():
    results = [
        result(size, seconds, device, transpose=transpose)
        for size in range(100, 1300, 100)
        for transpose in ("nn", "tt")
        for device, seconds in (("cpu", size / 1e4), ("cuda:0", 0.05))
    ]
    return save("r.json", *results)


@pytest.mark.parametrize("width", [44, 60, 80])
@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "matmul --help",
        "threshold cnn --help",
        "run --help",
        "list",
        "devices --device cpu --sysfs-root .",
        SWEEP,
        f"precoding --aps 4 --ues 2 --channels 1 {QUICK} --device cpu",
        "spikes --memory --samples 1 --steps 50 --density 0.01,0.02",
        "compare r.json r.json",
        "threshold --from r.json",
        "thermal --fit h100_matmul.csv --window 47.05:67",
    ],
)
def test_tables_help_and_warnings_fit_the_width_with_every_word_whole(line, width):
    sweeps()
    Path("h100_matmul.csv").symlink_to(DATA / "h100_matmul.csv")
    done = run(line, env={"COLUMNS": str(width)})
    warnings = [each for each in done.stderr.splitlines() if each.startswith(("warning:", "  "))]
    assert max(map(len, done.stdout.splitlines() + warnings)) <= width
    if QUICK not in line:
        wide = run(line, env={"COLUMNS": "1000"}).stdout
        words = set(re.split(r"[\s=]+", done.stdout))
        # A column of names needs no title once those are headings.
        assert not set(re.split(r"[\s=]+", wide)) - words - {"case"}


def on_a_terminal(line, columns, stream="stdout"):
    """What `stream` shows there. A terminal of 0 columns is one that does not tell its width."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "", "NO_COLOR": ""}
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen(command(line), env=environment, **streams):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.mark.parametrize("line", [SWEEP, "decay --help"])
def test_the_terminals_own_width_is_used(line):
    def widest(columns):
        return max(map(len, re.sub(r"\033\[\d+m", "", on_a_terminal(line, columns)).splitlines()))

    assert widest(50) <= 50 < widest(200)


def test_a_long_run_shows_progress_and_a_bar_only_on_a_terminal():
    line = "rigged --fault sleeps --warmup 1 --reps 120 --device cpu"
    plain = run(line).stderr
    assert re.search(r"1/1, .* about \d+ s left", plain) and "\r" not in plain
    assert re.search(r"\r\[#+\.+\] 1/1", on_a_terminal(line, 0, "stderr"))


@pytest.mark.parametrize("columns", ["", "0", "wide", "-3", "9" * 30])
def test_a_width_that_makes_no_sense_is_ignored(columns):
    assert (
        run("list", env={"COLUMNS": columns}).stdout == run("list", env={"COLUMNS": "100"}).stdout
    )


@pytest.mark.parametrize(
    "name", ["table", "json", "jsonl", "csv", "markdown", "gbench", "github-action"]
)
def test_no_format_passes_control_characters_on(name):
    text = "a\033]0;title\007\x9b2J\r\x7f\u202eb"
    save("r.json", result(1, 0.5, workload=text, **{text: text}))
    printed = subprocess.check_output(command(f"merge r.json --format {name}")).decode()
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", printed)
    if name == "json":
        assert strict_json(printed)["results"][0]["workload"] == text
    if name == "csv":
        (row,) = csv.DictReader(io.StringIO(printed))
        assert row["workload"] == "a?]0;title??2J???b"


def into_a_closed_pipe(line, code):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        errors = run(line, stdout=pipe, code=code).stderr
    assert "error" not in errors and "pipe" not in errors


@pytest.mark.parametrize(
    "line", ["--help", "list", "merge r.json --format json", "merge r.json -o /dev/stdout"]
)
def test_a_reader_that_has_gone_is_no_error(line):
    sweeps()
    into_a_closed_pipe(line, 0)


def test_a_gate_keeps_its_verdict_when_the_reader_has_gone():
    save("old.json", result(8, 1.0, rounds=[1.0, 1.001, 0.999]))
    save("new.json", result(8, 2.0, rounds=[2.0, 2.001, 1.999]))
    into_a_closed_pipe("compare old.json new.json", 1)


def test_a_streaming_run_stops_and_saves_when_the_reader_has_gone():
    line = f"{SMALL_DECAY} {QUICK} --device cpu --period 3:9 -o r.json --format"
    into_a_closed_pipe(f"{line} jsonl", 141)
    saved = strict_json(Path("r.json").read_text())
    assert (saved["complete"], len(saved["results"])) == (False, 1)
    into_a_closed_pipe(f"{line} csv", 0)
    assert strict_json(Path("r.json").read_text())["complete"]
