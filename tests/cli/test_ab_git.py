"""`ab --git` and `bisect`."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest
from own_code import DOUBLING, compiled_suffix
from projects import REPORTER, commit, git, snapshot, write_files

from harness import is_running, refusal, run, started, strict_json, wait_until

BUILD = ("--build", "mkdir out && cp program times out", "--gbench", "out/program")
PATIENT = "--max-time 200"


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch, in_an_empty_folder):
    """Where the copies go. None may be left behind."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


def timed_at(nanoseconds, folder="."):
    return commit({"program": REPORTER, "times": f"work {nanoseconds}\n"}, folder)


def only_case(line, *more, **options):
    (case,) = strict_json(run(line, *more, "--format", "json", **options).stdout)["cases"]
    return case


def test_a_dirty_tree_is_measured_as_it_is_and_left_as_it_is():
    timed_at(100)
    write_files({"times": "work 110\n", "new file": "untracked"})
    git("add", "times")
    write_files({"times": "work 150\n"})
    before = snapshot()
    case = only_case(f"ab --git HEAD {PATIENT}", *BUILD, code=1)
    assert (case["verdict"], case["ratio"]) == ("slower", pytest.approx(1.5))
    assert snapshot() == before


def test_each_side_runs_in_its_own_copy_of_the_current_folder(tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "seen"
    commit({"sub/name": "old", "sub/deleted": "", ".gitignore": "ignored"})
    git("tag", "v1")
    write_files({"sub/name": "new", "sub/ignored": ""})
    os.remove("sub/deleted")
    script = f"echo $(cat name) $(git describe --tags) $(ls) >> {log}"
    run("ab --git v1 --max-time 1us --warmup 0 --command", script, cwd="sub")
    assert log.read_text().splitlines() == ["old v1 deleted name", "new v1 name"]


def test_a_new_benchmark_can_measure_old_code():
    commit({"times": "work 100\n"})
    write_files({"program": REPORTER, "times": "work 50\n"})
    done = run(f"ab --git main {PATIENT} --gbench ./program")
    assert "faster" in done.stdout and "lacks program" in done.stderr


@pytest.mark.parametrize("build", ["make -s", "make -s made"])
def test_the_product_of_an_earlier_build_is_made_anew(build, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "seen"
    commit({"Makefile": "made: input\n\tcp input made\n", "input": "old\n"})
    write_files({"made": "stale\n", "input": "new\n"})
    os.utime("made", (1e9, 1e9))
    line = "ab --git HEAD --max-time 1us --warmup 0 --build"
    done = run(line, build, "--command", f"cat made >> {log}")
    assert log.read_text().split() == ["old", "new"] and "lacks" not in done.stderr


@pytest.mark.parametrize("marker", ["lib/pyproject.toml", "lib/setup.py", "no project"])
def test_python_imports_each_sides_own_version(marker, tmp_path_factory, monkeypatch):
    log = tmp_path_factory.mktemp("log") / "seen"
    commit({marker: "", "lib/src/mine.py": "print('old')"})
    write_files({"lib/src/mine.py": "print('new')"})
    if marker == "no project":
        monkeypatch.setenv("PYTHONPATH", str(Path("lib/src").resolve()))
    script = f"{sys.executable} -c 'import mine' >> {log}"
    run("ab --git HEAD --max-time 1us --warmup 0 --command", script)
    assert log.read_text().split() == ["old", "new"]


def test_a_path_that_does_not_lead_to_the_revisions_file_is_pointed_out():
    commit({".gitignore": "tool", "tool": "#!/bin/sh\n"})
    assert "git ignores tool" in json.dumps(only_case("ab --git HEAD --command ./tool", code=1))
    done = run("ab --git HEAD --max-time 1us --command", Path("tool").resolve())
    assert "absolute path" in done.stderr


def test_a_submodule_is_at_the_commit_that_the_revision_records(tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    timed_at(100, library)
    commit({})
    git("submodule", "add", library, "library")
    commit({})
    write_files({"library/times": "work 200\n"})
    before = snapshot()
    case = only_case(f"ab --git HEAD {PATIENT} --gbench library/program", code=1)
    assert case["ratio"] == pytest.approx(2) and snapshot() == before


def test_a_shallow_clone_works_as_far_as_it_goes(tmp_path_factory):
    origin = tmp_path_factory.mktemp("origin")
    first, _, _ = (timed_at(time, origin) for time in (100, 100, 130))
    git("clone", "--depth", 2, f"file://{origin}", ".")
    assert only_case(f"ab --git HEAD~ {PATIENT}", *BUILD, code=1)["verdict"] == "slower"
    assert "git fetch --unshallow" in refusal("ab --git HEAD~2", *BUILD)
    assert "git fetch --unshallow" in refusal("bisect", first, "HEAD", *BUILD)


def test_what_keeps_a_revision_from_being_measured_is_named():
    assert "git repository" in refusal("ab --git HEAD --command true")
    timed_at(100)
    assert "no commit 'mian'" in refusal("ab --git mian --command true")
    assert "no case runs a file of this repository" in refusal("ab --git HEAD smoke")
    assert "give --command" in refusal("ab --git HEAD ./program")
    assert "give --command" not in refusal("ab --git HEAD nowhere.json")
    assert "give --command" not in refusal("ab --git HEAD NOWHERE.JSON")
    done = run("ab --git HEAD --command true --build", "echo a clue; exit 7", code=2)
    assert "a clue" in done.stderr and "does not build" in done.stderr and not done.stdout


@pytest.mark.parametrize("step", ["--command true --build", "--command"])
@pytest.mark.parametrize("start", ["ab --git HEAD~", "bisect HEAD~ HEAD"])
def test_ctrl_c_leaves_nothing_behind(start, step, tmp_path_factory):
    pid = tmp_path_factory.mktemp("pid") / "pid"
    timed_at(100)
    timed_at(200)
    write_files({"times": "unsaved work"})
    before = snapshot()
    with started(f"{start} {step}", f"sleep 600 & echo $! > {pid}; wait") as process:
        wait_until(lambda: pid.exists() and pid.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    wait_until(lambda: not is_running(pid))
    assert snapshot() == before


def test_a_kernel_that_became_wrong_fails_the_gate():
    name = "mine" + compiled_suffix("cpu")
    run(f"new matmul {name}")
    commit({})
    line = f"ab --git HEAD matmul --size 8 --device cpu --impl {name} --max-time 1us"
    assert only_case(line)["old_s"] > 0
    Path(name).write_text(Path(name).read_text().replace("+=", "-="))
    assert only_case(line, code=1)["verdict"] == "failed"


def test_python_cases_share_their_processes_and_fail_alone(python, tmp_path_factory):
    log = tmp_path_factory.mktemp("log") / "starts"
    noting = f"import os, sys\nprint(os.getpid(), file=open('{log}', 'a'))\n"
    suite = {"cases": [{"workload": "twice.py", "rows": "2,3,4", "device": "cpu", "reps": 3}]}
    commit({"twice.py": noting + DOUBLING, "suite.json": json.dumps(suite)})

    def verdicts(**options):
        line = "ab --git HEAD suite.json --warmup 1 --max-time 1us --format json"
        return [case["verdict"] for case in strict_json(run(line, **options).stdout)["cases"]]

    assert verdicts() == ["inconclusive"] * 3
    # One process plans, and each side has one that plans and one that measures.
    assert len(set(log.read_text().split())) == 5
    write_files({"twice.py": DOUBLING.replace("x + x", "x + x + (len(x) == 3)")})
    assert verdicts(code=1) == ["inconclusive", "failed", "inconclusive"]


def bisect(commits, *more, **options):
    return run(f"bisect {commits[0]} {commits[-1]} {PATIENT}", *BUILD, *more, **options)


@pytest.mark.parametrize("planted", [1, 6, 11])
def test_bisect_prints_only_the_first_slow_commit(planted):
    commits = [timed_at(100 if i < planted else 120) for i in range(12)]
    before = snapshot()
    assert bisect(commits).stdout == commits[planted] + "\n"
    assert snapshot() == before


def with_broken(times):
    commits = []
    for time in times:
        if time is None:
            Path("times").unlink(missing_ok=True)
        commits.append(commit({}) if time is None else timed_at(time))
    return commits


def test_bisect_goes_around_commits_that_do_not_build_or_run():
    commits = with_broken([100, 100, 130, None, "crash", None, 130, 130, 130])
    done = bisect(commits)
    assert done.stdout == commits[2] + "\n" and "does not build" in done.stderr


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ([100, 100, None, 130, 130], "which of 2 commits"),
        ([100, 150, 101], "not clearly slower than GOOD"),
        pytest.param(
            [100 + i for i in range(12)], "spread over several commits", marks=pytest.mark.long
        ),
    ],
)
def test_bisect_says_when_it_cannot_tell(times, cause):
    done = bisect(with_broken(times), code=1)
    assert not done.stdout and "cannot tell" in done.stderr and cause in done.stderr


def test_bisect_follows_a_slowdown_into_a_merged_branch():
    first = timed_at(100)
    git("switch", "--create", "side")
    commit({"a": ""})
    guilty = timed_at(140)
    commit({"b": ""})
    git("switch", "main")
    commit({"c": ""})
    git("merge", "side", "--no-edit")
    assert bisect([first, "main"]).stdout == guilty + "\n"
    assert "not an ancestor" in refusal("bisect main", first, *BUILD)
    assert "the same commit" in refusal("bisect main HEAD", *BUILD)
