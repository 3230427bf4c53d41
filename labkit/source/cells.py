"""Which notebook cell a piece of code came from, and what the user typed there."""

import linecache
import re
import sys
from pathlib import PurePath
from typing import Any, NamedTuple

CELL_FILE = re.compile(r"ipykernel_\d+[/\\]|ipython-input-")


class Typed(NamedTuple):
    number: int | None  # of the cell
    lines: list[str] | None  # None if the file holds them as they were typed


# The files that labkit's magics made from a part of some cell.
_made_by_magics: dict[str, Typed] = {}


def remember(file: str, number: int | None, lines: list[str] | None = None) -> None:
    _made_by_magics[file] = Typed(number, lines)


def lines_as_typed(file: str) -> list[str] | None:
    """For a file in which a magic wrapped the user's expression, the lines without the wrapper."""
    typed = _made_by_magics.get(file)
    return typed.lines if typed else None


def is_cell(file: str) -> bool:
    return file in _made_by_magics or bool(CELL_FILE.search(file))


def file_name(file: str) -> str:
    """A cell goes by the number that the notebook shows beside it."""
    if not is_cell(file):
        return PurePath(file).name
    number = _made_by_magics[file].number if file in _made_by_magics else _cell_number(file)
    return "a notebook cell" if number is None else f"cell {number}"


def place(file: str, line: int) -> str:
    name = file_name(file)
    return f"{name}, line {line}" if is_cell(file) else f"line {line} of {name}"


def _cell_number(file: str) -> int | None:
    ipython: Any = sys.modules.get("IPython")
    shell = ipython and ipython.get_ipython()
    if shell is None:
        return None
    if hasattr(shell.compile, "format_code_name"):
        label = shell.compile.format_code_name(file)  # such as ("Cell", "In[7]")
        digits = label and re.search(r"\d+", label[1])
        return int(digits[0]) if digits else None
    # IPython 7, which Colab has, keeps no such record, so the cell is found by its text.
    text = "".join(linecache.getlines(file)).strip()
    history = enumerate(shell.history_manager.input_hist_parsed)
    return max((number for number, cell in history if text and cell.strip() == text), default=None)
