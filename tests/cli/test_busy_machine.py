"""The warning for a case that is kept from its CPUs. The machine itself may be busy or quiet."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from documents import load
from own_code import write
from sysfs import ROOT, put

from harness import results, run, strict_json, validate

CPU = max(os.sched_getaffinity(0))
ON_IT = f"--device cpu:{CPU}"


@pytest.fixture
def crowd():
    """Three processes that never rest share the CPU."""
    counts = Path("/proc/self/schedstat")
    if not counts.exists() or counts.read_text().split()[2] == "0":
        pytest.skip("this kernel does not count waits for a CPU")
    with ExitStack() as stack:
        for _ in range(3):
            loop = ["taskset", "-c", str(CPU), "sh", "-c", "while :; do :; done"]
            stack.callback(stack.enter_context(subprocess.Popen(loop)).kill)
        yield


@pytest.mark.parametrize(
    "flags", ["--size 64 --max-time 0.5", "--size 512 --impl reference --warmup 0 --reps 1"]
)
def test_a_case_that_shares_its_cpu_says_so(crowd, flags):
    done = run(f"matmul {flags} {ON_IT} -o r.json")
    validate(load("r.json"))
    (result,) = load("r.json")["results"]
    assert "busy-cpu" in result["warning_codes"] and "busy-cpu" in done.stderr
    assert 0.1 < result["cpu_wait_share"] <= 1


@pytest.mark.long
def test_ceilings_say_so_once_and_keep_the_warning(crowd):
    put(f"devices/system/cpu/cpu{CPU}/cache/index0/size", "1024K")
    done = run(f"devices --ceilings {ON_IT} {ROOT} --format json")
    assert done.stderr.count(f"ceilings of cpu:{CPU}: busy-cpu") == 1
    assert strict_json(done.stdout)["devices"][0]["ceilings"]["warning_codes"] == ["busy-cpu"]


def test_a_cgroup_that_throttles_the_case_counts_too(python):
    put("fs/cgroup/cpu.stat", "throttled_usec 0")
    write(
        "throttled.py",
        """
        import pathlib, time

        def bench_throttled(a, b):
            time.sleep(0.01)
            now_us = time.monotonic_ns() // 1000
            pathlib.Path("sys/fs/cgroup/cpu.stat").write_text(f"throttled_usec {now_us}\\n")
            return a @ b
        """,
    )
    (result,) = results(f"matmul --size 8 --warmup 2 --reps 5 {ON_IT} {ROOT} --impl throttled.py")
    assert "busy-cpu" in result["warning_codes"]
