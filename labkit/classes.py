"""Questions about a class or an object, answered without running any of its code.

Even `kind.__module__`, `kind in some_set` and `isinstance(value, ...)` can run a user's code,
through a property or a metaclass. Whatever looks at the user's values uses these instead.
"""

import sys
from collections.abc import Mapping
from contextlib import suppress
from types import GetSetDescriptorType, MemberDescriptorType
from typing import Any

_OF_TYPE = vars(type)


def name_of_class(kind: type) -> str:
    return _OF_TYPE["__name__"].__get__(kind)


def is_local(kind: type) -> bool:
    """Whether it was defined inside a function."""
    return "<locals>" in _OF_TYPE["__qualname__"].__get__(kind)


def imported_classes(module: str, *names: str) -> tuple[type, ...]:
    """Those that exist. There are none if the module is not imported, or a test has mocked it."""
    found = instance_dict(sys.modules.get(module)) or {}
    return tuple(found[name] for name in names if is_a(found.get(name), type))


def bases_of(kind: type) -> tuple[type, ...]:
    """The class itself and all that it inherits from, in the order that Python searches them."""
    return _OF_TYPE["__mro__"].__get__(kind)


def members_of(kind: type) -> Mapping[str, Any]:
    """What the class defines itself."""
    return _OF_TYPE["__dict__"].__get__(kind)


def module_of_class(kind: type) -> str:
    """Empty if the class has put something other than a name there."""
    try:
        module = _OF_TYPE["__module__"].__get__(kind)
    except AttributeError:
        return ""
    return module if type(module) is str else ""


def package_of_class(kind: type) -> str:
    return module_of_class(kind).partition(".")[0]


def is_a(value: object, kinds: Any) -> bool:
    """`isinstance`, without asking the value for its `__class__`. `kinds` must not be abstract."""
    return issubclass(type(value), kinds)


def class_attribute(kind: type, name: str) -> Any:
    """As it is stored, so a property is not run. None if there is none."""
    for base in bases_of(kind):
        if name in members_of(base):
            return members_of(base)[name]
    return None


def instance_dict(value: object) -> dict[str, Any] | None:
    """The object's real `__dict__`, if it has one."""
    for base in bases_of(type(value)):
        descriptor = members_of(base).get("__dict__")
        if type(descriptor) is GetSetDescriptorType or type(descriptor) is MemberDescriptorType:
            found = descriptor.__get__(value)
            return found if is_a(found, dict) else None
    return None


def slot_descriptors(kind: type) -> list[MemberDescriptorType]:
    """One for each name in the `__slots__` of the class and its bases."""
    with_slots = [members_of(base) for base in bases_of(kind) if "__slots__" in members_of(base)]
    return [
        m for members in with_slots for m in members.values() if type(m) is MemberDescriptorType
    ]


def slots_of(value: object) -> dict[MemberDescriptorType, Any]:
    """The values of those of its `__slots__` that are set."""
    found = {}
    for slot in slot_descriptors(type(value)):
        with suppress(AttributeError):
            found[slot] = slot.__get__(value)
    return found


def stored_attribute(value: object, name: str) -> Any:
    """What is stored under that name in the object or its class. None if there is nothing."""
    in_class = class_attribute(type(value), name)
    if type(in_class) is MemberDescriptorType:  # one of its __slots__
        try:
            return in_class.__get__(value)
        except AttributeError:
            return None
    if is_a(value, type):
        return class_attribute(value, name)  # type: ignore[arg-type]
    return dict.get(instance_dict(value) or {}, name, in_class)
