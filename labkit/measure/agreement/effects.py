"""Whether two versions did the same to the data that they hold.

Data that both can reach must end up the same. Data that only one can reach may be its working
memory, which is no business of the other's. It counts as the baseline's purpose only if the
baseline returns nothing, or changes it further with every call.
"""

from dataclasses import dataclass
from typing import Any

from ..running import holders
from ..running.held_data import DataChange, HeldData, is_labkits_own, listed
from ..running.reachable import Node
from .closeness import Tolerance
from .outcomes import agreement, snapshot_of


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
    differences: dict[str, str]  # how the data of each name differs
    not_compared: list[str]

    @property
    def is_complete(self) -> bool:
        return not self.not_compared

    def notes(self) -> list[str]:
        if self.is_complete:
            return []
        return [
            f"The changes to {listed(self.not_compared)} were not compared, since the other "
            "version has no data to match. That is harmless if it is only working memory."
        ]


def compare_effects(
    held: HeldData, expected: Effects, got: Effects, tolerance: Tolerance
) -> EffectsAgreement:
    shared = expected.reached & got.reached
    expected_shared, expected_private = _split(expected.changes, shared)
    got_shared, got_private = _split(got.changes, shared)
    expected_private |= _unchanged(held, expected.reached - shared, got_private, expected_private)
    got_private |= _unchanged(held, got.reached - shared, expected_private, got_private)
    result = EffectsAgreement({}, [])
    for place, change in (got_shared | expected_shared).items():
        a, b = expected_shared.get(place), got_shared.get(place)
        if change.data is not None:
            before = held.original(change.data)
            values = (a.after if a else before, b.after if b else before)
            result.differences |= differences(change.name, *values, tolerance)
        elif a and b:
            result.differences |= differences(change.name, a.after, b.after, tolerance)
        elif a and expected.returned_nothing:  # any other new attribute is taken for a cache
            result.differences[change.name] = "is not set"

    for name, change in expected_private.items():
        namesake = got_private.get(name)
        if not (expected.returned_nothing or name in expected.accumulating):
            continue
        if namesake is None and not got.changes:
            result.differences[name] = (
                "is changed by the baseline, and this version changes nothing"
            )
        elif namesake is None:
            result.not_compared.append(name)
        elif found := differences(name, change.after, namesake.after, tolerance):
            if _started_equal(held, change, namesake, tolerance):
                result.differences |= found
            else:
                result.not_compared.append(name)

    for effects, own, others in [
        (expected, expected_private, got_private),
        (got, got_private, expected_private),
    ]:
        unmatched = own.keys() - others.keys() - effects.returned - result.differences.keys()
        result.not_compared += [name for name in sorted(unmatched) if _is_a_variable(own[name])]
    return result


def differences(name: str, a: Any, b: Any, tolerance: Tolerance) -> dict[str, str]:
    found = agreement(snapshot_of({name: a}), snapshot_of({name: b}), tolerance).differences
    if not found:
        return {}
    path, how = next(iter(found.items()))
    return {name: how if path == name else f"differs: {path} {how}"}


def names_that_differ(
    first: list[DataChange], second: list[DataChange], tolerance: Tolerance
) -> frozenset[str]:
    """Of two calls of one version."""
    a, b = ({change.name: change.after for change in each} for each in (first, second))
    in_both = (
        name for name in a.keys() & b.keys() if differences(name, a[name], b[name], tolerance)
    )
    return frozenset(a.keys() ^ b.keys()).union(in_both)


def _split(
    changes: list[DataChange], shared: set[Node]
) -> tuple[dict[object, DataChange], dict[str, DataChange]]:
    """The changes that the other version could have made too, by place, and the rest by name."""
    by_place: dict[object, DataChange] = {}
    private = {}
    for change in changes:
        if change.holder in shared:
            by_place[change.holder, change.key] = change
        elif change.is_in_place and change.data in shared:
            by_place[change.data] = change
        else:
            private[change.name] = change
    return by_place, private


def _unchanged(
    held: HeldData, nodes: set[Node], theirs: dict[str, DataChange], own: dict[str, DataChange]
) -> dict[str, DataChange]:
    """Data that a version left alone, where the other has changed its own data of that name."""
    wanted = theirs.keys() - own.keys()
    data = {node.name: node for node in nodes if node.keeper} if wanted else {}
    return {
        name: DataChange(name, node.parent, node.key, node, True, held.original(node))
        for name, node in data.items()
        if name in wanted
    }


def _started_equal(held: HeldData, a: DataChange, b: DataChange, tolerance: Tolerance) -> bool:
    if a.data is None or b.data is None:
        return a.data is b.data
    return not differences(a.name, held.original(a.data), held.original(b.data), tolerance)


def _is_a_variable(change: DataChange) -> bool:
    """Data that was there before, and that is not part of an object, such as a layer's buffer."""
    if change.data is None or change.holder is None or is_labkits_own(change.holder):
        return False
    return all(node.holder is not holders.OBJECT for node in change.holder.way_here())
