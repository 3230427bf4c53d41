"""The practice exercises, a file for each lab. Each has its starter and then its solution."""

import re
from importlib import import_module

from ...grading import Exercise
from ...shipped import NOTEBOOKS
from ...views.solved import Progress
from .. import progress_file
from ..catalogue import LABS

ALL = {
    each.name: each
    for topic in (*LABS, "own_code")
    for each in import_module(f".{topic}", __name__).EXERCISES
}
# As it stands in a notebook's JSON, where a quotation mark has a backslash before it.
ATTEMPT = re.compile(r'exercise\(\\"(\w+)\\"\)\.attempt')


def exercises() -> list[Exercise]:
    """Every practice exercise, in the order of the course."""
    return list(ALL.values())


def exercise(name: str) -> Exercise:
    if name not in ALL:
        raise ValueError(f"There is no exercise {name!r}. Choose from: {', '.join(ALL)}.")
    return ALL[name]


def progress() -> Progress:
    """The exercises by notebook, solved or not. An `attempt` that passes is remembered."""
    saved, notebooks = progress_file.read(), {}
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        if names := ATTEMPT.findall(path.read_text("utf-8")):
            notebooks[path.stem] = {name: name in saved.solved for name in names}
    return Progress(notebooks, (saved.trouble,) if saved.trouble else ())
