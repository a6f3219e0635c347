"""Which GPUs a build is for, with stand-ins for nvidia-smi and nvcc."""

import os
import subprocess
from pathlib import Path

import pytest

MODULE = Path(__file__).resolve().parents[2] / "cmake/CudaArchitectures.cmake"
ALL = "75-real;80-real;90"


@pytest.mark.parametrize(
    ("cards", "listing", "expected"),
    [
        ("present", "echo 7.5", "75"),
        ("present", "echo 9.0; echo 8.6; echo 9.0", "90;86"),
        ("present", "echo 12.0", "100"),
        ("present", "echo 'Failed to initialize NVML 580.1'; exit 9", ALL),
        (
            "present",
            "echo 6.1",
            f"compute capability 6.1; use an older toolkit, or only the CPU\n-- {ALL}",
        ),
        ("all", "echo 7.5", ALL),
    ],
)
def test_a_build_is_for_the_cards_that_are_present(tmp_path, cards, listing, expected):
    for name, script in ("nvidia-smi", listing), ("nvcc", "echo sm_100 sm_75 sm_80 sm_86 sm_90"):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "choose.cmake").write_text(
        f'cmake_minimum_required(VERSION 3.25)\ninclude("{MODULE}")\n'
        f'bench_cuda_architectures(chosen {cards} nvcc)\nmessage(STATUS "${{chosen}}")\n'
    )
    said = subprocess.check_output(
        ["cmake", "-P", tmp_path / "choose.cmake"],
        env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"},
        text=True,
    )
    assert said.endswith(f" {expected}\n")
