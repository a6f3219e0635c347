"""The README and the tutorial, followed as a reader would, and the links of every page.

A `sh` block is run line by line. In a `console` block, the lines that start with "$ " are run, and
the rest is what they printed. A `diff` block is an edit to mine.cpp. A command must exit 0, unless
its comment says otherwise, as "# exits 4" does.
"""

import os
import re
import subprocess
from pathlib import Path

import pytest
from own_code import compiled_suffix, need
from projects import commit

from harness import PROGRAMS, ROOT, unwrapped

# These build or install the program, which .ci/run and the tests of the packages do.
SET_UP = "scripts/", "pip ", "export PATH"
# Their exit code of 0 or 1 says which side was faster, and no test may depend on that.
VERDICTS = "bench ab ", "bench threshold "
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def edit(diff):
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    source = Path("mine.cpp").read_text()
    assert source.count(old) == 1, old
    Path("mine.cpp").write_text(source.replace(old, new))


def run_line(line, shown):
    who = {
        f"GIT_{role}_{part}": "test"
        for role in ("AUTHOR", "COMMITTER")
        for part in ("NAME", "EMAIL")
    }
    env = {**os.environ, **who, "COLUMNS": "", "PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
    done = subprocess.run(line, shell=True, env=env, capture_output=True, text=True, timeout=300)
    stated = re.search(r"# exits (\d+)", line)
    codes = {0, 1} if line.startswith(VERDICTS) else {int(stated[1]) if stated else 0}
    assert done.returncode in codes, f"{line}\n{done.stderr}"
    for file in re.findall(r"(?:--plot|-o) (\S+)", line):
        assert Path(file).stat().st_size > 0
    for word in "FAILED", "wrong answer", "bound by", "Profile of":
        assert word not in shown or word in unwrapped(done.stdout + done.stderr), line


def follow(page, wanted):
    """Returns how many commands it ran."""
    count = 0
    for language, text in blocks(page):
        if language == "diff":
            edit(text)
        steps = {
            "sh": [(line, "") for line in text.splitlines()],
            "console": re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE),
        }
        for line, shown in steps.get(language, []):
            if line.startswith(SET_UP) or not wanted(line):
                continue
            if "--git main" in line:
                commit({})
            run_line(line, shown)
            count += 1
    return count


def needs_a_gpu(line):
    return "cuda:0" in line


@pytest.fixture
def checkout(python):
    need("torch")
    compiled_suffix("cpu")
    Path("examples").symlink_to(ROOT / "examples")


@pytest.mark.long
def test_the_readmes_cpu_commands_work(checkout):
    assert follow("README.md", lambda line: not needs_a_gpu(line)) >= 5


def test_the_readmes_gpu_commands_work(checkout, gpu):
    compiled_suffix(gpu)
    assert follow("README.md", needs_a_gpu) >= 1


@pytest.mark.long
def test_the_tutorial_works():
    compiled_suffix("cpu")
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it compares one thread with two")
    assert follow("docs/tutorial.md", lambda line: not needs_a_gpu(line)) >= 8


def test_the_readmes_kernel_is_the_one_that_it_times():
    (kernel,) = (text for language, text in blocks("README.md") if language == "cpp")
    assert kernel in (ROOT / "examples/first/mine.cu").read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    if not (ROOT / "CMakeLists.txt").exists():
        pytest.skip("a bundle lacks the sources, which some links lead to")
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
