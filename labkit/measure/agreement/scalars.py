"""Single values that never change, so that a snapshot can hold them as they are."""

import datetime
import decimal
import fractions
import functools
import reprlib
from typing import Any

import numpy as np

from ...classes import is_a, name_of_class, package_of_class
from ..running.containers import PLAIN

DATES = {datetime.date, datetime.time, datetime.datetime, datetime.timedelta}
STANDARD = PLAIN | DATES | {decimal.Decimal, fractions.Fraction}
OF_PANDAS = {"Timestamp", "Timedelta", "Period", "Interval", "NAType", "NaTType"}


@functools.lru_cache(maxsize=256)
def is_scalar_class(kind: type) -> bool:
    package = package_of_class(kind)
    if package == "numpy":
        # A record is a view into its array.
        return issubclass(kind, np.generic) and not issubclass(kind, np.void)
    if package == "pandas":
        return name_of_class(kind) in OF_PANDAS
    return kind in STANDARD


def is_scalar(value: object) -> bool:
    # A class with a metaclass of its own may refuse to be hashed.
    kind: Any = type(value)
    return type(kind).__hash__ is type.__hash__ and is_scalar_class(kind)


def classes_in(items: Any) -> set[type]:
    try:
        return set(map(type, items))
    except TypeError:  # one of the classes cannot be hashed
        return {object}


def is_number_class(kind: type) -> bool:
    is_number = issubclass(kind, int | float | complex | np.number | np.bool_)
    return is_number and kind is not np.timedelta64  # which NumPy counts among the integers


def are_equal(x: Any, y: Any) -> bool:
    """Exactly equal, except that NaN equals NaN."""
    if x is y:
        return True
    # Python compares an integer with a float exactly, where NumPy first rounds the integer.
    x, y = as_python_number(x), as_python_number(y)
    try:
        return bool(x == y or (x != x and y != y))
    except (TypeError, ValueError, ArithmeticError):  # pandas' NA, or a signalling NaN
        return False


def as_python_number(value: Any) -> Any:
    return value.item() if is_a(value, np.generic) and value.dtype.kind in "biufc" else value


def short_text(value: Any) -> str:
    if is_a(value, int) and value.bit_length() > 200:  # Python refuses to print huge ones
        return f"a {value.bit_length():,}-bit integer ending in {abs(value) % 1000:03}"
    return f"{value!s:.60}"


def short_repr(value: Any) -> str:
    if is_number_class(type(value)):
        return short_text(value)
    try:
        return reprlib.repr(value.item() if is_a(value, np.str_) else value)
    except Exception:  # someone else's __repr__ may raise anything
        return f"<{name_of_class(type(value))}>"
