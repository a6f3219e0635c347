"""Commands, axes and options, and how bad ones are refused."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import (
    PROGRAMS,
    QUICK,
    SMALL_DECAY,
    refusal,
    results,
    run,
    strict_json,
    validate,
    warning_codes,
)

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("decya", "did you mean 'decay'?"),
        ("decya --help", "did you mean 'decay'?"),
        ("train", "choose from decay"),
        ("--device cpu decay", "put a workload or command before --device"),
        ("decay --bacth 2", "did you mean '--batch'?"),
        ("decay 64", "unexpected argument '64'"),
        ("decay matmul", "unexpected argument 'matmul'"),
        ("decay --batch", "--batch"),
        ("decay --input --no-verify", "--input needs a value"),
        ("decay --batch 0", "--batch: 0 is out of range"),
        ("decay --rows -3", "--rows: -3 is out of range"),
        ("decay --steps 2.5", "not a whole number"),
        ("decay --lambda 0.99", "gives factors beyond 1"),
        ("decay --batch 2e9 --rows 2e9 --cols 2e9", "overflows 64 bits"),
        ("matmul --size 99999999999999999999", "out of range"),
        ("matmul --size 2000000000", "overflows 64 bits"),
        ("matmul --size 100000000", "more than can be addressed"),
        ("matmul --size 512:64:64", "runs backwards"),
        ("matmul --m 1:100 --n 1:100 --k 1:100", "1000000 cases"),
        ("matmul --m 1:300 --n 1:300 --device cpu --impl all", "270000 cases"),
        ("matmul --precision fp23", "did you mean 'fp32'?"),
        ("matmul --impl tunde", "did you mean 'tuned'?"),
        ("matmul --device gpu", "unknown device 'gpu'"),
        ("matmul --device cuda:99,cpu:3-1", "unknown device 'cpu:3-1'"),
        ("matmul --device cuda:99 --size 0", "--size: 0"),
        ("matmul --threads 0", "--threads: 0 is out of range"),
        ("matmul --reps 0", "--reps: 0 is out of range"),
        ("matmul --seed -1", "--seed: -1 is out of range"),
        ("matmul --max-time 3days", "is not a duration"),
        ("matmul --target-error 5", "such as 2%"),
        ("matmul --format yaml", "choose from table, json"),
        ("matmul --sysfs-root nowhere", "nowhere is not a folder"),
        ("matmul --size 8,9 --save-output c.npz", "take one case"),
        ("rigged --impl baseline", "rigged has no baseline form"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    assert cause in refusal(line)


@pytest.mark.parametrize("name", ["cuda:99", "cpu:8000", "cpu,cuda:0"])
def test_a_missing_device_is_never_replaced(name):
    assert "is unavailable" in refusal("decay --device", name, code=3, env=NO_GPU)


def test_without_a_gpu_the_default_is_the_cpu():
    (result,) = results(f"{SMALL_DECAY} {QUICK}", env=NO_GPU)
    assert (result["device"]["id"], result["status"]) == ("cpu", "ok")


def test_no_cuda_library_is_needed_to_start():
    needed = subprocess.check_output(["ldd", PROGRAMS / "bench"], text=True)
    assert "libcu" not in needed and "libnv" not in needed


def test_help_and_list_come_from_the_declarations():
    for workload in strict_json(run("list --format json").stdout)["workloads"]:
        assert workload["name"] in run("--help").stdout
        text = run(workload["name"], "--help").stdout
        assert max(map(len, text.splitlines())) <= 100
        for parameter in workload["parameters"]:
            assert "--" + parameter["name"].replace("_", "-") + " " in text


def test_each_command_has_an_example_whose_options_exist():
    overview = run("--help").stdout
    commands = re.findall(r"^  ([a-z]+) ", overview.split("\n\n", 2)[2], re.MULTILINE)
    examples = re.findall(r"^ +\$ bench (.*)", overview, re.MULTILINE)
    assert len(commands) > 10 and [example.split()[0] for example in examples] == commands
    for example in examples:
        own_words = example.split(" -- ")[0]
        text = run(own_words, "--help").stdout
        assert f"Example: bench {example}\n" in text
        assert set(re.findall(r" (--?[a-z-]+)", own_words)) <= set(re.findall(r"--?[a-z-]+", text))


def test_axes_multiply_and_size_is_stored_as_m_n_k():
    found = results("matmul --size 2:8:x2 --k 3 --k 5,3 --device cpu --dry-run")
    assert [tuple(r["params"][key] for key in "mnk") for r in found] == [
        (size, size, k) for size in (2, 4, 8) for k in (3, 5)
    ]
    assert "size" not in found[0]["params"]


def test_settings_that_do_not_apply_are_null_and_merge(device):
    found = results(f"matmul --threads 1,2 --transfer none,pinned --dry-run --device {device}")
    assert [(r["settings"]["threads"], r["settings"]["transfer"]) for r in found] == (
        [(1, None), (2, None)] if device == "cpu" else [(None, "none"), (None, "pinned")]
    )


def test_an_impossible_combination_in_a_sweep_is_skipped():
    good, bad = results(f"{SMALL_DECAY} {QUICK} --device cpu --lambda 0.9,0.99")
    assert (good["status"], bad["status"], bad["time_s"]) == ("ok", "skipped", None)
    assert "beyond 1" in bad["reason"]


def test_a_dry_run_counts_memory_and_touches_nothing():
    Path("old.json").write_text("old")
    (result,) = results("matmul --size 1000000 --device cpu --dry-run -o old.json")
    assert result["memory_bytes"] == pytest.approx(20e12, rel=1e-5)  # a and b twice, and c
    assert result["time_s"] is None
    assert "20.0 TB" in run("matmul --size 1000000 --device cpu --dry-run").stdout
    assert Path("old.json").read_text() == "old"


@pytest.mark.parametrize("env", [{}, {"OMP_NUM_THREADS": "8"}, {"OMP_PROC_BIND": "true"}])
def test_threads_follow_the_affinity_mask(env):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    for mask in cpus[:1], cpus:
        taskset = ["taskset", "-c", ",".join(map(str, mask))]
        line = f"matmul --size 99 {QUICK} --device cpu --sysfs-root ."
        (result,) = results(line, prefix=taskset, env=env)
        assert result["settings"]["threads"] == len(mask)


def test_threads_follow_the_cgroup_quota():
    Path("fs/cgroup").mkdir(parents=True)
    Path("fs/cgroup/cpu.max").write_text("150000 100000\n")
    line = f"matmul --size 8 {QUICK} --device cpu --sysfs-root ."
    assert results(line)[0]["settings"]["threads"] == 1
    assert "oversubscribed" in warning_codes(results(line, "--threads", 2)[0])
    Path("fs/cgroup/memory.max").write_text("999999999\n")
    document = strict_json(run(line, "--format", "json").stdout)
    validate(document)
    host = document["context"]["host"]
    assert host["cpu_quota"] <= 1.5 and host["memory_limit_bytes"] == 999999999


def test_one_kind_of_core_has_no_little_ones():
    assert "one cluster, cpu:" in refusal("decay --device cpu:little --sysfs-root .", code=3)


def test_google_benchmark_runs_the_same_case(device):
    arguments = f"matmul --size 32 --device {device} --benchmark_format=json".split()
    text = subprocess.check_output([PROGRAMS / "bench-gbench", *arguments], text=True)
    (row,) = strict_json(text)["benchmarks"]
    assert row["name"].startswith(f"matmul/{device}/tuned/m:32/")
    assert row["flops"] * row["real_time"] * 1e-6 == pytest.approx(2 * 32**3)
