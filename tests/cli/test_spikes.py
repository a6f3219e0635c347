"""Users' own spike records, and what a sweep says about the layouts."""

import re

import numpy as np
import pytest

from harness import QUICK, refusal, results, run, strict_json

LAYOUTS = ["dense", "coo", "events", "bits"]
RECORD = np.random.default_rng(0).random((4, 9, 11)) < 0.3


@pytest.mark.parametrize("dtype", [bool, np.int64, np.float32])
def test_a_record_alone_is_enough(device, dtype):
    np.savez("in.npz", spikes=RECORD.astype(dtype))
    found = results(f"spikes --input in.npz {QUICK} --device {device}")
    assert [r["params"]["layout"] for r in found] == LAYOUTS
    assert found[1]["metrics"]["storage_bytes"] == 25 * RECORD.sum() < found[1]["memory_bytes"]
    assert [r["metrics"]["encode_s"] > 0 for r in found] == [False, True, True, True]
    run(f"spikes --input in.npz {QUICK} --device {device} --save-output out.npz")
    assert np.array_equal(np.load("out.npz")["counts"], RECORD.sum(1))


@pytest.mark.parametrize("impl", ["baseline", "tuned"])
def test_a_worked_example_with_ties_and_unused_labels(device, impl):
    spikes = np.zeros((2, 2, 3), bool)
    spikes[0, :, 0] = spikes[0, :, 1] = spikes[1, 0, 1] = True
    np.savez(
        "in.npz",
        spikes=spikes,
        labels=[2, 2],
        assignments=[2, 1, -1],
        proportions=[[0, 0, 0.9], [0, 0.5, 0], [1, 1, 1]],
        rates=[[2, 0, 2], [0, 0, 1], [0, 0, 0]],
    )
    flags = f"--alpha 0.5 --impl {impl} --device {device} {QUICK}"
    run(f"spikes --input in.npz --save-output out.npz {flags}")
    out = {name: array.tolist() for name, array in np.load("out.npz").items()}
    assert out == {
        "counts": [[2, 2, 0], [0, 1, 0]],
        "all_activity": [1, 1],
        "proportion_weighting": [2, 1],
        "rates": [[2, 0, 2], [0, 0, 2], [0, 0, 0]],
        "proportions": [[0.5, 0, 0.5], [0, 0, 1], [0, 0, 0]],
        "assignments": [0, 2, 0],
    }


def changed(value):
    record = RECORD.astype(type(value))
    record[3, 8, 2] = value
    return record


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"spikes": changed(2)}, "'spikes': the value at [3, 8, 2] is 2, not 0 or 1"),
        ({"spikes": changed(256)}, "is 256, not 0 or 1"),
        ({"spikes": changed(0.5)}, "is 0.5, not 0 or 1"),
        ({"spikes": changed(np.nan)}, "is nan, not 0 or 1"),
        ({"labels": [0, 1, 10, 2]}, "'labels': the value at [2] is 10, not from 0 to 9"),
        ({"labels": [0, -1, 1, 2]}, "the value at [1] is -1"),
        ({"labels": [0, 1, 2, 3], "rates": np.ones((11, 3))}, "there are 3 labels"),
        ({"assignments": [0] * 10 + [-2]}, "the value at [10] is -2, not from -1 to 9"),
        ({"labels": [0, 1]}, "shapes disagree: 'labels' is [2]"),
        ({"rates": np.ones((11, 3)), "proportions": np.ones((11, 4))}, "shapes disagree"),
    ],
)
def test_a_bad_value_is_named_with_its_place(arrays, cause):
    np.savez("in.npz", **{"spikes": RECORD, **arrays})
    assert cause in refusal("spikes --input in.npz")


def test_memory_gives_the_ratios_that_bindsnet_published():
    found = results("spikes --memory --samples 8")
    assert len(found) == 19 * 4
    for result in found:
        density, metrics = result["params"]["density"], result["metrics"]
        expected = {"dense": 1, "coo": 25 * density, "events": 2 * density + 0.008, "bits": 0.125}
        assert metrics["storage_ratio"] == pytest.approx(
            expected[result["params"]["layout"]], abs=0.01
        )
        assert metrics["storage_bytes"] == pytest.approx(metrics["storage_ratio"] * 8 * 500 * 500)
        assert result["time_s"] is None


def test_memory_prints_only_sizes():
    text = run("spikes --memory --samples 8 --density 0.01,0.09").stdout
    assert "coo breaks even with dense at a density of 4.0%" in text
    assert re.search(r"1% +2.00 MB .* events\n +9% .* bits\n", text)
    assert "median" not in text and max(map(len, text.splitlines())) <= 100
    (planned, *_) = results("spikes --memory --dry-run")
    assert [planned["params"][key] for key in ("samples", "density")] == [300, 0.005]


def test_a_density_sweep_ends_with_the_smallest_and_the_fastest():
    line = f"spikes --samples 3 --density 0.01,0.5 --device cpu {QUICK}"
    text = run(f"{line} -o out.json").stdout
    with open("out.json") as file:
        found = strict_json(file.read())["results"]
    fastest = [min(found[i : i + 4], key=lambda r: r["time_s"]["median"]) for i in (0, 4)]
    rows = [row.split() for row in text.splitlines()[-2:]]
    assert [row[:2] for row in rows] == [["1%", "events"], ["50%", "bits"]]
    assert [row[4] for row in rows] == [result["params"]["layout"] for result in fastest]
    as_data = run(f"{line} --format csv")
    assert "fastest" in as_data.stderr and "fastest" not in as_data.stdout


def test_each_case_of_a_sweep_gets_its_own_inputs():
    line = f"spikes --samples 2 --layout bits --device cpu {QUICK} --density"
    together = [r["metrics"]["spikes"] for r in results(line, "0.1,0.2")]
    assert together == [results(line, alone)[0]["metrics"]["spikes"] for alone in (0.1, 0.2)]
