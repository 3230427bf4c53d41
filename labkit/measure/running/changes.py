"""How what an object refers to now differs from what it referred to when it was found."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import access, keepers
from .access import Contents, access_for, pairs_in
from .containers import is_plain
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


def changed_items(node: Node, now: Contents) -> list[tuple[str, Any]]:
    """What follows the node's name for each item that is not as it was, and its new value.

    A list, or a dict in which several items have changed, is named as a whole.
    """
    before = node.contents
    if is_same(before, now):
        return []
    if not (isinstance(before, dict) and isinstance(now, dict)):
        return [(ITSELF, now)]
    keys = [key for key in before | now if not _is_equal(before.get(key, GONE), now.get(key, GONE))]
    if node.access is access.DICT and len(keys) != 1:
        return [(ITSELF, now)]
    return [(node.access.path_step(key), now.get(key, GONE)) for key in keys]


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
    return a is b or (type(a) is type(b) and is_plain(a) and a == b)
