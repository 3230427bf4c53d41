"""What every tier asks of a table."""

from collections.abc import Sequence

from ...devices import Array, array_module
from ..checks import check_floats


def check_table(inputs: Sequence[Array]) -> list[Array]:
    """Returns the inputs as ordinary arrays, if any is of a subclass such as np.matrix."""
    if not isinstance(inputs, list | tuple):
        raise TypeError(f"A table is a list of arrays, not {type(inputs).__name__}.")
    if not inputs:
        raise ValueError("The table is empty: it needs at least one array.")
    inputs = [check_floats(x, f"Input {i}") for i, x in enumerate(inputs)]
    first = inputs[0]
    for i, x in enumerate(inputs):
        if x.shape != first.shape:
            raise ValueError(f"Input {i} has shape {x.shape}, but input 0 has {first.shape}.")
        if x.dtype != first.dtype:
            raise TypeError(f"Input {i} has dtype {x.dtype}, but input 0 has {first.dtype}.")
        if array_module(x) is not array_module(first):
            raise TypeError(f"Input {i} is on another device than input 0.")
    return inputs
