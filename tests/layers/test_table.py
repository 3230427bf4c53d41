import operator

import numpy as np
import pytest
from helpers import arrays, assert_same, finite_differences, floats, normal, shapes, tiers
from hypothesis import given
from hypothesis import strategies as st

from labkit.layers import table
from labkit.layers.table import attempts
from labkit.layers.table import plain_loop as loops

each_tier = tiers(table, loops)
MAXIMA = [*(getattr(table, tier).MaxTable for tier in table.__all__), loops.MaxTable]
MINIMA = [*(getattr(table, tier).MinTable for tier in table.__all__), loops.MinTable]
RIGHT = [*MAXIMA, attempts.ReusedMask, attempts.ReusedSelection, *MINIMA]


def plain_loop(inputs, grad, beats):
    y = np.zeros(grad.shape, grad.dtype)
    grads = [np.zeros(grad.shape, grad.dtype) for _ in inputs]
    for i in np.ndindex(grad.shape):
        winner = 0
        for k, x in enumerate(inputs):
            best = inputs[winner][i]
            if beats(x[i], best) or (np.isnan(x[i]) and not np.isnan(best)):
                winner = k
        y[i], grads[winner][i] = inputs[winner][i], grad[i]
    return y, grads


def check(layer, inputs, grad):
    y, grads = plain_loop(inputs, grad, operator.lt if type(layer) in MINIMA else operator.gt)
    assert_same(layer.forward(inputs), y)
    for got, expected in zip(layer.backward(grad), grads, strict=True):
        assert_same(got, expected)


@pytest.mark.parametrize("make", RIGHT)
@given(data=st.data())
def test_matches_a_plain_loop_as_the_list_changes(make, data):
    layer = make()
    for _ in range(2):
        kind = arrays(data.draw(floats), data.draw(shapes))
        check(layer, data.draw(st.lists(kind, min_size=1, max_size=4)), data.draw(kind))


@pytest.mark.parametrize("make", RIGHT)
def test_every_one_of_300_inputs_can_win(make):
    layer = make()
    for count in (2, 255, 256, 257, 300, 3):
        sign = -1 if make in MINIMA else 1
        layer.forward(list(sign * np.eye(count)))
        assert_same(np.array(layer.backward(np.ones(count))), np.eye(count))


@pytest.mark.parametrize("make", RIGHT)
def test_gradient_matches_finite_differences(make):
    x, grad = normal(3, 2, 4, dtype="float64"), normal(2, 4, dtype="float64", seed=1)
    layer = make()
    layer.forward(list(x))
    expected = finite_differences(lambda x: (make().forward(list(x)) * grad).sum(), x)
    np.testing.assert_allclose(layer.backward(grad), expected, atol=1e-8)


@pytest.mark.parametrize("make", RIGHT)
def test_takes_its_own_last_results(make):
    layer = make()
    y = layer.forward([normal(5, 5), normal(5, 5, seed=1)])
    dx = layer.backward(normal(5, 5, seed=2))[0]
    check(layer, [normal(5, 5, seed=3), y.T], dx)
    again = layer.forward([y, normal(5, 5, seed=4)])
    check(layer, [normal(5, 5, seed=5), again, y], normal(5, 5))


def test_shared_ties_is_wrong_only_on_ties():
    layer = attempts.SharedTies()
    layer.forward([np.array([1.0, 2.0]), np.array([1.0, 3.0])])
    assert np.array(layer.backward(np.ones(2))).tolist() == [[1, 0], [1, 1]]


@each_tier
def test_errors_name_their_cause_and_leave_the_layer_as_it_was(tier):
    layer = tier.MaxTable()
    with pytest.raises(RuntimeError, match="before forward"):
        layer.backward(normal(2))
    layer.forward([np.array([1.0, 0.0]), np.array([0.0, 1.0])])
    with pytest.raises(ValueError, match="empty"):
        layer.forward([])
    with pytest.raises(ValueError, match=r"Input 1 has shape \(1,\), but input 0 has \(3,\)"):
        layer.forward([normal(3), normal(1)])
    with pytest.raises(TypeError, match="Input 1 has dtype float64"):
        layer.forward([normal(3), normal(3, dtype="float64")])
    with pytest.raises(ValueError, match="gradient has shape"):
        layer.backward(normal(3))
    assert_same(np.array(layer.backward(np.ones(2))), np.eye(2))
