"""What goes wrong in users' code, and how the harness and the user are told."""

import sys
import traceback
from collections.abc import Collection
from pathlib import Path

_OWN_FOLDER = str(Path(__file__).parent)
_shown: set[str] = set()


class Problem(Exception):
    """An error whose message says all that the user needs. It fails the case."""

    kind = "failure"


class Skip(Problem):
    """The code cannot run this case, which is no fault."""

    kind = "skip"


class BadSource(Problem):
    """The file cannot be imported, or does not have the form that bench expects."""

    kind = "source"


def frames_of(error: BaseException) -> list[traceback.FrameSummary]:
    """The traceback without the frames of this package."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_OWN_FOLDER)]


def show(error: BaseException) -> None:
    """Prints the traceback, unless an earlier case has printed the same one."""
    report = traceback.TracebackException.from_exception(error)
    report.stack = traceback.StackSummary.from_list(frames_of(error))
    text = "".join(report.format())
    if text not in _shown:
        _shown.add(text)
        print(text, end="", file=sys.stderr, flush=True)


def summary(error: BaseException, user_files: Collection[str]) -> str:
    """One line, such as "mine.py:12: ValueError: no such size"."""
    if isinstance(error, SystemExit):
        what = f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    else:
        what = ": ".join([type(error).__name__, *str(error).strip().splitlines()[:1]])
    own = [frame for frame in frames_of(error) if frame.filename in user_files]
    return f"{Path(own[-1].filename).name}:{own[-1].lineno}: {what}" if own else what
