"""The HTML report, and text from files in every format for people."""

import csv
import io
import itertools
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from browser import CHROMIUM, chromium
from documents import load, result, save

from harness import DATA, refusal, run

HOSTILE = "</title></svg><script>alert(1)</script><img src=x onerror='a\"b'>&amp;|é"
LONG_DECAY = "decay --batch 1 --rows 2 --cols 3 --steps 600"
ONE_THREAD = "--device cpu --threads 1 --warmup 1 --reps 6"


class Element:
    def __init__(self, name, attributes):
        self.name, self.attributes, self.children = name, dict(attributes), []

    def walk(self):
        yield self
        for child in self.children:
            if isinstance(child, Element):
                yield from child.walk()

    def all(self, wanted):
        """By name, or by ".class"."""
        return [
            element
            for element in self.walk()
            if wanted == element.name
            or wanted in ["." + word for word in element.attributes.get("class", "").split()]
        ]

    def texts(self, wanted):
        return [element.text() for element in self.all(wanted)]

    def text(self):
        parts = [child if isinstance(child, str) else child.text() for child in self.children]
        return " ".join(" ".join(parts).split())

    def rows(self):
        return [row.texts("th") + row.texts("td") for row in self.all("tr")]


class Page(HTMLParser):
    """Fails unless every element is closed in order, and no place or figure is NaN."""

    def __init__(self, path):
        super().__init__()
        self.open = [Element("", [])]
        text = Path(path).read_text(encoding="utf-8")
        assert not re.search(r"(?<![a-km-z])(nan|inf)(?![a-z])", text)
        self.feed(text)
        (self.root,) = self.open
        self.sections = {part.attributes["id"]: part for part in self.root.all("section")}

    def handle_starttag(self, tag, attrs):
        self.open[-1].children.append(element := Element(tag, attrs))
        if tag != "meta":
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().name == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


def report(*files):
    done = run("report -o page.html", *files)
    assert not done.stdout and not done.stderr
    return Page("page.html")


def timed(size, seconds, device="cpu", **more):
    made = result(size, seconds, device, **more)
    made["time_s"]["ci95"] = [0.99 * seconds, 1.01 * seconds]
    return {**made, "work": {"flops": 2 * size**3, "bytes": 12 * size**2}}


def sweep(device):
    seconds = (lambda n: n**3 / 1e9) if device == "cpu" else (lambda n: 64**3 / 1e9)
    return [timed(size, seconds(size), device) for size in (16, 32, 64, 128, 256)]


def with_energy(made, joules):
    used = {"per_run_j": joules, "uncertainty_j": joules / 50, "mean_power_w": 80}
    return {
        **made,
        "energy": {**used, "domains": {"package-0": used, "dram-0": {"reason": "shut"}}},
    }


def places(element):
    return [
        tuple(map(float, re.findall(r"[\d.]+", marker.attributes["d"])[:2]))
        for marker in element.all(".marker")
    ]


def plot(figure):
    return figure.all("svg")[-1]


def everything(path, text="text"):
    """A file with something for every section, and `text` wherever a file can have any."""
    run("thermal -o heat.json --fit", DATA / "h100_matmul.csv")
    results = []
    for layout, device, density in itertools.product((text, "b"), ("cpu", "cuda:0"), (0.1, 0.2)):
        made = with_energy(timed(64, density, device, workload=text), density)
        made["params"] = {text: text, "layout": layout, "density": density}
        made["device"] = {**made["device"], "id": device + text, "name": text}
        made["stages"] = {text: made["time_s"], "b": made["time_s"]}
        made["metrics"] = {"storage_bytes": 1000 * density, "trace": [1, 2, None, 1]}
        made["energy"]["domains"][text] = {"reason": text}
        made["bound"] = {"by": "memory", "floor_s": 0.05, "share": 0.5, "fits_cache": False}
        results.append({**made, "warnings": [f"{text}: {text}"]})
    results.append({**result(1, None), "reason": text})
    ceilings = {"copy_bytes_per_s": 1e10, "fp32_flops_per_s": 1e11}
    context = {
        **dict.fromkeys(("version", "commit", "compiler", "date"), text),
        "host": dict.fromkeys(("name", "os", "cpu", "simd"), text),
        "command": [text, text],
        "libraries": {text: text},
        "devices": [{**results[2]["device"], "driver": text, "ceilings": ceilings}],
    }
    thermal = [{**load("heat.json")["thermal"][0], "device": text, "sensor": text}]
    document = {**load(save(path, *results)), "context": context, "thermal": thermal}
    Path(path).write_text(json.dumps(document))
    return path


def test_it_shows_only_what_the_files_hold():
    assert list(report(save("none.json")).sections) == ["machine"]
    page = report(save("one.json", timed(64, 1e-3), complete=False))
    assert list(page.sections) == ["machine", "summary", "samples"]
    assert [link.attributes["href"][1:] for link in page.root.all("a")] == list(page.sections)
    assert "one.json is incomplete" in page.sections["machine"].text()
    titles, cells = page.sections["summary"].rows()
    assert dict(zip(titles, cells, strict=True)).items() >= {
        ("median", "1.00 ms"),
        ("95% interval", "±1.0%"),
        ("arithmetic", "524 MFLOP/s"),
        ("check", "unchecked"),
    }


def test_measured_files_are_drawn():
    run(f"{LONG_DECAY} {ONE_THREAD} --trace --impl baseline,tuned -o trace.json")
    run("spikes --memory --samples 1 --steps 50 --density 0.01:0.05:0.01 -o memory.json")
    run(f"precoding --aps 4 --ues 2 --channels 1 {ONE_THREAD} -o stages.json")
    run("thermal -o heat.json --limit 50 --window 47.05:67 --fit", DATA / "h100_matmul.csv")
    parts = report("trace.json", "memory.json", "stages.json", "heat.json").sections
    assert list(parts) == ["machine", "summary", "stages", "samples", "storage", "trace", "heat"]
    assert parts["summary"].texts(".totals")[0].startswith("3 timed")
    assert parts["trace"].texts("figcaption") == [
        f"{which} steps: cpu baseline, and 1 more alike" for which in ("First 100", "All 600")
    ]
    assert parts["storage"].texts(".legend") == ["dense coo events bits"]
    assert "1%: 25.0 kB" in parts["storage"].texts("title")
    stages = parts["stages"].all(".legend")[0].texts("span")
    assert [stage.split()[0] for stage in stages] == list(
        load("stages.json")["results"][0]["stages"]
    )

    # The fit is the one that was saved, over its window and with its limit.
    assert parts["heat"].rows()[1][:4] == ["falling", "59.1 ±1.8", "-18.7 ±1.8", "0.442 ±0.068"]
    assert parts["heat"].texts(".legend")[0] == "samples fit fit with two τ"
    assert "limit, 50 °C" in parts["heat"].texts("text")


def test_a_sweep_in_two_files_gives_one_chart_and_the_crossover():
    parts = report(save("gpu.json", *sweep("cuda:0")), save("cpu.json", *sweep("cpu"))).sections
    assert "comparison" not in parts
    (figure,) = parts["sweeps"].all("figure")
    assert figure.texts(".legend") == ["cuda:0 cpu"]
    assert len(figure.all(".intervals")) == 2
    gpu, cpu = places(plot(figure).all(".look0")[0]), places(plot(figure).all(".look1")[0])
    assert cpu[2] == gpu[2] and len({y for _, y in gpu}) == 1
    # A power law is straight on logarithmic axes.
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(cpu)]
    assert steps[0][1] < 0 and all(step == pytest.approx(steps[0], abs=0.3) for step in steps)
    assert parts["winners"].rows() == [
        ["cuda:0 wins from", "size=16", "32", "64", "128", "256"],
        ["128", "cpu 64x", "cpu 8.0x", "tie", "cuda:0 8.0x", "cuda:0 64x"],
    ]


def test_each_axis_has_charts_whose_series_differ_in_shape():
    cases = itertools.product((1, 2), range(1, 4), range(1, 8))
    results = [timed(m, m * n * k, n=n, k=k) for m, n, k in cases]
    figures = report(save("r.json", *results)).sections["sweeps"].all("figure")
    assert {figure.texts("figcaption")[0][13] for figure in figures} == set("mnk")
    assert sum(len(places(plot(figure))) for figure in figures) == 3 * len(results)
    for figure in figures:
        keys = figure.all(".legend")[0].all(".marker")
        assert len({key.attributes["d"] for key in keys}) == len(keys) > 1


def test_two_models_with_one_id_stay_apart():
    other = [{**made, "device": {**made["device"], "name": "newer"}} for made in sweep("cuda:0")]
    parts = report(save("r.json", *sweep("cuda:0"), *other)).sections
    assert parts["sweeps"].texts(".legend") == ["cuda:0 (a GPU) cuda:0 (newer)"]


def test_two_runs_are_compared_with_the_worst_first():
    def rounds(size, seconds):
        return timed(size, seconds, rounds=[seconds * (1 + i / 1000) for i in range(-3, 4)])

    save("old.json", *(rounds(size, 1) for size in range(1, 6)))
    save("new.json", rounds(1, 1), rounds(2, 0.5), rounds(3, 1.2), result(4, None), host="there")
    part = report("old.json", "new.json").sections["comparison"]
    assert run("compare old.json new.json", code=1).stdout.splitlines()[-1] in part.texts("p")
    assert "host was here and is there" in part.text()
    verdicts = [row.children[2].text().split()[0] for row in part.all(".row")[1:]]
    assert verdicts == ["failed", "slower", "faster", "same", "missing"]
    assert "slower +20% 1.00 s → 1.20 s" in part.text()
    slower, faster, same = (float(svg.attributes["x"][:-1]) for svg in part.all("svg")[2::2])
    assert faster < same < slower
    lenient = report("old.json", "new.json", "--tolerance", "30%").sections["comparison"]
    assert "slower +" not in lenient.text()
    among = report("old.json", save("other.json", rounds(1, 1)), "new.json").sections["comparison"]
    assert among.texts("h3") == ["new.json against old.json"]


def test_energy_that_is_unknown_is_not_zero():
    results = [with_energy(made, 2) for made in sweep("cpu")]
    results += [with_energy(made, 1) for made in sweep("cuda:0")]
    assert "by energy" in report(save("r.json", *results)).sections["winners"].text()
    results[0]["energy"] = {"domains": {"package-0": {"reason": "no permission"}}}
    parts = report(save("r.json", *results)).sections
    assert "by energy" not in parts["winners"].text()
    figures = [row.children[2].text() for row in parts["energy"].all(".row")[1:3]]
    assert figures == ["unknown", "2.00 J at 80.0 W package-0"]
    assert "package-0 is unknown: no permission" in parts["energy"].texts("p")
    assert len(places(plot(parts["energy"].all("figure")[0]))) == 9


def test_a_case_at_its_ceiling_lies_on_the_roof():
    document = load(save("r.json", timed(600, 2 * 600**3 / 1e11)))
    ceilings = {"copy_bytes_per_s": 1e10, "read_bytes_per_s": 2e10, "fp32_flops_per_s": 1e11}
    document["context"]["devices"] = [{"id": "cpu", "kind": "cpu", "ceilings": ceilings}]
    document["results"][0]["bound"] = {"by": "arithmetic", "floor_s": 4.32e-3, "share": 1}
    Path("r.json").write_text(json.dumps(document))
    part = report("r.json").sections["roofline"]
    assert part.rows() == [["ceilings of", "memory", "FP32"], ["cpu", "20.0 GB/s", "100 GFLOP/s"]]
    ((_, height),) = places(plot(part.all("figure")[0]))
    level = re.compile(rf"M[\d.]+ {height}L[\d.]+ {height}")
    assert any(level.fullmatch(path.attributes["d"]) for path in part.all("path"))
    assert "100% , bound by arithmetic" in part.text()


def test_extreme_figures_are_drawn_and_long_lists_are_cut():
    odd = [timed(size, time) for size, time in ((1, 0), (2, 1e-300), (3, 1e99))]
    odd += [timed(1, time, workload="other", x=x) for x, time in ((-1e308, 1e-99), (1e308, 1e99))]
    for made in odd:
        made["stages"] = {"all": made["time_s"]}
        made["metrics"] = {"trace": [None, 1e308, -1e308], "storage_bytes": "many"}
    assert len(report(save("odd.json", *odd)).sections["stages"].all(".row")) == 5
    summary = report(save("r.json", *(result(n, None) for n in range(2001)))).sections["summary"]
    assert "Only the first 2000 of 2001 are shown." in summary.texts("p")
    assert "failed: wrong answer (m=0 n=0 k=0 cpu tuned, and 2000 more)" in summary.texts("p")


def test_text_stays_text_in_html():
    plain = report(everything("a.json", "t" * len(HOSTILE)), "a.json")
    name = everything("<b>&\udcff.json", HOSTILE)
    page = report(name, name)
    assert len(page.sections) == 12
    assert [(e.name, list(e.attributes)) for e in page.root.walk()] == [
        (e.name, list(e.attributes)) for e in plain.root.walk()
    ]
    assert all(HOSTILE in part.text() for part in page.sections.values())
    assert page.root.texts("title")[0] == "bench report: <b>&\ufffd.json and 1 other"


def test_text_stays_text_in_markdown_and_csv():
    def printed(text, format_name):
        save("r.json", {**result(1, None, workload=text, x=text, y=-1e-7), "reason": text})
        return run("merge r.json --format", format_name).stdout

    for text in "=1+1", "+A1", "-2+3", "@SUM(A1)", " \t=cmd|' /c calc'!A0":
        (row,) = csv.DictReader(io.StringIO(printed(text, "csv")))
        assert (row["workload"], row["x"], row["y"]) == ("'" + text, "'" + text, "-1e-07")
    (row,) = csv.DictReader(io.StringIO(printed('a,"b"\nc', "csv")))
    assert row["reason"] == 'a,"b"\nc'
    assert '"a;=1"' in printed("a;=1", "csv")
    for text, escaped in {
        "a|b\n# <i>[c](d)$x$": r"a\|b?\# \<i\>\[c\](d)\$x\$",
        "- item": r"\- item",
        "    12. item": r"12\. item",
        "www.a.test file://b": r"www\.a.test file:/\/b",
        "a\u202eb\x9bc": "a?b?c",
    }.items():
        assert printed(text, "markdown").startswith(escaped + ":")


def test_bad_input_is_refused_and_nothing_is_lost():
    Path("page.html").write_text("kept")
    Path("link").symlink_to(save("r.json", timed(1, 1)))
    Path("cut.json").write_text(Path("r.json").read_text()[:-9])
    document = load(everything("heat.json"))
    document["thermal"][0]["fit"]["tau_s"] = 0
    Path("heat.json").write_text(json.dumps(document))
    for line, cause in {
        "report r.json": "-o report.html",
        "report -o page.html": "FILE... is missing",
        "report r.json -o link": "also the file of results r.json",
        "report -o r.json link": "the name of a result file",
        "report r.json -o nowhere/page.html": "nowhere/page.html",
        "report r.json absent.json -o page.html": "cannot read absent.json",
        "report r.json cut.json -o page.html": "cut.json: it is truncated",
        "report heat.json -o page.html": "heat.json: thermal[0].fit.tau_s is 0",
    }.items():
        assert cause in refusal(line)
    assert Path("page.html").read_text() == "kept" and load("r.json")["results"]


# For each visible piece of text: its contrast with the page, its height, and whether it sticks out.
MEASURE = """(() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => (v / 255) ** 2.2)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
  const page = light(getComputedStyle(document.body).backgroundColor);
  const all = query => [...document.querySelectorAll(query)].filter(e => !e.closest('details'));
  const least = (query, measure) => all(query).reduce((a, e) => Math.min(a, measure(e)), 1e9);
  const contrast = key => e => {
    const own = light(getComputedStyle(e)[key]);
    return Math.max(own / page, page / own);
  };
  const root = document.documentElement;
  return {
    dark: page < 0.2,
    overflow: root.scrollWidth - root.clientWidth,
    rows: [...document.querySelectorAll('#samples .row')].map(e => e.checkVisibility()),
    text: Math.min(least('p, a, td, .soft, .bad', contrast('color')),
                   least('text', contrast('fill'))),
    marks: least('.marker', contrast('fill')),
    smallest: least('text', e => e.getBoundingClientRect().height),
    margin: least('text', e => e.getBoundingClientRect().left),
  };
})()"""


@pytest.mark.skipif(CHROMIUM is None, reason="no chromium")
def test_it_reads_well_in_chromium_at_a_thousand_results():
    cases = itertools.product(range(1, 101), range(1, 6), ("cpu", "cuda:0"))
    many = save("many.json", *(timed(m, m * k / 1e6, device, k=k) for m, k, device in cases))
    run("report -o page.html", many, everything("all.json", HOSTILE + "x" * 200), "all.json")
    with chromium() as tab:
        tab.open("page.html")
        for width, scheme in (1280, "light"), (360, "dark"):
            tab.show(width, scheme)
            found = tab.evaluate(MEASURE)
            assert found["dark"] == (scheme == "dark")
            assert found["overflow"] == 0 and found["margin"] >= 0
            assert found["text"] >= 4.5 and found["marks"] >= 3 and found["smallest"] >= 10
            assert len(found["rows"]) > 1000 and sum(found["rows"]) < 50
        assert tab.evaluate("document.querySelectorAll('section').length") == 12
        assert tab.evaluate("document.querySelectorAll('script, img').length") == 0
        requests = [seen["request"]["url"] for seen in tab.seen("Network.requestWillBeSent")]
        assert requests == [Path("page.html").resolve().as_uri()]
        assert not tab.seen("Log.entryAdded")
