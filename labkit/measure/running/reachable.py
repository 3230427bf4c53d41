"""All that some functions can reach, through `self`, closures, named globals and arguments."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import resolve_name
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from ...classes import bases_of, instance_dict, is_a, members_of, module_of_class, name_of_class
from ...devices.adapters import ADAPTERS, NUMPY
from ...source.imports import imports_in
from ...source.scope import is_own_file, wrapped_by
from ...source.swap import all_codes
from . import access
from .access import Access, Contents, Variable, access_for, pairs_in
from .call import Call
from .containers import is_container, is_flat, is_plain
from .keepers import Keeper, global_generators, keeper_for

MOST_OBJECTS = 100_000


@dataclass(eq=False, slots=True)
class Node:
    """One object, and what it referred to when it was found."""

    value: Any
    access: Access
    keeper: Keeper | None  # if it is data
    # The way by which it was first reached: a name of its own, or a key in its parent.
    label: str | None
    parent: "Node | None" = None
    key: Any = None
    contents: Contents = field(default_factory=list)
    parts: list["Node"] = field(default_factory=list)  # the objects in its contents
    kind: type = object  # its class when it was found
    uses: list["Node"] = field(default_factory=list)  # the classes and variables that it leads to

    def path(self) -> list["Node"]:
        """The nodes from the last one that has a name of its own to this one."""
        way = [self]
        while way[-1].label is None and way[-1].parent:
            way.append(way[-1].parent)
        return way[::-1]

    @property
    def is_of_a_library(self) -> bool:
        return _is_library_class(type(self.value))

    @property
    def name(self) -> str:
        """Such as model.layers[0].weights."""
        first, *rest = self.path()
        steps = (node.parent.access.path_step(node.key) for node in rest if node.parent)
        return f"{first.label}{''.join(steps)}"


class Reachable:
    """A graph of the objects that some calls can reach, as they are when it is made.

    It follows the globals that the user's own functions name, and not a library's.
    """

    def __init__(self, calls: list[Call]) -> None:
        self.nodes: dict[object, Node] = {}
        self.is_complete = True
        self._waiting: deque[Node] = deque()
        self._entry_files = {file for call in calls for file in call.scope.files}
        self._names_in_code: set[str] = set()
        self._modules: dict[Node, set[str]] = {}  # each with the names that have been looked up
        # The calls of one measurement share their arguments, and each has a name of its own.
        self.arguments = list(self._arguments_of(calls[0])) if calls else []
        self._roots = {c.name: [*self.arguments, *self._found(c.function, "self")] for c in calls}
        for name, generator in global_generators().items() if calls else ():
            self._found(generator, name)
        while self._waiting:
            while self._waiting:
                self._look_into(self._waiting.popleft())
            self._follow_names_into_modules()

    def node_of(self, value: object) -> Node | None:
        return self.nodes.get(id(value))

    def forget(self) -> None:
        """Drop the user's objects now. The nodes refer to each other, and so are freed late."""
        for node in self.nodes.values():
            node.value, node.contents = None, []

    def reached_by(self, call: Call) -> set[Node]:
        return with_all_reached(
            self._roots.get(call.name, ()), lambda node: (*node.parts, *node.uses)
        )

    def _arguments_of(self, call: Call) -> Iterator[Node]:
        args, kwargs = call.arguments.given
        named = [(f"args[{number}]", value) for number, value in enumerate(args)]
        for label, value in _not_copied([*named, *kwargs.items()], call.arguments.copied):
            yield from self._found(value, label)

    def _found(
        self, value: Any, label: str | None, parent: Node | None = None, key: Any = None
    ) -> list[Node]:
        """Its node, if it needs one."""
        if is_plain(value) or is_a(value, np.generic):
            return []
        identity = (id(value.owner), value.name) if type(value) is Variable else id(value)
        if identity not in self.nodes:
            if len(self.nodes) >= MOST_OBJECTS:
                self.is_complete = False
                return []
            keeper = keeper_for(value)
            node = self.nodes[identity] = Node(value, access_for(value), keeper, label, parent, key)
            self._waiting.append(node)
        return [self.nodes[identity]]

    def _look_into(self, node: Node) -> None:
        value = node.value
        node.kind = type(value)
        if type(value) is FunctionType:
            self._look_into_function(node)
        elif is_a(value, type):
            self._look_into_class(node)
        elif is_a(value, ModuleType):
            file = (instance_dict(value) or {}).get("__file__")
            if type(file) is str and is_own_file(file):
                self._modules[node] = set()
        node.contents = node.access.read(value)
        if not is_flat(node.contents):
            for key, item in pairs_in(node.contents):
                node.parts += self._found(item, _label_inside(node, key), node, key)
        if node.access is access.OBJECT:
            node.uses += self._found(type(value), None, node)
            for adapter in ADAPTERS:
                for name, array in adapter.hidden_in(value).items():
                    node.uses += self._found(array, f"{node.name}.{name}")
        elif node.access is access.OPAQUE:
            node.uses += self._found(wrapped_by(value), node.name)
        elif node.keeper is NUMPY or is_container(value):
            # A subclass of an array or of a container can have attributes as well.
            if instance_dict(value):
                node.parts += self._attributes_of(node)
            node.uses += self._found(type(value), None, node)

    def _attributes_of(self, node: Node) -> list[Node]:
        found = self._found(instance_dict(node.value), node.name)
        for attributes in found:
            attributes.access = access.ATTRIBUTES
        return found

    def _look_into_function(self, node: Node) -> None:
        function = node.value
        code = function.__code__
        node.label = function.__name__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            node.uses += self._found(Variable(cell, name), name, node)
        if vars(function):
            node.uses += self._attributes_of(node)
        if self._is_followed(function):
            names = dict.fromkeys(name for inner in all_codes(code) for name in inner.co_names)
            self._names_in_code.update(names)
            for name in names:  # those that are not set yet too, since a call may set them
                node.uses += self._found(Variable(function.__globals__, name), name, node)
            for name in _modules_imported_by(function):
                node.uses += self._found(sys.modules.get(name), name, node)

    def _is_followed(self, function: FunctionType) -> bool:
        file = function.__code__.co_filename
        is_typed = file.startswith("<") and not file.startswith("<frozen")
        return file in self._entry_files or is_own_file(file) or is_typed

    def _look_into_class(self, node: Node) -> None:
        for kind in filter(self._is_users_class, bases_of(node.value)):
            for name, member in members_of(kind).items():
                functions = _functions_behind(member)
                for function in functions:
                    node.uses += self._found(function, name, node)
                if not functions and not name.startswith("__"):
                    label = f"{name_of_class(kind)}.{name}"
                    node.parts += self._found(Variable(kind, name), label, node)

    def _is_users_class(self, kind: type) -> bool:
        return not _is_library_class(kind) or _file_of(kind) in self._entry_files

    def _follow_names_into_modules(self) -> None:
        """Code that says `helpers.WEIGHTS` has both names, but nothing links them."""
        for node, done in list(self._modules.items()):
            variables = vars(node.value)
            for name in sorted((self._names_in_code - done).intersection(variables)):
                node.uses += self._found(Variable(variables, name), f"{node.name}.{name}", node)
                done.add(name)


def with_all_reached(
    start: Iterable[Node], neighbours: Callable[[Node], Iterable[Node]]
) -> set[Node]:
    """These nodes, their neighbours, the neighbours of those, and so on."""
    found = set(start)
    waiting = list(found)
    while waiting:
        for neighbour in neighbours(waiting.pop()):
            if neighbour not in found:
                found.add(neighbour)
                waiting.append(neighbour)
    return found


def _modules_imported_by(function: FunctionType) -> Iterator[str]:
    """By statements inside it. `import a.b` leads to both `a` and `a.b`."""
    package = function.__globals__.get("__package__")
    for code in all_codes(function.__code__):
        for module in imports_in(code):
            with suppress(ImportError):  # a relative import outside a package, which would fail
                name = resolve_name(module, package)
                yield from (name, name.partition(".")[0])


def _file_of(kind: type) -> object:
    return (instance_dict(sys.modules.get(module_of_class(kind))) or {}).get("__file__")


def _is_library_class(kind: type) -> bool:
    file, module = _file_of(kind), module_of_class(kind)
    if type(file) is str:
        return not is_own_file(file)
    return module != "__main__" and module in sys.modules


def _label_inside(node: Node, key: Any) -> str | None:
    """The object of the method that is measured is `self`, as its own code calls it."""
    return node.label if node.access is access.METHOD and key == "__self__" else None


def _not_copied(named: list[tuple[str, Any]], copied: dict[int, Any]) -> Iterator[tuple[str, Any]]:
    """The parts of the arguments that a call receives as they are."""
    waiting, seen = deque(named), set()
    while waiting:
        name, value = waiting.popleft()
        if id(value) not in copied and not is_container(value):
            yield name, value
        elif id(value) not in seen:
            seen.add(id(value))
            way_in = access_for(value)
            if not is_flat(contents := way_in.read(value)):
                waiting += [(name + way_in.path_step(k), item) for k, item in pairs_in(contents)]
            if not np.ma.isMaskedArray(value):  # whose copy has a mask of its own
                waiting += [(f"{name}.{k}", v) for k, v in (instance_dict(value) or {}).items()]


def _functions_behind(member: Any) -> list[Any]:
    if type(member) is property:
        return [each for each in (member.fget, member.fset, member.fdel) if each]
    if type(member) is staticmethod or type(member) is classmethod:
        return [member.__func__]
    return [member] if type(member) is FunctionType else []
