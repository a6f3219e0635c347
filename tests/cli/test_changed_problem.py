"""No verdict, and no stale result, when a file of data has changed."""

import json
from pathlib import Path

import numpy as np
from documents import load

from harness import DATA, QUICK, run, strict_json, validate


def measure(out, value, save=np.savez):
    save("in.npz", a=np.full((4, 4), value, "float32"), b=np.ones((4, 4), "float32"))
    run(f"matmul --input in.npz --device cpu {QUICK} -o {out}")


def only_case(*files):
    (case,) = strict_json(run("compare --format json", *files, code=None).stdout)["cases"]
    return case


def test_other_values_of_the_same_shape_get_no_verdict():
    measure("old.json", 1)
    measure("new.json", 2)
    validate(load("new.json"))
    case = only_case("old.json", "new.json")
    assert (case["verdict"], case["ratio"]) == ("inconclusive", None)
    assert "--input file has changed" in case["reason"]
    run("compare old.json new.json --strict", code=1)


def test_the_same_arrays_saved_another_way_are_the_same_problem():
    measure("old.json", 1)
    measure("new.json", 1, np.savez_compressed)
    assert only_case("old.json", "new.json")["ratio"] > 0


def test_files_without_a_digest_are_judged_by_their_work():
    done = run("compare", DATA / "changed-work.old.json", DATA / "changed-work.new.json")
    assert "amount of work has changed" in done.stdout and "slower" not in done.stdout


def test_other_weights_are_another_problem():
    weights = dict(np.load(DATA / "precoding-random.weights.npz"))
    for out, scale in ("old.json", 1), ("new.json", 0.5):
        np.savez("w.npz", **{name: scale * array for name, array in weights.items()})
        run(f"precoding --aps 8 --ues 2 --weights w.npz --device cpu {QUICK} -o {out}")
    assert "--weights file has changed" in only_case("old.json", "new.json")["reason"]


def test_resuming_measures_a_case_again_only_if_its_data_has_changed():
    case = {"workload": "matmul", "input": "in.npz", "device": "cpu", "reps": 3, "warmup": 1}
    Path("suite.json").write_text(json.dumps({"cases": [case]}))

    def resumed(value):
        measure("other.json", value)
        run("run suite.json -o r.json --resume")
        (result,) = load("r.json")["results"]
        return result["data_digests"], result["time_s"]["samples"]

    first = resumed(1)
    assert resumed(1) == first
    assert resumed(2)[0] != first[0]
