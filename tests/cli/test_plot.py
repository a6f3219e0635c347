"""--plot, on every command that has it."""

import ctypes.util
import json
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from documents import load, result, save
from own_code import DOUBLING, write

from harness import DATA, QUICK, SMALL_DECAY, refusal, run, unwrapped

MATMUL = f"matmul {QUICK} --device cpu --threads 1"
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def librsvg(monkeypatch):
    if not ctypes.util.find_library("rsvg-2"):
        pytest.skip("no librsvg")
    # Fontconfig refers to its settings by offsets, which LeakSanitizer cannot follow.
    ignored = write("leaks.txt", "leak:libfontconfig.so\n").resolve()
    monkeypatch.setenv("LSAN_OPTIONS", f"suppressions='{ignored}':print_suppressions=0")


def texts(path="p.svg"):
    return [each.text for each in ElementTree.parse(path).iter(SVG + "text")]


def marks(kind, path="p.svg"):
    return [each for each in ElementTree.parse(path).iter() if each.get("class") == kind]


def crossing():
    """The GPU takes 1 ms, and the CPU passes that between 32 and 64."""
    sizes = 16, 32, 64, 128
    cpu = [result(size, size**2 / 2e6) for size in sizes]
    return save("r.json", *cpu, *(result(size, 1e-3, "cuda:0") for size in sizes))


def series(cases=1):
    """Twelve runs, in which the last case doubles its time at the seventh."""
    for i in range(12):
        steady = [result(8 + case, 1) for case in range(1, cases)]
        save(f"{i:02}.json", *steady, result(8, 1 if i < 6 else 2))
    return " ".join(f"{i:02}.json" for i in range(12))


COMMANDS = {
    "workload": lambda: f"{MATMUL} --size 8,16",
    "suite": lambda: f"run smoke {QUICK} --device cpu --filter matmul",
    "saved": lambda: f"merge {crossing()}",
    "threshold": lambda: f"threshold --from {crossing()}",
    "history": lambda: f"history {series()}",
    "thermal": lambda: f"thermal --fit {DATA / 'h100_matmul.csv'} --window 47.05:67",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_extension_chooses_the_format(command, librsvg):
    line = COMMANDS[command]()
    for name in "p.svg", "p.PNG", "p.pdf":
        run(f"{line} --plot {name}")
    page = ElementTree.parse("p.svg").getroot()
    png = Path("p.PNG").read_bytes()
    assert png.startswith(b"\x89PNG\r\n\x1a\n") and png[-8:-4] == b"IEND"
    assert struct.unpack(">II", png[16:24]) == (
        2 * int(page.get("width")),
        2 * int(page.get("height")),
    )
    assert len(png) > 15_000  # A blank page takes less.
    pdf = Path("p.pdf").read_bytes()
    assert pdf.startswith(b"%PDF-") and pdf.rstrip().endswith(b"%%EOF")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_bad_name_is_refused_before_anything_is_measured(command):
    line = COMMANDS[command]()
    assert ".svg, .png or .pdf" in refusal(f"{line} --plot p.jpg")
    assert "missing/p.svg" in refusal(f"{line} --plot missing/p.svg")
    assert not Path("p.jpg").exists()


def test_it_overwrites_no_other_file_of_the_command():
    assert "also the file of --out" in refusal(f"{MATMUL} -o p.svg --plot p.svg")
    Path(crossing()).rename("saved")
    assert "also the file of --from" in refusal("threshold --from saved --plot saved")
    assert "also the file of" in refusal("history saved --plot saved")


def test_without_librsvg_only_svg_is_offered():
    Path("librsvg-2.so.2").touch()
    env = {"LD_LIBRARY_PATH": str(Path.cwd()), "CONDA_PREFIX": str(Path.cwd())}
    assert "librsvg2-2" in refusal(f"{MATMUL} --plot p.png", env=env, code=3)
    run(f"{MATMUL} --size 8 --plot p.svg", env=env)
    assert "Time of a run" in texts()


def test_a_sweep_has_a_curve_for_each_implementation():
    run(f"{MATMUL} --size 8:32:x2 --impl tuned,baseline --plot p.svg")
    assert {"Time against size: cpu", "tuned", "baseline", "8", "16", "32"} <= set(texts())
    assert len(marks("marker")) == 2 * (3 + 1) and not marks("bar")


def test_without_a_sweep_each_case_is_a_bar_as_long_as_its_time():
    run(f"{MATMUL} --size 96 --impl tuned,reference --plot p.svg -o r.json")
    times = [each["time_s"]["median"] for each in load("r.json")["results"]]
    widths = [float(bar.get("width")) for bar in marks("bar")]
    assert widths == pytest.approx([max(widths) * each / max(times) for each in times], abs=1)


def test_a_wrong_answer_gets_no_bar(python):
    write("w.py", DOUBLING, "def bench_wrong(x):\n    return x")
    run(f"w.py {QUICK} --device cpu --plot p.svg", code=4)
    assert len(marks("bar")) == 1 and texts()[-2:] == ["cpu wrong", "FAILED"]


def test_a_sweep_says_where_it_failed_and_draws_no_line_through_it():
    times = {"tuned": (1, 2, 3, 4), "hole": (2, None, 4, 5), "wrong": (None,) * 4}
    cases = [
        {**result(8 << i, time), "impl": impl}
        for impl, row in times.items()
        for i, time in enumerate(row)
    ]
    run("merge --plot p.svg", save("r.json", *cases))
    assert {"tuned", "hole FAILED at 1 of 4", "wrong FAILED at 4 of 4"} <= set(texts())
    lines = [group[0].get("d") for group in marks("look1") if "L" in group[0].get("d")]
    assert [(line.count("M"), line.count("L")) for line in lines] == [(2, 1)]


def test_long_labels_keep_their_ends():
    long = {name: "a-long-value-of-a-parameter" for name in "xyz"}
    other = {name: "another" for name in "xyz"}
    cases = result(8, 1, **other, v="0"), result(8, 2, **long, v="1"), result(8, 3, **long, v="2")
    run("merge --plot p.svg", save("r.json", *cases))
    assert {"v=0", "v=1", "v=2"} <= set(" ".join(texts()).split())


def test_a_trace_is_drawn():
    run(f"{SMALL_DECAY} {QUICK} --device cpu --trace --plot p.svg")
    assert texts()[0].startswith("All 50 steps") and not marks("bar")


def test_a_threshold_marks_its_crossover():
    run(f"threshold --from {crossing()} --plot p.svg")
    assert texts()[0] == "cuda:0 beats cpu from size=64" and texts()[-1] == "size=64"
    run("threshold --from r.json --device cuda:0,cpu --plot p.svg", code=1)
    assert texts()[0] == "No size from which cpu always beats cuda:0"


def test_a_measured_threshold_is_drawn():
    line = f"threshold matmul {QUICK} --device cpu --impl reference,tuned --size 8,64 --rounds 1"
    assert run(f"{line} --plot p.svg", code=None).returncode in (0, 1)
    assert {"reference", "tuned", "8", "64"} <= set(texts())


def test_a_long_history_shows_its_changed_cases_first_and_says_what_is_left_out():
    done = run(f"history {series(cases=30)} --plot p.svg")
    assert "the first 24 of 30 charts" in unwrapped(done.stderr)
    assert "m=8 " in texts()[0] and "+100% at 06.json" in texts()[:7]


def test_with_nothing_to_draw_an_older_picture_is_kept():
    Path("p.svg").write_text("old")
    run(f"{MATMUL} --dry-run --plot p.svg")
    done = run("spikes --memory --samples 1 --steps 50 --density 0.01 --plot p.svg")
    assert "nothing to draw" in done.stderr and Path("p.svg").read_text() == "old"


def test_users_text_stays_text(librsvg):
    name = "<b>&\x01'\ufffe漢"
    cases = json.loads(Path(crossing()).read_text())["results"]
    save("r.json", *({**case, "workload": name} for case in cases))
    run("threshold --from r.json --plot p.svg")
    run("threshold --from r.json --plot p.png")
    assert texts()[1].startswith("<b>&?'") and "漢" in texts()[1]


def test_a_workloads_own_parameter_keeps_the_name(python):
    write("w.py", DOUBLING.replace("cols=20", "cols=20, plot=1"))
    assert "plot=7" in run(f"w.py {QUICK} --device cpu --plot 7").stdout
    assert not Path("7").exists()
