"""Parameters that follow the input."""

from ..devices import Array, move_like


class Placed:
    """Host arrays, copied to an input's device and dtype the first time that those are seen."""

    def __init__(self, *arrays: Array) -> None:
        self._arrays = arrays
        self._copies: dict[object, list[Array]] = {}

    def like(self, x: Array) -> list[Array]:
        key = (type(x), x.dtype)
        if key not in self._copies:
            self._copies[key] = [move_like(array, x) for array in self._arrays]
        return self._copies[key]

    def __reduce__(self) -> tuple[type, tuple[Array, ...]]:
        """A copy takes the host arrays alone, so it can be loaded where there is no such device."""
        return type(self), self._arrays
