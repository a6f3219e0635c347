"""`compare`, `ab`, and the result files that they refuse."""

import json
import signal
from pathlib import Path

import pytest
from documents import load, result, save

from harness import PROGRAMS, refusal, run, started, strict_json, unwrapped, wait_until

BENCH = PROGRAMS / "bench"


def verdicts(line, *more, **options):
    report = strict_json(run(line, *more, "--format", "json", **options).stdout)
    return [case["verdict"] for case in report["cases"]]


@pytest.mark.parametrize(
    ("seconds", "options", "verdict", "code"),
    [
        (1.001, "--strict", "same", 0),
        (1.2, "", "slower", 1),
        (1.2, "--tolerance 30%", "same", 0),
        (0.5, "--strict", "faster", 0),
        (None, "", "failed", 1),
    ],
)
def test_the_verdict_gives_the_exit_code(seconds, options, verdict, code):
    save("old.json", result(8, 1), result(16, 2))
    save("new.json", result(16, 2), result(8, seconds))
    assert verdicts(f"compare old.json {options} new.json", code=code) == ["same", verdict]


def test_rounds_overrule_steady_samples():
    save("old.json", result(8, 1, rounds=[0.7, 1, 1.4]))
    save("new.json", result(8, 1.2, rounds=[0.8, 1.2, 1.5]))
    assert verdicts("compare old.json new.json") == ["inconclusive"]
    run("compare old.json new.json --strict", code=1)


def test_a_change_that_too_few_rounds_leave_open_is_pointed_out():
    save("old.json", *(result(size, 1, rounds=[0.98, 1.02]) for size in range(20)))
    save("new.json", result(0, 2, rounds=[1.96, 2.04]), *(result(size, 1) for size in range(1, 20)))
    assert "more rounds" in unwrapped(run("compare old.json new.json").stderr)


def test_unmatched_cases_and_other_machines_are_reported():
    save("old.json", result(8, 1), result(16, 1))
    save("new.json", result(8, 1), result(32, 1), host="<there>")
    done = run("compare old.json new.json")
    assert "only in OLD: matmul m=16" in done.stdout and "only in NEW: matmul m=32" in done.stdout
    assert "host was here and is <there>" in done.stderr and "--rounds" in done.stderr
    markdown = run("compare old.json new.json --strict --format markdown", code=1).stdout
    assert markdown.startswith("| case |") and r"\<there\>" in markdown and "FAILED" in markdown
    assert run("compare old.json new.json --format csv").stdout.count("\n") == 4


def test_nothing_to_compare_is_not_a_pass():
    save("old.json", result(8, 1))
    assert "no case matches" in refusal("compare old.json", save("new.json", result(9, 1)))
    assert "no case matches" in refusal("compare old.json", save("new.json"))
    save("cut.json", result(8, 1), complete=False)
    assert "cut.json is incomplete" in refusal("compare old.json cut.json")
    assert "cut.json is incomplete" in run("compare cut.json old.json").stderr
    assert "NEW is missing" in refusal("compare old.json")
    assert "unexpected argument 'more'" in refusal("compare old.json old.json more")


@pytest.mark.parametrize("line", ["compare good.json", "merge", "threshold --from"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-30], "truncated"),
        (lambda text: "", "empty"),
        (lambda text: '{"context": {}, "benchmarks": []}', "Google Benchmark"),
        (lambda text: "[1, 2]", "not a result file"),
        (lambda text: "name,time\na,1", "not valid JSON"),
        (lambda text: "PK\3\4\0", "not a text file"),
        (lambda text: text.replace('version": 1', 'version": 2'), "newer version"),
        (lambda text: text.replace('"median": 1', '"median": -1'), "results[0].time_s.median"),
        (lambda text: "[" * 100_000, "more than 64 deep"),
    ],
)
def test_a_bad_result_file_is_named_with_the_cause(line, spoil, cause):
    Path("bad.json").write_text(spoil(Path(save("good.json", result(8, 1))).read_text()))
    message = refusal(line, "bad.json")
    assert "bad.json" in message and cause in message


def build(name, script):
    """A bench that runs some shell first."""
    Path(name).write_text(f'#!/bin/bash\n{script}\nexec "{BENCH}" "$@"\n')
    Path(name).chmod(0o755)
    return name


def scripted(name, factor):
    """A bench whose every case takes `factor` seconds, without the wait."""
    save(f"{name}.json", result(8, factor))
    return build(
        name, f"[[ $1 == --version ]] || {{ echo {name} >> order; exec cat {name}.json; }}"
    )


@pytest.fixture
def suite():
    case = {"workload": "matmul", "size": 8, "device": "cpu", "threads": 1, "reps": 3, "warmup": 1}
    Path("suite.json").write_text(json.dumps({"cases": [case]}))
    return "suite.json"


@pytest.mark.parametrize(
    ("factor", "verdict", "pairs", "code"),
    [(1.01, "same", 6, 0), (1.15, "slower", 10, 1), (0.8, "faster", 10, 0)],
)
def test_ab_alternates_until_the_verdict_is_clear(suite, factor, verdict, pairs, code):
    line = f"ab {scripted('a', 1)} {scripted('b', factor)} {suite} --max-time 200"
    assert verdicts(line, code=code) == [verdict]
    assert "".join(Path("order").read_text().split()) == "abba" * (pairs // 2)


def test_ab_says_when_time_ran_out(suite):
    line = f"ab {scripted('a', 1)} {scripted('b', 2)} {suite} --max-time 1us"
    assert "time ran out" in run(line).stderr
    assert verdicts(line, "--strict", code=1) == ["inconclusive"]


def test_ab_can_ask_for_every_case_and_saves_both_sides():
    line = "smoke --impl tuned --max-time 1us --save-old old.json --save-new new.json"
    found = verdicts("ab", BENCH, PROGRAMS / "bench-slowed", *line.split())
    assert set(found) == {"inconclusive"}
    assert (
        len(found)
        == len(load("new.json")["results"])
        == len(verdicts("compare old.json new.json", code=None))
    )


def test_ab_fails_a_new_build_that_crashes_but_not_an_old_one(suite):
    broken = build("broken", "[[ $1 == --version ]] || { echo '{'; kill -SEGV $$; }")
    assert "crashed" in run("ab", BENCH, broken, suite, code=1).stdout
    assert verdicts("ab", broken, BENCH, suite) == ["fixed"]


def test_ab_copes_with_an_old_build_that_lacks_a_parameter_or_a_workload(suite):
    older = build("older", "[[ $* != *--transpose* ]] || exit 2")
    assert verdicts("ab --max-time 1us", older, BENCH, suite) == ["inconclusive"]
    oldest = build("oldest", "[[ $1 != matmul ]] || { echo no such workload >&2; exit 2; }")
    assert "no such workload" in refusal("ab", oldest, BENCH, suite)


def test_ab_refuses_what_is_not_a_build(suite):
    assert "cannot run ./nowhere" in refusal("ab ./nowhere", BENCH, suite)
    assert "not a working build" in refusal("ab", BENCH, build("other", "exit"), suite)


def test_ctrl_c_ends_ab_and_its_child(suite):
    hangs = build("hangs", "[[ $1 == --version ]] || { echo $$ > pid; exec sleep 600; }")
    with started("ab", hangs, BENCH, suite) as process:
        wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not Path("/proc", Path("pid").read_text().strip()).exists()
