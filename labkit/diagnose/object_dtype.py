"""An array of Python objects that holds numbers."""

from collections.abc import Iterator

from ..devices.adapters import Kind
from ..measure.operations.record import Operation
from . import traits
from .run import Run, Suspect

CAUSE, LAB = "object-dtype", ""
FEWEST_ELEMENTS = 1000


def suspects(run: Run) -> Iterator[Suspect]:
    operations = [
        operation
        for operation in run.operations
        if traits.works(operation) and _has_boxed_numbers(operation)
    ]
    # Converting them once is the cure, and moving them about may be all that can be done.
    computing = [
        operation
        for operation in operations
        if not _only_moves(operation) and operation.elements >= FEWEST_ELEMENTS
    ]
    boxing = [operation for operation in operations if traits.boxes(operation)]
    if not computing and not any(operation.elements >= FEWEST_ELEMENTS for operation in boxing):
        return
    blamed = run.costliest(computing or boxing)
    made = [
        operation for operation in boxing if blamed in run.downstream([operation], lambda _: True)
    ]
    if made and run.seconds(made) >= run.seconds(operations) / 10:
        blamed = made[0]
    largest = max(operation.size for operation in operations)
    yield Suspect(
        blamed,
        operations,
        f"worked on {largest:,} numbers held in an array of dtype object",
        "Every operation on it calls Python for each element. Keep the numbers in an array of "
        "their own, or convert once with `astype(float)`, and use NaN for missing values.",
    )


def _has_boxed_numbers(operation: Operation) -> bool:
    return any(array.holds_numbers for array in (*operation.arrays(), *operation.result.arrays()))


def _only_moves(operation: Operation) -> bool:
    is_move = (
        operation.kind in (Kind.CONVERSION, Kind.JOIN)
        or operation.is_subscript
        or operation.name in ("copy", "fromiter")
    )
    return is_move and "operator" not in operation.keywords
