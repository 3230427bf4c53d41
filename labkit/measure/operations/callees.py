"""What a call really called, whatever name the user's code knows it by, and what kind that is."""

import ast
import functools
from types import BuiltinMethodType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ...classes import (
    class_attribute,
    is_a,
    members_of,
    module_of_class,
    name_of_class,
)
from ...devices.adapters import ADAPTERS, Kind
from ...devices.adapters.kinds import kinds_by_name
from ...source.scope import Scope
from .record import INDEX, ITERATE, STORE
from .values import recorded_adapter_of

OWN_CODE = "own code"
OTHER_OPERATOR = "builtins.operator"  # such as `is` and `in`
OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.USub: "negative",
    ast.UAdd: "positive",
    ast.Invert: "invert",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}
# What is not an array library's. Each of those has its own table, in its adapter.
PYTHON_CALLS = {OWN_CODE: Kind.OWN_CODE} | kinds_by_name(
    {
        Kind.GATHER: INDEX,
        Kind.SCATTER: STORE,
        Kind.ELEMENTWISE: "mul sub truediv",  # from the module `operator`
        Kind.JOIN: "pandas.concat pandas._append",
        Kind.ITERATION: (
            f"{ITERATE} builtins.zip builtins.enumerate builtins.reversed builtins.map "
            "builtins.iter builtins.filter itertools.product itertools.combinations "
            "itertools.groupby itertools.pairwise itertools.accumulate"
        ),
        Kind.CONSUMPTION: (
            "builtins.sum builtins.max builtins.min builtins.any builtins.all builtins.sorted "
            "builtins.list builtins.tuple builtins.set collections.Counter math.fsum math.prod "
            "statistics.mean statistics.fmean statistics.median _functools.reduce"
        ),
        Kind.INSPECTION: (
            f"builtins.len builtins.isinstance builtins.type builtins.append {OTHER_OPERATOR}"
        ),
    }
)
RECORDED = [adapter for adapter in ADAPTERS if adapter.is_counted]
# Their functions go by their bare names.
ARRAY_PACKAGES = tuple(f"{name}." for adapter in RECORDED for name in adapter.packages)
# The functions that read a boolean operand in order to choose by it.
READS_A_MASK = frozenset(
    {INDEX, STORE, "where", "nonzero", "flatnonzero", "argwhere"}
    | {"putmask", "place", "compress", "extract", "piecewise", "copyto"}
)


@functools.lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind:
    from_adapters = (adapter.kind_of_call(name) for adapter in RECORDED)
    return PYTHON_CALLS.get(name) or next(filter(None, from_adapters), Kind.OTHER)


def name_of_operator(operator: ast.AST) -> str:
    return OPERATORS.get(type(operator), OTHER_OPERATOR)


def name_of_callee(callee: Any, scope: Scope) -> tuple[str, Any]:
    """An array library's function has its bare name, and any other has its package's before it.

    Also gives the array or the ufunc whose method it is, if it is one.
    """
    while type(callee) is functools.partial:
        callee = callee.func
    owner = None
    if type(callee) is MethodType:
        owner, callee = callee.__self__, callee.__func__
    elif type(callee) is BuiltinMethodType:
        owner = callee.__self__
    if recorded_adapter_of(owner) or is_a(owner, (np.generic, np.ufunc)):
        return _name_and_module(callee)[0], owner
    if _is_own_code(callee, scope):
        return OWN_CODE, None
    if type(callee) is np.vectorize:
        return "vectorize", None
    name, module = _name_and_module(callee)
    module = module or module_of_class(type(callee if owner is None else owner))
    if f"{module}.".startswith(ARRAY_PACKAGES) or module == "_operator":
        return name, None
    return f"{module.partition('.')[0]}.{name}", None


def _is_own_code(callee: Any, scope: Scope) -> bool:
    if type(callee) is type:
        callee = members_of(callee).get("__init__")
    elif type(callee) is not FunctionType:
        callee = class_attribute(type(callee), "__call__")
    return type(callee) is FunctionType and callee.__code__ in scope


def _name_and_module(callee: Any) -> tuple[str, str]:
    kind = type(callee)
    if is_a(callee, type):
        return name_of_class(callee), module_of_class(callee)
    module = module_of_class(kind)
    # Only objects of these classes are asked their names: any other may run code when asked.
    is_safe = f"{module}.".startswith(("builtins.", "_cython", *ARRAY_PACKAGES))
    if not is_safe or not callable(callee) or is_a(callee, ModuleType):
        return name_of_class(kind), module
    name = getattr(callee, "__name__", None) or getattr(callee, "name", None)
    home = "numpy" if name_of_class(kind) == "ufunc" else getattr(callee, "__module__", None)
    return name if type(name) is str else name_of_class(kind), home if type(home) is str else ""
