"""How to read and write what each kind of object refers to, without running the user's code."""

import functools
import gc
import reprlib
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import BuiltinMethodType, CellType, MemberDescriptorType, MethodType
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
from .containers import is_plain

# What a holder referred to at one moment: a list by position, or a dict by key or name.
Contents = list[Any] | dict[Any, Any]

# Objects of Python's own library keep its state, and not the user's data. These are the exceptions.
PLAIN_RECORDS = ("types", "argparse", "collections")
# Nor do the objects of these packages. They are large, and tied to things outside Python.
SERVICES = frozenset(
    {"IPython", "ipykernel", "ipywidgets", "traitlets", "zmq", "matplotlib"}
    | {"numba", "llvmlite", "cupy", "cupyx", "_pytest", "pytest", "hypothesis", "labkit"}
)
STUDIED = ("labkit.layers.", "labkit.course.")


@dataclass(frozen=True, eq=False)
class Holder:
    read: Callable[[Any], Contents]
    write: Callable[[Any, Any], None] | None  # None if it cannot be changed
    path_step: Callable[[Any], str]  # from a key to what follows the holder's name, such as "[0]"


@dataclass(frozen=True, eq=False)
class Variable:
    """A name in a module, a class or a closure."""

    owner: Any  # a module's dict, a class or a cell
    name: str


def pairs_in(contents: Contents) -> Iterable[tuple[Any, Any]]:
    return contents.items() if isinstance(contents, dict) else enumerate(contents)


def holder_for(value: Any) -> Holder:
    if type(value) is Variable:
        return VARIABLE
    if is_a(value, dict):
        return DICT
    if is_a(value, (list, deque)):
        return LIST
    if is_a(value, set):
        return SET
    if is_a(value, tuple):
        return TUPLE
    if is_a(value, functools.partial):
        return PARTIAL
    if type(value) is MethodType or type(value) is BuiltinMethodType:
        return METHOD
    if is_a(value, (np.flatiter, np.nditer)):
        return CLOSED
    return OBJECT if _may_hold_users_data(type(value)) else CLOSED


def _may_hold_users_data(kind: type) -> bool:
    package = package_of_class(kind)
    if package in sys.stdlib_module_names and package != "__main__":
        return package in PLAIN_RECORDS
    return package not in SERVICES or module_of_class(kind).startswith(STUDIED)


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
    """A variable that was unset held no data, and so is never written."""
    owner, name = variable.owner, variable.name
    if type(owner) is CellType:
        owner.cell_contents = contents[name]
    elif is_a(owner, type):
        type.__setattr__(owner, name, contents[name])
    else:
        owner[name] = contents[name]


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


def _read_closed(value: Any) -> Contents:
    """Of an object that is not looked into, only the arrays that it refers to directly."""
    referents = gc.get_referents(value)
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


VARIABLE = Holder(_read_variable, _write_variable, _no_step)
OBJECT = Holder(_read_object, _write_object, _after_a_dot)
DICT = Holder(_read_dict, _write_dict, _in_brackets)
ATTRIBUTES = Holder(_read_dict, _write_dict, _after_a_dot)
LIST = Holder(_read_items, _write_list, _in_brackets)
SET = Holder(_read_items, _write_set, _no_step)
TUPLE = Holder(_read_items, None, _in_brackets)
PARTIAL = Holder(_read_partial, _write_partial, _after_a_dot)
FUNCTION = Holder(_read_function, _write_function, _after_a_dot)
METHOD = Holder(_read_method, None, _after_a_dot)
CLOSED = Holder(_read_closed, None, _no_step)
