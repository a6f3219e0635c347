"""`ab` for shell commands and Google Benchmark programs."""

import sys
from pathlib import Path

import pytest
from documents import load
from projects import REPORTER, write_files

from harness import PROGRAMS, refusal, run, strict_json, validate

ONE_PAIR = "--max-time 1us"


def cases(line, *more, **options):
    found = strict_json(run(line, *more, "--format", "json", **options).stdout)["cases"]
    return {case["name"]: case for case in found}


def reporter(folder, times):
    write_files({"program": REPORTER, "times": times}, folder)
    return f"{folder}/program"


def test_commands_are_warmed_up_and_then_take_turns():
    done = run(f"ab {ONE_PAIR} --warmup 2 --command", "echo a | tee -a order", "echo b >> order")
    assert Path("order").read_text().split() == list("aaabbb")
    assert "CPU time" in done.stdout and "peak memory" in done.stdout
    assert "unchecked" in done.stdout and not done.stdout.startswith("a\n")


def test_peak_memory_can_decide():
    def holding(megabytes):
        return f"{sys.executable} -S -c 'held = b\"x\" * {megabytes}_000_000'"

    # A command's peak is at least that of the process which starts it: 50 MB under ASan.
    line = "ab --by memory --max-time 200 -o out.json --command"
    (case,) = cases(line, holding(80), holding(120), code=1).values()
    assert case["verdict"] == "slower" and case["checked"] is False
    assert case["new_bytes"] - case["old_bytes"] == pytest.approx(40e6, rel=0.05)
    assert case["old_cpu_s"] > 0 and case["old_time_s"] > 0
    saved = load("out.json")
    validate(saved)
    assert saved["passed"] is False and saved["cases"][0]["verdict"] == "slower"
    assert "same" in run("compare out.json out.json --by memory").stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("true", "echo no good >&2; exit 3", "exited with code 3: no good"),
        ("false", "true", "OLD failed"),
        ("false", "false", "both sides"),
        ("true", "no-such-program", "not found"),
        ("true", "kill -SEGV $$", "crashed"),
        ("true", "sleep 600", "did not finish"),
    ],
)
def test_a_command_that_fails_fails_the_gate(old, new, cause):
    (case,) = cases("ab --timeout 2s --command", old, new, code=1).values()
    assert case["verdict"] == "failed" and cause in case["reason"]


def test_a_command_does_not_wait_for_the_terminal():
    assert cases(f"ab {ONE_PAIR} --command", "cat", "! read line", input="typed\n" * 9)


def test_benchmarks_are_matched_by_name_whatever_is_in_it():
    old = reporter("old", "sort<int>/8 100\nsort<int>/80 100\nf(a+b) 100\ngone 5\nbreaks 1\n")
    new = reporter("new", "f(a+b) 50\nsort<int>/80 120\nsort<int>/8 101\nfresh 5\nbreaks crash\n")
    found = cases("ab --max-time 200 --gbench", old, new, code=1)
    assert {name: case["verdict"] for name, case in found.items()} == {
        "f(a+b)": "faster",
        "sort<int>/80": "slower",
        "sort<int>/8": "same",
        "fresh": "added",
        "breaks": "failed",
        "gone": "missing",
    }
    assert found["sort<int>/80"]["ratio"] == pytest.approx(1.2)
    (case,) = cases("ab --max-time 200 --by cpu --filter /80 --gbench", old, new).values()
    assert case["verdict"] == "same"


def test_a_real_google_benchmark_program():
    program = PROGRAMS / "bench-gbench"
    found = cases(f"ab {ONE_PAIR} --pin --filter precoding --gbench", program, program)
    assert found and all(case["old_s"] > 0 and case["new_s"] > 0 for case in found.values())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ab --command true", "missing"),
        ("ab --command true true true", "unexpected argument"),
        ("ab --command --gbench a b", "cannot go with"),
        ("ab --command true true --device cpu", "--device is only for a suite"),
        ("ab --command true true --build make", "only for --git"),
        ("ab --command true true --by energy", "--by"),
        ("ab --gbench true true", "not a working Google Benchmark program"),
        ("ab --gbench ./nowhere true", "cannot run ./nowhere"),
        ("ab a b smoke --by memory", "only for --command"),
        ("ab --command true true --tolerance 0.05", "'0.05' has no % sign"),
        ("ab --command true true -o no/such/folder.json", "no/such"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    assert cause in refusal(line)
