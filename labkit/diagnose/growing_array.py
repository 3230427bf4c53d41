"""An array rebuilt a little longer at each step."""

import math
from collections.abc import Iterator

from ..measure.operations.steps import Step
from . import kinds
from .run import Run, Suspect, by_outermost_loop

CAUSE, LAB = "growing-array", ""
FEWEST_STEPS = 8
FIX = "Collect the pieces in a list and join them once, or allocate the full size first."
REBUILDERS = kinds.JOINS | kinds.CONVERSIONS | kinds.CREATIONS | {"copy"}


def suspects(run: Run) -> Iterator[Suspect]:
    for steps in by_outermost_loop(step for step in run.steps if _is_rebuilt(step)):
        blamed = run.costliest(steps)
        filling = [s for step in steps for s in run.users[step] if s.name in ("store", "copyto")]
        same = [s for s in run.on_line[blamed.file, blamed.line] if s.text == blamed.text]
        copied = sum(step.elements for step in same)
        yield Suspect(
            blamed,
            list(dict.fromkeys([*steps, *same, *filling])),
            f"rebuilt an array {sum(s.hits for s in same):,} times, copying about {copied:,} "
            f"elements for one that reached {blamed.size:,}",
            FIX,
            explains=run.whole_loop(steps),
        )
    for step in run.steps:
        # A fold hides its loop, but a result that is copied at each step shows in the bytes.
        is_fold = step.name == "_functools.reduce" and step.result.kind == "array"
        if (
            is_fold
            and step.result.size > 2 * max((a.size for a in step.arrays()), default=math.inf)
            and step.allocated_bytes > FEWEST_STEPS * step.hits * step.result.nbytes
        ):
            yield Suspect(
                step,
                [step],
                f"allocated {step.allocated_bytes:,} bytes to build an array of "
                f"{step.result.nbytes:,}, piece by piece",
                FIX,
            )


def _is_rebuilt(step: Step) -> bool:
    if step.name not in REBUILDERS or kinds.is_download(step) or step.hits < FEWEST_STEPS:
        return False
    # Doubling copies no more than twice the final size, and is a cure.
    if step.elements < 3 * step.size or step.drift < 0.6 * step.hits:
        return False
    return step.name in kinds.JOINS or step.drift >= 0.9 * step.hits
