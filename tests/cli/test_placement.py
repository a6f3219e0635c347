"""Where the threads of a case run, for built-in code and for users' own."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from documents import load
from own_code import SMALL_MATMUL, compiled_suffix, write
from sysfs import ROOT, put

from harness import command, results, run, validate, wait_until

CPUS = sorted(os.sched_getaffinity(0))[:2]
TWO_CPUS = f"--device cpu:{'+'.join(map(str, CPUS))} {ROOT}"
ON_TWO = f"{SMALL_MATMUL} {TWO_CPUS}"

pytestmark = pytest.mark.skipif(len(CPUS) < 2, reason="only one CPU")

# It says how many CPUs each OpenMP thread may use, and then a thread and a program that it starts.
COUNTS_CPUS = """
    #include <bench/kernel.h>
    #include <sched.h>
    #include <cstdio>
    #include <cstdlib>
    #include <thread>

    static int cpus() {
      cpu_set_t mask;
      sched_getaffinity(0, sizeof(mask), &mask);
      return CPU_COUNT(&mask);
    }

    BENCH_KERNEL(args) {
      int team[2] = {}, started = 0;
    #pragma omp parallel for schedule(static, 1)
      for (int i = 0; i < 2; ++i) team[i] = cpus();
      std::thread([&] { started = cpus(); }).join();
      std::fprintf(stderr, "counts %d %d %d ", team[0], team[1], started);
      if (std::system("env -u OMP_NUM_THREADS nproc") != 0) args.skip("no nproc");
      return [] {};
    }
"""

# Hashing frees Python's lock, so these threads work at once, as those of a library's pool do.
HASHES = """
    import atexit, hashlib, json, os, pathlib, threading
    from concurrent.futures import ThreadPoolExecutor

    data, masks = bytes(4 << 20), {}
    atexit.register(lambda: masks and pathlib.Path("masks.json").write_text(json.dumps(masks)))

    def work(name, times=1):
        for _ in range(times):
            hashlib.sha256(data)
        masks[name] = sorted(os.sched_getaffinity(0))

    def bench_pool(a, b, pool=ThreadPoolExecutor(1)):
        other = pool.submit(work, "other")
        work("caller")
        other.result()
        return a @ b

    def bench_delegates(a, b, pool=ThreadPoolExecutor(1)):
        # Even one call far outweighs what the harness does on the calling thread.
        pool.submit(work, "other", 6).result()
        masks["caller"] = sorted(os.sched_getaffinity(0))
        return a @ b

    def bench_spawns(a, b):
        other = threading.Thread(target=work, args=["other"])
        other.start()
        work("caller")
        other.join()
        return a @ b
"""


@pytest.fixture(autouse=True)
def two_cores(in_an_empty_folder, monkeypatch):
    for name in "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY":
        monkeypatch.delenv(name, raising=False)
    for cpu in CPUS:
        put(f"devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", cpu)


def test_each_case_of_a_sweep_records_its_own_placement():
    run(f"{ON_TWO} --threads 2,1,3 -o r.json")
    validate(load("r.json"))
    two, one, three = (each["placement"] for each in load("r.json")["results"])
    assert two == {"cpus": CPUS, "cores": 2, "binding": "pinned"}
    assert (len(one["cpus"]), one["cores"], one["binding"]) == (1, 1, "pinned")
    assert (sorted(three["cpus"]), three["binding"]) == (CPUS, "confined")
    merged = results("merge r.json")
    assert [each["placement"] for each in merged] == [two, one, three]


def test_siblings_count_as_one_core():
    for cpu in CPUS:
        put(f"devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", f"{CPUS[0]},{CPUS[1]}")
    assert results(f"{ON_TWO} --threads 2")[0]["placement"]["cores"] == 1


def test_the_fastest_core_gets_the_first_thread():
    for cpu, capacity in zip(CPUS, (400, 1024), strict=True):
        put(f"devices/system/cpu/cpu{cpu}/cpu_capacity", capacity)
    assert results(f"{ON_TWO} --threads 2")[0]["placement"]["cpus"] == CPUS[::-1]


@pytest.mark.parametrize(
    ("threads", "env", "counts", "binding"),
    [
        (2, {}, "2 1 2 2", "pinned"),
        (1, {}, "1 1 1 1", "pinned"),
        (2, {"OMP_PROC_BIND": "false"}, "2 2 2 2", "environment"),
        (1, {"OMP_PROC_BIND": "false"}, "2 2 2 2", "environment"),
        (2, {"OMP_PLACES": "threads"}, "1 1 1 1", "environment"),
    ],
)
def test_what_a_kernel_starts_gets_all_the_cpus_of_the_case(threads, env, counts, binding):
    file = write("mine" + compiled_suffix("cpu"), COUNTS_CPUS)
    done = run(f"{ON_TWO} --threads {threads} --impl {file} --no-verify -o r.json", env=env)
    assert f"counts {counts}\n" in done.stderr
    assert load("r.json")["results"][0]["placement"]["binding"] == binding


def test_the_order_that_the_user_gives_is_kept_and_recorded():
    env = {"GOMP_CPU_AFFINITY": f"{CPUS[1]} {CPUS[0]}"}
    (result,) = results(f"{SMALL_MATMUL} --device cpu --threads 2", env=env)
    assert result["placement"]["cpus"] == CPUS[::-1]


@pytest.mark.parametrize(
    ("function", "other", "binding"),
    [("pool", CPUS[1:], "pinned"), ("delegates", CPUS, "confined"), ("spawns", CPUS, "confined")],
)
def test_a_library_s_threads_are_pinned_only_where_that_is_safe(python, function, other, binding):
    write("mine.py", HASHES)
    line = f"matmul --size 8 {TWO_CPUS} --threads 2 --warmup 100 --reps 30"
    (result,) = results(f"{line} --impl mine.py:{function}")
    assert result["placement"]["binding"] == binding
    assert json.loads(Path("masks.json").read_text()) == {"caller": CPUS, "other": other}


def test_the_check_leaves_openmp_asleep_beside_a_library_s_pool(python):
    # The output is large enough for the check to want threads. Any use of OpenMP's would change
    # the counts of their turns on a CPU.
    counting = """
        turns = []
        atexit.register(lambda: turns and pathlib.Path("turns.json").write_text(json.dumps(turns)))

        def bench_counts(a, b):
            ours = {thread.native_id for thread in threading.enumerate()}
            tasks = pathlib.Path("/proc/self/task").iterdir()
            others = [task / "status" for task in tasks if int(task.name) not in ours]
            turns.append([line for each in others for line in each.open() if "ctxt" in line])
            bench_pool(a[:1], b[:, :1])
            return a * b
    """
    write("mine.py", HASHES, counting)
    line = f"matmul --m 600 --n 600 --k 1 {TWO_CPUS} --threads 2 --warmup 100 --reps 30"
    run(f"{line} --impl mine.py:counts", env={"OMP_WAIT_POLICY": "passive"})
    turns = json.loads(Path("turns.json").read_text())
    assert turns[110] and turns[110] == turns[125]


@pytest.mark.parametrize("env", [{}, {"GOMP_SPINCOUNT": "777"}, {"OMP_WAIT_POLICY": "passive"}])
def test_the_user_s_policy_for_waiting_threads_is_kept(env):
    done = run(ON_TWO, env={**env, "OMP_DISPLAY_ENV": "verbose"})
    runner, worker = map(int, re.findall(r"GOMP_SPINCOUNT = '(\d+)'", done.stderr))
    assert worker == runner if env else 0 < worker <= runner


def test_two_runs_at_once_take_different_cpus(python):
    write(
        "waits.py",
        """
        import pathlib, time

        def bench_waits(a, b):
            pathlib.Path("started").touch()
            while not pathlib.Path("go on").exists():
                time.sleep(0.01)
            return a @ b
        """,
    )
    line = f"{ON_TWO} --threads 1"
    with subprocess.Popen(command(f"{line} --impl waits.py -o first.json")):
        try:
            wait_until(Path("started").exists)
            (second,) = results(line)
        finally:
            Path("go on").touch()
    (first,) = load("first.json")["results"]
    assert sorted(first["placement"]["cpus"] + second["placement"]["cpus"]) == CPUS
