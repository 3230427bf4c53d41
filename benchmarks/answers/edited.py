"""An answer made as a learner makes one: by changing a part of the starter."""

import importlib.util
import itertools
import tempfile
from pathlib import Path
from typing import Any

import labkit

# An answer is graded with the help of its source, so each needs a file for as long as it lives.
FOLDER = tempfile.TemporaryDirectory(prefix="labkit-answers-")
IMPORTS = "import math\nimport numba\nimport numpy as np\n"
_numbers = itertools.count()


def edited(name: str, changes: dict[str, str]) -> Any:
    """That exercise's starter, with each key, which must occur once, replaced by its value."""
    source = repr(labkit.exercise(name).starter)
    for old, new in changes.items():
        if source.count(old) != 1:
            raise ValueError(f"{old!r} occurs {source.count(old)} times in the starter of {name}.")
        source = source.replace(old, new)
    path = Path(FOLDER.name, f"{name}_{next(_numbers)}.py")
    path.write_text(f"{IMPORTS}{source}\n", "utf-8")
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name)
