"""Moves the arrays that a function holds, for as long as one of its turns lasts.

The same code runs up to a third faster or slower depending on where its arrays start within a
cache line and a page. Arguments are copied to the start of a page for every call. This does the
same for the arrays that a function keeps, so that luck in their placement decides no verdict.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...classes import is_a, package_of_class
from ...devices.adapters import NUMPY, adapter_of
from ...devices.adapters.blocks import Block, BlockCopies, without_repeats
from ...devices.adapters.bounds import as_plain, source_of_memory
from ..running import access
from ..running.access import pairs_in
from ..running.call import Call
from ..running.containers import tuple_like
from ..running.reachable import Node, Reachable, with_all_reached

SMALLEST_BYTES = 1024
# Each turn copies the arrays twice, which must not take over the race.
MOST_BYTES, MOST_BLOCKS = 32 * 2**20, 200
# With one of these at hand, something that labkit cannot see may be using the arrays' addresses.
SHARE_MEMORY = frozenset(
    {"threading", "_thread", "queue", "_queue", "concurrent", "multiprocessing"}
    | {"ctypes", "_ctypes", "cffi", "_cffi_backend"}
)


@dataclass(frozen=True)
class Relocation:
    blocks: list[Block] = field(default_factory=list)
    holders: list[Node] = field(default_factory=list)  # all that refer to the blocks' arrays

    @classmethod
    def for_call(cls, call: Call) -> "Relocation":
        """An array is moved only if every known reference to its memory can be moved with it."""
        reachable = Reachable([call])
        try:
            return cls._planned(reachable)
        finally:
            reachable.forget()

    @classmethod
    def _planned(cls, reachable: Reachable) -> "Relocation":
        nodes = list(reachable.nodes.values())
        if not reachable.is_complete or any(map(_shares_memory, nodes)):
            return cls()
        owners: dict[Node, list[Node]] = defaultdict(list)
        for node in nodes:
            for part in node.parts:
                owners[part].append(node)
        arrays = {id(n.value): n for n in nodes if n.keeper is NUMPY and NUMPY.can_read(n.value)}
        tensors = [n.value for n in nodes if n.keeper is not NUMPY and adapter_of(n.value)]
        blocks: list[Block] = []
        all_holders: set[Node] = set()
        room = MOST_BYTES
        for block in BlockCopies([node.value for node in arrays.values()]).blocks:
            if not SMALLEST_BYTES <= block.size <= room or not _is_only_numpys(block, tensors):
                continue
            own_holders = _holders_of([arrays[id(array)] for array in block.arrays], owners)
            if own_holders and len(blocks) < MOST_BLOCKS:
                blocks.append(block)
                all_holders |= own_holders
                room -= block.size
        return cls(blocks, [_detached(node) for node in all_holders])

    @property
    def moves_anything(self) -> bool:
        return bool(self.blocks)

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Afterwards, all is as if the calls had worked on the arrays themselves."""
        originals = [array for block in self.blocks for array in block.arrays]
        copies = {key: new for block in self.blocks for key, new in block.copy(np).items()}
        try:
            self._replace(copies)
            yield
        finally:
            self._replace({id(copies[id(array)]): array for array in originals})
            for array in originals:
                target, copy = as_plain(array), as_plain(copies[id(array)])
                if target.flags.writeable and target.shape == copy.shape:
                    without_repeats(target)[...] = without_repeats(copy)

    def _replace(self, by_id: dict[int, Any]) -> None:
        for node in self.holders:
            contents = node.access.read(node.value)
            for key, item in list(pairs_in(contents)):
                contents[key] = _replaced(item, by_id)
            assert node.access.write is not None
            if contents:
                node.access.write(node.value, contents)


def _replaced(item: Any, by_id: dict[int, Any]) -> Any:
    if not is_a(item, tuple):
        return by_id.get(id(item), item)
    items = [_replaced(each, by_id) for each in item]
    return (
        item if all(a is b for a, b in zip(items, item, strict=True)) else tuple_like(item, items)
    )


def _detached(node: Node) -> Node:
    """Without the rest of the graph, which would keep all that it found alive."""
    return Node(node.value, node.access, keeper=None, label=None)


def _shares_memory(node: Node) -> bool:
    return package_of_class(type(node.value)) in SHARE_MEMORY


def _is_only_numpys(block: Block, tensors: list[Any]) -> bool:
    """Not a mapped file, an array of objects or a part of a tensor."""
    for array in block.arrays:
        if source_of_memory(array)[1] is not None or as_plain(array).dtype.hasobject:
            return False
    extents = (adapter.memory_of(t) for t in tensors if (adapter := adapter_of(t)))
    return not any(start < block.high and block.low < start + size for start, size in extents)


def _holders_of(arrays: list[Node], owners: dict[Node, list[Node]]) -> set[Node]:
    """The objects that refer to these arrays, or none if any of those cannot be changed.

    A tuple cannot, but a new one can take its place in whatever holds it.
    """
    passed = with_all_reached(arrays, lambda n: [o for o in owners[n] if o.access is access.TUPLE])
    found = {owner for node in passed for owner in owners[node]} - passed
    is_held_elsewhere = any(not owners[node] for node in passed)
    can_change = all(owner.access.write and owner.access is not access.SET for owner in found)
    return found if can_change and not is_held_elsewhere else set()
