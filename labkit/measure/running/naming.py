"""Names of the user's variables, as a note lists them."""

import re
from collections.abc import Iterable

MOST_NAMES = 5
REGISTERED = re.compile(r"\._(?:modules|parameters|buffers)\['(\w+)'\]")


def as_written(name: str) -> str:
    """A PyTorch module keeps its attributes in private dicts, which nobody writes out.

    >>> as_written("model._modules['head']._parameters['weight']")
    'model.head.weight'
    """
    return REGISTERED.sub(r".\1", name)


def listed(names: Iterable[str]) -> str:
    """
    >>> listed(["a", "b", "a", "c"])
    '`a`, `b` and `c`'
    """
    quoted = [f"`{as_written(name)}`" for name in dict.fromkeys(names)]
    if len(quoted) > MOST_NAMES:
        quoted[MOST_NAMES:] = [f"{len(quoted) - MOST_NAMES:,} more"]
    return quoted[0] if len(quoted) == 1 else f"{', '.join(quoted[:-1])} and {quoted[-1]}"
