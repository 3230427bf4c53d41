"""Code whose file has been edited since Python loaded it.

Such code either still does what the file says, at other line numbers, or is outdated. The first
is usual under IPython's autoreload, which compiles an edited function as if it began on line 1,
and leaves the functions below it where they used to be.
"""

import ast
import functools
import gc
import inspect
import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from types import CodeType, FunctionType, ModuleType
from typing import Any

import psutil

from .cells import is_cell
from .scope import is_own_file
from .swap import all_codes, swapped
from .text import compiling_quietly, definitions, source_text

# Linux gives a process's start only to about a second.
STARTED = psutil.Process().create_time() - 2


def is_outdated(code: CodeType) -> bool:
    """Whether the file no longer holds this function, at these lines."""
    file, is_function = code.co_filename, code.co_flags & inspect.CO_OPTIMIZED
    # A debugger saves cells as files, but IPython compiles them in its own way.
    if not is_function or is_cell(file) or not _was_edited(file):
        return False
    is_current = code in _compiled(source_text(file), file)
    return not is_current and not _is_rewritten_on_import(file)


@contextmanager
def at_current_lines() -> Iterator[None]:
    """For a while, give each function that has only moved the line numbers of today's file."""
    edited = [names for names in _module_namespaces() if _is_own_and_edited(names.get("__file__"))]
    # A function refers to its module's namespace, wherever the function itself is kept.
    referrers = gc.get_referrers(*edited) if edited else []
    functions = [each for each in referrers if type(each) is FunctionType]
    moved = {f: code for f in functions if (code := _at_its_new_place(f))}
    with swapped(list(moved), {id(function.__code__): code for function, code in moved.items()}):
        yield


def _module_namespaces() -> list[dict[str, Any]]:
    return [vars(module) for module in list(sys.modules.values()) if type(module) is ModuleType]


def _is_rewritten_on_import(file: str) -> bool:
    """Such code never matches its file. pytest, for one, rewrites every `assert`."""
    loaders = (n.get("__loader__") for n in _module_namespaces() if n.get("__file__") == file)
    return any(loader and type(loader) is not SourceFileLoader for loader in loaders)


def _is_own_and_edited(file: object) -> bool:
    return isinstance(file, str) and _is_own_source(file) and _was_edited(file)


@functools.cache
def _is_own_source(file: str) -> bool:
    """Cached without limit, because it is asked of every module before every measurement."""
    return file.endswith(".py") and is_own_file(file)


def _was_edited(file: str) -> bool:
    try:
        status = os.stat(file)
    except (OSError, ValueError):  # a cell or a prompt has no file
        return False
    return max(status.st_mtime, status.st_ctime) > STARTED


def _at_its_new_place(function: FunctionType) -> CodeType | None:
    running, file = function.__code__, function.__code__.co_filename
    if not _is_own_and_edited(file):
        return None
    text = source_text(file)
    current = _compiled(text, file)
    if running in current:
        return None
    namesakes = [code for code in current if code.co_name == running.co_name]
    namesakes.sort(key=lambda code: code.co_qualname != function.__qualname__)
    for code in namesakes:
        forms = [code, *_as_autoreload_compiles(code, text)]
        is_same = _instructions(running) in map(_instructions, forms)
        if is_same and code.co_freevars == running.co_freevars:
            return code
    return None


def _instructions(code: CodeType) -> object:
    """What the code does, leaving out where it stands."""
    constants = [_instructions(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants


def _as_autoreload_compiles(code: CodeType, text: str) -> list[CodeType]:
    """The definition alone, without its comments and layout, and in a class if it is a method."""
    node = definitions(text).get(code.co_firstlineno)
    if node is None:
        return []
    try:
        alone = textwrap.dedent(ast.unparse(node))
    except ValueError:  # an f-string that Python 3.11 cannot write out, so nor can autoreload
        return []
    if "." in code.co_qualname:
        alone = "class __autoreload_class__:\n" + textwrap.indent(alone, "    ")
    return [each for each in _compiled(alone, "") if each.co_name == code.co_name]


@functools.lru_cache(maxsize=32)
def _compiled(text: str, file: str) -> dict[CodeType, None]:
    """All the code in the text, in order."""
    try:
        with compiling_quietly():
            return dict.fromkeys(all_codes(compile(text, file, "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):  # it was saved in the middle of an edit
        return {}
