"""Finds the script, and makes it the main module as `python` would."""

import linecache
import os
import pkgutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader, SourcelessFileLoader
from importlib.util import module_from_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ...programs import program


@dataclass(frozen=True)
class Script:
    argv: list[str]
    module: ModuleType
    folder: str | None  # what goes first on sys.path
    source: (
        bytes | None
    )  # None if the module's loader has the code; bytes leave Python the encoding

    def compiled(self) -> Callable[[], None]:
        namespace = vars(self.module)
        if self.source is not None:
            return program(self.source, os.path.abspath(namespace["__file__"]), namespace)
        code = namespace["__loader__"].get_code("__main__")
        linecache.lazycache(code.co_filename, namespace)  # lets the report read inside a zip file
        return FunctionType(code, namespace)

    def become_main(self) -> None:
        python_and_flags = sys.orig_argv[: -len(sys.argv)] or [sys.executable]
        if python_and_flags[-1] == "-m":
            python_and_flags.pop()
        sys.orig_argv = [*python_and_flags, *self.argv]
        sys.modules["__main__"], sys.argv = self.module, list(self.argv)
        if not sys.flags.safe_path:
            del sys.path[0]  # the folder of labkit's own command
        if self.folder is not None:
            sys.path.insert(0, self.folder)


def find(argv: list[str]) -> Script:
    """The first argument names a file, or a folder or zip file that has a `__main__.py`."""
    if argv[0].lower().endswith(".ipynb"):
        raise ValueError("That is a notebook. In it, use `%load_ext labkit` and `%%labkit`.")
    path = _absolute(argv[0])
    importer = pkgutil.get_importer(path)
    if importer is not None:
        spec = importer.find_spec("__main__")
        if spec is None or spec.submodule_search_locations is not None:
            raise ValueError(f"There is no __main__.py in {argv[0]}.")
        return Script(argv, _as_main(module_from_spec(spec)), folder=path, source=None)
    source = Path(argv[0]).read_bytes()
    is_bytecode = path.endswith(".pyc")
    loader = SourcelessFileLoader if is_bytecode else SourceFileLoader
    module = _as_main(ModuleType("__main__"), __file__=path, __cached__=None)
    module.__loader__ = loader("__main__", path)
    folder = None if sys.flags.safe_path else os.path.dirname(os.path.realpath(path))
    return Script(argv, module, folder, source=None if is_bytecode else source)


def _absolute(name: str) -> str:
    """Except on Windows, Python leaves any `.` or `..` inside the name."""
    if sys.platform == "win32" or name == ".":
        return os.path.abspath(name)
    return os.path.join(os.getcwd(), name)


def _as_main(module: ModuleType, **attributes: Any) -> ModuleType:
    if sys.version_info < (3, 14):
        attributes["__annotations__"] = {}
    vars(module).update(attributes, __builtins__=sys.modules["builtins"])
    return module
