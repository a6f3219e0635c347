"""The result files of Google Benchmark, NVBench, hyperfine and pytest-benchmark."""

import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from documents import load

from harness import PROGRAMS, QUICK, refusal, results, run, strict_json, validate


def dump(path, document):
    Path(path).write_text(json.dumps(document))
    return path


def google_row(name, time, unit="ns", **more):
    times = {"real_time": time, "cpu_time": time / 2, "time_unit": unit}
    return {"name": name, "run_name": name, "run_type": "iteration", **times, **more}


def google(*rows):
    return {"context": {"date": "2026-03-01T01:30:00+02:00"}, "benchmarks": rows}


def nvbench_state(size, figures, **more):
    summaries = [
        {"tag": f"nv/{tag}", "data": [{"name": "value", "type": "float64", "value": str(value)}]}
        for tag, value in figures.items()
    ]
    axes = [{"name": "Size", "type": "int64", "value": str(size)}]
    return {"device": 1, "axis_values": axes, "summaries": summaries or None, **more}


def nvbench(*states):
    devices = [{"id": 0, "name": "another GPU"}, {"id": 1, "name": "a GPU"}]
    return {"meta": {}, "devices": devices, "benchmarks": [{"name": "copy", "states": states}]}


TAKING = {
    "Google Benchmark": lambda s: google(google_row("copy", s * 1e3, "ms")),
    "NVBench": lambda s: nvbench(nvbench_state(8, {"cold/time/gpu/mean": s})),
    "hyperfine": lambda s: {"results": [{"command": "copy", "median": s, "times": [s] * 3}]},
    "pytest-benchmark": lambda s: {
        "machine_info": {},
        "benchmarks": [{"fullname": "copy", "stats": {"median": s, "rounds": 9, "stddev": 0}}],
    },
}


def read(path):
    return results("merge", path, code=None)


@pytest.mark.parametrize("tool", TAKING)
def test_every_command_reads_them_and_says_that_they_are_unchecked(tool):
    files = [dump(f"{i}.json", TAKING[tool](1 + i // 5)) for i in range(10)]
    compared = run("compare 0.json 9.json", code=1).stdout
    assert "slower" in compared and f"{tool} cases are unchecked" in compared
    (change,) = strict_json(run("history . --format json").stdout)["changes"]
    assert (change["file"], change["checked"]) == ("./5.json", False)
    assert change["ratio"] == pytest.approx(2)
    run("report -o page.html", *files)
    assert "unchecked" in Path("page.html").read_text()
    run("merge 0.json -o ours.json")
    validate(load("ours.json"))
    assert "same" in run("compare ours.json 0.json").stdout


def test_units_may_differ_between_rows_and_files():
    dump("old.json", google(google_row("a", 2, "ms"), google_row("b", 3000, "ns")))
    dump("new.json", google(google_row("a", 2000, "us"), google_row("b", 3e-6, "s")))
    cases = strict_json(run("compare old.json new.json --format json").stdout)["cases"]
    assert [(c["old_s"], c["ratio"]) for c in cases] == [
        pytest.approx((2e-3, 1)),
        pytest.approx((3e-6, 1)),
    ]
    assert "time_unit" in refusal("merge", dump("bad.json", google(google_row("a", 1, "weeks"))))


def test_aggregates_stand_in_for_missing_repetitions():
    def aggregate(name, value):
        more = {"run_type": "aggregate", "aggregate_name": name, "iterations": 5}
        return {**google_row("a", value, **more), "name": f"a_{name}"}

    rows = [aggregate(*pair) for pair in {"mean": 12, "median": 10, "stddev": 1}.items()]
    rows.append(aggregate("cv", float("nan")))
    fit = {"name": "a_BigO", "run_type": "aggregate", "big_o": "N", "real_coefficient": 1}
    (only,) = read(dump("r.json", google(*rows, fit)))
    assert (only["time_s"]["median"], only["time_s"]["count"]) == (pytest.approx(10e-9), 5)
    (both,) = read(dump("r.json", google(google_row("a", 20), google_row("a", 30), *rows)))
    assert both["time_s"]["median"] == pytest.approx(25e-9)
    assert both["context"]["date"] == "2026-02-28T23:30:00Z"


@pytest.mark.parametrize(
    ("tool", "failed", "cause"),
    [
        (
            "Google Benchmark",
            google(google_row("copy", 0, error_occurred=True, error_message="no disk")),
            "no disk",
        ),
        (
            "NVBench",
            nvbench(nvbench_state(8, {}, is_skipped=True, skip_reason="Unexpected error: no disk")),
            "no disk",
        ),
        (
            "hyperfine",
            {"results": [{"command": "copy", "times": [0.1, 0.1], "exit_codes": [0, 3]}]},
            "code 3",
        ),
    ],
)
def test_a_benchmark_that_failed_is_not_a_fast_one(tool, failed, cause):
    done = run("compare", dump("old.json", TAKING[tool](1)), dump("new.json", failed), code=1)
    assert "1 failed" in done.stdout and cause in done.stdout


def test_nvbench_states_are_cases_with_their_axes_and_device():
    figures = {"cold/time/gpu/mean": 3, "cold/time/gpu/median": 2, "cold/time/cpu/mean": 4}
    states = (
        nvbench_state(8, {**figures, "cold/time/gpu/stdev/relative": "inf"}),
        nvbench_state(16, {"batch/time/gpu/mean": 5}),
        nvbench_state(32, {"cpu_only/time/cpu/mean": 6}),
        nvbench_state(64, {}, is_skipped=True, skip_reason="too large"),
    )
    cold, batch, cpu, skipped = read(dump("r.json", nvbench(*states)))
    assert cold["params"] == {"Size": 8}
    assert cold["device"] == {"id": "cuda:1", "kind": "cuda", "name": "a GPU"}
    assert [r["time_s"]["median"] for r in (cold, batch, cpu)] == [2, 5, 6]
    assert cold["host_time_s"]["median"] == 4 and cpu["device"]["id"] == "cpu"
    assert (skipped["status"], skipped["reason"]) == ("skipped", "too large")


def test_what_google_benchmark_really_writes():
    options = ["filter=precoding", "min_time=0.001", "repetitions=3", "out=r.json"]
    subprocess.run([PROGRAMS / "bench-gbench", *(f"--benchmark_{o}" for o in options)], check=True)
    row = next(row for row in load("r.json")["benchmarks"] if row["name"].endswith("_median"))
    seconds = row["real_time"] * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}[row["time_unit"]]
    found = read("r.json")[0]
    assert (found["workload"], found["time_s"]["median"]) == (
        row["run_name"],
        pytest.approx(seconds),
    )


@pytest.mark.skipif(not shutil.which("hyperfine"), reason="no hyperfine")
def test_what_hyperfine_really_writes():
    subprocess.run(
        ["hyperfine", "-N", "-i", "-r", "3", "--export-json", "r.json", "true", "false"], check=True
    )
    passed, failed = read("r.json")
    assert passed["time_s"]["median"] == pytest.approx(load("r.json")["results"][0]["median"])
    assert failed["status"] == "failed"


@pytest.mark.skipif(not importlib.util.find_spec("pytest_benchmark"), reason="no pytest-benchmark")
def test_what_pytest_benchmark_really_writes():
    Path("test_it.py").write_text("def test_sum(benchmark): benchmark.pedantic(int, rounds=7)")
    options = ["--benchmark-json=r.json", "--benchmark-save=run"]
    subprocess.run([sys.executable, "-m", "pytest", *options], check=True)
    median = load("r.json")["benchmarks"][0]["stats"]["median"]
    for path in "r.json", *Path(".benchmarks").rglob("*.json"):
        (found,) = read(path)
        assert found["workload"] == "test_it.py::test_sum"
        assert (found["time_s"]["median"], found["time_s"]["count"]) == (pytest.approx(median), 7)


def test_our_export_has_a_repetition_for_each_round_and_their_aggregates():
    line = f"matmul --size 8 --device cpu {QUICK} -o r.json --format gbench"
    (row,) = strict_json(run(line).stdout)["benchmarks"]
    assert row["real_time"] == pytest.approx(load("r.json")["results"][0]["time_s"]["median"] * 1e9)

    Path("export.json").write_text(run(line, "--rounds", 3).stdout)
    rounds = load("r.json")["results"][0]["time_s"]["rounds"]
    rows = load("export.json")["benchmarks"]
    assert [row["real_time"] / 1e9 for row in rows[:3]] == pytest.approx(rounds)
    assert [row["aggregate_name"] for row in rows[3:]] == ["mean", "median", "stddev", "cv"]
    assert rows[4]["name"] == rows[0]["name"] + "_median"
    assert rows[4]["real_time"] / 1e9 == pytest.approx(sorted(rounds)[1])
    assert read("export.json")[0]["time_s"]["rounds"] == pytest.approx(rounds)
