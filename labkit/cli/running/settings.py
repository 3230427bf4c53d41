"""Keeps what a script has changed in the interpreter from reaching labkit's report."""

import operator
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .modules import is_standard, namespace_of

_get_limit, _set_limit = sys.getrecursionlimit, sys.setrecursionlimit
_ABSENT = object()


class Settings:
    """Made before the measurement starts, so that it knows what a script would start with."""

    def __init__(self) -> None:
        self._limit_at_start = _get_limit()
        self._interrupt_handler_at_start = signal.getsignal(signal.SIGINT)

    def hand_over_to_script(self) -> None:
        """Note the settings that the measurement has made, and give the script Python's."""
        self._own_limit = _get_limit()
        self._own_functions = [
            (namespace, {key: value for key, value in namespace.items() if callable(value)})
            for name, module in sys.modules.copy().items()
            if is_standard(name) and (namespace := namespace_of(module))
        ]
        # An interrupt is to end the script, and not the measurement.
        self._own_interrupt_handler = signal.signal(signal.SIGINT, self._interrupt_handler_at_start)
        _hide_extra_depth(self._own_limit - self._limit_at_start)
        # The instruments use this class. By default it looks for its own module in sys.modules,
        # where a script may have put a `warnings.py` of its own.
        defaults: Any = warnings.catch_warnings.__init__.__kwdefaults__
        defaults["module"] = warnings

    @contextmanager
    def for_labkit(self) -> Iterator[None]:
        """The script gets its own settings back afterwards, for its `atexit` handlers."""
        with ExitStack() as undo:
            for namespace, functions in self._own_functions:
                _restore(namespace, functions, undo)
            undo.callback(_set_limit, _get_limit())
            _set_limit(self._own_limit)
            _pause_timers(undo)
            handler = signal.signal(signal.SIGINT, self._own_interrupt_handler)
            undo.callback(signal.signal, signal.SIGINT, handler)
            undo.enter_context(warnings.catch_warnings(action="ignore"))
            yield


def _restore(namespace: dict[str, Any], functions: dict[str, Any], undo: ExitStack) -> None:
    """Undo a script's patches of the standard library, such as of `print` or `json.dumps`."""
    for key, function in functions.items():
        patch = namespace.get(key, _ABSENT)
        if patch is _ABSENT:
            undo.callback(namespace.pop, key, None)
        elif patch is not function:
            undo.callback(namespace.__setitem__, key, patch)
        namespace[key] = function


def _pause_timers(undo: ExitStack) -> None:
    """Under `python`, the process would have ended before an alarm that is still set went off."""
    if sys.platform != "win32":
        for timer in (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF):
            undo.callback(signal.setitimer, timer, *signal.setitimer(timer, 0))


def _hide_extra_depth(frames: int) -> None:
    """The instruments need these frames on top of whatever recursion limit the script sets."""
    largest = 2**31 - 1

    def getrecursionlimit() -> int:
        return _get_limit() - frames

    def setrecursionlimit(limit: int, /) -> None:
        limit = operator.index(limit)
        _set_limit(min(limit + frames, largest) if 0 < limit <= largest else limit)

    vars(sys).update(getrecursionlimit=getrecursionlimit, setrecursionlimit=setrecursionlimit)
