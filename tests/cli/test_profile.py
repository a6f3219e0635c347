"""--profile: a GPU's kernels, or a CPU's stages."""

import os
import re
import shutil
from pathlib import Path

import pytest
from documents import load, result, save
from own_code import compiled_suffix, need, write

from harness import ROOT, SMALL_DECAY, results, run, unwrapped, validate, warning_codes

PRECODING = "precoding --aps 4 --ues 2 --channels 1 --profile --warmup 1"


def profile_of(line, *more, **options):
    (case,) = results(line, *more, "--profile", "--warmup=1", **options)
    assert "profile" in case, case["warnings"]
    return case["profile"]


def kernel(name, time_s, share):
    shape = {"grid": [8, 4, 1], "block": [128, 1, 1], "registers": 40, "shared_bytes": 2048}
    return {"name": name, "kind": "kernel", "calls": 2, "time_s": time_s, "share": share, **shape}


def test_a_cpus_profile_has_its_stages_with_the_longest_first():
    text = run(f"{PRECODING} --device cpu --reps 4 -o r.json").stdout
    validate(load("r.json"))
    profile = load("r.json")["results"][0]["profile"]
    names = [entry["name"] for entry in profile["entries"]]
    times = [entry["time_s"] for entry in profile["entries"]]
    assert sorted(names) == ["inference", "postprocess", "preprocess"]
    assert times == sorted(times, reverse=True) and 2 <= profile["runs"] <= 4
    assert sum(times) == pytest.approx(profile["time_s"])
    assert re.findall(r"^(\w+) .*%$", text.split("Profile of cpu tuned")[1], re.MULTILINE) == names


def test_a_network_has_a_stage_for_each_layer_only_when_it_is_profiled():
    line = "cnn --model alexnet --size 67 --impl baseline --device cpu --threads 1 --reps 1"
    names = [entry["name"] for entry in profile_of(line)["entries"]]
    assert sorted(int(name.split()[0]) for name in names) == list(range(1, len(names) + 1))
    assert len(names) >= 8 and any(name.endswith("max pool") for name in names)
    assert not results(line)[0]["stages"]


def test_a_format_for_programs_leaves_the_table_to_standard_error():
    done = run(f"{PRECODING} --device cpu --format csv")
    assert "Profile of" in done.stderr and "Profile of" not in done.stdout


def test_code_without_stages_says_so():
    assert "marks no stages" in unwrapped(run(f"{SMALL_DECAY} --device cpu --profile").stdout)


def test_there_is_no_profile_unless_one_is_asked_for():
    assert "profile" not in results(f"{SMALL_DECAY} --device cpu --reps 3")[0]


def test_the_table_and_the_report_have_twenty_kernels_and_the_sum_of_the_rest():
    entries = [kernel(f"void lib::k{i}<b>(int)", 1e-3, 0.04) for i in range(25)]
    profile = {"runs": 3, "time_s": 25e-3, "entries": entries}
    save("r.json", {**result(64, 26e-3, "cuda:0"), "profile": profile})
    lines = run("merge r.json").stdout.split("Profile of")[1].splitlines()
    assert "busy for 25.0 ms a run" in lines[0] and len(lines) == 23
    assert unwrapped(lines[2]) == "k0<b> 2 1.00 ms 4.0% 8x4 128 40 2.05 kB"
    assert unwrapped(lines[-1]) == "5 others 10 5.00 ms 20%"
    run("merge r.json -o again.json")
    assert load("again.json")["results"][0]["profile"] == profile
    run("report r.json -o r.html")
    section = Path("r.html").read_text().split("id='profiles'")[1].split("</section>")[0]
    assert "k19&#60;b&#62;" in section and "5 others" in section and "k20" not in section


def test_a_users_cuda_kernel_is_listed_with_its_launch(gpu):
    compiled_suffix(gpu)
    mine = ROOT / "examples/starters/matmul.cu"
    (entry,) = profile_of(f"matmul --size 64 --device {gpu} --impl", mine)["entries"]
    assert entry["name"].startswith("multiply(float const*")
    assert (entry["calls"], entry["grid"], entry["block"]) == (1, [16, 1, 1], [16, 16, 1])
    assert entry["shared_bytes"] == 2 * 16 * 16 * 4 and entry["registers"] > 0
    assert entry["share"] == 1 and entry["time_s"] > 0


def test_a_users_python_code_is_listed(gpu, python):
    need("torch")
    write("mine.py", "import torch", "def bench_mine(a, b):\n    return (a @ b).neg().neg()")
    entries = profile_of(f"matmul --size 64 --device {gpu} --impl mine.py")["entries"]
    assert [entry["calls"] for entry in entries if "neg_kernel" in entry["name"]] == [2]


def test_copies_are_listed_and_the_eviction_of_the_cache_is_not(gpu):
    line = f"matmul --size 64 --impl baseline --device {gpu}"
    (plain,) = profile_of(line)["entries"]
    assert [each["name"] for each in profile_of(f"{line} --cache cold")["entries"]] == [
        plain["name"]
    ]
    calls = {e["name"]: e["calls"] for e in profile_of(f"{line} --transfer pinned")["entries"]}
    assert calls == {"copy to the GPU": 2, plain["name"]: 1, "copy to the host": 1}


def test_each_case_of_a_sweep_has_its_own_kernels_even_from_a_graph(gpu):
    cases = results(f"cnn --model alexnet,mobilenet --size 96 --device {gpu} --profile --warmup 1")
    few, many = (sum(entry["calls"] for entry in case["profile"]["entries"]) for case in cases)
    assert 8 <= few < many


def test_without_cupti_the_case_is_still_timed(gpu):
    maps = Path("/proc/self/maps").read_text()
    for version in range(11, 20):
        Path(f"libcupti.so.{version}").symlink_to(re.findall(r"/\S+/libm\.so\.6", maps)[0])
    env = {"LD_LIBRARY_PATH": f"{Path.cwd()}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    (case,) = results(f"{SMALL_DECAY} --device {gpu} --profile", env=env)
    assert case["status"] == "ok" and "profile" not in case
    assert warning_codes(case) == ["profiled", "no-profile"] and "CUPTI" in case["warnings"][-1]


def test_it_stands_aside_for_nsight(gpu):
    if not shutil.which("ncu"):
        pytest.skip("no ncu")
    ncu = "ncu --target-processes all --profile-from-start off --clock-control none"
    ncu += " --section LaunchStats"
    done = run(f"{SMALL_DECAY} --device {gpu} --profile -o r.json", prefix=ncu.split())
    (case,) = load("r.json")["results"]
    assert "profile" not in case and "such as Nsight" in unwrapped(done.stderr)
    assert "Launch Statistics" in done.stdout
