from pathlib import Path

import pytest
from tools import run

PRESS_TAB = """
PATH=$1/bin:$PATH COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDBREAKS=' =:'
source "$1/share/bash-completion/completions/bench"
_bench
printf '%s\\n' "${COMPREPLY[@]}"
"""


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("bench de", "decay devices"),
        ("bench --v", "--version"),
        ("bench decay --lam", "--lambda --lambda-spread"),
        ("bench decay --ou", "--out"),
        ("bench decay --trace --ba", "--batch"),
        ("bench decay --batch ", ""),
        ("bench decay -o ", ""),
        ("bench decay --cache ", "warm cold"),
        ("bench decay --format=js", "json jsonl"),
        ("bench decay --impl tuned,b", "tuned,baseline"),
        ("bench decay --impl tuned,m", "tuned,mine.cu"),
        ("bench decay --device cud", "cuda:0"),
        ("bench decay --device cpu:b", "big"),
        ("bench matmul --transpose ", "nn nt tn tt"),
        ("bench curvature --net ", "ff rnn"),
        ("bench run s", "smoke suite.json"),
        ("bench pick ma", "matmul"),
        ("bench ab --git HEAD s", "smoke spikes suite.json"),
        ("bench bisect a b matmul --tra", "--transpose --transfer"),
        ("bench threshold --fr", "--from"),
        ("bench threshold matmul --sea", "--search"),
        ("bench energy -- ls --fo", ""),
        ("bench nothing --", ""),
    ],
)
def test_tab_offers_what_the_help_lists(prefix, line, offers):
    Path("suite.json").touch()
    Path("mine.cu").touch()
    assert run("bash", "-c", PRESS_TAB, "bash", prefix, line).split() == offers.split()
