"""What Python does between a script's last line and its `atexit` handlers."""

import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

from ...source.scope import is_machinery

_display = sys.__excepthook__


def flush(*streams: Any) -> None:
    """A stream may be None, closed or broken. Python complains of that when it exits."""
    for stream in streams:
        with suppress(Exception):
            stream.flush()


def announce(error: BaseException | None) -> int:
    """Show what ended the script, and return its exit status."""
    flush(getattr(sys, "stderr", None), getattr(sys, "stdout", None))
    if error is None:
        return 0
    if isinstance(error, SystemExit):
        return _status_of(error)
    _drop_own_frames(error)
    details = (type(error), error, error.__traceback__)
    sys.last_type, sys.last_value, sys.last_traceback = details
    if sys.version_info >= (3, 12):
        sys.last_exc = error
    if not hasattr(sys, "excepthook"):
        _say("sys.excepthook is missing")
        _display(*details)
        return 1
    try:
        sys.excepthook(*details)
    except SystemExit as request:
        return _status_of(request)
    except BaseException as failure:
        _say("Error in sys.excepthook:")
        _show(failure)
        _say("\nOriginal exception was:")
        _show(error)
    return 1


def wait_for_threads() -> None:
    """This is Python's own step, which also shuts down the pools of `concurrent.futures`."""
    threading: Any = sys.modules.get("threading")
    if not hasattr(threading, "_shutdown"):
        return
    # If the wait is interrupted, Python must not begin it again when the process exits.
    shutdown, threading._shutdown = threading._shutdown, lambda: None
    try:
        shutdown()
    except BaseException as error:
        _say("Exception ignored on threading shutdown:")
        _show(error)


def exit_as_interrupted(interrupt: BaseException) -> NoReturn:
    """Python answers an unhandled interrupt by shutting down, and then dying of the signal.

    That is how a shell knows to leave a loop. The traceback has been shown, so it is not repeated.
    """
    hook = getattr(sys, "excepthook", _display)
    sys.excepthook = lambda *details: setattr(sys, "excepthook", hook)
    raise interrupt


def _status_of(request: SystemExit) -> int:
    if request.code is None:
        return 0
    if isinstance(request.code, int):
        return request.code
    _say(request.code)
    return 1


def _say(message: object) -> None:
    stream = getattr(sys, "stderr", None)
    with suppress(Exception):
        if stream is None:
            os.write(2, f"{message!s}\n".encode(errors="backslashreplace"))
        else:
            print(message, file=stream)


def _show(error: BaseException) -> None:
    _drop_own_frames(error)
    _display(type(error), error, error.__traceback__)


def _drop_own_frames(error: BaseException) -> None:
    frames = error.__traceback__
    while frames and is_machinery(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    error.__traceback__ = frames
