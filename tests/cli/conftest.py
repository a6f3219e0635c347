import pytest

from harness import run, strict_json


@pytest.fixture(scope="session")
def has_gpu():
    devices = strict_json(run("devices --format json").stdout)["devices"]
    return any(device["kind"] == "cuda" for device in devices)


@pytest.fixture
def gpu(has_gpu):
    if not has_gpu:
        pytest.skip("no GPU")
    return "cuda:0"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
