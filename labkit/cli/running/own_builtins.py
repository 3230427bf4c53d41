"""labkit's modules get a copy of the builtins, so a script that patches `open` patches its own."""

import builtins
from importlib.machinery import SourceFileLoader
from types import ModuleType

OWN_BUILTINS = dict(vars(builtins))


class OwnBuiltinsLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        # A function takes its builtins from here when it is defined, so this cannot be done later.
        vars(module)["__builtins__"] = OWN_BUILTINS
        super().exec_module(module)
