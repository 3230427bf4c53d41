"""Arrays inside lists, tuples and dicts."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ...classes import class_attribute, instance_dict, is_a, package_of_class
from ...devices import Array, is_array

CONTAINERS = (list, tuple, dict)
PLAIN = {int, float, complex, bool, str, bytes, type(None)}
_PLAIN_IDS = frozenset(map(id, PLAIN))  # hashing a class could run its metaclass's code

IsWanted = Callable[[Any], bool]


def _items(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def is_container(value: object) -> bool:
    """One of SciPy's sparse formats inherits from dict, but is a matrix."""
    kind = type(value)
    if kind is list or kind is tuple or kind is dict:
        return True
    return is_a(value, CONTAINERS) and class_attribute(kind, "tocoo") is None


def is_plain(value: object) -> bool:
    return id(type(value)) in _PLAIN_IDS


def is_single_value(value: object) -> bool:
    """A plain value, or one of NumPy's numbers, such as a mean."""
    return is_plain(value) or (is_a(value, np.number) and package_of_class(type(value)) == "numpy")


def is_flat(container: Any) -> bool:
    """A quick test for a long list of plain values, which needs no visit to each."""
    return _PLAIN_IDS.issuperset(map(id, map(type, _items(container))))


def arrays_in(value: Any, is_wanted: IsWanted = is_array) -> Iterator[Array]:
    """Every array in the value, once each and in order."""
    seen: set[int] = set()
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if is_wanted(item):
            yield item
        elif is_container(item) and not is_flat(item):
            waiting += reversed(list(_items(item)))


def map_arrays(
    change: Callable[[Array], Any],
    value: Any,
    is_wanted: IsWanted = is_array,
    done: dict[int, Any] | None = None,
) -> Any:
    """The value in new containers, with each array changed. What was shared stays shared."""
    done = {} if done is None else done
    if id(value) in done:
        return done[id(value)]
    if is_wanted(value):
        done[id(value)] = change(value)
    elif not is_container(value):
        return value
    elif is_flat(value):
        done[id(value)] = value if isinstance(value, tuple) else copy.copy(value)
    elif isinstance(value, tuple):
        items = [map_arrays(change, item, is_wanted, done) for item in value]
        done[id(value)] = tuple_like(value, items)
    else:
        new = done[id(value)] = copy.copy(value)
        for key in value if isinstance(value, dict) else range(len(value)):
            new[key] = map_arrays(change, value[key], is_wanted, done)
    return done[id(value)]


def tuple_like(original: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    """Of the original's class, without its constructor, whose parameters may be anything."""
    kind = type(original)
    if hasattr(kind, "n_sequence_fields"):  # defined in C, as the results of torch.max are
        return kind(items)
    new = tuple.__new__(kind, items)
    if attributes := instance_dict(original):
        vars(new).update(attributes)
    return new
