"""Runs the user's functions with observers in them, for their types and their steps."""

import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import getattr_static, unwrap
from time import perf_counter_ns
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType
from typing import Any

import numpy as np

from ...devices.cpu import allocator
from ...source.scope import Scope, entry_code
from ...source.swap import functions_of, inner_codes, swapped
from ..data import Operand
from ..running.call import Call, Outcome
from .observers import Input, Observatory
from .operands import operands_by_line
from .recording import observer_for
from .rewrite import COMPREHENSIONS, Rewriter
from .steps import Flow, Step
from .wrapping import Expression

COMPILERS = ("numba.core", "torch._dynamo")
NATIVE = (BuiltinFunctionType, np.ufunc, type(np.sum))


class Watcher:
    """Watches the code that is known to run and, if it `follows_calls`, whatever that calls."""

    def __init__(
        self,
        call: Call,
        codes: list[CodeType],
        functions: list[FunctionType],
        observer: Callable[[Expression, Observatory], Input] = observer_for,
        follows_calls: bool = False,
    ) -> None:
        self._call, self._scope = call, Scope(entry_code(call.function))
        self.shared = Observatory(Flow(self._scope))
        self._follows_calls = follows_calls
        known = {id(code): code for code in codes}
        self._rewriter = Rewriter(
            lambda expression: observer(expression, self.shared), lambda code: id(code) in known
        )
        self._functions = functions
        self._twins: dict[int, tuple[CodeType, CodeType | None]] = {}
        self._ready = 0
        self._swaps, self._may_swap = ExitStack(), True
        self._classes: dict[int, type] = {}
        self.steps: tuple[Step, ...] = ()
        self.met_late: list[CodeType] = []  # these had already begun to run
        for function in self._functions:
            self._twin(function.__code__)

    @contextmanager
    def watching(self) -> Iterator[None]:
        shared = self.shared
        with allocator.counting() as shared.ledger, ExitStack() as undo, self._swaps:
            undo.callback(self._stop)
            shared.thread = threading.get_ident()
            self._swap(self._functions)
            if self._follows_calls:
                shared.stand_in, shared.on_function = self._stand_in, self._prepare
            yield

    def finish(self, outcome: Outcome) -> None:
        function = self._call.function
        is_program = any(code.co_name == "<module>" for code in entry_code(function))
        namespace = unwrap(function).__globals__ if is_program else None
        for operation in self.shared.operations:
            operation.settle()
        self.steps = self.shared.flow.finish([outcome, function, namespace])

    def operands(self) -> dict[tuple[str, int], tuple[Operand, ...]]:
        return operands_by_line(self.shared.typed, {a.dtype for a in self._call.arguments.arrays})

    def packages_seen(self) -> set[str]:
        """Of the values that are no arrays."""
        return {site.package for site in self.shared.sites}

    def original(self, code: CodeType) -> CodeType:
        return self._rewriter.originals.get(id(code), code)

    def cannot_watch(self, code: CodeType) -> bool:
        return self._rewriter.observed(code) is None

    def meet(self, frame: FrameType, is_own: bool) -> None:
        """Told of code that starts for the first time. If it is plain, the next call is watched."""
        code = frame.f_code
        if not is_own:
            if str(frame.f_globals.get("__name__")).startswith(COMPILERS) and self._follows_calls:
                self._swaps.close()  # it is about to read some function's bytecode
                self._may_swap = False
        elif self.original(code) is code and self._twin(code):
            self.met_late.append(code)
            self._swap(functions_of([code]))

    def _twin(self, code: CodeType) -> CodeType | None:
        if id(code) not in self._twins:
            started = perf_counter_ns()
            self._twins[id(code)] = (
                code,
                self._rewriter.observed(code) if code in self._scope else None,
            )
            for operation in self.shared.operations[self._ready :]:
                operation.begin(self._call.wants_steps)
            self._ready = len(self.shared.operations)
            self.shared.excuse(perf_counter_ns() - started)
        return self._twins[id(code)][1]

    def _swap(self, functions: list[FunctionType]) -> None:
        if self._may_swap and self.shared.thread == threading.get_ident():
            twins = {id(f.__code__): self._twin(f.__code__) or f.__code__ for f in functions}
            self._swaps.enter_context(swapped(functions, twins))

    def _stand_in(self, callee: Any) -> Any:
        """An observed copy. The function itself stays as it is, for whoever compiles it."""
        kind = type(callee)
        if kind is FunctionType:
            twin = (
                self._twin(callee.__code__) if self.shared.thread == threading.get_ident() else None
            )
            if twin is None or twin is callee.__code__:
                return callee
            copy = FunctionType(
                twin, callee.__globals__, callee.__name__, callee.__defaults__, callee.__closure__
            )
            copy.__kwdefaults__, copy.__qualname__ = callee.__kwdefaults__, callee.__qualname__
            return copy
        if kind is MethodType:
            copy = self._stand_in(callee.__func__)
            return callee if copy is callee.__func__ else MethodType(copy, callee.__self__)
        if kind not in NATIVE:
            self._prepare(callee)
        return callee

    def _prepare(self, value: Any) -> None:
        """Swap the functions that Python or a library will call for this value."""
        kind = value if issubclass(type(value), type) else type(value)
        members = [getattr_static(value, "__wrapped__", value)]
        if id(kind) not in self._classes:
            self._classes[id(kind)] = kind
            members += [member for base in kind.__mro__ for member in vars(base).values()]
        found = (member.fget if type(member) is property else member for member in members)
        functions = [f for f in found if type(f) is FunctionType and f.__code__ in self._scope]
        if not type(value).__module__.startswith(COMPILERS):
            self._swap([f for f in functions if self.original(f.__code__) is f.__code__])

    def _stop(self) -> None:
        """A function that was defined during the run may outlive it, and gets its own code back."""
        self.shared.thread, self.shared.stand_in = 0, None
        self.shared.on_function = lambda function: None
        self.shared.excuse = lambda nanoseconds: None
        twins = [twin for _, twin in self._twins.values() if twin]
        inner = [code for twin in twins for code in _observed_within(twin, self.original)]
        for function in functions_of(code for code in inner if code.co_name not in COMPREHENSIONS):
            function.__code__ = self.original(function.__code__)


def came_from_a_compiler(error: Exception) -> bool:
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(str(frame.f_globals.get("__name__")).startswith(COMPILERS) for frame in frames)


def _observed_within(
    code: CodeType, original: Callable[[CodeType], CodeType]
) -> Iterable[CodeType]:
    for inner in inner_codes(code):
        if original(inner) is not inner:
            yield from (inner, *_observed_within(inner, original))
