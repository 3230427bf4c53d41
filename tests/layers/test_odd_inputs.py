"""Every tier gives the same answer, or the same refusal, for subclasses and unusual memory."""

from importlib import import_module

import numpy as np
import pytest
from helpers import assert_same, normal

from labkit.layers import onecold

pytestmark = pytest.mark.filterwarnings("ignore:the matrix subclass")
TIERS = ["naive", "plain_loop", "optimized", "compiled"]


class OwnRules(np.ndarray):
    """Takes part in none of NumPy's operations, so that a tier fails if it computes with one."""

    __array_ufunc__ = None

    def __array_function__(self, *_):
        return NotImplemented

    def __getitem__(self, _):
        raise NotImplementedError


def unaligned(x):
    moved = np.ndarray(x.shape, x.dtype, np.empty(x.nbytes + 1, "uint8"), offset=1)
    moved[...] = x
    return moved


def masked(x):
    return np.ma.array(x, mask=x > 0.5)


SAME_VALUES = {
    "matrix": np.asmatrix,
    "own rules": lambda x: x.view(OwnRules),
    "record array": lambda x: x.view(np.recarray),
    "nothing masked": lambda x: np.ma.array(x, mask=False),
    "masked matrix": lambda x: np.ma.array(np.asmatrix(x)),
    "unaligned": unaligned,
}


def module_of(layer, tier):
    return import_module(f"labkit.layers.{layer}.{tier}")


def relu(tier, x, grad):
    layer = module_of("relu", tier).ReLU()
    return [layer.forward(x), layer.backward(grad)]


def table(tier, x, other):
    layer = module_of("table", tier).MaxTable()
    return [layer.forward([x, other]), *layer.backward(other)]


def batchnorm(tier, x, _):
    return [module_of("batchnorm", tier).BatchNorm(*abs(normal(4, x.shape[1]))).forward(x)]


def recurrent(tier, xs, batch):
    cell = module_of("recurrent", "naive" if tier == "plain_loop" else tier).LSTMCell
    cell = cell(normal(12, xs.shape[1]) / 9, normal(12, 3), *normal(2, 12))
    over_time, over_batch = (module_of("recurrent", tier).Recur(cell) for _ in range(2))
    return [over_time.forward(xs), over_batch.step(batch).copy(), over_batch.step(batch)]


def best_classes(tier, scores, others):
    module = module_of("onecold", tier)
    return [
        module.onecold(scores),
        module.onecold(scores, list(range(len(scores))), axis=0),
        np.asarray(module.accuracy(scores, others)),
    ]


@pytest.fixture(autouse=True)
def _kernel_from_a_few_scores(_kernel_at_any_size, monkeypatch):
    """So that the two shapes below fall on either side of the switch to a kernel."""
    monkeypatch.setattr(onecold.compiled, "FEW_SCORES", 100)


@pytest.mark.parametrize("convert", SAME_VALUES.values(), ids=SAME_VALUES)
@pytest.mark.parametrize("run", [relu, table, batchnorm, recurrent, best_classes])
def test_only_the_values_of_an_array_matter(run, convert):
    for shape in [(3, 3), (9, 37)]:
        x, other = normal(*shape), normal(*shape, seed=1)
        expected, kinds = run("naive", x, other), set()
        for tier in TIERS:
            results = run(tier, convert(x), convert(other))
            kinds.add(tuple(map(type, results)))
            for got, answer in zip(results, expected, strict=True):
                assert got.shape == answer.shape
                np.testing.assert_allclose(got, answer, atol=1e-5, rtol=1e-5, err_msg=tier)
        assert len(kinds) == 1


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("run", [relu, table, recurrent])
def test_masked_values_are_refused_where_they_have_no_meaning(run, tier):
    x = normal(4, 5)
    for inputs in [(masked(x), x), (x, masked(x))]:
        with pytest.raises(TypeError, match="has masked values"):
            run(tier, *inputs)


@pytest.mark.parametrize("tier", ["naive", "optimized", "compiled"])
def test_every_step_of_a_sequence_is_checked_for_masked_values(tier):
    module = module_of("recurrent", tier)
    layer = module.Recur(module.RNNCell(normal(2, 5), normal(2, 2), *normal(2, 2)))
    layer.step(np.ma.array(normal(4, 5)))
    with pytest.raises(TypeError, match="has masked values"):
        layer.step(masked(normal(4, 5)))


@pytest.mark.parametrize("tier", TIERS)
def test_batchnorm_keeps_the_mask(tier):
    x = masked(normal(9, 37))
    x[0, 0] = np.nan  # which masked arithmetic would add to the mask
    ((got,), (expected,)) = batchnorm(tier, x, None), batchnorm("naive", x.data, None)
    assert_same(got.mask, x.mask)
    assert not np.shares_memory(got.mask, x.mask)
    np.testing.assert_allclose(got.compressed(), expected[~x.mask], atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("dtype", ["float32", "int8", "bool"])
def test_a_masked_score_does_not_win(tier, dtype):
    for shape in [(3, 3), (9, 37)]:
        values = 9 * normal(*shape)
        scores = np.ma.array(values.astype(dtype), mask=values > 4)
        scores[0] = np.ma.masked
        module = module_of("onecold", tier)
        assert_same(module.onecold(scores), scores.argmax(axis=1))
        assert module.accuracy(scores, scores.argmax(axis=1)) == 1


@pytest.mark.parametrize("tier", TIERS)
def test_masked_targets_labels_and_parameters_are_refused(tier):
    module, partly = module_of("onecold", tier), np.ma.array([0, 1], mask=[False, True])
    for call in [
        lambda: module.accuracy(normal(2, 2), partly),
        lambda: module.accuracy(normal(2, 2), [partly, partly]),
        lambda: module.onecold(normal(2, 2), partly),
        lambda: module.onehot(partly, 2),
        lambda: module_of("batchnorm", tier).BatchNorm(partly, *np.ones((3, 2))),
    ]:
        with pytest.raises(TypeError, match="has masked values"):
            call()


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("dtype", [">f4", "float16", "longdouble"])
def test_scores_in_dtypes_that_no_kernel_takes(tier, dtype):
    scores = normal(9, 37).astype(dtype)
    scores[0, :2] = 9, np.nextafter(scores.dtype.type(9), scores.dtype.type(10))
    scores[1, 3:5] = np.nan
    assert_same(module_of("onecold", tier).onecold(scores), scores.argmax(axis=1))
