"""Selecting or assigning through a boolean mask where arithmetic would do."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from ..measure.operations.values import Value
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "mask-indexing", "table"
FEWEST_ELEMENTS = 1024
# A mask that is mostly long runs is easy to predict, and one that selects little copies little.
OFTEN_FLIPS, SELECTS_MUCH = 0.06, 0.3
POSITIONS = ("nonzero", "flatnonzero", "where", "argwhere")
TOTALS = kinds.REDUCTIONS | {"builtins.len", "dot", "matmul", "vdot"}


def suspects(run: Run) -> Iterator[Suspect]:
    masks = {step: mask for step in run.steps if (mask := _mask(step)) and _is_costly(step, mask)}
    guilty = [step for step in masks if _writes(step) or _is_needless(run, step)]
    if not guilty:
        return
    blamed = run.costliest(guilty)
    finders = [
        s for step in guilty for s in step.sources if s.name in POSITIONS and len(s.inputs) == 1
    ]
    mask, count = masks[blamed], sum(step.hits for step in guilty)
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


def _mask(step: Step) -> Value | None:
    """The mask itself, or the one whose positions the step was given."""
    if mask := kinds.mask_of(step):
        return mask
    for part in kinds.key_parts(step):
        finder = next((a.origin.writer for a in part.arrays() if a.origin), None)
        if finder and finder.name in POSITIONS and len(finder.inputs) == 1:
            mask = finder.inputs[0]
            return mask if mask.dtype == bool and mask.true_share >= SELECTS_MUCH else None
    return None


def _is_costly(step: Step, mask: Value) -> bool:
    if mask.on_device:
        return step.name in ("index", "store", "place", "compress", "extract")
    if max(mask.size, step.size) < FEWEST_ELEMENTS:
        return False
    copies = step.name == "index" or "operator" in step.keywords
    return mask.flip_share >= OFTEN_FLIPS or (copies and mask.true_share >= SELECTS_MUCH)


def _writes(step: Step) -> bool:
    return step.name not in ("index", "compress", "extract")


def _is_needless(run: Run, step: Step) -> bool:
    """A selection that is only written back or added up. Any other may be the result itself."""
    users = run.downstream([step], kinds.is_arithmetic)
    ends = [user for user in users if not kinds.is_arithmetic(user) or user.name == "store"]
    if step.kept or any(user.kept and kinds.is_arithmetic(user) for user in users):
        return False
    return all(end.name in TOTALS or (_writes(end) and _mask(end)) for end in ends) and bool(ends)
