"""The GitHub Action's steps, run here on a small repository as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from tools import BUILD, ROOT, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid")
HOLD = "python3 -S -c \"held = b'x' * $(cat megabytes) * 10**6\""


@pytest.fixture
def runner(tmp_path):
    """Runs a step in a shallow checkout of a pull request that doubles a program's memory."""
    run(*GIT, "init", "origin")
    for megabytes in 999, 30, 60:
        Path("origin/megabytes").write_text(str(megabytes))
        run(*GIT, "-C", "origin", "add", ".")
        run(*GIT, "-C", "origin", "commit", "--message", megabytes)
    run("git", "clone", "--depth=1", f"file://{tmp_path}/origin", "checkout")
    Path("tools").mkdir()
    (gate,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "gate")
    variables = {
        **dict.fromkeys(gate["env"], ""),
        "GATE_TOLERANCE": ACTION["inputs"]["tolerance"]["default"],
        "GATE_BENCH": str(BUILD / "bench"),
        "GITHUB_REF": "refs/pull/7/merge",
        "GITHUB_SHA": run("git", "-C", "checkout", "rev-parse", "HEAD").strip(),
        "GITHUB_OUTPUT": str(tmp_path / "outputs"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "RUNNER_TEMP": str(tmp_path),
        "BENCH_BUILD_DIR": str(BUILD),
        "PATH": f"{tmp_path}/tools:{os.environ['PATH']}",
    }

    def step(name, **more):
        return subprocess.run(
            [ROOT / "scripts/action", name],
            cwd="checkout",
            env={**os.environ, **variables, **more},
            capture_output=True,
            text=True,
        )

    return step


def outputs():
    return dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())


def test_it_installs_bench_fetches_the_base_and_fails_a_regression(runner):
    assert runner("cache-key").returncode == runner("install").returncode == 0
    assert re.fullmatch("bench-[0-9a-f]+", outputs()["key"])
    done = runner(
        "gate", GATE_BENCH="", GATE_COMMAND=HOLD, GATE_ARGS="--by 'memory' --max-time 200"
    )
    assert done.returncode == 1, done.stderr
    assert "| slower |" in Path("summary").read_text()
    (case,) = json.loads(Path(outputs()["results"]).read_text())["cases"]
    assert case["new_bytes"] - case["old_bytes"] == pytest.approx(30e6, rel=0.05)


def test_a_push_is_compared_with_the_commit_before_it(runner):
    before = run("git", "-C", "origin", "rev-parse", "HEAD~2").strip()
    push = {"GITHUB_REF": "refs/heads/main", "GATE_EVENT_BASE": before}
    assert runner("gate", GATE_COMMAND="true", GATE_ARGS="--max-time 1us", **push).returncode == 0
    assert before[:12] in Path("summary").read_text()


def test_what_keeps_it_from_a_verdict_is_named(runner):
    assert "'command', 'gbench' or 'args'" in runner("gate").stderr
    assert (
        "cannot fetch the base 'nil'" in runner("gate", GATE_COMMAND="true", GATE_BASE="nil").stderr
    )
    assert runner("gate", GATE_COMMAND="true", GATE_BUILD="false").returncode == 2
    assert "no verdict" in Path("summary").read_text()


@pytest.mark.parametrize(
    ("listing", "request_made"),
    [("", "POST repos/o/r/issues/7/comments"), ("echo 42", "PATCH repos/o/r/issues/comments/42")],
)
def test_the_comment_is_made_once_and_then_updated(runner, listing, request_made):
    gh = Path("tools/gh")
    gh.write_text(f'#!/bin/sh\ncase "$*" in *--jq*) {listing};; *) echo "$*" > ../asked;; esac')
    gh.chmod(0o755)
    Path("table").write_text("| $(touch ran) |")
    about = {"GITHUB_REPOSITORY": "o/r", "GITHUB_JOB": "speed", "GATE_PULL_REQUEST": "7"}
    assert runner("comment", GATE_SUMMARY="../table", **about).stdout == ""
    asked = Path("asked").read_text()
    assert request_made in asked and "body=<!-- bench gate: speed -->\n| $(touch ran) |" in asked

    gh.write_text("#!/bin/sh\nexit 1")
    refused = runner("comment", GATE_SUMMARY="../table", **about)
    assert refused.returncode == 0 and refused.stdout.startswith("::warning::")


@pytest.mark.skipif(not shutil.which("actionlint"), reason="no actionlint")
def test_actionlint_accepts_the_action_and_the_manuals_workflows():
    run("git", "init")
    shutil.copy(ROOT / "action.yml", ".")
    folder = Path(".github/workflows")
    folder.mkdir(parents=True)
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("ci.md", "history.md"))
    workflows = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert workflows
    for i, text in enumerate(workflows):
        (folder / f"{i}.yml").write_text(text.replace("OWNER/bench@main", "./"))

    # actionlint does not look into an action's steps, so they are also given to it as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"gate": job}}
    (folder / "steps.yml").write_text(yaml.safe_dump(steps))
    run("actionlint")
