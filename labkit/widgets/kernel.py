"""What the labs need from ipykernel beyond its public interface, each with its reason."""

import contextvars
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, cast

from IPython import get_ipython

NO_SOCKET = -1
SECONDS_BETWEEN_POLLS = 0.2
# While either of these functions is running, the kernel is not using its own shell socket.
KERNEL_WAITS_IN = ("run_code", "comm_msg")


def threads_reach_the_page() -> bool:
    """Colab is reported to drop what a thread sends (googlecolab/colabtools issue 3373)."""
    return "google.colab" not in sys.modules


def start_thread(work: Callable[[], None]) -> threading.Thread:
    """ipykernel 7.0 keeps the current request in a context variable. A thread that lacks it
    gets LookupError whenever it updates a widget (ipykernel issue 1450)."""
    context = contextvars.copy_context()
    thread = threading.Thread(target=context.run, args=(work,), name="labkit", daemon=True)
    thread.start()
    return thread


def keep_requests_from_being_lost(kernel: Any) -> None:
    """Before 7.4, ipykernel 7 replies on its socket directly, and not through the stream that reads
    it. A request that arrives during a reply is then never read, nor is any later one (ipykernel
    issue 1554). A lab's busy thread delays the replies, which makes that far more likely."""
    thread = getattr(kernel, "shell_channel_thread", None)
    if thread is not None and hasattr(thread.manager, "_shell_socket"):
        thread.manager._shell_socket = kernel.shell_stream


def current_page() -> str | None:
    """Identifies the page that sent the current request. A reloaded page is a new one."""
    request = getattr(get_ipython(), "parent_header", {})
    return request.get("header", {}).get("session")


def current_cell() -> str | None:
    metadata = getattr(get_ipython(), "parent_header", {}).get("metadata", {})
    return metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")


def end_cell_as_interrupted(shell: Any) -> None:
    """So that the cells queued behind it do not run. Raising would not do: inside a display
    method, IPython 7 prints a traceback and carries on."""
    if result := shell.displayhook.exec_result:
        result.error_in_exec = KeyboardInterrupt()
        shell._last_traceback = []  # or the reply would carry that of some earlier error


def in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def call_on_interrupt(shell: Any, stop: Callable[[], None]) -> None:
    """The kernel's interrupt reaches only the main thread, where a cell may catch it. Python can
    also write each signal's number to a socket, so a thread of ours hears it from there."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def read_signals() -> None:
        while number := reader.recv(1):
            if number[0] == signal.SIGINT:
                stop()

    def ask_for_signals(*_: Any) -> None:
        """Python has one such socket. Another library that is using it keeps it."""
        if in_main_thread():
            previous = signal.set_wakeup_fd(writer.fileno())
            if previous not in (NO_SOCKET, writer.fileno()):
                signal.set_wakeup_fd(previous)

    threading.Thread(target=read_signals, name="labkit interrupts", daemon=True).start()
    ask_for_signals()
    shell.events.register("pre_run_cell", ask_for_signals)  # an earlier cell may have unset it
    # An idle kernel ignores the signal: it installs this handler after each request.
    if getattr(shell.kernel, "saved_sigint_handler", None) == signal.SIG_IGN:
        shell.kernel.saved_sigint_handler = lambda _number, _frame: stop()


class EarlyClicks:
    """Hears a button's click while the kernel is busy, when its callback would have to wait.

    It only looks at each message on its way in. The kernel still handles it as usual, later.
    """

    def __init__(
        self, kernel: Any, on_click: Callable[[str], None], is_wanted: Callable[[], bool]
    ) -> None:
        """`on_click` gets the button's model id."""
        self._kernel, self._on_click, self._is_wanted = kernel, on_click, is_wanted
        self._clicked: list[str] = []
        # ipykernel 7 reads its socket on a thread. Version 6 reads it only between requests.
        self._has_reader = getattr(kernel, "shell_channel_thread", None) is not None
        self._stream = cast(Any, getattr(kernel, "shell_stream", None))
        self._handle: Any = getattr(self._stream, "_recv_callback", None)
        if self._handle is not None:
            self._stream._recv_callback = self._receive

    def listen(self) -> None:
        """On ipykernel 6, read the socket from a timer for as long as clicks are wanted."""
        if self._handle is None or self._has_reader or not in_main_thread():
            return
        if sys.platform != "win32" and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL:
            signal.signal(signal.SIGALRM, self._poll)
            signal.setitimer(signal.ITIMER_REAL, SECONDS_BETWEEN_POLLS, SECONDS_BETWEEN_POLLS)

    def _receive(self, frames: list[Any]) -> Any:
        if self._is_wanted() and (button := self._button_clicked_in(frames)):
            if self._has_reader:
                self._on_click(button)
            else:  # acting on it may raise here, in the main thread, and lose the message
                self._clicked.append(button)
        return self._handle(frames)

    def _button_clicked_in(self, frames: list[Any]) -> str | None:
        session = self._kernel.session
        try:
            _, parts = session.feed_identities(frames, copy=False)
            # Without its content, a message is checked but not yet marked as seen.
            message = session.deserialize(parts, content=False, copy=False)
            if message["msg_type"] != "comm_msg":
                return None
            content = session.unpack(message["content"])
            return content["comm_id"] if content["data"]["content"]["event"] == "click" else None
        except (KeyError, TypeError, ValueError):  # it is no click, and is the kernel's business
            return None

    def _poll(self, _number: int, frame: FrameType | None) -> None:
        if sys.platform != "win32" and not self._is_wanted():
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            return
        running = [caller.f_code.co_name for caller, _ in traceback.walk_stack(frame)]
        if "_poll" not in running and any(name in running for name in KERNEL_WAITS_IN):
            import zmq

            self._clicked.clear()  # these came while the kernel was free to handle them
            self._stream.flush(zmq.POLLIN)
            while self._clicked:
                self._on_click(self._clicked.pop(0))
