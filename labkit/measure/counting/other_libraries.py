"""Notices libraries that keep their arrays in memory of their own, where no hook can count."""

import dis
import gc
import sys
from collections.abc import Iterable
from inspect import CO_OPTIMIZED
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from ...classes import bases_of, instance_dict, is_a, package_of_class
from ...devices.adapters import ADAPTERS
from ...source.imports import imports_in
from ..running.containers import is_plain

WITHOUT_AN_ADAPTER = ("jax", "jaxlib", "tensorflow", "polars", "pyarrow", "mlx")
UNCOUNTED = frozenset(WITHOUT_AN_ADAPTER).union(
    *(adapter.packages for adapter in ADAPTERS if not adapter.is_counted)
)
# How far the search goes from each value. An array is rarely far from the name that it is used by.
MOST_OBJECTS, MOST_ITEMS, DEEPEST = 500, 50, 6


class LibrarySearch:
    """Collects the uncounted packages that code belongs to, names, or holds the objects of."""

    def __init__(self) -> None:
        self.packages: set[str] = set()
        self._behind_globals: dict[str, set[str]] = {}  # the packages, by the variable's name

    def in_use(self) -> set[str]:
        """Without those whose import statement was seen, but has never run."""
        return {package for package in self.packages if package in sys.modules}

    def look_at_code(self, frame: FrameType, is_own: bool) -> None:
        if is_own:  # the name that an import binds may be local, and so is not found below
            for module in imports_in(frame.f_code):
                self._add(module)
        if _is_none_imported():
            return
        self._add(frame.f_globals.get("__name__"))
        if is_own:
            self.look_at(dict.get(frame.f_globals, name) for name in frame.f_code.co_names)

    def look_before_block(self, frame: FrameType) -> None:
        """A block may use a global and then replace it, so note what each holds beforehand."""
        if _is_none_imported():
            return
        for name in frame.f_code.co_names:
            search = LibrarySearch()
            search.look_at([frame.f_globals.get(name)])
            self._behind_globals.setdefault(name, set()).update(search.packages)

    def look_at_block(self, frame: FrameType, lines: set[int]) -> None:
        """At the variables that these lines name, in a frame that was already running.

        A function that the lines call gets its own local variables from those.
        """
        if _is_none_imported() or not lines:
            return
        names = _names_on(lines, frame.f_code)
        self.packages.update(*(self._behind_globals.get(name, ()) for name in names))
        variables = frame.f_locals
        for namespace in (frame.f_globals, variables):
            self.look_at([namespace[name] for name in names if name in namespace])
        # Before Python 3.13 a function's `f_locals` is a copy, which would keep its arrays alive.
        if frame.f_code.co_flags & CO_OPTIMIZED and type(variables) is dict:
            variables.clear()

    def look_at(self, values: Iterable[Any]) -> None:
        if _is_none_imported():
            return
        for value in values:
            self._search_from(value)

    def _search_from(self, start: Any) -> None:
        seen: set[int] = set()
        waiting = [(start, 0)]
        for value, depth in waiting:
            if is_plain(value) or id(value) in seen:
                continue
            seen.add(id(value))
            for module in _modules_of(value):
                self._add(module)
            if depth < DEEPEST and len(waiting) < MOST_OBJECTS:
                waiting += [(item, depth + 1) for item in _held_by(value)[:MOST_ITEMS]]

    def _add(self, module: object) -> None:
        if type(module) is str and (package := module.partition(".")[0]) in UNCOUNTED:
            self.packages.add(package)


def _names_on(lines: set[int], code: CodeType) -> set[str]:
    names: set[str] = set()
    for instruction in dis.get_instructions(code):
        is_there = instruction.positions is not None and instruction.positions.lineno in lines
        if is_there and instruction.opname != "LOAD_CONST":
            given = instruction.argval  # one instruction may load two variables
            names.update(n for n in (given if type(given) is tuple else [given]) if type(n) is str)
    return names


def _is_none_imported() -> bool:
    return not any(package in sys.modules for package in UNCOUNTED)


def _modules_of(value: Any) -> list[object]:
    if is_a(value, ModuleType):
        return [(instance_dict(value) or {}).get("__name__")]
    if type(value) is FunctionType or type(value) is BuiltinFunctionType:
        return [value.__module__]
    return list(map(package_of_class, bases_of(value if is_a(value, type) else type(value))))


def _held_by(value: Any) -> list[Any]:
    if type(value) is FunctionType:
        return [*(value.__closure__ or ()), value.__defaults__, value.__kwdefaults__]
    if is_a(value, (ModuleType, type, CodeType, FrameType)):
        return []
    if type(value) is list or type(value) is tuple:
        return list(value[:MOST_ITEMS])
    if package_of_class(type(value)) in ("labkit", "_pytest", "IPython", "ipykernel"):
        return []  # these refer to everything
    return gc.get_referents(value)
