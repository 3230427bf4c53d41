"""Which of the changed variables a note names, and how it writes them."""

import re
from collections.abc import Iterable
from itertools import pairwise

from ...classes import package_of_class
from . import access
from .reachable import Node

MOST_NAMES = 5
REGISTERED = re.compile(r"\._(?:modules|parameters|buffers)\['(\w+)'\]")


def as_written(name: str) -> str:
    """A PyTorch module keeps its attributes in private dicts, which nobody writes out.

    >>> as_written("model._modules['head']._parameters['weight']")
    'model.head.weight'
    """
    return REGISTERED.sub(r".\1", name)


def listed(names: Iterable[str]) -> str:
    """
    >>> listed(["a", "b", "a", "c"])
    '`a`, `b` and `c`'
    """
    quoted = [f"`{as_written(name)}`" for name in dict.fromkeys(names)]
    if len(quoted) > MOST_NAMES:
        quoted[MOST_NAMES:] = [f"{len(quoted) - MOST_NAMES:,} more"]
    return quoted[0] if len(quoted) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]}"


def is_labkits_own(node: Node | None) -> bool:
    """Whether it is the working memory of one of labkit's layers, or of a lab that calls one."""
    while node is not None:
        if node.access is access.OBJECT and package_of_class(type(node.value)) == "labkit":
            return True
        if node.access is access.VARIABLE and node.parent:
            return str(getattr(node.parent.value, "__module__", "")).startswith("labkit.")
        node = node.parent
    return False


def concerns_the_user(node: Node, last_step: str) -> bool:
    """Whether a change is worth a note. One to a library's private attribute, a cache, is not."""
    way = node.path()
    steps = [*(a.access.path_step(b.key) for a, b in pairwise(way)), last_step]
    for owner, step in zip(way, steps, strict=True):
        if owner.access is access.OBJECT and step.startswith("._") and owner.is_of_a_library:
            return False
    return not is_labkits_own(node)
