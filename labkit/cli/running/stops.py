"""Hears of the ways in which a process ends at once: SIGTERM, SIGHUP and `os._exit`."""

import functools
import operator
import os
import signal
import sys
import threading
import time
from _thread import get_ident, start_new_thread
from collections.abc import Callable
from dataclasses import dataclass
from types import FrameType
from typing import Any, NoReturn

# On Windows, nothing outside a process can send it a SIGTERM that it could handle.
SIGNALS: tuple[int, ...] = ()
if sys.platform != "win32":
    SIGNALS = (signal.SIGTERM, signal.SIGHUP)
# Whoever stopped the process expects it to end, even if the report is stuck behind a script's lock.
MOST_SECONDS_TO_REPORT = 30

# The functions of `signal` look these up at each call, whenever they were imported.
_signal: Any = sys.modules["_signal"]
_set_handler, _get_handler, _exit, _sleep = _signal.signal, _signal.getsignal, os._exit, time.sleep


@dataclass(frozen=True)
class Stop:
    status: int
    signal_number: int | None = None

    def carry_out(self) -> NoReturn:
        if self.signal_number is not None:
            _set_handler(self.signal_number, _signal.SIG_DFL)
            _signal.raise_signal(self.signal_number)
        _exit(self.status)  # the first process in a container outlives its own signal

    def set_deadline(self) -> None:
        def wait_and_exit() -> None:
            _sleep(MOST_SECONDS_TO_REPORT)
            _exit(self.status)

        try:
            start_new_thread(wait_and_exit, ())
        except RuntimeError:  # no thread can start once Python is shutting down
            return


class Stops:
    """Calls `on_stop` in the main thread, where the process would have ended.

    The script is told that the signals have their default action, because programs check that
    before they set a handler, or call the handler that they find.
    """

    def __init__(self, on_stop: Callable[[Stop], None]) -> None:
        self._on_stop = on_stop
        self._handler = self._on_signal  # one object, which `is` can recognize
        self._main_thread = get_ident()
        self._forking = threading.local()
        self._is_listening = False

    def listen(self) -> None:
        self._is_listening = True
        for number in SIGNALS:
            if _get_handler(number) == _signal.SIG_DFL:  # `nohup` has SIGHUP ignored
                _set_handler(number, self._handler)
        _signal.signal, _signal.getsignal = self._signal, self._getsignal
        stand_in = functools.wraps(_exit)(lambda status: self._on_exit(status))
        for home in ("os", _exit.__module__):  # pickle looks for it in `posix` or `nt`
            vars(sys.modules[home])["_exit"] = stand_in
        if sys.platform != "win32":
            os.register_at_fork(
                before=self._before_fork,
                after_in_parent=self._after_fork,
                after_in_child=self._after_fork_in_child,
            )

    def stop_listening(self) -> None:
        self._is_listening = False
        for number in SIGNALS:
            if _get_handler(number) is self._handler:
                _set_handler(number, _signal.SIG_DFL)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self._on_stop(Stop(status=128 + number, signal_number=number))

    def _on_exit(self, status: int) -> NoReturn:
        if self._is_listening and get_ident() == self._main_thread:
            self._on_stop(Stop(operator.index(status)))
        _exit(status)

    def _signal(self, number: int, handler: Any, /) -> Any:
        if self._is_listening and number in SIGNALS and handler is _signal.SIG_DFL:
            handler = self._handler
        return self._as_script_sees(_set_handler(number, handler))

    def _getsignal(self, number: int, /) -> Any:
        return self._as_script_sees(_get_handler(number))

    def _as_script_sees(self, handler: Any) -> Any:
        return _signal.SIG_DFL if handler is self._handler else handler

    def _before_fork(self) -> None:
        # Python forgets any signal that a new child has caught but not yet handled. A child that
        # is terminated at once would live on, so the signals wait until it has the default action.
        self._forking.blocked = _signal.pthread_sigmask(_signal.SIG_BLOCK, SIGNALS)

    def _after_fork(self) -> None:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, self._forking.blocked)

    def _after_fork_in_child(self) -> None:
        self.stop_listening()
        self._after_fork()
