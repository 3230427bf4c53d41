"""Whether two versions did the same to the data that they hold.

Data that both change must end up the same. Data that only one changes, or that each has for itself,
may be working memory. It counts only if changing it is what the function is for, as with the
weights of `model.step`. That is so if the baseline returns nothing, or if each call changes the
data further.
"""

from dataclasses import dataclass, field
from typing import Any

from ..running import access
from ..running.changes import DataChange, OtherChange
from ..running.held_data import HeldData
from ..running.naming import is_labkits_own, listed
from ..running.reachable import Node
from .outcomes import Agreement, agreement, snapshot_of
from .tolerance import Tolerance


@dataclass(frozen=True)
class Effects:
    """What one call of a version did to held data."""

    reached: set[Node]
    changes: list[DataChange]
    returned_nothing: bool
    other_changes: dict[str, OtherChange]
    # The names of the changes that a second call took further, as a step of training does.
    accumulating: frozenset[str] = frozenset()
    # The names of the changes to memory that the call returned, which is compared as its result.
    returned: frozenset[str] = frozenset()
    # Where it has left something that a later call could use in place of computing it.
    like_caches: frozenset[Node] = frozenset()


@dataclass
class EffectsAgreement:
    differences: dict[str, str] = field(default_factory=dict)  # how the data of each name differs
    notes: list[str] = field(default_factory=list)
    checked: bool = True
    # Shared data that only the other version changed. It differs if the baseline reads it.
    overwritten: list[str] = field(default_factory=list)

    def add(self, name: str, found: Agreement) -> None:
        if found.differences:
            path, how = next(iter(found.differences.items()))
            self.differences[name] = how if path == name else f"differs: {path} {how}"
        self.notes += found.notes
        self.checked &= found.checked

    def add_doubt(self, note: str) -> None:
        self.checked = False
        self.notes.append(note)


def compare_effects(
    held: HeldData, expected: Effects, got: Effects, tolerance: Tolerance
) -> EffectsAgreement:
    """`expected` is of the baseline's first call, and `got` of another version's."""
    shared = expected.reached & got.reached
    expected_shared, expected_own = _split(expected.changes, shared)
    got_shared, got_own = _split(got.changes, shared)
    expected_own |= _unchanged(held, expected.reached - shared, set(got_own) - set(expected_own))
    got_own |= _unchanged(held, got.reached - shared, set(expected_own) - set(got_own))

    comparison = _Comparison(held, expected, got, tolerance)
    for place in got_shared | expected_shared:
        comparison.of_shared_data(expected_shared.get(place), got_shared.get(place))
    for name, change in expected_own.items():
        if expected.returned_nothing or name in expected.accumulating:
            comparison.of_own_data(change, got_own.get(name), is_idle=not got.changes)
        elif name in got_own:
            comparison.of_own_attribute(change, got_own[name])
    comparison.not_compared += _variables_only_in(expected_own, got_own, expected.returned)
    comparison.not_compared += _variables_only_in(got_own, expected_own, got.returned)
    if expected.returned_nothing and got.returned_nothing:
        comparison.of_all_other_changes(got.other_changes)
    else:
        comparison.of_values_that_both_set(got.other_changes)
    return comparison.finish()


class _Comparison:
    def __init__(
        self, held: HeldData, baseline: Effects, other: Effects, tolerance: Tolerance
    ) -> None:
        self._accumulating = baseline.accumulating | other.accumulating
        self._held, self._baseline, self._tolerance = held, baseline, tolerance
        self._result = EffectsAgreement()
        self.not_compared: list[str] = []

    def of_shared_data(self, expected: DataChange | None, got: DataChange | None) -> None:
        """Each is None if that version left the data alone."""
        change = expected or got
        assert change is not None
        name, is_one_sided = change.name, not (expected and got)
        if is_one_sided and change.data is None:  # a new attribute, which may be a cache
            if expected and self._baseline.returned_nothing:
                self._result.differences[name] = "is not set"
            elif expected and not is_labkits_own(expected.owner):
                self.not_compared.append(name)
            return
        before = self._held.original(change.data) if change.data else None
        wanted, given = (before if each is None else each.after for each in (expected, got))
        found = _agreement(name, wanted, given, self._tolerance)
        is_its_purpose = self._baseline.returned_nothing or name in self._accumulating
        if found.differences and is_one_sided and not is_its_purpose:
            self.not_compared.append(name)
            self._result.overwritten += [] if expected else [name]
        else:
            self._result.add(name, found)

    def of_own_data(self, expected: DataChange, namesake: DataChange | None, is_idle: bool) -> None:
        """`is_idle` says that the other version changed no data at all."""
        name = expected.name
        if namesake is None and is_idle:
            self._result.differences[name] = "is changed by the baseline, but not by this version"
        elif namesake is None:
            self.not_compared.append(name)
        else:
            found = _agreement(name, expected.after, namesake.after, self._tolerance)
            if found.differences and not self._started_equal(expected, namesake):
                self.not_compared.append(name)
            else:
                self._result.add(name, found)

    def of_own_attribute(self, expected: DataChange, namesake: DataChange) -> None:
        """It may be a second result, as a stored gradient is, or just a buffer."""
        name = expected.name
        is_attribute = all(
            _is_users(each) and _is_in_an_object(each) for each in (expected, namesake)
        )
        if is_attribute and self._differ(name, expected.after, namesake.after):
            self.not_compared.append(name)

    def of_values_that_both_set(self, got: dict[str, OtherChange]) -> None:
        """Such as the loss that each stores in a model. A list is a log, and may be anything."""
        for name, expected in sorted(self._baseline.other_changes.items()):
            if name in got and got[name].owner is expected.owner:
                a, b = self._value_of(expected), self._value_of(got[name])
                if not isinstance(a, list) and self._differ(name, a, b):
                    self.not_compared.append(name)

    def of_all_other_changes(self, changes: dict[str, OtherChange]) -> None:
        """A number may be a result or just a count of calls, so a mismatch is only a doubt."""
        expected, got = (
            {name: self._value_of(change) for name, change in each.items()}
            for each in (self._baseline.other_changes, changes)
        )
        names = set(_names_with_other_values(expected, got, self._tolerance))
        if not self._baseline.changes:  # then these are all that it did
            names.update(name for name, value in expected.items() if value is None)
        if names:
            self._result.add_doubt(
                "It returns nothing, and labkit cannot confirm that it leaves "
                f"{listed(sorted(names))} as the baseline does."
            )

    def finish(self) -> EffectsAgreement:
        if names := [name for name in self.not_compared if name not in self._result.differences]:
            self._result.add_doubt(
                f"labkit cannot confirm that it leaves {listed(names)} as the baseline does. That "
                "is harmless if it is only working memory."
            )
        return self._result

    def _value_of(self, change: OtherChange) -> Any:
        """None unless both versions started from the same value."""
        return change.after if self._held.is_put_back_whole(change.owner) else None

    def _differ(self, name: str, a: Any, b: Any) -> bool:
        return bool(_agreement(name, a, b, self._tolerance).differences)

    def _started_equal(self, a: DataChange, b: DataChange) -> bool:
        if a.data is None or b.data is None:
            return a.data is b.data
        first, second = self._held.original(a.data), self._held.original(b.data)
        return not self._differ(a.name, first, second)


def names_that_differ(
    first: list[DataChange], second: list[DataChange], tolerance: Tolerance
) -> frozenset[str]:
    """Of the changes that two calls of one version have made."""
    a, b = ({change.name: change.after for change in each} for each in (first, second))
    return _names_with_other_values(a, b, tolerance)


def _names_with_other_values(
    a: dict[str, Any], b: dict[str, Any], tolerance: Tolerance
) -> frozenset[str]:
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
            by_place[change.owner, change.key] = change
        elif change.is_in_place and change.data in shared:
            by_place[change.data] = change
        else:
            private[change.name] = change
    return by_place, private


def _unchanged(held: HeldData, nodes: set[Node], names: set[str]) -> dict[str, DataChange]:
    """Data that a version left alone, where the other has changed its own data of that name."""
    data = {node.name: node for node in nodes if node.keeper} if names else {}
    return {
        name: DataChange(name=name, after=held.original(node), data=node, owner=node.parent)
        for name, node in data.items()
        if name in names
    }


def _variables_only_in(
    own: dict[str, DataChange], others: dict[str, DataChange], returned: frozenset[str]
) -> list[str]:
    return [name for name in sorted(own.keys() - others - returned) if _is_a_variable(own[name])]


def _is_a_variable(change: DataChange) -> bool:
    """Data that was there before, and that is not part of an object, such as a layer's buffer."""
    return change.data is not None and _is_users(change) and not _is_in_an_object(change)


def _is_users(change: DataChange) -> bool:
    return change.owner is not None and not is_labkits_own(change.owner)


def _is_in_an_object(change: DataChange) -> bool:
    way = change.owner.path() if change.owner else []
    return any(node.access is access.OBJECT for node in way)
