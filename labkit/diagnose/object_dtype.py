"""An array of Python objects that holds numbers."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "object-dtype", ""
FEWEST_ELEMENTS = 1000


def suspects(run: Run) -> Iterator[Suspect]:
    steps = [step for step in run.steps if kinds.works(step) and _has_boxed_numbers(step)]
    # Converting them once is the cure, and moving them about may be all that can be done.
    computing = [
        step for step in steps if not _only_moves(step) and step.elements >= FEWEST_ELEMENTS
    ]
    boxing = [step for step in steps if kinds.boxes(step)]
    if not computing and not any(step.elements >= FEWEST_ELEMENTS for step in boxing):
        return
    blamed = run.costliest(computing or boxing)
    made = [step for step in boxing if blamed in run.downstream([step], lambda _: True)]
    if made and run.seconds(made) >= run.seconds(steps) / 10:
        blamed = made[0]
    yield Suspect(
        blamed,
        steps,
        f"worked on {max(step.size for step in steps):,} numbers held in an array of dtype object",
        "Every operation on it calls Python for each element. Keep the numbers in an array of "
        "their own, or convert once with `astype(float)`, and use NaN for missing values.",
    )


def _has_boxed_numbers(step: Step) -> bool:
    return any(array.holds_numbers for array in (*step.arrays(), *step.result.arrays()))


def _only_moves(step: Step) -> bool:
    is_move = step.name in (*kinds.CONVERSIONS, *kinds.JOINS, "index", "store", "copy", "fromiter")
    return is_move and "operator" not in step.keywords
