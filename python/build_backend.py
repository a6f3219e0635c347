"""Lets pip install from a checkout or a git URL, by running scripts/wheel. See PEP 517."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    # An installation by pip must not install the system's packages.
    environment = os.environ | {"BENCH_NO_INSTALL": "1", "BENCH_WHEEL_PYTHON": sys.executable}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["scripts/wheel", folder], env=environment, check=True)
        (wheel,) = Path(folder).iterdir()
        shutil.move(wheel, Path(wheel_directory, wheel.name))
    return wheel.name
