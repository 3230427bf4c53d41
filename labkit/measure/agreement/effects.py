"""Whether two versions did the same to the data that they hold.

Data that both can reach must end up the same. Data that only one can reach may be its working
memory, which is no business of the other's. It counts as the baseline's purpose only if the
baseline returns nothing, or changes it further with every call.
"""

from dataclasses import dataclass, field
from typing import Any

from ..running import holders
from ..running.held_data import DataChange, HeldData, is_labkits_own, listed
from ..running.reachable import Node
from .outcomes import Agreement, agreement, snapshot_of
from .tolerance import Tolerance


@dataclass(frozen=True)
class Effects:
    """What one call of a version did to held data."""

    reached: set[Node]
    changes: list[DataChange]
    returned_nothing: bool
    # The names of the changes that a second call took further, as a step of training does.
    accumulating: frozenset[str] = frozenset()
    # The names of the changes to memory that the call returned, which is compared as its result.
    returned: frozenset[str] = frozenset()


@dataclass
class EffectsAgreement:
    differences: dict[str, str] = field(default_factory=dict)  # how the data of each name differs
    notes: list[str] = field(default_factory=list)
    checked: bool = True

    def add(self, name: str, found: Agreement) -> None:
        if found.differences:
            path, how = next(iter(found.differences.items()))
            self.differences[name] = how if path == name else f"differs: {path} {how}"
        self.notes += found.notes
        self.checked &= found.checked


def compare_effects(
    held: HeldData, expected: Effects, got: Effects, tolerance: Tolerance
) -> EffectsAgreement:
    shared = expected.reached & got.reached
    expected_shared, expected_own = _split(expected.changes, shared)
    got_shared, got_own = _split(got.changes, shared)
    expected_own |= _unchanged(held, expected.reached - shared, got_own.keys() - expected_own)
    got_own |= _unchanged(held, got.reached - shared, expected_own.keys() - got_own)
    result = EffectsAgreement()

    for place, change in (got_shared | expected_shared).items():
        a, b = expected_shared.get(place), got_shared.get(place)
        if change.data is not None or (a and b):
            before = held.original(change.data) if change.data else None
            values = (a.after if a else before, b.after if b else before)
            result.add(change.name, _agreement(change.name, *values, tolerance))
        elif a and expected.returned_nothing:  # any other new attribute is taken for a cache
            result.differences[change.name] = "is not set"

    unmatched = [
        *_variables_only_in(expected_own, got_own, expected.returned),
        *_variables_only_in(got_own, expected_own, got.returned),
    ]
    for name, change in expected_own.items():
        if not (expected.returned_nothing or name in expected.accumulating):
            continue
        if namesake := got_own.get(name):
            found = _agreement(name, change.after, namesake.after, tolerance)
            if not found.differences or _started_equal(held, change, namesake, tolerance):
                result.add(name, found)
                continue
        elif not got.changes:
            result.differences[name] = "is changed by the baseline, and by nothing in this version"
        unmatched.append(name)

    if unmatched := [name for name in unmatched if name not in result.differences]:
        result.checked = False
        result.notes.append(
            f"The changes to {listed(unmatched)} were not compared, since the two versions do not "
            "both start from that data. That is harmless if it is only working memory."
        )
    return result


def names_that_differ(
    first: list[DataChange], second: list[DataChange], tolerance: Tolerance
) -> frozenset[str]:
    """Of the changes that two calls of one version have made."""
    a, b = ({change.name: change.after for change in each} for each in (first, second))
    in_both = (n for n in a.keys() & b.keys() if _agreement(n, a[n], b[n], tolerance).differences)
    return frozenset(a.keys() ^ b.keys()).union(in_both)


def _agreement(name: str, a: Any, b: Any, tolerance: Tolerance) -> Agreement:
    return agreement(snapshot_of({name: a}), snapshot_of({name: b}), tolerance)


def _split(
    changes: list[DataChange], shared: set[Node]
) -> tuple[dict[object, DataChange], dict[str, DataChange]]:
    """The changes that the other version could have made too, by place, and the rest by name."""
    by_place: dict[object, DataChange] = {}
    private = {}
    for change in changes:
        if change.changed_in in shared:
            by_place[change.holder, change.key] = change
        elif change.is_in_place and change.data in shared:
            by_place[change.data] = change
        else:
            private[change.name] = change
    return by_place, private


def _unchanged(held: HeldData, nodes: set[Node], names: set[str]) -> dict[str, DataChange]:
    """Data that a version left alone, where the other has changed its own data of that name."""
    data = {node.name: node for node in nodes if node.keeper} if names else {}
    return {
        name: DataChange(name, node.parent, node.key, node.parent, node, True, held.original(node))
        for name, node in data.items()
        if name in names
    }


def _variables_only_in(
    own: dict[str, DataChange], others: dict[str, DataChange], returned: frozenset[str]
) -> list[str]:
    return [name for name in sorted(own.keys() - others - returned) if _is_a_variable(own[name])]


def _started_equal(held: HeldData, a: DataChange, b: DataChange, tolerance: Tolerance) -> bool:
    if a.data is None or b.data is None:
        return a.data is b.data
    originals = held.original(a.data), held.original(b.data)
    return not _agreement(a.name, *originals, tolerance).differences


def _is_a_variable(change: DataChange) -> bool:
    """Data that was there before, and that is not part of an object, such as a layer's buffer."""
    if change.data is None or change.holder is None or is_labkits_own(change.holder):
        return False
    return all(node.holder is not holders.OBJECT for node in change.holder.way_here())
