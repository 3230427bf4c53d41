"""Very many array operations, each too small to pay for its call."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from . import kinds
from .run import Run, Suspect, by_outermost_loop

CAUSE, LAB = "small-kernels", "recurrent"
FEWEST = 200
# On the host, a call costs about as much as a thousand elements of simple arithmetic.
TINY, SMALL, VERY_MANY = 256, 1024, 3000
SMALL_ON_DEVICE = 2048
DISGUISED = "It is a loop in disguise. Call functions that take `axis=` on the whole array."
HIDDEN_LOOPS = ("apply_along_axis", "vectorize")


def suspects(run: Run) -> Iterator[Suspect]:
    guilty = [step for steps in run.loops.values() for step in _small(steps)]
    for steps in by_outermost_loop(guilty):
        count, blamed = sum(step.hits for step in steps), run.costliest(steps)
        what = "GPU operations" if kinds.on_device(blamed) else "array operations"
        callers = [s for s in run.steps if s.name in HIDDEN_LOOPS and not blamed.loops]
        yield Suspect(
            blamed,
            [*steps, *callers],
            f"made {count:,} {what} in a loop, each on about {kinds.mean_size(steps):,.0f} values",
            "Each call costs more than its arithmetic. Stack the pieces and make one call with "
            "`axis=` or broadcasting; if every step needs the one before, compile the loop.",
        )
    for step in run.steps:
        if step.name == "apply_along_axis" and (rows := _rows(step)) >= FEWEST:
            yield Suspect(
                step,
                [step],
                f"`apply_along_axis` called a function {rows:,} times from Python",
                DISGUISED,
            )
        if step.name == "builtins.map" and (rows := _mapped_rows(step)) >= FEWEST:
            yield Suspect(
                step,
                run.on_line[step.file, step.line],
                f"`map` called a function on {rows:,} short rows",
                DISGUISED,
            )


def _mapped_rows(step: Step) -> int:
    matrices = [array for array in step.arrays() if len(array.shape) > 1 and array.size]
    length = matrices[0].size // matrices[0].shape[0] if matrices else SMALL + 1
    return step.elements // length if length <= SMALL else 0


def _small(steps: list[Step]) -> list[Step]:
    repeated = [step for step in steps if kinds.works(step) and step.hits >= 8]
    if on_device := [step for step in repeated if kinds.on_device(step)]:
        # A loop that has one big kernel is there for it, and hides the small ones behind it.
        largest = max(_size(step) for step in on_device)
        makes_arrays = sum(step.made for step in on_device) > sum(s.hits for s in on_device) / 2
        is_small = largest <= (kinds.LAUNCH_BOUND if makes_arrays else SMALL_ON_DEVICE)
        return on_device if is_small and sum(step.hits for step in on_device) >= FEWEST else []
    for size, fewest in ((SMALL, VERY_MANY), (TINY, FEWEST)):
        small = [step for step in repeated if _size(step) <= size]
        if sum(step.hits for step in small) >= fewest:
            return small
    return []


def _size(step: Step) -> float:
    """A product reads its matrix quickly, so that a larger one is still mostly overhead."""
    return kinds.mean_size([step]) / (8 if step.name in kinds.PRODUCTS else 1)


def _rows(step: Step) -> int:
    arrays = step.arrays()
    axis = step.keywords.get("axis") or (step.inputs[1] if len(step.inputs) > 1 else None)
    if not arrays or axis is None or type(axis.plain) is not int:
        return 0
    length = max(1, arrays[0].shape[axis.plain])
    return step.elements // length if length <= SMALL else 0
