"""The wheel, as pip builds and installs it."""

import sys
from pathlib import Path

from tools import BUILD, ROOT, results, run

WORKLOAD = """
import sys
import numpy as np

def inputs():
    assert sys.prefix.endswith("an environment")
    return {"x": np.ones(9)}

def reference(x):
    return x + 1

bench_same = reference
"""


def test_it_runs_built_in_and_python_workloads_with_its_environments_python():
    pip = (sys.executable, "-m", "pip")
    run(
        "env", f"BENCH_BUILD_DIR={BUILD}", *pip, "wheel", "--no-build-isolation", "--no-index", ROOT
    )
    (wheel,) = Path().glob("bench-*-py3-none-linux_*.whl")
    programs = Path("an environment/bin").resolve()
    run(sys.executable, "-m", "venv", "--system-site-packages", programs.parent)
    run(programs / "python", "-m", "pip", "install", "--no-index", wheel)

    Path("w.py").write_text(WORKLOAD)
    for words in ("decay", "--batch", "2", "--steps", "9"), ("w.py",):
        (result,) = results(
            "env", "-u", "BENCH_PYTHON", programs / "bench", *words, "--device", "cpu"
        )
        assert result["verification"]["passed"]
    (program,) = programs.parent.glob("lib/*/site-packages/bench_program/bin/bench")
    assert f"{program.parent}/../lib/libdnnl" in run("ldd", program)
