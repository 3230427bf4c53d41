"""Questions about one operation, which several rules ask."""

from ..devices.adapters import Kind
from ..measure.operations.cost import TOUCH_NO_ELEMENTS
from ..measure.operations.record import Operation
from ..measure.operations.values import Value, selection


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A kernel on fewer elements than this is over before the host has queued the next.
LAUNCH_BOUND = 2**14


def works(operation: Operation) -> bool:
    """Whether it computes or moves values, and does not merely look at an array or view it."""
    if operation.kind in TOUCH_NO_ELEMENTS:
        return False
    if operation.made or operation.in_place or operation.kind in (Kind.SCATTER, Kind.CONSUMPTION):
        return operation.size > 0
    return (
        operation.size > 0
        and not operation.result.arrays()
        and not (operation.name == "index" or operation.name.startswith("labkit."))
    )


def on_device(operation: Operation) -> bool:
    return any(array.on_device for array in (*operation.arrays(), *operation.result.arrays()))


def is_download(operation: Operation) -> bool:
    is_from_device = any(array.on_device for array in operation.arrays()[:1])
    return is_transfer(operation) and is_from_device and not operation.in_place


def is_upload(operation: Operation) -> bool:
    return is_transfer(operation) and on_device(operation) and not is_download(operation)


def is_transfer(operation: Operation) -> bool:
    return operation.kind is Kind.TRANSFER


def converts(operation: Operation) -> bool:
    """Whether it gives the same values in another form, or on the device."""
    return operation.kind is Kind.CONVERSION or is_upload(operation)


def is_arithmetic(operation: Operation) -> bool:
    return operation.kind is Kind.ELEMENTWISE or (
        operation.name == "store" and "operator" in operation.keywords
    )


def is_copy(operation: Operation) -> bool:
    copiers = (
        "copy",
        "flatten",
        "ravel",
        "reshape",
        "tile",
        "repeat",
        "copy.copy",
        "copy.deepcopy",
    )
    return bool(operation.made) and (converts(operation) or operation.name in copiers)


def boxes(operation: Operation) -> bool:
    """Whether it turns plain numbers into an array of Python objects."""
    gives_objects = any(array.holds_numbers for array in operation.result.arrays())
    return gives_objects and not any(array.holds_numbers for array in operation.arrays())


def key_parts(operation: Operation) -> tuple[Value, ...]:
    """What stood in the brackets, if the operation is a subscript of an array."""
    if not operation.is_subscript or operation.inputs[0].kind != "array":
        return ()
    key = operation.inputs[1]
    return key.parts if key.plain == "tuple" else (key,)


def view_of(operation: Operation) -> Value | None:
    return selection(*operation.inputs[:2]) if key_parts(operation) else None


def mask_of(operation: Operation) -> Value | None:
    """The boolean array through which the operation reads or writes."""
    candidates = [
        *key_parts(operation),
        *([operation.keywords["where"]] if "where" in operation.keywords else []),
    ]
    if operation.name in ("putmask", "place", "compress", "extract", "piecewise"):
        candidates += operation.arrays()
    elif operation.name == "copyto":
        candidates += operation.inputs[3:]
    return next((v for v in candidates if v.kind == "array" and v.dtype == bool and v.shape), None)


def mean_size(operations: list[Operation]) -> float:
    return sum(operation.elements for operation in operations) / max(
        1, sum(operation.hits for operation in operations)
    )


def called(operation: Operation) -> str:
    return operation.name.removeprefix("builtins.")


def several(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
