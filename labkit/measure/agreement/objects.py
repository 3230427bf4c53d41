"""What can be known about an object of a class that labkit has never seen."""

import copy
import enum
import inspect
from collections.abc import Iterator
from contextlib import suppress
from types import BuiltinFunctionType, MemberDescriptorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ...classes import (
    bases_of,
    class_attribute,
    instance_dict,
    is_a,
    members_of,
    name_of_class,
    slots_of,
)
from .answer import Difference, Finding, no_way_to_compare
from .scalars import short_repr


def is_constant(value: object) -> bool:
    """Whether the value stands only for itself, so that no other object is the same."""
    return is_a(value, (type, ModuleType, enum.Enum)) or value is ... or value is NotImplemented


def has_own_equality(value: object) -> bool:
    equality = class_attribute(type(value), "__eq__")
    return equality is not object.__eq__ and equality is not SimpleNamespace.__eq__


def added_attributes(value: object) -> dict[str, Any]:
    """What the object holds in its `__dict__` and its `__slots__`."""
    slots = {slot.__name__: item for slot, item in slots_of(value).items()}
    return {**{str(name): item for name, item in (instance_dict(value) or {}).items()}, **slots}


def attributes_of(value: object) -> dict[str, Any]:
    """Those, and the members that a class written in C shows."""
    found = added_attributes(value)
    for base in filter(_is_written_in_c, bases_of(type(value))[:-1]):
        for name, member in members_of(base).items():
            if type(member) is MemberDescriptorType and not name.startswith("__"):
                with suppress(AttributeError):
                    found[name] = member.__get__(value)
    return found


def hides_state(value: object) -> bool:
    """Whether it may hold more than its attributes show, as a file or a random generator does."""
    bases = bases_of(type(value))[:-1]
    return any(_is_written_in_c(base) and base is not SimpleNamespace for base in bases)


def _is_written_in_c(kind: type) -> bool:
    members = members_of(kind)
    is_from_c = "__module__" not in members or type(members.get("__new__")) is BuiltinFunctionType
    return is_from_c and name_of_class(kind) != "Generic"  # typing's, which holds nothing


def compare_foreign(expected: Any, got: Any) -> Iterator[Finding]:
    is_same = _is_same(expected, got)
    if is_same is None:
        yield no_way_to_compare(name_of_class(type(expected)))
    elif not is_same:
        is_users = has_own_equality(expected) and not is_constant(expected)
        by_whom = ", by its `__eq__`" if is_users and not _is_written_in_c(type(expected)) else ""
        yield Difference(f"is {short_repr(got)}, not {short_repr(expected)}{by_whom}")


def _is_same(expected: Any, got: Any) -> bool | None:
    """None if there is no telling."""
    if expected is got:
        # No copy was made, so this object would equal itself whatever each call did to it.
        return True if _cannot_change(expected) else None
    if is_constant(expected):
        return False
    if not has_own_equality(expected) or inspect.isroutine(expected):
        return None if type(expected) is type(got) else False
    is_equal = _says_equal(expected, got)
    return None if is_equal is False and not _equals_its_copy(expected) else is_equal


def _cannot_change(value: object) -> bool:
    if is_constant(value) or type(value) is object or inspect.isroutine(value):
        return True
    # A class written in C hashes by value only if that value is fixed.
    hashes = class_attribute(type(value), "__hash__") not in (None, object.__hash__)
    return hashes and has_own_equality(value) and _is_written_in_c(type(value))


def _says_equal(expected: Any, got: Any) -> bool | None:
    """None if there is no answer. Only the baseline is asked, so a version cannot pass itself."""
    try:
        answer = expected.__eq__(got)
    except Exception:  # someone else's __eq__ may raise anything
        return None
    if answer is NotImplemented:
        return False
    return bool(answer) if is_a(answer, (bool, np.bool_)) else None


def _equals_its_copy(value: Any) -> bool:
    """If not, as when it holds a NaN, then it means nothing that it is unequal to another."""
    try:
        return bool(_says_equal(value, copy.deepcopy(value)))
    except Exception:  # it refuses to be copied, so it was the original that was compared
        return True
