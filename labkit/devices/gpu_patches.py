"""What the hooks on real CuPy share: changes that can be undone, and reporting."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from .activity import state, unheard

Function = Callable[..., Any]


class Patches(ExitStack):
    def put(self, owner: Any, name: str, value: Any) -> None:
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, wrapper: Function) -> None:
        """`wrapper` is called with the original function, and then the arguments."""
        original = getattr(owner, name)
        self.put(owner, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))


class Reported(threading.local):
    events = 0
    muted = False


reported = Reported()


def report(kind: int, name: str, size: int = 0, guess: bool = False) -> None:
    if not reported.muted:
        reported.events += 1
        if state.listener:
            state.listener.event("gpu", kind, name, size, guess=guess)
        elif state.measurement is None:
            unheard.events += 1


def muted(original: Function, *args: Any, **kwargs: Any) -> Any:
    before, reported.muted = reported.muted, True
    try:
        return original(*args, **kwargs)
    finally:
        reported.muted = before


def device_bytes(*values: Any) -> int:
    return sum(v.nbytes for v in values if hasattr(type(v), "__cuda_array_interface__"))
