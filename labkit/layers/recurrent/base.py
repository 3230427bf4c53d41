"""What every tier of the recurrent layer shares: weights, checks on a sequence, and copying."""

import copy
from typing import Any, ClassVar

import numpy as np

from ...devices import Array, array_module, device_name, is_array
from ..buffers import KeepsBuffers, attributes_of
from ..checks import check_array, check_floats, parameter
from ..placed import Placed


class Weights:
    """A cell's parameters in torch's layout, with the gates stacked along the first axis.

    w_input is (gates * hidden, features), w_hidden is (gates * hidden, hidden), and both
    biases are (gates * hidden,). They must be finite.
    """

    gates: ClassVar[int]

    def __init__(self, w_input: Array, w_hidden: Array, b_input: Array, b_hidden: Array) -> None:
        arrays = {
            "w_input": parameter(w_input, "w_input", 2),
            "w_hidden": parameter(w_hidden, "w_hidden", 2),
            "b_input": parameter(b_input, "b_input", 1),
            "b_hidden": parameter(b_hidden, "b_hidden", 1),
        }
        self.features = arrays["w_input"].shape[1]
        self.hidden = arrays["w_hidden"].shape[1]
        self.dtype = arrays["w_hidden"].dtype
        for name, array in arrays.items():
            if len(array) != self.gates * self.hidden:
                raise ValueError(
                    f"{name} has shape {array.shape}, but a {type(self).__name__} with "
                    f"{self.hidden} hidden units needs {self.gates * self.hidden} rows."
                )
        self.weights = Placed(*self.prepare(*(a.astype("float64") for a in arrays.values())))

    def prepare(self, w_x: Array, w_h: Array, b_x: Array, b_h: Array) -> tuple[Array, ...]:
        """The arrays that a step will ask for, worked out once, in float64."""
        return w_x, w_h, b_x, b_h


def check_cell(cell: object, kind: type) -> None:
    nearest = next(
        (
            base
            for base in type(cell).__mro__
            if base.__name__ == "Cell" and base.__module__.startswith(__package__)
        ),
        None,
    )
    if nearest is not kind:
        given = f"{type(cell).__module__}.{type(cell).__name__}"
        raise TypeError(f"This Recur needs a cell from {kind.__module__}, not a {given}.")


class Sequence:
    """Holds every step of one sequence to the batch size, dtype and device of its first."""

    def __init__(self, features: int) -> None:
        self.features = features
        self.kind: tuple[tuple[int, ...], object, str] | None = None
        self._last_kind: Any = None
        self._last_class: Any = None
        self._last: object = None

    def restart(self) -> None:
        self.kind = None

    def begins(self, x: Array, time_axes: int = 0) -> bool:
        """Check the next input, and say whether it is the sequence's first."""
        if type(x) is self._last_class and (x.shape[time_axes:], x.dtype) == self._last:
            is_first, self.kind = self.kind is None, self._last_kind  # it has been checked before
            return is_first
        x = check_floats(x, "The input")
        shape = x.shape[time_axes:]
        kind = (shape, x.dtype, device_name(array_module(x)))
        if kind == self.kind:
            return False
        if len(shape) not in (1, 2) or shape[-1] != self.features:
            time = "time, " * time_axes
            raise ValueError(
                f"The input has shape {x.shape}, but needs ({time}batch, {self.features}) "
                f"or ({time}{self.features})."
            )
        if self.kind is None:
            self.kind = self._last_kind = kind
            self._last_class, self._last = type(x), kind[:2]
            return True
        if shape != self.kind[0]:
            change = f"batch size changed from {batch(self.kind[0])} to {batch(shape)}"
        elif x.dtype != self.kind[1]:
            change = f"dtype changed from {self.kind[1]} to {x.dtype}"
        else:
            change = "device changed"
        raise ValueError(f"The {change} in mid-sequence. Call reset() to start a new sequence.")


def plain(x: Array) -> Array:
    """The input as an ordinary array, if it is of a subclass such as np.matrix."""
    return x if type(x) is np.ndarray else check_array(x, "The input")


def batch(shape: tuple[int, ...]) -> str:
    return str(shape[0]) if len(shape) == 2 else "a single vector"


class KeepsState:
    """A Recur whose copies go on from the same point in the sequence, each with its own state."""

    sequence: Sequence

    def __getstate__(self) -> dict[str, Any]:
        saved = attributes_of(self)
        return {**saved, "sequence": copy.copy(self.sequence), "state": copied(saved.get("state"))}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        # Copied again, because pickle can load an array as a read-only view of its own data.
        for name, value in saved.items():
            setattr(self, name, copied(value) if name == "state" else value)


class KeepsWorkspace(KeepsBuffers):
    """As KeepsState, for a Recur whose state lives in a workspace.

    A workspace is made of views of shared memory, and of closures over those views. Neither
    survives copying, so a copy builds a new workspace, and takes only the state's values.
    """

    cell: Any
    sequence: Sequence
    work: Any

    def connect(self) -> None:
        """Makes the views `x`, `h` and `outputs`, or as many of them as this tier uses."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        saved = super().__getstate__()
        for view in ("x", "h", "outputs"):
            saved.pop(view, None)
        return {**saved, "sequence": copy.copy(self.sequence), "work": copied(self.work.state)}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        super().__setstate__(saved)
        state = saved["work"]
        self.work = self.cell.workspace(state[0], state[0].shape[1])
        for part, values in zip(self.work.state, state, strict=True):
            part[...] = values
        self.connect()


def copied(state: Any) -> Any:
    """A state is an array or a tuple of them, unless a user's own cell has made it otherwise."""
    if type(state) is tuple:
        return tuple(map(copied, state))
    return state.copy() if is_array(state) else state
