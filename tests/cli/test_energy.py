"""`energy`, `--energy` and `--by energy`, over made-up RAPL trees and on a GPU."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from documents import load, result, save
from sysfs import ROOT, drawing, put, vendor, zone

from harness import (
    QUICK,
    SMALL_DECAY,
    is_running,
    refusal,
    results,
    run,
    started,
    strict_json,
    validate,
    wait_until,
    warning_codes,
)

ENERGY = f"energy {ROOT} --device cpu"
BRIEF = f"{QUICK} {ROOT} --energy-window 0.3"


def used(*steps, **options):
    """The report on a command that sets counters in steps, each given as {path: microjoules}."""
    setting = "echo {1} > '{0}.new'; mv '{0}.new' '{0}'".format
    script = "; sleep 0.3; ".join(
        "; ".join(setting(*item) for item in step.items()) for step in steps
    )
    return strict_json(run(f"{ENERGY} --format json -- sh -c", script, **options).stdout)


def joules(report):
    return {name: domain["energy_j"] for name, domain in report["domains"].items()}


def test_a_counter_wraps_at_its_own_range():
    assert used({zone(0, "package-0", 262100000000): 56671150})["total_j"] == 100


def test_a_counter_may_wrap_many_times():
    counter = zone(0, "package-0", limit=10**8)
    assert used(*({counter: tens * 10**7} for tens in (6, 2, 8, 4)))["total_j"] == 240


def test_a_counter_that_is_reset_has_not_wrapped():
    counter = zone(0, "package-0", 5000 * 10**6)
    report = used(*({counter: joules * 10**6} for joules in (5020, 1, 21)))
    assert report["total_j"] is None
    assert "was reset" in report["domains"]["package-0"]["reason"]


def test_a_fall_without_a_range_is_unknown():
    report = used({zone(0, "package-0", 9000, limit=None): 5})
    assert report["total_j"] is None
    assert "max_energy_range_uj" in report["domains"]["package-0"]["reason"]


def test_a_counter_that_vanishes_is_unknown():
    counter = zone(0, "package-0")
    script = f"echo 5000 > '{counter}'; sleep 0.2; rm '{counter}'"
    assert strict_json(run(f"{ENERGY} --format json -- sh -c", script).stdout)["total_j"] is None


def test_parts_and_twins_of_a_package_are_not_added():
    counters = [zone(0, "package-0"), zone("0:0", "core"), zone("0:1", "uncore"), zone(1, "psys")]
    counters.append(zone(0, "package-0", kind="intel-rapl-mmio"))
    report = used({counter: (i + 1) * 10**6 for i, counter in enumerate(counters)})
    assert (report["total_j"], joules(report)) == (1, {"package-0": 1, "dram": None})
    assert "no counter for its memory" in report["domains"]["dram"]["reason"]


@pytest.mark.parametrize(("code", "total"), [("0000", 6), ("0002", 3)], ids=["Intel", "AMD"])
def test_dies_are_added_only_where_each_has_a_counter(code, total):
    vendor(code)
    assert used({zone(i, f"package-0-die-{i}"): 3 * 10**6 for i in (0, 1)})["total_j"] == total


def test_names_say_which_socket_a_zone_is():
    names = ["package-1", "psys", "package-0"]
    report = used({zone(i, name): (i + 1) * 10**6 for i, name in enumerate(names)})
    assert joules(report) == {"package-0": 3, "package-1": 1, "dram": None}


def test_each_of_four_sockets_has_its_memory():
    counters = {}
    for socket, number in enumerate(["0", "9", "a", "10"]):
        counters[zone(number, f"package-{socket}")] = 10**7
        counters[zone(f"{number}:0", "dram")] = (socket + 1) * 10**6
    report = used(counters)
    assert [joules(report)[f"dram-{socket}"] for socket in range(4)] == [1, 2, 3, 4]
    assert report["total_j"] == 50


def test_a_counter_kept_for_root_names_the_cure():
    zone(0, "package-0").chmod(0)
    prefix = []
    if os.geteuid() == 0:
        prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        if not shutil.which("setpriv") or subprocess.call([*prefix, "true"]):
            pytest.skip("root cannot give up its right to read everything")
    message = refusal(f"{SMALL_DECAY} --device cpu {BRIEF}", code=3, prefix=prefix)
    assert "no permission" in message and "chmod" in message


def test_without_a_sensor_nothing_is_run():
    put("class/powercap/other", "")
    assert "modprobe" in refusal(f"{SMALL_DECAY} --device cpu {BRIEF}", code=3)
    Path("sys/class/powercap/intel-rapl:0").symlink_to("../../devices/virtual/powercap/gone")
    message = refusal(f"{ENERGY} -- touch ran", code=125)
    assert "dangling link" in message and "--sysfs-root" in message and not Path("ran").exists()


def test_a_counter_that_stands_still_is_not_zero_joules():
    zone(0, "package-0", 5)
    (found,) = results(f"{SMALL_DECAY} --device cpu {BRIEF}", code=3)
    assert found["time_s"] and found["energy"]["per_run_j"] is None
    assert "no-energy" in warning_codes(found)


def test_a_commands_status_and_output_are_passed_on():
    counter = zone(0, "package-0")
    script = f"echo 2000000 > '{counter}'; echo hello; exit 7"
    table = run(f"{ENERGY} -o e.json -- sh -c", script, code=7).stdout
    assert table.startswith("hello\n") and "2.00 J" in table and "±" in table
    assert load("e.json")["exit_code"] == 7
    done = run(f"{ENERGY} --format json -- sh -c", script, code=7)
    assert "hello" in done.stderr and strict_json(done.stdout)["total_j"] is None
    run(f"{ENERGY} -- sh -c", "kill -USR1 $$", code=128 + signal.SIGUSR1)
    assert run(f"{ENERGY} -- echo --help $HOME").stdout.startswith("--help $HOME\n")
    assert "cannot run no-such-program" in refusal(f"{ENERGY} -- no-such-program", code=127)
    assert "unknown option" in refusal("energy --nonsense -- true", code=125)
    assert "after --" in refusal("energy true")


def test_an_interrupt_ends_the_command():
    zone(0, "package-0")
    with started(f"{ENERGY} -- sh -c", "sleep 600 & echo $! > pid; wait") as process:
        wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert not is_running("pid")


def test_a_workload_gets_joules_a_run_for_each_domain():
    with drawing({zone(0, "package-0"): 40, zone("0:0", "dram"): 10}):
        table = run(
            f"rigged --fault sleeps --steps 3 --device cpu {BRIEF} --rounds 2 -o r.json"
        ).stdout
    (found,) = load("r.json")["results"]
    energy, domains = found["energy"], found["energy"]["domains"]
    assert list(domains) == ["package-0", "dram-0"] and len(energy["rounds"]) == 2
    assert energy["per_run_j"] == pytest.approx(sum(d["per_run_j"] for d in domains.values()))
    assert energy["per_run_j"] / energy["mean_power_w"] >= 0.02  # It sleeps for that long.
    assert energy["window_s"] >= 0.3 and found["time_s"]["count"] == 6
    assert "above idle" in table and "total" in table
    assert "energy_dram-0_j" in run("merge r.json --format csv").stdout
    validate(load("r.json"))


def test_evictions_cannot_be_left_out():
    assert "--cache cold" in refusal("decay --energy --cache cold")


def with_energy(made, energy, domain="package-0"):
    figures = {"per_run_j": energy, "mean_power_w": 50}
    return {**made, "energy": {**figures, "window_s": 2, "domains": {domain: figures}}}


def test_compare_by_energy_needs_the_same_sensors():
    save("old.json", with_energy(result(8, 1), 10))
    save("new.json", with_energy(result(8, 1), 12))
    run("compare old.json new.json")
    assert "12.0 J" in run("compare old.json new.json --by energy", code=1).stdout
    assert "NEW has no energy" in refusal(
        "compare --by energy old.json", save("x.json", result(8, 1))
    )
    assert "neither side" in refusal("compare --by energy x.json x.json")
    save("x.json", with_energy(result(8, 1), 10, "cuda:0"))
    assert "other sensors" in refusal("compare --by energy old.json x.json")


def test_threshold_by_energy_differs_from_that_by_time():
    cpu = [with_energy(result(size, 10), 10) for size in (1, 2, 3)]
    gpu = [with_energy(result(s, 1, "cuda:0"), j, "cuda:0") for s, j in ((1, 20), (2, 9.5), (3, 5))]
    save("r.json", *cpu, *gpu)
    assert run("threshold --from r.json -q").stdout == "1\n"
    assert run("threshold --from r.json -q --by energy").stdout == "3\n"
    save("r.json", *(result(size, 10) for size in (1, 2, 3)), *gpu)
    assert "no energy" in refusal("threshold --from r.json --by energy")


def test_a_contest_by_energy_needs_a_sensor_on_each_side():
    line = (
        f"pick matmul --size 8 --by energy --device cpu,cpu:{min(os.sched_getaffinity(0))} {BRIEF}"
    )
    put("empty", "")
    assert "energy of cpu is unavailable" in refusal(line, code=3)
    with drawing({zone(0, "package-0"): 40}):
        assert "J, and" in run(line).stderr


def test_a_gpu_has_its_own_energy_and_state(gpu):
    put("empty", "")
    host, found = results(f"matmul --size 512 --device cpu,{gpu} {BRIEF}")
    assert host["energy"]["per_run_j"] is None and "gpu" not in host
    energy = found["energy"]
    assert energy["per_run_j"] == energy["domains"][gpu]["per_run_j"] > 0
    assert energy["mean_power_w"] > energy["idle_power_w"] > 1
    assert found["gpu"]["sm_clock_hz"] > 1e8 and 0 < found["gpu"]["temperature_c"] < 110
    assert "cpu is unavailable" in refusal(
        f"threshold matmul --size 8,9 --by energy {ROOT}", code=3
    )
    done = run(f"energy {ROOT} --format json -- sleep 0.05")
    assert strict_json(done.stdout)["total_j"] > 0 and "uncertain" in done.stderr
