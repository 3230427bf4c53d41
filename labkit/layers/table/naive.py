"""The elementwise maximum of a list of arrays, through fresh masks and masked indexing."""

import operator
from collections.abc import Sequence

from ...devices import Array, array_module
from ..checks import check_gradient
from .checks import check_table


class MaxTable:
    """y = max(x0, x1, ...), element by element. The gradient goes to the winner alone.

    Ties go to the first input. NaN beats every number, and the first NaN wins. Infinities
    are ordinary values. A loser's gradient is exactly 0, whatever the incoming one is.

    >>> import numpy as np
    >>> layer = MaxTable()
    >>> layer.forward([np.array([1.0, 5.0, 2.0]), np.array([4.0, 3.0, 2.0])])
    array([4., 5., 2.])
    >>> layer.backward(np.ones(3))
    [array([0., 1., 1.]), array([1., 0., 0.])]
    """

    loses = staticmethod(operator.le)
    winner: Array = None

    def forward(self, inputs: Sequence[Array]) -> Array:
        inputs = check_table(inputs)
        xp = array_module(inputs[0])
        self.count = len(inputs)
        y = inputs[0].copy()
        self.winner = xp.zeros(y.shape, "int32")
        for i, x in enumerate(inputs[1:], 1):
            mask = ~(self.loses(x, y) | xp.isnan(y))
            y[mask] = x[mask]
            self.winner[mask] = i
        return y

    def backward(self, grad: Array) -> list[Array]:
        grad = check_gradient(grad, self.winner)
        xp = array_module(grad)
        grads = []
        for i in range(self.count):
            mask = self.winner == i
            dx = xp.zeros_like(grad)
            dx[mask] = grad[mask]
            grads.append(dx)
        return grads


class MinTable(MaxTable):
    """y = min(x0, x1, ...), with the same rules for ties, NaN and the gradient."""

    loses = staticmethod(operator.ge)
