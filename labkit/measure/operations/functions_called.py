"""Finds out cheaply which of the user's functions a call runs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

from ...source.scope import Scope

# It stops looking once this many calls have brought no new function.
PATIENCE = 20_000


class FunctionsCalled:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._seen: dict[int, CodeType] = {}
        self._calls_left = PATIENCE

    @property
    def codes(self) -> tuple[CodeType, ...]:
        return tuple(code for code in self._seen.values() if code in self._scope)

    @contextmanager
    def attached(self) -> Iterator[None]:
        """For Call.run, which puts back the tracer that was there before."""
        sys.settrace(self._on_call)
        yield

    def _on_call(self, frame: FrameType, _event: str, _arg: Any) -> None:
        self._calls_left -= 1
        if id(frame.f_code) not in self._seen:
            self._seen[id(frame.f_code)], self._calls_left = frame.f_code, PATIENCE
        elif self._calls_left <= 0:
            sys.settrace(None)
