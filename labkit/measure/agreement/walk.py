"""Walks two graphs of parts side by side: depth first, each pair once, and without recursion."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...classes import is_a
from .answer import Agreement, Difference, Finding, Inside, Mismatch, Unchecked
from .pairs import Comparer
from .parts import CONTAINERS, Annotated, Part
from .tolerance import Tolerance

LONGEST_PATH = 240
# After this many of a container's items have differed, the rest would say nothing new.
MOST_DIFFERING_ITEMS = 100
SPARE_REVISITS = 100_000
OTHER_LOOPS = "The results loop back on themselves in different places."
TANGLED = "The results share their parts in such different ways that not all were compared."


@dataclass(slots=True)
class Visit:
    path: str
    # The first path that led to the expected part. A version need not share what the baseline does.
    place: str
    expected: Any
    got: Any
    findings: Iterator[Finding]
    values_vary: bool
    differing_items: int = 0
    differs: bool = False


class Walk:
    def __init__(self, tolerance: Tolerance, varying: Agreement | None) -> None:
        self.result = Agreement(checked=not (varying and varying.differences))
        self._varying: dict[str, Mismatch | None] = {}
        if varying:
            self._varying = dict.fromkeys(varying.differences, Mismatch.VALUES) | varying.places
        self._in_full, self._by_shape = Comparer(tolerance), Comparer(tolerance, shapes_only=True)
        self._notes: set[str] = set()
        self._stack: list[Visit] = []
        # Parts are hashed by identity.
        self._pairs: set[tuple[Part, Part]] = set()
        self._places: dict[Part, str] = {}
        self._seen_in_got: set[Part] = set()
        self._open_in_expected: Counter[Part] = Counter()
        self._open_in_got: Counter[Part] = Counter()
        self._revisits_left = SPARE_REVISITS

    def compare(self, name: str, expected: Any, got: Any) -> None:
        self._enter(name, name, expected, got, values_vary=False)
        while self._stack:
            visit = self._stack[-1]
            finding = next(visit.findings, None)
            if finding is None:
                self._leave()
            elif isinstance(finding, Inside):
                self._step_inside(visit, finding)
            elif isinstance(finding, Difference):
                self._record(visit, finding)
            else:
                self.note(finding.text, is_unchecked=isinstance(finding, Unchecked))

    def note(self, text: str, is_unchecked: bool) -> None:
        if is_unchecked:
            self.result.checked = False
        if text not in self._notes:
            self._notes.add(text)
            self.result.notes.append(text)

    def _step_inside(self, visit: Visit, inside: Inside) -> None:
        if visit.differing_items >= MOST_DIFFERING_ITEMS:
            self.result.places[visit.place] = Mismatch.VALUES
            self.result.checked = False
            self._leave()
            return
        path, place = _extended(visit.path, inside.step), _extended(visit.place, inside.step)
        # The labels of values that vary may well be steady.
        is_label = is_a(visit.expected, Annotated) and bool(inside.step)
        self._enter(path, place, inside.expected, inside.got, visit.values_vary and not is_label)

    def _enter(self, path: str, place: str, expected: Any, got: Any, values_vary: bool) -> None:
        if is_a(expected, Part) and is_a(got, Part) and not self._is_new_pair(expected, got):
            return
        if is_a(expected, Part):
            place = self._places.setdefault(expected, place)
        if place in self._varying:
            if self._varying[place] in (Mismatch.SHAPE, Mismatch.FORM):
                return
            # An array that stands for a container cannot be compared in its steady items alone.
            values_vary |= self._varying[place] is not None or not _are_alike(expected, got)
        findings = (self._by_shape if values_vary else self._in_full).compare(expected, got)
        self._stack.append(Visit(path, place, expected, got, findings, values_vary))
        self._count_open(expected, got, 1)

    def _is_new_pair(self, expected: Part, got: Part) -> bool:
        if (expected, got) in self._pairs:
            return False
        if self._open_in_expected[expected] or self._open_in_got[got]:
            self.note(OTHER_LOOPS, is_unchecked=True)
        # The pairs with a part that is new are no more than the parts. The others could be as many
        # as their square, so they get only as much work again as the first kind has had.
        work = 1 + len(getattr(expected, "items", ()))
        if expected in self._places and got in self._seen_in_got:
            if work > self._revisits_left:
                self.note(TANGLED, is_unchecked=True)
                return False
            self._revisits_left -= work
        else:
            self._revisits_left += work
        self._pairs.add((expected, got))
        self._seen_in_got.add(got)
        return True

    def _leave(self) -> None:
        visit = self._stack.pop()
        self._count_open(visit.expected, visit.got, -1)
        if visit.differs and self._stack:
            holder = self._stack[-1]
            holder.differs = True
            holder.differing_items += 1
            self.result.places.setdefault(holder.place, None)

    def _count_open(self, expected: Any, got: Any, change: int) -> None:
        if is_a(expected, CONTAINERS) and type(expected) is type(got):
            self._open_in_expected[expected] += change
            self._open_in_got[got] += change

    def _record(self, visit: Visit, difference: Difference) -> None:
        if visit.values_vary and difference.mismatch is Mismatch.VALUES:
            return
        visit.differs = True
        self.result.differences.setdefault(visit.path, difference.how)
        self.result.mismatches.setdefault(visit.path, difference.mismatch)
        self.result.places[visit.place] = difference.mismatch


def _are_alike(expected: Any, got: Any) -> bool:
    """Whether the two will be compared item by item."""
    return is_a(got, (*CONTAINERS, tuple)) or is_a(expected, Annotated)


def _extended(path: str, step: str) -> str:
    """With the middle left out of a long one, or the paths of a deep chain would be quadratic."""
    path += step
    if len(path) <= LONGEST_PATH:
        return path
    return f"{path[: LONGEST_PATH // 3]}...{path[-LONGEST_PATH // 2 :]}"
