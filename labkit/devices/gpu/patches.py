"""What a hook is, and how it changes CuPy: for a while, and at no risk to the user's call.

The user's arrays stay plain cupy.ndarray, which is an ordinary Python class, and CuPy's own
compiled code calls the wrappers too.
"""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

from ..activity import ScalarAccessError
from .reporting import report_unknown

Function = Callable[..., Any]

# Each trial is given a new float32 array of this many elements.
TRIAL_SIZE = 64
TRIAL_BYTES = 4 * TRIAL_SIZE


class Trial:
    """An operation on CuPy and an array, and its known counts. Those not given must be zero."""

    def __init__(self, name: str, operation: Callable[[Any, Any], object], **counts: int) -> None:
        self.name, self.operation, self.counts = name, operation, counts


@dataclass(frozen=True, eq=False)
class Hook:
    """Changes to CuPy that work, or fail, together."""

    watches: str  # for a note, such as "downloads"
    counts: tuple[str, ...]  # those that would be wrong without it
    install: Callable[["Patches", Any], None]
    trials: tuple[Trial, ...] = ()

    def note(self, fault: str) -> str:
        return (
            f"labkit cannot watch this CuPy's {self.watches}, so it cannot count "
            f"{', '.join(self.counts)}: {fault}."
        )


class OriginalCall:
    """One call of a function of CuPy's, which remembers how far it got."""

    has_started = has_returned = False
    result: Any = None

    def __init__(self, function: Function) -> None:
        self._function = function

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        self.has_started = True
        self.result = self._function(*args, **kwargs)
        self.has_returned = True
        return self.result


class Patches(ExitStack):
    """One hook's changes. Closing this undoes them."""

    def __init__(self, hook: Hook) -> None:
        super().__init__()
        self._hook = hook

    def put(self, owner: Any, name: str, value: Any) -> None:
        if name in vars(owner):
            self.callback(_undo, setattr, owner, name, vars(owner)[name])
        else:
            self.callback(_undo, delattr, owner, name)
        setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, wrapper: Function) -> None:
        self.put(owner, name, self.wrapped(getattr(owner, name), wrapper))

    def wrapped(self, function: Function, wrapper: Function) -> Function:
        """`wrapper` is called with the function, which it calls once, and then the arguments.

        If the wrapper itself fails, the function still runs exactly once, and only counts are lost.
        """

        def call(*args: Any, **kwargs: Any) -> Any:
            original = OriginalCall(function)
            try:
                return wrapper(original, *args, **kwargs)
            except ScalarAccessError:
                raise
            except Exception as error:
                if original.has_started and not original.has_returned:
                    raise  # CuPy's own error
                fault = f"its hook raised {error!r:.200}"
            # Bad arguments can trip a wrapper too. CuPy then raises here, and no count is lost.
            result = original.result if original.has_returned else function(*args, **kwargs)
            report_unknown(self._hook.counts, self._hook.note(fault))
            return result

        return call


def _undo(change: Function, *args: Any) -> None:
    with suppress(AttributeError, TypeError):  # the owner refused the change in the first place
        change(*args)
