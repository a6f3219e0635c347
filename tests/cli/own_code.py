"""What the tests of users' own files share."""

import importlib.util
import shutil
import textwrap
from pathlib import Path

import pytest

from harness import QUICK

SMALL_MATMUL = f"matmul {QUICK} --m 5 --n 7 --k 9"

DOUBLING = """
import numpy as np

def inputs(rows=6, cols=20):
    return {"x": np.random.rand(rows, cols).astype("float32")}

def reference(x):
    return 2 * x

def bench_add(x):
    return x + x
"""


def write(name, *parts):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(textwrap.dedent, parts)))
    return path


def need(*modules):
    """Like `pytest.importorskip`, without the time that importing takes."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            pytest.skip(f"no {module}")


def compiled_suffix(device):
    compiler, suffix = ("c++", ".cpp") if device == "cpu" else ("nvcc", ".cu")
    if not shutil.which(compiler):
        pytest.skip(f"no {compiler}")
    return suffix


def statuses(found):
    return {result["impl"]: result["status"] for result in found}


def assert_all_pass(found):
    assert found
    assert [(each["impl"], each["reason"]) for each in found if each["status"] != "ok"] == []
    assert all(each["verification"]["coverage"] == 1 for each in found)
