"""A case that never ends."""

import json

import pytest
from documents import load
from sysfs import ROOT, thermal_zone

from harness import QUICK, refusal, results, run


def test_a_hung_case_fails_alone(device):
    line = f"rigged {QUICK} --fault hangs,none,hangs-later --timeout 4s --device {device}"
    first, good, later = results(line, code=4)
    assert (first["status"], first["time_s"]) == ("failed", None)
    assert first["reason"].startswith("timed out after 4.00 s, in the phase 'first run'")
    assert good["status"] == "ok"
    assert "in the phase 'timing'" in later["reason"]


@pytest.mark.long
def test_progress_stops_promising_an_end():
    done = run(f"rigged {QUICK} --fault hangs-later --timeout 13s --device cpu", code=4)
    assert "taking longer than expected" in [x for x in done.stderr.split("\n") if "gone" in x][-1]


@pytest.mark.long
def test_a_load_may_outlast_the_limit_but_fails_once_it_hangs():
    thermal_zone(0, "cpu-thermal", 40000)
    line = f"thermal rigged --fault stalls --device cpu {ROOT} --settle 0 --cooldown 0.1"
    run(f"{line} --duration 60 --timeout 6s -o t.json", code=4, program="bench-rigged")
    saved = load("t.json")
    assert "timed out after 6.00 s, in the phase 'heating'" in saved["results"][0]["reason"]
    # The kernel works for eight seconds, most of them under load, before the limit starts to count.
    assert 7 < saved["thermal"][0]["load_s"] < 60


def test_a_suite_can_set_it(tmp_path):
    case = {"workload": "rigged", "params": {"fault": "hangs"}, "timeout": "500ms"}
    (tmp_path / "s.json").write_text(json.dumps({"cases": [case]}))
    (result,) = results("run --device cpu", tmp_path / "s.json", program="bench-rigged", code=4)
    assert "timed out after 500 ms" in result["reason"]


def test_a_bad_timeout_is_refused():
    assert "--timeout: 'soon' is not a duration" in refusal("matmul --timeout soon")


def test_a_workloads_own_parameter_of_that_name_still_works(tmp_path):
    (result,) = results("rigged-elder --timeout long --device cpu --dry-run")
    assert result["params"]["timeout"] == "long"

    case = {"workload": "rigged-elder", "params": {"timeout": "long"}}
    (tmp_path / "s.json").write_text(json.dumps({"cases": [case]}))
    line = "run --device cpu --dry-run --timeout 9s"
    (result,) = results(line, tmp_path / "s.json", program="bench-rigged")
    assert result["params"]["timeout"] == "long"
