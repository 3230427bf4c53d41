"""A lab's latest result, as an ordinary output that the notebook saves and exports."""

import secrets
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from markupsafe import Markup

from ..views import html
from ..views.units import printable
from . import kernel

REMINDER = "If this lab's controls are missing or do not respond, run the cell again."


class ResultOutput:
    def __init__(self) -> None:
        self.html = ""
        self.text = "This lab has no result yet. Run the cell again to get one."
        # A page that has been reloaded can no longer update its outputs, though its widgets
        # still work (IPython issue 12215). There the result appears in this widget instead.
        self.copy = widgets.HTML(layout={"width": "auto", "margin": "0"})
        self._name = secrets.token_hex(6)
        self.controls_class = f"lk-controls-{self._name}"
        self._updates = 0
        self._handle: Any = None
        self._first_page: str | None = None
        self._needs_copy = False

    def display(self) -> None:
        self._first_page = kernel.current_page()
        self._handle = display(self._bundle(), raw=True, display_id=True)

    def note_the_page(self) -> None:
        """Called on a click. Whether Colab updates an output after its cell has ended is not
        documented, so it always gets the copy, which stays hidden if it is not needed."""
        is_another_page = kernel.current_page() != self._first_page
        self._needs_copy |= is_another_page or not kernel.threads_reach_the_page()

    def show(self, markup: str, text: str) -> None:
        self.html, self.text = markup, "\n".join(map(printable, text.splitlines()))
        self._updates += 1
        if self._handle is not None:
            self._handle.update(self._bundle(), raw=True)
        if self._needs_copy:
            self.copy.value = self._rendered("lab_copy")

    def _bundle(self) -> dict[str, str]:
        return {"text/html": self._rendered("lab_output"), "text/plain": self.text}

    def _rendered(self, template: str) -> str:
        body = Markup(self.html)
        return html.render(
            template, panel=self._name, update=self._updates, reminder=REMINDER, body=body
        )
