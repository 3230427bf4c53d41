"""The source of code that ran, from a file or a notebook cell."""

import ast
import functools
import linecache
import warnings
from collections.abc import Container, Iterable
from types import CodeType
from typing import NamedTuple

from . import cells
from .data import Listing

# A longer function is listed only around the lines that ran.
LONGEST_WHOLE = 40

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


def listings(
    ran: Iterable[tuple[CodeType, int]], outdated: Container[CodeType]
) -> tuple[Listing, ...]:
    """One listing for each outermost function among these lines, in the order first run.

    Outdated code gets line numbers alone, since its file now holds something else.
    """
    by_code: dict[tuple[str, int, str, bool], set[int]] = {}
    for code, line in ran:
        key = (code.co_filename, code.co_firstlineno, function_name(code), code in outdated)
        by_code.setdefault(key, set()).add(line)
    texts = {file: shown_lines(file) for file, *_ in by_code}
    result: list[Listing] = []
    listed: set[tuple[str, int]] = set()
    for (file, first, name, is_outdated), lines in by_code.items():
        text = [] if is_outdated else texts[file]
        numbers = lines if name == "<module>" else _numbers(text, first, lines)
        wanted = sorted(n for n in numbers if (file, n) not in listed)
        if not lines.isdisjoint(wanted):
            listed.update((file, number) for number in wanted)
            result.append(Listing(file, name, tuple((n, line_text(text, n)) for n in wanted)))
    return tuple(result)


def line_text(text: list[str], number: int) -> str:
    return text[number - 1].rstrip() if 0 < number <= len(text) else ""


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[int, Definition]:
    tree = parse(text)
    nodes = ast.walk(tree) if tree else ()
    return {first_line(node): node for node in nodes if isinstance(node, Definition)}


def _numbers(text: list[str], first: int, ran: set[int]) -> set[int]:
    node = _definitions("".join(text)).get(first)
    if node is None or node.end_lineno is None:
        return ran
    numbers = set(range(node.lineno, node.end_lineno + 1))
    docstring = node.body[0]
    if ast.get_docstring(node) is not None and docstring.lineno > node.lineno:
        numbers -= set(range(docstring.lineno, (docstring.end_lineno or 0) + 1))
    if len(numbers) > LONGEST_WHOLE:
        numbers &= {node.lineno, *(line + step for line in ran for step in (-1, 0, 1))}
    return {n for n in numbers if line_text(text, n)} | ran
