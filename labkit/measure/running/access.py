"""How to read and write what each kind of object refers to, without running the user's code."""

import functools
import gc
import reprlib
import sys
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import (
    BuiltinMethodType,
    CellType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from ...classes import (
    instance_dict,
    is_a,
    members_of,
    module_of_class,
    package_of_class,
    slot_descriptors,
    slots_of,
)
from ...devices.adapters import NUMPY, adapter_of
from ...devices.adapters.bounds import as_plain
from . import keepers
from .containers import is_plain

# What an object referred to at one moment: a list by position, or a dict by key or name.
Contents = list[Any] | dict[Any, Any]

# Objects of Python's own library keep its state, and not the user's data. These are the exceptions.
PLAIN_RECORDS = ("types", "argparse", "collections")
# Nor do the objects of these packages. They are large, and tied to things outside Python.
NOT_LOOKED_INTO = frozenset(
    {"IPython", "ipykernel", "ipywidgets", "traitlets", "zmq", "matplotlib"}
    | {"numba", "llvmlite", "cupy", "cupyx", "_pytest", "pytest", "hypothesis", "labkit"}
)
# Within labkit, these are like a user's own code.
LABKITS_LAYERS = ("labkit.layers.", "labkit.course.")


@dataclass(frozen=True, eq=False)
class Access:
    """The way into one kind of object."""

    read: Callable[[Any], Contents]
    write: Callable[[Any, Any], None] | None  # None if it cannot be changed
    path_step: Callable[[Any], str]  # from a key to what follows the object's name, such as "[0]"


@dataclass(frozen=True, eq=False)
class Variable:
    """A name in a module, a class or a closure."""

    owner: Any  # a module's dict, a class or a cell
    name: str


def pairs_in(contents: Contents) -> Iterable[tuple[Any, Any]]:
    return contents.items() if isinstance(contents, dict) else enumerate(contents)


def access_for(value: Any) -> Access:
    if type(value) is Variable:
        return VARIABLE
    if keeper := keepers.keeper_for(value):
        return _access_for_data(value, keeper)
    by_class = [
        (dict, DICT),
        ((list, deque), LIST),
        (set, SET),
        (tuple, TUPLE),
        (functools.partial, PARTIAL),
        (FunctionType, FUNCTION),
        ((MethodType, BuiltinMethodType), METHOD),
        ((type, ModuleType), NOTHING_INSIDE),  # reachable.py goes through their variables
        ((np.flatiter, np.nditer), OPAQUE),
    ]
    for classes, access in by_class:
        if is_a(value, classes):
            return access
    return OBJECT if _may_hold_users_data(type(value)) else OPAQUE


def _access_for_data(value: Any, keeper: keepers.Keeper) -> Access:
    if keeper is keepers.TABLES:
        return TABLE_ARRAYS
    if keeper is keepers.SPARSE:
        return OBJECT
    if keeper is NUMPY and NUMPY.layout(value).dtype == object and NUMPY.can_read(value):
        return OBJECT_ARRAY
    return ARRAY if adapter_of(value) else NOTHING_INSIDE


def _may_hold_users_data(kind: type) -> bool:
    package = package_of_class(kind)
    if package in sys.stdlib_module_names and package != "__main__":
        return package in PLAIN_RECORDS
    return package not in NOT_LOOKED_INTO or module_of_class(kind).startswith(LABKITS_LAYERS)


def _base_among(value: Any, *classes: type) -> Any:
    """Its methods are used in place of a subclass's, which are the user's code."""
    return next(base for base in classes if is_a(value, base))


def _read_dict(value: Any) -> dict[Any, Any]:
    return dict(_base_among(value, OrderedDict, dict).items(value))


def _write_dict(value: Any, contents: dict[Any, Any]) -> None:
    base = _base_among(value, OrderedDict, dict)
    base.clear(value)
    for key, item in contents.items():
        base.__setitem__(value, key, item)


def _read_items(value: Any) -> Contents:
    return list(_base_among(value, list, deque, set, tuple).__iter__(value))


def _write_list(value: Any, contents: list[Any]) -> None:
    base = _base_among(value, list, deque)
    base.clear(value)
    base.extend(value, contents)


def _write_set(value: Any, contents: list[Any]) -> None:
    set.clear(value)
    set.update(value, contents)


def _read_object(value: Any) -> Contents:
    return {**_read_dict(instance_dict(value) or {}), **slots_of(value)}


def _write_object(value: Any, contents: dict[Any, Any]) -> None:
    if (attributes := instance_dict(value)) is not None:
        named = {key: item for key, item in contents.items() if not _is_slot(key)}
        _write_dict(attributes, named)
    for slot in slot_descriptors(type(value)):
        with suppress(AttributeError):  # it is unset already, or read-only
            if slot in contents:
                slot.__set__(value, contents[slot])
            else:
                slot.__delete__(value)


def _is_slot(key: object) -> bool:
    return type(key) is MemberDescriptorType


def _read_variable(variable: Variable) -> Contents:
    owner, name = variable.owner, variable.name
    if type(owner) is CellType:
        try:
            return {name: owner.cell_contents}
        except ValueError:  # it has not been assigned yet
            return {}
    names = members_of(owner) if is_a(owner, type) else owner
    return {name: names[name]} if name in names else {}


def _write_variable(variable: Variable, contents: dict[str, Any]) -> None:
    owner, name = variable.owner, variable.name
    if name not in contents:
        _unset(variable)
    elif type(owner) is CellType:
        owner.cell_contents = contents[name]
    elif is_a(owner, type):
        type.__setattr__(owner, name, contents[name])
    else:
        owner[name] = contents[name]


def _unset(variable: Variable) -> None:
    owner, name = variable.owner, variable.name
    if type(owner) is CellType:
        del owner.cell_contents
    elif is_a(owner, type):
        type.__delattr__(owner, name)
    else:
        del owner[name]


def _read_partial(value: Any) -> Contents:
    return {"func": value.func, "args": value.args, "keywords": value.keywords}


def _write_partial(value: Any, contents: dict[str, Any]) -> None:
    value.__setstate__((*contents.values(), vars(value)))


def _read_function(function: Any) -> Contents:
    return {"__defaults__": function.__defaults__, "__kwdefaults__": function.__kwdefaults__}


def _write_function(function: Any, contents: dict[str, Any]) -> None:
    function.__defaults__, function.__kwdefaults__ = contents.values()


def _read_method(method: Any) -> Contents:
    return {"__self__": method.__self__, "__func__": getattr(method, "__func__", None)}


def _read_array(array: Any) -> Contents:
    adapter = adapter_of(array)
    return adapter.attached_to(array) if adapter else {}


def _read_opaque(value: Any) -> Contents:
    """Of an object that is not looked into, only the arrays that it refers to directly."""
    referents = gc.get_referents(value)
    if type(value) is MappingProxyType:  # a read-only view of a dict
        return referents
    if is_a(value, threading.local):
        return [threading.local.__getattribute__(value, "__dict__")]
    with suppress(ValueError):  # it has been released or closed
        if type(value) is memoryview:
            referents = [value.obj]
        elif type(value) is np.flatiter:
            referents = [value.base]
        elif type(value) is np.nditer:
            referents = list(value.operands)
    return [each for each in referents if is_a(each, np.ndarray)]


def _in_brackets(key: Any) -> str:
    return f"[{reprlib.repr(key)}]" if is_plain(key) else "[…]"


def _after_a_dot(key: Any) -> str:
    return f".{key.__name__ if _is_slot(key) else key}"


def _no_step(_key: Any) -> str:
    return ""


VARIABLE = Access(_read_variable, _write_variable, _no_step)
OBJECT = Access(_read_object, _write_object, _after_a_dot)
DICT = Access(_read_dict, _write_dict, _in_brackets)
ATTRIBUTES = Access(_read_dict, _write_dict, _after_a_dot)
LIST = Access(_read_items, _write_list, _in_brackets)
SET = Access(_read_items, _write_set, _no_step)
TUPLE = Access(_read_items, None, _in_brackets)
PARTIAL = Access(_read_partial, _write_partial, _after_a_dot)
FUNCTION = Access(_read_function, _write_function, _after_a_dot)
METHOD = Access(_read_method, None, _after_a_dot)
OPAQUE = Access(_read_opaque, None, _no_step)
TABLE_ARRAYS = Access(keepers.arrays_inside_table, None, _no_step)
# An array of objects may hold other arrays, or lists, as a ragged one does.
OBJECT_ARRAY = Access(lambda array: list(as_plain(array).flat), None, _in_brackets)
ARRAY = Access(_read_array, None, _after_a_dot)
NOTHING_INSIDE = Access(lambda _: [], None, _no_step)
