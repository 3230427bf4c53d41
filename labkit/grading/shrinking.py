"""Cutting a failing input down, until what is left is small enough to read."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from ..devices import Array
from ..measure.nested import arrays_in, map_arrays

MOST_TRIES = 300

Axis = tuple[int, int]  # an array's id, and one of its axes


def smallest(args: Any, still_fails: Callable[[Any], bool]) -> Any:
    tries = itertools.count()
    while True:
        candidates = itertools.takewhile(lambda _: next(tries) < MOST_TRIES, _cuts(args))
        smaller = next(filter(still_fails, candidates), None)
        if smaller is None:
            return args
        args = smaller


def _cuts(args: Any) -> Iterator[Any]:
    """The deepest cuts come first. No axis is cut to nothing, which is a case of its own."""
    by_length: dict[int, list[Axis]] = {}
    for array in arrays_in(args):
        for axis, length in enumerate(array.shape):
            by_length.setdefault(length, []).append((id(array), axis))
    longest = max(by_length, default=0)
    for halvings in range(1, longest.bit_length()):
        for length, axes in sorted(by_length.items(), reverse=True):
            if dropped := length >> halvings:
                # Axes of one length usually belong together, as the samples and their targets do.
                for together in [axes, *([one] for one in axes if len(axes) > 1)]:
                    yield _cut(args, together, slice(None, -dropped))
                    yield _cut(args, together, slice(dropped, None))


def _cut(args: Any, axes: list[Axis], kept: slice) -> Any:
    def cut(array: Array) -> Array:
        key = [kept if (id(array), axis) in axes else slice(None) for axis in range(array.ndim)]
        return array[(*key, ...)].copy("K")

    return map_arrays(cut, args)
