import math

import numpy as np
import pytest
from helpers import MODERATE, arrays, floats, normal, tiers
from hypothesis import given
from hypothesis import strategies as st

from labkit.layers import recurrent
from labkit.layers.recurrent import attempts, naive, optimized, steps
from labkit.layers.recurrent import plain_loop as loops

each_tier = tiers(recurrent)
each_cell = pytest.mark.parametrize("cell", ["RNNCell", "GRUCell", "LSTMCell"])


def weights(cell, features=3, hidden=3):
    rows = getattr(naive, cell).gates * hidden
    shapes = [(rows, features), (rows, hidden), (rows,), (rows,)]
    return [normal(*shape, seed=i) / 2 for i, shape in enumerate(shapes)]


def make(tier, cell, *sizes):
    return tier.Recur(getattr(tier, cell)(*weights(cell, *sizes)))


def sigmoid(v):
    return 0.5 + 0.5 * math.tanh(v / 2)


def plain_loop(cell, parameters, sequence):
    """One sample, one number at a time, by torch's formulas."""
    w_x, w_h, b_x, b_h = (p.tolist() for p in parameters)
    n = len(w_h[0])
    h, c, outputs = [0.0] * n, [0.0] * n, []
    for x in sequence.tolist():
        a = [sum(map(float.__mul__, row, x)) + bias for row, bias in zip(w_x, b_x, strict=True)]
        b = [sum(map(float.__mul__, row, h)) + bias for row, bias in zip(w_h, b_h, strict=True)]
        h = h.copy()
        for j in range(n):
            total = [a[k] + b[k] for k in range(j, len(a), n)]
            if cell == "RNNCell":
                h[j] = math.tanh(total[0])
            elif cell == "GRUCell":
                new = math.tanh(a[2 * n + j] + sigmoid(total[0]) * b[2 * n + j])
                h[j] = (1 - sigmoid(total[1])) * new + sigmoid(total[1]) * h[j]
            else:
                c[j] = sigmoid(total[1]) * c[j] + sigmoid(total[0]) * math.tanh(total[2])
                h[j] = sigmoid(total[3]) * math.tanh(c[j])
        outputs.append(h)
    return np.array(outputs).reshape(len(sequence), n)


def assert_matches_loop(cell, parameters, xs, ys):
    assert ys.shape == (*xs.shape[:-1], parameters[1].shape[1])
    for sample in np.ndindex(xs.shape[1:-1]):
        at = (slice(None), *sample)
        expected = plain_loop(cell, parameters, xs[at])
        np.testing.assert_allclose(ys[at], expected, atol=50 * np.finfo(xs.dtype).eps)


@each_tier
@each_cell
@given(data=st.data(), features=st.integers(1, 3), hidden=st.integers(1, 4))
def test_matches_a_plain_loop_as_sequences_change(tier, cell, data, features, hidden):
    layer = make(tier, cell, features, hidden)
    for _ in range(2):
        leading = data.draw(st.lists(st.integers(0, 3), min_size=1, max_size=2))
        xs = data.draw(arrays(data.draw(floats), (*leading, features), MODERATE))
        layer.reset()
        ys = layer.forward(xs)
        assert ys.dtype == ("float64" if tier is naive else xs.dtype)
        assert_matches_loop(cell, weights(cell, features, hidden), xs, ys)


@each_tier
@each_cell
@pytest.mark.parametrize("batch", [(), (1,), (2,)])
def test_steps_and_whole_sequences_share_one_state(tier, cell, batch):
    layer, xs = make(tier, cell), normal(5, *batch, 3)
    ys = [layer.step(xs[0]).copy(), *layer.forward(xs[1:4]).copy(), layer.step(xs[4]).copy()]
    assert_matches_loop(cell, weights(cell), xs, np.array(ys))
    np.testing.assert_array_equal(layer.state[0] if cell == "LSTMCell" else layer.state, ys[-1])


@each_tier
@each_cell
@pytest.mark.filterwarnings("ignore:invalid value")
def test_nan_stays_in_its_sample_and_infinity_saturates(tier, cell):
    layer, xs = make(tier, cell), normal(3, 4, 3)
    xs[1, :3, 0] = np.nan, np.inf, -np.inf
    ys = layer.forward(xs)
    assert np.isnan(ys).any(axis=2).tolist() == [[False] * 4] + [[True, False, False, False]] * 2
    assert_matches_loop(cell, weights(cell), xs, ys)
    layer.reset()
    assert np.isfinite(layer.step(xs[0])).all()


@each_tier
@each_cell
def test_takes_its_own_last_result(tier, cell):
    layer = make(tier, cell)
    ys = layer.forward(normal(4, 2, 3))
    backwards = ys[::-1].copy()
    layer.reset()
    assert_matches_loop(cell, weights(cell), backwards, layer.forward(ys[::-1]))
    layer.reset()
    first = layer.step(normal(2, 3))
    xs = np.array([normal(2, 3), first], "float32" if tier is not naive else "float64")
    if tier is not naive:  # whose float64 result would be a change of dtype
        assert_matches_loop(cell, weights(cell), xs, np.array([xs[1], layer.step(first)]))


@each_tier
def test_two_layers_can_share_a_cell(tier):
    cell, xs = tier.LSTMCell(*weights("LSTMCell")), normal(3, 2, 3)
    one, other = tier.Recur(cell), tier.Recur(cell)
    ys = [(one.step(x).copy(), other.step(-x))[0] for x in xs]
    assert_matches_loop("LSTMCell", weights("LSTMCell"), xs, np.array(ys))


def test_only_the_naive_state_changes_rank_and_ignores_the_dtype():
    seen = {}
    for tier in (naive, optimized):
        layer = make(tier, "GRUCell")
        before = layer.state.ndim, layer.state.dtype
        layer.step(normal(2, 3))
        seen[tier] = before, (layer.state.ndim, layer.state.dtype)
    assert seen[naive] == ((1, "float64"), (2, "float64"))
    assert seen[optimized] == ((2, "float32"), (2, "float32"))


@pytest.mark.parametrize(
    ("recur", "dtype"), [(attempts.Annotated, "f8"), (attempts.RightDtype, "f4")]
)
def test_attempts(recur, dtype):
    xs = normal(3, 2, 3)
    ys = recur(naive.LSTMCell(*weights("LSTMCell"))).forward(xs)
    assert ys.dtype == dtype
    assert_matches_loop("LSTMCell", weights("LSTMCell"), xs, ys)


@pytest.mark.parametrize("cell", [steps.OneProduct, steps.ContiguousGates, steps.OneTanh])
@pytest.mark.parametrize("batch", [(), (1,), (2,)])
def test_each_step_towards_the_optimized_lstm(cell, batch):
    parameters, xs = weights("LSTMCell", 3, 5), normal(4, *batch, 3)
    ys = steps.Recur(cell(*parameters)).forward(xs)
    assert ys.dtype == xs.dtype
    assert_matches_loop("LSTMCell", parameters, xs, ys)


@each_cell
@pytest.mark.parametrize("shape", [(4, 3), (4, 2, 3), (4, 0, 3), (0, 2, 3)])
def test_the_plain_loop_keeps_its_state_between_calls_and_nan_in_its_sample(cell, shape):
    parameters, xs = weights(cell, 3, 5), normal(*shape)
    xs[2:, :1] = np.nan
    layer = loops.Recur(getattr(naive, cell)(*parameters))
    for _ in range(2):
        ys = np.concatenate([layer.forward(xs[:1]), layer.forward(xs[1:])])
        assert ys.dtype == xs.dtype
        assert_matches_loop(cell, parameters, xs, ys)
        layer.reset()


@each_tier
def test_errors_name_their_cause_and_leave_the_state_alone(tier):
    layer, xs = make(tier, "RNNCell"), normal(2, 1, 3)
    first = layer.step(xs[0]).copy()
    with pytest.raises(ValueError, match="batch size changed from 1 to 4 in mid-sequence"):
        layer.step(normal(4, 3))
    with pytest.raises(ValueError, match="from 1 to a single vector"):
        layer.forward(normal(5, 3))
    with pytest.raises(ValueError, match=r"needs \(batch, 3\) or \(3\)"):
        layer.step(normal(1, 2))
    assert_matches_loop("RNNCell", weights("RNNCell"), xs, np.array([first, layer.step(xs[1])]))
    with pytest.raises(ValueError, match="LSTMCell with 3 hidden units needs 12 rows"):
        tier.LSTMCell(*weights("GRUCell"))


@each_tier
@each_cell
def test_takes_its_own_last_step_after_a_reset_and_its_state_as_a_sequence(tier, cell):
    layer = make(tier, cell)
    y = layer.step(normal(3, dtype="float64"))
    xs = np.array([y] * 4)
    layer.reset()
    first = layer.step(y).copy()
    state = layer.state[0] if cell == "LSTMCell" else layer.state
    xs[1:] = state
    ys = layer.forward(np.broadcast_to(state, (3, 3)))
    assert_matches_loop(cell, weights(cell), xs, np.array([first, *ys]))


def test_a_cell_of_another_tier_is_named():
    with pytest.raises(TypeError, match=r"needs a cell from .*optimized, not a .*naive\.RNNCell"):
        optimized.Recur(naive.RNNCell(*weights("RNNCell")))
