"""`thermal --fit` on logs in the shapes that other programs write."""

import csv
import math
from pathlib import Path

import pytest
from documents import load

from harness import DATA, refusal, run, strict_json, unwrapped, validate

LOGS = DATA / "logs"


def runs(path, *options):
    return strict_json(run("thermal --format json --fit", path, *options).stdout)["thermal"]


def write_rows(header, row, count=60):
    """`row` makes a line from the second and the temperature of a curve with τ = 10 s."""
    lines = (row(t, round(60 - 25 * math.exp(-t / 10), 3)) for t in range(count))
    Path("t.csv").write_text("\n".join([header, *lines, ""]))


# The figures are SciPy's.
@pytest.mark.parametrize(
    ("name", "options", "tau_s", "plateau_c"),
    [
        ("time-unit-case.csv", [], 8.864, 67.86),
        ("time-mins.csv", [], 20, 60),
        ("time-compact-stamp.csv", [], 20, 60),
        ("elapsed-unit.csv", ["--sensor", "gpu_temp", "--time-format", "ns"], 8.977, 68.04),
        ("hours-minutes.csv", ["--time-format", "%H:%M"], 2659, 67.86),
        ("fahrenheit.csv", [], 20, 60),
        ("gpus-own-header.csv", ["--where", "gpu_id=1"], 8.977, 52.04),
        ("two-header-rows.csv", ["--sensor", "cpu package"], 8.864, 67.86),
        ("repeated-name.csv", ["--sensor", "CPU Core #1"], 8.864, 67.86),
        ("latin1-header.csv", ["--sensor", "CPU Package [°C]"], 8.864, 67.86),
        ("date-column.txt", [], 8.864, 67.86),
        ("date-space.log", [], 8.864, 67.86),
        ("time-unix-date.csv", [], 20, 60),
        ("time-unix-date.csv", ["--time-format", "%a %b %e %T UTC %Y"], 20, 60),
        ("time-delta.csv", [], 20, 60),
        ("sbc-monitor.txt", [], 8.864, 67.86),
        ("vcgencmd.log", [], 8.864, 67.86),
        ("tegrastats.log", ["--sensor", "cpu"], 8.864, 67.86),
        ("power-gadget.csv", [], 8.977, 68.04),
        ("power-gadget.csv", ["--time", "1", "--time-format", "%H:%M:%S:%f"], 8.977, 68.04),
        ("dmon.txt", ["--sensor", "gtemp"], 8.977, 68.04),
        ("smi-gpu-lost-mid.csv", [], 8.977, 68.04),
        ("smi-noheader.csv", ["--sensor", "5"], 8.977, 68.04),
    ],
)
def test_other_programs_logs_give_the_right_fit(name, options, tau_s, plateau_c):
    (found,) = runs(LOGS / name, *options)
    assert found["fit"]["tau_s"] == pytest.approx(tau_s, rel=2e-3)
    assert found["fit"]["plateau_c"] == pytest.approx(plateau_c, abs=0.02)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("elapsed-unit.csv", "--sensor gpu_temp", "--time-format ns"),
        ("hours-minutes.csv", "", "--time-format %H:%M or %M:%S"),
        ("two-header-rows.csv", "", "--sensor: column 3 'CPU Package', column 5 'Temperature'"),
        ("tegrastats.log", "", "--sensor"),
        ("smi-noheader.csv", "", "--sensor: column 5, column 6"),
        ("smi-noheader.csv", "--sensor 6", "not a temperature"),
        ("smi-noheader.csv", "--sensor 7", "from 1 to 6"),
        ("dmon.txt", "--sensor gtmep", "did you mean 'gtemp"),
        ("dmon.txt", "--sensor pwr", "not a temperature"),
        ("gpus-own-header.csv", "--where gpu_id=7", "no row has"),
        ("gpus-own-header.csv", "--where gpu_id", "COLUMN=VALUE"),
        ("time-mins.csv", "--time-format fortnights", "neither a unit"),
        ("time-mins.csv", "--time-format %H:%M", "--time-format %H:%M does not fit"),
        ("time-mins.csv", "--time 2", "both the time and the temperature"),
    ],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(name, options, cause):
    assert cause in refusal(f"thermal {options} --fit", LOGS / name)


def test_series_that_take_turns_are_fitted_apart():
    found = runs(LOGS / "gpus-own-header.csv")
    assert [(one["device"], round(one["fit"]["plateau_c"], 2)) for one in found] == [
        ("0", 68.04),
        ("1", 52.04),
    ]


def test_an_error_among_the_rows_is_left_out_with_its_line():
    done = run("thermal --fit", LOGS / "smi-gpu-lost-mid.csv")
    assert "left out 1 row, such as line 22" in unwrapped(done.stderr)


def test_a_fit_says_which_columns_and_units_it_used():
    said = unwrapped(run("thermal -o t.json --fit", LOGS / "fahrenheit.csv").stdout)
    assert "column 1 'time' (s, which is assumed)" in said and "column 2 'tempf' (°F)" in said
    validate(load("t.json"))
    (saved,) = runs("t.json")
    assert saved["columns"]["temperature"] == {"number": 2, "name": "tempf", "unit": "°F"}
    done = run("thermal --format csv --fit", LOGS / "time-unit-case.csv")
    assert "'Time (mS)' (ms)" in unwrapped(done.stderr)


def test_a_phase_has_any_letter_case_and_an_unknown_one_is_not_guessed():
    def write(load, rest):
        write_rows(
            "time_s,temp,Phase", lambda t, c: f"{t},{c},{load}" if t < 40 else f"{t},30,{rest}"
        )

    write("LOAD", "Cool")
    assert runs("t.csv")[0]["fit"]["tau_s"] == pytest.approx(10, rel=1e-3)
    write("stress", "cool")
    assert "'stress' is not idle, load or cool" in refusal("thermal --fit t.csv")
    assert runs("t.csv", "--window", ":39")[0]["fit"]["tau_s"] == pytest.approx(10, rel=1e-3)


@pytest.mark.parametrize("name", ['say "hi", twice', "two\nlines", "=1+1", "a;b"])
def test_any_text_that_we_write_is_read_back(name):
    with open("t.csv", "w", newline="") as file:
        rows = [(t, 60 - 25 * math.exp(-t / 10), name, 1, name) for t in range(60)]
        csv.writer(file).writerows([("time_s", "temperature_c", "device", "repeat", "case"), *rows])
    Path("ours.csv").write_text(run("thermal --format csv --fit t.csv").stdout)
    (found,) = runs("ours.csv", "--where", f"device={name}")
    assert (found["device"], found["case"], found["fit"]["sample_count"]) == (name, name, 60)


def test_a_series_of_over_a_million_samples_is_refused():
    Path("t.csv").write_text("".join(f"{t},40\n" for t in range(1_000_001)))
    assert "at most 1000000 samples" in refusal("thermal --fit t.csv")
