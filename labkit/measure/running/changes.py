"""How what an object refers to now differs from what it referred to when it was found."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from . import access, keepers
from .access import Contents, access_for, pairs_in
from .containers import is_single_value
from .naming import concerns_the_user
from .reachable import Node, with_all_reached

ITSELF = ""  # what follows an object's name to name the object itself


class Gone:
    """Stands for an attribute or an item that no longer exists."""

    def __repr__(self) -> str:
        return "gone"


GONE = Gone()


@dataclass(frozen=True, kw_only=True)
class DataChange:
    name: str
    after: Any  # a copy of what is there now
    data: Node | None  # what was there before; None if that was no data
    is_in_place: bool = True
    # The object that holds it, and under which key. An argument has none.
    owner: Node | None = None
    key: Any = None
    # The owner, unless that was itself replaced: then the object in which that was done.
    changed_in: Node | None = None


@dataclass(frozen=True)
class OtherChange:
    """A change to something that is not data, such as a count or a list of numbers."""

    owner: Node
    after: Any  # a copy of what is there now, or None if that is of no kind that can be compared


def with_current_contents(nodes: list[Node]) -> Iterator[tuple[Node, Contents, Node]]:
    """Each node, the contents of whatever has taken its place, and where that was put.

    Parents must come before their children.
    """
    changed: dict[Node | None, tuple[dict[Any, Any], Node]] = {}
    whole = (keepers.SPARSE, keepers.TABLES)  # these are compared whole, and not part by part
    inside_whole = with_all_reached(
        (node for node in nodes if node.keeper in whole), lambda n: n.parts
    )
    for node in (node for node in nodes if node not in inside_whole):
        value, way_in, changed_in = node.value, node.access, node
        if node.label is None and node.parent in changed and node.key is not None:
            siblings, parent_changed_in = changed[node.parent]
            if (value := siblings.get(node.key, GONE)) is not node.value:
                way_in, changed_in = access_for(value), parent_changed_in
        now = way_in.read(value)
        if not is_same(node.contents, now):
            changed[node] = dict(pairs_in(now)), changed_in
        yield node, now, changed_in


def changed_items(node: Node, before: Contents, now: Contents) -> list[tuple[str, Any]]:
    """What follows the node's name for each item that is not as it was, and its new value.

    A list, or a dict in which several items have changed, is named as a whole.
    """
    if is_same(before, now):
        return []
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return [(ITSELF, now)]
    keys = [key for key in before | now if not _is_equal(before.get(key, GONE), now.get(key, GONE))]
    if node.access is access.DICT and len(keys) != 1:
        return [(ITSELF, now)]
    return [(node.access.path_step(key), now.get(key, GONE)) for key in keys]


def contents_if_changed(nodes: Iterable[Node]) -> dict[Node, Contents]:
    current = ((node, node.access.read(node.value)) for node in nodes if node.access.write)
    return {node: now for node, now in current if not is_same(node.contents, now)}


def changed_only_once(after_first_call: dict[Node, Contents]) -> frozenset[Node]:
    """Those in which the second call has left a change of the first as it was.

    A cache or a flag is like that, while a log or a counter changes with every call.
    """
    found = set()
    for node, first in after_first_call.items():
        by_first = {step for step, _ in changed_items(node, node.contents, first)}
        by_second = {step for step, _ in changed_items(node, first, node.access.read(node.value))}
        if any(concerns_the_user(node, step) for step in by_first - by_second):
            found.add(node)
    return frozenset(found)


def refers_to_other_things(node: Node) -> bool:
    return bool(node.access.write) and not is_same(node.contents, node.access.read(node.value))


def is_same(before: Contents, now: Contents) -> bool:
    if len(before) != len(now) or type(before) is not type(now):
        return False
    if isinstance(before, dict) and isinstance(now, dict):
        before, now = [*before, *before.values()], [*now, *now.values()]
    return all(map(operator.is_, before, now)) or all(map(_is_equal, before, now))


def _is_equal(a: Any, b: Any) -> bool:
    """The same object, or an equal number or string."""
    return a is b or (type(a) is type(b) and is_single_value(a) and bool(a == b))
