"""Leaves the script's frames without running any more of their code.

A report exists only once the measured call has returned, and only an exception can make it return
early. But a process that is killed runs no `finally`, `except` or `__exit__`. So a trace function
raises the exception again at the first instruction of each such block, until none is left.
"""

import sys
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn


class Abandoned(BaseException):
    """The script's process would have ended here."""


def unwind_to(last: FrameType) -> NoReturn:
    """Raise `Abandoned`, in such a way that no frame before `last` can handle it."""
    _Unwinding(last).start()


class _Unwinding:
    def __init__(self, last: FrameType) -> None:
        self._last = last
        self._instruments = sys.gettrace()
        self._frames: list[FrameType] = []  # kept, so that none of their variables is finalized
        self._is_over = False

    def start(self) -> NoReturn:
        # A generator or a `__del__` that is cut short would complain through this hook.
        sys.unraisablehook = id
        sys.settrace(None)
        frame = sys._getframe().f_back
        while frame is not None and frame is not self._last:
            self._frames.append(frame)
            frame = frame.f_back
        for frame in self._frames:
            _report_return(frame)
        self._last.f_trace = self._finish
        for frame in self._frames:
            self.arm(frame)
        raise Abandoned

    def arm(self, frame: FrameType) -> None:
        if not self._is_over:
            frame.f_trace_opcodes = True  # a handler may be on the same line as what it guards
            if not isinstance(frame.f_trace, _Tripwire):
                frame.f_trace = _Tripwire(self, frame)
            sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_globals is not globals():
            self._frames.append(frame)
            self.arm(frame)
            raise Abandoned

    def _finish(self, frame: FrameType, event: str, argument: Any) -> None:
        self._is_over = True
        frame.f_trace = None
        sys.settrace(self._instruments)


def _report_return(frame: FrameType) -> None:
    """Tell the instruments what Python would, so that the line that was stopped gets its time."""
    if frame.f_trace is not None:
        with suppress(Exception):  # the signal may have caught them in the middle of a step
            frame.f_trace(frame, "return", None)


class _Tripwire:
    """The trace function of one frame."""

    def __init__(self, unwinding: _Unwinding, frame: FrameType) -> None:
        self._unwinding, self._frame = unwinding, frame

    def __call__(self, frame: FrameType, event: str, argument: Any) -> None:
        if event in ("line", "opcode"):
            del self  # or the traceback would keep this object alive
            raise Abandoned

    def __del__(self) -> None:
        # When a trace function raises, Python turns tracing off and then drops that function.
        # This is therefore the one chance to turn it on again before the next handler starts.
        self._unwinding.arm(self._frame)
