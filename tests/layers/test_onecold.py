import numpy as np
import pytest
from helpers import arrays, assert_same, floats, normal, tiers
from hypothesis import given
from hypothesis import strategies as st

from labkit.layers import onecold
from labkit.layers.onecold import plain_loop
from labkit.layers.onecold.attempts import accuracy_without_argmax

each_tier = tiers(onecold, plain_loop)
SCORES = np.array([[0.1, 0.7, 0.2], [0.8, 0.1, 0.1], [0.2, 0.3, 0.5], [0.3, 0.4, 0.3]])
PETS = ["cat", "dog", "eel"]


def first_best(row):
    nans = [j for j, value in enumerate(row) if value != value]
    return nans[0] if nans else row.index(max(row))


@each_tier
@given(data=st.data(), samples=st.lists(st.integers(0, 3), max_size=2), classes=st.integers(1, 5))
def test_matches_a_plain_loop(tier, data, samples, classes):
    axis = data.draw(st.integers(0, len(samples)))
    scores = data.draw(arrays(data.draw(floats), (*samples[:axis], classes, *samples[axis:])))
    rows = np.moveaxis(scores, axis, -1)
    expected = np.zeros(samples, "int64")
    for i in np.ndindex(*samples):
        expected[i] = first_best(rows[i].tolist())
    assert_same(tier.onecold(scores, axis=axis), expected)
    assert_same(tier.onecold(scores, 10 * np.arange(classes), axis - scores.ndim), 10 * expected)


@each_tier
@pytest.mark.parametrize(
    "labels", [PETS, tuple(PETS), [5, "a", None], [(0, 1), (1, 0), (1, 1)], range(3)]
)
def test_labels_come_back_as_they_were_given(tier, labels):
    expected = [labels[i] for i in (1, 0, 2, 1)]
    assert tier.onecold(SCORES, labels).tolist() == expected
    assert tier.onecold(SCORES[0], labels) == labels[1]
    assert tier.onecold(tier.onehot(expected, labels), labels).tolist() == expected
    assert tier.accuracy(SCORES, [*expected[:3], labels[0]], labels) == 0.75


@each_tier
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float32"])
@given(values=arrays("int64", st.tuples(st.integers(0, 3), st.integers(0, 3)), st.integers(0, 3)))
def test_onecold_undoes_onehot(tier, dtype, values):
    hot = tier.onehot(values, 4, dtype)
    assert_same(hot, np.eye(4, dtype=dtype)[values])
    assert_same(tier.onecold(hot), values)


@each_tier
def test_results_are_not_shared_between_calls(tier):
    first = tier.onecold(SCORES), tier.onecold(SCORES, PETS)
    tier.onecold(-SCORES), tier.onecold(-SCORES, PETS)
    assert [result.tolist() for result in first] == [[1, 0, 2, 1], ["dog", "cat", "eel", "dog"]]


@each_tier
def test_accuracy_takes_indices_or_one_hot_rows(tier):
    targets = [1, 0, 0, 0]
    assert tier.accuracy(SCORES, targets) == 0.5
    assert tier.accuracy(SCORES, np.eye(3)[targets]) == 0.5
    assert tier.accuracy(SCORES.T, np.eye(3)[targets].T, PETS, axis=0) == 0.5
    assert tier.accuracy(SCORES[0], "dog", PETS) == 1
    assert tier.accuracy(SCORES[:2], [(0, 1, 0), (0, 0, 1)]) == 0.5


def test_the_workaround_fails_on_negative_scores_and_on_ties():
    hot = np.eye(3)[[1, 0, 0, 0]]
    assert accuracy_without_argmax(SCORES, hot) == 0.5
    assert accuracy_without_argmax(np.log(SCORES), hot) == 0
    assert accuracy_without_argmax(np.ones((4, 3)), hot) == 1


@each_tier
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.onecold(SCORES, PETS[:2]), "2 labels for 3 classes"),
        (lambda t: t.onecold(normal(2, 0)), "no classes"),
        (lambda t: t.onecold(SCORES, axis=2), "no axis 2"),
        (lambda t: t.onehot(["cat", "ant"], PETS), "'ant' is not among the labels"),
        (lambda t: t.onehot([-1], 3), "-1 is not among the labels"),
        (lambda t: t.onehot([1], [1, 1]), "twice"),
        (lambda t: t.accuracy(SCORES, [1, 2]), r"needs \(4,\)"),
        (lambda t: t.accuracy(SCORES, np.eye(3)[[0] * 4], PETS[:1]), "1 labels for 3"),
        (lambda t: t.accuracy(normal(0, 3), []), "no samples"),
        (lambda t: t.accuracy(SCORES, ["cat"] * 4), "check the labels"),
        (lambda t: t.accuracy(SCORES, [b"cat"] * 4, PETS), "check the labels"),
    ],
)
def test_errors_name_their_cause(tier, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(tier)


def test_a_tiny_input_skips_the_kernel(monkeypatch):
    monkeypatch.setattr(onecold.compiled, "FEW_SCORES", 1024)
    monkeypatch.setattr(onecold.compiled, "best_classes", None)
    assert_same(onecold.compiled.onecold(SCORES.T, axis=0), onecold.naive.onecold(SCORES))
