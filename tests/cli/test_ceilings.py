"""`--ceilings`. What a machine reaches is not asserted, only that the figures agree."""

import csv
import json
import os
from pathlib import Path

import pytest
from documents import load, result, save
from sysfs import ROOT, put

from harness import QUICK, refusal, results, run, strict_json, validate

ONE_CORE = f"cpu:{min(os.sched_getaffinity(0))}"


@pytest.fixture(autouse=True)
def a_small_cache(in_an_empty_folder):
    """It keeps the arrays that must outgrow it small."""
    for cpu in os.sched_getaffinity(0):
        put(f"devices/system/cpu/cpu{cpu}/cache/index0/size", "1024K")


def test_a_cpu_has_only_the_ceilings_that_it_can_have():
    line = f"devices --device {ONE_CORE} {ROOT}"
    [row] = csv.DictReader(run(f"{line} --ceilings --format csv").stdout.splitlines())
    assert row["device"] == ONE_CORE
    for key in ("copy_bytes_per_s", "read_bytes_per_s", "fp32_flops_per_s"):
        assert float(row[key]) > 0
    assert row["tf32_flops_per_s"] == row["upload_bytes_per_s"] == row["launch_s"] == ""
    assert strict_json(run(f"{line} --format json").stdout)["devices"][0]["ceilings"] is None


def test_working_sets_span_the_caches_and_are_plotted():
    run(f"matmul --size 8 {QUICK} --device {ONE_CORE} {ROOT} --ceilings -o out.json")
    sets = load("out.json")["context"]["devices"][0]["ceilings"]["working_sets"]
    assert [each["bytes"] for each in sets] == [1 << power for power in range(14, 27)]
    assert all(each["read_bytes_per_s"] > 0 and each["latency_s"] > 0 for each in sets)
    run("report out.json -o report.html")
    section = Path("report.html").read_text().split("id='working-sets'")[1].split("</section>")[0]
    assert section.count("<figure") == 2
    assert section.count("67.1 MB: ") == 2


def test_a_missing_device_is_refused_and_gauges_are_not_commands():
    assert "cuda:99 is unavailable" in refusal("devices --ceilings --device cuda:99", code=3)
    assert "gauge" not in run("list").stdout + run("--help").stdout


def test_a_gauge_without_room_fails_alone():
    put("fs/cgroup/memory.max", 32 << 20)
    done = run(f"devices --ceilings --device {ONE_CORE} {ROOT}", code=4)
    assert f"the copy ceiling of {ONE_CORE}: out of memory" in done.stderr
    assert "fp32" in done.stdout
    assert "memory copy" not in done.stdout


@pytest.mark.long
def test_bounds_follow_from_the_ceilings_and_survive_resuming_and_merging():
    cases = [{"workload": "matmul", "m": 256, "n": [256, 1], "k": 256}]
    Path("suite.json").write_text(json.dumps({"cases": cases}))
    line = f"run suite.json {QUICK} --device {ONE_CORE} {ROOT} -o out.json"
    assert [r["bound"] for r in results(line)] == [None, None]

    table = run(f"{line} --resume --ceilings --rounds 2").stdout
    first = load("out.json")
    validate(first)
    ceilings = first["context"]["devices"][0]["ceilings"]
    assert ceilings["threads"] == 1
    bandwidth = max(ceilings["copy_bytes_per_s"], ceilings["read_bytes_per_s"])
    for found in first["results"]:
        floors = {
            "memory": found["work"]["bytes"] / bandwidth,
            "arithmetic": found["work"]["flops"] / ceilings["fp32_flops_per_s"],
        }
        bound = found["bound"]
        assert bound["floor_s"] == floors[bound["by"]] == max(floors.values())
        assert bound["share"] == pytest.approx(bound["floor_s"] / found["time_s"]["median"])
        assert bound["by"] in table.split("bound by")[1]

    rows = csv.DictReader(run("merge out.json --format csv").stdout.splitlines())
    assert [(row["bound_by"], float(row["bound_share"])) for row in rows] == [
        (r["bound"]["by"], r["bound"]["share"]) for r in first["results"]
    ]

    assert "2 of 2 cases done" in run(f"{line} --resume --ceilings").stderr
    run("merge -o merged.json", save("other.json", result(8, 1.0)), "out.json")
    for document in load("out.json"), load("merged.json"):
        assert document["context"]["devices"][0]["ceilings"] == ceilings
        assert [r["bound"] for r in document["results"][-2:]] == [
            r["bound"] for r in first["results"]
        ]


def test_a_gpu_has_every_ceiling_and_counts_launches_and_transfers(gpu):
    line = "decay --batch 3 --rows 5 --cols 7 --steps 50 --impl baseline --transfer none,pinned"
    run(f"{line} {QUICK} --device {gpu} --ceilings -o out.json")
    document = load("out.json")
    [device] = document["context"]["devices"]
    unknown = {key for key, value in device["ceilings"].items() if value is None}
    if float(device["compute_capability"]) < 8:
        unknown -= {"tf32_flops_per_s", "bf16_flops_per_s"}
    assert unknown == {"threads"}
    resident, copied = document["results"]
    assert resident["metrics"]["launches"] == copied["metrics"]["launches"] == 100
    assert resident["bound"]["by"] == "launches"
    assert "upload_bytes" not in resident["metrics"]
    assert copied["metrics"]["upload_bytes"] > copied["metrics"]["download_bytes"] == 4 * 3 * 5 * 7
