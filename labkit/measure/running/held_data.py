"""Saves the data that functions hold, and puts it back after they have been called many times.

Data means arrays, tensors, data frames, sparse matrices and byte arrays. Their values are always
put back. So is any variable, list or dict in so far as it held data, and the whole of any object
that held some: its other attributes, such as a count of steps, have to match its data. Anything
else, such as a list that a function logs to, is left as the calls made it, and is named in a note.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ...devices import host_memory
from ...devices.adapters import adapter_of
from ...own_errors import OwnErrors
from . import access, keepers
from .access import Contents, pairs_in
from .changes import (
    GONE,
    ITSELF,
    DataChange,
    OtherChange,
    changed_items,
    changed_only_once,
    contents_if_changed,
    is_same,
    refers_to_other_things,
    with_current_contents,
)
from .containers import is_single_value
from .keepers import keeper_for
from .naming import concerns_the_user, listed
from .reachable import MOST_OBJECTS, Node, Reachable, with_all_reached

# The saved copies may take this share of the memory that is free.
SHARE_OF_MEMORY = 0.25
SAVING = "saving the data that the code holds"
LOOKING_FOR_CHANGES = "looking for changes in the data that the code holds"
PUTTING_BACK = "putting back the data that the code holds"


class HeldData:
    def __init__(
        self, reachable: Reachable, errors: OwnErrors, is_a_stand_in: bool = False
    ) -> None:
        """A stand-in is for a measurement whose data could not be saved."""
        self._is_a_stand_in = is_a_stand_in
        self.reachable, self._errors = reachable, errors
        self._nodes = list(reachable.nodes.values())
        data = [node for node in self._nodes if node.keeper]
        self._saved, self._unsaved = _save_what_fits(data, errors)
        self._positions = {
            node: position
            for node in self._nodes
            if node.access in (access.OPAQUE, access.OBJECT)
            and (position := keepers.position_of(node.value)) is not None
        }
        self._holding_data = with_all_reached(data, _owners(self._nodes).__getitem__)
        objects = (
            node for node in self._holding_data if node.access is access.OBJECT or node.keeper
        )
        self._put_back_whole = with_all_reached(objects, lambda node: node.parts)

    @property
    def is_complete(self) -> bool:
        """Whether every change to the data is noticed."""
        has_gaps = self._is_a_stand_in or self._unsaved or self._errors.notes
        return self.reachable.is_complete and not has_gaps

    def original(self, data: Node) -> Any:
        """The values that it had at the start."""
        return self._saved[data].values if data in self._saved else data.value

    def changes(self, among: set[Node]) -> list[DataChange]:
        """What is different now about the data among these nodes, in place or by replacement."""
        with self._errors.noted(LOOKING_FOR_CHANGES):
            return self._changes([node for node in self._nodes if node in among])
        return []

    def _changes(self, nodes: list[Node]) -> list[DataChange]:
        altered = {node for node in nodes if node.keeper and self._is_altered(node)}
        found = [
            DataChange(name=node.name, after=_copy_of(node.value), data=node)
            for node in nodes
            if node in altered and node.parent is None
        ]
        for node, now, changed_in in with_current_contents(nodes):
            found += self._changes_in(node, now, changed_in, altered)
        return found

    def _changes_in(
        self, node: Node, now: Contents, changed_in: Node, altered: set[Node]
    ) -> Iterator[DataChange]:
        if node not in self._holding_data and is_same(node.contents, now):
            return
        before, after = dict(pairs_in(node.contents)), dict(pairs_in(now))
        # What is added to a list is a log, and has no place that another version could share.
        for key in before if isinstance(node.contents, list) else {**before, **after}:
            old, new = before.get(key, GONE), after.get(key, GONE)
            data = self.reachable.node_of(old)
            data = data if data and data.keeper else None
            if data in altered or (new is not old and (data or keeper_for(new))):
                yield DataChange(
                    name=node.name + node.access.path_step(key),
                    after=_copy_of(new),
                    data=data,
                    is_in_place=new is old,
                    owner=node,
                    key=key,
                    changed_in=changed_in,
                )

    def other_changes(self, among: set[Node]) -> dict[str, OtherChange]:
        """By name, what is different now besides the data."""
        found = {}
        with self._errors.noted(LOOKING_FOR_CHANGES):
            inside_data = with_all_reached((n for n in among if n.keeper), lambda n: n.parts)
            for node, now in contents_if_changed(among - inside_data).items():
                for step, value in changed_items(node, node.contents, now):
                    if concerns_the_user(node, step) and not keeper_for(value):
                        found[node.name + step] = OtherChange(node, _comparable(value))
        return found

    def contents_if_changed(self, among: set[Node]) -> dict[Node, Contents]:
        with self._errors.noted(LOOKING_FOR_CHANGES):
            return contents_if_changed(among)
        return {}

    def changed_only_once(self, after_first_call: dict[Node, Contents]) -> frozenset[Node]:
        with self._errors.noted(LOOKING_FOR_CHANGES):
            return changed_only_once(after_first_call)
        return frozenset()

    def _is_altered(self, data: Node) -> bool:
        if data.keeper is keepers.SPARSE:
            is_touched = any(map(self._has_changed, with_all_reached([data], lambda n: n.parts)))
            saved = self._saved.get(data)
            return is_touched and (not saved or keepers.SPARSE.has_other_values(data.value, saved))
        return self._has_new_values(data)

    def _has_new_values(self, node: Node) -> bool:
        if node.keeper is None or node not in self._saved:
            return False
        return node.keeper.has_changed(node.value, self._saved[node])

    def _has_changed(self, node: Node) -> bool:
        return self._has_new_values(node) or refers_to_other_things(node)

    def is_put_back_whole(self, node: Node) -> bool:
        return node in self._put_back_whole

    @contextmanager
    def including_other_state(self, nodes: set[Node]) -> Iterator[None]:
        """Within this block, `put_back` undoes every change to these nodes, data or not.

        Afterwards they refer to what they did just before the block.
        """
        before_block = {}
        for node in nodes - self._put_back_whole:
            if node.access.write:
                with self._errors.noted(SAVING):
                    before_block[node] = node.access.read(node.value)
        added = set(before_block)
        self._put_back_whole |= added
        try:
            yield
        finally:
            self._put_back_whole -= added
            for node, contents in before_block.items():
                if type(node.value) is node.kind:
                    with self._errors.noted(PUTTING_BACK):
                        _write(node, contents)

    def put_back(self, among: Iterable[Node] | None = None) -> list[str]:
        """Undo the changes, as far as the rules above allow. Returns the names of the rest."""
        nodes = self._nodes if among is None else list(among)
        # An object that has changed its class, as a lazy layer does when it is first called, cannot
        # be given its old attributes.
        transformed = [node for node in self._nodes if type(node.value) is not node.kind]
        to_leave = with_all_reached(transformed, lambda node: node.parts)
        left = [node.name for node in transformed if node.parent not in to_leave]
        nodes = [node for node in nodes if node not in to_leave]
        # A data frame comes last, since putting back the arrays inside it is often enough.
        for node in sorted(nodes, key=lambda node: node.keeper is keepers.TABLES):
            try:
                steps = self._put_back(node)
            except Exception as error:  # the rest must still be put back
                self._errors.add(error, PUTTING_BACK)
                steps = [ITSELF]
            left += [node.name + step for step in steps if concerns_the_user(node, step)]
        return left

    def _put_back(self, node: Node) -> list[str]:
        """Returns what stays changed, as what follows the node's name: ".steps", or ITSELF."""
        left = self._put_back_contents(node) if refers_to_other_things(node) else []
        if node.keeper and self._has_new_values(node):
            if not node.keeper.restore(node.value, self._saved[node]):
                left.append(ITSELF)
        elif node in self._positions and keepers.position_of(node.value) != self._positions[node]:
            left.append(ITSELF)
        return left

    def _put_back_contents(self, node: Node) -> list[str]:
        before, now = node.contents, node.access.read(node.value)
        if node in self._put_back_whole:
            wanted = before
        elif isinstance(before, dict) and isinstance(now, dict):
            with_data = {key: item for key, item in before.items() if self._holds_data(item)}
            in_their_old_order = [key for key in before if key in with_data or key in now]
            wanted = dict.fromkeys(in_their_old_order) | now | with_data
        else:
            has_only_grown = is_same(before, list(now)[: len(before)])
            wanted = before if node in self._holding_data and not has_only_grown else now
        _write(node, wanted)
        return [step for step, _ in changed_items(node, before, wanted)]

    def _holds_data(self, value: Any) -> bool:
        return self.reachable.node_of(value) in self._holding_data

    def forget(self) -> None:
        """Drop the data and its copies, so that their memory is freed at once."""
        self.reachable.forget()
        self._saved.clear()

    def notes(self, left_changed: list[str]) -> list[str]:
        notes = []
        if left_changed:
            notes.append(
                f"The repeated calls changed {listed(left_changed)}, which labkit has not put back."
            )
        if self._unsaved:
            notes.append(
                f"There was no room to save {listed([node.name for node in self._unsaved])}, so "
                "any change that the calls made there has not been noticed or put back."
            )
        if not self.reachable.is_complete:
            notes.append(
                f"The code can reach more than {MOST_OBJECTS:,} objects. Any change that the calls "
                "made beyond those has not been noticed or put back."
            )
        return [*notes, *self._errors.notes]


def _write(node: Node, contents: Contents) -> None:
    if not is_same(contents, node.access.read(node.value)):
        assert node.access.write is not None
        node.access.write(node.value, contents)


def _save_what_fits(data: list[Node], errors: OwnErrors) -> tuple[dict[Node, Any], list[Node]]:
    """Saves the data, from the smallest up. Returns that, and those for which there was no room."""
    sizes, saved, unsaved = {}, {}, []
    for node in data:
        with errors.noted(SAVING):
            if _needs_saving(node):
                sizes[node] = keepers.bytes_to_save(node.value)
    room = host_memory.available() * SHARE_OF_MEMORY if sizes else 0
    for node in sorted(sizes, key=sizes.__getitem__):
        room -= sizes[node]
        if node.keeper and room >= 0:
            with errors.noted(SAVING):
                saved[node] = node.keeper.save(node.value)
        else:
            unsaved.append(node)
    return saved, unsaved


def _needs_saving(data: Node) -> bool:
    adapter = adapter_of(data.value)
    return adapter is None or (adapter.can_read(data.value) and adapter.can_change(data.value))


def _comparable(value: Any) -> Any:
    """A copy of a plain value, or of a list of such values and arrays. None for anything else."""
    if type(value) is list and all(is_single_value(item) or keeper_for(item) for item in value):
        return list(map(_copy_of, value))
    return value if is_single_value(value) else None


def _copy_of(value: Any) -> Any:
    keeper, adapter = keeper_for(value), adapter_of(value)
    if keeper is None or (adapter and not adapter.can_read(value)):
        return value
    return keeper.save(value).values


def _owners(nodes: list[Node]) -> dict[Node, list[Node]]:
    """For each node, those that hold it. An object holds what its class does."""
    owners = defaultdict(list)
    for node in nodes:
        for part in (*node.parts, *(node.uses if node.access is access.OBJECT else ())):
            owners[part].append(node)
    return owners
