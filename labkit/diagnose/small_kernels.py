"""Very many array operations, each too small to pay for its call."""

from collections.abc import Iterator

from ..devices.adapters import Kind
from ..measure.operations.record import Operation
from . import traits
from .run import Run, Suspect, by_outermost_loop

CAUSE, LAB = "small-kernels", "recurrent"
FEWEST = 200
# On the host, a call costs about as much as a thousand elements of simple arithmetic.
TINY, SMALL, VERY_MANY = 256, 1024, 3000
SMALL_ON_DEVICE = 2048
DISGUISED = "It is a loop in disguise. Call functions that take `axis=` on the whole array."
HIDDEN_LOOPS = ("apply_along_axis", "vectorize")


def suspects(run: Run) -> Iterator[Suspect]:
    guilty = [operation for operations in run.loops.values() for operation in _small(operations)]
    for operations in by_outermost_loop(guilty):
        count, blamed = sum(operation.hits for operation in operations), run.costliest(operations)
        what = "GPU operations" if traits.on_device(blamed) else "array operations"
        callers = [op for op in run.operations if op.name in HIDDEN_LOOPS and not blamed.loops]
        yield Suspect(
            blamed,
            [*operations, *callers],
            f"made {count:,} {what} in a loop, "
            f"each on about {traits.mean_size(operations):,.0f} values",
            "Each call costs more than its arithmetic. Stack the pieces and make one call with "
            "`axis=` or broadcasting; if every step needs the one before, compile the loop.",
        )
    for operation in run.operations:
        if operation.name == "apply_along_axis" and (rows := _rows(operation)) >= FEWEST:
            yield Suspect(
                operation,
                [operation],
                f"`apply_along_axis` called a function {rows:,} times from Python",
                DISGUISED,
            )
        if operation.name == "builtins.map" and (rows := _mapped_rows(operation)) >= FEWEST:
            yield Suspect(
                operation,
                run.on_line[operation.file, operation.line],
                f"`map` called a function on {rows:,} short rows",
                DISGUISED,
            )


def _mapped_rows(operation: Operation) -> int:
    matrices = [array for array in operation.arrays() if len(array.shape) > 1 and array.size]
    length = matrices[0].size // matrices[0].shape[0] if matrices else SMALL + 1
    return operation.elements // length if length <= SMALL else 0


def _small(operations: list[Operation]) -> list[Operation]:
    repeated = [
        operation for operation in operations if traits.works(operation) and operation.hits >= 8
    ]
    if on_device := [operation for operation in repeated if traits.on_device(operation)]:
        # A loop that has one big kernel is there for it, and hides the small ones behind it.
        largest = max(_size(operation) for operation in on_device)
        makes_arrays = (
            sum(operation.made for operation in on_device) > sum(op.hits for op in on_device) / 2
        )
        is_small = largest <= (traits.LAUNCH_BOUND if makes_arrays else SMALL_ON_DEVICE)
        return (
            on_device
            if is_small and sum(operation.hits for operation in on_device) >= FEWEST
            else []
        )
    for size, fewest in ((SMALL, VERY_MANY), (TINY, FEWEST)):
        small = [operation for operation in repeated if _size(operation) <= size]
        if sum(operation.hits for operation in small) >= fewest:
            return small
    return []


def _size(operation: Operation) -> float:
    """A product reads its matrix quickly, so that a larger one is still mostly overhead."""
    return traits.mean_size([operation]) / (8 if operation.kind is Kind.PRODUCT else 1)


def _rows(operation: Operation) -> int:
    arrays = operation.arrays()
    axis = operation.keywords.get("axis") or (
        operation.inputs[1] if len(operation.inputs) > 1 else None
    )
    if not arrays or axis is None or type(axis.plain) is not int:
        return 0
    length = max(1, arrays[0].shape[axis.plain])
    return operation.elements // length if length <= SMALL else 0
