"""`bench health`, with rigged loads and a scripted sysfs."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest
from documents import load
from sysfs import ROOT, put, thermal_zone

from harness import refusal, run, started, strict_json, validate, wait_until

CPU = min(os.sched_getaffinity(0))
ONE_CORE = f"cpu:{CPU}"
THROTTLE_COUNT = f"devices/system/cpu/cpu{CPU}/thermal_throttle/core_throttle_count"
EDAC = "devices/system/edac/mc/mc0"


@pytest.fixture(autouse=True)
def a_small_cache(in_an_empty_folder):
    """It keeps the arrays that must outgrow it small."""
    put(f"devices/system/cpu/cpu{CPU}/cache/index0/size", "1024K")


@pytest.fixture
def target(device):
    return ONE_CORE if device == "cpu" else device


def checks(document):
    [device] = document["devices"]
    return {check["check"]: check for check in device["checks"]}


def findings(document):
    [device] = document["devices"]
    return {finding["check"]: finding["message"] for finding in device["findings"]}


def rigged(fault, device, duration="5min", code=1):
    line = f"health --device {device} --duration {duration} {ROOT} --format json"
    done = run(line, program="bench-rigged", env={"BENCH_RIGGED_BURN": fault}, code=code)
    document = strict_json(done.stdout)
    validate(document)
    return document


@contextlib.contextmanager
def burn_in():
    """Yields once the load has begun, which its first saved file shows."""
    line = f"health --device {ONE_CORE} --duration 3h {ROOT} -o out.json"
    with started(line, stdout=subprocess.PIPE) as process:
        wait_until(Path("out.json").exists)
        yield process


def test_a_sound_device_is_well_only_in_what_could_be_checked():
    table = run(f"health --device {ONE_CORE} --duration 1s {ROOT} -o out.json --label rack").stdout
    document = load("out.json")
    validate(document)
    assert (document["healthy"], document["complete"], findings(document)) == (True, True, {})
    assert document["context"]["label"] == "rack"
    conditions = {name: check["condition"] for name, check in checks(document).items()}
    assert conditions["answers"] == "well"
    for name in ("bandwidth", "arithmetic", "throughput", "throttling", "ecc"):
        assert conditions[name] == "not-checked"
    assert "Well, as far as could be seen" in table
    assert {result["status"] for result in document["results"]} == {"ok"}
    assert document["context"]["devices"][0]["ceilings"]["fp32_flops_per_s"] > 0

    run("report out.json -o report.html")
    assert checks(document)["answers"]["message"] in Path("report.html").read_text()


def test_a_gpu_and_the_cpu_are_loaded_at_once_with_most_of_the_memory(gpu):
    line = f"health --device cpu,{gpu} --duration 4s --format json"
    document = strict_json(run(line).stdout)
    validate(document)
    assert [(d["id"], d["complete"]) for d in document["devices"]] == [("cpu", True), (gpu, True)]
    card = document["context"]["devices"][1]
    assert document["results"][-1]["metrics"]["tested_bytes"] > card["memory_bytes"] / 2
    assert card["ceilings"]["fp32_flops_per_s"] > card["rating"]["fp32_flops_per_s"] / 2


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ("flips=50", "answers", "should have the very same bits"),
        ("forgets", "memory", "1 64-bit word did not read back as written"),
        ("crashes", "answers", "the worker"),
    ],
)
def test_a_fault_under_load_is_the_one_finding(target, fault, check, words):
    document = rigged(fault, target)
    assert document["healthy"] is False
    assert words in findings(document)[check]
    assert findings(document).keys() & {"answers", "memory"} == {check}
    assert document["results"][-1]["status"] == "failed"


@pytest.mark.long
def test_throughput_that_sags_is_found():
    throughput = checks(rigged("sags", ONE_CORE, "11s", code=None))["throughput"]
    assert "it fell by" in throughput["message"]
    is_shared = "another program was using" in throughput["message"]
    assert throughput["condition"] == ("not-checked" if is_shared else "unwell")


@pytest.mark.long
def test_a_device_that_stops_answering_is_unwell():
    assert "has ended no run" in findings(rigged("stalls", ONE_CORE, "5s"))["answers"]


def test_a_load_without_room_gives_no_verdict():
    document = rigged("is-full", ONE_CORE, code=4)
    assert (document["healthy"], findings(document)) == (None, {})
    assert checks(document)["answers"]["condition"] == "not-checked"
    assert "out of memory" in checks(document)["answers"]["message"]


def test_sensors_are_followed_and_a_killed_burn_in_has_saved_them():
    put(THROTTLE_COUNT, 12)
    put(f"{EDAC}/ce_count", 3)
    put(f"{EDAC}/ue_count", 0)
    thermal_zone(0, "x86_pkg_temp", 97000)
    with burn_in():
        assert load("out.json")["healthy"] is None
        put(THROTTLE_COUNT, 13)
        put(f"{EDAC}/ce_count", 5)
        wait_until(lambda: findings(load("out.json")).keys() >= {"throttling", "ecc"})
    document = load("out.json")
    validate(document)
    assert (document["healthy"], document["complete"]) == (False, False)
    assert findings(document)["throttling"].startswith("thermal in 1 of")
    assert findings(document)["throttling"].endswith("at most 97 °C")
    assert findings(document)["ecc"].startswith("new errors: 2 corrected and 0 uncorrected")


@pytest.mark.long
def test_a_board_that_linux_cools_by_its_clock_is_throttled():
    put("class/thermal/cooling_device0/type", "pwm-fan")
    put("class/thermal/cooling_device0/cur_state", 3)
    put("class/thermal/cooling_device1/type", "cpufreq-cpu0")
    line = f"health --device {ONE_CORE} --duration 0.5s {ROOT}"
    put("class/thermal/cooling_device1/cur_state", 0)
    assert "Well" in run(line).stdout
    put("class/thermal/cooling_device1/cur_state", 1)
    assert f"Unwell: {ONE_CORE} (throttling)." in run(line, code=1).stdout


def test_an_interrupted_check_gives_no_verdict():
    with burn_in() as process:
        process.send_signal(signal.SIGINT)
        assert "No verdict" in process.communicate()[0]
    assert process.returncode == 130
    assert load("out.json")["healthy"] is None


def test_bad_requests_are_refused_before_any_load():
    assert "--duration" in refusal("health --duration 0")
    assert "cuda:99 is unavailable" in refusal("health --device cuda:99", code=3)
    assert f"share CPU {CPU}" in refusal(f"health --device cpu,{ONE_CORE}")
    assert "missing" in refusal("health -o missing/out.json")
