"""Small git repositories to gate and to bisect."""

import os
import subprocess
from pathlib import Path

# A Google Benchmark program without the wait. The file `times` has a name and nanoseconds on each
# line, so its figures are exact and no test depends on a clock.
REPORTER = r"""#!/bin/bash
for word; do
  case $word in
    --benchmark_list_tests*) exec cut -d ' ' -f 1 "${0%/*}/times" ;;
    --benchmark_filter=*) filter=${word#*=} ;;
    --benchmark_out=*) out=${word#*=} ;;
  esac
done
while read -r name time; do
  [[ $name =~ $filter ]] || continue
  [[ $time != crash ]] || kill -SEGV $$
  echo "{\"context\": {}, \"benchmarks\": [{\"name\": \"$name\", \"real_time\": $time,
    \"cpu_time\": 7, \"time_unit\": \"ns\"}]}" >"$out"
done <"${0%/*}/times"
"""


def git(*words, folder="."):
    who = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    settings = [*who, "-c", "protocol.file.allow=always", "-c", "init.defaultBranch=main"]
    return subprocess.run(
        ["git", "-C", folder, *settings, *map(str, words)],
        check=True,
        capture_output=True,
        text=True,
        env={**os.environ, "GIT_CONFIG_GLOBAL": "/dev/null"},
    ).stdout.strip()


def write_files(files, folder="."):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)


def commit(files, folder="."):
    """Commits these files and whatever else has changed, and returns the hash."""
    write_files(files, folder)
    if not Path(folder, ".git").exists():
        git("init", folder=folder)
    git("add", "--all", folder=folder)
    git("commit", "--allow-empty", "--message", "A change", folder=folder)
    return git("rev-parse", "HEAD", folder=folder)


def snapshot():
    """Every file here, those of git too, with its contents and the time of its last change."""
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
