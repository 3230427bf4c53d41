"""The order of events in a run, from the script's first line to the end of the process.

1. Inside the measurement, the script runs, its error is shown, and its threads finish.
2. With labkit's modules and settings back in place, the report is made and saved.
3. With the script's back in place, Python shuts down as usual. The last `atexit` handler prints
   the report, which therefore follows the script's own output.

A stop, such as SIGTERM, cuts the first step short and leaves out the shutdown.
"""

import atexit
import functools
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack, suppress
from os import getpid
from types import FrameType

from ... import api
from . import ending
from .imports import Imports
from .modules import is_half_loaded
from .reporting import Reporter
from .script import Script
from .settings import Settings
from .stops import Stop, Stops
from .unwinding import Abandoned, unwind_to


class _ChildHasEnded(BaseException):
    """A forked child has reached the script's end, and only its parent reports."""


class ScriptRun:
    def __init__(
        self, script: Script, function: Callable[[], None], imports: Imports, reporter: Reporter
    ) -> None:
        self._script, self._function = script, function
        self._imports, self._reporter = imports, reporter
        self._settings, self._stops = Settings(), Stops(self._on_stop)
        self._process = getpid()
        self._streams = (sys.stdout, sys.stderr)
        self._making_report = ExitStack()
        self._script_caller: FrameType | None = None  # set only while the script is running
        self._has_started = self._is_reported = False
        self._error: BaseException | None = None
        self._stop: Stop | None = None
        self._status = 0

    def run(self) -> int:
        """Return the exit status. The process must end when this returns."""

        @functools.wraps(self._function)  # so that the instruments find the script's code
        def measured() -> None:
            self._run_script()

        measured.__name__ = os.path.basename(os.path.abspath(self._script.argv[0]))
        try:
            with self._making_report:
                self._measure_and_save(measured)
        finally:
            self._is_reported = True
            if self._stop is not None:
                self._report_and_stop(self._stop)
        if isinstance(self._error, KeyboardInterrupt) and self._status == 1:
            ending.exit_as_interrupted(self._error)
        return self._status

    def _measure_and_save(self, measured: Callable[[], None]) -> None:
        try:
            succeeded = self._reporter.prepare(api.profile(measured, once=True))
        except _ChildHasEnded:
            return
        except Exception:
            if not self._has_started:
                raise
            self._reporter.add(f"labkit could not make its report.\n{traceback.format_exc()}")
            succeeded = False
        if not succeeded:
            self._status = self._status or 1

    def _run_script(self) -> None:
        atexit.register(self._at_exit)  # before any of the script's, so it runs after them
        self._script.become_main()
        self._settings.hand_over_to_script()
        self._imports.hand_over_to_script()
        self._stops.listen()
        self._has_started = True
        try:
            self._script_caller = sys._getframe()
            if self._stop is None:
                self._run_to_its_end()
            self._script_caller = None
        except Abandoned as abandoned:
            self._error = abandoned  # its traceback keeps the script's variables from being freed
            _forget_half_loaded_modules()
        finally:
            self._script_caller = None
            self._making_report.enter_context(self._settings.for_labkit())
            self._making_report.enter_context(self._imports.for_labkit())
        if getpid() != self._process:
            raise _ChildHasEnded

    def _run_to_its_end(self) -> None:
        error = None
        try:
            self._function()
        except BaseException as raised:  # a script that fails or is interrupted gets its report too
            error = raised
        self._status = ending.announce(error)
        if isinstance(error, KeyboardInterrupt):
            self._error = error
        del error  # after `sys.exit`, Python frees the variables of the script's functions here
        ending.wait_for_threads()

    def _on_stop(self, stop: Stop) -> None:
        if self._stop is not None:
            return  # `timeout`, for one, sends its signal twice
        self._stop = stop
        stop.set_deadline()
        if self._is_reported:
            self._report_and_stop(stop)
        if self._script_caller is not None:
            _discard_further_output()
            unwind_to(self._script_caller)

    def _report_and_stop(self, stop: Stop) -> None:
        try:
            self._reporter.show()
        finally:
            stop.carry_out()

    def _at_exit(self) -> None:
        if getpid() == self._process:
            ending.flush(*self._streams)
            self._reporter.show()
        self._stops.stop_listening()


def _discard_further_output() -> None:
    """The script's other threads run on while the report is made, though they should be dead."""
    with suppress(OSError):
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)


def _forget_half_loaded_modules() -> None:
    """An import that was abandoned did not get to clean up after itself."""
    for name, module in sys.modules.copy().items():
        if is_half_loaded(module):
            del sys.modules[name]
