import numpy as np
import pytest
from helpers import arrays, assert_same, finite_differences, floats, normal, shapes, tiers
from hypothesis import given
from hypothesis import strategies as st

from labkit.layers import relu
from labkit.layers.relu import attempts, plain_loop

each_tier = tiers(relu, plain_loop)


@each_tier
@given(data=st.data())
def test_matches_a_plain_loop_as_shapes_and_dtypes_change(tier, data):
    layer = tier.ReLU()
    for _ in range(2):
        kind = arrays(data.draw(floats), data.draw(shapes))
        x, grad = data.draw(kind), data.draw(kind)
        y, dx = np.zeros(x.shape, x.dtype), np.zeros(x.shape, x.dtype)
        for i in np.ndindex(x.shape):
            if x[i] > 0 or np.isnan(x[i]):
                y[i], dx[i] = x[i], grad[i]
        assert_same(layer.forward(x), y)
        assert_same(layer.backward(grad), dx)


@pytest.mark.parametrize(
    "make", [*(getattr(relu, t).ReLU for t in relu.__all__), attempts.MultiplyByMask, attempts.Abs]
)
def test_gradient_matches_finite_differences(make):
    x, grad = normal(3, 4, dtype="float64"), normal(3, 4, dtype="float64", seed=1)
    layer = make()
    assert_same(layer.forward(x), np.maximum(x, 0))
    expected = finite_differences(lambda x: (make().forward(x) * grad).sum(), x)
    np.testing.assert_allclose(layer.backward(grad), expected, atol=1e-8)


@each_tier
def test_takes_a_view_of_its_own_last_result(tier):
    layer = tier.ReLU()
    y = layer.forward(normal(40, 40))
    y -= 0.5
    expected = np.maximum(y[::-1].T, 0)
    assert_same(layer.forward(y[::-1].T), expected)
    dx = layer.backward(normal(40, 40, seed=1))
    expected = np.where(expected > 0, dx.T, 0)
    assert_same(layer.backward(dx.T), expected)


@each_tier
def test_errors_name_their_cause(tier):
    layer = tier.ReLU()
    with pytest.raises(RuntimeError, match="before forward"):
        layer.backward(normal(3))
    with pytest.raises(TypeError, match="float32 or float64, not int64"):
        layer.forward(np.arange(3))
    with pytest.raises(TypeError, match="must be an array, not list"):
        layer.forward([1.0])
    layer.forward(normal(2, 3))
    with pytest.raises(ValueError, match=r"shape \(3,\), but forward gave \(2, 3\)"):
        layer.backward(normal(3))


@each_tier
def test_a_negative_zero_becomes_a_plain_one(tier):
    assert not np.signbit(tier.ReLU().forward(np.array([-0.0, -1.0] * 20))).any()
