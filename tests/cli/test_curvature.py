import numpy as np
import pytest

from harness import DATA, QUICK, refusal, results, run, warning_codes

SMALL = f"curvature --batch 5 --hidden 6 {QUICK}"


def golden(name):
    return dict(np.load(DATA / f"curvature-{name}.in.npz"))


@pytest.mark.parametrize("name", ["ff-deep", "rnn-deep"])
def test_a_file_gives_the_network_and_its_product_is_saved(device, name):
    line = f"curvature --device {device} --save-output out.npz {QUICK}"
    (result,) = results(line, "--input", DATA / f"curvature-{name}.in.npz")
    assert result["params"]["net"] == name.split("-")[0]
    assert result["params"]["shape"] == "-".join(map(str, golden(name)["shape"]))
    found, wanted = np.load("out.npz")["Gv"], np.load(DATA / f"curvature-{name}.out.npz")["Gv"]
    assert found.shape == wanted.shape
    assert np.linalg.norm(found - wanted) < 1e-5 * np.linalg.norm(wanted)


def test_a_saved_input_gives_the_same_product_again():
    run(f"{SMALL} --net rnn --steps 3 --damping 0.25 --save-input in.npz --save-output a.npz")
    shapes = {name: array.shape for name, array in np.load("in.npz").items()}
    assert shapes == {
        "shape": (3,),
        "inputs": (5, 3, 1),
        "weights": (61,),
        "v": (61,),
        "damping": (),
    }
    run(f"curvature --input in.npz --save-output b.npz {QUICK}")
    np.testing.assert_allclose(np.load("a.npz")["Gv"], np.load("b.npz")["Gv"], atol=1e-6)


def test_damping_comes_from_the_flag_only_if_the_file_has_none():
    arrays = golden("ff")
    np.savez("in.npz", **arrays)
    assert "conflicts" in refusal("curvature --input in.npz --damping 2")
    np.savez("in.npz", **{**arrays, "damping": [2]})
    run(f"curvature --input in.npz --save-output listed.npz {QUICK}")
    del arrays["damping"]
    np.savez("in.npz", **arrays)
    run(f"curvature --input in.npz --damping 2 --save-output out.npz {QUICK}")
    wanted = np.load(DATA / "curvature-ff.out.npz")["Gv"] + 2 * arrays["v"]
    for name in "out.npz", "listed.npz":
        np.testing.assert_allclose(np.load(name)["Gv"], wanted, atol=1e-5)


def test_defaults_depend_on_the_kind_of_network():
    ff, rnn = results("curvature --net ff,rnn --device cpu --dry-run")
    assert [ff["params"][name] for name in ("batch", "hidden", "steps")] == [1024, 1024, None]
    assert [rnn["params"][name] for name in ("batch", "hidden", "steps")] == [1024, 128, 128]
    assert ff["work"]["flops"] == pytest.approx(4 * 2 * 1024**3, 0.01)
    assert rnn["work"]["flops"] == pytest.approx(17.2e9, 0.02)
    assert len(results("curvature --steps 1,2,3 --device cpu --dry-run")) == 1


def test_a_profiled_run_can_take_the_choices_of_an_earlier_one(device):
    line = f"{SMALL} --device {device}"
    (free,) = results(line)
    given = ",".join(map(str, free["metrics"]["choices"]))
    (again,) = results(f"{line} --profile --choices {given}")
    assert again["metrics"] == free["metrics"]
    assert "profiled-choice" not in warning_codes(again)
    (chosen,) = results(f"{line} --profile")
    may_have_a_profiler = device == "cpu" or "profile" not in chosen
    assert ("profiled-choice" in warning_codes(chosen)) == may_have_a_profiler
    assert "profiled-choice" not in warning_codes(results(f"{line} --profile --impl baseline")[0])
    assert results(f"{line} --choices 0")[0]["metrics"]["algorithm"] == "layers"
    assert results(f"{line} --choices 0,99")[0]["metrics"]["algorithm"].startswith("tiles")
    assert "--choices" in refusal(f"{line} --choices first")


def test_the_passes_are_stages(device):
    (result,) = results(f"{SMALL} --device {device} --impl baseline")
    assert list(result["stages"]) == ["forward", "backward", "gradient"]


def test_a_cpu_runs_every_precision_in_float32():
    for result in results(f"{SMALL} --device cpu --precision all"):
        assert result["metrics"]["arithmetic"] == "fp32"
        assert result["verification"]["tolerance"] == (
            5e-3 if result["params"]["precision"] == "tf32" else 1e-4
        )


def test_only_v_and_the_product_are_transferred(gpu):
    for result in results(f"{SMALL} --device {gpu} --transfer pinned,pageable"):
        assert result["verification"]["passed"]
        assert result["setup_s"] > 0


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--shape 784", "--shape"),
        ("--shape 784,500,10", "--shape"),
        ("--shape 4-0-2", "--shape"),
        ("--shape 4-5-2 --hidden 8", "--hidden"),
        ("--damping -1", "--damping"),
        ("--precision bf16", "--precision"),
        ("--net rnn --batch 2000000000 --steps 2000000000", "too large"),
        ("--hidden 16777216", "too large"),
    ],
)
def test_bad_parameters_are_refused(line, words):
    assert words in refusal(f"curvature {line}")


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"shape": [1, 24, 25, 1]}, "'weights' is [673]"),
        ({"shape": [2, 24, 24, 1]}, "'inputs'"),
        ({"shape": [1, -24, 1]}, "'shape'"),
        ({"shape": [1.5, 24]}, "'shape'"),
        ({"shape": [1]}, "'shape'"),
        ({"v": np.ones(672)}, "'v' is [672]"),
        ({"inputs": np.ones(64)}, "'inputs'"),
        ({"damping": -1}, "'damping'"),
    ],
)
def test_a_bad_array_is_named(changed, words):
    np.savez("in.npz", **{**golden("ff"), **changed})
    assert words in refusal("curvature --input in.npz")


@pytest.mark.parametrize("scale", [1e-15, 1e15])
def test_split_matmul_keeps_the_float32_tolerance(device, scale):
    a, b = np.random.default_rng(1).random((2, 512, 512), dtype=np.float32) * scale
    np.savez("in.npz", a=a, b=b)
    line = f"matmul --input in.npz --precision split --device {device} --save-output out.npz"
    (result,) = results(f"{line} {QUICK}")
    assert result["verification"]["tolerance"] == 1e-5
    assert result["metrics"]["arithmetic"] in {"fp32", "split"}
    np.testing.assert_allclose(np.load("out.npz")["c"], a.astype(float) @ b, rtol=1e-5)
