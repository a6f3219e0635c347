"""What a release promises to keep, and the commands that show it.

test_released.py holds the current build to each folder of tests/data/released. To record a new
folder, run this file with the released build. Run it on a host with a GPU too, for the GPU's files:

    BENCH_PROGRAMS=released/build python3 tests/cli/released.py tests/data/released/2
"""

import contextlib
import csv
import io
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import sysfs

from harness import DATA, PROGRAMS, QUICK, SMALL_DECAY, run, strict_json

CPU = f"{QUICK} --device cpu --threads 1"
SPIKES = "spikes --samples 2 --steps 20 --neurons 9"
HEATING = "--settle 0 --duration 1 --cooldown 0.3"
TWO_CORES = ",".join(f"cpu:{core}" for core in sorted(os.sched_getaffinity(0))[:2])

# Each of these writes the file of its name.
WRITERS = {
    "sweep": f"{SMALL_DECAY} {CPU} --trace --lambda 0.9,0.99 --impl baseline,tuned --rounds 2",
    "stages": f"precoding --aps 4 --ues 2 --channels 1 {CPU}",
    "spikes": f"{SPIKES} {CPU} --layout dense,coo",
    "survey": f"{SPIKES} --memory --density 0.01,0.05 --layout dense,coo",
    "failed": f"matmul --size 8,2000000 {CPU}",
    "deadline": "matmul --size 4 --device cpu --threads 1 --deadline 1s --reps 1000",
    "ceilings": f"matmul --size 32 {CPU} --ceilings",
    "energy": f"matmul --size 32 {CPU} {sysfs.ROOT} --energy-window 0.3",
    "threshold": f"threshold matmul --m 8,16 --n 8,16 --k 8 --over m {QUICK} --rounds 2"
    f" --device {TWO_CORES}",
    "two-axes": f"matmul --n 8,16 --m 8,16 --k 8 {QUICK} --device {TWO_CORES}",
    "shard-1": f"run smoke --filter matmul {CPU} --shard 1/2",
    "shard-2": f"run smoke --filter matmul {CPU} --shard 2/2",
    "heat": f"thermal {SMALL_DECAY} --device cpu --threads 1 {sysfs.ROOT} {HEATING}",
    "heat-fit": "thermal --fit h100_matmul.csv --limit 50 --window 47.05:67",
    "command-energy": f"energy {sysfs.ROOT} --device cpu",
    "gpu": f"matmul --size 256 {QUICK} --device cuda:0 --transfer none,pinned --ceilings"
    f" {sysfs.ROOT} --energy-window 0.5",
    "gpu-threshold": f"threshold matmul --size 16,1024 {QUICK} --rounds 2",
    "gpu-heat": "thermal matmul --size 4096 --device cuda:0 --settle 0 --duration 4 --cooldown 1",
}

# These measure nothing, so a later build must print all that the release did.
READERS = [
    "list --format json",
    "list --format csv",
    "merge sweep.json stages.json spikes.json survey.json failed.json --format csv",
    "merge deadline.json ceilings.json energy.json gpu.json --format csv",
    "merge sweep.json gpu.json --format gbench",
    "merge sweep.json gpu.json --format github-action",
    "merge dry-run.json --format csv",
    "compare sweep.json sweep.json --format json",
    "compare merged.json merged.json --format csv",
    "compare energy.json energy.json --by energy --format csv",
    "threshold --from threshold.json --format json",
    "threshold --from two-axes.json --format csv",
    "threshold --from gpu-threshold.json --format csv",
    "thermal --fit gpu-heat.json --format csv",
    "thermal --fit gpu-heat.csv --format csv",
]

# The values that these print depend on the machine, so only their keys are kept.
KEYS_ONLY = [
    f"devices --device cpu {sysfs.ROOT} --format json",
    "devices --device cpu --format csv",
    f"energy {sysfs.ROOT} --device cpu --format csv -- sleep 0.2",
    "thermal --fit gpu-heat.json --format json",
]


@contextlib.contextmanager
def sensors():
    sysfs.thermal_zone(0, "cpu-thermal", 40000)
    with sysfs.drawing({sysfs.zone(0, "package-0"): 50}):
        yield


def write(name):
    """Runs one of WRITERS, and returns the document that it saved."""
    shutil.copy(DATA / "h100_matmul.csv", ".")
    wrapped = "-- sleep 0.2" if name == "command-energy" else ""
    with sensors():
        done = run(f"{WRITERS[name]} -o new.json {wrapped}", code=None)
    assert done.returncode in (0, 1, 4), done.stderr
    return strict_json(Path("new.json").read_text())


def printed(line):
    done = run(line, code=None)
    assert done.returncode in (0, 1, 2) and done.stdout, done.stderr
    if "--format csv" in line:
        return {"code": done.returncode, "data": list(csv.DictReader(io.StringIO(done.stdout)))}
    return {"code": done.returncode, "data": strict_json(done.stdout)}


def key_paths(value, path=""):
    """The path to every key, with list items taken together."""
    if isinstance(value, list):
        objects = (item for item in value if isinstance(item, dict))
        return {path}.union(*(key_paths(item, f"{path}[]") for item in objects))
    # Which libraries are loaded depends on the build and the host.
    if not isinstance(value, dict) or path.endswith(".libraries"):
        return {path}
    return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in value.items()))


def flags(command):
    return re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(labels(command)))


def labels(command):
    """The first word of each entry in a command's help."""
    return re.findall(r"^  (\S+)", run(command, "--help").stdout, re.MULTILINE)


def suite_cases(path):
    """A line for each case of a suite."""
    planned = printed(f"run {path} --dry-run --device cpu --threads 1 --format json")["data"]
    return [
        " ".join([case["workload"], case["impl"], *(f"{k}={v}" for k, v in case["params"].items())])
        for case in planned["results"]
    ]


def record_files(folder):
    def keep(name, text):
        text = text.replace(f'"name": "{os.uname().nodename}"', '"name": "example"')
        (folder / name).write_text(text.replace(f"{PROGRAMS}/", ""))

    has_gpu = "cuda:0" in run("devices --format csv").stdout
    for name in WRITERS:
        if (has_gpu or not name.startswith("gpu")) and not (folder / f"{name}.json").exists():
            write(name)
            keep(f"{name}.json", Path("new.json").read_text())
    keep("dry-run.json", run("matmul --size 8,16 --device cpu --dry-run --format json").stdout)
    shards = sorted(folder.glob("shard-*.json"))
    keep("merged.json", run("merge --format json", *shards).stdout)
    if (folder / "gpu-heat.json").exists():
        line = "thermal --format csv --fit"
        keep("gpu-heat.csv", run(line, folder / "gpu-heat.json", code=None).stdout)


def record_interface(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    workloads = [each["name"] for each in printed("list --format json")["data"]["workloads"]]
    commands = [name for name in labels("") if not name.startswith("-")]
    commands += [
        f"{name} {each}" for name in ("threshold", "pick", "thermal") for each in workloads
    ]
    with sensors():
        keys = {line: sorted(key_paths(printed(line)["data"])) for line in KEYS_ONLY}
    interface = {
        "flags": {command: flags(command) for command in ["", *commands]},
        "keys": keys,
        "output": {line: printed(line) for line in READERS},
        "suites": {str(path): suite_cases(path) for path in sorted(Path().glob("suites/*.json"))},
    }
    for part, entries in interface.items():
        lines = ",\n".join(
            f"{json.dumps(key)}: {json.dumps(each)}" for key, each in entries.items()
        )
        (folder / "expected").mkdir(exist_ok=True)
        (folder / "expected" / f"{part}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    release = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        record_files(release)
        if (release / "gpu.json").exists():
            record_interface(release)
