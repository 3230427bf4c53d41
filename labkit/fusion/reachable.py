"""The code and the arrays that a function can get at by name, found without running anything."""

import builtins
import functools
import inspect
import itertools
import os
import sysconfig
from collections import deque
from collections.abc import Iterator
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..devices import Array, is_array
from .bytecode import Summary, summary_of

LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), os.path.dirname(os.path.dirname(__file__)))
SIMPLE = (int, float, complex, str, bytes, type(None), np.generic, np.dtype, np.ufunc)
# Python runs these methods of an object although the code does not name them.
IMPLICIT = ("__call__", "__getitem__", "__iter__", "__next__", "__enter__", "__exit__")
# The search is made at every call, so it looks no further than this into a list or a dict.
MOST_ITEMS = 256


class Reachable:
    """Follows globals, closures, defaults, attributes and items, but stays out of libraries."""

    def __init__(self, function: Any, arguments: list[tuple[str, Any]]) -> None:
        self.summaries: dict[FunctionType, Summary] = {}
        self.arrays: list[Array] = []
        self.named: list[tuple[str, Any]] = []  # each value, under each name that leads to it
        self._own_file = getattr(code_of(function), "co_filename", None)
        self._seen: set[int] = set()
        self._objects: list[Any] = []
        self._attribute_names = {*IMPLICIT, "__wrapped__"}
        waiting = [("", function), *arguments]
        while waiting:
            name, value = waiting.pop()
            self.named.append((name, value))
            if not issubclass(type(value), SIMPLE) and id(value) not in self._seen:
                self._seen.add(id(value))
                waiting.extend(self._inside(value))

    def _inside(self, value: Any) -> Iterator[tuple[str, Any]]:
        kind = type(value)
        if issubclass(kind, ModuleType):
            if not is_library(vars(value).get("__file__") or "<frozen>"):
                yield from self._inside_object(value)
        elif is_array(value):
            self.arrays.append(value)
        elif kind is FunctionType:
            yield from self._inside_function(value)
        elif kind is MethodType:
            yield from [("", value.__func__), ("", value.__self__)]
        elif kind is functools.partial:
            yield from (("", part) for part in (value.func, value.args, value.keywords))
        elif kind is property:
            yield "", value.fget
        elif kind in (staticmethod, classmethod):
            yield "", value.__func__
        else:
            for container in (list, tuple, deque, dict):
                if issubclass(kind, container):
                    items = dict.values(value) if container is dict else value
                    yield from (("", item) for item in itertools.islice(items, MOST_ITEMS))
            yield from self._inside_object(value)

    def _inside_function(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        code = function.__code__
        if "__wrapped__" in vars(function):
            yield "", vars(function)["__wrapped__"]
        if code.co_filename != self._own_file and is_library(code.co_filename):
            return
        summary = self.summaries[function] = summary_of(code)
        for name in summary.global_names:
            yield name, function.__globals__.get(name, vars(builtins).get(name))
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                yield name, cell.cell_contents
            except ValueError:  # the variable has no value yet
                continue
        last_parameters = reversed(code.co_varnames[: code.co_argcount])
        yield from zip(last_parameters, reversed(function.__defaults__ or ()), strict=False)
        yield from (function.__kwdefaults__ or {}).items()
        new_names = summary.attribute_names - self._attribute_names
        self._attribute_names |= new_names
        for known in self._objects:
            yield from _attributes(known, new_names)

    def _inside_object(self, value: Any) -> Iterator[tuple[str, Any]]:
        self._objects.append(value)
        constructor = {"__init__"} if issubclass(type(value), type) else set()
        yield from _attributes(value, self._attribute_names | constructor)


def _attributes(value: Any, names: set[str] | frozenset[str]) -> Iterator[tuple[str, Any]]:
    """Those that it has, read from its dictionaries so that none of its code runs."""
    is_class = issubclass(type(value), type)
    classes = (value if is_class else type(value)).__mro__[:-1]
    own = [getattr(value, "__dict__", {})] if type(value).__dictoffset__ and not is_class else []
    for namespace in [*own, *map(vars, classes)]:
        for name in names:
            if name in namespace:
                found = namespace[name]
                is_slot = type(found) is MemberDescriptorType and not is_class
                yield name, getattr(value, name, None) if is_slot else found


def code_of(function: Any) -> Any:
    """The code behind a function, a method or a decorator, or None for any other callable."""
    return getattr(inspect.unwrap(function), "__code__", None)


@functools.lru_cache(maxsize=1024)
def is_library(file: str) -> bool:
    installed = "site-packages" in file or "dist-packages" in file
    return installed or file.startswith(("<frozen", *(path + os.sep for path in LIBRARY_FOLDERS)))
