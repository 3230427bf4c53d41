"""Memory walked against its layout."""

from collections.abc import Iterator

from ..measure.operations.steps import Step
from ..measure.operations.values import Value
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "strided-access", "onecold"
# An array smaller than this stays in the cache, in whatever order it is read.
BEYOND_CACHE = 2 * 2**20
CACHE_LINE = 64
FEWEST_ELEMENTS = 200
# These take one line of elements along the axis at a time. Sums do not: they follow the memory.
BY_LINE = kinds.names(
    "argmax argmin nanargmax nanargmin cumsum cumprod accumulate sort argsort partition "
    "argpartition median percentile quantile fft ifft rfft irfft apply_along_axis"
)
SECONDS_PER_ELEMENT = 0.7e-9  # no walk against the layout is quicker


def suspects(run: Run) -> Iterator[Suspect]:
    working = [s for s in run.steps if kinds.works(s) and not kinds.on_device(s)]
    walks = {step: walk for step in working if (walk := _bad_walk(run, step))}
    if run.is_measured:
        walks = {
            s: w for s, w in walks.items() if run.seconds([s]) > s.elements * SECONDS_PER_ELEMENT
        }
    if walks:
        blamed = run.costliest(walks)
        array, stride = walks[blamed]
        yield Suspect(
            blamed,
            list(walks),
            f"stepped through memory {stride:,} bytes at a time, for elements of "
            f"{array.dtype.itemsize} bytes, over about {blamed.elements:,} elements",
            "Each element costs a cache line. Make the axis that you walk the contiguous one: "
            "swap the loops or the axes, or convert once with `ascontiguousarray`.",
            waste=0.8,
        )


def _bad_walk(run: Run, step: Step) -> tuple[Value, int] | None:
    """The array that is walked against its layout, and the bytes between its elements."""
    if step.size < FEWEST_ELEMENTS or step.name in (*kinds.PRODUCTS, *kinds.CREATIONS):
        return None
    if kinds.key_parts(step) and kinds.view_of(step) is None:
        return _gather(step)
    given = [step.result, *step.inputs[2:]] if step.name == "store" else step.arrays()
    arrays = [a for a in given if a.kind == "array" and 4 * a.size >= step.size]
    large = [array for array in arrays if array.memory[1] >= BEYOND_CACHE]
    is_cure = (
        kinds.is_copy(step) and step.hits < 4 and step.name not in ("ravel", "flatten", "reshape")
    )
    if not large or is_cure:
        return None
    for array in large:
        if (stride := _strides(array)[0][0]) >= max(CACHE_LINE // 2, 4 * array.dtype.itemsize):
            # One column has to be read somehow. It is reading them all that can be done better.
            return (array, stride) if step.hits >= 4 or len(array.shape) > 1 else None
    if step.name in BY_LINE:
        return _along_axis(step, large[0])
    return _mixed_orders(step, arrays, large)


def _strides(array: Value) -> list[tuple[int, int]]:
    """(stride, axis from the end) of the axes that move through memory, from the quickest."""
    axes = zip(array.shape, array.strides, range(-len(array.shape), 0), strict=True)
    return sorted((abs(stride), axis) for side, stride, axis in axes if side > 1 and stride) or [
        (0, -1)
    ]


def _along_axis(step: Step, array: Value) -> tuple[Value, int] | None:
    numbers = [
        v for v in step.inputs[1:2] if step.name not in ("percentile", "quantile", "partition")
    ]
    axis = step.keywords.get("axis") or next(iter(numbers), None)
    default = -1 if "sort" in step.name or "fft" in step.name or "partition" in step.name else None
    number = axis.plain if axis is not None and type(axis.plain) is int else default
    if number is None or not -len(array.shape) <= number < len(array.shape):
        return None
    stride = abs(array.strides[number])
    return (array, stride) if stride >= CACHE_LINE and array.shape[number] > 8 else None


def _mixed_orders(step: Step, arrays: list[Value], large: list[Value]) -> tuple[Value, int] | None:
    """Operands whose memory runs along different axes: one of them has to lose."""
    if kinds.is_copy(step) and step.result.shape != large[0].shape:  # flattened, in C order
        last = max(axis for _, axis in _strides(large[0]))
        stride = abs(large[0].strides[last])
        return (
            (large[0], stride)
            if stride >= CACHE_LINE and _strides(large[0])[0][1] != last
            else None
        )
    is_paired = kinds.is_arithmetic(step) or kinds.is_copy(step) or step.name in ("store", "copyto")
    full = [a for a in (*arrays, *step.result.arrays()) if a.size == step.size and len(a.shape) > 1]
    if not is_paired or len({array.memory for array in arrays}) < len(arrays) - step.in_place:
        return None  # an array and its own transpose cannot be laid out alike
    for array in (a for a in large if a in full):
        for other in full:
            axis = _strides(other)[0][1]
            if (
                _strides(array)[0][1] != axis >= -len(array.shape)
                and abs(array.strides[axis]) >= CACHE_LINE
            ):
                return array, abs(array.strides[axis])
    return None


def _gather(step: Step) -> tuple[Value, int] | None:
    """Picking along the contiguous axis, and taking whole lines across it."""
    base, parts = step.inputs[0], kinds.key_parts(step)
    picked = [i for i, part in enumerate(parts) if part.kind in ("array", "items")]
    if len(picked) != 1 or base.memory[1] < BEYOND_CACHE or len(parts[picked[0]].shape) > 1:
        return None
    from_end = any(part.plain is ... for part in parts[: picked[0]])
    axis = picked[0] - len(parts if from_end else base.shape)
    (_, quickest), *others = _strides(base)
    if quickest != axis or not others or others[0][0] < CACHE_LINE:
        return None
    return (base, others[0][0]) if base.shape[others[0][1]] > 8 else None
