"""Notices `frombuffer` making an array of memory that Python has only just allocated.

`np.frombuffer(file.read())` takes as much memory as any new array, though none of it is NumPy's.
An array that looks into an older buffer is a view, and rightly counts as nothing.

This goes by the source, so that it serves a `with` block too. A profile's observers also see such
arrays themselves, whatever made them: see operations/lent_memory.py.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable
from types import CodeType

from ...source.text import parse, source_text

FUNCTION = "frombuffer"


def wraps_a_new_buffer(ran: Iterable[tuple[CodeType, int]]) -> bool:
    """`ran` has each line that ran. Where there is no source to tell by, the answer is yes."""
    lines: dict[str, set[int]] = defaultdict(set)
    files = set()
    for code, line in ran:
        lines[code.co_filename].add(line)
        if FUNCTION in code.co_names:
            files.add(code.co_filename)
    return any(_does_so_on(lines[file], source_text(file)) for file in files)


def _does_so_on(lines: set[int], text: str) -> bool:
    tree = parse(text)
    if not text or tree is None:
        return True
    nodes = [node for node in ast.walk(tree) if getattr(node, "lineno", None) in lines]
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        if FUNCTION in (getattr(call.func, "attr", None), getattr(call.func, "id", None)):
            named = [keyword.value for keyword in call.keywords if keyword.arg == "buffer"]
            if any(_is_new(buffer, assigned) for buffer in [*call.args[:1], *named]):
                return True
    return False


def _is_new(buffer: ast.expr, assigned: set[str]) -> bool:
    """Anything is, except an older variable, an attribute of one, or a memoryview of those."""
    while True:
        if isinstance(buffer, ast.Attribute) or (
            isinstance(buffer, ast.Subscript) and _is_memoryview(buffer.value)
        ):
            buffer = buffer.value
        elif isinstance(buffer, ast.Call) and _is_memoryview(buffer):
            buffer = buffer.args[0]
        else:
            break
    return not isinstance(buffer, ast.Name) or buffer.id in assigned


def _is_memoryview(node: ast.expr) -> bool:
    is_call = isinstance(node, ast.Call) and len(node.args) == 1
    return is_call and getattr(getattr(node, "func", None), "id", None) == "memoryview"
