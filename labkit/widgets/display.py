"""Putting a panel in a cell's output, and taking it down when the cell runs again."""

import functools
from typing import Any, NamedTuple

from IPython import get_ipython
from IPython.display import display

from . import kernel
from .panel import Panel
from .state import LabState

# Not every front end says which cell is running, so the oldest panels go in any case.
MOST_PANELS = 24
WIDGET = "application/vnd.jupyter.widget-view+json"
NO_CONTROLS = "This lab's controls need a running kernel. Run the cell again to get them."


class Shown(NamedTuple):
    panel: Panel
    cell: str | None
    execution: int


_panels: list[Shown] = []


def show(lab: LabState) -> None:
    """Two outputs: the controls, which die with the kernel, and the result, which lasts."""
    shell: Any = get_ipython()
    if getattr(shell, "kernel", None) is None:  # a terminal
        print(lab)
        return
    panel = Panel(lab, on_start=_connect(shell).listen)
    _register(Shown(panel, kernel.current_cell(), shell.execution_count))
    view = {"version_major": 2, "version_minor": 0, "model_id": panel.box.model_id}
    display({WIDGET: view, "text/plain": NO_CONTROLS}, raw=True)
    panel.output.display()
    panel.run_in_cell()
    if panel.was_interrupted:
        kernel.end_cell_as_interrupted(shell)


@functools.cache
def _connect(shell: Any) -> kernel.EarlyClicks:
    """Once for each kernel, so that Stop and the interrupt reach a run wherever it is."""

    def running() -> list[Panel]:
        return [shown.panel for shown in _panels if shown.panel.is_running]

    def on_interrupt() -> None:
        for panel in running():
            panel.hear_interrupt()

    def on_click(button: str) -> None:
        for panel in running():
            panel.hear_early(button)

    kernel.keep_requests_from_being_lost(shell.kernel)
    kernel.call_on_interrupt(shell, on_interrupt)
    return kernel.EarlyClicks(shell.kernel, on_click, is_wanted=lambda: bool(running()))


def _register(new: Shown) -> None:
    in_same_cell = [old for old in _panels if new.cell is not None and old.cell == new.cell]
    stale = [old for old in in_same_cell if old.execution != new.execution]
    if not stale and len(_panels) >= MOST_PANELS:
        stale = _panels[:1]
    for old in stale:
        _panels.remove(old)
        old.panel.close()
    _panels.append(new)
