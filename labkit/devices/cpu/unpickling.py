"""Notices arrays that are unpickled.

Such an array keeps its data in the `bytes` that pickle has read, so NumPy allocates nothing. Every
pickle of an array names one of a few functions, which are wrapped while any count is under way.
"""

import functools
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import numpy.ma  # which NumPy loads only on demand, and so perhaps too late to be wrapped

# Pickling takes a function from the first of its modules and checks it against the second, so they
# are all given the same wrapper. NumPy 1's pickles name the modules without an underscore.
MAKERS = {
    "_reconstruct": (
        "numpy._core._multiarray_umath",
        "numpy._core.multiarray",
        "numpy.core.multiarray",
    ),
    "_frombuffer": ("numpy._core.numeric", "numpy.core.numeric"),
    "_mareconstruct": ("numpy.ma.core",),
}


class Unpickled:
    arrays = 0


_lock = threading.RLock()
_watchers = 0
_originals: list[tuple[dict[str, Any], str, Any]] = []


@functools.cache
def _noticing(maker: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(maker)
    def make(*args: Any) -> Any:
        Unpickled.arrays += 1
        return maker(*args)

    return make


def _wrap_the_makers() -> None:
    for name, modules in MAKERS.items():
        for variables in (vars(sys.modules[module]) for module in modules if module in sys.modules):
            if name in variables:
                # A module that was imported during an earlier count has copied the wrapper.
                maker = getattr(variables[name], "__wrapped__", variables[name])
                _originals.append((variables, name, maker))
                variables[name] = _noticing(maker)


@contextmanager
def watching() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether an array has been unpickled since the start."""
    global _watchers
    before = Unpickled.arrays
    try:
        with _lock:
            _watchers += 1
            if _watchers == 1:
                _wrap_the_makers()
        yield lambda: Unpickled.arrays != before
    finally:
        with _lock:
            _watchers -= 1
            while _originals and not _watchers:
                variables, name, maker = _originals.pop()
                variables[name] = maker


@functools.cache
def works() -> bool:
    """Tried on known pickles, in the oldest and the newest of the forms that arrays take."""
    for protocol in (2, pickle.HIGHEST_PROTOCOL):
        with watching() as has_unpickled:
            pickle.loads(pickle.dumps(np.empty(0), protocol))
            if not has_unpickled():
                return False
    return True
