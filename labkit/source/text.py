"""The source of code that ran, from a file or a notebook cell."""

import ast
import functools
import linecache
import warnings
from types import CodeType
from typing import NamedTuple

from . import cells

LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

Definition = ast.FunctionDef | ast.AsyncFunctionDef


class Loop(NamedTuple):
    file: str
    first: int
    last: int


def source_lines(file: str) -> list[str]:
    # Unlike inspect, this also finds classes and lambdas that were defined in a cell.
    linecache.checkcache(file)
    return linecache.getlines(file)


def shown_lines(file: str) -> list[str]:
    """The source as the user wrote it, without any wrapper that a magic put around it."""
    return cells.lines_as_typed(file) or source_lines(file)


@functools.lru_cache(maxsize=16)
def parse(text: str) -> ast.Module | None:
    """A shared tree, which must not be changed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError):
        return None


def loops_around(file: str, line: int) -> list[Loop]:
    """From the outermost."""
    spans = _loops("".join(linecache.getlines(file)))
    return [Loop(file, first, last) for first, last in spans if first <= line <= last]


@functools.lru_cache(maxsize=16)
def _loops(text: str) -> list[tuple[int, int]]:
    tree = parse(text)
    nodes = ast.walk(tree) if tree else ()
    return [(n.lineno, n.end_lineno or n.lineno) for n in nodes if isinstance(n, LOOPS)]


def first_line(node: ast.stmt) -> int:
    return min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])


def function_name(code: CodeType) -> str:
    if cells.lines_as_typed(code.co_filename):
        return "<module>"
    return code.co_qualname.replace(".<locals>", "")


def line_text(text: list[str], number: int) -> str:
    return text[number - 1].rstrip() if 0 < number <= len(text) else ""
