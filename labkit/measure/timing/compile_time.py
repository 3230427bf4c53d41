"""How much of a call went on compiling, or on loading what was compiled before."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from ...devices.activity import state
from ..running.call import Call


@dataclass
class CompileTime:
    seconds: float = 0.0


@contextmanager
def compile_time(call: Call) -> Iterator[CompileTime]:
    """Times the compiling of labkit's CUDA kernels and, if it is already imported, by Numba."""
    spent = CompileTime()
    starts: list[float] = []
    thread = threading.get_ident()

    def tell(starting: bool) -> None:
        if threading.get_ident() != thread:
            return
        if starting:
            if not starts:
                call.say("compiling, which is needed only once")
            starts.append(perf_counter())
        elif starts:
            start = starts.pop()
            if not starts:  # one compilation may start another
                spent.seconds += perf_counter() - start

    with ExitStack() as stack:
        stack.callback(setattr, state, "on_compile", state.on_compile)
        state.on_compile = tell
        events: Any = sys.modules.get("numba.core.event")
        if events is not None:
            methods = {"on_start": lambda *_: tell(True), "on_end": lambda *_: tell(False)}
            listener = type("Listener", (events.Listener,), methods)()
            stack.enter_context(events.install_listener("numba:compiler_lock", listener))
        yield spent
