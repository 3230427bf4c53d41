"""An observer's stand-in for a hot loop, which runs no Python and so wakes no tracer."""

import functools
import itertools
import operator
from collections.abc import Callable


class Nap:
    """`see` returns what it is given. The call after the first `length` also runs `wake`."""

    def __init__(self, length: int, wake: Callable[[], object]) -> None:
        self._length, self._left = length, itertools.repeat(True, length)
        self._overslept = 0

        def alarm() -> bool:
            self._overslept = 1
            wake()
            return True

        # `next` gives its default when an iterator stops, and this zip stops at every turn.
        turns = itertools.chain(self._left, iter(alarm, None))
        self.see = functools.partial(next, zip(turns, (), strict=False))

    @property
    def hits(self) -> int:
        return self._length - operator.length_hint(self._left) + self._overslept
