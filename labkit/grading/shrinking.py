"""Cutting a failing input down, until what is left is small enough to read."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..devices import Array, to_host
from ..measure.running.containers import arrays_in, map_arrays

MOST_TRIES = 300


class Axis(NamedTuple):
    array: int  # its place among the input's arrays
    axis: int


def smallest(args: Any, still_fails: Callable[[Any], bool], largest: Any) -> Any:
    """`largest` is another input of the exercise, whose lengths are less often equal by chance."""
    arrays, model = list(arrays_in(args)), list(arrays_in(largest))
    if [array.ndim for array in model] != [array.ndim for array in arrays]:
        model = arrays
    groups = _axes_that_go_together(arrays, model)
    indexed = _indexed_axes(arrays, model, groups)

    def is_a_smaller_failure(candidate: Any) -> bool:
        return _indices_fit(list(arrays_in(candidate)), indexed) and still_fails(candidate)

    tries = itertools.count()
    while True:
        candidates = itertools.takewhile(lambda _: next(tries) < MOST_TRIES, _cuts(args, groups))
        smaller = next(filter(is_a_smaller_failure, candidates), None)
        if smaller is None:
            return args
        args = smaller


def _axes_that_go_together(arrays: list[Array], model: list[Array]) -> list[list[Axis]]:
    """Those that have the same length in both inputs, as the samples and their targets do."""
    groups: dict[tuple[int, int], list[Axis]] = {}
    for number, (array, other) in enumerate(zip(arrays, model, strict=True)):
        for axis, lengths in enumerate(zip(array.shape, other.shape, strict=True)):
            groups.setdefault(lengths, []).append(Axis(number, axis))
    return list(groups.values())


def _indexed_axes(
    arrays: list[Array], model: list[Array], groups: list[list[Axis]]
) -> list[tuple[int, Axis]]:
    """Each integer array, with any other axis that its values could be positions on."""
    return [
        (number, group[0])
        for number, array in enumerate(arrays)
        if array.dtype.kind in "iu"
        for group in groups
        if number not in [axis.array for axis in group]
        if all(_indices_fit(each, [(number, group[0])]) for each in (arrays, model))
    ]


def _indices_fit(arrays: list[Array], indexed: list[tuple[int, Axis]]) -> bool:
    return all(
        to_host(arrays[number]).max(initial=0) < arrays[on.array].shape[on.axis]
        for number, on in indexed
    )


def _cuts(args: Any, groups: list[list[Axis]]) -> Iterator[Any]:
    """The deepest cuts come first. No axis is cut to nothing, which is a case of its own."""
    arrays = list(arrays_in(args))
    lengths = [arrays[first.array].shape[first.axis] for first, *_ in groups]
    for halvings in range(1, max(lengths, default=0).bit_length()):
        for length, group in sorted(zip(lengths, groups, strict=True), reverse=True):
            if dropped := length >> halvings:
                axes = [(id(arrays[each.array]), each.axis) for each in group]
                yield _cut(args, axes, slice(None, -dropped))
                yield _cut(args, axes, slice(dropped, None))


def _cut(args: Any, axes: list[tuple[int, int]], kept: slice) -> Any:
    def cut(array: Array) -> Array:
        key = [kept if (id(array), axis) in axes else slice(None) for axis in range(array.ndim)]
        return array[(*key, ...)].copy("K")

    return map_arrays(cut, args)
