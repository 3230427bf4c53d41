"""The file that remembers which exercises a learner has solved.

It has a line of JSON for each, such as {"format": 1, "solved": "clamp"}. Lines are only ever
added, each in one write, so two kernels need no lock and cannot undo each other's work.
"""

import json
import os
import re
import stat
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from ..shipped import NOTEBOOKS

NAME = "labkit-progress.jsonl"
FORMAT = 1
FIRST_NOTEBOOK = "01-start.ipynb"
EDITION_FOLDER = re.compile(r"edition-\d+")
MOST_BYTES = 100_000
MOST_READS = 20
SECONDS_BETWEEN_READS = 0.05


class Contents(NamedTuple):
    solved: set[str]
    trouble: str = ""  # why nothing can be added
    ends_in_mid_line: bool = False


def location() -> Path:
    """In the course's folder, even if the learner has since moved to another with `%cd`."""
    ipython: Any = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    # A kernel starts in the folder of its notebook.
    start = Path(shell.starting_dir) if getattr(shell, "kernel", None) else Path.cwd()
    for folder in (start, *start.parents):
        # `labkit start` puts a new edition inside an older course, and the two share one file.
        if EDITION_FOLDER.fullmatch(folder.name) and _has_part_of_a_course(folder.parent):
            return folder.parent / NAME
        if (folder / FIRST_NOTEBOOK).is_file():
            return folder / NAME
    return start / NAME


def read() -> Contents:
    """Gives whatever can still be read of a damaged file."""
    try:
        path = location()
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MOST_BYTES:
            return Contents(set(), _left_alone("is not a progress file", "Move it away"))
        text = _text_once_written(path)
    except FileNotFoundError:
        return Contents(set())
    except OSError as error:
        return Contents(set(), f"{NAME} cannot be read ({error.strerror}), so nothing is saved.")
    solved, trouble = set(), ""
    if not status.st_mode & stat.S_IWUSR:
        trouble = _left_alone("is read-only", "Make it writable")
    for number, line in enumerate(text.splitlines(), 1):
        match _parsed(line):
            case {"format": int(version)} if version > FORMAT:
                trouble = _left_alone("is from a newer labkit", "Upgrade labkit")
            case {"format": 1, "solved": str(name)}:
                solved.add(name)
            case _ if line.strip():
                trouble = _left_alone(f"is damaged on line {number}", "Mend it or move it away")
    return Contents(solved, trouble, bool(text) and not text.endswith("\n"))


def record(name: str) -> str:
    """Adds a solved exercise. Returns a note for the learner if the file is in trouble."""
    contents = read()
    if contents.trouble or name in contents.solved:
        return contents.trouble
    line = json.dumps({"format": FORMAT, "solved": name}) + "\n"
    try:
        with location().open("a", encoding="utf-8") as file:
            file.write("\n" + line if contents.ends_in_mid_line else line)
    except OSError as error:
        return f"{NAME} cannot be written ({error.strerror}), so your progress is not saved."
    return ""


def _has_part_of_a_course(folder: Path) -> bool:
    """Any part will do, because nothing that is deleted from an older edition is restored."""
    names = [NAME, *(path.name for path in NOTEBOOKS.glob("*.ipynb"))]
    return any(os.path.isfile(folder / name) for name in names)


def _text_once_written(path: Path) -> str:
    """A read can see only the first part of another kernel's write, which looks like damage."""
    for _ in range(MOST_READS):
        text = path.read_text("utf-8-sig", errors="replace")
        after_last_newline = text.rpartition("\n")[2].strip()
        if not after_last_newline or _parsed(after_last_newline) is not None:
            break
        time.sleep(SECONDS_BETWEEN_READS)
    return text


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _left_alone(problem: str, remedy: str) -> str:
    return (
        f"{NAME} {problem}, so it is left as it is and new progress is not saved. "
        f"{remedy}, and run the solved exercises' cells again."
    )
