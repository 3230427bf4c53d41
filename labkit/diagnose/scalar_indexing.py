"""A loop reads or writes array elements one at a time."""

from collections.abc import Iterator

from ..measure.operations.callees import OWN
from ..measure.operations.steps import Step
from . import kinds
from .run import Run, Suspect, by_outermost_loop, loop_of

CAUSE, LAB = "scalar-indexing", "onecold"
FEWEST, FEWEST_ON_DEVICE = 150, 40
# Vectorising removes the Python around the accesses too, unless that is what the loop is for.
MOST_PYTHON_PER_ACCESS = 5


def suspects(run: Run) -> Iterator[Suspect]:
    guilty = [step for steps in run.loops.values() for step in _accesses(run, steps)]
    for accesses in by_outermost_loop(guilty):
        loops = {loop_of(step) for step in accesses}
        around = [step for loop in loops for step in run.loops[loop] if step not in accesses]
        scalar = [step for step in around if _is_scalar(step)]
        python = [step for step in around if not kinds.works(step) and step not in scalar]
        rest = run.seconds(python) + sum(map(run.bare_seconds, loops))
        blamed = run.costliest(accesses)
        if kinds.on_device(blamed):  # there an element is a free view, and using it is what costs
            blamed = max(accesses, key=lambda step: (_elements(run, step), run.seconds([step])))
        on_line = [
            step for step in accesses if step.line == blamed.line and step.text == blamed.text
        ]
        verb = "wrote" if all(step.name == "store" for step in on_line) else "read"
        alike = [step for step in on_line if (step.name == "store") == (verb == "wrote")]
        count = sum(_elements(run, step) for step in alike)
        of = "of" if blamed.name in ("index", "store", "iterate") else "in"
        yield Suspect(
            blamed,
            [*accesses, *scalar],
            f"{verb} {count:,} single elements {of} `{blamed.text}`",
            (
                "On a GPU each one costs a launch or a wait. "
                if kinds.on_device(blamed)
                else "Each one becomes a Python object. "
            )
            + "Use operations on whole arrays or slices; if every step needs the one before, "
            "compile the loop with Numba.",
            explains=run.whole_loop(accesses),
            extra_seconds=min(rest, MOST_PYTHON_PER_ACCESS * run.seconds([*accesses, *scalar])),
        )


def _accesses(run: Run, steps: list[Step]) -> list[Step]:
    """A loop's one-element accesses, if they and not its array operations are what it costs."""
    accesses = [step for step in steps if _elements(run, step)]
    count = sum(_elements(run, step) for step in accesses)
    scalar = [step for step in steps if step in accesses or _is_scalar(step)]
    vector = [step for step in steps if step not in scalar and kinds.works(step) and step.hits > 3]
    if any(map(kinds.on_device, accesses)):
        return accesses if count >= max(FEWEST_ON_DEVICE, sum(s.hits for s in vector)) else []
    return accesses if count >= FEWEST and run.seconds(scalar) >= run.seconds(vector) else []


def _elements(run: Run, step: Step) -> int:
    """How many single elements the step read or wrote."""
    arrays = [value for value in step.inputs if value.kind == "array"]
    if step.name in ("index", "store"):
        view, base = kinds.view_of(step), step.inputs[0]
        from_table = base.kind in ("table", "other") and str(base.plain).endswith(
            ("Indexer", "Series")
        )
        is_single = (view is not None and not view.shape) or (
            from_table and step.result.kind == "element"
        )
        return step.hits * (is_single and (from_table or base.size > 1))
    if step.name == "item":
        return step.hits * bool(arrays and arrays[0].size > 1)
    any_rank = step.name in ("vectorize", "nditer", "ndenumerate")
    walked = [array for array in arrays if len(array.shape) == 1 or any_rank]
    if step.name in kinds.CONSUMERS and walked:
        return step.elements
    if step.name in kinds.ITERATORS and walked:
        line = run.lines.get((step.file, step.line))
        # A loop may stop early, and then its line has fewer hits.
        looped = line is not None and line.hits > step.hits
        return min(step.elements, line.hits) if line and looped else step.elements
    return 0


def _is_scalar(step: Step) -> bool:
    """Arithmetic on single elements, the row that `a[i][j]` takes first, or draining a `map`."""
    values = (*step.inputs, step.result)
    if step.name == "index":
        return kinds.view_of(step) is not None
    if step.name in kinds.CONSUMERS and any(v.plain in ("map", "filter") for v in step.inputs):
        return True
    if step.name == OWN or any(array.size > 1 for v in values for array in v.arrays()):
        return False
    return any(value.kind in ("element", "array") for value in values)
