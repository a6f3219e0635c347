"""`threshold` and `pick`."""

import json
import os
from pathlib import Path

import pytest
from documents import load, result, save

from harness import refusal, run, strict_json

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
BRIEF = "--warmup 1 --reps 3"


def against_ten(times, **params):
    return [
        result(16 << i, seconds, device, **params)
        for i, b in enumerate(times)
        for device, seconds in (("cuda:0", b), ("cpu", 10))
    ]


@pytest.fixture
def cores():
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("only one CPU")
    return f"cpu:{cpus[0]},cpu:{cpus[1]}"


def answer(line, **options):
    """The report of a live run, which may or may not find a crossover."""
    done = run(line, "--format", "json", code=None, **options)
    report = strict_json(done.stdout)
    assert done.returncode == any(row["crossover"] is None for row in report["rows"])
    return report


def test_the_crossover_is_where_b_wins_for_good():
    save("r.json", *against_ten([20, 9, 11, 11, 8, 7]))
    done = run("threshold --from r.json --quiet")
    assert done.stdout == "256\n" and "transfers were not counted" in done.stderr
    assert "cuda:0 wins from size 256" in run("threshold --from r.json").stdout
    assert run("threshold --from r.json -q --device cuda:0,cpu", code=1).stdout == "none\n"


def test_each_row_has_a_line_and_the_grid_fits_the_page():
    rows = against_ten([10] + [5] * 19, precision="fp32") + against_ten([11] * 20, precision="tf32")
    save("r.json", *rows)
    assert run("threshold --from r.json --quiet", code=1).stdout == "32\nnone\n"
    table = run("threshold --from r.json", code=1).stdout
    assert "tie" in table and "B 2.0x" in table and "A 1.1x" in table
    assert max(map(len, table.splitlines())) <= 100
    assert run("threshold --from r.json --format csv", code=1).stdout.count("\n") == 41


def test_a_file_must_have_a_sweep_on_two_devices():
    assert "which are: cpu" in refusal("threshold --from", save("r.json", result(8, 1)))
    assert "no sweep" in refusal("threshold --from", save("r.json", *against_ten([1])))
    other = result(16, 1, "cuda:0")
    other["device"]["name"] = "another GPU"
    assert "several devices" in refusal(
        "threshold --from", save("r.json", *against_ten([1, 2]), other)
    )


def test_any_two_devices_take_turns_and_the_saved_file_gives_the_same_answer(cores):
    line = f"threshold --device {cores} matmul --k 4,8 --size 8:32:x2 {BRIEF} --rounds 2 -o r.json"
    report = answer(line)
    assert [(row["fixed"]["k"], row["over"]) for row in report["rows"]] == [
        (4, "size"),
        (8, "size"),
    ]
    assert [point["at"] for point in report["rows"][0]["points"]] == [8, 16, 32]
    assert {len(r["host_time_s"]["rounds"]) for r in load("r.json")["results"]} == {2}
    assert answer("threshold --from r.json") == report
    assert len(answer("threshold --from r.json --over k")["rows"]) == 3
    assert answer(f"{line} --over k") == answer("threshold --from r.json")


def test_the_axis_of_a_saved_run_is_stored_and_not_read_from_its_command():
    sizes = [(m, n) for m in (1, 2) for n in (3, 4)]
    cases = [result(5, 0.5, device, m=m, n=n) for m, n in sizes for device in ("cpu", "cuda:0")]
    document = load(save("r.json", *cases))

    def axis(**context):
        context["command"] = ["bench", "threshold", "--over", "k"]
        Path("r.json").write_text(json.dumps({**document, "context": context}))
        printed = run("threshold --from r.json --format json", code=1).stdout
        return strict_json(printed)["rows"][0]["over"]

    assert axis(option_order=["n", "m"]) == "m"
    assert axis(option_order=["m", "n"]) == "n"
    assert axis(option_order=["m", "n"], threshold={"over": "m"}) == "m"
    planned = run("matmul --n 3 --m=4 -o x --size 2 --n 5 --dry-run --format json").stdout
    assert strict_json(planned)["context"]["option_order"][:4] == ["m", "out", "size", "n"]


def test_a_search_closes_in_on_the_crossover(cores):
    line = f"rigged --fault first-core-lags --steps 3 --search rows=2:200 --device {cores} {BRIEF}"
    (row,) = answer(f"threshold {line}", program="bench-rigged")["rows"]
    assert 40 <= row["crossover"] <= 200
    assert len(row["points"]) > 4


def test_pick_prints_only_a_device(cores):
    done = run(f"pick spikes --samples 8 --steps 8 --neurons 8 --device {cores} {BRIEF}")
    assert done.stdout.removesuffix("\n") in cores.split(",")
    assert "transfers were not counted" in done.stderr


@pytest.mark.parametrize(
    ("option", "a", "b", "label"),
    [("impl", "reference", "tuned", "tuned"), ("threads", "2", "1", "1 thread")],
)
def test_implementations_and_thread_counts_are_rivals_too(option, a, b, label):
    line = f"threshold matmul --size 8,16 --{option} {a},{b} {BRIEF} --rounds 2 -o r.json"
    report = answer(line, env=NO_GPU)
    assert (report["between"], report["a"], report["b"]) == (option, a, b)
    (row,) = report["rows"]
    assert option not in row["fixed"] and [point["at"] for point in row["points"]] == [8, 16]
    assert answer("threshold --from r.json") == report
    assert answer(f"threshold --from r.json --{option} {b},{a}")["a"] == b
    assert f"B is {label}" in run("threshold --from r.json", code=None).stdout
    run("report r.json -o page.html")
    assert f"{label} wins from" in Path("page.html").read_text()


def test_a_saved_sweep_on_one_device_is_between_what_varies():
    def on(threads, size, seconds):
        return {**result(size, seconds), "settings": {"threads": threads}}

    save("r.json", on(1, 8, 1), on(4, 8, 2), on(1, 16, 8), on(4, 16, 3))
    assert "4 threads wins from size 16" in run("threshold --from r.json").stdout
    assert "which are: 1, 4" in refusal("threshold --from r.json --threads 1,2")


def test_between_chooses_the_rivals_and_the_rest_are_rows():
    line = f"threshold matmul --size 8,9 --device cpu --impl baseline,tuned --threads 1,2 {BRIEF}"
    assert [row["fixed"]["threads"] for row in answer(line)["rows"]] == [1, 2]
    rows = answer(f"{line} --between threads")["rows"]
    assert [row["fixed"]["impl"] for row in rows] == ["baseline", "tuned"]


def test_pick_takes_any_number_of_candidates():
    line = f"pick matmul --size 16 {BRIEF} --impl reference,baseline,tuned"
    assert run(line).stdout.strip() in ("reference", "baseline", "tuned")
    picked = strict_json(run(f"{line} --threads 1,2 --format json").stdout)
    assert picked["pick"] == f"--impl {picked['impl']} --threads {picked['threads']}"
    assert len(picked["candidates"]) == 6 and all(c["time_s"] > 0 for c in picked["candidates"])
    assert run(f"pick matmul --size 16 {BRIEF} --threads 1,2").stdout in ("1\n", "2\n")
    untimed = strict_json(run("pick matmul --format json", env=NO_GPU).stdout)
    assert (untimed["pick"], untimed["candidates"][0]["time_s"]) == ("cpu", None)


def test_a_wrong_implementation_is_never_picked(python):
    Path("zero.py").write_text("def bench_zero(a, b): return 0 * (a @ b)")
    done = run(f"pick matmul --size 16 --device cpu --impl zero.py,reference {BRIEF}", code=4)
    assert done.stdout == "reference\n"


def test_without_a_gpu_pick_says_cpu_unless_one_was_named():
    assert run("pick matmul --size 300", env=NO_GPU).stdout == "cpu\n"
    assert "unavailable" in refusal("pick matmul --device cpu,cuda:0", code=3, env=NO_GPU)
    assert "unavailable" in refusal("threshold matmul --size 8,9", code=3, env=NO_GPU)


def test_a_gpu_has_an_upload_to_repay_and_transfers_to_count(gpu):
    report = answer(f"threshold matmul --size 8,2048 --threads 1 --transfer none,pinned {BRIEF}")
    assert [row["fixed"]["transfer"] for row in report["rows"]] == ["none", "pinned"]
    assert report["rows"][0]["payback_calls"] >= 1
    done = run(f"pick matmul --size 2048 --threads 1 --transfer pinned {BRIEF}")
    assert done.stdout == gpu + "\n" and "transfers were counted" in done.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("threshold", "--from FILE"),
        ("threshold matmull", "did you mean 'matmul'?"),
        ("threshold matmul --size 8,9 --device cpu", "two different devices"),
        ("threshold matmul --size 8,9 --threads 1,2,3", "two different thread counts"),
        ("threshold matmul --device cpu", "nothing is swept"),
        ("threshold matmul --size 8,9 --over sise", "did you mean 'size'?"),
        ("threshold matmul --size 8,9 --clock device", "--clock"),
        ("threshold matmul --search size", "PARAM=FIRST:LAST"),
        ("threshold matmul --search size=64:8", "must go up"),
        ("threshold matmul --search size=0:8", "out of range"),
        ("threshold matmul --search size=8:64 --size 8", "also given"),
        ("threshold curvature --search steps=1:8 --device cpu", "does not apply"),
        ("pick", "WORKLOAD is missing"),
        ("pick matmul --size 8,9", "one case"),
        ("pick precoding --aps 2", "more than --aps"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    assert cause in refusal(line, env=NO_GPU)
