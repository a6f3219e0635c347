"""Result files that were never measured, with only the keys that a reader needs."""

import json
from pathlib import Path


def result(size, seconds, device="cpu", workload="matmul", rounds=None, **params):
    """`seconds` is None for a case that failed."""
    cpu = device.startswith("cpu")
    made = {
        "workload": workload,
        "impl": "tuned",
        "params": {"m": size, "n": size, "k": size, **params},
        "device": {"id": device, "kind": device.split(":")[0], "name": "a CPU" if cpu else "a GPU"},
        "settings": {"threads": 2 if cpu else None, "transfer": None if cpu else "none"},
    }
    if seconds is None:
        return {**made, "status": "failed", "reason": "wrong answer"}
    time = {"median": seconds, "samples": [seconds * (1 + i / 1000) for i in range(-5, 6)]}
    return {**made, "status": "ok", "time_s": {**time, "rounds": rounds}}


def save(path, *results, host="here", complete=True):
    context = {"host": {"name": host}}
    document = {"schema_version": 1, "complete": complete, "context": context, "results": results}
    Path(path).write_text(json.dumps(document))
    return path


def load(path):
    return json.loads(Path(path).read_text())
