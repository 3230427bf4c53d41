"""The source of code that ran, from a file or a notebook cell."""

import ast
import functools
import linecache
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any, NamedTuple

from . import cells

LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FILES_REMEMBERED = 64

Definition = ast.FunctionDef | ast.AsyncFunctionDef
Place = tuple[str, int]  # a file, and a line in it


class Loop(NamedTuple):
    file: str
    first: int
    last: int


class Span(NamedTuple):
    """Where an expression stands. As in `ast`, lines count from 1, and columns are UTF-8 bytes."""

    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def of(cls, node: ast.expr | ast.stmt) -> "Span":
        return cls(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)


def source_lines(file: str) -> list[str]:
    # Unlike inspect, this also finds classes and lambdas that were defined in a cell.
    linecache.checkcache(file)
    return linecache.getlines(file)


def shown_lines(file: str) -> list[str]:
    """The source as the user wrote it, without any wrapper that a magic put around it."""
    return cells.lines_as_typed(file) or source_lines(file)


# Joining a file's lines anew for each of its functions would take quadratic time.
_joined: dict[str, tuple[list[str], str]] = {}


def source_text(file: str) -> str:
    lines = source_lines(file)
    joined_lines, text = _joined.get(file, (None, ""))
    if joined_lines is not lines:
        if len(_joined) >= FILES_REMEMBERED:
            _joined.clear()
        text = "".join(lines)
        _joined[file] = lines, text
    return text


@contextmanager
def compiling_quietly() -> Iterator[None]:
    """Python has already given this code's warnings once.

    `warnings.catch_warnings` would make it forget which of the user's other warnings it has shown.
    """
    filters: Any = warnings.filters
    ignore = [("ignore", None, kind, None, 0) for kind in (SyntaxWarning, DeprecationWarning)]
    filters[:0] = ignore
    try:
        yield
    finally:
        filters[:] = [each for each in filters if not any(each is own for own in ignore)]


@functools.lru_cache(maxsize=FILES_REMEMBERED)
def parse(text: str) -> ast.Module | None:
    """A shared tree, which must not be changed."""
    try:
        with compiling_quietly():
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return None


def loops_around(file: str, line: int) -> list[Loop]:
    """From the outermost."""
    return [Loop(file, *ends) for ends in _loops_by_line(source_text(file)).get(line, ())]


@functools.lru_cache(maxsize=FILES_REMEMBERED)
def _loops_by_line(text: str) -> dict[int, list[tuple[int, int]]]:
    loops = defaultdict(list)
    tree = parse(text)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, LOOPS):
            first, last = node.lineno, node.end_lineno or node.lineno
            for line in range(first, last + 1):
                loops[line].append((first, last))
    return loops


@functools.lru_cache(maxsize=FILES_REMEMBERED)
def definitions(text: str) -> dict[int, Definition]:
    """Every `def`, by its first line."""
    tree = parse(text)
    nodes = ast.walk(tree) if tree else ()
    return {first_line(node): node for node in nodes if isinstance(node, Definition)}


def first_line(node: ast.stmt) -> int:
    return min(n.lineno for n in [node, *getattr(node, "decorator_list", [])])


def function_name(code: CodeType) -> str:
    if cells.lines_as_typed(code.co_filename):
        return "<module>"
    return code.co_qualname.replace(".<locals>", "")


def line_text(lines: list[str], number: int) -> str:
    return lines[number - 1].rstrip() if 0 < number <= len(lines) else ""
