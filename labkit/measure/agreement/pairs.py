"""Compares two parts, one level deep. What they hold is handed back, for walk.py to go on with."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from ...classes import is_a
from . import sparse
from .answer import (
    Difference,
    Finding,
    Inside,
    Mismatch,
    Unchecked,
    no_way_to_compare,
    other_shape,
)
from .closeness import compare_values
from .keys import paired
from .objects import compare_foreign
from .parts import (
    KEYS_SHOWN,
    SEPARATE_VALUES,
    Annotated,
    Dense,
    Foreign,
    Items,
    Keyed,
    Part,
    Record,
    Sparse,
    Table,
    Unreadable,
    dense_of,
    described,
)
from .pieces import PIECE, is_inflated
from .scalars import are_equal, short_repr
from .stacking import stacked
from .tolerance import Tolerance

FLOAT64_STEP = math.ulp(1.0)
UNPAIRED_KEYS = "Some keys or members equal only themselves, so they could not be paired up."


class Comparer:
    def __init__(self, tolerance: Tolerance, shapes_only: bool = False) -> None:
        self._tolerance = tolerance
        self._shapes_only = shapes_only
        self._float_rtol = tolerance.rtol_for(FLOAT64_STEP)

    def compare(self, expected: Any, got: Any) -> Iterator[Finding]:
        a, b = _as_part(expected), _as_part(got)
        match a, b:
            case (Unreadable(class_name=name), _) | (_, Unreadable(class_name=name)):
                return iter([no_way_to_compare(name)])
            case (Annotated(), _) | (_, Annotated()):
                return _annotated(a, b)
            case Items(), Items():
                return self._sequences(a, b)
            case Keyed(), Keyed() if a.is_set == b.is_set:
                return self._keyed(a, b)
            case Record(), Record() if a.is_array == b.is_array:
                return self._records(a, b)
            case Foreign(), Foreign():
                return compare_foreign(a.value, b.value)
            case Foreign(), Dense(shape=()):
                return compare_foreign(a.value, b.array[()])
            case (Dense() | Sparse() | Table(), Dense() | Sparse() | Table()):
                return self._arrays(a, b)
            case (Items(), Dense()) | (Dense(), Items()):
                return self._sequence_and_array(a, b)
        return iter([_other_form(a, b)])

    def _inside(
        self, step: str, expected: Iterable[Any], got: Iterable[Any], names: Iterable[Any]
    ) -> Iterator[Inside]:
        """The pairs of items that need a closer look. `step` is formatted with an item's name."""
        for name, x, y in zip(names, expected, got, strict=True):
            if not self._plainly_agree(x, y):
                yield Inside(step.format(name), x, y)

    def _plainly_agree(self, x: Any, y: Any) -> bool:
        """A short cut for the many small items of a long list. False only means: look closer."""
        kind = type(x)
        if kind is not type(y) or issubclass(kind, Part):
            return False
        if kind is tuple:
            return x == y or (len(x) == len(y) and all(map(self._plainly_agree, x, y)))
        if self._shapes_only:
            return True
        if issubclass(kind, float) and math.isfinite(x):
            return abs(float(y) - float(x)) <= self._float_rtol * abs(x)
        return are_equal(x, y)

    def _sequences(self, a: Items, b: Items) -> Iterator[Finding]:
        are_arrays = a.are_scalars and b.are_scalars and len(a.items) > SEPARATE_VALUES
        if len(a.items) != len(b.items):
            yield other_shape((len(a.items),), (len(b.items),)) if are_arrays else _other_form(a, b)
        elif a.is_plain and b.is_plain and a.items == b.items:
            return
        elif are_arrays:
            yield from self._arrays(dense_of(a.items), dense_of(b.items))
        else:
            yield from self._inside("[{}]", a.items, b.items, range(len(a.items)))

    def _keyed(self, a: Keyed, b: Keyed) -> Iterator[Finding]:
        try:
            pairing = paired(a.keys, b.keys)
        except MemoryError:
            raise
        except Exception:  # a key's __eq__ or __hash__ may raise anything
            yield no_way_to_compare("set" if a.is_set else "dict")
            return
        if pairing.missing or pairing.extra:
            how = _other_form(a, b).how
            if max(len(a.keys), len(b.keys)) > KEYS_SHOWN or described(a) == described(b):
                verb, keys = (
                    ("lacks", pairing.missing) if pairing.missing else ("has", pairing.extra)
                )
                how += f": it {verb} {short_repr(keys[0])}"
            yield Difference(how, Mismatch.FORM)
            return
        if not pairing.is_complete:
            yield Unchecked(UNPAIRED_KEYS)
        elif a.is_ordered and b.is_ordered and any(i != j for i, j in pairing.pairs):
            yield Difference("has its keys in another order")
        if a.is_set:
            return
        for i, j in pairing.pairs:
            if not self._plainly_agree(a.items[i], b.items[j]):
                yield Inside(f"[{short_repr(a.keys[i])}]", a.items[i], b.items[j])

    def _records(self, a: Record, b: Record) -> Iterator[Finding]:
        if a.is_array and a.names != b.names:
            yield Difference(f"has fields {tuple(b.names)}, not {tuple(a.names)}", Mismatch.FORM)
            return
        if set(a.names) != set(b.names):
            yield _other_form(a, b)
            return
        if class_name := a.hides_state or b.hides_state:
            yield no_way_to_compare(class_name)
        by_name = dict(zip(b.names, b.items, strict=True))
        step = "[{!r}]" if a.is_array else ".{}"
        yield from self._inside(step, a.items, map(by_name.get, a.names), a.names)

    def _arrays(self, a: Any, b: Any) -> Iterator[Finding]:
        if a.shape != b.shape:
            have_shapes = _has_a_shape(a) and _has_a_shape(b)
            yield other_shape(a.shape, b.shape) if have_shapes else _other_form(a, b)
        elif is_a(a, Table) or is_a(b, Table):
            steps = a.steps if is_a(a, Table) else b.steps
            yield from map(Inside, steps, _columns(a), _columns(b))
        elif self._shapes_only:
            return
        elif is_a(a, Sparse) and is_a(b, Sparse):
            expected, got, positions = sparse.aligned(a, b)
            yield from compare_values(expected, got, self._tolerance, positions)
        elif is_a(a, Dense) and is_a(b, Dense):
            yield from compare_values(a, b, self._tolerance)
        elif is_inflated((a if is_a(a, Dense) else b).array):
            yield Unchecked("A sparse array was not compared with a view too large to write out.")
        else:
            yield from compare_values(_dense(a), _dense(b), self._tolerance)

    def _sequence_and_array(self, a: Any, b: Any) -> Iterator[Finding]:
        sequence, array = (a, b) if is_a(a, Items) else (b, a)
        most_values = PIECE if is_inflated(array.array) else array.array.size
        if rows := stacked(sequence, most_values):
            yield from self._arrays(*((rows, b) if sequence is a else (a, rows)))
        elif array.shape[:1] == (len(sequence.items),):
            for i, item in enumerate(sequence.items):
                row = array.at((i,))
                yield Inside(f"[{i}]", item, row) if sequence is a else Inside(f"[{i}]", row, item)
        else:
            yield _other_form(a, b)


def _as_part(value: Any) -> Part:
    if is_a(value, Part):
        return value
    if type(value) is tuple:
        return Items(list(value), is_plain=True, are_scalars=True)
    return dense_of([value]).at((0,))


def _annotated(a: Any, b: Any) -> Iterator[Finding]:
    """Either side may be bare values, as when a version gives an array for a Series."""
    a, b = (x if is_a(x, Annotated) else Annotated("", [""], [x]) for x in (a, b))
    ours, theirs = (dict(zip(x.steps, x.items, strict=True)) for x in (a, b))
    # Labels come before values, since other labels are the reason for other values.
    values = Inside("", ours.pop(""), theirs.pop(""))
    shapes = [getattr(part, "shape", None) for part in (values.expected, values.got)]
    if None in shapes or shapes[0] == shapes[1]:
        yield from (Inside(step, ours[step], theirs[step]) for step in ours if step in theirs)
    yield values
    for side, other in ((a, b), (b, a)):
        if side.hides_state:
            yield Unchecked(f"Only the values of a {side.class_name} were compared.")
        for step in side.steps:
            if step not in other.steps and step not in side.optional:
                yield Unchecked(f"{side.class_name}{step} had nothing to be compared with.")
    for title in a.titles:
        if title in b.titles and not _same_title(a.titles[title], b.titles[title]):
            yield Unchecked(
                f"Has the {title} {short_repr(b.titles[title])} for the baseline's "
                f"{short_repr(a.titles[title])}, which may or may not matter."
            )


def _same_title(x: Any, y: Any) -> bool:
    try:
        return are_equal(x, y)
    except Exception:  # a name can be any object
        return False


def _has_a_shape(array: Any) -> bool:
    """False for a single value such as None or a string, which has no shape to speak of."""
    return bool(array.shape) or array.array.dtype != object


def _dense(array: Any) -> Dense:
    return sparse.written_out(array) if is_a(array, Sparse) else array


def _columns(array: Any) -> Iterable[Any]:
    if is_a(array, Table):
        return array.items
    dense = _dense(array)
    return (dense.at((slice(None), column)) for column in range(array.shape[1]))


def _other_form(a: Any, b: Any) -> Difference:
    return Difference(f"is {described(b)}, not {described(a)}", Mismatch.FORM)
