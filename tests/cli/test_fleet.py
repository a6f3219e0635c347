"""`fleet`, and how `merge`, `compare` and `report` treat the results of several hosts."""

import csv
import io
import json
from pathlib import Path

import pytest
from browser import CHROMIUM, chromium
from documents import load, result
from test_report import HOSTILE, MEASURE, report

from harness import QUICK, refusal, run, strict_json

SIZES = (8, 16)


def cases(factor=1.0, device="cpu", model=None):
    made = [result(size, size * factor / 1000, device) for size in SIZES]
    for each in made:
        each["device"]["name"] = model or each["device"]["name"]
    return made


def write_node(host, results, path=None, day=1, context=None, **top):
    path = Path(path or f"nodes/{host}.json")
    context = {"host": {"name": host}, "date": f"2026-01-{day:02}T00:00:00Z", **(context or {})}
    document = {"schema_version": 1, "complete": True, "context": context, "results": results}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({**document, **top}))
    return path


def write_fleet(count=8, folder="nodes", **factors):
    """The nodes differ by up to 1%, and those that are named are slower by their factor."""
    return [
        write_node(
            f"node{i}",
            cases(factors.get(f"node{i}", 1 + (i * 7 % 5 - 2) / 400)),
            f"{folder}/node{i}.json",
        )
        for i in range(1, count + 1)
    ]


def fleet(*words, code):
    return strict_json(run("fleet --format json", *words, code=code).stdout)


def hosts_of(items):
    return list(dict.fromkeys(item["host"] for item in items))


def verdicts(items):
    return {(item["host"], item["device"], item["verdict"]) for item in items}


def health_of(host, *messages, complete=True):
    checks = [{"check": "ecc", "condition": "unwell", "message": text} for text in messages]
    device = {"id": "cuda:0", "host": host, "complete": complete, "checks": checks}
    return {"healthy": not messages, "devices": [device]}


def test_slow_nodes_are_named_worst_first_in_every_format():
    files = write_fleet(node3=1.4, node6=2)
    found = fleet("nodes", "-o", "verdicts.json", code=1)
    assert hosts_of(found["outliers"]) == ["node6", "node3"] and not found["passed"]
    last = found["outliers"][-1]
    assert last["ratio"] == pytest.approx(1.4, 0.01) and last["case"].startswith("matmul m=")
    assert load("verdicts.json") == found == fleet(*files, code=1)
    for name in "table", "markdown":
        text = run("fleet nodes --format", name, code=1).stdout
        assert "2 of 8 hosts are slow or faulty" in text and "node6, node3." in text
    rows = list(csv.DictReader(io.StringIO(run("fleet nodes --format csv", code=1).stdout)))
    assert len(rows) == 16 and (rows[0]["host"], rows[0]["verdict"]) == ("node6", "slower")
    assert hosts_of(fleet("nodes", "--tolerance", "50%", code=1)["outliers"]) == ["node6"]
    assert len(fleet("nodes", "--filter", "m=16", code=1)["outliers"]) == 2
    assert "matches no case" in refusal("fleet nodes --filter decay")
    assert "is also the file of" in refusal("fleet nodes -o nodes/node1.json")


def test_an_even_fleet_passes_and_a_fast_node_is_only_pointed_out():
    write_fleet(node2=0.5)
    assert fleet("nodes", "--strict", code=0)["outliers"] == []
    assert "Faster than the rest: node2" in run("fleet nodes").stdout


def test_real_runs_take_their_host_from_the_environment():
    for host in "abc":
        run(f"matmul --size 8 --device cpu {QUICK} -o {host}.json", env={"BENCH_HOST": host})
    found = fleet("a.json", "b.json", "c.json", code=None)
    assert sorted(hosts_of(found["devices"])) == list("abc") and found["cases"][0]["peers"] == 3


def test_a_disturbed_run_is_a_doubt_and_no_outlier():
    write_fleet()
    disturbed = cases(1.5)
    for each in disturbed:
        each["time_s"]["min"] = each["time_s"]["median"] / 1.5
    write_node("node4", disturbed)
    assert verdicts(fleet("nodes", code=0)["doubts"]) == {("node4", "cpu", "unsteady")}
    run("fleet nodes --strict", code=1)


def test_a_lucky_sample_cannot_hide_a_device_that_is_slow_in_each_of_ten_rounds():
    for i, seconds in enumerate([1, 1, 1, 1.4]):
        made = result(8, seconds, rounds=[seconds] * 10)
        made["time_s"]["min"] = 0.9
        write_node(f"node{i}", [made])
    assert hosts_of(fleet("nodes", code=1)["outliers"]) == ["node3"]


@pytest.mark.parametrize(
    ("peers_worst", "gap", "verdict"),
    [(1.6, 1.1, "inconclusive"), (1.6, 1.001, "slower"), (1.01, 1.1, "slower")],
)
def test_an_unsteady_slowdown_that_peers_also_suffer_is_only_a_doubt(peers_worst, gap, verdict):
    for i in range(1, 8):
        write_node(f"node{i}", [result(8, 1, rounds=[1] * 8 + [peers_worst] * 2)])
    write_node("node8", [result(8, 1.4 * gap, rounds=[1.4] + [1.4 * gap] * 9)])
    found = fleet("nodes", code=1 if verdict == "slower" else 0)
    assert verdicts(found["outliers"] + found["doubts"]) == {("node8", "cpu", verdict)}


def test_a_slowdown_within_the_noise_is_inconclusive():
    write_fleet(**{f"node{i}": 1 + i / 20 for i in range(1, 9)})
    assert ("node8", "cpu", "inconclusive") in verdicts(fleet("nodes", code=0)["doubts"])


def test_of_two_files_from_one_host_the_later_counts():
    write_fleet(node3=1.4)
    write_node("node3", cases(), "nodes/again.json", day=2)
    found = fleet("nodes", code=0)
    assert (found["hosts"], found["cases"][0]["peers"]) == (8, 8)
    assert "several from node3" in found["warnings"][0]
    write_node("node3", cases(), "nodes/again.json", context={"date": "2025-01-01T00:00:00Z"})
    assert hosts_of(fleet("nodes", code=1)["outliers"]) == ["node3"]


def test_each_model_is_judged_by_itself():
    write_fleet(4)
    for i, factor in enumerate([3, 3, 4.2]):
        write_node(f"old{i}", cases(factor, model="an old CPU"))
    write_node("lone", cases(9, model="a rare CPU"))
    found = fleet("nodes", code=1)
    assert hosts_of(found["outliers"]) == ["old2"]
    assert found["outliers"][0]["ratio"] == pytest.approx(1.4)
    assert verdicts(found["doubts"]) == {("lone", "cpu", "not-judged")}


def test_other_data_is_another_case():
    for i, digest in enumerate("aaab"):
        made = result(8, 1 if digest == "a" else 5)
        write_node(f"node{i}", [{**made, "data_digests": {"input": digest}}])
    found = fleet("nodes", code=0)
    assert [each["peers"] for each in found["cases"]] == [3, 1]
    assert hosts_of(found["doubts"]) == ["node3"]


def test_different_versions_are_judged_together_and_named():
    for i in range(4):
        write_node(f"node{i}", cases(1 if i else 1.4), context={"version": "2" if i else "1"})
    done = run("fleet nodes", code=1, env={"COLUMNS": "200"})
    assert "version of bench: 1 on node0; 2 on node1, node2, node3" in done.stderr


def test_a_truncated_file_is_named_and_the_rest_are_judged():
    files = write_fleet(node3=1.4)
    files[0].write_text(files[0].read_text()[:200])
    for operands in ["nodes"], files:
        found = fleet(*operands, code=2)
        assert "node1.json" in found["unreadable"][0] and hosts_of(found["outliers"]) == ["node3"]
    assert "node1.json" in refusal("fleet", files[0])


def test_too_few_peers_cannot_pass():
    write_fleet(2)
    assert "too few peers to judge node1, node2" in refusal("fleet nodes")


def test_failed_missing_unfinished_and_absent_hosts():
    write_fleet()
    write_node("node2", cases()[:1])
    assert verdicts(fleet("nodes", code=0)["doubts"]) == {("node2", "cpu", "missing")}
    write_node("node4", [result(size, None) for size in SIZES])
    write_node("node5", [], complete=False)
    Path("hosts.txt").write_text("# rack 1\r\nnode1 it is fine\r\n\r\nnode9\tdrained\r\nnode9\r\n")
    found = fleet("nodes", "--hosts", "hosts.txt", code=1)
    assert [(each["host"], each["verdict"], each["reason"]) for each in found["failures"]] == [
        ("node9", "absent", "it never reported: drained"),
        ("node4", "failed", "wrong answer"),
        ("node4", "failed", "wrong answer"),
        ("node5", "incomplete", "its run was cut short, or only listed"),
    ]
    assert "3 of 9 hosts" in run("fleet nodes --hosts hosts.txt", code=1).stdout
    Path("hosts.txt").write_text("node[1-8]")
    assert "one host on each line" in refusal("fleet nodes --hosts hosts.txt")


def test_each_gpu_of_a_host_is_judged():
    def gpus(*factors):
        return [each for i, factor in enumerate(factors) for each in cases(factor, f"cuda:{i}")]

    alone = write_node("node1", gpus(1, 1, 1.4, 1))
    assert verdicts(fleet(alone, code=1)["outliers"]) == {("node1", "cuda:2", "slower")}
    write_node("node2", gpus(1, 1, 1, 1))
    write_node("node3", gpus(1, 1, 1))
    found = fleet("nodes", code=1)
    assert "device=cuda:2" in found["outliers"][0]["case"]
    assert verdicts(found["doubts"]) == {("node3", "cuda:3", "missing")}


def test_an_unwell_host_fails_even_without_peers_and_after_a_merge():
    well = write_node("node1", cases(), **health_of("node1"))
    assert fleet(well, code=0)["failures"] == []
    unwell = write_node("node2", cases(), **health_of("node2", "2 new ECC errors"))
    run("merge -o all.json", well, unwell)
    for operand in "nodes", "all.json":
        assert verdicts(fleet(operand, code=1)["failures"]) == {("node2", "cuda:0", "unwell")}
        assert "2 new ECC errors" in run("fleet", operand, code=1).stdout
    write_node("node2", cases(), "nodes/repaired.json", day=2, **health_of("node2"))
    run("fleet nodes")
    write_node("node1", cases(), **health_of("node1", complete=False))
    assert verdicts(fleet("nodes", code=1)["failures"]) == {("node1", "cuda:0", "incomplete")}


def test_a_merge_is_judged_as_its_files_are():
    run("merge -o nodes/all.json", *write_fleet(node3=1.4))
    for operand in "nodes/all.json", "nodes":
        found = fleet(operand, code=1)
        assert hosts_of(found["outliers"]) == ["node3"] and found["hosts"] == 8
        assert not any("several" in warning for warning in found["warnings"])


def test_merge_names_the_hosts():
    files = write_fleet(3, node3=1.5)
    lines = [line.split() for line in run("merge", *files).stdout.splitlines()]
    assert ["8", "8", "8", "node3", "cpu", "tuned", "12.0", "ms"] in [line[:8] for line in lines]
    assert "node1" not in run("merge", files[0]).stdout
    names = [row["name"] for row in strict_json(run("merge --format github-action", *files).stdout)]
    assert len(set(names)) == 6 and names[-1].endswith("/host:node3")
    assert "/host:node3" in run("merge --format gbench", *files).stdout


def compared(old, new, *words, code):
    found = strict_json(run("compare --format json", old, new, *words, code=code).stdout)
    return {(each["old_host"], each["host"], each["verdict"]) for each in found["cases"]}


def test_compare_sets_each_host_against_itself():
    run("merge -o old.json", *write_fleet(node5=2))
    run("merge -o new.json", *write_fleet(7, node3=1.4, node5=2))
    assert {each for each in compared("old.json", "new.json", code=1) if each[2] != "same"} == {
        ("node3", "node3", "slower"),
        ("node8", None, "missing"),
    }
    text = run("compare old.json new.json", code=1).stdout
    assert ["node3" in line for line in text.splitlines() if line.endswith("slower")] == [True] * 2
    assert "on node3" in report("old.json", "new.json").sections["comparison"].text()


def test_compare_sets_a_new_host_against_the_typical_old_one():
    old = [write_node(f"runner{i}", cases(factor)) for i, factor in enumerate([1, 0.5, 2])]
    run("merge -o old.json", *old)
    run("merge -o new.json", *write_fleet(2, node2=1.4))
    expected = {("runner0", "node1", "same"), ("runner0", "node2", "slower")}
    assert compared("old.json", "new.json", code=1) == expected
    assert compared(old[0], "new.json", code=1) == expected
    assert "are from runner0" in run("compare old.json nodes/node1.json --strict").stdout


def test_the_report_draws_a_fleet_and_credits_each_host():
    files = write_fleet(node3=1.4)
    run("merge -o all.json", *files)
    for operands in ["all.json"], ["nodes"], files:
        page = report(*operands)
        assert not {"trends", "comparison"} & set(page.sections)
        grid = page.sections["fleet"].all(".fleet")[0].rows()
        assert len(grid) == 10 and grid[2][0] == "node3" and "! +" in grid[2][1]
        summary = page.sections["summary"]
        assert "on node3" in summary.texts("h3")[2] and "11.2 ms" in summary.all("table")[2].text()
    assert "node8" in report("all.json").sections["machine"].all("table")[0].text()


def test_a_grid_of_many_cases_names_each_devices_worst():
    for i in range(3):
        write_node(f"node{i}", [result(m, 2 if (i, m) == (1, 12) else 1) for m in range(1, 13)])
    write_node("node3", [], complete=False)
    part = report("nodes").sections["fleet"]
    assert part.all(".fleet")[0].rows()[2][:3] == ["node1", "matmul m=12 n=12 k=12", "0%"]
    assert "cut short" in report("nodes/node3.json", "--fleet").sections["fleet"].text()


def test_the_report_takes_runs_on_different_days_for_a_series():
    for day in range(1, 8):
        write_node(f"runner{day}", cases(), day=day)
    assert {"fleet", "trends"} & set(report("nodes").sections) == {"trends"}
    assert {"fleet", "trends"} & set(report("nodes", "--fleet").sections) == {"fleet"}
    write_fleet(folder="today")
    assert {"fleet", "trends"} & set(report("today", "--history").sections) == {"trends"}


def test_shards_keep_one_sweep_in_the_report_and_name_their_hosts():
    shards = [write_node(f"node{size}", [result(size, size)]) for size in (1, 2, 3)]
    run("merge -o all.json", *shards)
    page = report("all.json")
    assert "fleet" not in page.sections and len(page.sections["sweeps"].all("figure")) == 1
    assert [row[3] for row in page.sections["summary"].rows()] == [
        "host",
        "node1",
        "node2",
        "node3",
    ]


@pytest.mark.parametrize("host", [HOSTILE, "=$(touch x); `y` | z\x1b[2J"])
def test_a_hosts_name_stays_text(host):
    write_fleet(3)
    write_node(host, cases(2), "nodes/odd.json")
    assert hosts_of(fleet("nodes", code=1)["outliers"]) == [host]
    assert "\x1b" not in run("fleet nodes", code=1).stdout
    assert "<script>" not in run("fleet nodes --format markdown", code=1).stdout
    assert "\n=" not in run("fleet nodes --format csv", code=1).stdout
    page = report("nodes")
    assert not page.root.all("script") and host[:20] in page.sections["fleet"].text()


@pytest.mark.skipif(CHROMIUM is None, reason="no chromium")
def test_a_thousand_nodes_read_well_in_chromium():
    write_fleet(1000, node300=1.4, node7=0.5)
    run("report nodes -o page.html")
    with chromium() as tab:
        tab.open("page.html")
        for width, scheme in (1280, "light"), (360, "dark"):
            tab.show(width, scheme)
            found = tab.evaluate(MEASURE)
            assert found["overflow"] == 0 and found["text"] >= 4.5
        tab.show(1280, "light")
        assert tab.evaluate("document.querySelectorAll('.map i').length") == 1000
        assert tab.evaluate("document.querySelector('#fleet').offsetHeight") < 1500
