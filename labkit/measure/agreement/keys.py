"""Pairs the keys of two dicts, or the members of two sets, as Python's own lookup would."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from ...classes import is_a
from .objects import has_own_equality, is_constant
from .scalars import are_equal, is_scalar


@dataclass
class Pairing:
    pairs: list[tuple[int, int]] = field(default_factory=list)  # positions, in the expected order
    missing: list[Any] = field(default_factory=list)
    extra: list[Any] = field(default_factory=list)
    is_complete: bool = True  # false if there are keys of which nobody can say which is which


def paired(expected: list[Any], got: list[Any]) -> Pairing:
    pairing = Pairing()
    unused = {key: position for position, key in enumerate(got)}
    left_over: dict[Any, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for position, key in enumerate(expected):
        if (partner := unused.pop(key, None)) is not None:
            pairing.pairs.append((position, partner))
        else:
            left_over[_outline(key)][0].append(position)
    for key, position in unused.items():
        left_over[_outline(key)][1].append(position)

    for (_, has_identity), (ours, theirs) in left_over.items():
        if len(ours) != len(theirs):
            pairing.missing += [expected[position] for position in ours[len(theirs) :]]
            pairing.extra += [got[position] for position in theirs[len(ours) :]]
        elif len(ours) == 1 and not has_identity:
            pairing.pairs.append((ours[0], theirs[0]))
        else:
            pairing.is_complete = False
    pairing.pairs.sort()
    return pairing


class _NaN:
    """Stands for every NaN in an outline."""


def _outline(key: Any) -> tuple[Any, bool]:
    """The key, with a stand-in for whatever no other call could make an equal of.

    That is NaN, and an object that is equal only to itself. The flag says if there is one of those.
    """
    if is_a(key, (tuple, frozenset)):
        inner = [_outline(item) for item in key]
        kind = tuple if is_a(key, tuple) else frozenset
        return kind(outline for outline, _ in inner), any(flag for _, flag in inner)
    if is_scalar(key):
        return (_NaN if are_equal(key, math.nan) else key), False
    if has_own_equality(key) or is_constant(key):
        return key, False
    return type(key), True
