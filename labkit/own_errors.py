"""An error in labkit's own instruments or rules becomes a note, and the user's run goes on."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

# labkit's tests set this, so that such an error fails a test and cannot hide in a note.
STRICT = "LABKIT_RAISE_OWN_ERRORS"


class OwnErrors:
    """Collects one note for each part of labkit that failed."""

    def __init__(self) -> None:
        self._notes: dict[str, str] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self._notes.values())

    def add(self, error: Exception, while_doing: str) -> None:
        # Running out of memory is no fault of labkit's, and has an explanation of its own.
        if os.environ.get(STRICT) or isinstance(error, MemoryError):
            raise error
        last = traceback.extract_tb(error.__traceback__)[-1]
        self._notes.setdefault(
            while_doing,
            f"labkit failed while {while_doing}, so this report may be incomplete. The fault is "
            f"labkit's: {type(error).__name__} on line {last.lineno} of "
            f"{PurePath(last.filename).name}.",
        )

    @contextmanager
    def noted(self, while_doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.add(error, while_doing)
