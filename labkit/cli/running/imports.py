"""Gives the script and labkit each the modules that it would get if it ran alone.

While the script runs, `sys.modules` and `sys.path` are the script's. What labkit has imported is
hidden, so each of the script's imports searches the script's path as it is at that moment. If the
search ends at a file that labkit has already loaded, the script is handed that same module: NumPy
cannot be loaded twice, and two copies of `numbers` would disagree about what a number is.

labkit's own imports search the path that it started with. For their duration its modules are put
back, and any of the script's that have taken another module's name are set aside.
"""

import builtins
import os
import sys
from _thread import RLock, get_ident
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import FrameType, ModuleType
from typing import Any, Self

from . import modules
from .modules import is_loaded_from, is_standard, package_of
from .own_builtins import OWN_BUILTINS, OwnBuiltinsLoader

globals()["__builtins__"] = OWN_BUILTINS  # this module is loaded too early for OwnBuiltinsLoader

# These are looked up in sys.modules without an import, by Python or by the instruments. They are
# therefore hidden only from a script that has a module of the same name.
LEFT_IN_SIGHT = {"labkit", "cupy", "threading", "warnings"}

_python_import = builtins.__import__


class Imports:
    """A finder, which goes first on `sys.meta_path`. Until the hand-over it serves labkit."""

    def __init__(self) -> None:
        self._at_startup = modules.loaded_at_startup()
        self._own_path = _standard_library_first(sys.path)
        self._own_finders = list(sys.meta_path)
        self._own: dict[str, Any] = {}
        self._hidden: dict[str, Any] = {}  # those of labkit's that the script has yet to import
        self._own_namespaces: set[int] = set()
        self._own_specs: dict[str, ModuleSpec | None] = {}
        self._newly_found: set[str] = set()
        self._one_at_a_time = RLock()
        # The thread that is importing for labkit. Any other goes on importing for the script.
        self._labkit_thread: int | None = get_ident()

    def __enter__(self) -> Self:
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        # Once a script has started, its `atexit` handlers need the finder too.
        if not self._own:
            sys.meta_path.remove(self)

    def hand_over_to_script(self) -> None:
        """Hide labkit's modules. `sys.path` must be the script's by now."""
        self._labkit_thread = None
        self._own_finders = self._other_finders()
        self._remember([name for name in sys.modules if name != "__main__"])
        loaded = set(map(package_of, self._own)) - self._at_startup
        self._hide({name for name in loaded if name not in LEFT_IN_SIGHT or self._is_taken(name)})
        builtins.__import__ = OWN_BUILTINS["__import__"] = _ImportFunction(self._choose_import)

    @contextmanager
    def for_labkit(self) -> Iterator[None]:
        """In this block, this thread imports as labkit would if there were no script."""
        with self._one_at_a_time:
            outer_thread, self._labkit_thread = self._labkit_thread, get_ident()
            sys.meta_path[:] = [self, *self._other_finders()]
            set_aside = self._set_namesakes_aside()
            put_back = {name for name in self._own if name not in sys.modules}
            sys.modules.update({name: self._own[name] for name in put_back})
            self._newly_found = set()
            try:
                yield
            finally:
                self._labkit_thread = outer_thread
                new = self._newly_found
                self._remember([name for name in list(sys.modules) if package_of(name) in new])
                # A new library such as Numba stays in sight, where the instruments look for it.
                unasked = {name for name in new if is_standard(name) or self._is_taken(name)}
                self._hide((unasked - self._at_startup) | put_back)
                sys.modules.update(set_aside)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if self._labkit_thread == get_ident():
            return self._find_for_labkit(name, path)
        # `importlib.util.find_spec` and `reload` ask too, and they need the real file's loader.
        if name in self._hidden and sys._getframe(2).f_code.co_name == "_find_and_load_unlocked":
            return self._find_among_hidden(name, path)
        return None

    def _find_for_labkit(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        if path is None:
            spec = modules.search(name, self._own_finders, self._own_path)
            if spec is not None:
                self._newly_found.add(name)
            elif modules.search(name, self._other_finders()):
                # Returning None would let the search go on, and find the user's file.
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return spec
        if package_of(name) != "labkit":
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is not None and type(spec.loader) is SourceFileLoader:
            spec.loader = OwnBuiltinsLoader(name, spec.loader.path)
        return spec

    def _find_among_hidden(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        package = package_of(name)
        if path is None:
            spec = modules.search(name, self._other_finders())
        else:
            spec = PathFinder.find_spec(name, path)
        if not is_loaded_from(self._hidden[name], spec):
            return None
        needed = modules.with_dependencies(package, self._hidden) - {package}
        taken = set(filter(self._is_taken, needed))
        if taken and is_standard(name):
            return None  # it is loaded afresh, and so uses the script's module as under python
        loader: Any = _HandOver(lambda: self._show({name} | (needed - taken)))
        return ModuleSpec(name, loader)

    def _is_taken(self, name: str) -> bool:
        """Whether the script would get something other than labkit's module of this name."""
        own = self._own.get(name)
        if name in sys.modules and sys.modules[name] is not own:
            return True
        return not is_loaded_from(own, modules.search(name, self._other_finders()))

    def _other_finders(self) -> list[Any]:
        return [finder for finder in sys.meta_path if finder is not self]

    def _remember(self, names: list[str]) -> None:
        for name in names:
            self._own[name] = module = sys.modules[name]
            self._own_namespaces.add(id(modules.namespace_of(module)))

    def _hide(self, names: set[str]) -> None:
        hiding = [name for name in list(sys.modules) if _is_within(name, names)]
        self._remember(hiding)
        self._hidden.update({name: sys.modules.pop(name) for name in hiding})

    def _show(self, names: set[str]) -> None:
        for name in list(self._hidden):
            if _is_within(name, names):
                sys.modules[name] = self._hidden.pop(name, self._own[name])

    def _set_namesakes_aside(self) -> dict[str, Any]:
        """Take out of `sys.modules` whatever has a name that means something else to labkit."""
        namesakes = {
            name for name, module in sys.modules.copy().items() if self._is_namesake(name, module)
        }
        names = [name for name in list(sys.modules) if _is_within(name, namesakes)]
        return {name: sys.modules.pop(name) for name in names}

    def _is_namesake(self, name: str, module: object) -> bool:
        if name in self._own:
            return module is not self._own[name]
        if "." in name or name == "__main__":
            return False
        if name not in self._own_specs:
            self._own_specs[name] = modules.search(name, self._own_finders, self._own_path)
        spec = self._own_specs[name]
        return spec is not None and not is_loaded_from(module, spec)

    def _choose_import(self, frame: FrameType | None) -> Callable[..., Any]:
        """An import is labkit's if labkit makes it, or calls a library of its own that does."""
        if self._labkit_thread == get_ident():
            return _python_import
        # The code in this package calls only what Python itself would call for the script.
        while frame is not None and frame.f_globals.get("__package__") != __package__:
            if frame.f_builtins is OWN_BUILTINS:
                return self._import_for_labkit
            if id(frame.f_globals) not in self._own_namespaces:
                break
            frame = frame.f_back
        return _python_import

    def _import_for_labkit(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        if fromlist == []:  # only compiled code passes this, and it then reads sys.modules itself
            return _python_import(name, globals, locals, fromlist, level)
        full_name = name
        if level:
            parent = globals["__package__"].rsplit(".", level - 1)[0]
            full_name = f"{parent}.{name}" if name else parent
        # An import inside a function may run very often, so a repeated one changes nothing.
        module = self._own.get(full_name)
        if module is not None and all(item in vars(module) for item in fromlist or ()):
            return module if fromlist else self._own[package_of(full_name)]
        with self.for_labkit():
            module = _python_import(name, globals, locals, fromlist, level)
            self._remember(
                [known for known in {full_name, package_of(full_name)} if known in sys.modules]
            )
            return module


class _ImportFunction:
    """Stands in for `__import__`, which alone hears of an import that `sys.modules` can answer."""

    def __init__(self, choose: Callable[[FrameType | None], Callable[..., Any]]) -> None:
        self._choose = choose

    # A property has returned by the time that its result is called. A method would stay on the
    # stack, where it would show in tracebacks and take the blame for a module's warnings.
    @property
    def __call__(self) -> Callable[..., Any]:
        return self._choose(sys._getframe().f_back)

    def __getattr__(self, name: str) -> Any:
        return getattr(_python_import, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Wherever it is unpickled, it becomes that process's own `__import__`."""
        return eval, ("__import__",)


class _HandOver:
    """A loader that loads nothing: an import returns whatever it leaves in `sys.modules`."""

    def __init__(self, show: Callable[[], None]) -> None:
        self._show = show

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        self._show()


def _is_within(name: str, packages: set[str]) -> bool:
    while name and name not in packages:
        name = name.rpartition(".")[0]
    return bool(name)


def _standard_library_first(path: list[str]) -> list[str]:
    """PYTHONPATH comes before the standard library, and often names the user's own folder."""
    added = {os.path.abspath(entry) for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)}
    folders = [os.path.abspath(entry) for entry in path[0 if sys.flags.safe_path else 1 :]]
    standard = [
        folder
        for folder in folders
        if folder not in added
        and os.path.basename(folder) not in ("site-packages", "dist-packages")
        and folder.startswith((sys.base_prefix, sys.base_exec_prefix))
    ]
    return list(dict.fromkeys([*standard, *folders]))
