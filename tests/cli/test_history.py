"""`history`, `--label`, and the report's trends."""

import json
from pathlib import Path

import pytest
from documents import load, result

from harness import QUICK, refusal, run, strict_json, validate

STEP = [1] * 10 + [1.3] * 10


def write_run(path, day, *results, host="here", cpu="a CPU"):
    context = {
        "host": {"name": host, "cpu": cpu},
        "date": f"2026-{1 + day // 28:02}-{1 + day % 28:02}T00:00:00Z",
        "label": f"v{day}",
    }
    document = {"schema_version": 1, "complete": True, "context": context, "results": results}
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(document))
    return path


def jitter(day):
    return 1 + (day * 7 % 5 - 2) / 500


def write_series(times, case=lambda day, seconds: result(8, seconds), host=lambda day: "here"):
    """The files' names are in the opposite order to their dates."""
    return [
        write_run(
            f"runs/{99 - day}.json", day, case(day, time and time * jitter(day)), host=host(day)
        )
        for day, time in enumerate(times)
    ]


def history(*words):
    return strict_json(run("history --format json", *words).stdout)


def test_a_folder_goes_by_date_and_files_by_their_order():
    files = write_series(STEP)
    (change,) = history("runs")["changes"]
    assert (change["file"], change["label"]) == (files[10], "v10")
    assert change["case"].startswith("matmul m=8") and change["ratio"] == pytest.approx(1.3, 0.01)
    (back,) = history(*reversed(files))["changes"]
    assert (back["file"], back["ratio"]) == (files[9], pytest.approx(1 / 1.3, 0.01))
    assert "+30" in run("history runs").stdout
    assert run("history runs --format csv").stdout.count("\n") == 2
    assert history("runs", "--tolerance", "40%")["changes"] == []


def test_spikes_and_failures_are_no_steps_but_the_latest_are_pointed_out():
    write_series([1, 1, 3, 1, None, 1, 1, 0.5, 1, 1, 2, 2, 1, 1, 1, 1, 1, 1.5])
    found = history("runs")
    assert found["changes"] == [] and [c["label"] for c in found["unconfirmed"]] == ["v17"]
    assert found["series"][0]["failed_runs"] == 1


def test_machines_are_kept_apart():
    write_series(STEP, host=lambda day: "old" if day < 10 else "new")
    assert history("runs")["changes"] == []
    assert len(history("runs", "--machine", "model")["changes"]) == 1
    write_series([1, 2] * 10 + [1, 3] * 10, host=lambda day: "ab"[day % 2])
    assert [(c["host"], c["label"]) for c in history("runs")["changes"]] == [("b", "v21")]


def test_runners_with_random_names_are_one_machine_of_each_model():
    write_series(STEP, host=lambda day: f"runner-{day}")
    assert len(history("runs")["changes"]) == 1
    for day, time in enumerate(STEP):
        write_run(f"runs/{99 - day}.json", day, result(8, time), host=f"r{day}", cpu=f"CPU {time}")
    assert history("runs")["changes"] == []


def test_new_data_starts_a_new_series():
    write_series(
        STEP, lambda day, time: {**result(8, time), "data_digests": {"input": "ab"[day // 10]}}
    )
    found = history("runs")
    assert found["changes"] == [] and "has changed" in found["series"][1]["restart_reason"]


def test_a_bad_file_is_refused_by_name_but_left_out_of_a_folder():
    files = write_series(STEP)
    Path("runs/notes.json").write_text("{")
    done = run("history runs")
    assert "1 step" in done.stdout and "notes.json" in done.stderr
    assert "notes.json" in refusal("history", *files, "runs/notes.json")
    Path("empty").mkdir()
    assert "no .json files" in refusal("history empty")
    assert "matches no case" in refusal("history --filter decay", *files)
    assert "no result has" in refusal("history --by energy", *files)
    assert "too short" in run("history", *files[:5]).stdout


def test_the_report_marks_the_step():
    files = write_series(STEP)
    for operands in ["runs"], files:
        run("report -o page.html", *operands)
        page = Path("page.html").read_text()
        assert "Trends" in page and "% at v10" in page


def test_a_label_is_saved_and_stays_text():
    label = "<b>=1+1 | é"
    run(f"matmul --size 8 --device cpu {QUICK} -o r.json --label", label)
    document = load("r.json")
    validate(document)
    assert document["context"]["label"] == label
    for day, path in enumerate(write_series(STEP)):
        Path(path).write_text(Path(path).read_text().replace(f'"v{day}"', json.dumps(label)))
    assert history("runs")["changes"][0]["label"] == label
    run("report runs -o page.html")
    assert "<b>=1" not in Path("page.html").read_text()
