"""`check`, and the checks that are made while a kernel runs as a load."""

import shlex
import subprocess

import pytest
from documents import load
from sysfs import ROOT, drawing, thermal_zone, zone

from harness import QUICK, SMALL_DECAY, refusal, results, run, unwrapped

RIGGED = {"program": "bench-rigged"}
TIRES = "rigged --fault tires"


@pytest.mark.parametrize("workload", ["decay", "spikes", "matmul", "curvature", "precoding"])
def test_the_built_in_forms_pass_at_odd_shapes(workload, device):
    done = run(f"check {workload} --device {device} --impl baseline,tuned --trials 8")
    assert done.stdout.startswith(f"{workload}: ") and "passed, and none failed" in done.stdout


def test_a_fault_at_a_partial_tile_is_shrunk_to_a_command_that_repeats_it(device):
    run(f"rigged --fault whole-tiles --rows 4 --cols 8 --device {device} {QUICK}")
    done = run(f"check rigged --fault whole-tiles --rows 1 --device {device}", code=4, **RIGGED)
    assert "wrong answer" in done.stderr
    words = shlex.split(done.stdout)
    values = dict(zip(words[3::2], words[4::2], strict=True))
    assert (values["--batch"], values["--cols"], values["--steps"]) == ("1", "17", "1")
    again = subprocess.run(done.stdout, shell=True, capture_output=True, text=True)
    assert (again.returncode, again.stdout) == (4, done.stdout)


def test_a_crash_and_a_hang_are_failures_too():
    line = "check rigged --device cpu --timeout 1s --fault"
    assert "--fault crashes" in run(line, "crashes", code=4, **RIGGED).stdout
    assert "timed out" in run(line, "hangs", code=4, **RIGGED).stderr


def test_a_given_value_is_kept_and_a_sweep_gives_one_of_its_values():
    line = "check rigged --fault whole-tiles --rows 1 --device cpu --trials 20 --cols"
    assert "20 cases passed" in run(line, "1:16:1", **RIGGED).stdout
    assert "--cols 33" in run(line, "32,33", code=4, **RIGGED).stdout


def test_the_help_gives_a_default_only_where_trials_use_it():
    text = unwrapped(run("check decay --help").stdout)
    assert "Time steps in a run [drawn at random]" in text
    assert "Mean decay factor [0.9]" in text
    assert "[1024]" not in run("check matmul --help").stdout


def test_bad_requests_are_refused_with_their_cause():
    assert "WORKLOAD is missing" in refusal("check")
    assert "--trials" in refusal("check decay --trials 0")
    assert "did you mean 'sparse'" in refusal("check decay --distribution sprase")
    assert "--ues 9 is more than --aps 4" in refusal("check precoding --aps 4 --ues 9")
    assert "--rows" in refusal("check decay --rows many")


def test_a_parameter_keeps_its_name_against_an_option():
    line = "check rigged-elder --device cpu --trials few --batch 1 --rows 1 --steps 3"
    assert "100 cases passed" in run(line, **RIGGED).stdout


def test_a_fault_that_comes_at_random_on_one_run_in_fifty_is_caught(device):
    (result,) = results(f"rigged --fault flickers --steps 10 --device {device}", code=4)
    assert "wrong answer" in result["reason"] and result["time_s"] is None


def test_runs_are_still_checked_when_sampling_takes_all_the_time():
    line = "rigged --steps 10 --device cpu --max-time 2 --target-error 0.000001%"
    (result,) = results(line)
    assert result["verification"]["runs_checked"] > 10


def test_a_result_says_how_many_runs_were_checked(device):
    (checked,) = results(f"{SMALL_DECAY} --device {device} {QUICK}")
    assert checked["verification"]["runs_checked"] >= 3
    (unchecked,) = results(f"{SMALL_DECAY} --device {device} {QUICK} --no-verify")
    assert unchecked["verification"]["runs_checked"] is None


def test_an_unchecked_case_needs_no_memory_for_new_values():
    line = "matmul --m 100 --n 100 --k 50 --impl baseline --device cpu --dry-run"
    (checked,), (unchecked,) = results(line), results(line, "--no-verify")
    operand_bytes = 2 * 100 * 50 * 4
    assert checked["host_memory_bytes"] - unchecked["host_memory_bytes"] == operand_bytes


def test_a_kernel_that_goes_wrong_while_energy_is_measured_fails(device):
    line = f"{TIRES} --device {device} {QUICK} {ROOT} --energy-window 2"
    with drawing({zone(0, "package-0"): 10}):
        (result,) = results(line, code=4)
    assert "wrong answer" in result["reason"] and result["energy"] is None


def test_a_kernel_that_goes_wrong_while_it_heats_fails(device):
    thermal_zone(0, "cpu-thermal", 40000)
    line = f"thermal {TIRES} --device {device} {ROOT} --settle 0 --cooldown 0.1 --duration 120"
    assert "wrong answer" in run(line, "-o", "t.json", code=4, **RIGGED).stderr
    assert [result["status"] for result in load("t.json")["results"]] == ["failed"]
