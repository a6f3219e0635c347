"""PyTorch, Triton, CuPy and JAX; the examples and the peers; and KernelBench's form of problem."""

import subprocess
import sys
from pathlib import Path

import pytest
from own_code import DOUBLING, SMALL_MATMUL, assert_all_pass, need, statuses, write

from harness import PROGRAMS, QUICK, ROOT, SMALL_DECAY, results, run

pytestmark = pytest.mark.usefixtures("python")


def ran(found):
    return [result for result in found if result["status"] != "skipped"]


def test_pytorch_is_recorded_unless_it_waits(device):
    need("torch")
    write(
        "mine.py",
        """
        import numpy as np
        import torch

        def bench_eager(a, b):
            assert isinstance(a, torch.Tensor)
            torch.set_default_dtype(torch.float64)
            return a @ b

        def bench_into(a, b, c):
            assert torch.get_default_dtype() == torch.float32
            torch.mm(a, b, out=c)

        def bench_waits(a, b):
            return a @ b + 0 * a[0, 0].item()

        def bench_annotated(a: np.ndarray, b: "np.ndarray"):
            return np.dot(a.astype("float32"), b)
        """,
    )
    line = f"{SMALL_MATMUL} --device {device} --impl mine.py --transpose nn,tt"
    found = ran(results(f"{line} --transfer none,pinned"))
    assert_all_pass(found)
    on_gpu = {"eager": "graph", "into": "graph", "waits": "stream"}
    on_cpu = dict.fromkeys([*on_gpu, "annotated"], "host")
    assert {each["impl"]: each["timer"] for each in found} == (
        on_cpu if device == "cpu" else on_gpu
    )


def test_every_case_of_a_long_sweep_is_compiled():
    if not hasattr(pytest.importorskip("torch"), "compile"):
        pytest.skip("this PyTorch has no compiler")
    compiled = """
    import torch

    def note(graph, inputs):
        print(tuple(inputs[0].shape), file=open("compiled.txt", "a"))
        return graph

    def bench_compiled(a, b):
        return torch.compile(lambda: a @ b, backend=note, dynamic=False)
    """
    write("mine.py", compiled)
    assert_all_pass(results(f"matmul {QUICK} --size 2:13:1 --device cpu --impl mine.py"))
    assert len(set(Path("compiled.txt").read_text().splitlines())) == 12


def test_cupy_is_recorded(gpu):
    need("cupy")
    write("w.py", DOUBLING, "import cupy", "def bench_into(x, out): cupy.add(x, x, out)")
    found = results(f"w.py {QUICK} --device {gpu}")
    assert_all_pass(found)
    assert [each["timer"] for each in found] == ["graph", "graph"]


def test_jax_is_timed_by_the_host_and_says_so(device):
    need("jax")
    write("w.py", DOUBLING, "import jax", "bench_jit = jax.jit(reference)")
    found = results(f"w.py {QUICK} --device {device} --transfer none,pinned")
    assert_all_pass(found)
    assert {each["timer"] for each in found} == {"host"}
    assert ("host-timed" in found[0]["warning_codes"]) == (device != "cpu")


def test_an_illegal_address_in_triton_loses_no_other_case(gpu):
    need("triton")
    write(
        "mine.py",
        """
        import triton
        import triton.language as tl

        @triton.jit
        def stray(c):
            tl.store(c + 2**40, 1.0)

        def bench_stray(c):
            stray[(1,)](c)

        def bench_right(a, b):
            return a @ b
        """,
    )
    stray, right = results(f"{SMALL_MATMUL} --device {gpu} --impl mine.py", code=4)
    assert "illegal memory access" in stray["reason"]
    assert right["status"] == "ok"


def test_the_softmax_example(device):
    need("torch")
    source = (ROOT / "examples/python/softmax.py").read_text()
    if device == "cpu":  # Triton need not be installed there.
        source = source[: source.index("@triton")].replace("import triton", "#")
    write("softmax.py", source)
    found = results(f"softmax.py {QUICK} --device {device} --rows 7 --cols 5,300")
    assert_all_pass(found)
    assert device == "cpu" or [each["timer"] for each in found] == ["graph"] * 4


def test_the_transformer_example(device):
    need("torch")
    line = f"{QUICK} --device {device} --batch 2 --tokens 16 --heads 2".split()
    found = ran(results("", ROOT / "examples/python/transformer_block.py", *line))
    assert_all_pass(found)
    assert 1e-2 <= found[0]["verification"]["tolerance"] < 3e-2
    assert device == "cpu" or [each["timer"] for each in found] == ["graph"] * 2


KERNELBENCH_PROBLEM = """
    import torch

    class Model(torch.nn.Module):
        def __init__(self, width):
            super().__init__()
            self.layer = torch.nn.Linear(width, 3)

        def forward(self, rows, scale):
            return self.layer(rows) * scale

    def get_inputs():
        return [torch.rand(9, 5), 0.5]

    def get_init_inputs():
        return [5]
"""


def test_a_kernelbench_problem_and_its_solutions(device):
    need("torch")
    write("1_problem.py", KERNELBENCH_PROBLEM)
    solution = KERNELBENCH_PROBLEM.replace("class Model", "class ModelNew").replace("rows", "x")
    write("right.py", solution)
    write("wrong.py", solution.replace("* scale", ""))
    found = results(f"1_problem.py {QUICK} --device {device} --impl all,right.py,wrong.py", code=4)
    assert statuses(found) == {"Model": "ok", "right": "ok", "wrong": "failed"}


@pytest.mark.parametrize(
    ("line", "peer", "modules"),
    [
        ("matmul --size 128 --transpose nn,tt", "matmul_torch", "torch"),
        ("matmul --size 128 --dtype float64", "matmul_torch", "torch"),
        ("matmul --size 128 --transpose nn,tt", "matmul_numpy", "numpy"),
        ("matmul --size 128 --transpose tt", "matmul_triton", "triton"),
        ("matmul --size 128 --transpose tt", "matmul_jax", "jax"),
        (f"{SMALL_DECAY} --observe-every 0,7", "decay_triton", "triton"),
        (f"{SMALL_DECAY} --observe-every 0,7", "decay_numba", "numba"),
        ("spikes --samples 9 --neurons 20 --layout dense", "spikes_torch", "torch"),
        ("spikes --samples 9 --neurons 20 --layout dense", "spikes_triton", "triton"),
        ("precoding --aps 8 --ues 4 --channels 2", "precoding_torch", "torch"),
        ("precoding --aps 8 --ues 4 --channels 2", "precoding_jax", "jax"),
        ("curvature --net ff,rnn --hidden 9 --batch 5 --steps 4", "curvature_torch", "torch"),
        ("cnn --size 67", "cnn_torch:torch", "torch"),
        ("cnn --model mobilenet --size 9 --precision fp16,bf16", "cnn_torch:torch", "torch"),
        ("cnn --size 67", "cnn_onnx", "torch onnx onnxruntime openvino"),
    ],
)
def test_a_peer_is_right(device, line, peer, modules):
    need(*modules.split())
    stem, colon, function = peer.partition(":")
    impl = f"tuned,{ROOT}/peers/{stem}.py{colon}{function}"
    found = ran(results(f"{line} {QUICK} --device {device} --impl", impl))
    if all(each["impl"] == "tuned" for each in found):
        pytest.skip("the peer is for another device")
    assert_all_pass(found)


def test_new_gives_a_peer_as_the_starter_of_a_larger_workload():
    run("new cnn mine.py")
    assert Path("mine.py").read_text() == (ROOT / "peers/cnn_torch.py").read_text()


def test_the_comparison_script_prints_the_lead():
    need("torch")
    words = ["--bench", PROGRAMS / "bench", "--device=cpu", "--rounds=1", "--filter=hidden=64"]
    script = ROOT / "scripts/compare_with_pytorch.py"
    done = subprocess.run([sys.executable, script, *words], capture_output=True, text=True)
    case, ours, theirs, name, lead = done.stdout.splitlines()[-1].strip("| ").split(" | ")
    assert case.startswith("`curvature --net=ff --batch=256 --hidden=64")
    assert (name, ours[-1], theirs[-1]) == ("torch", "s", "s")
    assert float(lead) > 0
