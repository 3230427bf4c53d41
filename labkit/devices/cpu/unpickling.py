"""Notices arrays that are unpickled.

Such an array keeps its data in the `bytes` that pickle has read, so NumPy allocates nothing. Every
pickle of an array names one of a few functions, which are wrapped while any count is under way.
"""

import functools
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import numpy.ma  # which NumPy loads only on demand, and so perhaps too late to be wrapped

from .shared import SharedChange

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


@functools.cache
def _noticing(maker: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(maker)
    def make(*args: Any) -> Any:
        Unpickled.arrays += 1
        return maker(*args)

    return make


@contextmanager
def _makers_wrapped() -> Iterator[None]:
    with ExitStack() as undo:
        for name, modules in MAKERS.items():
            for variables in (vars(sys.modules[each]) for each in modules if each in sys.modules):
                if name in variables:
                    # A module that was imported during an earlier count has copied the wrapper.
                    maker = getattr(variables[name], "__wrapped__", variables[name])
                    undo.callback(variables.__setitem__, name, maker)
                    variables[name] = _noticing(maker)
        yield


_MAKERS_WRAPPED = SharedChange(_makers_wrapped)


@contextmanager
def watching() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether an array has been unpickled since the start."""
    with _MAKERS_WRAPPED.in_force():
        before = Unpickled.arrays
        yield lambda: Unpickled.arrays != before


@functools.cache
def works() -> bool:
    """Tried on known pickles, in the oldest and the newest of the forms that arrays take."""
    for protocol in (2, pickle.HIGHEST_PROTOCOL):
        with watching() as has_unpickled:
            pickle.loads(pickle.dumps(np.empty(0), protocol))
            if not has_unpickled():
                return False
    return True
