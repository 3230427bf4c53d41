"""The rectifier as a switch."""

from ...devices import Array, array_module
from ..checks import check_floats, check_gradient


class ReLU:
    """y = max(x, 0). The gradient passes wherever y is not 0.

    NaN stays NaN and passes its gradient, and -inf gives 0. Where the unit is off the
    gradient is exactly 0, even if the incoming one is NaN or infinite.

    >>> import numpy as np
    >>> layer = ReLU()
    >>> layer.forward(np.array([-2.0, 0.0, 3.0]))
    array([0., 0., 3.])
    >>> layer.backward(np.array([5.0, 5.0, 5.0]))
    array([0., 0., 5.])
    """

    off: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        xp = array_module(x)
        self.off = x <= 0
        return xp.where(self.off, 0, x)

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.off)
        xp = array_module(grad)
        return xp.where(self.off, 0, grad)
