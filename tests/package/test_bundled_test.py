"""The bundle's `test` script, with stand-ins for what needs a GPU."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tools import BUILD, ROOT, run

SANITIZER = """#!/bin/sh
case $* in
  *racecheck*=On/GemmKernel.ThinProducts*) echo "Race reported" && exit 1 ;;
  *=On/Gauges.*) echo "[  SKIPPED ] 1 test." ;;
  *) echo "Nothing found" ;;
esac
"""


def test_each_run_gets_a_verdict_and_one_failure_fails_them_all():
    Path("bin").mkdir()
    Path("bin/bench-tests").symlink_to(BUILD / "bench-tests")
    Path("bin/compute-sanitizer").write_text(SANITIZER)
    Path("bin/compute-sanitizer").chmod(0o755)
    shutil.copy(ROOT / "scripts/bundled-test", "test")
    line = ["env", f"PATH={Path('bin').resolve()}:{os.environ['PATH']}", "./test", "--sanitize"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=600)
    assert done.returncode != 0
    assert "Race reported" in done.stdout and "Nothing found" not in done.stdout

    runs = [row.split()[:3] for row in done.stdout.splitlines() if row.endswith(" s)")]
    assert {tool: verdict for verdict, tool, test in runs if ".ThinProducts" in test} == {
        "memcheck": "clean",
        "initcheck": "clean",
        "synccheck": "clean",
        "racecheck": "FAILED",
    }
    assert {verdict for verdict, _, test in runs if "/Gauges." in test} == {"skipped"}
    assert all(test.endswith("/cuda") and "DISABLED" not in test for _, _, test in runs)


def test_gpu_selects_only_the_tests_that_need_one():
    Path("bin").mkdir()
    Path("bin/bench-tests").symlink_to(shutil.which("echo"))
    shutil.copytree(ROOT / "tests/cli", "tests/cli")
    Path("docs").symlink_to(ROOT / "docs")
    Path("bin/test-data").symlink_to(BUILD / "test-data")
    shutil.copy(ROOT / "scripts/bundled-test", "test")
    path = f"PATH={Path(sys.executable).parent}:{os.environ['PATH']}"
    listed = run("env", path, "PYTEST_ADDOPTS=--collect-only", "./test", "--gpu")
    assert "--gtest_filter=*/cuda" in listed
    assert "test_a_hung_case_fails_alone[cuda]" in listed
    assert "test_a_cuda_error_costs_no_other_case" in listed
    assert "[cpu" not in listed and "test_no_verify_says_so" not in listed
