"""Questions about one step, which several rules ask."""

from ..measure.operations.callees import OWN, is_elementwise
from ..measure.operations.steps import WRITERS, Step
from ..measure.operations.values import NOTHING, Value, selection


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A kernel on fewer elements than this is over before the host has queued the next.
LAUNCH_BOUND = 2**14

REDUCTIONS = names(
    "sum mean max min amax amin prod any all std var norm argmax argmin count_nonzero ptp reduce "
    "nansum nanmean nanmax nanmin nanstd nanvar average trace allclose array_equal trapezoid"
)
PRODUCTS = names("matmul dot vdot inner tensordot einsum matrix_power multi_dot vecdot matvec")
CONVERSIONS = names("astype array asarray asanyarray ascontiguousarray asfortranarray tolist")
JOINS = names(
    "concatenate concat append vstack hstack dstack stack column_stack row_stack block insert "
    "delete pad resize union1d pandas.concat pandas._append"
)
CREATIONS = names("empty zeros ones full empty_like zeros_like ones_like full_like")
# These go through an array in Python, one element at a time.
ITERATORS = names(
    "iterate nditer ndenumerate builtins.zip builtins.enumerate builtins.reversed builtins.map "
    "builtins.iter builtins.filter itertools.product itertools.combinations itertools.groupby "
    "itertools.pairwise itertools.accumulate"
)
CONSUMERS = names(
    "builtins.sum builtins.max builtins.min builtins.any builtins.all builtins.sorted "
    "builtins.list builtins.tuple builtins.set collections.Counter math.fsum math.prod "
    "statistics.mean statistics.fmean statistics.median _functools.reduce vectorize"
)
LOOKS = names("builtins.len builtins.isinstance builtins.type builtins.operator builtins.append")


def works(step: Step) -> bool:
    """Whether it computes or moves values, and does not merely look at an array or view it."""
    if step.name == OWN or step.name in LOOKS or step.name in ITERATORS:
        return False
    if step.made or step.in_place or step.name in WRITERS or step.name in CONSUMERS:
        return step.size > 0
    return (
        step.size > 0
        and not step.result.arrays()
        and not (step.name == "index" or step.name.startswith("labkit."))
    )


def on_device(step: Step) -> bool:
    return any(array.on_device for array in (*step.arrays(), *step.result.arrays()))


def is_upload(step: Step) -> bool:
    """By what went in and came out, so that it holds for another library's helper too."""
    first = step.inputs[0] if step.inputs else NOTHING
    from_host = first.kind in ("array", "items") and not any(a.on_device for a in first.arrays())
    is_copy = step.name in CONVERSIONS or (step.made and "." in step.name)
    return step.name == "set" or bool(from_host and is_copy and step.result.on_device)


def is_download(step: Step) -> bool:
    to_host = step.name == "tolist" or (step.result.kind == "array" and not step.result.on_device)
    return to_host and step.name != OWN and any(array.on_device for array in step.arrays()[:1])


def is_transfer(step: Step) -> bool:
    return is_upload(step) or is_download(step)


def is_arithmetic(step: Step) -> bool:
    return is_elementwise(step.name) or (step.name == "store" and "operator" in step.keywords)


def is_copy(step: Step) -> bool:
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
    return bool(step.made) and (step.name in CONVERSIONS or step.name in copiers)


def boxes(step: Step) -> bool:
    """Whether it turns plain numbers into an array of Python objects."""
    gives_objects = any(array.holds_numbers for array in step.result.arrays())
    return gives_objects and not any(array.holds_numbers for array in step.arrays())


def key_parts(step: Step) -> tuple[Value, ...]:
    """What stood in the brackets, if the step is a subscript of an array."""
    if step.name not in ("index", "store") or step.inputs[0].kind != "array":
        return ()
    key = step.inputs[1]
    return key.parts if key.plain == "tuple" else (key,)


def view_of(step: Step) -> Value | None:
    return selection(*step.inputs[:2]) if key_parts(step) else None


def mask_of(step: Step) -> Value | None:
    """The boolean array through which the step reads or writes."""
    candidates = [*key_parts(step), *([step.keywords["where"]] if "where" in step.keywords else [])]
    if step.name in ("putmask", "place", "compress", "extract", "piecewise"):
        candidates += step.arrays()
    elif step.name == "copyto":
        candidates += step.inputs[3:]
    return next((v for v in candidates if v.kind == "array" and v.dtype == bool and v.shape), None)


def mean_size(steps: list[Step]) -> float:
    return sum(step.elements for step in steps) / max(1, sum(step.hits for step in steps))


def called(step: Step) -> str:
    return step.name.removeprefix("builtins.")


def several(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
