"""The promises to users: files from a release open whole, and its interface remains."""

import json
import re
import shutil
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import median

import pytest
import released

from harness import DATA, run, strict_json

RELEASES = sorted((DATA / "released").iterdir())

# Sentences for people may be reworded.
PROSE = {"help", "summary"}


def each_file(pattern):
    files = [path for release in RELEASES for path in sorted(release.glob(pattern))]
    return [
        pytest.param(path.parent, path.name, id=f"{path.parent.name}-{path.stem}") for path in files
    ]


def each_expected(part):
    return [
        pytest.param(release, key, value, id=f"{release.name}-{key}")
        for release in RELEASES
        for key, value in json.loads((release / f"expected/{part}.json").read_text()).items()
    ]


# What `bench energy` saves is for scripts, and no command reads it.
RESULT_FILES = [each for each in each_file("*.json") if each.values[1] != "command-energy.json"]

# Any machine can read the files from a GPU, but only one with a GPU can write them again.
FILES_TO_WRITE = [
    pytest.param(*each.values, id=each.id, marks=pytest.mark.gpu)
    if each.values[1].startswith("gpu")
    else each
    for each in each_file("*.json")
]


def enter(release):
    shutil.copytree(release, ".", dirs_exist_ok=True)


def load(name):
    return strict_json(Path(name).read_text())


def assert_kept(old, new, path=""):
    """`new` has all of `old`, and may have more keys."""
    if isinstance(old, dict):
        for key in old.keys() - PROSE:
            assert key in new, f"{path}.{key} is gone"
            assert_kept(old[key], new[key], f"{path}.{key}")
    elif isinstance(old, list):
        # There may be more workloads, parameters and choices, after those that there were.
        assert len(new) >= len(old) if path.startswith("list") else len(new) == len(old), path
        for i, item in enumerate(old):
            assert_kept(item, new[i], f"{path}[{i}]")
    elif isinstance(old, float) or re.fullmatch(r"-?\d+\.\d+(e.\d+)?", str(old)):
        assert float(new) == pytest.approx(float(old), rel=1e-5), path
    else:
        assert new == old, path


@pytest.mark.parametrize(("release", "name"), RESULT_FILES)
def test_a_saved_file_opens_whole(release, name):
    enter(release)
    saved = load(name)
    # JSON Lines are written from what was understood, while JSON passes results on as they stood.
    lines = run("merge --format jsonl", name, code=None).stdout.splitlines()
    understood = [strict_json(line) for line in lines]
    assert_kept(saved["results"], understood)
    for result, original in zip(understood, saved["results"], strict=True):
        assert_kept(original.get("context", saved["context"]), result["context"])
    passed_on = strict_json(run("merge --format json", name, code=None).stdout)
    assert passed_on.get("thermal") == saved.get("thermal")
    if "thermal" in saved:
        assert_kept(saved["fit"], passed_on["fit"])

    run("report -o page.html", name)
    page = Path("page.html").read_text()
    assert ("id='heat'" in page) == ("thermal" in saved)
    assert all(result["workload"] in page for result in saved["results"])


def one_repetition(rows):
    times = {key: median(row[key] for row in rows) for key in ("real_time", "cpu_time")}
    return {
        **rows[0],
        **times,
        "repetitions": 1,
        "iterations": sum(row["iterations"] for row in rows),
    }


@pytest.mark.parametrize(("release", "line", "expected"), each_expected("output"))
def test_a_command_that_reads_them_prints_what_it_did(release, line, expected):
    enter(release)
    found = released.printed(line)
    if "spikes.json" in line:
        # The release let the count of samples overwrite the parameter of that name.
        assert {row["param_samples"] for row in found["data"]} == {"", "2"}
        for row in expected["data"]:
            row["samples"] = row["samples"] if row["status"] == "ok" else ""
    if "gbench" in line:
        # The release wrongly gave each sample as a repetition. A case of one round now has one row.
        # Only the decay cases had rounds, and those are now followed by aggregates.
        rows = []
        for name, group in groupby(expected["data"]["benchmarks"], itemgetter("name")):
            same = list(group)
            rows += same if name.startswith("decay") else [one_repetition(same)]
        expected["data"]["benchmarks"] = rows
        now = found["data"]["benchmarks"]
        found["data"]["benchmarks"] = [row for row in now if row["run_type"] == "iteration"]
    assert_kept(expected, found, line)


@pytest.mark.parametrize(("release", "name"), FILES_TO_WRITE)
def test_a_new_file_has_every_key_of_the_old(release, name):
    stem = Path(name).stem
    if stem in ("dry-run", "merged"):
        enter(release)
        line = (
            "matmul --dry-run --device cpu"
            if stem == "dry-run"
            else "merge shard-1.json shard-2.json"
        )
        new = strict_json(run(line, "--format", "json").stdout)
    else:
        if released.TWO_CORES in released.WRITERS[stem] and "," not in released.TWO_CORES:
            pytest.skip("one CPU")
        new = released.write(stem)
    old = load(release / name)
    if stem in ("heat", "gpu-heat"):
        # Which keys a fit has depends on the temperatures, and heat-fit.json covers those.
        for each in old, *old["thermal"]:
            each.update({key: None for key in ("fit", "cooling", "throughput") if key in each})
    assert not released.key_paths(old) - released.key_paths(new)


@pytest.mark.parametrize(("release", "line", "keys"), each_expected("keys"))
def test_other_output_has_its_keys_and_columns(release, line, keys):
    enter(release)
    with released.sensors():
        assert not set(keys) - released.key_paths(released.printed(line)["data"])


@pytest.mark.parametrize(("release", "command", "flags"), each_expected("flags"))
def test_a_command_has_its_flags(release, command, flags):
    assert flags and not set(flags) - set(released.flags(command))


@pytest.mark.parametrize(("release", "path", "cases"), each_expected("suites"))
def test_a_suite_gives_its_cases(release, path, cases):
    enter(release)
    for old, new in zip(cases, released.suite_cases(path), strict=True):
        assert set(old.split()) <= set(new.split())


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_what_old_files_say_only_in_words_is_understood(release):
    enter(release)

    def understood(name):
        lines = run("merge --format jsonl", name, code=None).stdout.splitlines()
        return [strict_json(line) for line in lines]

    assert {each["skip_cause"] for each in understood("dry-run.json")} == {"dry-run"}
    assert {each["skip_cause"] for each in understood("survey.json")} == {"survey"}
    assert understood("sweep.json")[-1]["skip_cause"] == "impossible"
    assert "few-samples" in understood("stages.json")[0]["warning_codes"]
    assert understood("deadline.json")[0]["deadline"] == {"limit_s": 1, "missed_share": 0}
    assert understood("threshold.json")[0]["context"]["threshold"] == {
        "over": "m",
        "between": "device",
    }
    gpu = understood("gpu.json")[1]
    assert gpu["traffic"]["upload_bytes"] == 2 * 4 * 256**2
    assert gpu["choices"]["chosen"] == gpu["metrics"]["choices"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_resuming_an_old_file_loses_nothing(release):
    enter(release)
    Path("suite.json").write_text('{"cases": [{"workload": "matmul", "size": 3}]}')
    before = load("energy.json")["results"]
    run("run suite.json --device cpu --reps 1 --resume -o energy.json")
    assert_kept(before, load("energy.json")["results"][1:])
