import collections
import dataclasses
import itertools
import random
import sys
import types

import numpy as np
import pytest
import scipy.sparse
from helpers import normal

import labkit
from labkit.measure.running import call as calls
from labkit.measure.timing import verdict


@dataclasses.dataclass
class Fit:
    weights: np.ndarray


class Plain:
    def __init__(self, value):
        self.value = value


def difference(a, b, **options):
    return labkit.compare(lambda: a, lambda: b, **options).variants[1].difference


X = normal(50)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (None, None),
        ({"a": X, "b": [None, "s"]}, {"b": (None, "s"), "a": X.copy()}),
        (X, X * np.float32(1.000001)),
        (X, X.tolist()),
        (X.reshape(5, 10), X.reshape(5, 10).tolist()),
        (np.array([np.nan, np.inf]), np.array([np.nan, np.inf])),
        (3, np.int64(3)),
        (["a", "b"], np.array(["a", "b"])),
        (Fit(X), Fit(X.copy())),
        (Plain(X), Plain(X.copy())),
        (types.SimpleNamespace(x=X), types.SimpleNamespace(x=X.copy())),
        (scipy.sparse.eye(3).tocsr(), np.eye(3)),
        ({1, 2}, {2, 1}),
        (np.empty((0, 3)), np.empty((0, 3))),
    ],
)
def test_results_that_agree(a, b):
    assert difference(a, b) is None


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (X, None, "result is None, not an array of shape (50,)"),
        (X, X[:, None], "result has shape (50, 1), not (50,)"),
        (np.zeros(3), 0.0, "has shape (), not (3,)"),
        (X, X * np.float32(1.001), "differs in"),
        (X * 1e-20, X * 2e-20, "differs in 50 of 50"),
        (
            np.array([1e12, 1, 2]),
            np.array([1e12, 1, 3]),
            "1 of 3 values, first at [2]: 3.0, not 2.0",
        ),
        (np.array([2**60]), np.array([2**60 + 1]), "differs in 1"),
        (np.array([np.nan]), np.array([0.0]), "0.0, not nan"),
        (np.array([np.inf]), np.array([-np.inf]), "-inf, not inf"),
        ({"a": 1}, {"a": 1, "b": 2}, "a dict with keys"),
        ({"a": [X, X]}, {"a": [X, -X]}, "result['a'][1] differs"),
        ([X], [X, X], "a sequence of 2, not a sequence of 1"),
        (Fit(X), Fit(-X), "result.weights differs"),
        (Plain(1), Plain(2), "result.value is 2, not 1"),
        ("a", "b", "is 'b', not 'a'"),
        (np.ma.array([1, 2], mask=[0, 1]), np.array([1, 2]), "another mask"),
    ],
)
def test_results_that_differ(a, b, message):
    assert message in difference(a, b)


def test_tolerances_can_be_given():
    assert difference(1.0, 1.01, rtol=0.1) is None
    assert difference(0.0, 0.01, atol=0.1) is None
    assert difference(1.0, 1 + 1e-15, rtol=0, atol=0)


def test_a_narrower_dtype_agrees_with_a_note():
    both = labkit.compare(lambda x: np.exp(x.astype("f8")), np.exp, args=(X,))
    assert both.variants[1].speedup is not None
    assert "they agree as float32" in both.notes[0]


def test_a_changed_argument_differs_and_has_no_speedup():
    variant = labkit.compare(np.negative, lambda x: np.negative(x, out=x), args=(X,)).variants[1]
    assert (variant.verdict, variant.speedup, variant.interval) == ("differs", None, None)
    assert variant.difference.startswith("argument 0 differs")


def test_a_shared_buffer_cannot_agree_with_itself():
    out = np.empty_like(X)
    both = labkit.compare(lambda: np.add(X, 1, out=out), lambda: np.add(X, 2, out=out))
    assert both.variants[1].verdict == "differs"


def test_right_only_on_the_first_call_differs():
    total = np.zeros_like(X)
    both = labkit.compare(lambda x: x, lambda x: np.add(total, x, out=total), args=(X,))
    assert both.variants[1].difference.startswith("on a second call")


def test_a_random_function_is_not_called_wrong_but_its_steady_parts_are_checked():
    rng = np.random.default_rng(0)
    both = labkit.compare(
        lambda: (rng.random(9), 1),
        lambda: (rng.random(9), 1),
        lambda: (rng.random(8), 1),
        lambda: (rng.random(9), 2),
    )
    assert [v.verdict == "differs" for v in both.variants] == [False, False, True, True]
    assert "not compared" in both.notes[0]


def test_a_random_function_that_repeats_by_chance():
    coin = itertools.cycle([0, 0, 1, 1])
    both = labkit.compare(lambda: next(coin), lambda: next(coin))
    assert both.variants[1].verdict != "differs"


@pytest.fixture
def costing(monkeypatch):
    """Functions whose cost is set on a clock of the test's own."""
    now = [0.0]
    monkeypatch.setattr(calls, "perf_counter", lambda: now[0])

    def make(seconds, log=None):
        def function(*_):
            now[0] += seconds
            if log is not None:
                log.append((seconds, sys.gettrace()))
            return 0

        return function

    return make


def test_verdicts_and_speedups(costing):
    costs = {"base": 4, "quick": 1, "slow": 8, "close": 4.1}
    both = labkit.compare({name: costing(cost) for name, cost in costs.items()})
    assert [(v.name, v.verdict) for v in both.variants] == [
        ("base", "baseline"),
        ("quick", "faster"),
        ("slow", "slower"),
        ("close", "inconclusive"),
    ]
    quick = both.variants[1]
    assert (quick.seconds, quick.speedup, *quick.interval) == pytest.approx((1, 4, 4, 4))
    assert str(both).startswith(
        "quick is 4.00× faster than base; close against base is inconclusive; "
        "slow is 2.00× slower than base."
    )


def test_rounds_are_interleaved_in_both_orders_with_no_tracer(costing):
    log = []
    labkit.sweep(costing(1, log), costing(2, log), make_args=int, sizes=[1])
    timed = [cost for cost, _ in log[-16:]]
    pairs = list(zip(timed[::2], timed[1::2], strict=True))
    assert pairs.count((1, 2)) == pairs.count((2, 1)) == 4
    assert {tracer for _, tracer in log[-16:]} == {None}


def test_sweep_checks_agreement_at_each_size():
    result = labkit.sweep(np.sum, lambda x: x[:10].sum(), make_args=np.ones, sizes=[10, 2000])
    assert [(p.size, p.x, p.variants[1].verdict == "differs") for p in result.points] == [
        ("10", 10, False),
        ("2,000", 2000, True),
    ]


def test_equal_names_are_told_apart():
    assert [v.name for v in labkit.compare(int, int).variants] == ["int", "int #2"]


@pytest.mark.parametrize(("count", "rank"), [(8, 0), (11, 0), (12, 1), (20, 3), (100, 36)])
def test_the_interval_follows_the_sign_tests_table(count, rank):
    assert verdict.median_interval(range(count)) == (rank, count - 1 - rank)


def test_under_heavy_noise_verdicts_are_rarely_wrong_and_find_a_real_gap():
    rng = random.Random(0)

    def verdicts(factor):
        def times(cost):
            return [
                cost * rng.lognormvariate(0, 0.1) * rng.choice([1] * 19 + [5]) for _ in range(60)
            ]

        return [verdict.speedup(times(1), times(factor)).verdict for _ in range(200)]

    assert verdicts(1).count("inconclusive") >= 196
    assert verdicts(1.2).count("slower") >= 195


class Slotted:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value

    def __call__(self):
        return self.value


@pytest.mark.parametrize(
    "wrap",
    [
        Slotted,
        lambda x: collections.deque([x]),
        lambda x: {1: x}.values(),
        lambda x: map(np.copy, [x]),
    ],
)
def test_other_containers_are_looked_into(wrap):
    both = labkit.compare(lambda: wrap(X), lambda: wrap(X.copy()), lambda: wrap(-X))
    assert [variant.verdict == "differs" for variant in both.variants] == [False, False, True]


def test_what_cannot_be_compared_is_in_the_verdict():
    assert "not all of the results could be compared" in str(labkit.compare(object, object))


def test_the_values_of_a_short_tuple_are_judged_apart():
    single = np.float32
    assert difference((np.int64(1), single(1)), (np.int64(1), single(1.000001))) is None
    assert "result[2]" in difference(
        tuple(single([2e6, 1e6, 0.91])), tuple(single([2e6, 1e6, 0.19]))
    )
    ticks = itertools.count()
    both = labkit.compare(lambda: (1.0, next(ticks)), lambda: (-5.0, next(ticks)))
    assert both.variants[1].difference == "result[0] is -5.0, not 1.0"


def test_results_that_would_be_enormous_if_written_out():
    eye = scipy.sparse.eye(200_000, format="csr")
    assert difference(eye, eye.tocoo()) is None
    assert "200,000 of 200,000" in difference(eye, 2 * eye)
    ones, twos = (np.broadcast_to(value, (10**6, 10**6)) for value in (1.0, 2.0))
    assert difference(ones, ones[:]) is None
    assert difference(ones, twos)
    assert "ending in 001" in difference(10**5000, 10**5000 + 1)


def test_a_generator_may_reuse_its_buffer():
    def reusing(x):
        out = np.empty_like(x)
        return (np.add(x, i, out=out) for i in range(3))

    both = labkit.compare(lambda x: (x + i for i in range(3)), reusing, args=(X,))
    assert both.variants[1].difference is None


def test_arrays_of_an_object_argument_are_compared():
    model = Plain(np.zeros(3))
    versions = [lambda m, step=step: m.value.fill(step) for step in (1, 1, -1)]
    both = labkit.compare(*versions, args=(model,))
    assert [variant.verdict == "differs" for variant in both.variants] == [False, False, True]
