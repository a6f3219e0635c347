"""Files that NumPy wrote, and files that NumPy must read."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from documents import load

from harness import DATA, QUICK, SMALL_DECAY, refusal, results, run, validate

A = np.random.default_rng(0).integers(0, 100, (5, 7))
B = np.random.default_rng(1).standard_normal((7, 3))


def npy(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version)
    return buffer.getvalue()


def save_raw(a, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile("in.npz", "w", compression) as archive:
        archive.writestr("a.npy", a)
        archive.writestr("b.npy", npy(B))


def assert_product(a, flags="--device cpu"):
    run(f"matmul --input in.npz --save-output out.npz {QUICK} {flags}")
    expected = a.astype(np.float64) @ B
    assert np.linalg.norm(np.load("out.npz")["c"] - expected) <= 1e-6 * np.linalg.norm(expected)


@pytest.mark.parametrize(
    "code",
    ["?", "i1", "u1", ">i2", "u2", "i4", ">u4", "i8", "u8", "f2", ">f2", "f4", ">f4", ">f8", "g"],
)
def test_every_numeric_type_converts(code):
    a = ((A - 50) / 3 if np.dtype(code).kind == "f" else A).astype(code)
    np.savez("in.npz", a=a, b=B)
    assert_product(a)


def test_compression_fortran_order_and_extra_arrays(device):
    extra = np.array([{"pickled": 1}], dtype=object)
    np.savez_compressed("in.npz", a=np.asfortranarray(A), b=np.asfortranarray(B), extra=extra)
    assert_product(A, f"--transpose tt --device {device}")


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_npy_versions(version):
    save_raw(npy(A, version))
    assert_product(A)


def test_decay_takes_three_axes_in_fortran_order(device):
    random = np.random.default_rng(2)
    state, factors, drive = random.random((2, 3, 5)), random.random((3, 5)), random.random(9)
    np.savez("in.npz", state=np.asfortranarray(state), input=drive, **{"lambda": factors})
    (result,) = results(f"decay --input in.npz --save-output out.npz {QUICK} --device {device}")
    for value in drive:
        state = state * factors + value
    np.testing.assert_allclose(np.load("out.npz")["state"], state, rtol=1e-5)
    assert [result["params"][key] for key in ("cols", "steps", "lambda")] == [5, 9, None]


def test_saved_inputs_give_the_same_outputs_again(device):
    flags = f"{QUICK} --device {device}"
    run(f"{SMALL_DECAY} {flags} --save-input in.npz --save-output first.npz")
    run(f"decay {flags} --input in.npz --transfer pinned --save-output second.npz")
    assert Path("first.npz").read_bytes() == Path("second.npz").read_bytes()
    inputs = np.load("in.npz")
    assert inputs["input"].tolist() == [float(t % 10 == 2) for t in range(50)]
    assert 0.85 <= inputs["lambda"].min() < inputs["lambda"].max() <= 0.95


def test_a_seed_gives_the_same_inputs_everywhere(device):
    def inputs(flags):
        run(f"matmul --size 300 {QUICK} --save-input in.npz {flags}")
        return Path("in.npz").read_bytes()

    first = inputs("--seed 5 --threads 1")
    assert inputs(f"--seed 5 --threads 3 --transpose tt --device {device}") == first
    assert inputs("--seed 6") != first


def test_the_reference_saves_float64():
    run(f"matmul --size 9 --impl reference {QUICK} --save-input in.npz --save-output out.npz")
    a, b = (np.load("in.npz")[name].astype(np.float64) for name in "ab")
    np.testing.assert_allclose(np.load("out.npz")["c"], a @ b, atol=1e-14)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"a": A, "B": B}, "has no array 'b'; it has B, a"),
        ({"a": A, "b": B.T}, "shapes disagree: 'b' is [3, 7]"),
        ({"a": A[0], "b": B}, "needs 2 non-empty axes"),
        ({"a": A[:0], "b": B}, "has shape [0, 7]"),
        ({"a": A.astype(object), "b": B}, "pickled"),
        ({"a": A.astype(str), "b": B}, "is not a float, integer or bool"),
        ({"a": A.astype([("x", "f4")]), "b": B}, "records"),
        ({"a": A * 1j, "b": B}, "j), not a finite float32"),
        ({"a": A, "b": np.where(B[2, 1] == B, np.nan, B)}, "the value at [2, 1] is nan"),
    ],
)
def test_bad_arrays_are_named(arrays, cause):
    np.savez("in.npz", **arrays)
    assert cause in refusal("matmul --input in.npz")


@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (b"(50000000000, 7), }", "header claims shape [50000000000, 7]"),
        (b"(4, 7), }", "header claims shape [4, 7]"),
        (b"(-5, 7), }", "impossible shape"),
        (b"(5000000000000000000, 7), }", "overflows"),
    ],
)
def test_a_lying_header_is_refused(shape, cause, compression):
    save_raw(npy(A).replace(b"(5, 7), }".ljust(len(shape)), shape), compression)
    assert cause in refusal("matmul --input in.npz")


def test_damaged_and_foreign_files_are_refused():
    np.savez("in.npz", a=A, b=B)
    whole = Path("in.npz").read_bytes()
    for content, cause in [
        (b"", "it is empty"),
        (whole[: len(whole) // 2], "truncated"),
        (whole.replace(B.tobytes(), (-B).tobytes()), "CRC"),
        (npy(A), "a single .npy array"),
        (b"1,2\n3,4\n", "not an .npz file"),
    ]:
        Path("in.npz").write_bytes(content)
        assert cause in refusal("matmul --input in.npz")
    assert "No such file" in refusal("matmul --input other.npz")
    assert "directory" in refusal("matmul --input .")


def test_flags_may_not_contradict_the_file_or_overwrite_it():
    np.savez("in.npz", a=A, b=B)
    assert results("matmul --input in.npz --m 5 --dry-run")[0]["params"]["k"] == 7
    assert "--size 5 conflicts with in.npz, where n is 3" in refusal(
        "matmul --input in.npz --size 5"
    )
    assert "also the file of --input" in refusal("matmul --input in.npz --save-output ./in.npz")


def save_decay(drive, start=0.0):
    factors = {"lambda": np.full((2, 2), 0.9)}
    np.savez("in.npz", state=np.full((1, 2, 2), start), input=drive, **factors)


@pytest.mark.parametrize("start", [0, 1e12])
def test_skipped_steps_are_caught_whatever_the_file_holds(start):
    save_decay(np.arange(40000) > 39600, start)
    (result,) = results(f"rigged --fault skips-early --input in.npz --device cpu {QUICK}", code=4)
    assert "long memory" in result["reason"]


def test_long_sums_of_one_sign_pass():
    save_decay(np.full(200000, 0.1))
    assert results(f"decay --input in.npz --device cpu {QUICK}")[0]["status"] == "ok"
    np.savez("in.npz", a=np.full((32, 20000), 0.1), b=np.full((20000, 32), 0.1))
    assert results(f"matmul --input in.npz --device cpu {QUICK}")[0]["status"] == "ok"


def test_members_without_a_suffix_are_arrays_too():
    run(f"matmul --device cpu {QUICK} --save-output out.npz --input", DATA / "npz-no-suffix.npz")
    assert np.load("out.npz")["c"].tolist() == [[19, 22], [43, 50]]


def test_an_optional_array_under_a_near_name_is_refused():
    message = refusal("spikes --input", DATA / "spikes-capitalised.npz")
    assert "has an array 'Assignments', but the workload's is 'assignments'" in message


def test_a_run_says_which_arrays_it_generated_and_which_it_ignored():
    given = np.load(DATA / "spikes-capitalised.npz")
    np.savez("in.npz", spikes=given["spikes"], labels=given["Labels"], notes=[1])
    done = run(f"spikes --input in.npz --layout dense --device cpu {QUICK} -o r.json")
    assert "generated: assignments, proportions, rates; ignored: notes" in done.stderr
    validate(load("r.json"))
    assert load("r.json")["results"][0]["input_arrays"] == {
        "generated": ["assignments", "proportions", "rates"],
        "ignored": ["notes"],
    }


def test_several_files_are_a_sweep():
    Path("data").mkdir()
    names = ["data/a.npz", "data/b.npz", "data/c,d.npz"]
    for name, size in zip(names, (3, 3, 5), strict=True):
        np.savez(name, a=np.full((size, 2), size, "float32"), b=np.ones((2, 4), "float32"))
    entry = {"workload": "matmul", "input": [Path(name).name for name in names]}
    Path("data/suite.json").write_text(json.dumps({"cases": [entry]}))
    for line in "matmul --input " + " --input ".join(names), "run data/suite.json":
        found = results(f"{line} --device cpu {QUICK}")
        assert [(r["settings"]["input"], r["params"]["m"]) for r in found] == list(
            zip(names, (3, 3, 5), strict=True)
        )
    assert "also the file of --input" in refusal(f"matmul --input {','.join(names)} -o {names[0]}")
    assert "nowhere.npz" in refusal(f"matmul --input nowhere.npz --input {names[0]}")


def test_a_pytorch_file_is_refused_with_how_to_convert_it():
    with zipfile.ZipFile("new.pt", "w") as archive:
        archive.writestr("new/data.pkl", b"")
    Path("old.pt").write_bytes(pickle.dumps(0x1950A86A20F9469CFC6C, protocol=2))
    for name in "new.pt", "old.pt":
        assert "torch.load" in refusal("matmul --input", name)
