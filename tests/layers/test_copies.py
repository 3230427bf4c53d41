"""A copy of a layer goes on from where the original was, and shares no working memory with it."""

import copy
import functools
import pickle
from importlib import import_module

import cloudpickle
import numpy as np
import pytest
from helpers import assert_same, normal

from labkit.devices import to_host
from labkit.layers import recurrent, relu
from labkit.layers.recurrent import attempts, steps

TIERS = ["naive", "plain_loop", "optimized", "compiled"]


def pickled(layer, protocol):
    return pickle.loads(pickle.dumps(layer, protocol))


def pickled_out_of_band(layer):
    """The arrays are then loaded as read-only views."""
    buffers = []
    data = pickle.dumps(layer, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


COPIERS = [
    copy.copy,
    copy.deepcopy,
    *(functools.partial(pickled, protocol=n) for n in range(pickle.HIGHEST_PROTOCOL + 1)),
    pickled_out_of_band,
    lambda layer: cloudpickle.loads(cloudpickle.dumps(layer)),
    lambda layer: pickled(copy.copy(copy.deepcopy(layer)), 4),
]


@pytest.fixture(params=["cpu", "sim"])
def array(request, sim):
    """Makes an input whose axes lie in memory in neither row order nor column order."""
    xp = np if request.param == "cpu" else sim
    return lambda seed: xp.asarray(normal(3, 2, 4, seed=seed)).transpose(1, 0, 2)


def module_of(layer, tier):
    return import_module(f"labkit.layers.{layer}.{tier}")


def values(result):
    parts = result if isinstance(result, list | tuple) else [result]
    return np.array([to_host(part) for part in parts])


def check_copies(make, calls, disturb):
    """Copies the layer before each call. Each side is then used for other work in turn."""
    reference = make()
    expected = [values(call(reference)) for call in calls]
    for copier in COPIERS:
        for done in range(len(calls)):
            for copy_goes_on in (True, False):
                original = make()
                for call in calls[:done]:
                    call(original)
                twin = copier(original)
                goes_on, other = (twin, original) if copy_goes_on else (original, twin)
                for call, answer in zip(calls[done:], expected[done:], strict=True):
                    disturb(other)
                    result = call(goes_on)
                    disturb(other)
                    assert_same(values(result), answer)


def check_forward_and_backward(make, make_input, grad):
    def forward(seed):
        return lambda layer: layer.forward(make_input(seed))

    def backward(layer):
        return layer.backward(grad)

    def disturb(layer):
        layer.forward(make_input(50)), layer.backward(-grad)

    check_copies(make, [forward(0), backward, forward(10), backward], disturb)


@pytest.mark.parametrize("tier", TIERS)
def test_relu(tier, array):
    check_forward_and_backward(module_of("relu", tier).ReLU, array, array(9))


@pytest.mark.parametrize(
    ("tier", "name"), [*((tier, "MinTable") for tier in TIERS), ("attempts", "ReusedMask")]
)
def test_table(tier, name, array):
    make = getattr(module_of("table", tier), name)
    check_forward_and_backward(make, lambda seed: [array(seed + i) for i in range(3)], array(9))


@pytest.mark.parametrize("tier", TIERS)
def test_batchnorm(tier, array):
    check_copies(
        lambda: module_of("batchnorm", tier).BatchNorm(*abs(normal(4, 3))),
        [lambda layer: layer.forward(array(0)), lambda layer: layer.forward(array(1))],
        lambda layer: layer.forward(array(2)),
    )


def check_recur(recur, cell, array):
    rows = 5 * cell.gates
    weights = normal(rows, 4), normal(rows, 5), *normal(2, rows)
    xs, others = array(0), array(1)
    calls = [
        lambda layer: layer.forward(xs),
        lambda layer: layer.step(xs[0]),
        lambda layer: layer.state,
    ]

    def disturb(layer):
        layer.step(others[0]), layer.reset()

    check_copies(lambda: recur(cell(*weights)), calls, disturb)


@pytest.mark.parametrize(
    ("tier", "cell"),
    [*((tier, "LSTMCell") for tier in TIERS), ("optimized", "GRUCell"), ("compiled", "RNNCell")],
)
def test_recurrent(tier, cell, array):
    cells = module_of("recurrent", "naive" if tier == "plain_loop" else tier)
    check_recur(module_of("recurrent", tier).Recur, getattr(cells, cell), array)


@pytest.mark.parametrize(
    ("recur", "cell"), [(attempts.Annotated, recurrent.naive.GRUCell), (steps.Recur, steps.OneTanh)]
)
def test_recurrent_attempts(recur, cell, array):
    check_recur(recur, cell, array)


@pytest.mark.parametrize("tier", ["naive", "optimized", "compiled"])
def test_a_copy_remembers_that_its_sequence_is_of_vectors(tier):
    module = getattr(recurrent, tier)
    layer = module.Recur(module.RNNCell(normal(5, 4), normal(5, 5), *normal(2, 5)))
    layer.step(normal(4))
    twin = pickled(layer, 4)
    assert_same(twin.step(normal(4)), layer.step(normal(4)))
    with pytest.raises(ValueError, match="batch size changed from a single vector to 2"):
        twin.step(normal(2, 4))


def test_a_subclass_keeps_its_own_attributes():
    class Scaled(relu.optimized.ReLU):
        __slots__ = ("scale",)

    layer = Scaled()
    layer.scale, layer.weights = 3, np.ones(2)
    twin = copy.copy(layer)
    assert twin.scale == 3
    assert twin.weights is layer.weights
