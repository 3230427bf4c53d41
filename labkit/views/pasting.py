"""The source of a function or a class, in a form that runs when it is pasted into a cell."""

import ast
import inspect
import sys
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


class Edit(NamedTuple):
    """Lines count from 1 and columns in UTF-8 bytes, as they do in a syntax tree."""

    start: tuple[int, int]
    end: tuple[int, int]
    text: str = ""


def pastable(code: Any, name: str | None = None) -> str:
    """Under another name if one is given, with what it uses and with no annotations.

    Raises OSError or TypeError if Python has not kept the source.
    """
    imports: dict[str, None] = {}
    blocks: list[str] = []
    done = {getattr(code, "__name__", "")}

    def add(definition: Any, new_name: str | None) -> None:
        text, namespace = _definition(definition, new_name), _namespace_of(definition)
        read = (n.id for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Name))
        for used in dict.fromkeys(read):
            if used in done or used == name or used not in namespace:
                continue
            done.add(used)
            value = namespace[used]
            if statement := _import_of(value, used, definition.__module__):
                imports[statement] = None
            elif inspect.isfunction(inspect.unwrap(value)) or inspect.isclass(value):
                add(value, used)
            elif _is_literal(value):
                blocks.append(f"{used} = {value!r}")
        blocks.append(text)

    add(code, name)
    return "\n\n\n".join(filter(None, ["\n".join(sorted(imports)), *blocks]))


def _namespace_of(definition: Any) -> dict[str, Any]:
    function = inspect.unwrap(definition)
    if not inspect.isfunction(function):
        return vars(sys.modules[definition.__module__])
    return {**function.__globals__, **inspect.getclosurevars(function).nonlocals}


def _definition(code: Any, name: str | None) -> str:
    if getattr(code, "__name__", "") == "<lambda>":
        return f"{name or 'answer'} = {_lambda(code)}"
    text = textwrap.dedent(inspect.getsource(code)).rstrip()
    lines = [line.encode() for line in text.split("\n")]
    for start, end, new in sorted(_edits(ast.parse(text), lines, name), reverse=True):
        joined = lines[start[0] - 1][: start[1]] + new.encode() + lines[end[0] - 1][end[1] :]
        lines[start[0] - 1 : end[0]] = [joined]
    return b"\n".join(lines).decode()


def _lambda(function: Any) -> str:
    """Several may share a line, and the one that is wanted is the innermost around its code."""
    lines, _ = inspect.findsource(function)
    text, code = "".join(lines), function.__code__
    spots = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    found = [
        node
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno
        if all(_start(node.body) <= spot <= _end(node.body) for spot in spots[-2:])
    ]
    if not found:
        raise OSError("The lambda is not in its file.")
    return ast.unparse(found[-1])


def _edits(tree: ast.Module, lines: list[bytes], name: str | None) -> Iterator[Edit]:
    top = tree.body[0]
    if name and isinstance(top, DEFINITIONS):
        column = lines[top.lineno - 1].index(f" {top.name}".encode()) + 1
        yield Edit((top.lineno, column), (top.lineno, column + len(top.name.encode())), name)
        for node in ast.walk(top):
            if isinstance(node, ast.Name) and node.id == top.name:
                yield Edit(_start(node), _end(node), name)
    for node in ast.walk(top):
        if isinstance(node, ast.arg) and node.annotation:
            yield Edit(_start(node), _end(node), node.arg)
        elif isinstance(node, ast.FunctionDef) and node.returns:
            line, column = _start(node.returns)
            before = lines[line - 1][:column].rstrip()
            if before.endswith(b"->"):
                yield Edit((line, len(before[:-2].rstrip())), _end(node.returns))


def _start(node: Any) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: Any) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset


def _import_of(value: Any, name: str, own_module: str) -> str | None:
    if inspect.ismodule(value):
        return f"import {name}" if value.__name__ == name else f"import {value.__name__} as {name}"
    module, original = getattr(value, "__module__", None), getattr(value, "__name__", "")
    if module != own_module and getattr(sys.modules.get(module or ""), original, None) is value:
        return f"from {module} import {original}" + ("" if original == name else f" as {name}")
    return None


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False
