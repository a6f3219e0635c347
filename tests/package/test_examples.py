"""The installed examples, built as a user's projects are."""

import json
import shutil
from pathlib import Path

import pytest
from tools import BUILD, QUICK, results, run

HAS_CUDA = "set(bench_HAS_CUDA 1)" in (BUILD / "package/benchConfig.cmake").read_text()


def configure(prefix, source, folder, code=0):
    return run(
        "cmake", "-G", "Ninja", "-S", source, "-B", folder, f"-Dbench_ROOT={prefix}", code=code
    )


def build(prefix, example, folder):
    configure(prefix, prefix / "share/doc/bench/examples" / example, folder)
    run("cmake", "--build", folder)
    return folder


@pytest.fixture(scope="module")
def saxpy(prefix, tmp_path_factory):
    return build(prefix, "cpu", tmp_path_factory.mktemp("cpu")) / "bench-saxpy"


@pytest.fixture(scope="module")
def square(prefix, tmp_path_factory):
    if not HAS_CUDA or not shutil.which("nvcc"):
        pytest.skip("no CUDA toolkit")
    return build(prefix, "cuda", tmp_path_factory.mktemp("cuda")) / "bench-square"


def test_an_own_workload_is_swept_and_checked(saxpy):
    found = results(saxpy, "saxpy", "--size", "1,1001")
    assert [each["params"] for each in found] == [{"size": 1}, {"size": 1001}]
    assert all(each["verification"]["passed"] for each in found)
    assert "--size" in run(saxpy, "saxpy", "--size", "0", code=2)


def test_it_joins_the_other_workloads_and_commands(saxpy, prefix):
    own, built_in = (
        set(run(each, "--help").splitlines()) for each in (saxpy, prefix / "bin/bench")
    )
    assert [line.split()[0] for line in own ^ built_in] == ["saxpy"]

    cases = [{"workload": "saxpy", "size": 100}, {"workload": "matmul", "size": 8}]
    Path("suite.json").write_text(json.dumps({"cases": cases}))
    run(saxpy, "run", "suite.json", "--device", "cpu", *QUICK, "-o", "results.json")
    assert "saxpy" in run(saxpy, "compare", "results.json", "results.json")


@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_the_cuda_example_is_right(square, device):
    if device != "cpu" and f'"{device}"' not in run(square, "devices", "--format", "json"):
        pytest.skip("no GPU")
    (result,) = results(square, "square", "--size", "1001", "--device", device)
    assert result["verification"]["passed"]


def test_a_project_without_cxx_is_told_so(prefix):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(x NONE)\nfind_package(bench REQUIRED)\n"
    )
    assert "bench needs C++" in configure(prefix, ".", "build", code=1)
