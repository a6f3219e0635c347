"""Made-up sysfs trees, under sys/ in the current folder."""

import threading
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = "--sysfs-root sys"
WIDE_RANGE = 262143328850


def put(path, value):
    """Whole or not at all, as the kernel does."""
    path = Path("sys", path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".new").write_text(f"{value}\n")
    path.with_suffix(".new").replace(path)
    return path


def zone(number, name, start=0, limit=WIDE_RANGE, kind="intel-rapl"):
    """Adds a RAPL zone, and returns the path of its counter."""
    folder = f"class/powercap/{kind}:{number}"
    put(f"{folder}/name", name)
    if limit:
        put(f"{folder}/max_energy_range_uj", limit)
    if not Path("sys", folder, "subsystem").is_symlink():
        Path("sys", folder, "subsystem").symlink_to("..")  # A loop, as in the real tree.
    return put(f"{folder}/energy_uj", start)


def vendor(code):
    put("devices/system/cpu/modalias", f"cpu:type:x86,ven{code}fam0019mod0001:feature:,0000")


def thermal_zone(number, kind, millidegrees):
    put(f"class/thermal/thermal_zone{number}/type", kind)
    return put(f"class/thermal/thermal_zone{number}/temp", millidegrees)


def hwmon(number, name, **labelled):
    put(f"class/hwmon/hwmon{number}/name", name)
    for i, (label, millidegrees) in enumerate(labelled.items(), 1):
        put(f"class/hwmon/hwmon{number}/temp{i}_label", label.replace("_", " "))
        put(f"class/hwmon/hwmon{number}/temp{i}_input", millidegrees)


@contextmanager
def drawing(watts):
    """Keeps counters advancing: `watts` has the power of each, by its path."""
    done = threading.Event()
    start = time.monotonic()

    def advance():
        while not done.wait(0.002):
            elapsed = time.monotonic() - start
            for counter, power in watts.items():
                put(counter, round(power * elapsed * 1e6))

    thread = threading.Thread(target=advance)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
