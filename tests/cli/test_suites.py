"""`run`, `merge`, rounds and the exports."""

import json
import signal
from pathlib import Path

import pytest
from documents import load, result, save

from harness import QUICK, refusal, results, run, started, strict_json, wait_until

BRIEF = {"device": "cpu", "warmup": 1, "reps": 3}


def suite(*cases, path="suite.json", **defaults):
    Path(path).write_text(json.dumps({"defaults": {**BRIEF, **defaults}, "cases": cases}))
    return path


def matmul(size, **options):
    return {"workload": "matmul", "params": {"size": size}, **options}


def sizes(found):
    return [r["params"]["m"] for r in found]


def test_a_suite_may_be_written_loosely():
    text = """\ufeff// A comment.\r
    {"defaults": {"params": {"k": "3", "steps": 2}, "max-time": 0.01, "device": ["cpu"]},\r
     "cases": [{"workload": "matmul", /* another */ "params": {"size": ["4:8:x2", 16.0]}},\r
               {"workload": "matmul", "size": 4},\r
               {"workload": "decay", "batch": 1, "rows": 1, "cols": 1, "no_verify": true}]}"""
    Path("suite.json").write_text(text, encoding="utf-8")
    *products, decay = results("run suite.json")
    assert [(r["params"]["m"], r["params"]["k"]) for r in products] == [(4, 3), (8, 3), (16, 3)]
    assert (decay["params"]["steps"], decay["verification"]["passed"]) == (2, None)


def test_the_command_line_overrides_the_case_which_overrides_the_defaults():
    suite(matmul(4), matmul(5, seed=2), matmul(6, seed=None), seed=1, format="jsonl")
    assert [r["settings"]["seed"] for r in results("run suite.json")] == [1, 2, 0]
    lines = run("run suite.json --seed 3").stdout.splitlines()
    assert [strict_json(line)["settings"]["seed"] for line in lines] == [3, 3, 3]


def test_paths_start_from_the_suites_folder():
    Path("folder").mkdir()
    run(f"matmul --size 7 {QUICK} --save-input folder/in.npz")
    suite({"workload": "matmul", "input": "in.npz"}, path="folder/suite.json")
    assert sizes(results("run folder/suite.json")) == [7]
    assert "also the file of" in refusal("run folder/suite.json -o folder/in.npz")
    assert "also the file of" in refusal("run folder/suite.json -o folder/suite.json")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"case": []}', "did you mean 'cases'?"),
        ('{"cases": []}', "no cases"),
        ('{"cases": [3]}', "cases[0] is 3"),
        ('{"cases": [{}]}', "'workload' is missing"),
        ('{"cases": [{"worklaod": "matmul"}]}', "did you mean 'workload'?"),
        ('{"cases": [{"workload": "matmull"}]}', "did you mean 'matmul'?"),
        ('{"cases": [{"workload": "matmul", "devcie": "cpu"}]}', "did you mean 'device'?"),
        ('{"cases": [{"workload": "matmul", "params": {"sise": 1}}]}', "did you mean 'size'?"),
        ('{"cases": [{"workload": "matmul", "params": {"reps": 1}}]}', "goes beside 'params'"),
        ('{"cases": [{"workload": "matmul", "size": 1, "size": 2}]}', "given twice"),
        ('{"cases": [{"workload": "matmul", "reps": [1, 2]}]}', "one value"),
        ('{"cases": [{"workload": "matmul", "no_verify": 1}]}', "true or false"),
        ('{"cases": [{"workload": "matmul", "format": "csv"}]}', "goes in 'defaults'"),
        ('{"cases": [{"workload": "matmul"},]}', "line 1, column 35"),
        (json.dumps({"cases": [matmul(1), matmul(1, deadline=1)]}), "already in the suite"),
        ('{"defaults": {"rep": 1}, "cases": [{"workload": "matmul"}]}', "did you mean 'reps'?"),
        (json.dumps({"cases": [matmul(1, device="cuda:99"), matmul(0)]}), "case 2: --size: 0"),
    ],
)
def test_a_bad_suite_is_refused_before_anything_runs(text, cause):
    Path("suite.json").write_text(text)
    message = refusal("run suite.json")
    assert "suite.json" in message and cause in message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run smok", "did you mean 'smoke'?"),
        ("run", "SUITE is missing"),
        ("run smoke --filter nothing", "matches no case"),
        ("run smoke --shard 0/2", "from 1 to 2"),
        ("run smoke --shard 2", "not I/N"),
        ("run smoke --resume", "-o FILE"),
        ("list --format gbench", "choose from"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    assert cause in refusal(line)


def test_the_installed_suites_have_their_cases():
    def planned(name):
        return [r["params"] for r in results(f"run {name} --device cpu --dry-run")]

    grids = {(p["batch"], p["steps"], p["hidden"]) for p in planned("hessianfree")}
    hidden = [1, *range(64, 513, 64)]
    feed_forward = {(batch, None, h) for batch in (256, 512, 768, 1024) for h in hidden}
    recurrent = {(1024, steps, h) for steps in (1, 8, 16, 24, 32) for h in (1, 32, 64, 96, 128)}
    assert grids == feed_forward | recurrent
    cells = [(p["aps"], p["ues"]) for p in planned("precoding")]
    assert (cells[0], cells[-1]) == ((24, 4), (128, 32))
    workloads = {w["name"] for w in strict_json(run("list --format json").stdout)["workloads"]}
    for name in "smoke", "headline":
        assert {r["workload"] for r in results(f"run {name} --dry-run")} == workloads


def test_a_filter_matches_whole_values():
    suite(matmul("16,160"), {"workload": "decay"})
    assert sizes(results("run suite.json --dry-run --filter mat")) == [16, 160]
    assert sizes(results("run suite.json --dry-run --filter", "m=16 matmul")) == [16]


def test_rounds_are_interleaved_in_fresh_processes():
    suite({"workload": "rigged", "fault": "chatters", "steps": "3,4"}, rounds=3)
    done = run("run suite.json --format json", program="bench-rigged")
    workers = [line.split()[-1] for line in done.stderr.splitlines() if "chatter" in line]
    assert workers[::2] == workers[1::2] and len(set(workers)) == 3
    for found in strict_json(done.stdout)["results"]:
        time = found["time_s"]
        assert (time["count"], time["median"]) == (9, sorted(time["rounds"])[1])


def test_resume_keeps_what_was_finished_before_ctrl_c():
    suite({"workload": "rigged", "fault": "none,hangs"})
    with started("run suite.json -o r.json", program="bench-rigged") as process:
        wait_until(Path("r.json").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    (first,) = load("r.json")["results"]
    suite({"workload": "rigged", "fault": "sleeps,none"})
    run("run suite.json -o r.json --resume", program="bench-rigged")
    document = load("r.json")
    assert document["complete"] and len(document["results"]) == 2
    assert document["results"][1] == first


def test_resume_adds_rounds_and_loses_nothing():
    run("run", suite(matmul("4,5")), *["-o", "r.json", "--resume", "--rounds", "2"])
    before = load("r.json")["results"]
    run("run", suite(matmul(5)), *["-o", "r.json", "--resume", "--rounds", "3"])
    five, four = load("r.json")["results"]
    assert four == before[0]
    assert five["time_s"]["rounds"][:-1] == before[1]["time_s"]["rounds"]
    assert "holds the whole suite" in refusal("run suite.json -o r.json --resume --shard 1/2")
    Path("r.json").write_text("notes")
    assert "not valid JSON" in refusal("run suite.json -o r.json --resume")
    assert Path("r.json").read_text() == "notes"


def test_resume_keeps_a_case_from_a_release_with_other_parameters():
    save("r.json", result(8, 1))
    run("run", suite(matmul(8)), *["-o", "r.json", "--resume"])
    assert sizes(load("r.json")["results"]) == [8, 8]


def test_resume_keeps_a_result_until_it_is_replaced_and_a_gap_until_it_is_filled():
    suite({"workload": "rigged", "fault": "none,sleeps"})
    run("run suite.json -o r.json --no-verify", program="bench-rigged")
    suite({"workload": "rigged", "fault": "none,hangs,sleeps"})
    with started("run suite.json -o r.json --resume", program="bench-rigged") as process:
        wait_until(lambda: not load("r.json")["complete"])
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert [r["verification"]["passed"] for r in load("r.json")["results"]] == [True, None]
    run("run suite.json -o r.json --resume --filter fault=none", program="bench-rigged")
    assert not load("r.json")["complete"]


@pytest.fixture
def shards():
    suite(matmul("1:5", impl="baseline,tuned"))
    for shard in 1, 2, 3:
        run(f"run suite.json --shard {shard}/3 -o {shard}.json")
        document = load(f"{shard}.json")
        document["context"]["host"]["name"] = f"node{shard}"
        document["results"][0]["from_a_later_release"] = True
        Path(f"{shard}.json").write_text(json.dumps(document))


def test_shards_merge_into_the_whole_with_their_machines(shards):
    run("merge 3.json 1.json 2.json -o all.json")
    merged = load("all.json")
    assert merged["complete"] and merged["results"][0]["from_a_later_release"]
    hosts = {(r["params"]["m"], r["context"]["host"]["name"]) for r in merged["results"]}
    assert hosts == {(1, "node1"), (2, "node2"), (3, "node3"), (4, "node1"), (5, "node2")}
    assert len(merged["results"]) == 10
    assert "node3" in run("merge all.json --format csv").stdout


def test_merge_names_missing_and_doubled_shards(shards):
    assert "shard 2/3 is missing" in refusal("merge 1.json 3.json -o some.json")
    assert not load("some.json")["complete"]
    run("merge some.json 2.json -o all.json")
    assert load("all.json")["complete"] and len(load("all.json")["results"]) == 10
    assert "shard 2/3 is doubled" in refusal("merge 1.json 2.json 2.json 3.json -o twice.json")
    assert "a run is doubled" in refusal("merge all.json 2.json -o twice.json")
    assert not Path("twice.json").exists()
    run("run", suite(matmul(9)), *["--shard", "2/3", "-o", "empty.json"])
    assert "different sets of cases" in refusal("merge 1.json empty.json 3.json -o x.json")


def test_a_shard_is_tied_to_its_cases(shards):
    run("merge 1.json 2.json 3.json -o all.json")
    assert "holds only shard 1/3" in refusal("compare all.json 1.json")
    run("compare 1.json 1.json")
    assert "10 of 10" in run("run suite.json --resume -o all.json").stderr
    assert "other cases" in refusal("run suite.json --shard 1/3 --resume -o 1.json --seed 4")
    run("run suite.json --shard 1/3 -o 1.json --seed 4")
    assert "different sets of cases" in refusal("merge 1.json 2.json 3.json -o x.json")


def test_merge_notices_a_repeated_or_unfinished_run():
    save("a.json", result(8, 1))
    assert "doubled" in refusal("merge a.json a.json -o x.json")
    assert "b.json is incomplete" in refusal(
        "merge a.json -o x.json", save("b.json", complete=False)
    )


def test_exports_leave_out_failed_cases():
    line = f"rigged --fault none,wrong --steps 7 --device cpu {QUICK} -o r.json --format"
    rows = strict_json(run(line, "gbench", code=4).stdout)["benchmarks"]
    time = load("r.json")["results"][0]["time_s"]
    assert [row["real_time"] for row in rows] == pytest.approx([time["median"] * 1e9])
    assert {(row["time_unit"], row["cpu_time"] > 0) for row in rows} == {("ns", True)}
    (row,) = strict_json(run("merge r.json --format github-action").stdout)
    assert row["name"] == rows[0]["name"] and "/fault:none/device:cpu/" in row["name"]
    assert (row["value"], row["unit"]) == (pytest.approx(time["median"] * 1e9), "ns")
    assert row["range"].startswith("± ")
    rows = strict_json(run(line, "gbench", "--rounds", 2, code=4).stdout)["benchmarks"]
    assert [row["run_type"] for row in rows] == ["iteration"] * 2 + ["aggregate"] * 4


def test_every_commands_help_fits_the_page():
    commands = (
        "run",
        "merge",
        "compare",
        "ab",
        "bisect",
        "history",
        "fleet",
        "threshold",
        "energy",
        "thermal",
    )
    for line in [*commands, "check decay", "threshold decay", "pick decay", "thermal decay"]:
        text = run(line, "--help").stdout
        assert f"bench {line} [OPTIONS]" in text and max(map(len, text.splitlines())) <= 100


def test_a_suite_in_another_encoding_is_refused_only_where_that_matters():
    suite = '// café\n{"description": "café", "cases": [{"workload": "matmul", "input": %s}]}'
    Path("suite.json").write_text(suite % "null", encoding="latin-1")
    run("run suite.json --dry-run")
    Path("suite.json").write_text(suite % '"café.npz"', encoding="latin-1")
    assert "cases[0].input" in (complaint := refusal("run suite.json")) and "UTF-8" in complaint
