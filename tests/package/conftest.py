"""Packages the build in BENCH_BUILD_DIR, and unpacks it where it was never meant to be."""

import pytest
from tools import BUILD, ROOT, run


@pytest.fixture(scope="session")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("env", f"BENCH_BUILD_DIR={BUILD}", ROOT / "scripts/deb", folder)
    (package,) = folder.iterdir()
    return package


@pytest.fixture(scope="session")
def prefix(deb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with space")
    run("dpkg-deb", "--extract", deb, folder)
    return folder / "usr"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCH_CACHE_DIR", str(tmp_path / "cache"))
