import copy
import math

import numpy as np
import pytest
from helpers import ANY_VALUE, MODERATE, arrays, floats, normal, tiers
from hypothesis import given
from hypothesis import strategies as st

from labkit.layers import batchnorm
from labkit.layers.batchnorm import attempts, plain_loop

each_tier = tiers(batchnorm, plain_loop)
ACTIVATIONS = {
    "relu": lambda v: 0.0 if v < 0 else v,
    "tanh": math.tanh,
    "sigmoid": lambda v: 0.5 + 0.5 * math.tanh(v / 2),
    "identity": lambda v: v,
    None: lambda v: v,
}


def parameters(channels):
    gamma, beta, mean, spread = normal(4, channels, dtype="float64")
    gamma[2:3] = 0
    return gamma, beta, mean, 0.5 + spread**2


@pytest.mark.parametrize(
    "make",
    [
        *(getattr(batchnorm, t).BatchNorm for t in batchnorm.__all__),
        attempts.InPlace,
        plain_loop.BatchNorm,
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")
@given(data=st.data(), channels=st.integers(0, 3), activation=st.sampled_from(list(ACTIVATIONS)))
def test_matches_a_plain_loop_as_shapes_and_dtypes_change(make, data, channels, activation):
    gamma, beta, mean, var = (p.tolist() for p in parameters(channels))
    layer = make(gamma, beta, mean, var, eps=0.01, activation=activation)
    for _ in range(2):
        samples, *rest = data.draw(st.lists(st.integers(0, 3), min_size=1, max_size=3))
        x = data.draw(arrays(data.draw(floats), (samples, channels, *rest), ANY_VALUE | MODERATE))
        expected = np.empty(x.shape, x.dtype)
        for i in np.ndindex(x.shape):
            c = i[1]
            value = gamma[c] * (float(x[i]) - mean[c]) / math.sqrt(var[c] + 0.01) + beta[c]
            expected[i] = ACTIVATIONS[activation](value)
        tolerance = 20 * np.finfo(x.dtype).eps
        np.testing.assert_allclose(layer.forward(x), expected, tolerance, tolerance, strict=True)


@each_tier
def test_takes_a_view_of_its_own_last_result(tier):
    layer = tier.BatchNorm(*parameters(4))
    y = layer.forward(normal(4, 4, 9))
    expected = batchnorm.naive.BatchNorm(*parameters(4)).forward(y[::-1].swapaxes(0, 1))
    np.testing.assert_allclose(layer.forward(y[::-1].swapaxes(0, 1)), expected, atol=1e-5)


@each_tier
def test_keeps_its_own_copy_of_the_parameters(tier):
    given_parameters = [np.ones(1) for _ in range(4)]
    layer = tier.BatchNorm(*given_parameters, eps=0)
    given_parameters[0][:] = 100
    assert layer.forward(np.array([[3.0]])).item() == 3


@each_tier
def test_errors_name_their_cause(tier):
    gamma, beta, mean, var = parameters(3)
    with pytest.raises(ValueError, match=r"mean has shape \(2,\), but gamma has 3"):
        tier.BatchNorm(gamma, beta, mean[:2], var)
    with pytest.raises(ValueError, match=r"var \+ eps must be positive"):
        tier.BatchNorm(gamma, beta, mean, -var)
    with pytest.raises(ValueError, match="beta holds NaN"):
        tier.BatchNorm(gamma, beta * np.nan, mean, var)
    with pytest.raises(ValueError, match="no activation 'gelu'"):
        tier.BatchNorm(gamma, beta, mean, var, activation="gelu")
    for shape in [(3,), (3, 1), (2, 4, 3)]:
        with pytest.raises(ValueError, match="needs 3 channels on axis 1"):
            tier.BatchNorm(gamma, beta, mean, var).forward(normal(*shape))


def test_a_copy_of_a_warm_compiled_layer_has_its_own_result():
    layer, x = batchnorm.compiled.BatchNorm([1.0], [0.0], [0.0], [1.0], eps=0), np.ones((2, 1))
    first = layer.forward(x)
    assert copy.deepcopy(layer).forward(3 * x).tolist() == [[3], [3]]
    assert first.tolist() == [[1], [1]]
