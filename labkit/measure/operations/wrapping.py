"""Changes a syntax tree so that each of its operands passes through an observer.

`a + b` becomes `see(see(a) + see(b))`, where `see` returns what it is given. Nothing is
evaluated twice, and NumPy still reuses its temporaries, because the operators stay in place.
"""

import ast
import copy
import sys
from dataclasses import dataclass, field
from typing import Any, Literal

# Only a value appears in the types view. An owner is the `a` of `a.b += c`.
Role = Literal["value", "part", "callee", "key", "owner", "store", "iterate"]


@dataclass(eq=False)
class Expression:
    """What one observer is to watch. rewrite.py puts observers in place of the inner ones."""

    node: ast.expr
    file: str
    role: Role = "value"
    name: str | None = None  # what it is assigned to, or the text of an iterable
    operator: ast.operator | None = None  # of an augmented assignment
    is_stored: bool = False  # into part of an array
    operands: list[Any] = field(default_factory=list)  # the values within it
    # What the operation is given, each with its keyword: an expression, or an ast.Constant.
    inputs: list[tuple[str | None, Any]] = field(default_factory=list)
    callee: Any = None
    # These are read before the node is changed.
    text: str = ""
    subject: str = ""  # the `a` of `a[i]`, and otherwise the text
    called: str = ""


OBSERVED = (ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
NOT_EVALUATED = ("annotation", "returns", "pattern", "type_params")


class Wrapper(ast.NodeTransformer):
    """Observers are written as unique strings, to be put in place after compiling."""

    def __init__(self, file: str, definitions: bool) -> None:
        self.file = file
        self.definitions = definitions  # whether to go inside them
        self.observers: dict[str, Expression] = {}
        self.operands: list[Any] = []  # of the expression that is being wrapped
        self.observer_of: dict[ast.AST, Any] = {}

    def generic_visit(self, node: ast.AST) -> ast.AST:
        loop = node if isinstance(node, ast.For | ast.comprehension) else None
        text = ast.unparse(loop.iter) if loop else None
        skipped = {name: getattr(node, name) for name in NOT_EVALUATED if hasattr(node, name)}
        for name in skipped:
            setattr(node, name, None)
        super().generic_visit(node)
        for name, value in skipped.items():
            setattr(node, name, value)
        if loop:
            loop.iter = self.through(Expression(loop.iter, self.file, "iterate", text), loop.iter)
        return node

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, DEFINITIONS) and not self.definitions:
            return node
        if isinstance(node, OBSERVED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            return self.observed(Expression(node, self.file))
        return super().visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """From Python 3.14, `a.resize(n)` refuses an array that has passed through a function."""
        method = getattr(getattr(node.value, "func", None), "attr", None)
        is_touchy = method == "resize" and sys.version_info >= (3, 14)
        return node if is_touchy else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> Any:
        target = node.targets[0]
        is_stored = isinstance(target, ast.Subscript)
        name = None if is_stored else ast.unparse(target)
        node.value = self.assigned(node.value, name, is_stored)
        node.targets[is_stored:] = map(self.visit, node.targets[is_stored:])
        return self.stored(node, target, None) if is_stored else node

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        """In `a += b` the name is never loaded as an expression, so it is looked at afterwards."""
        if not isinstance(node.target, ast.Name):
            node.value = self.assigned(node.value, None, True)
            return self.stored(node, node.target, node.op)
        name = ast.copy_location(ast.Name(node.target.id, ast.Load()), node.target)
        after = Expression(name, self.file, operator=node.op)
        self.operands = after.operands
        node.value = self.given(after, self.visit(node.value))
        self.operands = []
        return [node, ast.copy_location(ast.Expr(self.through(after, name)), node)]

    def assigned(self, value: ast.expr, name: str | None, is_stored: bool) -> ast.expr:
        if not isinstance(value, OBSERVED):
            return self.visit(value)
        return self.observed(Expression(value, self.file, name=name, is_stored=is_stored))

    def stored(self, node: Any, target: Any, operator: ast.operator | None) -> list[ast.stmt]:
        """A store has no value to pass through an observer, so one is called after it."""
        store = Expression(target, self.file, "store", operator=operator)
        after = self.through(store, ast.copy_location(ast.Constant(None), target))
        if isinstance(target, ast.Subscript):
            self.generic_visit(target)
            self.subscripted(store, target)
        else:
            owner = Expression(target, self.file, "owner")
            target.value = self.given(store, self.through(owner, self.visit(target.value)))
        node.value = self.given(store, node.value)
        return [node, ast.copy_location(ast.Expr(after), node)]

    def observed(self, expression: Expression) -> ast.expr:
        node = expression.node
        # In a chain over several lines, Python puts each call on the line of its name.
        method = getattr(node, "func", None)
        if isinstance(method, ast.Attribute) and (method.end_lineno or 0) > node.lineno:
            node.lineno, node.col_offset = method.end_lineno or 0, 0
        wrapped = self.through(expression, node)
        self.operands.append(self.observer_of[wrapped])
        outer, self.operands = self.operands, expression.operands
        if isinstance(node, ast.Call):
            self.called(expression, node)
        else:
            self.generic_visit(node)
        self.operands = outer
        if isinstance(node, ast.Subscript):
            self.subscripted(expression, node)
        elif isinstance(node, ast.BinOp):
            node.left, node.right = (self.given(expression, n) for n in (node.left, node.right))
        elif isinstance(node, ast.UnaryOp):
            node.operand = self.given(expression, node.operand)
        elif isinstance(node, ast.Compare):
            both = [node.left, *node.comparators]
            node.left, *node.comparators = (self.given(expression, n) for n in both)
        return wrapped

    def called(self, expression: Expression, node: ast.Call) -> None:
        # The callee is no operand, but the array whose method it is, is one.
        is_plain = isinstance(node.func, ast.Name | ast.Attribute | ast.Subscript)
        callee: Any = self.generic_visit(node.func) if is_plain else self.visit(node.func)
        node.func = self.through(Expression(callee, self.file, "callee"), callee)
        expression.callee = self.observer_of[node.func]
        node.args = [self.given(expression, self.visit(arg)) for arg in node.args]
        for keyword in node.keywords:
            keyword.value = self.given(expression, self.visit(keyword.value), keyword.arg or "**")

    def subscripted(self, expression: Expression, node: ast.Subscript) -> None:
        node.value = self.given(expression, node.value)
        if node.slice in self.observer_of:
            self.given(expression, node.slice)
            return
        key = Expression(node, self.file, "key")
        wrapped: Any = self.through(key, node.slice)
        # `a:b` can be written only in brackets, so it becomes the call that it stands for.
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else wrapped.args
        for i, part in enumerate(parts):
            if isinstance(part, ast.Slice):
                ends = [end or ast.Constant(None) for end in (part.lower, part.upper, part.step)]
                maker = ast.Attribute(copy.copy(wrapped.func.value), "slice", ast.Load())
                parts[i] = ast.copy_location(ast.Call(maker, ends, []), part)
        node.slice = self.given(expression, wrapped)

    def given(self, expression: Expression, node: ast.expr, keyword: str | None = None) -> ast.expr:
        """Makes a node that has been visited an input of the expression."""
        if isinstance(node, ast.Starred):
            node.value = self.given(expression, node.value)
            return node
        if not isinstance(node, ast.Constant) and node not in self.observer_of:
            node = self.through(Expression(node, self.file, "part"), node)
        expression.inputs.append((keyword, self.observer_of.get(node, node)))
        return node

    def through(self, expression: Expression, node: ast.expr) -> ast.expr:
        key = f"\0observer {len(self.observers)}"
        see = ast.Attribute(ast.Constant(key), "see", ast.Load())
        wrapped = ast.copy_location(ast.Call(see, [node], []), node)
        self.observers[key] = self.observer_of[wrapped] = expression
        if expression.role in ("value", "store"):
            own = expression.node
            expression.text = expression.subject = ast.unparse(own)
            if isinstance(own, ast.Subscript):
                expression.subject = ast.unparse(own.value)
            if isinstance(own, ast.Call):
                expression.called = getattr(own.func, "attr", None) or getattr(
                    own.func, "id", "call"
                )
        return wrapped
