"""A lab on the page: its controls, Run and Stop, progress, and the result or the error."""

import threading
import time
import traceback
from collections.abc import Callable
from html import escape

import ipywidgets as widgets

from ..measure.running.session import Session, Stopped
from ..source import cells
from ..source.scope import is_machinery
from ..views import html
from . import kernel
from .controls import WRAP, Controls, close
from .output import ResultOutput
from .result import LabResult
from .state import LabState

SECONDS_BETWEEN_UPDATES = 0.15
SPINNER = '<progress style="width:70px;vertical-align:middle;margin-right:8px"></progress>'
CHANGED = "The settings have changed: press Run."


class Panel:
    def __init__(self, lab: LabState, on_start: Callable[[], None] = lambda: None) -> None:
        self.lab = lab
        self.worker: threading.Thread | None = None
        self.was_interrupted = False  # by the kernel's interrupt, and not by Stop
        self._on_start = on_start
        self._session: Session | None = None
        self._shown: LabResult | None = None
        self._busy = threading.Lock()
        self._is_in_main_thread = False
        self._clicks_to_ignore = 0
        self._last_update = 0.0
        self.status = widgets.HTML(layout={"margin": "0 0 0 8px"})
        self.controls = Controls(lab._experiments, lab._settings, self._changed)
        self.run_button = widgets.Button(description="Run", button_style="primary", icon="play")
        self.stop_button = widgets.Button(description="Stop", icon="stop", disabled=True)
        self.run_button.on_click(lambda _: self.run_on_click())
        self.stop_button.on_click(lambda _: self.stop())
        self.output = ResultOutput()
        self.box = widgets.VBox(
            [
                widgets.HBox(self.controls.menus, layout=WRAP),
                self.controls.versions,
                widgets.HBox([self.run_button, self.stop_button, self.status], layout=WRAP),
                self.output.copy,
            ]
        )
        self.box.add_class(self.output.controls_class)
        self._say("")

    @property
    def is_running(self) -> bool:
        return self._session is not None

    def run_in_cell(self) -> None:
        """The first run belongs to its cell, so that later cells wait for it."""
        if self.lab._result is not None:
            self._show(self.lab._result)
        elif self._begin(blocks_the_kernel=True):
            self._work()

    def run_on_click(self) -> None:
        """In a thread where that works, so that the learner can go on using the notebook."""
        if self._clicks_to_ignore:
            self._clicks_to_ignore -= 1
            return
        if not self.is_running and len(self.controls.settings().versions) < 2:
            self._say("Tick at least two versions to compare.")
            return
        in_thread = kernel.threads_reach_the_page()
        self.output.note_the_page()
        if not self._begin(blocks_the_kernel=not in_thread):
            return
        if in_thread:
            self.worker = kernel.start_thread(self._work)
        else:
            self._work()

    def hear_early(self, button: str) -> None:
        """A click that was made during this run, and whose callback may be a long time coming."""
        if button == self.stop_button.model_id:
            self.stop()
        elif button == self.run_button.model_id:
            self._clicks_to_ignore += 1  # or a double click would start a second run

    def hear_interrupt(self) -> None:
        """A run in the main thread gets the kernel's interrupt by itself."""
        if not self._is_in_main_thread:
            self.stop()

    def stop(self) -> None:
        if session := self._session:
            session.stop()

    def close(self) -> None:
        self.stop()
        close(self.box)

    def _begin(self, blocks_the_kernel: bool) -> bool:
        if not self._busy.acquire(blocking=False):
            return False
        self.was_interrupted = False
        self._is_in_main_thread = blocks_the_kernel and kernel.in_main_thread()
        self._session = Session(self._progress)
        self.run_button.disabled, self.stop_button.disabled = True, False
        self._say("Starting", busy=True)
        self._on_start()
        return True

    def _work(self) -> None:
        assert self._session is not None
        ending = ""
        try:
            settings = self.controls.settings()
            self.lab._run(settings, self._session, self._show)
            if settings != self.controls.settings():
                ending = CHANGED
        except KeyboardInterrupt as interrupt:
            ending, self.was_interrupted = "Stopped.", not isinstance(interrupt, Stopped)
        except (Exception, SystemExit) as error:
            self._fail(error)
        finally:
            self._session = None
            self.stop_button.disabled = True
            self._say(ending)
            self._busy.release()
            self.run_button.disabled = False

    def _show(self, result: LabResult) -> None:
        self._shown = result
        self.output.show(result.to_html(), repr(result))

    def _fail(self, error: BaseException) -> None:
        """The last result stays, under the error."""
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if not is_machinery(frame.filename)]
        places = [f"{cells.place(f.filename, f.lineno or 0)}, in {f.name}: {f.line}" for f in own]
        summary = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", [])])
        markup, text = html.error_html(summary, places, self._shown is not None), summary
        if self._shown is not None:
            markup += self._shown.to_html()
            text += f"\n\nThe last result:\n{self._shown!r}"
        self.output.show(markup, text)

    def _changed(self) -> None:
        if not self.is_running:
            self._say(CHANGED)

    def _progress(self, message: str) -> None:
        if time.monotonic() - self._last_update > SECONDS_BETWEEN_UPDATES:
            self._last_update = time.monotonic()
            self._say(message, busy=True)

    def _say(self, message: str, busy: bool = False) -> None:
        spinner = SPINNER if busy else ""
        self.status.value = f'<span class="lk-status">{spinner}{escape(message)}</span>'
