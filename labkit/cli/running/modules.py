"""Questions about modules: where one would be found, and which others it uses."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from .own_builtins import OWN_BUILTINS

globals()["__builtins__"] = OWN_BUILTINS  # this module is loaded too early for OwnBuiltinsLoader


def package_of(name: str) -> str:
    """The top-level name, such as `os` for `os.path`."""
    return name.partition(".")[0]


def is_standard(name: str) -> bool:
    return package_of(name) in sys.stdlib_module_names


def loaded_at_startup() -> set[str]:
    """The top-level modules that Python has loaded before the first line of any script."""
    # sys.modules lists modules in the order in which they finished loading, and `site` is last.
    names = list(sys.modules)
    last = max(names.index(name) for name in ("__main__", "site") if name in names)
    return {name for name in names[: last + 1] if "." not in name}


def search(name: str, finders: Iterable[Any], path: list[str] | None = None) -> ModuleSpec | None:
    """Look for a top-level module as `import` does, on this path in place of `sys.path`."""
    for finder in finders:
        if hasattr(finder, "find_spec"):
            spec = finder.find_spec(name, path if finder is PathFinder else None)
            if spec is not None:
                return spec
    return None


def namespace_of(module: object) -> dict[str, Any]:
    """Runs none of the module's code, as asking a lazily loaded one for an attribute would."""
    is_module = issubclass(type(module), ModuleType)  # sys.modules may hold anything, such as None
    return object.__getattribute__(module, "__dict__") if is_module else {}


def is_loaded_from(module: object, spec: ModuleSpec | None) -> bool:
    loaded = namespace_of(module).get("__spec__")
    return spec is not None and isinstance(loaded, ModuleSpec) and loaded.origin == spec.origin


def is_half_loaded(module: object) -> bool:
    return getattr(namespace_of(module).get("__spec__"), "_initializing", False) is True


def with_dependencies(package: str, modules: Mapping[str, Any]) -> set[str]:
    """The package, and those among `modules` that it has imported, directly or through others."""
    members: dict[str, list[Any]] = {}
    for name, module in list(modules.items()):
        members.setdefault(package_of(name), []).append(module)
    found, waiting = {package}, [package]
    while waiting:
        for module in members.get(waiting.pop(), []):
            new = (set(map(package_of, _names_used_by(module))) & members.keys()) - found
            found |= new
            waiting += new
    return found


def _names_used_by(module: object) -> Iterator[str]:
    """Python keeps no record of who imported what, but an import leaves its result in a global."""
    for value in list(namespace_of(module).values()):
        if type(value) is ModuleType:
            name = vars(value).get("__name__")
        elif issubclass(type(value), type | FunctionType | BuiltinFunctionType):
            name = getattr(value, "__module__", None)
        else:
            continue
        if isinstance(name, str):
            yield name
