"""Workloads that Python files define, under every command."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
import sysfs
from documents import load
from own_code import DOUBLING, assert_all_pass, statuses, write

from harness import PROGRAMS, QUICK, refusal, results, run, validate

pytestmark = pytest.mark.usefixtures("python")

ON_CPU = f"w.py {QUICK} --device cpu"


def test_the_arguments_of_inputs_are_flags_and_axes_of_their_defaults_types():
    write(
        "w.py",
        """
        import numpy as np

        def inputs(n=4, scale=0.5, mode="a", fast=False, safe=True, dtype=np.float32, odd=(1, 2)):
            assert (type(n), type(scale), type(fast), type(safe)) == (int, float, bool, bool)
            assert n != 8, "8 is refused"
            return {"x": np.random.rand(n).astype(dtype), "factor": scale * safe + 1}

        def reference(x, factor):
            assert x.dtype in (np.float64, np.float32, np.float16)
            return x * factor

        def work(n):
            return {"flops": n}

        def bench_times(x, factor, odd):
            return x * factor
        """,
    )
    run(f"{ON_CPU} --n 2:8:x2 --mode b,c --fast --safe false --dtype float16 -o r.json")
    validate(load("r.json"))
    found = load("r.json")["results"]
    assert [each["params"]["n"] for each in found] == [2, 2, 4, 4, 8, 8]
    wanted = {"n": 2, "scale": 0.5, "mode": "b", "fast": True, "safe": "false", "dtype": "float16"}
    assert (found[0]["workload"], found[0]["params"]) == ("w", wanted)
    assert found[0]["work"]["flops"] == 2
    assert found[0]["verification"]["tolerance"] == 1e-3
    assert_all_pass(found[:4])
    assert found[4]["reason"] == "8 is refused"
    assert "--n: 1.5 is not a whole number" in refusal(f"{ON_CPU} --n 1.5")


def test_the_seed_gives_the_inputs_and_files_can_replace_them():
    write("w.py", DOUBLING)
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        run(f"{ON_CPU} --seed {seed} --save-input {name}.npz")
    a, b, c = (np.load(f"{name}.npz")["x"] for name in "abc")
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)
    run(f"{ON_CPU} --input c.npz --save-output out.npz")
    assert np.array_equal(np.load("out.npz")["out"], 2 * c)


def test_several_outputs_of_several_types():
    write(
        "w.py",
        """
        import numpy as np

        output_dtype = {"total": "int32"}

        def inputs():
            return {"q": np.random.randint(-128, 128, 50).astype("int8"), "x": np.ones(3, "f2")}

        def reference(q, x):
            return {"total": q.sum(), "sign": q > 0, "x": x / 3}

        def bench_all(q, x, x_out):
            x_out[:] = x / 3
            return {"total": int(q.sum()), "sign": q > 0}

        def bench_off_by_one(q, x):
            return {"total": int(q.sum()) + 1, "sign": q > 0, "x": x / 3}
        """,
    )
    assert statuses(results(ON_CPU, code=4)) == {"all": "ok", "off_by_one": "failed"}


def test_the_tolerance_follows_the_references_own_error_unless_it_is_given():
    cancelling = """
        import numpy as np

        def inputs():
            return {"x": np.random.rand(500).astype("float32")}

        def reference(x):
            return (x + 1000) - 1000

        bench_same = reference
    """
    write("w.py", cancelling)
    (result,) = results(ON_CPU)
    assert result["verification"]["tolerance"] == pytest.approx(4 * result["verification"]["error"])
    write("w.py", cancelling, "tolerance = 1e-6")
    (result,) = results(ON_CPU, code=4)
    assert result["verification"]["tolerance"] == 1e-6


def test_inputs_that_ignore_the_seed_still_get_new_values():
    fixed = DOUBLING.replace("np.random.rand(rows, cols)", "np.arange(1, 99)")
    write("w.py", fixed, "def bench_early(x):\n    answer = 2 * x\n    return answer.copy")
    assert statuses(results(ON_CPU, code=4)) == {"add": "ok", "early": "failed"}
    write("w.py", Path("w.py").read_text(), "constants = ['x']")
    found = results(ON_CPU)
    assert_all_pass(found)
    assert all("fixed-answer" in each["warning_codes"] for each in found)
    write("w.py", DOUBLING)
    assert "fixed-answer" not in results(ON_CPU)[0]["warning_codes"]


def test_each_output_has_its_own_tolerance():
    write(
        "w.py",
        DOUBLING[: DOUBLING.index("def reference")],
        """
        def reference(x):
            return {"noisy": (x + 1000) - 1000, "exact": 2 * x}

        bench_same = reference

        def bench_off(x):
            return {"noisy": x, "exact": 2.0001 * x}
        """,
    )
    same, off = results(ON_CPU, code=4)
    assert same["verification"]["tolerance"] > 1e-4
    assert "exact has error 5.0e-05, above 1.0e-05" in off["reason"]


def test_a_random_reference_lets_nothing_pass():
    random = DOUBLING.replace("2 * x", "x * np.random.rand(*x.shape).astype(x.dtype)")
    write("w.py", random.replace("x + x", "0 * x"))
    (result,) = results(ON_CPU)
    assert result["time_s"] is None
    assert "cannot be judged" in result["reason"]


def test_copying_a_returned_view_is_part_of_the_run():
    write(
        "w.py",
        DOUBLING[: DOUBLING.index("def reference")],
        """
        def reference(x):
            return {"same": x, "turned": x.T}

        class Counted(np.ndarray):
            def copy(self):
                print("copied", list(self.shape))
                return super().copy()

        def bench_lazy(x):
            return {"same": x.view(Counted), "turned": (x + 0).view(Counted).T}
        """,
    )
    done = run(f"{ON_CPU} --no-verify")
    assert done.stderr.count("copied [6, 20]") == done.stderr.count("copied [20, 6]") >= 4


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def bench_x(a): pass", "is not a workload"),
        (DOUBLING.replace("rows=6", "rows"), "give the argument 'rows' of inputs a default"),
        (DOUBLING.replace("bench_add", "add"), "no function whose name starts with bench_"),
        (DOUBLING.replace("rows=6", "rows=6, seed=1"), "two options called --seed"),
        (DOUBLING.replace('{"x": ', "{0: "), "inputs must return a dict of arrays by name"),
        (DOUBLING.replace('{"x": ', '{"xs": [np.ones(1)], "x": '), "the input xs holds arrays"),
        (DOUBLING + "tolerance = 'loose'", "tolerance must be a number"),
    ],
)
def test_a_file_that_is_no_workload_is_refused(source, message):
    write("w.py", source)
    assert message in refusal(ON_CPU)


def test_an_error_in_inputs_costs_that_case_alone():
    write("w.py", DOUBLING.replace("rand(rows, cols)", "rand(rows, cols // (rows - 1))"))
    bad, good = results(f"{ON_CPU} --rows 1,2", code=4)
    assert "w.py:5: ZeroDivisionError" in bad["reason"]
    assert good["status"] == "ok"


def test_check_finds_a_shape_and_prints_a_command_that_repeats_it():
    write("w.py", DOUBLING)
    write("my file.py", "def bench_even(x, out):\n    n = len(x) // 2 * 2\n    out[:n] = 2 * x[:n]")
    assert "20 cases passed" in run("check w.py --trials 20 --device cpu").stdout
    words = shlex.split(run("check w.py --device cpu --impl", "my file.py", code=4).stdout)
    assert words[1:5] == ["check", "w.py", "--rows", "1"]
    assert "never written" in run("", *words[1:], code=4).stderr


def suite(**case):
    write("project/w.py", DOUBLING)
    write("project/mine.py", "def bench_times(x):\n    return 2 * x")
    case = {"workload": "w.py", "impl": ["all", "mine.py"], "device": "cpu", "reps": 3, **case}
    return write("project/suite.json", json.dumps({"cases": [case]}))


def test_a_suite_has_paths_from_its_folder_and_resumes_only_unchanged_files():
    path = suite(rounds=2)
    run("run -o r.json", path)
    assert [len(each["time_s"]["rounds"]) for each in load("r.json")["results"]] == [2, 2]
    assert "2 of 2 cases done" in run("run -o r.json --resume", path).stderr
    write("project/mine.py", "def bench_times(x):\n    return x * 2")
    assert "1 of 2 cases done" in run("run -o r.json --resume", path).stderr
    assert list(statuses(results("run --impl add", path))) == ["add"]


def test_ab_passes_the_files_on():
    bench = PROGRAMS / "bench"
    done = run("ab --max-time 1s --save-new r.json", bench, bench, suite(), code=None)
    assert done.returncode in (0, 1), done.stderr
    assert statuses(load("r.json")["results"]) == {"add": "ok", "times": "ok"}


def test_reading_results_never_runs_their_code():
    write("w.py", DOUBLING)
    run(f"{ON_CPU} --rows 2,4 -o r.json")
    write("w.py", "open('ran', 'w')")
    for line in "compare r.json r.json", "report r.json -o r.html", "merge r.json -o m.json":
        run(line)
    assert "add" in Path("r.html").read_text()
    assert load("m.json")["results"][0]["source"] == load("r.json")["results"][0]["source"]
    assert not Path("ran").exists()


def test_a_file_may_have_a_built_in_workloads_name():
    write("matmul.py", DOUBLING)
    assert "rows=6" in run(f"matmul.py {QUICK} --device cpu").stdout


def test_threshold_and_thermal_take_a_file():
    write("w.py", DOUBLING)
    line = "threshold w.py --search rows=1:4 --rounds 1 --device cpu:0,cpu -o t.json"
    assert run(line, code=None).returncode in (0, 1)
    assert_all_pass(load("t.json")["results"])

    sysfs.thermal_zone(0, "cpu-thermal", 40000)
    line = f"thermal w.py --device cpu {sysfs.ROOT} --settle 0 --duration 1 --cooldown 0 -o h.json"
    run(line, code=1)
    assert_all_pass(load("h.json")["results"])
