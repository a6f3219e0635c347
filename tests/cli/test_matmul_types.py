"""matmul with matrices that are not float32."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from harness import QUICK, refusal, results, run, strict_json


def test_each_type_has_its_own_tolerance_and_says_what_ran(device):
    line = f"matmul --size 33 --dtype all --precision fp32,tf32 --device {device} {QUICK}"
    found = {(r["params"]["dtype"], r["params"]["precision"]): r for r in results(line)}
    assert {key: result["verification"]["tolerance"] for key, result in found.items()} == {
        ("float32", "fp32"): 1e-5,
        ("float32", "tf32"): 1e-3,
        ("float64", None): 2e-14,
        ("float16", None): 1e-3,
        ("bfloat16", None): 1e-2,
    }
    assert found["float64", None]["work"]["bytes"] == 3 * 33 * 33 * 8
    assert found["float64", None]["metrics"]["arithmetic"] == "fp64"
    in_halves = found["float16", None]["metrics"]["arithmetic"]
    assert in_halves == ("fp32" if device == "cpu" else "fp16")


@pytest.mark.parametrize(
    "line", ["matmul --size 8 --dtype float16", "cnn --model mobilenet --size 8 --precision fp16"]
)
def test_the_table_says_what_ran_on_a_device_without_the_mode(line):
    words = run(f"{line} --device cpu {QUICK}").stdout.splitlines()[-1].split()
    assert (words[0], words[-1]) == ("fp16", "fp32")


def test_the_reference_for_float64_is_the_exact_product_rounded():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(3, 700)), random.normal(size=(700, 5))
    np.savez("in.npz", a=a, b=b)
    run("matmul --dtype float64 --impl reference --reps 1 --input in.npz --save-output out.npz")
    exactly = np.vectorize(Fraction)
    wanted = (exactly(a) @ exactly(b)).astype(float)
    # Without FMA instructions, each product is rounded.
    has_fma = " fma " in Path("/proc/cpuinfo").read_text()
    np.testing.assert_allclose(np.load("out.npz")["c"], wanted, 0, 0 if has_fma else 1e-14)


def test_a_result_that_overflows_float16_fails_and_says_so(device):
    np.savez("in.npz", a=np.full((2, 2), 200), b=np.full((2, 2), 200))
    line = f"matmul --input in.npz --device {device} {QUICK} --format json --dtype"
    (result,) = strict_json(run(f"{line} float16", code=4).stdout)["results"]
    assert "c[0, 0] should be 80000, which overflows float16" in result["reason"]
    run(f"{line} bfloat16")


def test_an_operand_that_overflows_float16_is_refused():
    np.savez("in.npz", a=[[1e5]], b=[[1.0]])
    assert "float16" in refusal("matmul --input in.npz --dtype float16")


def test_naming_float32_gives_the_same_case():
    run(f"matmul --size 8 --device cpu {QUICK} -o old.json")
    run(f"matmul --size 8 --device cpu {QUICK} --dtype float32 -o new.json")
    report = strict_json(run("compare old.json new.json --format json", code=None).stdout)
    assert len(report["cases"]) == 1


@pytest.mark.usefixtures("python")
def test_check_gives_a_users_code_another_type_only_on_request():
    Path("mine.py").write_text(
        "def bench_mine(a, b, c):\n    assert a.dtype == 'float32'\n    c[:] = a @ b\n"
    )
    line = "check matmul --impl mine.py --device cpu --trials 8"
    run(line)
    run(f"{line} --dtype float64", code=4)


@pytest.mark.usefixtures("python")
def test_a_functions_own_default_for_dtype_stays():
    Path("mine.py").write_text(
        "def bench_mine(a, b, dtype='own'):\n    assert dtype == 'own'\n    return a @ b\n"
    )
    run(f"matmul --size 8 --impl mine.py --device cpu {QUICK}")
