"""Recompiles the user's code from its source, with observers in it."""

import __future__

import ast
import copy
import functools
import warnings
from collections.abc import Callable
from dataclasses import replace
from types import CodeType
from typing import Any, NamedTuple

from ...source.swap import all_codes, inner_codes
from ...source.text import first_line, parse, source_lines
from .wrapping import DEFINITIONS, Expression, Wrapper

FUTURES = __future__.annotations.compiler_flag
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")

MakeObserver = Callable[[Expression], Any]


class Twin(NamedTuple):
    """Code with strings where its observers will go, and what each string stands for."""

    code: CodeType
    expressions: dict[str, Expression]


class Rewriter:
    """A function defined inside an observed one stays plain, unless `has_run` says that Python
    itself runs it. It may be meant for a compiler, such as Numba, which reads its bytecode."""

    def __init__(self, make_observer: MakeObserver, has_run: Callable[[CodeType], bool]) -> None:
        self._make_observer, self._has_run = make_observer, has_run
        self._observers: dict[Expression, Any] = {}
        self._done: dict[int, tuple[CodeType, CodeType | None]] = {}
        self.originals: dict[int, CodeType] = {}  # by the id of the observed version

    def observed(self, code: CodeType) -> CodeType | None:
        """None if the source no longer gives this code: it was edited, or a tool rewrote it."""
        if id(code) in self.originals:
            return code
        if id(code) not in self._done:
            twin = _twins_around(code).get(code)
            linked = twin and self._linked(twin, code)
            self._done[id(code)] = code, linked
            if linked:
                self.originals[id(linked)] = code
        return self._done[id(code)][1]

    def _linked(self, twin: Twin, code: CodeType) -> CodeType:
        originals = iter(inner_codes(code))

        def link(constant: Any) -> Any:
            if type(constant) is str and constant in twin.expressions:
                return self._observer(twin.expressions[constant])
            if not isinstance(constant, CodeType):
                return constant
            original = next(originals)
            if original.co_name in COMPREHENSIONS:
                inner = self._linked(twin._replace(code=constant), original)
                self._done[id(original)], self.originals[id(inner)] = (original, inner), original
                return inner
            return (self._has_run(original) and self.observed(original)) or original

        return twin.code.replace(co_consts=tuple(map(link, twin.code.co_consts)))

    def _observer(self, expression: Any) -> Any:
        if not isinstance(expression, Expression):
            return expression
        if expression not in self._observers:
            inner = {
                "operands": list(map(self._observer, expression.operands)),
                "inputs": [
                    (keyword, self._observer(given)) for keyword, given in expression.inputs
                ],
                "callee": self._observer(expression.callee),
            }
            self._observers[expression] = self._make_observer(replace(expression, **inner))
        return self._observers[expression]


def _twins_around(code: CodeType) -> dict[CodeType, Twin]:
    """For the module itself, or for all the code of the top-level statement that holds this."""
    file, text = code.co_filename, "".join(source_lines(code.co_filename))
    tree, line = parse(text), code.co_firstlineno
    spans = [(first_line(node), node.end_lineno or 0) for node in tree.body] if tree else []
    found = [number for number, (first, last) in enumerate(spans) if first <= line <= last]
    numbers = None if code.co_name == "<module>" else tuple(found)
    try:
        return _twins(file, text, numbers, code.co_flags & FUTURES)
    except (SyntaxError, RecursionError):
        return {}


@functools.lru_cache(maxsize=64)
def _twins(
    file: str, text: str, numbers: tuple[int, ...] | None, flags: int
) -> dict[CodeType, Twin]:
    if (tree := parse(text)) is None:
        return {}
    body = tree.body if numbers is None else [tree.body[number] for number in numbers]
    wrapper = Wrapper(file, definitions=numbers is not None)
    wrapped = wrapper.visit(ast.Module(copy.deepcopy(body), [])).body
    observed = list(all_codes(_compile(wrapped, file, flags)))
    twins: dict[CodeType, Twin] = {}
    # A module's imports change the bytecode of its functions; IPython compiles without them.
    for context in ([], _imports(tree)) if wrapper.definitions else ([],):
        plain = list(all_codes(_compile([*context, *body], file, flags)))
        if list(map(_outline, plain)) == list(map(_outline, observed)):
            twins |= {p: Twin(o, wrapper.observers) for p, o in zip(plain, observed, strict=True)}
    return twins


def _outline(code: CodeType) -> object:
    return code.co_qualname, code.co_freevars


def _imports(node: ast.AST) -> list[ast.stmt]:
    found: list[ast.stmt] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import | ast.ImportFrom):
            found.append(child)
        elif not isinstance(child, (*DEFINITIONS, ast.expr)):
            found += _imports(child)
    return found


def _compile(body: list[ast.stmt], file: str, flags: int) -> CodeType:
    module = ast.fix_missing_locations(ast.Module(body, []))
    with warnings.catch_warnings(action="ignore"):
        flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        return compile(module, file, "exec", flags, dont_inherit=True)
