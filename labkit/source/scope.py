"""Which code is the user's own. Everything else is charged to the line that called it."""

import contextlib
import functools
import linecache
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

from ..classes import class_attribute, is_a, package_of_class, stored_attribute

PACKAGE = Path(os.path.realpath(__file__)).parent.parent


@functools.cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    return [Path(os.path.realpath(folder)) for folder in [*folders, site.getusersitepackages()]]


@functools.lru_cache(maxsize=4096)
def _kind(file: str) -> str:
    if file.startswith("<"):
        return "generated"
    if file.endswith((".pyx", ".pxd", ".pxi")):  # Cython gives paths from where it was built
        return "library"
    path = Path(os.path.realpath(file))
    if path.is_relative_to(PACKAGE):
        # The labs' code is there to be read. The plumbing around it is a library like any other.
        folders = path.relative_to(PACKAGE).parts[:-1]
        studied = folders[:1] == ("course",) or (len(folders) == 2 and folders[0] == "layers")
        return "own" if studied and path.stem not in ("base", "checks") else "labkit"
    installed = {"site-packages", "dist-packages"}.intersection(path.parts)
    return "library" if installed or any(map(path.is_relative_to, _library_folders())) else "own"


def is_own_file(file: str) -> bool:
    return _kind(file) == "own"


def is_machinery(file: str) -> bool:
    return _kind(file) == "labkit" or file == contextlib.__file__


class Scope:
    """Code outside Python's and pip's folders, and the package of the function measured."""

    def __init__(self, entries: Iterable[CodeType] = ()) -> None:
        self.files = {code.co_filename for code in entries}
        self._packages = tuple(filter(None, map(_installed_package, self.files)))

    def __contains__(self, code: CodeType) -> bool:
        file = code.co_filename
        kind = _kind(file)
        if kind == "labkit" or _written_by_python(code):
            return False
        if kind == "own" or file in self.files:
            return True
        if kind == "generated":  # typed at a prompt, or made by a library with exec
            typed = file.startswith(("<stdin>", "<python-input", "<ipython-input", "<doctest"))
            return typed or (file != "<string>" and bool(linecache.getlines(file)))
        return file.startswith(self._packages)

    def has_raised(self, error: BaseException) -> bool:
        """Whether the error passed through the user's code on its way to where it was caught."""
        return any(frame.f_code in self for frame, _ in traceback.walk_tb(error.__traceback__))


def is_from_a_string(code: CodeType) -> bool:
    """Whether someone's `eval` or `exec` made it."""
    file = code.co_filename
    return file.startswith("<") and not file.startswith("<frozen") and not _written_by_python(code)


def _written_by_python(code: CodeType) -> bool:
    """A method of a dataclass, or the constructor of a named tuple."""
    generated = code.co_qualname.startswith("__create_fn__") or code.co_varnames[:1] == ("_cls",)
    return generated and code.co_filename == "<string>"


def _installed_package(file: str) -> str | None:
    if _kind(file) == "library":
        for folder in Path(file).parents:
            if folder.parent.name in ("site-packages", "dist-packages"):
                return f"{folder}{os.sep}"
    return None


def entry_code(function: Any) -> list[CodeType]:
    return [found.__code__ for found in entry_function(function)]


def entry_function(function: Any) -> list[FunctionType]:
    """The function behind a callable, through partials, decorators, methods and instances."""
    for _ in range(sys.getrecursionlimit()):
        if is_a(function, functools.partial):
            function = function.func
        elif type(function) is MethodType:
            function = function.__func__
        elif package_of_class(type(function)) == "numba":  # its Python source never runs
            break
        elif (wrapped := wrapped_by(function)) is not None:
            function = wrapped
        elif type(function) is FunctionType:
            return [function]
        else:
            if is_a(function, type):
                function = class_attribute(function, "__init__")
            else:
                function = class_attribute(type(function), "__call__")
            if type(function) is not FunctionType:
                break
    return []


def wrapped_by(value: object) -> Any:
    """The function that a decorator has wrapped in this value, if there is one."""
    wrapped = stored_attribute(value, "__wrapped__")
    return wrapped if callable(wrapped) else None
