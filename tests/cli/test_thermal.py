"""`thermal`, and the choice of sensors."""

import os
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from documents import load
from sysfs import ROOT, hwmon, put, thermal_zone

from harness import (
    DATA,
    SMALL_DECAY,
    is_running,
    refusal,
    run,
    started,
    strict_json,
    validate,
    wait_until,
)

BRIEF = f"{ROOT} --settle 0 --cooldown 0.1 --interval 10ms"


def trace(name):
    """Only the H100's log is in the repository."""
    for folder in DATA, Path(os.environ.get("BENCH_TRACES_DIR", DATA)):
        if (folder / name).exists():
            return folder / name
    pytest.skip(f"BENCH_TRACES_DIR does not have {name}")


def fit(path, *more, **options):
    return strict_json(run("thermal --format json --fit", path, *more, **options).stdout)["fit"]


# The figures are SciPy's.
@pytest.mark.parametrize(
    ("name", "window", "expected"),
    [
        ("hikey970_mobilenet.csv", ":", (53.56, 22.48, 0.519, 2.376)),
        ("a100_step_nvidia_smi.csv", "2:7", (43.13, 3.47, 2.569, 0.284)),
        ("rtx4090_step_nvidia_smi.csv", "1.5:7", (55.67, 3.74, 2.092, 0.268)),
        ("h100_matmul.csv", "1.95:46.95", (38.64, 23.21, 0.329, 0.953)),
        ("h100_matmul.csv", "47.05:67", (59.14, -18.74, 0.442, 0.780)),
    ],
)
def test_real_logs_fit_as_published(name, window, expected):
    found = fit(trace(name), "--window", window)
    keys = "q0_c", "qi_c", "tau_s", "rmse_c"
    assert [found[key] for key in keys] == pytest.approx(expected, rel=0.01)
    assert found["plateau_c"] == pytest.approx(found["q0_c"] + found["qi_c"])


def test_a_gpu_cools_with_two_time_constants():
    two = fit(trace("h100_matmul.csv"), "--window", "47.05:67")["two_constants"]
    assert (two["tau1_s"], two["tau2_s"], two["rmse_c"]) == pytest.approx(
        (0.168, 2.74, 0.227), rel=0.01
    )


def test_a_real_log_may_be_unidentifiable():
    found = fit(trace("hikey970_alexnet.csv"), code=1)
    assert (found["identifiable"], found["tau_s"]) == (False, None)


@pytest.mark.parametrize("slope", [0, 0.1])
def test_a_flat_line_and_a_ramp_are_refused(slope):
    Path("t.csv").write_text("".join(f"{i},{40 + slope * i}\n" for i in range(99)))
    assert not fit("t.csv", code=1)["identifiable"]
    assert "No identifiable fit" in run("thermal --fit t.csv --plot t.svg", code=1).stdout
    assert "nan" not in Path("t.svg").read_text()


def test_our_own_files_and_a_spreadsheets_give_the_same_fit():
    path = trace("h100_matmul.csv")
    Path("ours.csv").write_text(run("thermal -o ours.json --format csv --fit", path).stdout)
    european = "Title;;\n\n" + path.read_text().replace(",", ";").replace(".", ",")
    Path("a.csv").write_text(european, encoding="utf-8-sig")
    Path("b.csv").write_text(european.replace(";", "\t"), encoding="utf-16")
    for other in "ours.csv", "ours.json", "a.csv", "b.csv":
        assert fit(other) == fit(path)
    validate(load("ours.json"))
    run("merge ours.json -o merged.json")
    assert fit("merged.json") == fit(path)


def test_the_limit_is_reported_and_drawn():
    name = "<a&b>.csv"
    Path(name).write_bytes(trace("h100_matmul.csv").read_bytes())
    assert "never" in run("thermal --plot t.svg --fit", name).stdout
    words = set(ElementTree.parse("t.svg").getroot().itertext())
    assert {name, "samples", "fit", "limit, 65 °C"} <= words
    assert 0 < fit(name, "--limit", "50C")["time_to_limit_s"] < 1
    assert "also the file of --fit" in refusal("thermal --plot", name, "--fit", name)


def test_repeats_in_a_plot_differ_in_shape():
    rows = [f"{t},{60 - 20 * 0.9**t:.3f},heat,cpu,{n}\n" for n in (1, 2, 3) for t in range(60)]
    Path("t.csv").write_text("time_s,temperature_c,phase,device,repeat\n" + "".join(rows))
    run("thermal --fit t.csv --plot t.svg")
    root = ElementTree.parse("t.svg").getroot()
    assert {"repeat 1", "repeat 2", "repeat 3"} <= set(root.itertext())
    markers = [path.get("d").split("m", 1) for path in root.iterfind(".//*[@class='marker']")]
    shapes = [shape for _, shape in markers]
    assert [shapes.count(shape) for shape in set(shapes)] == [6, 6, 6]  # Five, and the legend's.
    assert len({place for place, _ in markers}) == 3 * 5 + 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("thermal", "give one of"),
        ("thermal sleep 5", "unknown workload 'sleep'"),
        ("thermal --fit nowhere.csv", "No such file"),
        ("thermal --fit t.csv --window 7", "FROM:TO"),
        ("thermal --fit t.csv --window 7:2", "end after it starts"),
        ("thermal --fit t.csv --window 7:8", "beyond t.csv"),
        ("thermal --fit t.csv --duration 3", "cannot go with --duration"),
        ("thermal decay --limit 900", "from -40 to 150"),
        ("thermal decay --interval 1us", "raise --interval"),
        ("thermal matmul --size 8,9", "one case"),
    ],
)
def test_bad_usage_names_its_cause(line, cause):
    Path("t.csv").write_text("0,40\n1,41\n")
    assert cause in refusal(line)


def cpu_sensor():
    sensors = strict_json(run(f"devices {ROOT} --format json").stdout)["sensors"]
    (found,) = [s for s in sensors if (s["measures"], s["device"]) == ("temperature", "cpu")]
    return found["name"], found["temperature_c"]


def test_the_cpus_own_sensor_is_preferred_and_a_faulty_one_is_skipped_alone():
    thermal_zone(0, "acpitz", 27800)
    assert cpu_sensor() == ("cpu", None)
    assert "acpitz" in refusal(f"thermal {SMALL_DECAY} {BRIEF} --device cpu", code=3)
    for name in "CPU-therm", "cpu_thermal", "cpu-thermal":
        thermal_zone(1, name, -5500)
        assert cpu_sensor() == (name, -5.5)
    hwmon(0, "k10temp", Tctl=70000)
    assert cpu_sensor() == ("k10temp/Tctl", 70)
    hwmon(0, "k10temp", Tctl=70000, Tdie=50000)
    assert cpu_sensor() == ("k10temp/Tdie", 50)
    thermal_zone(10, "x86_pkg_temp", 45000)
    hwmon(1, "coretemp", Core_0=41000, Package_id_0=44000)
    assert cpu_sensor() == ("coretemp/Package id 0", 44)
    for faulty in 255000, -41000, "":
        put("class/hwmon/hwmon1/temp2_input", faulty)
        assert cpu_sensor() == ("x86_pkg_temp", 45)
    assert "acpitz" in run(f"devices {ROOT}").stdout


@pytest.mark.parametrize("name", ["cls0", "soc-thermal", "bigcore0-thermal", "Tdie"])
def test_other_drivers_names_for_the_cpu_are_known(name):
    hwmon(0, "nvme", Composite=33000)
    thermal_zone(0, "gpu-thermal", 34000)
    hwmon(1, "zenpower", Tdie=52000) if name == "Tdie" else thermal_zone(1, name, 52000)
    assert cpu_sensor()[1] == 52


@pytest.mark.parametrize("option", ["", "--sensor k10temp/Tctl"])
def test_each_socket_has_its_own_chip_of_one_name(option):
    cpu = max(os.sched_getaffinity(0))
    put(f"devices/system/cpu/cpu{cpu}/topology/physical_package_id", 1)
    put(f"devices/system/cpu/cpu{cpu + 1}/topology/physical_package_id", 0)
    hwmon(0, "k10temp", Tctl=35000)
    hwmon(1, "k10temp", Tctl=77000)

    def degrees():
        done = run(f"thermal {BRIEF} --device cpu:{cpu} {option} --format json -- true")
        return strict_json(done.stdout)["thermal"][0]["samples"]["temperature_c"][0]

    assert degrees() == 77
    for chip, address in (0, "0000:00:19.3"), (1, "0000:00:18.3"):
        Path(f"sys/class/hwmon/hwmon{chip}/device").symlink_to(f"../../../{address}")
    assert degrees() == 35


def test_a_workload_is_checked_and_then_heats_each_repeat():
    thermal_zone(0, "cpu-thermal", 40000)
    line = f"thermal {SMALL_DECAY} {BRIEF} --device cpu --duration 0.5 --repeats 2"
    assert "cpu, repeat 2" in run(f"{line} -o t.json --plot t.svg", code=1).stdout
    document = load("t.json")
    assert [r["verification"]["passed"] for r in document["results"]] == [True, True]
    for heating in document["thermal"]:
        assert (heating["ended_by"], heating["samples"]["phase"][-1]) == ("duration", "cool")
        assert heating["throughput"]["last_runs_per_s"] > 0
    validate(document)


def test_each_model_is_a_load_of_its_own():
    thermal_zone(0, "cpu-thermal", 40000)
    planned = refusal(f"thermal cnn {BRIEF} --device cpu --batch 1,2")
    assert "a sweep of 6" in planned
    line = f"thermal cnn --model mobilenet,resnet50 --size 1 {BRIEF} --device cpu --duration 0.1"
    done = run(f"{line} --no-verify --choices 0 -o t.json --format csv", code=1)
    Path("t.csv").write_text(done.stdout)
    validate(load("t.json"))
    for saved in "t.json", "t.csv":
        table = run("thermal --fit", saved, code=1).stdout
        assert "cpu model=mobilenet:" in table and "cpu model=resnet50:" in table


def test_little_cores_need_a_second_cluster():
    cpus = sorted(os.sched_getaffinity(0))
    thermal_zone(0, "cpu-thermal", 40000)
    message = refusal(f"thermal cnn {BRIEF} --device cpu:big,cpu:little", code=3)
    assert f"one cluster, cpu:{cpus[0]}" in message


def test_a_wrong_answer_heats_nothing():
    thermal_zone(0, "cpu-thermal", 40000)
    line = f"thermal rigged --fault wrong --steps 7 --device cpu {BRIEF} --format json"
    assert strict_json(run(line, code=4, program="bench-rigged").stdout)["thermal"] == []


def test_a_command_runs_on_its_cores_and_gives_its_status():
    thermal_zone(0, "board", 40000)
    cpu = max(os.sched_getaffinity(0))
    line = f"thermal {BRIEF} --device cpu:{cpu} --sensor board --format json --"
    done = run(line, "sh", "-c", "echo cores $(nproc); exit 9", code=9, env={"OMP_NUM_THREADS": ""})
    (heating,) = strict_json(done.stdout)["thermal"]
    assert "cores 1" in done.stderr
    assert (heating["ended_by"], heating["exit_code"], heating["sensor"]) == (
        "finished",
        9,
        "board",
    )
    assert "cannot run" in refusal(line, "echo hello", code=127)
    assert "board" in refusal(f"thermal {BRIEF} -- true", code=125)


def test_too_much_heat_ends_the_command_and_what_it_started():
    sensor = thermal_zone(0, "cpu-thermal", 40000)
    script = f"setsid sleep 600 & echo $! > pid; echo 91000 > '{sensor}'; wait"
    run(f"thermal {BRIEF} --duration 600 --abort-at 90 -o t.json -- sh -c", script)
    assert load("t.json")["thermal"][0]["ended_by"] == "abort-at"
    wait_until(lambda: not is_running("pid"))
    done = run(f"thermal {BRIEF} --abort-at 90 -- touch ran", code=125)
    assert "already at 91" in done.stderr and not Path("ran").exists()


def test_ctrl_c_ends_the_child_and_keeps_the_samples():
    thermal_zone(0, "cpu-thermal", 40000)
    script = "trap '' TERM; echo $$ > pid; exec sleep 600"
    with started(f"thermal {BRIEF} -o t.json -- sh -c", script) as process:
        wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    document = load("t.json")
    assert not document["complete"] and document["thermal"][0]["samples"]["time_s"]
    assert not is_running("pid")


def test_sigkill_leaves_the_samples_so_far_and_no_process():
    thermal_zone(0, "cpu-thermal", 40000)
    script = "sleep 600 & echo $! > child; (setsid sleep 600 & echo $! > orphan); wait"
    line = f"thermal {BRIEF} --duration 600 -o t.json -- sh -c"
    with started(line, script) as process:
        wait_until(lambda: Path("orphan").exists() and Path("orphan").read_text())
        wait_until(lambda: load("t.json")["thermal"][0]["samples"].get("time_s"))
        process.kill()
    wait_until(lambda: not is_running("child") and not is_running("orphan"))
    validate(load("t.json"))
    assert not load("t.json")["complete"]
    assert "of cpu-thermal" in run("thermal --fit t.json", code=1).stdout


def test_a_gpu_is_read_through_its_driver(gpu):
    put("empty", "")
    run(f"thermal matmul --size 2048 {BRIEF} --duration 1 -o t.json", code=None)
    (heating,) = load("t.json")["thermal"]
    assert (heating["device"], heating["sensor"]) == (gpu, gpu)
    assert len(heating["samples"]["power_w"]) == len(heating["samples"]["throttled"]) > 5
    assert heating["throughput"]["first_runs_per_s"] > 0
