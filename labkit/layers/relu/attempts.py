"""Other ways that people write the rectifier. Each matches naive.ReLU on finite values."""

from ...devices import Array, array_module, to_host
from ..checks import check_floats, check_gradient


class MultiplyByMask:
    """No branch, but an infinity times a false mask is NaN."""

    on: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        self.on = x > 0
        return x * self.on

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.on)
        return grad * self.on


class Abs:
    """y = (x + |x|) / 2. Its slope at exactly 0 is 1/2, and -inf gives NaN."""

    x: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        self.x = x
        return 0.5 * (x + abs(x))

    def backward(self, grad: Array) -> Array:
        grad = check_gradient(grad, self.x)
        xp = array_module(grad)
        return 0.5 * grad * (1 + xp.sign(self.x))


class CompareOnHost:
    """A switch whose comparison and gradient run on the host, as they did in the incident."""

    on: Array = None

    def forward(self, x: Array) -> Array:
        x = check_floats(x, "x")
        xp = array_module(x)
        self.on = to_host(x) > 0
        return xp.where(xp.asarray(self.on), x, 0)

    def backward(self, grad: Array) -> Array:
        on_host = to_host(grad)
        on_host = check_gradient(on_host, self.on)
        dx = on_host * self.on
        return array_module(grad).asarray(dx)
