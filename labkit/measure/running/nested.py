"""Arrays inside lists, tuples and dicts."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

from ...devices import Array, is_array

CONTAINERS = (list, tuple, dict)
PLAIN = {int, float, complex, bool, str, bytes, type(None)}


def _items(container: Any) -> Any:
    return container.values() if isinstance(container, dict) else container


def is_flat(container: Any) -> bool:
    """A quick test for a long list of plain values, which needs no visit to each."""
    return PLAIN.issuperset(map(type, _items(container)))


def arrays_in(value: Any, seen: set[int] | None = None) -> Iterator[Array]:
    """Every array in the value, once each."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return
    if is_array(value):
        seen.add(id(value))
        yield value
    elif isinstance(value, CONTAINERS) and not is_flat(value):
        seen.add(id(value))
        for item in _items(value):
            yield from arrays_in(item, seen)


def map_arrays(
    change: Callable[[Array], Any], value: Any, done: dict[int, Any] | None = None
) -> Any:
    """The value in new containers, with each array changed. What was shared stays shared."""
    done = {} if done is None else done
    if id(value) in done:
        return done[id(value)]
    if is_array(value):
        done[id(value)] = change(value)
    elif not isinstance(value, CONTAINERS):
        return value
    elif is_flat(value):
        done[id(value)] = value if isinstance(value, tuple) else copy.copy(value)
    elif isinstance(value, tuple):
        items = [map_arrays(change, item, done) for item in value]
        if type(value) is tuple or hasattr(value, "_fields"):
            done[id(value)] = tuple.__new__(type(value), items)
        else:
            done[id(value)] = type(value)(items)
    else:
        new = done[id(value)] = copy.copy(value)
        for key in value if isinstance(value, dict) else range(len(value)):
            new[key] = map_arrays(change, value[key], done)
    return done[id(value)]
