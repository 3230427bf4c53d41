"""The observer of an operation, which records it as a step."""

import ast
from threading import get_ident
from time import perf_counter_ns
from typing import Any

from ...devices.cpu.allocator import BYTES
from .callees import name_of_operator
from .observers import FEW_ELEMENTS, LONGEST_GAP, NAPS_FROM, Callee, Input, Observatory, Owner, Part
from .operands import shortened
from .steps import Step
from .values import NOTHING, Value, describe
from .wrapping import Expression

# After this many hits, an operation on few elements is looked at only now and then.
ALWAYS_SEEN = 24
MOST_VARIANTS = 12
NEVER = 2**60


class Operation(Input):
    def __init__(self, expression: Expression, shared: Observatory) -> None:
        super().__init__(expression, shared)
        self._source = expression
        self._name = _name(expression)
        self._text = shortened(expression.subject or expression.name or "")
        self._variants: dict[object, Step] = {}
        self._latest: Step | None = None
        self._recorded = 0
        self._alarm = self._due = 1
        shared.operations.append(self)

    def _inputs(self) -> list[Input]:
        observers = (self._source.callee, *(given for _, given in self._source.inputs))
        return [observer for observer in observers if isinstance(observer, Input)]

    def begin(self, is_recorded: bool) -> None:
        self._alarm = self._due = 1 if is_recorded else NEVER
        if is_recorded:
            self.want(True)

    def want(self, wanted: bool) -> None:
        for observer in self._inputs():
            observer.wanted, observer.user = wanted, self
            observer.wake()

    def see(self, value: Any) -> Any:
        ended = perf_counter_ns() if self.hits + 1 >= self._due else 0
        if type(value) is not self._dull:
            self._look(value)
        self.hits += 1
        if self.hits >= self._alarm:
            self._attend(value, ended)
        if self.wanted:
            self._describe(value)
        elif NAPS_FROM < self.hits < self._alarm - 2:
            self.nap(self._alarm - 2 - self.hits)
        return value

    def _attend(self, value: Any, ended: int) -> None:
        if self.hits < self._due or not ended:
            self._alarm = self._due
            self.want(True)
        elif self.shared.thread == get_ident():
            size = self._record(value, ended)
            for observer in self._inputs() if self.shared.holds_inputs else ():
                observer.held = None
            gap = min(self.hits // 4, LONGEST_GAP)
            if self.hits >= ALWAYS_SEEN and size < FEW_ELEMENTS:
                self._due = self.hits + gap + gap % 2 + 1  # odd, or it would miss every other kind
                self._alarm = self._due - 1
                self.want(False)
            self.shared.start_clock(ended)

    def _record(self, value: Any, ended: int) -> int:
        shared, source = self.shared, self._source
        elapsed, allocated = ended - shared.started, shared.ledger[BYTES] - shared.bytes_before
        result = describe(value, shared.flow.origins)
        given = [(keyword, _value_of(observer)) for keyword, observer in source.inputs]
        inputs, name = [value for keyword, value in given if keyword is None], self._name
        keywords = {keyword: value for keyword, value in given if keyword}
        if source.callee:
            name, owner = source.callee.name, source.callee.value
            inputs[:0] = [owner] * (owner.dtype is not None)
            if owner.kind == "ufunc":  # the `add` of `np.add.reduce`
                keywords["ufunc"] = owner
        elif source.role == "iterate":
            inputs, result, elapsed, allocated = [result], NOTHING, 0, 0
        elif source.operator and source.role == "value":
            inputs.insert(0, result)
        elif source.operator and name != "store":
            result = inputs[0]
        elif name == "index" and inputs[0].plain in ("RClass", "CClass"):  # np.r_ and np.c_
            name, inputs = "concatenate", inputs[1:]
        if name == "store" and source.operator:
            keywords["operator"] = Value("plain", name_of_operator(source.operator))

        kinds = [(v.kind, v.dtype, v.on_device, _is_dense(v)) for v in (*inputs, result)]
        used = inputs[1:] if name in ("index", "store") else inputs
        size = max([array.size for value in (*used, result) for array in value.arrays()], default=0)
        key = (name, *kinds, size < FEW_ELEMENTS, str(keywords.get("axis", NOTHING).plain))
        if key not in self._variants and len(self._variants) < MOST_VARIANTS:
            self._variants[key] = shared.flow.begin(self.file, self.line, self._text, name)
        times, self._recorded = self.hits - self._recorded, self.hits
        if step := self._variants.get(key):
            step.nanoseconds += max(elapsed, 0) * times
            shared.flow.add(step, tuple(inputs), keywords, result, allocated, times)
            self._latest = step
            step.reused_temporary = (
                step.in_place and not source.operator and not source.callee and name != "store"
            )
        return step.size if step and name == "store" else size

    def hurry(self) -> None:
        """An input has turned large in a gap, so this hit has to be seen."""
        if self._name not in ("index", "store") and self.shared.thread == get_ident():
            self.settle()
            self._alarm = self._due = self.hits + 1
            self.want(True)

    def settle(self) -> None:
        """The hits since the last look count as more of the same."""
        self.wake()
        if step := self._latest:
            scale = (step.hits + self.hits - self._recorded) / step.hits
            for total in ("hits", "nanoseconds", "elements", "allocated_bytes", "made", "drift"):
                setattr(step, total, round(getattr(step, total) * scale))
            self._recorded = self.hits


def is_operation(expression: Expression) -> bool:
    if expression.role == "value" and not expression.operator:
        return not isinstance(expression.node, ast.Name | ast.Attribute)
    return expression.role in ("value", "store", "iterate")


def observer_for(expression: Expression, shared: Observatory) -> Input:
    if is_operation(expression):
        return Operation(expression, shared)
    kinds = {"value": Input, "owner": Owner, "callee": Callee}
    return kinds.get(expression.role, Part)(expression, shared)


def _name(expression: Expression) -> str:
    node = expression.node
    if expression.role == "iterate":
        return "iterate"
    if isinstance(node, ast.Subscript):
        return "store" if expression.role == "store" else "index"
    operator = expression.operator or getattr(node, "op", None) or getattr(node, "ops", [node])[0]
    return name_of_operator(operator)


def _value_of(observer: Any) -> Value:
    return describe(observer.value, {}) if isinstance(observer, ast.Constant) else observer.value


def _is_dense(value: Value) -> bool:
    return bool(value.strides) and value.strides[-1] == value.dtype.itemsize
