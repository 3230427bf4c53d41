"""Whether two calls did the same thing: their results, and what they left in their arguments."""

from collections.abc import Mapping
from typing import Any

from ...devices.adapters import adapter_of
from ...own_errors import OwnErrors
from ..running.call import Outcome
from ..running.containers import is_container
from .answer import Agreement, Mismatch
from .frames import is_of_pandas
from .parts import Snapshot
from .snapshots import Reader, arrays_held_by
from .tolerance import Tolerance
from .walk import Walk

__all__ = ["Agreement", "Mismatch", "Snapshot", "agreement", "snapshot", "snapshot_of"]


def snapshot(outcome: Outcome) -> Snapshot:
    """Copies the result, which may be a buffer that the next call overwrites, and the arguments."""
    args, kwargs = outcome.arguments
    parts = snapshot_of({"result": outcome.result})
    reader = Reader(look_inside_objects=False)
    for name, value in [*enumerate(args), *kwargs.items()]:
        if adapter_of(value) or is_container(value):
            parts[f"argument {name}"] = reader.read(value)
        elif not is_of_pandas(value):
            # Any other object is shared by all calls and may be of any size: only its arrays count.
            for attribute, array in arrays_held_by(value).items():
                parts[f"argument {name}.{attribute}"] = reader.read(array)
    return parts


def snapshot_of(named: Mapping[str, Any]) -> Snapshot:
    """Copies each value, to any depth. Its name is the start of the paths into it."""
    reader = Reader()
    return {name: reader.read(value) for name, value in named.items()}


def agreement(
    expected: Snapshot, got: Snapshot, tolerance: Tolerance, varying: Agreement | None = None
) -> Agreement:
    """`varying` is how the baseline differs from itself, which is not held against `got`."""
    walk = Walk(tolerance, varying)
    errors = OwnErrors()
    for name in expected | got:
        if name in expected and name in got:
            with errors.noted("comparing the results"):
                walk.compare(name, expected[name], got[name])
        else:
            walk.note(f"Only one of the two has {name}, so it was not compared.", is_unchecked=True)
    for note in errors.notes:
        walk.note(note, is_unchecked=True)
    return walk.result
