"""An array's element as text that fits in a small box."""

import re
import unicodedata
from typing import Any

import numpy as np

from .units import printable

MOST_LETTERS = 40
CUT = "…"
# In ems, as in DejaVu Sans, which is as wide as any font that a page is likely to use.
LETTER_WIDTHS = {
    **dict.fromkeys("0123456789abcdeghknopqsuvxyzFT_", 0.64),
    **dict.fromkeys("frt()[]-", 0.42),
    **dict.fromkeys(".,:' ijl", 0.33),
}

Spellings = tuple[str, ...]  # ways to write one value, with the most exact first


def spellings(value: Any) -> Spellings:
    """A number may be rounded but is never cut short, which would make it another number.

    >>> spellings(0.123456)
    ('0.1235', '0.123', '0.12', '.12')
    """
    if isinstance(value, bool | np.bool_):
        return str(value), str(value)[0]
    if isinstance(value, np.datetime64 | np.timedelta64):
        return (str(value),)
    if isinstance(value, int | np.integer):
        return _of_integer(int(value))
    if isinstance(value, float | np.floating):
        return _of_float(value)
    if isinstance(value, complex | np.complexfloating):
        return tuple(f"{complex(value):.{digits}g}" for digits in (4, 3, 2))
    text = printable(_text_of(value))
    shorter = [text[:length] + CUT for length in range(min(len(text) - 1, MOST_LETTERS), 1, -1)]
    return (text, *shorter) if len(text) <= MOST_LETTERS else tuple(shorter)


def fitting(choices: Spellings, ems: float) -> str:
    """The most exact spelling that is no wider than this."""
    return next((text for text in (*choices, CUT) if width_in_ems(text) <= ems), "")


def width_in_ems(text: str) -> float:
    return sum(
        LETTER_WIDTHS.get(letter, 1.0 if letter.isascii() or letter == CUT else 1.4)
        for letter in text
    )


def _of_integer(value: int) -> Spellings:
    if abs(value) >= 10**MOST_LETTERS:
        return (CUT,)
    if abs(value) < 100_000:  # rounding would save no room
        return (str(value),)
    return str(value), *(_rounded(value, digits) for digits in (4, 3, 2))


def _of_float(value: Any) -> Spellings:
    if not np.isfinite(value):
        return (str(value),)
    rounded = [_rounded(value, digits) for digits in (4, 3, 2)]
    whole = [f"{float(value):.0f}"] if 1000 <= abs(float(value)) < 1e7 else []
    without_zero = re.sub(r"^(-?)0\.", r"\1.", rounded[-1])
    return tuple(dict.fromkeys([*whole, *rounded, without_zero]))


def _rounded(value: Any, digits: int) -> str:
    if float(value) != value and isinstance(value, np.longdouble):  # it may be beyond a float
        text = np.format_float_scientific(value, digits - 1)
    else:
        text = f"{float(value):.{digits}g}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", text)


def _text_of(value: Any) -> str:
    if isinstance(value, str):
        return "".join(map(_with_known_width, repr(str(value[:MOST_LETTERS]))))
    if isinstance(value, bytes):
        return repr(bytes(value[:MOST_LETTERS]))
    if isinstance(value, np.void) and value.dtype.names is not None:
        fields = (spellings(value[name])[0] for name in value.dtype.names[:MOST_LETTERS])
        return f"({', '.join(fields)})"
    if isinstance(value, np.void):
        return value.tobytes()[:MOST_LETTERS].hex()
    # Any other object's own repr could be slow, or fail.
    return "None" if value is None else type(value).__name__


def _with_known_width(letter: str) -> str:
    """Past the European alphabets, a few letters are many ems wide, so those are escaped."""
    is_european = letter < "\u0500"
    if is_european or unicodedata.east_asian_width(letter) in "WF":
        return letter
    return ascii(letter)[1:-1]
