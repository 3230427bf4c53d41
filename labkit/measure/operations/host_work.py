"""Reports NumPy's operations to the cost model, which has to model the host as well."""

import ast
import math
from typing import Any

import numpy as np

from ...devices import is_array
from ...devices.clock import HOST, NO_FLOPS, Flops
from ..counting.tracer import Tracer
from .observers import Input, Observatory
from .recording import Operation, is_operation, observer_for
from .wrapping import Expression

PRODUCTS = ("@", "dot", "matmul")
WRITERS = ("copyto", "fill", "put", "putmask", "sort", "at", "tolist")
ALLOCATORS = ("empty", "empty_like")


def priced_observer(
    expression: Expression, shared: Observatory, tracer: Tracer, once: bool
) -> Input:
    if expression.role != "value":
        return observer_for(expression, shared)
    priced = (PricedOperation if is_operation(expression) else PricedInput)(expression, shared)
    priced.tracer, priced.once = tracer, once
    return priced


def let_go(shared: Observatory) -> None:
    """The tracer holds the code that holds these observers. Python's collector does not look
    inside code, so that cycle would keep the run, and its arguments, for ever."""
    for site in shared.sites:
        if isinstance(site, PricedInput):
            site.tracer = None


class PricedInput(Input):
    """Prices an operation by the bytes of its operands and result, if all are on the host."""

    tracer: Any  # None once the run is over
    once: bool  # such a run is measured, unless it turns to the simulated GPU

    def __init__(self, expression: Expression, shared: Observatory) -> None:
        super().__init__(expression, shared)
        self._operands: list[PricedInput] = expression.operands
        self._label = _operation(expression)
        self._is_stored = expression.is_stored
        self.size = 0  # bytes of the last value, or -1 if it was on a device
        self.identity = 0

    def see(self, value: Any) -> Any:
        super().see(value)
        kind = type(value)
        if kind is np.ndarray:
            self.size, self.identity = value.nbytes, id(value)
        elif kind is list or kind is tuple:
            self.size = _size_of_items(value)
        else:
            self.size = -(kind is self._array_class)
        if (self._label or self._is_stored) and self.tracer:
            for site in self._operands:
                if site.size < 0:
                    return value  # the device reports this itself
            if self.size >= 0:
                self._price(value)
        return value

    def nap(self, length: int) -> None:
        has_price = self.size > 0 or any(site.size > 0 for site in self._operands)
        if not has_price or (self.once and self.tracer and "sim" not in self.tracer.devices):
            super().nap(length)

    def _price(self, value: Any) -> None:
        tracer, sizes = self.tracer, [site.size for site in self._operands]
        # The user's own function has been priced line by line.
        is_own_call, tracer.just_returned = tracer.just_returned, False
        if self._label and not is_own_call:
            if self._label != "index" and (self.size or any(sizes)) and self._does_work(value):
                is_out = any(site.identity == id(value) for site in self._operands if site.size)
                moved = sum(sizes) + (0 if is_out and self._label[-1] != "=" else self.size)
                tracer.event("cpu", HOST, self._label, moved, self._flops(value, sizes))
            elif self._label == "index" and self.size and self._does_work(value):
                tracer.event("cpu", HOST, self._label, 2 * self.size + sum(sizes[1:]))
        if self._is_stored and self.size:
            tracer.event("cpu", HOST, "assign", 2 * self.size)
        tracer.has_allocated()

    def _does_work(self, value: Any) -> bool:
        """Not a view, and not a helper that only looks at an array or hands back a stored one."""
        if self._label[-1] == "=" or not self._label.isidentifier():
            return True
        if type(value) is not np.ndarray:
            return isinstance(value, np.generic) or self._label in WRITERS
        if any(site.identity == id(value) for site in self._operands[1:] if site.size):
            return True  # it was given as out
        return self._label not in ALLOCATORS and self.tracer.has_allocated()

    def _flops(self, value: Any, sizes: list[int]) -> float:
        if self._label not in PRODUCTS or type(value) is not np.ndarray:
            return NO_FLOPS
        a, b, *_ = (*(size for size in sizes if size), 0, 0)
        flops = 2 * math.sqrt(a * b * value.nbytes / value.itemsize**3)  # 2mnk, for two matrices
        return Flops(flops, value.itemsize > 4)


class PricedOperation(PricedInput, Operation):
    pass


def _size_of_items(items: Any) -> int:
    if not items or not is_array(items[0]):
        return 0
    return sum(getattr(item, "nbytes", 0) for item in items) if type(items[0]) is np.ndarray else -1


def _operation(expression: Expression) -> str:
    node = expression.node
    if expression.operator is not None:
        return _symbol(expression.operator) + "="
    if isinstance(node, ast.Call):
        return expression.called
    if isinstance(node, ast.Compare):
        return ast.unparse(ast.Compare(ast.Name(""), node.ops[:1], [ast.Name("")])).strip()
    if isinstance(node, ast.UnaryOp):
        return ast.unparse(ast.UnaryOp(node.op, ast.Name(""))).strip()
    if isinstance(node, ast.BinOp):
        return _symbol(node.op)
    return "index" if isinstance(node, ast.Subscript) else ""


def _symbol(operator: ast.operator) -> str:
    return ast.unparse(ast.BinOp(ast.Name(""), operator, ast.Name(""))).strip()
