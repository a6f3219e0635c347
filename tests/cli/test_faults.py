"""Wrong kernels, crashes, signals and full disks."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import (
    QUICK,
    SMALL_DECAY,
    refusal,
    results,
    run,
    started,
    strict_json,
    wait_until,
    warning_codes,
)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("wrong", "wrong answer: state has error"),
        ("skips-early", "wrong answer in the long memory check"),
        ("idles", "wrong answer"),
        ("crashes", "the worker crashed"),
        ("throws", "the kernel gave up"),
    ],
)
def test_a_faulty_kernel_gets_no_time_and_costs_no_other_case(device, fault, cause):
    bad, good = results(f"rigged {QUICK} --fault {fault},none --device {device}", code=4)
    assert (bad["status"], bad["time_s"], bad["host_time_s"]) == ("failed", None, None)
    assert cause in bad["reason"]
    assert good["status"] == "ok"


def test_skipped_steps_pass_the_first_check_and_only_the_second_finds_them(device):
    (result,) = results(f"rigged {QUICK} --fault skips-early --device {device}", code=4)
    assert [check["passed"] for check in result["verification"]["checks"]] == [True, False]
    assert result["verification"]["passed"] is False


def test_no_verify_says_so():
    (result,) = results(f"rigged {QUICK} --fault wrong --no-verify --device cpu")
    assert result["verification"]["passed"] is None
    assert "unverified" in warning_codes(result)


def test_a_missing_library_outranks_a_failed_case():
    found = results(f"rigged {QUICK} --fault wrong,lacks-library,none --device cpu", code=3)
    assert [result["status"] for result in found] == ["failed", "failed", "ok"]


def test_a_case_beyond_free_memory_is_refused_with_both_figures(device):
    bad, good = results(f"matmul --size 1000000,8 {QUICK} --device {device}", code=4)
    need = 20 if device == "cpu" else 12  # The CPU also holds the check's other values of a and b.
    assert f"needs {need}.0 TB on {device}, which has" in bad["reason"]
    assert good["status"] == "ok"


def test_a_cuda_error_costs_no_other_case(gpu):
    bad, good = results(f"rigged {QUICK} --fault strays,none --device {gpu}", code=4)
    assert "CUDA error" in bad["reason"]
    assert good["status"] == "ok"


@pytest.mark.parametrize("env", [{"CUDA_MODULE_LOADING": "LAZY"}, {"CUDA_LAUNCH_BLOCKING": "1"}])
def test_timing_never_deadlocks(gpu, env):
    for line in (
        f"matmul --size 64 --precision all --impl baseline,tuned {QUICK}",
        f"decay --batch 1 --rows 1 --impl baseline,tuned --transfer all --cache all {QUICK}",
        f"rigged --fault waits {QUICK}",
    ):
        for result in results(line, "--device", gpu, env=env):
            assert result["status"] == "ok"
            assert ("launch-blocking" in warning_codes(result)) == ("CUDA_LAUNCH_BLOCKING" in env)


def test_a_kernel_that_cannot_be_recorded_is_timed_directly_and_says_so(gpu):
    direct, recorded = results(f"rigged {QUICK} --fault waits,none --device {gpu}")
    assert (direct["timer"], recorded["timer"]) == ("stream", "graph")
    assert "launch-gaps" in warning_codes(direct)


def sweep(faults, device="cpu"):
    line = f"rigged {QUICK} --fault {faults} --device {device} -o out.json --format json"
    return started(line, stdout=subprocess.PIPE, start_new_session=True)


def worker_of(process):
    """The worker's folder in /proc, once it is a program of its own."""

    def find():
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_child = f"PPid:\t{process.pid}\n" in (folder / "status").read_text()
                if is_child and b"worker" in (folder / "cmdline").read_bytes():
                    return folder

    wait_until(find)
    return find()


def is_alive(folder):
    with contextlib.suppress(OSError):
        return "State:\tZ" not in (folder / "status").read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_leaves_valid_json_and_no_worker(stop):
    with sweep("none,hangs") as process:
        wait_until(Path("out.json").exists)
        worker = worker_of(process)
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        printed = process.communicate(timeout=60)[0]
    saved = strict_json(Path("out.json").read_text())
    assert saved["complete"] is False
    assert [result["status"] for result in saved["results"]] == ["ok"]
    if stop != signal.SIGKILL:
        assert (process.returncode, strict_json(printed)) == (130, saved)
    wait_until(lambda: not is_alive(worker))
    assert os.listdir() == ["out.json"]


def test_an_interrupt_before_any_result_leaves_the_old_file():
    Path("out.json").write_text("old")
    with sweep("hangs") as process:
        worker_of(process)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    assert Path("out.json").read_text() == "old"


@pytest.mark.parametrize("question", ["pick matmul --size 256", "threshold matmul --size 256,512"])
def test_an_interrupted_question_says_why_it_has_no_answer(question):
    line = f"{question} --device cpu --impl baseline,tuned --warmup 10000000"
    with started(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        worker_of(process)
        process.send_signal(signal.SIGINT)
        printed, notes = process.communicate(timeout=60)
    assert (process.returncode, printed) == (130, "")
    assert "interrupted, so there is no answer" in notes


def test_a_pinned_device_confines_the_worker():
    cpu = max(os.sched_getaffinity(0))
    with sweep("hangs", f"cpu:{cpu}") as process:
        assert os.sched_getaffinity(int(worker_of(process).name)) == {cpu}


@pytest.mark.parametrize(
    ("flags", "code"), [("--size 0", 2), ("--device cuda:99", 3), ("--input none.npz", 2)]
)
def test_a_failed_start_leaves_the_old_file(flags, code):
    Path("out.json").write_text("old")
    refusal(f"matmul -o out.json {flags}", code=code)
    assert Path("out.json").read_text() == "old"
    assert os.listdir() == ["out.json"]


@pytest.mark.parametrize("flag", ["-o", "--save-input", "--save-output"])
def test_a_bad_path_is_named_before_measuring(flag):
    line = f"rigged --fault hangs --device cpu {flag}"
    assert "missing does not exist" in refusal(line, "missing/file")
    assert "it is a folder" in refusal(line, ".")
    assert "File too large" in refusal(line, "file", prefix=["prlimit", "--fsize=100"])
    assert os.listdir() == []


def test_a_full_disk_is_named_and_the_results_are_still_printed():
    done = run(f"{SMALL_DECAY} {QUICK} --device cpu --format json -o /dev/full", code=2)
    assert "cannot write /dev/full: No space left on device" in done.stderr
    assert strict_json(done.stdout)["results"][0]["status"] == "ok"


def test_a_full_standard_output_is_named_and_the_results_are_still_saved():
    with open("/dev/full", "w") as full:
        done = run(f"{SMALL_DECAY} {QUICK} --device cpu -o out.json", code=2, stdout=full)
    assert "standard output: No space left on device" in done.stderr
    assert strict_json(Path("out.json").read_text())["complete"]


def test_a_disk_that_fills_keeps_the_last_whole_files():
    limit = ["prlimit", "--fsize=20000"]
    run(f"matmul --size 1:30 {QUICK} --device cpu -o out.json", code=2, prefix=limit)
    assert strict_json(Path("out.json").read_text())["results"]
    Path("c.npz").write_text("old")
    line = f"matmul --size 100 {QUICK} --save-output c.npz"
    assert "File too large" in refusal(line, prefix=limit)
    assert Path("c.npz").read_text() == "old"
    assert sorted(os.listdir()) == ["c.npz", "out.json"]


def test_saving_keeps_links_permissions_and_odd_names():
    target = Path(os.fsdecode(b"caf\xe9, 1.json"))
    target.write_text("old")
    target.chmod(0o600)
    Path("link.json").symlink_to(target)
    run(f"{SMALL_DECAY} {QUICK} -o link.json --save-output", target.with_suffix(".npz"))
    assert Path("link.json").is_symlink() and target.with_suffix(".npz").exists()
    assert target.stat().st_mode & 0o777 == 0o600
    assert strict_json(target.read_text())["complete"]


def test_a_run_in_which_no_case_starts_leaves_the_old_file():
    Path("out.json").write_text("old")
    run("rigged --lambda 0.99,0.9 --fault lacks-library -o out.json", code=3)
    assert Path("out.json").read_text() == "old"


def test_short_cases_are_saved_during_a_long_one():
    def saved():
        return len(strict_json(Path("out.json").read_text())["results"])

    with sweep("none,chatters,waits,hangs") as process:
        wait_until(lambda: Path("out.json").exists() and saved() == 3)
        assert process.poll() is None


def test_saving_to_a_redirected_stream_adds_to_it():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        run(f"{SMALL_DECAY} {QUICK} -o /dev/stdout", stdout=log)
    text = Path("log").read_text()
    assert text.startswith("earlier\n{") and "throughput  check" in text


@pytest.mark.parametrize(
    "second",
    [
        f"{SMALL_DECAY} {QUICK} -o out.json",
        f"{SMALL_DECAY} {QUICK} -o link.json",
        "run smoke --resume -o out.json",
        "merge out.json -o ./out.json",
    ],
)
def test_a_file_that_another_run_is_writing_is_refused(second):
    Path("link.json").symlink_to("out.json")
    with sweep("none,hangs"):
        wait_until(Path("out.json").exists)
        before = Path("out.json").read_text()
        assert "another run of bench is writing it" in refusal(second)
        assert Path("out.json").read_text() == before
        run(f"{SMALL_DECAY} {QUICK} --device cpu -o other.json")
        run(f"{SMALL_DECAY} --dry-run -o out.json")
    run(f"{SMALL_DECAY} {QUICK} --device cpu -o out.json")


def test_of_runs_that_start_together_only_one_gets_the_file():
    line = f"rigged {QUICK} --fault hangs --device cpu -o out.json"
    with contextlib.ExitStack() as stack:
        runs = [stack.enter_context(started(line, stderr=subprocess.DEVNULL)) for _ in range(4)]
        wait_until(lambda: sum(each.poll() == 2 for each in runs) >= 3)
        assert [each.poll() for each in runs].count(None) == 1


@pytest.mark.parametrize(
    "line",
    ["merge r.json r.json", "compare r.json r.json", "report r.json -o r.html", "run r.json"],
)
def test_running_out_of_memory_is_one_line(line):
    def limited(mib):
        return ["prlimit", f"--data={mib << 20}", "--core=0"]

    if run("--version", prefix=limited(40), code=None).returncode != 0:
        pytest.skip("this build cannot start under a memory limit")
    Path("r.json").write_text(
        '{"results": [' + ",".join(['{"a": [[1], {"b": 2}]}'] * 500_000) + "]}"
    )
    for mib in 40, 55, 70:
        assert "out of memory" in refusal(line, code=4, prefix=limited(mib))
