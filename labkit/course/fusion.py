"""The batch norm lab's experiments on fusion, which is what its incident was about."""

import inspect
import sys
from typing import Any

import numpy as np

from .. import api
from ..devices import Array
from ..fusion.flatten import flatten_accumulating, flatten_structural
from ..fusion.lazy import Lazy
from ..fusion.tree import Leaf, Node, sketch
from ..layers.batchnorm import naive
from ..views.exhibit import Exhibit
from ..views.text import table
from .workloads import Fixed, experiment

# Past this the accumulator's calls, which nest once for each node, reach Python's recursion limit.
MOST_LEAVES = 256


@api.fuse
def batch_norm(x: Array, gamma: Array, beta: Array, mean: Array, std: Array) -> Array:
    return np.maximum(gamma * ((x - mean) / std) + beta, 0)


class FusedBatchNorm(naive.BatchNorm):
    def prepare(self, gamma: Array, beta: Array, mean: Array, var: Array) -> tuple[Array, ...]:
        return gamma, beta, mean, np.sqrt(var + self.eps)

    def forward(self, x: Array) -> Array:
        return batch_norm(x, *self.per_channel(x))


def tree_and_kernels(x: Array, parameters: Fixed) -> list[Exhibit]:
    FusedBatchNorm(*parameters.arrays).forward(x)
    return batch_norm._exhibits()


def balanced_tree(count: int) -> Node:
    def grow(count: int) -> Any:
        if count == 1:
            return Lazy(Leaf(np.ones(1), "x"))
        left, right = grow(count // 2), grow(count - count // 2)
        return left * right if count == 2 else left + right

    return grow(count).node


def by_accumulator(tree: Fixed, values: list[float]) -> float:
    function, _ = flatten_accumulating(tree.arrays[0])
    return function(*values)


def by_structure(tree: Fixed, values: list[float]) -> float:
    function, _ = flatten_structural(tree.arrays[0])
    return function(*values)


def stack_use(function: Any, values: list[float]) -> tuple[int, int]:
    """Counts, in one call, the deepest nesting of calls and the arguments that they are passed."""
    depth = deepest = passed = 0

    def on_event(frame: Any, event: str, _: Any) -> None:
        nonlocal depth, deepest, passed
        if event == "call":
            depth += 1
            deepest = max(deepest, depth)
            info = inspect.getargvalues(frame)
            passed += len(info.args) + len(info.locals.get(info.varargs or "", ()))
        depth -= event == "return"

    previous = sys.getprofile()
    sys.setprofile(on_event)
    try:
        function(*values)
    finally:
        sys.setprofile(previous)
    return deepest, passed


def what_grows(*_: Any) -> list[Exhibit]:
    rows = [
        [
            "leaves",
            "accumulator: depth",
            "arguments passed",
            "structural: depth",
            "arguments passed",
        ]
    ]
    for count in (4, 16, 64, MOST_LEAVES):
        tree = balanced_tree(count)
        ways = (flatten(tree)[0] for flatten in (flatten_accumulating, flatten_structural))
        rows.append(
            [str(count), *(f"{n:,}" for way in ways for n in stack_use(way, [1.0] * count))]
        )
    return [
        Exhibit("The tree, with 8 leaves", tree=sketch(balanced_tree(8))),
        Exhibit("What grows in one call of the flat function, counted", "\n".join(table(rows))),
    ]


def check_leaves(size: Any) -> int:
    if not isinstance(size, int) or not 1 <= size <= MOST_LEAVES:
        raise ValueError(f"A size is a number of leaves from 1 to {MOST_LEAVES}, not {size!r}.")
    return size


FLATTEN = experiment(
    name="flatten",
    versions={"accumulator": by_accumulator, "structural": by_structure},
    shown=("accumulator", "structural"),
    about={
        "accumulator": "Each step wraps the whole function that the steps before it have built.",
        "structural": "Each step builds a function for its own part of the tree alone.",
    },
    lesson=(
        "Both turn a tree of operations into one function, and call it once. The accumulator's "
        "function grew until Julia's compiler gave up working out its types. Python works out no "
        "types, so here the cost is mild: deeper calls, with more arguments to pass along."
    ),
    make_args=lambda count: (Fixed(balanced_tree(count)), np.linspace(0, 1, count).tolist()),
    values=check_leaves,
    sizes={"incident": 6, "default": 64, "large": MOST_LEAVES},
    sweep_sizes=[4, 16, 64, MOST_LEAVES],
    exhibits=what_grows,
)
