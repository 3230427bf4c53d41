"""A loop reads or writes array elements one at a time."""

from collections.abc import Iterator

from ..devices.adapters import Kind
from ..measure.operations.record import Operation
from . import traits
from .run import Run, Suspect, by_outermost_loop, loop_of

CAUSE, LAB = "scalar-indexing", "onecold"
FEWEST, FEWEST_ON_DEVICE = 150, 40
# Vectorising removes the Python around the accesses too, unless that is what the loop is for.
MOST_PYTHON_PER_ACCESS = 5


def suspects(run: Run) -> Iterator[Suspect]:
    guilty = [
        operation for operations in run.loops.values() for operation in _accesses(run, operations)
    ]
    for accesses in by_outermost_loop(guilty):
        loops = {loop_of(operation) for operation in accesses}
        around = [
            operation
            for loop in loops
            for operation in run.loops[loop]
            if operation not in accesses
        ]
        scalar = [operation for operation in around if _is_scalar(operation)]
        python = [
            operation
            for operation in around
            if not traits.works(operation) and operation not in scalar
        ]
        rest = run.seconds(python) + sum(map(run.bare_seconds, loops))
        blamed = run.costliest(accesses)
        if traits.on_device(blamed):  # there an element is a free view, and using it is what costs
            blamed = max(
                accesses,
                key=lambda operation: (_elements(run, operation), run.seconds([operation])),
            )
        on_line = [
            operation
            for operation in accesses
            if operation.line == blamed.line and operation.text == blamed.text
        ]
        verb = "wrote" if all(operation.name == "store" for operation in on_line) else "read"
        alike = [
            operation for operation in on_line if (operation.name == "store") == (verb == "wrote")
        ]
        count = sum(_elements(run, operation) for operation in alike)
        of = "of" if blamed.name in ("index", "store", "iterate") else "in"
        yield Suspect(
            blamed,
            [*accesses, *scalar],
            f"{verb} {count:,} single elements {of} `{blamed.text}`",
            (
                "On a GPU each one costs a launch or a wait. "
                if traits.on_device(blamed)
                else "Each one becomes a Python object. "
            )
            + "Use operations on whole arrays or slices; if every step needs the one before, "
            "compile the loop with Numba.",
            explains=run.whole_loop(accesses),
            extra_seconds=min(rest, MOST_PYTHON_PER_ACCESS * run.seconds([*accesses, *scalar])),
        )


def _accesses(run: Run, operations: list[Operation]) -> list[Operation]:
    """A loop's one-element accesses, if they and not its array operations are what it costs."""
    accesses = [operation for operation in operations if _elements(run, operation)]
    count = sum(_elements(run, operation) for operation in accesses)
    scalar = [
        operation for operation in operations if operation in accesses or _is_scalar(operation)
    ]
    vector = [
        operation
        for operation in operations
        if operation not in scalar and traits.works(operation) and operation.hits > 3
    ]
    if any(map(traits.on_device, accesses)):
        return accesses if count >= max(FEWEST_ON_DEVICE, sum(op.hits for op in vector)) else []
    return accesses if count >= FEWEST and run.seconds(scalar) >= run.seconds(vector) else []


def _elements(run: Run, operation: Operation) -> int:
    """How many single elements the operation read or wrote."""
    arrays = [value for value in operation.inputs if value.kind == "array"]
    if operation.is_subscript:
        view, base = traits.view_of(operation), operation.inputs[0]
        from_table = base.kind in ("table", "other") and str(base.plain).endswith(
            ("Indexer", "Series")
        )
        is_single = (view is not None and not view.shape) or (
            from_table and operation.result.kind == "element"
        )
        return operation.hits if is_single and (from_table or base.size > 1) else 0
    if operation.name == "item":
        return operation.hits if arrays and arrays[0].size > 1 else 0
    any_rank = operation.name in ("vectorize", "nditer", "ndenumerate")
    walked = [array for array in arrays if len(array.shape) == 1 or any_rank]
    if operation.kind is Kind.CONSUMPTION and walked:
        return operation.elements
    if operation.kind is Kind.ITERATION and walked:
        line = run.lines.get((operation.file, operation.line))
        # A loop may stop early, and then its line has fewer hits.
        looped = line is not None and line.hits > operation.hits
        return min(operation.elements, line.hits) if line and looped else operation.elements
    return 0


def _is_scalar(operation: Operation) -> bool:
    """Arithmetic on single elements, the row that `a[i][j]` takes first, or draining a `map`."""
    values = (*operation.inputs, operation.result)
    if operation.name == "index":
        return traits.view_of(operation) is not None
    if operation.kind is Kind.CONSUMPTION and any(
        v.plain in ("map", "filter") for v in operation.inputs
    ):
        return True
    if operation.kind is Kind.OWN_CODE or any(
        array.size > 1 for v in values for array in v.arrays()
    ):
        return False
    return any(value.kind in ("element", "array") for value in values)
