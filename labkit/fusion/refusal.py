"""The error for a function that cannot be fused, which that function cannot catch for good."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_raised: ContextVar[list["FusionError"] | None] = ContextVar("raised", default=None)


class FusionError(TypeError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"This function cannot be fused: {reason}.")
        if (raised := _raised.get()) is not None:
            raised.append(self)


@contextmanager
def refusals_are_final() -> Iterator[None]:
    """Raises a refusal again if the code inside caught it.

    Real arrays would have raised nothing, so whatever that code did next is not what NumPy does.
    """
    raised: list[FusionError] = []
    token = _raised.set(raised)
    try:
        yield
    except Exception:
        if not raised:
            raise
    finally:
        _raised.reset(token)
    if raised:
        raise raised[0]
