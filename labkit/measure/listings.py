"""The source that a report shows for the functions that ran."""

import ast
import functools
from collections.abc import Container, Iterable
from types import CodeType

from ..source.text import Definition, first_line, function_name, line_text, parse, shown_lines
from .data import Listing

# A longer function is listed only around the lines that ran.
LONGEST_WHOLE = 40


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
