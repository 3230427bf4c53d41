"""Whether two calls did the same thing: their results, and what they left in their arguments."""

import copy
import dataclasses
import inspect
import numbers
import reprlib
from collections import deque
from collections.abc import Iterator, Mapping, ValuesView
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...devices import is_array, to_host
from ..running.call import Outcome
from ..running.containers import PLAIN, is_flat
from ..running.copies import Copier
from .closeness import Tolerance, array_difference, is_inflated

DEEPEST = 50
SEQUENCES = (list, tuple, deque, ValuesView)
# A short sequence holds separate results, such as (count, loss), each of its own size and dtype.
SEPARATE_VALUES = 32
UNCHECKED = "There is no way to compare values of type"
OTHER_SHAPE = "has shape"

# Each part of an outcome under its path, such as result[0]['loss'].
Snapshot = dict[str, Any]


@dataclass(frozen=True)
class Structure:
    """Stands for a container, so that a missing item is a difference."""

    description: str


@dataclass
class Agreement:
    differences: dict[str, str] = field(default_factory=dict)  # by path
    notes: list[str] = field(default_factory=list)
    checked: bool = True  # false if any part was not fully compared

    @property
    def first_difference(self) -> str | None:
        return next((f"{path} {how}" for path, how in self.differences.items()), None)


def snapshot(outcome: Outcome) -> Snapshot:
    """Copies the result, which may be a buffer that the next call overwrites."""
    args, kwargs = outcome.arguments
    parts = {path: _copied(part) for path, part in _parts("result", outcome.result, ())}
    for name, value in [*enumerate(args), *kwargs.items()]:
        if is_array(value) or isinstance(value, list | tuple | dict):
            parts.update(_parts(f"argument {name}", value, (), look_inside_objects=False))
            continue
        # Any other object is shared by all calls, and may be of any size: only its arrays count.
        for attribute, item in (_attributes(value) or {}).items():
            if is_array(item):
                parts[f"argument {name}.{attribute}"] = _copied(to_host(item))
    return parts


def snapshot_of(named: Mapping[str, Any]) -> Snapshot:
    """Copies each value, under its name."""
    return {
        path: _copied(part)
        for name, value in named.items()
        for path, part in _parts(name, value, ())
    }


def _copied(value: Any) -> Any:
    if is_array(value):
        return Copier([value]).copy()[id(value)] if is_inflated(value) else value.copy(order="K")
    if type(value).__eq__ is object.__eq__:
        return value
    try:
        return copy.deepcopy(value)
    except Exception:  # a lock, a file, a generator: anything may refuse
        return value


def _parts(
    path: str, value: Any, parents: tuple[int, ...], look_inside_objects: bool = True
) -> Iterator[tuple[str, Any]]:
    if id(value) in parents or len(parents) > DEEPEST:
        return
    if isinstance(value, Mapping):
        yield path, Structure(f"a dict with keys {sorted(map(repr, value))}")
        items = [(f"[{key!r}]", item) for key, item in value.items()]
    elif isinstance(value, SEQUENCES):
        is_long = len(value) > SEPARATE_VALUES
        if is_long and (is_flat(value) or all(isinstance(item, np.generic) for item in value)):
            yield path, _as_array(value)
            return
        yield path, Structure(f"a sequence of {len(value)}")
        items = [(f"[{i}]", item) for i, item in enumerate(value)]
    elif look_inside_objects and (attributes := _attributes(value)) is not None:
        yield path, Structure(f"an object with {sorted(attributes)}")
        items = [(f".{name}", item) for name, item in attributes.items()]
    else:
        yield path, to_host(value)
        return
    for step, item in items:
        yield from _parts(path + step, item, (*parents, id(value)), look_inside_objects)


def _as_array(items: Any) -> Any:
    if all(isinstance(item, numbers.Number | np.bool_) for item in items):
        return np.array(list(items))
    return np.fromiter(items, object, len(items))


def _attributes(value: Any) -> dict[str, Any] | None:
    """The contents of an object that has no useful equality of its own."""
    if inspect.isroutine(value) or inspect.isclass(value) or inspect.ismodule(value):
        return None
    if dataclasses.is_dataclass(value):
        return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
    plain = type(value).__eq__ is object.__eq__ or type(value).__name__ == "SimpleNamespace"
    if not plain:
        return None
    slots = inspect.getmembers_static(type(value), inspect.ismemberdescriptor)
    names = [name for name, _ in slots if not name.startswith("__") and hasattr(value, name)]
    return {**getattr(value, "__dict__", {}), **{n: getattr(value, n) for n in names}} or None


def agreement(
    expected: Snapshot, got: Snapshot, tolerance: Tolerance, varying: Agreement | None = None
) -> Agreement:
    """`varying` is how the baseline differs from itself, which is not held against `got`."""
    result = Agreement()
    unsteady = varying.differences if varying else {}
    expected, got = _rows_as_array(expected, got), _rows_as_array(got, expected)
    for path, a in expected.items():
        if path not in got:
            continue  # its container differs
        shape_only = any(other == path or other.startswith(f"{path}[") for other in unsteady)
        if shape_only and path in unsteady and not _values_only(a, unsteady[path]):
            continue
        shape_only &= not isinstance(a, Structure)
        if how := _difference(a, got[path], tolerance, shape_only, result.notes):
            result.differences[path] = how
    result.checked = not unsteady and not any(n.startswith(UNCHECKED) for n in result.notes)
    return result


def _values_only(part: Any, how: str) -> bool:
    return not isinstance(part, Structure) and not how.startswith(OTHER_SHAPE)


def _rows_as_array(parts: Snapshot, other: Snapshot) -> Snapshot:
    """Where one side has an array and the other a list of its rows, stack the rows."""
    return {p: _stacked(parts, p) if is_array(other.get(p)) else parts[p] for p in parts}


def _stacked(parts: Snapshot, path: str) -> Any:
    # As a closure it would refer to itself, and keep every array until Python next collects.
    if not isinstance(parts[path], Structure):
        return parts[path]
    rows: list[Any] = []
    while (row := f"{path}[{len(rows)}]") in parts:
        rows.append(_stacked(parts, row))
    if any(isinstance(row, Structure) for row in rows) or len(set(map(np.shape, rows))) > 1:
        return parts[path]
    return np.array(rows) if rows and is_array(rows[0]) else _as_array(rows)


def _difference(
    a: Any, b: Any, tolerance: Tolerance, shape_only: bool, notes: list[str]
) -> str | None:
    if a is b or (type(a) is type(b) and type(a) in PLAIN and a == b):
        return None
    if _is_sparse(a) and _is_sparse(b) and a.shape == b.shape:
        stored = (abs(a) + abs(b)).nonzero()
        a, b = (np.asarray(x.tocsr()[stored]).ravel() if len(stored[0]) else 0 for x in (a, b))
    elif _is_sparse(a) or _is_sparse(b):
        if np.shape(a) != np.shape(b):
            return f"{OTHER_SHAPE} {np.shape(b)}, not {np.shape(a)}"
        a, b = (x.toarray() if _is_sparse(x) else x for x in (a, b))
    arrays = _numeric(a), _numeric(b)
    if arrays[0] is not None and arrays[1] is not None:
        if arrays[0].shape != arrays[1].shape:
            return f"{OTHER_SHAPE} {arrays[1].shape}, not {arrays[0].shape}"
        untyped = isinstance(a, float) or isinstance(b, float)
        return None if shape_only else array_difference(*arrays, tolerance, untyped, notes)
    if arrays[0] is None and arrays[1] is None:
        if shape_only:
            return None
        if type(a) is type(b) and type(a).__eq__ is object.__eq__:
            notes.append(f"{UNCHECKED} {type(a).__name__}.")
            return None
        try:
            if a == b:
                return None
        except Exception:  # someone else's __eq__ may return or raise anything
            notes.append(f"{UNCHECKED} {type(a).__name__}.")
            return None
    return f"is {_describe(b)}, not {_describe(a)}"


def _is_sparse(value: Any) -> bool:
    return hasattr(type(value), "tocsr")


def _numeric(value: Any) -> Any:
    """The value as a NumPy array, if it is like one: a number, a data frame, a tensor."""
    if isinstance(value, np.ndarray):
        return value
    try:
        if isinstance(value, int | float | complex) or hasattr(type(value), "__array__"):
            return np.asarray(value.detach() if hasattr(type(value), "detach") else value)
    except (TypeError, ValueError, RuntimeError):
        pass
    return None


def _describe(value: Any) -> str:
    if isinstance(value, Structure):
        return value.description
    if is_array(value):
        return f"an array of shape {value.shape}"
    return reprlib.repr(value)
