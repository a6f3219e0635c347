"""What is printed, in every format."""

import csv
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from documents import result as made_up
from documents import save

from harness import (
    QUICK,
    SMALL_DECAY,
    results,
    run,
    strict_json,
    validate,
    warning_codes,
)

MIXED = f"rigged {QUICK} --fault none,wrong,chatters --lambda 0.9,0.99"


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (MIXED, 4),
        (f"{SMALL_DECAY} --trace --impl all --reps 1 --transfer pinned --cache warm,cold", 0),
        ("matmul --size 17 --reps 1500 --no-verify", 0),
        ("matmul --dry-run", 0),
        ("run smoke --filter precoding --rounds 2 --shard 1/2", 0),
    ],
)
def test_documents_follow_the_schema(line, code):
    validate(strict_json(run(line, "--format", "json", code=code).stdout))


def test_standard_output_is_pure_data_in_every_format():
    line = f"{MIXED} --device cpu --format"
    statuses = ["ok", "failed", "ok"] + ["skipped"] * 3
    done = run(line, "json", "-o", "saved.json", code=4)
    assert "chatter" in done.stderr and "few-samples" in done.stderr
    assert done.stdout == Path("saved.json").read_text()
    assert [r["status"] for r in strict_json(done.stdout)["results"]] == statuses
    lines = run(line, "jsonl", code=4).stdout.splitlines()
    assert [strict_json(text)["status"] for text in lines] == statuses
    rows = list(csv.DictReader(run(line, "csv", code=4).stdout.splitlines()))
    assert [row["status"] for row in rows] == statuses
    assert [row["median_s"] != "" for row in rows] == [status == "ok" for status in statuses]
    table = [r for r in run(line, "markdown", code=4).stdout.splitlines() if r.startswith("|")]
    assert len(table) == 8 and len({row.count("|") for row in table}) == 1


def csv_rows(line):
    return list(csv.DictReader(run(line, "--format", "csv", code=None).stdout.splitlines()))


def test_a_parameter_does_not_overwrite_a_fixed_column():
    rows = csv_rows("spikes --samples 10,20 --steps 9 --layout bits --reps 15 --device cpu")
    assert [(row["param_samples"], row["samples"]) for row in rows] == [("10", "15"), ("20", "15")]


def test_each_parameter_metric_and_fixed_column_keeps_its_own_values():
    first = made_up(8, 0.5, status=1, param_status=2, shared=3)
    first["metrics"] = {"status": 4, "metric_status": 5, "shared": 6, "elsewhere": 7}
    save("r.json", first, made_up(9, 0.5, workload="other", elsewhere=8))
    one, other = csv_rows("merge r.json")
    assert (one["status"], one["param_param_status"], one["param_status"]) == ("ok", "1", "2")
    assert (one["metric_metric_status"], one["metric_status"]) == ("4", "5")
    assert (one["shared"], one["metric_shared"]) == ("3", "6")
    assert (one["elsewhere"], other["elsewhere"]) == ("7", "8")


def test_a_thresholds_columns_are_kept_apart_too():
    cases = [made_up(n, 0.5, device, winner="me") for n in (1, 2) for device in ("cpu", "cuda:0")]
    row = csv_rows(f"threshold --from {save('r.json', *cases)}")[0]
    assert (row["param_winner"], row["winner"]) == ("me", "tie")


def test_the_table_fits_the_page_however_many_axes_there_are():
    sweep = (
        "decay --batch 1,2 --rows 1,2 --cols 1,1000 --steps 3,4 --lambda 0.5,0.123456789"
        " --observe-every 0,1 --threads 1,2 --impl baseline,tuned --transfer none,pageable"
    )
    for line in f"{sweep} {QUICK}", f"{sweep} --dry-run", "list", "devices":
        text = run(line).stdout
        assert max(map(len, text.splitlines())) <= 100
        assert "\033" not in text


def test_the_table_shows_time_rate_check_and_speed_up():
    text = run(f"matmul --size 96 {QUICK} --device cpu --impl baseline,tuned -o r.json").stdout
    saved = strict_json(Path("r.json").read_text())["results"]
    baseline, tuned = (result["time_s"]["median"] for result in saved)
    row = re.search(r"tuned +(\S+) (.?)s +±\S+% +\S+ .FLOP/s +ok \S+ +(\S+)x", text)
    scale = {"µ": 1e-6, "m": 1e-3, "": 1}[row[2]]
    assert float(row[1]) * scale == pytest.approx(tuned, rel=0.01)
    assert float(row[3]) == pytest.approx(baseline / tuned, rel=0.01)


def test_a_comma_decimal_locale_changes_nothing():
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists()):
        pytest.skip("no locale sources")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    german = {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    line = f"{SMALL_DECAY} --lambda 0.25:0.75:0.25 --device cpu --max-time 0.05"
    for name in "table", "csv", "jsonl":
        dry = f"{line} --dry-run --format {name}"
        assert run(dry, env=german).stdout == run(dry).stdout
    assert [r["params"]["lambda"] for r in results(line, env=german)] == [0.25, 0.5, 0.75]
    assert not re.search(r"\d,\d", run(line, env=german).stdout)


def test_one_sample_gives_nulls_and_a_warning(device):
    line = f"{SMALL_DECAY} --reps 1 --device {device}"
    (result,) = results(line)
    time = result["time_s"]
    assert time["samples"] == [time["median"]]
    assert time["std"] is time["ci95"] is time["p99"] is None
    assert warning_codes(result) == ["few-samples"]
    for name in "table", "csv":
        assert not re.search(r"\b(nan|inf)\b", run(line, "--format", name).stdout)


def test_rates_use_elapsed_time_and_not_processor_time():
    (result,) = results(f"rigged --fault sleeps {QUICK} --device cpu")
    assert result["time_s"]["min"] >= 0.02
    rate = result["work"]["flops"] / result["time_s"]["median"]
    assert result["throughput"]["flops_per_s"] == pytest.approx(rate)


def test_a_run_longer_than_the_time_allowed_is_timed_once_and_checked():
    (result,) = results("rigged --fault sleeps --max-time 10ms --device cpu")
    assert (result["time_s"]["count"], result["warmup_runs"]) == (1, 1)
    assert result["verification"]["passed"]
    assert warning_codes(result) == ["long-run"]


def test_a_slow_first_run_is_not_the_only_sample_and_leaves_graphs_on(device):
    (result,) = results(f"rigged --fault loads-slowly --max-time 1s --device {device}")
    assert result["time_s"]["count"] > 1 and result["time_s"]["median"] < 0.6
    assert result["timer"] == ("host" if device == "cpu" else "graph")


def test_the_context_describes_the_machine(device):
    line = f"matmul --size 32 {QUICK} --device {device} --format json"
    context = strict_json(run(line).stdout)["context"]
    assert context["command"][1:] == line.split()
    assert context["host"]["simd"] and context["host"]["cpu"] and context["build_type"]
    assert "oneDNN" in context["libraries"]
    assert ("cuBLAS" in context["libraries"]) == (device != "cpu")
    assert ("driver" in context["devices"][0]) == (device != "cpu")


def test_profile_switches_perf_on_and_off():
    Path("control").touch()
    line = f"{SMALL_DECAY} --profile --warmup 2 --device cpu"
    (result,) = results(line, env={"BENCH_PERF_CONTROL": "control"})
    assert Path("control").read_text() == "enable\ndisable\n"
    assert (result["time_s"]["count"], warning_codes(result)) == (1, ["profiled"])
