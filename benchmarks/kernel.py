"""A real Jupyter kernel with a stand-in for the page, for the benchmarks and the tests."""

import queue
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jupyter_client.manager import KernelManager

PATIENCE_SECONDS = 180
WIDGET = "application/vnd.jupyter.widget-view+json"


@dataclass
class Cell:
    """What a page would hold for one execution."""

    outputs: list[dict[str, Any]] = field(default_factory=list)  # MIME bundles, kept up to date
    printed: str = ""
    error: str | None = None  # its name
    traceback: list[str] = field(default_factory=list)
    is_done: bool = False
    has_reply: bool = False


class Kernel:
    def __init__(self, manager: Any) -> None:
        self.manager, self.client = manager, manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(PATIENCE_SECONDS)
        self.widgets: dict[str, dict[str, Any]] = {}  # each one's state, by its model id
        self.stray = Cell()  # what came from no cell, as from a button's callback
        self.has_timed_out = False
        self._cells: dict[str, Cell] = {}
        self._displays: dict[str, dict[str, Any]] = {}

    def start(self, code: str, cell_id: str | None = None, stop_on_error: bool = False) -> Cell:
        content = {"code": code, "silent": False, "stop_on_error": stop_on_error}
        request = self.client.session.msg("execute_request", content, metadata={"cellId": cell_id})
        self.client.shell_channel.send(request)
        return self._cells.setdefault(request["msg_id"], Cell())

    def run(self, code: str, cell_id: str | None = None) -> Cell:
        cell = self.start(code, cell_id)
        # ipykernel 7.0 can lose a request that arrives while it is still sending a reply.
        self.wait_until(lambda: cell.is_done and cell.has_reply)
        return cell

    def controls(self, cell: Cell) -> dict[str, str]:
        """The model id of each widget in a cell's lab, by its description."""
        self.wait_until(lambda: bool(cell.outputs))
        ids = [cell.outputs[0][WIDGET]["model_id"]]
        for model in ids:
            children = self.widgets[model].get("children", [])
            ids += [child.removeprefix("IPY_MODEL_") for child in children]
        states = {model: self.widgets[model] for model in ids}
        return {
            "status"
            if "lk-status" in str(state.get("value"))
            else state.get("description", ""): model
            for model, state in states.items()
        }

    def click(self, button: str) -> None:
        self._tell(button, {"method": "custom", "content": {"event": "click"}})

    def change(self, widget: str, **state: Any) -> None:
        self._tell(widget, {"method": "update", "state": state, "buffer_paths": []})

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                self.has_timed_out = True
                raise TimeoutError(f"The kernel never got there. Outside any cell: {self.stray}")
            with suppress(queue.Empty):
                self._take(self.client.get_shell_msg(timeout=0))
            with suppress(queue.Empty):
                self._take(self.client.get_iopub_msg(timeout=0.02))

    def _tell(self, widget: str, data: dict[str, Any]) -> None:
        message = self.client.session.msg("comm_msg", {"comm_id": widget, "data": data})
        self.client.shell_channel.send(message)

    def _take(self, message: dict[str, Any]) -> None:
        kind, content = message["msg_type"], message["content"]
        cell = self._cells.get(message["parent_header"].get("msg_id"), self.stray)
        display_id = content.get("transient", {}).get("display_id")
        if kind in ("comm_open", "comm_msg"):
            self.widgets.setdefault(content["comm_id"], {}).update(content["data"].get("state", {}))
        elif kind == "comm_close":
            self.widgets.pop(content["comm_id"], None)
        elif kind in ("display_data", "execute_result") and content["data"]:
            cell.outputs.append(content["data"])
            self._displays[display_id] = content["data"]
        elif kind == "update_display_data":
            self._displays[display_id].update(content["data"])
        elif kind == "stream":
            cell.printed += content["text"]
        elif kind == "error":
            cell.error, cell.traceback = content["ename"], content["traceback"]
        elif kind == "execute_reply":
            cell.has_reply = True
        elif content.get("execution_state") == "idle":
            cell.is_done = True


@contextmanager
def kernel(folder: Path | None = None) -> Iterator[Kernel]:
    manager: Any = KernelManager()
    manager.kernel_spec.argv[0] = sys.executable
    manager.start_kernel(cwd=folder)
    try:
        yield (started := Kernel(manager))
        started.client.stop_channels()
    finally:
        manager.shutdown_kernel(now=True)
