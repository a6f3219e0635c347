import os
import sys

import pytest

from harness import run, strict_json


def pytest_configure(config):
    config.addinivalue_line("markers", "long: takes over ten seconds under the sanitizers")
    config.addinivalue_line("markers", "gpu: needs a GPU")


def pytest_itemcollected(item):
    params = item.callspec.params.values() if hasattr(item, "callspec") else ()
    if "gpu" in item.fixturenames or "cuda" in (each for each in params if isinstance(each, str)):
        item.add_marker("gpu")


@pytest.fixture(scope="session")
def has_gpu():
    devices = strict_json(run("devices --format json").stdout)["devices"]
    return any(device["kind"] == "cuda" for device in devices)


@pytest.fixture(autouse=True)
def skipped_if_it_needs_a_missing_gpu(request):
    if request.node.get_closest_marker("gpu") and not request.getfixturevalue("has_gpu"):
        pytest.skip("no GPU")


@pytest.fixture
def gpu(request):
    assert request.node.get_closest_marker("gpu"), "mark this test, or `-m gpu` will leave it out"
    return "cuda:0"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def with_this_python_and_an_empty_cache(tmp_path_factory):
    os.environ["BENCH_PYTHON"] = sys.executable
    os.environ["BENCH_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """Skips a test of Python files where the program is built with sanitizers."""
    file = tmp_path_factory.mktemp("python") / "empty.py"
    file.touch()
    if "sanitizers" in run(str(file), code=None).stderr:
        pytest.skip("Python cannot load a build with sanitizers")
