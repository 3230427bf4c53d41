"""What a comparison finds."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple


class Mismatch(Enum):
    VALUES = auto()
    SHAPE = auto()
    FORM = auto()  # another kind of thing, or a container with another length or other keys


class Difference(NamedTuple):
    how: str  # continues a sentence that starts with the path
    mismatch: Mismatch = Mismatch.VALUES


class Note(NamedTuple):
    text: str


class Unchecked(NamedTuple):
    """Something was not compared, or not closely enough to be sure of it."""

    text: str


class Inside(NamedTuple):
    """Two parts that have still to be compared, one step further along the path."""

    step: str
    expected: Any
    got: Any


Finding = Difference | Note | Unchecked | Inside


@dataclass
class Agreement:
    differences: dict[str, str] = field(default_factory=dict)  # by path
    notes: list[str] = field(default_factory=list)
    checked: bool = True  # false if any part was not fully compared
    mismatches: dict[str, Mismatch] = field(default_factory=dict)  # the kind of each difference
    # What a later comparison needs in order to use this one as its `varying`: the expected parts
    # that differed, and with None those that only hold such a part. Each is under its first path.
    places: dict[str, Mismatch | None] = field(default_factory=dict)

    @property
    def first_difference(self) -> str | None:
        return next((f"{path} {how}" for path, how in self.differences.items()), None)


def other_shape(expected: tuple[int, ...], got: tuple[int, ...]) -> Difference:
    return Difference(f"has shape {got}, not {expected}", Mismatch.SHAPE)


def no_way_to_compare(class_name: str) -> Unchecked:
    return Unchecked(f"There is no way to compare values of type {class_name}.")
