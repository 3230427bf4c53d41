"""What a call really called, whatever name the user's code knows it by."""

import ast
import functools
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

import numpy as np

from ...devices import is_array
from ...source.scope import Scope

OWN = "own code"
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
ARRAY_LIBRARIES = ("numpy", "cupy", "labkit.devices.sim")


def name_of_operator(operator: ast.AST) -> str:
    return OPERATORS.get(type(operator), "builtins.operator")


def name_of_callee(callee: Any, scope: Scope) -> tuple[str, Any]:
    """An array library's function has its bare name, and any other has its package's before it.

    Also gives the array or the ufunc whose method it is, if it is one.
    """
    while type(callee) is functools.partial:
        callee = callee.func
    kind, owner = type(callee), None
    if kind is MethodType or kind is BuiltinMethodType:
        owner = callee.__self__
        callee = callee.__func__ if kind is MethodType else callee
    if is_array(owner) or issubclass(type(owner), np.generic | np.ufunc):
        return getattr(callee, "__name__", "method"), owner
    function = callee if type(callee) is FunctionType else vars(kind).get("__call__")
    if kind is type:
        function = vars(callee).get("__init__")
    if type(function) is FunctionType and function.__code__ in scope:
        return OWN, None
    if kind is np.vectorize:
        return "vectorize", None
    # Only objects of these classes are asked their names: any other may run code when asked.
    if kind.__module__.startswith(("builtins", "_cython", *ARRAY_LIBRARIES)):
        name = getattr(callee, "__name__", None) or getattr(callee, "name", kind.__name__)
        home = getattr(callee, "__module__", None) if kind.__name__ != "ufunc" else "numpy"
        home = str(home or type(callee if owner is None else owner).__module__)
    else:
        name, home = kind.__name__, kind.__module__
    if home.startswith(ARRAY_LIBRARIES) or home == "_operator":
        return str(name), None
    return f"{home.partition('.')[0]}.{name}", None


@functools.lru_cache(maxsize=1024)
def is_elementwise(name: str) -> bool:
    ufunc = vars(np).get(name)
    if isinstance(ufunc, np.ufunc):
        return ufunc.signature is None
    return name in ("where", "clip", "round", "around", "nan_to_num", "mul", "sub", "truediv")
