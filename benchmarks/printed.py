"""Runs a notebook, and reads the figures that its cells print."""

import re
import tempfile

import nbformat
from nbclient import NotebookClient

from labkit.shipped import NOTEBOOKS

SECONDS_IN = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
DURATION = re.compile(r"(\d[\d,]*\.?\d*) (s|ms|µs|ns)\b")
NUMBER = re.compile(r"\d+\.?\d*")


class Cell:
    """What one cell printed."""

    def __init__(self, text: str) -> None:
        self._lines = [line.strip() for line in text.splitlines()]

    def times(self, label: str) -> list[float]:
        """The times, in seconds, on the first line that starts with the label and has any."""
        lines = (line for line in self._lines if line.startswith(label))
        found = next(times for line in lines if (times := DURATION.findall(line)))
        return [float(number.replace(",", "")) * SECONDS_IN[unit] for number, unit in found]

    def time(self, label: str) -> float:
        return self.times(label)[0]

    def ratio(self, label: str, other: str) -> float:
        return self.time(label) / self.time(other)

    def number(self, label: str) -> float:
        """The first number after the label."""
        line = next(line for line in self._lines if label in line)
        return float(NUMBER.findall(line.partition(label)[2])[0])


class Lesson:
    """A notebook that has just been run, without its exercises."""

    def __init__(self, name: str) -> None:
        notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
        notebook.cells = [cell for cell in notebook.cells if ".attempt(" not in cell.source]
        with tempfile.TemporaryDirectory() as folder:
            NotebookClient(notebook, coalesce_streams=True).execute(cwd=folder)
        self._cells = [cell for cell in notebook.cells if cell.cell_type == "code"]

    def cell(self, containing: str) -> Cell:
        outputs = next(cell.outputs for cell in self._cells if containing in cell.source)
        texts = (out.get("text") or out.get("data", {}).get("text/plain", "") for out in outputs)
        return Cell("\n".join(texts))
