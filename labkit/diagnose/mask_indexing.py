"""Selecting or assigning through a boolean mask where arithmetic would do."""

from collections.abc import Iterator

from ..devices.adapters import Kind
from ..measure.operations.record import Operation
from ..measure.operations.values import Value
from . import traits
from .run import Run, Suspect

CAUSE, LAB = "mask-indexing", "table"
FEWEST_ELEMENTS = 1024
# A mask that is mostly long runs is easy to predict, and one that selects little copies little.
OFTEN_FLIPS, SELECTS_MUCH = 0.06, 0.3
POSITIONS = ("nonzero", "flatnonzero", "where", "argwhere")
TOTALS = ("builtins.len", "dot", "matmul", "vdot")  # besides the reductions


def suspects(run: Run) -> Iterator[Suspect]:
    masks = {
        operation: mask
        for operation in run.operations
        if (mask := _mask(operation)) and _is_costly(operation, mask)
    }
    guilty = [
        operation for operation in masks if _writes(operation) or _is_needless(run, operation)
    ]
    if not guilty:
        return
    blamed = run.costliest(guilty)
    finders = [
        op
        for operation in guilty
        for op in operation.sources
        if op.name in POSITIONS and len(op.inputs) == 1
    ]
    mask, count = masks[blamed], sum(operation.hits for operation in guilty)
    if mask.on_device:
        why = "The host may have to wait for the device to count the mask."
    elif mask.flip_share >= OFTEN_FLIPS:
        why = "The mask changes often between elements, and each is a branch to guess."
    else:
        why = "Much of the array is copied out through it."
    yield Suspect(
        blamed,
        [*guilty, *dict.fromkeys(finders)],
        f"went through a boolean mask of {mask.size:,} values "
        + ("once" if count == 1 else f"{count:,} times"),
        f"{why} Compute on every element instead: multiply by the mask, or use "
        + ("`where`." if mask.on_device else "`maximum` or `clip`."),
        explains=run.whole_loop(guilty) if mask.on_device else (),
    )


def _mask(operation: Operation) -> Value | None:
    """The mask itself, or the one whose positions the operation was given."""
    if mask := traits.mask_of(operation):
        return mask
    for part in traits.key_parts(operation):
        finder = next((a.origin.writer for a in part.arrays() if a.origin), None)
        if finder and finder.name in POSITIONS and len(finder.inputs) == 1:
            mask = finder.inputs[0]
            return mask if mask.dtype == bool and mask.true_share >= SELECTS_MUCH else None
    return None


def _is_costly(operation: Operation, mask: Value) -> bool:
    if mask.on_device:
        return operation.name in ("index", "store", "place", "compress", "extract")
    if max(mask.size, operation.size) < FEWEST_ELEMENTS:
        return False
    copies = operation.name == "index" or "operator" in operation.keywords
    return mask.flip_share >= OFTEN_FLIPS or (copies and mask.true_share >= SELECTS_MUCH)


def _writes(operation: Operation) -> bool:
    return operation.name not in ("index", "compress", "extract")


def _is_needless(run: Run, operation: Operation) -> bool:
    """A selection that is only written back or added up. Any other may be the result itself."""
    users = run.downstream([operation], traits.is_arithmetic)
    ends = [user for user in users if not traits.is_arithmetic(user) or user.name == "store"]
    if operation.kept or any(user.kept and traits.is_arithmetic(user) for user in users):
        return False
    return all(
        end.kind is Kind.REDUCTION or end.name in TOTALS or (_writes(end) and _mask(end))
        for end in ends
    ) and bool(ends)
