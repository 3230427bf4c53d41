"""A step from the naive onecold to the optimized one, and a way around onecold altogether."""

from ...devices import Array, array_module


def row_by_row(scores: Array) -> Array:
    """The loop over the classes is NumPy's. The loop over the samples is still Python's."""
    best = array_module(scores).empty(len(scores), "int64")
    for i in range(len(scores)):
        best[i] = scores[i].argmax()
    return best


def accuracy_without_argmax(scores: Array, hot: Array) -> Array:
    """Is the target's score the highest? That counts a tie as right, and the zeros of the
    product beat a negative score."""
    highest = scores.max(axis=-1)
    of_target = (hot * scores).max(axis=-1)
    return (highest == of_target).mean()
