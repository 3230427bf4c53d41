"""Names of the user's variables, as a note lists them."""

from collections.abc import Iterable

MOST_NAMES = 5


def listed(names: Iterable[str]) -> str:
    """
    >>> listed(["a", "b", "a", "c"])
    '`a`, `b` and `c`'
    """
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(quoted) > MOST_NAMES:
        quoted[MOST_NAMES:] = [f"{len(quoted) - MOST_NAMES:,} more"]
    return quoted[0] if len(quoted) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]}"
