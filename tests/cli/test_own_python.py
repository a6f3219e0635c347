"""Python files as implementations of the built-in workloads."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from documents import load
from own_code import SMALL_MATMUL, assert_all_pass, statuses, write

from harness import QUICK, SMALL_DECAY, is_running, refusal, results, run, validate

pytestmark = pytest.mark.usefixtures("python")

ON_CPU = f"{SMALL_MATMUL} --device cpu"
RIGHT = "def bench_right(a, b):\n    return a @ b\n"
FORMS = """
    import numpy as np

    def bench_returns(a, b):
        return a @ b

    def bench_fills(b, c, a, m, unused=3):
        assert isinstance(a, np.ndarray) and not a.flags.owndata and len(c) == m
        return np.matmul(a, b, out=c).sum()

    def bench_by_name(**given):
        return {"c": (given["b"].T @ given["a"].T).T}

    def bench_with_set_up(a, b, c):
        print("set-up")
        return lambda: np.matmul(a, b, out=c)
"""


def test_each_function_is_an_implementation_in_any_storage_order():
    write("mine.py", FORMS)
    found = results(f"{ON_CPU} --transpose nn,tt --impl tuned,mine.py")
    assert list(statuses(found)) == ["tuned", "returns", "fills", "by_name", "with_set_up"]
    assert_all_pass(found)


def test_one_function_can_be_chosen_and_its_prints_go_to_standard_error():
    write("mine.py", FORMS)
    done = run(f"{ON_CPU} --impl tuned,mine.py:with_set_up")
    assert done.stderr.count("set-up\n") == 1
    assert "set-up" not in done.stdout
    assert "1.00x" in next(line for line in done.stdout.splitlines() if "tuned" in line)
    assert "did you mean 'fills'?" in refusal(f"{ON_CPU} --impl mine.py:fill")


def test_a_result_records_the_file_its_commit_and_the_libraries():
    write("project/mine.py", RIGHT)
    git = ["git", "-C", "project", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]:
        subprocess.run([*git, *words], check=True)
    run(f"{ON_CPU} --impl project/mine.py -o r.json")
    validate(load("r.json"))
    (result,) = load("r.json")["results"]
    assert result["source"] == {
        "path": "project/mine.py",
        "function": "bench_right",
        "sha256": hashlib.sha256(RIGHT.encode()).hexdigest(),
        "commit": subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:12],
    }
    assert result["toolchain"]["libraries"]["python"] == sys.version.split()[0]
    assert "numpy" in result["toolchain"]["libraries"]


def test_decay_is_called_once_for_each_observed_stretch():
    run("new decay mine.py")
    source = Path("mine.py").read_text().replace("import torch", "pass")
    write(
        "mine.py",
        source,
        """
        def bench_returns(state, lambda_, input, steps):
            assert len(input) == steps
            for value in input:
                state = state * lambda_ + value
            return state
        """,
    )
    line = f"{SMALL_DECAY} {QUICK} --device cpu --observe-every 0,1,7 --impl mine.py"
    assert_all_pass(results(line))


def test_an_answer_from_the_set_up_is_caught_though_a_probe_repeats_the_set_up():
    write(
        "mine.py",
        """
        def bench_early(state, lambda_, input):
            answer = state.copy()
            for value in input:
                answer = answer * lambda_ + value
            return lambda: answer.copy()
        """,
    )
    (result,) = results(f"{SMALL_DECAY} {QUICK} --device cpu --impl mine.py", code=4)
    assert "in the new values check" in result["reason"]


@pytest.mark.parametrize(
    ("source", "code", "reason", "shown"),
    [
        ("def bench_x(a b): pass", 2, "cannot import bad.py: SyntaxError", "line 1"),
        ("import no_such_module", 2, "No module named 'no_such_module'", 'bad.py", line 1'),
        ("import sys; sys.exit(0)", 2, "it called sys.exit(0)", 'bad.py", line 1'),
        ("import ctypes; ctypes.string_at(0)", 2, "Segmentation fault", 'bad.py", line 1'),
        ("def other(): pass", 2, "no function whose name starts with bench_", ""),
        ("def bench_x(a, bb): pass", 2, "unknown argument 'bb' (did you mean 'b'?)", ""),
        ("def bench_x(a): return a", 4, "with shape [5, 9], but it must be [5, 7]", ""),
        ("def bench_x(a, b): return a @ b.astype('f8')", 4, "float64, but it must be float32", ""),
        ("def bench_x(a): return 'text'", 4, "as a str, but it must be an array", ""),
        ("def bench_x(a): pass", 4, "neither takes nor returns the output c", ""),
        ("def bench_x(a): return {'d': a}", 4, "returned 'd', but the outputs are c", ""),
        ("def bench_x(a): 1 / 0", 4, "bad.py:1: ZeroDivisionError", "in bench_x"),
        ("def bench_x(a): exit(3)", 4, "it called sys.exit(3)", "in bench_x"),
        ("def bench_x(a): __import__('ctypes').string_at(0)", 4, "Segmentation", "in bench_x"),
        ("def bench_x(a):\n while True: pass", 4, "timed out after 5.00 s", "in bench_x"),
    ],
)
def test_a_fault_has_a_clear_message_and_loses_no_other_case(source, code, reason, shown):
    write("bad.py", source)
    write("good.py", RIGHT)
    done = run(f"{ON_CPU} --impl bad.py,tuned,good.py --timeout 5s --format json", code=code)
    bad, *others = json.loads(done.stdout)["results"]
    assert (bad["status"], bad["time_s"]) == ("failed", None)
    assert reason in bad["reason"]
    assert shown in done.stderr
    assert_all_pass(others)


def test_a_function_may_skip_a_case():
    write("mine.py", "def bench_no(a):\n    raise NotImplementedError('not for me')", RIGHT)
    skipped, right = results(f"{ON_CPU} --impl mine.py")
    assert (skipped["status"], skipped["reason"]) == ("skipped", "not for me")
    assert right["status"] == "ok"


def test_numpy_is_skipped_on_a_gpu(gpu):
    write("mine.py", RIGHT)
    _, result = results(f"{SMALL_MATMUL} --device {gpu} --impl tuned,mine.py")
    assert result["reason"] == "right is NumPy code, which runs only on the CPU"


def test_bad_words_are_refused():
    write("a.py", RIGHT)
    write("b.py", RIGHT)
    assert "cannot read gone.py: No such file" in refusal(f"{ON_CPU} --impl gone.py")
    assert "is not a .py, .cpp, .cu or .so file" in refusal(f"{ON_CPU} --impl a.txt")
    assert "two implementations are called right" in refusal(f"{ON_CPU} --impl a.py,b.py")
    assert "also the file of --impl" in refusal(f"{ON_CPU} --impl a.py -o a.py")
    assert "--python" in refusal(f"{ON_CPU} --impl a.py --python /no/python", code=3)
    assert "does not work" in refusal(f"{ON_CPU} --impl a.py --python true", code=3)
    assert results(f"{ON_CPU} --python /no/python")


@pytest.mark.parametrize("name", ["a b/it's $(x); `y` é.py", "one,two/a:b.PY", "numpy.py"])
def test_any_path_works_and_a_file_can_import_its_neighbours(name):
    write(name, "import numpy\nfrom neighbour import *\nnumpy.zeros(1)")
    write(Path(name).with_name("neighbour.py"), RIGHT)
    assert statuses(results(ON_CPU, f"--impl=tuned,{name}")) == {"tuned": "ok", "right": "ok"}


def test_a_daemon_child_ends_with_the_run():
    write(
        "mine.py",
        """
        import multiprocessing, time

        forking = multiprocessing.get_context("fork")
        child = forking.Process(target=time.sleep, args=[999], daemon=True)
        child.start()
        open("pid", "w").write(str(child.pid))
        """,
        RIGHT,
    )
    assert_all_pass(results(f"{ON_CPU} --impl mine.py"))
    assert not is_running("pid")
