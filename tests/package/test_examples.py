"""The installed examples, built as a user's projects are."""

import json
import shutil
from pathlib import Path

import pytest
from tools import BUILD, QUICK, ROOT, results, run

HAS_CUDA = "set(bench_HAS_CUDA 1)" in (BUILD / "package/benchConfig.cmake").read_text()


def configure(prefix, source, folder, *options, code=0):
    places = ("-S", source, "-B", folder, f"-Dbench_ROOT={prefix}")
    return run("cmake", "-G", "Ninja", *places, *options, code=code)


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


@pytest.mark.parametrize(
    "example",
    sorted(ROOT.glob("tests/data/released/*/examples/*")),
    ids=lambda path: f"{path.parts[-3]}-{path.name}",
)
def test_the_examples_of_each_release_build_unchanged(prefix, example):
    if example.name == "cuda" and not (HAS_CUDA and shutil.which("nvcc")):
        pytest.skip("no CUDA toolkit")
    configure(prefix, example, "build")
    run("cmake", "--build", "build")
    (program,) = (path for path in Path("build").glob("bench-*") if path.is_file())
    found = results(program, program.name.removeprefix("bench-"), "--size", "1001")
    assert found and all(each["verification"]["passed"] for each in found)


def test_a_program_records_its_own_commit_and_build_type(prefix, saxpy):
    def measured(program, workload):
        line = (workload, "--size", "8", "--device", "cpu", *QUICK, "--format", "json")
        document = json.loads(run(program, *line))
        return document["context"], document["results"][0]["warning_codes"]

    context, warnings = measured(saxpy, "saxpy")
    assert (context["commit"], context["build_type"]) == (None, "Release")
    assert "unoptimised" not in warnings

    shutil.copytree(prefix / "share/doc/bench/examples/cpu", "mine")
    git = ("git", "-C", "mine", "-c", "user.name=test", "-c", "user.email=test@example.com")
    run(*git, "init")
    run(*git, "add", ".")
    configure(prefix, "mine", "build", "-DCMAKE_BUILD_TYPE=Debug")
    for message in "first", "second":
        run(*git, "commit", "--allow-empty", "--no-gpg-sign", "-m", message)
        run("cmake", "--build", "build")
        context, warnings = measured("build/bench-saxpy", "saxpy")
        assert context["commit"] == run(*git, "rev-parse", "HEAD")[:12]
    assert context["build_type"] == "Debug" and "Release" in context["libraries"]["bench"]
    assert "unoptimised" in warnings
    assert "unoptimised" not in measured("build/bench-saxpy", "matmul")[1]


def test_a_mistake_in_a_description_is_one_line(prefix):
    shutil.copytree(prefix / "share/doc/bench/examples/cpu", "mine")
    source = Path("mine/saxpy.cpp")
    text = source.read_text().replace('= "saxpy"', '= getenv("NAME")')
    source.write_text(text.replace('extent("size"', 'extent(getenv("PARAMETER")'))
    configure(prefix, "mine", "build")
    run("cmake", "--build", "build")
    for name, parameter, cause in [
        ("matmul", "size", "two workloads are called matmul"),
        ("", "size", "a workload cannot be called ''"),
        ("mine", "threads", "two options called --threads"),
        ("mine", "help", "two options called --help"),
        ("mine", "two words", "'two words' of mine cannot be an option"),
    ]:
        names = ("env", f"NAME={name}", f"PARAMETER={parameter}")
        complaint = run(*names, "build/bench-saxpy", "mine", code=2)
        assert cause in complaint and complaint.count("\n") == 1


def test_a_project_without_cxx_is_told_so(prefix):
    Path("CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(x NONE)\nfind_package(bench REQUIRED)\n"
    )
    assert "bench needs C++" in configure(prefix, ".", "build", code=1)
