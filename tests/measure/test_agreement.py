"""How values are compared. Each pair is the same, differs, or is unchecked."""

import array
import collections
import dataclasses
import decimal
import enum
import io
import math
import random
import threading
import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import labkit
from labkit.measure.agreement import pairs
from labkit.measure.agreement.outcomes import Mismatch, agreement, snapshot, snapshot_of
from labkit.measure.agreement.tolerance import Tolerance
from labkit.measure.running.call import Outcome

SAME, DIFFERS, UNCHECKED = "same", "differs", "unchecked"
X = np.random.default_rng(1).uniform(0.5, 2, 600)
X32 = X.astype("float32")
BIG = 2**62


def compared(a, b, inputs=(), varying=None, **given):
    tolerance = Tolerance(**given).for_inputs(inputs)
    return agreement(snapshot_of({"r": a}), snapshot_of({"r": b}), tolerance, varying)


def verdict(a, b, inputs=(), **options):
    found = compared(a, b, inputs, **options)
    assert found.checked or found.notes or found.differences or options.get("varying")
    return DIFFERS if found.differences else SAME if found.checked else UNCHECKED


def objects(*items):
    return np.fromiter(items, object, len(items))


class Box:
    def __init__(self, value=None):
        self.value = value

    def __repr__(self):
        return "Box"


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


# Integers


@pytest.mark.parametrize(
    "holder",
    [
        lambda n: n,
        lambda n: [n] * 50,
        lambda n: [0.5] * 50 + [n],
        lambda n: [-1] * 50 + [n + 2**63],
        lambda n: [None] * 50 + [n * 10**400],
        lambda n: [np.float32(1)] * 50 + [np.int64(n)],
        lambda n: [(0.5, n)] * 50,
        lambda n: objects(0.5, n),
        lambda n: objects([n], "text"),
        lambda n: np.array([(0.5, n)], "f8,i8"),
        lambda n: np.ma.array([n, 1], mask=[0, 1]),
        lambda n: array.array("q", [n]),
        lambda n: scipy.sparse.csr_array(np.array([[0, n]])),
    ],
)
def test_integers_are_exact_wherever_they_are(holder):
    assert verdict(holder(BIG), holder(BIG)) == SAME
    assert verdict(holder(BIG), holder(BIG + 1)) == DIFFERS


@pytest.mark.parametrize("dtype", ["uint64", "float64", "float32", "complex128", object])
def test_integers_are_exact_against_any_dtype(dtype):
    other = np.array([BIG, 3]).astype(dtype)
    assert verdict(np.array([BIG, 3]), other) == SAME
    assert verdict(np.array([BIG + 1, 3]), other) == DIFFERS
    assert verdict([BIG + 1, 3], other) == DIFFERS
    assert verdict(other, np.array([BIG + 1, 3])) != SAME


def test_floats_among_integers_may_be_rounded():
    assert verdict([BIG] * 40 + [0.1 + 0.2], [BIG] * 40 + [0.3]) == SAME
    assert verdict([BIG] * 40 + [0.3], [BIG] * 40 + [0.31]) == DIFFERS
    assert verdict(55, 55.00000000000001) == UNCHECKED
    assert verdict(10**12, 1e12 + 0.5) == DIFFERS
    assert verdict(1.0, 10**400) == DIFFERS


def test_a_given_tolerance_applies_to_integers_without_rounding_them():
    assert verdict([BIG] * 40, [BIG + 2] * 40, atol=2) == SAME
    assert verdict([BIG] * 40, [BIG + 3] * 40, atol=2) == DIFFERS
    assert verdict(np.uint8([0]), np.uint8([255]), atol=2) == DIFFERS


# Floats


@pytest.mark.parametrize(
    ("baseline", "version", "inputs", "expected"),
    [
        (X, X * (1 + 1e-12), [X], SAME),
        (X, X * (1 + 1e-7), [X], DIFFERS),
        (X, X * (1 + 1e-7), [X, X32], DIFFERS),
        (X32, X, [X32], SAME),
        (X, X32, [X32], SAME),
        (X, X32, [X], UNCHECKED),
        (X, X32, [], UNCHECKED),
        (X, X32 * np.float32(1.001), [X32], DIFFERS),
        (X, X.astype("float16"), [X], UNCHECKED),
        (X32, X.astype("float16"), [X32], UNCHECKED),
        (X * 1e-7, (X * 1e-7).astype("float16"), [], UNCHECKED),
        (np.arange(9.0), np.arange(9, dtype="float16"), [], SAME),
        (X, (X * 1.01).astype("float16"), [X], DIFFERS),
        (X32, (X * 1.01).astype("float16"), [X.astype("float16")], DIFFERS),
        (1.3, np.float16(1.313), [X32], DIFFERS),
        (1.3, 1.313, [X.astype("float16")], DIFFERS),
        (1.3, 1.300001, [X32], SAME),
        (1.3, 1.300001, [X], DIFFERS),
        (np.float64(1.3), 1.300001, [X32], UNCHECKED),
        (np.float32(1.3), 1.3, [], SAME),
        (np.inf, 1e308, [], DIFFERS),
        (X + 1j, X + 1.001j, [], DIFFERS),
    ],
)
def test_the_baseline_and_the_inputs_set_the_tolerance(baseline, version, inputs, expected):
    assert verdict(baseline, version, inputs) == expected


def test_a_given_tolerance_settles_a_narrower_dtype():
    assert verdict(X, X32, rtol=1e-6) == SAME
    assert verdict(X, X32, rtol=1e-9) == DIFFERS


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
@pytest.mark.parametrize("arrange", [np.asarray, np.sort])
def test_sums_that_cancel_are_not_called_wrong(dtype, scale, arrange):
    for seed in range(10):
        values = np.random.default_rng(seed).normal(size=2000)
        values = arrange((values - values.mean()) * scale).astype(dtype)
        in_order, pairwise = values.cumsum()[-1], values.sum()
        assert verdict(in_order, pairwise, [values]) != DIFFERS
        assert verdict(pairwise / 2000, in_order / 2000, [values]) != DIFFERS
        assert verdict(pairwise, values[:-1].sum(), [values]) == DIFFERS


def test_a_tiny_result_does_not_agree_with_everything():
    assert verdict(X * 1e-20, X * 2e-20, [X]) == DIFFERS
    assert verdict(1e-40, 0.0, [X]) == DIFFERS
    assert verdict(1e-9, 2e-9, [X]) == DIFFERS
    assert verdict(1e-13, 2e-13, [X]) == DIFFERS
    assert verdict(np.float32(3e-4), np.float32(0), [np.tile(X32, 100)]) == DIFFERS
    assert verdict(1e-14, 2e-14, [X]) == UNCHECKED
    assert verdict(1e-14, 2e-14, [X.tolist()]) == UNCHECKED
    assert verdict(1e-14, 2e-14, [X], atol=0) == DIFFERS
    assert verdict(np.float32(0.18), np.float32(0.19), [X32 + 100_000]) == DIFFERS


# Keys and sets


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ({1: "a", "s": 2}, {np.str_("s"): 2, np.int8(1): "a"}, SAME),
        ({(1, 2.0): X}, {(np.int64(1), 2): X + 0}, SAME),
        ({True: 1}, {1.0: 2}, DIFFERS),
        ({1: 0}, {"1": 0}, DIFFERS),
        ({float("nan"): 1}, {np.float64("nan"): 1}, SAME),
        ({float("nan"): 1}, {float("nan"): 2}, DIFFERS),
        ({Box(): 1}, {Box(): 1}, UNCHECKED),
        ({Box(): 1}, {Box(): 1, Box(): 1}, DIFFERS),
        (collections.OrderedDict(a=1, b=2), collections.OrderedDict(b=2, a=1), DIFFERS),
        (collections.OrderedDict(a=1, b=2), {"b": 2, "a": 1}, SAME),
        ({1, 2}, frozenset(np.arange(1, 3)), SAME),
        ({1, 2}, {1: 0, 2: 0}.keys(), SAME),
        ({1, 2}, {1: 0, 2: 0}, DIFFERS),
        ({BIG}, {BIG + 1}, DIFFERS),
        ({(1, float("nan"))}, {(1, float("nan"))}, SAME),
    ],
)
def test_keys_are_paired_by_equality(a, b, expected):
    assert verdict(a, b) == expected


def test_keys_that_look_alike_are_kept_apart():
    first, second = Box(), Box()
    assert verdict({first: 1, second: 2}, {second: 2, first: 1}) == SAME
    assert verdict({first: 1, second: 2}, {first: 3, second: 2}) == DIFFERS


def test_a_long_dict_names_the_key_that_is_missing():
    found = compared(dict.fromkeys(range(1000)), dict.fromkeys(range(999)))
    assert found.first_difference.endswith("it lacks 999")
    assert found.mismatches == {"r": Mismatch.FORM}


# Sparse arrays


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", [scipy.sparse.coo_array, scipy.sparse.coo_matrix])
def test_sparse_formats_zeros_and_duplicates(form, kind):
    dense = np.array([[0, 3.0, 0], [5, 0, 0]])
    untidy = kind(([5.0, 1, 0, 2, 4, -4], ([1, 0, 0, 0, 1, 1], [0, 1, 2, 1, 2, 2])), shape=(2, 3))
    assert verdict(kind(dense), untidy) == SAME
    assert untidy.nnz == 6
    assert verdict(untidy.asformat(form), kind(dense)) == SAME
    assert verdict(dense, untidy.asformat(form)) == SAME
    moved = kind(dense[:, ::-1]).asformat(form)
    assert compared(untidy, moved).first_difference.endswith("first at [1, 0]: 0.0, not 5.0")
    assert compared(untidy, moved.T).mismatches == {"r": Mismatch.SHAPE}
    assert verdict(kind((2, 3)).asformat(form), untidy) == DIFFERS


# pandas


def test_labels_and_their_order_count(pd):
    frame = pd.DataFrame({"a": [1, 1], "b": [1, 1]}, index=["x", "y"])
    assert verdict(frame, frame.copy()) == SAME
    assert compared(frame, frame[["b", "a"]]).first_difference.startswith("r.columns differs")
    assert compared(frame, frame[::-1]).first_difference.startswith("r.index differs")
    assert verdict(frame["a"], frame["a"].reset_index(drop=True)) == DIFFERS
    assert verdict(frame, frame[["a"]]) == DIFFERS
    assert verdict(frame["a"], frame["b"]) == UNCHECKED
    assert verdict(frame, frame.rename_axis("key")) == UNCHECKED
    assert verdict(frame, frame.to_numpy()) == UNCHECKED
    assert verdict(frame.to_numpy() + 1, frame) == DIFFERS
    assert verdict(pd.Series([1.0, np.nan]), np.array([1, np.nan])) == SAME
    assert verdict(pd.Series([1], [100]), pd.Series([1], [101]), rtol=0.1) == DIFFERS
    assert verdict(pd.Series([1], [0.3]), pd.Series([1], [0.1 + 0.2])) == UNCHECKED


def test_indexes(pd):
    pairs = pd.MultiIndex.from_tuples([("a", BIG), ("b", 2), ("c", None)])
    assert verdict(pairs, pairs.copy(deep=True)) == SAME
    pairs = pd.MultiIndex.from_tuples([("a", BIG), ("b", 2), ("c", 3)])
    assert verdict(pairs[:2], pd.MultiIndex.from_tuples([("a", BIG), ("b", 2)])) == SAME
    assert verdict(pairs[:2], pd.MultiIndex.from_tuples([("a", BIG + 1), ("b", 2)])) == DIFFERS
    assert verdict(pd.Series(1, pairs), pd.Series(1, pairs.swaplevel())) == DIFFERS
    assert verdict(pd.Series(1, pairs), pd.Series(1, ["a", "b", "c"])) == DIFFERS
    assert verdict(pd.RangeIndex(3), pd.Index([0, 1, 2])) == SAME
    assert verdict(pd.RangeIndex(3), pd.Index([0, 2, 1])) == DIFFERS


@pytest.mark.parametrize(
    ("dtype", "first", "second"),
    [
        ("Int64", BIG, BIG + 1),
        ("Float64", 0.5, 0.6),
        ("boolean", True, False),
        ("string", "a", "b"),
        ("category", "a", "b"),
        ("datetime64[ns]", "2020-01-01", "2020-01-01 00:00:00.000000001"),
        ("datetime64[ns, UTC]", "2020-01-01", "2020-01-02"),
        ("timedelta64[ns]", "1s", "2s"),
        ("period[D]", "2020-01-01", "2020-01-02"),
        ("Sparse[float]", 0.5, 0.6),
        (object, [X], [-X]),
    ],
)
def test_every_kind_of_column(pd, dtype, first, second):
    def frame(*values):
        return pd.DataFrame({"c": pd.Series(values, dtype=dtype), "f": 0.5})

    assert verdict(frame(first, None), frame(first, None)) == SAME
    assert verdict(frame(first, None), frame(second, None)) == DIFFERS
    assert verdict(frame(first, None), frame(first, first)) == DIFFERS
    assert verdict(frame(first, first), frame(first, None)) == DIFFERS


def test_columns_of_other_dtypes(pd):
    assert verdict(pd.Series([1, None], dtype="Int64"), pd.Series([1, np.nan])) == SAME
    assert verdict(pd.Series(["a", None], dtype="category"), pd.Series(["a", None])) == SAME
    times = pd.Series(pd.to_datetime(["2020-01-01"]))
    assert verdict(times.dt.as_unit("s"), times.dt.as_unit("ns")) == SAME
    assert verdict(times, times.dt.tz_localize("UTC")) == DIFFERS
    assert verdict(times, times.astype("int64")) == DIFFERS


def test_categories(pd):
    def of(categories, ordered=False):
        return pd.Series(pd.Categorical(["a", "b"], list(categories), ordered))

    assert verdict(of("ab"), of("ba")) == SAME
    assert verdict(of("ab"), of("abc")) == UNCHECKED
    assert verdict(of("ab", True), of("ba", True)) == DIFFERS
    assert verdict(of("ab", True), of("ab")) == DIFFERS


def test_a_snapshot_of_a_frame_is_a_copy(pd):
    frame = pd.DataFrame({"a": [1.0], "b": [[1]]})
    before = snapshot_of({"frame": frame})
    frame.loc[0, "a"] = 2
    frame["b"][0].append(2)
    found = agreement(before, snapshot_of({"frame": frame}), Tolerance())
    assert list(found.differences) == ["frame['a']", "frame['b'][0]"]


# PyTorch


def test_tensors(torch):
    tensor = torch.tensor(X32)
    assert verdict(tensor, X32) == SAME
    assert verdict(X32, torch.nn.Parameter(tensor) * 1) == SAME
    assert verdict(torch.nn.Parameter(tensor), -tensor) == DIFFERS
    assert verdict(torch.tensor([BIG]), np.array([BIG + 1])) == DIFFERS
    assert verdict(tensor.bfloat16(), tensor.bfloat16()) == SAME
    assert verdict(tensor.bfloat16(), 2 * tensor.bfloat16()) == DIFFERS
    assert verdict(tensor, tensor.bfloat16()) == UNCHECKED
    assert verdict(tensor, (1.01 * tensor).bfloat16()) == DIFFERS
    assert verdict(tensor.double().exp(), tensor.exp(), [tensor]) == SAME
    assert verdict(tensor, tensor.to("meta")) == UNCHECKED
    assert (
        verdict(tensor, tensor, [tensor.repeat(9, 9).requires_grad_(), tensor.bfloat16()]) == SAME
    )


@pytest.mark.filterwarnings("ignore:Sparse")
def test_sparse_tensors(torch):
    dense = torch.tensor([[0, 2.0], [3, 0]])
    for form in (dense.to_sparse(), dense.to_sparse(1), dense.to_sparse_csr()):
        assert verdict(form, dense) == SAME
        assert verdict(form, scipy.sparse.csc_array(dense.numpy())) == SAME
        assert verdict(form, dense.T.to_sparse()) == DIFFERS
    huge = torch.sparse_coo_tensor([[5, 5], [7, 7]], [1.0, 2.0], (10**8, 10**8))
    assert verdict(huge, huge.coalesce(), [huge]) == SAME
    assert verdict(huge, 2 * huge) == DIFFERS


# Graphs


def ring(length, last=0):
    nodes = [Box() for _ in range(length)]
    for i, node in enumerate(nodes):
        node.value, node.near = 0, [nodes[i - 1], nodes[(i + 1) % length]]
    nodes[length // 2].value = last
    return nodes[0]


def chain(depth, end, width=1):
    for _ in range(depth):
        end = [end] * width
    return end


def test_any_depth_and_any_sharing():
    assert verdict(ring(3000), ring(3000)) == SAME
    assert verdict(ring(3000), ring(3000, last=1)) == DIFFERS
    assert verdict(chain(10_000, 1, width=2), chain(10_000, 1, width=2)) == SAME
    assert len(compared(chain(10_000, 1), chain(10_000, 2)).first_difference) < 300
    assert verdict(chain(100, 1, width=2), np.ones((2, 2))) == DIFFERS
    assert verdict([[X]] * 2, [[X + 0], [X + 0]]) == SAME
    assert list(compared([X, X], [X, -X]).differences) == ["r[1]"]


def test_loops_of_other_lengths_take_linear_work_and_are_not_confirmed(monkeypatch):
    monkeypatch.setattr("labkit.measure.agreement.walk.SPARE_REVISITS", 0)
    visits, compare = [], pairs.Comparer.compare
    monkeypatch.setattr(pairs.Comparer, "compare", lambda *a: visits.append(1) or compare(*a))
    assert verdict(ring(500), ring(501)) == UNCHECKED
    assert len(visits) < 10 * 500


def test_one_change_anywhere_in_a_random_structure_is_found():
    def build(seed, changed):
        rng = random.Random(seed)
        nodes = [rng.random() + 1 for _ in range(6)]
        if changed:
            nodes[seed % 6] *= 1.001
        for _ in range(12):
            items = [nodes.pop(rng.randrange(len(nodes))), rng.choice([*nodes, None])]
            wrap = rng.choice([list, tuple, Box, collections.deque, lambda x: objects(*x)])
            nodes.append(wrap(items) if rng.random() < 0.8 else dict(enumerate(items)))
        nodes.append(nodes)
        return nodes

    for seed in range(60):
        assert verdict(build(seed, False), build(seed, False)) == SAME
        assert verdict(build(seed, False), build(seed, True)) == DIFFERS


# Objects


class Measured(np.ndarray):
    pass


def measured(unit):
    values = X.view(Measured)
    values.unit = unit
    return values


class Refusing:
    def __eq__(self, other):
        raise RuntimeError("no")


class Agreeable:
    def __eq__(self, other):
        return True


class Locked:
    def __init__(self, count):
        self.count, self.lock = count, threading.Lock()

    def __eq__(self, other):
        return self.count == other.count


class ByValue:
    def __init__(self, value):
        self.value = value

    def __eq__(self, other):
        return self.value == other.value


@dataclasses.dataclass
class Derived:
    offset: dataclasses.InitVar[int]

    def __post_init__(self, offset):
        self.total = offset


Colour = enum.Enum("Colour", "RED GREEN")
LOCKED, STREAM = Locked(1), io.StringIO()


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (measured("m"), measured("m"), SAME),
        (measured("m"), measured("km"), DIFFERS),
        (measured("m"), X, UNCHECKED),
        (np.ma.array([1, 2], mask=[0, 1]), np.ma.array([1, 9], mask=[0, 1]), SAME),
        (Derived(1), Derived(2), DIFFERS),
        (Colour.RED, Colour.RED, SAME),
        (Colour.RED, Colour.GREEN, DIFFERS),
        (decimal.Decimal("0.5"), decimal.Decimal("0.50"), SAME),
        (range(3), range(4), DIFFERS),
        (np.dtype("f4"), np.dtype("f4"), SAME),
        (ByValue(1), ByValue(1), SAME),
        (ByValue(1), ByValue(2), DIFFERS),
        (ByValue(math.nan), ByValue(math.nan), UNCHECKED),
        (ByValue(X), ByValue(X), UNCHECKED),
        (Refusing(), Refusing(), UNCHECKED),
        (objects(Refusing()), objects(Refusing()), UNCHECKED),
        ([object()] * 50, [object()] * 50, UNCHECKED),
        (1, Agreeable(), DIFFERS),
        (range(3), Agreeable(), DIFFERS),
        (LOCKED, LOCKED, UNCHECKED),
        (STREAM, STREAM, UNCHECKED),
        (Locked(1), Locked(2), DIFFERS),
        (random.Random(1), random.Random(2), UNCHECKED),
        (ValueError(1), ValueError(2), UNCHECKED),
        (np.broadcast_to(1.0, (10**5, 10**5)), np.broadcast_to(1.0, (10**5, 10**5)), UNCHECKED),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_what_was_not_compared_is_not_checked(a, b, expected):
    assert verdict(a, b) == expected


def test_a_snapshot_keeps_what_a_later_call_overwrites():
    held = {"array": X.copy(), "set": {1}, "cells": objects([1]), "own": ByValue(1), "box": Box(1)}
    before = snapshot_of(held)
    held["array"][0] = 0
    held["set"].add(2)
    held["cells"][0].append(2)
    held["own"].value = held["box"].value = 2
    assert len(agreement(before, snapshot_of(held), Tolerance()).differences) == len(held)


def test_arguments_are_copied_but_only_the_arrays_of_an_object():
    args = ([X.copy()], Box(X.copy()), Box(Box(X.copy())))
    outcome = Outcome(None, (args, {}), 0)
    before = snapshot(outcome)
    args[0][0][0] = args[1].value[0] = args[2].value.value[0] = 0
    found = agreement(before, snapshot(outcome), Tolerance())
    assert list(found.differences) == ["argument 0[0]", "argument 1.value"]


def test_a_name_on_one_side_only_is_not_checked():
    assert not agreement(snapshot_of({"a": 1}), snapshot_of({}), Tolerance()).checked


# A baseline that varies


@pytest.mark.parametrize(
    ("first", "second", "version", "expected"),
    [
        ((X, 1), (-X, 1), (2 * X, 1), UNCHECKED),
        ((X, 1), (-X, 1), (2 * X, 2), DIFFERS),
        ((X, 1), (-X, 1), (X[1:], 1), DIFFERS),
        ((X, 1), (X[1:], 1), (X[2:], 1), UNCHECKED),
        ([X] * 2, [-X] * 2, [2 * X, 3 * X], UNCHECKED),
        ([1.0, 2.0], [3.0, 2.0], np.array([5.0, 2.0]), UNCHECKED),
        (np.array([1.0, 2.0]), np.array([3.0, 2.0]), [5.0, 2.0], UNCHECKED),
        ([(1, 2)] * 500, [(3, 2)] * 500, [(4, 2)] * 500, UNCHECKED),
    ],
)
def test_only_the_steady_parts_are_held_against_a_version(first, second, version, expected):
    assert verdict(first, version, varying=compared(first, second)) == expected


def test_the_labels_of_random_values_are_still_compared(pd):
    first = pd.Series([1.0, 2.0], ["a", "b"])
    varying = compared(first, -first)
    assert verdict(first, 2 * first, varying=varying) == UNCHECKED
    assert verdict(first, first[::-1], varying=varying) == DIFFERS


# Cost, and the way from compare


def test_large_arrays_of_any_layout_are_compared_in_pieces():
    large = np.asfortranarray(np.ones((2000, 2000)))
    other = large + 1e-12
    other[1500, 7] = 2
    snapshots = snapshot_of({"r": large}), snapshot_of({"r": other})
    tracemalloc.start()
    try:
        found = agreement(*snapshots, Tolerance())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "1 of 4,000,000 values, first at [1500, 7]" in found.first_difference
    assert peak < large.nbytes / 2


def test_compare_reports_what_it_could_not_confirm():
    both = labkit.compare(np.exp, lambda x: np.exp(x.astype("float32")), args=(X,))
    assert both.variants[1].verdict != "differs"
    assert not both.variants[1].checked
    assert any("could not be confirmed" in note for note in both.notes)


def test_a_result_that_is_mostly_rounding_noise_is_not_called_wrong():
    rng = np.random.default_rng(0)
    wave, a = np.sin(2 * np.pi * 5 * np.arange(256) / 256), rng.normal(size=(50, 50))
    q = np.linalg.qr(a)[0]
    for expected, got, given in [
        (abs(np.fft.fft(wave))[:129], abs(np.fft.rfft(wave)), wave),
        (a @ np.linalg.inv(a), np.linalg.solve(a, a), a),
        (q.T @ q, np.einsum("ji,jk", q, q), q),
    ]:
        assert verdict(expected, got, [given]) != DIFFERS
        assert verdict(expected, got + 1e-8, [given]) == DIFFERS


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("fill", [-1e4, -1e9, -1e30])
@pytest.mark.parametrize("valid", [2, 20, 60])
def test_a_mask_s_fill_does_not_loosen_the_tolerance(dtype, fill, valid):
    scores = np.random.default_rng(0).normal(size=(64, 64)).astype(dtype)
    mask = np.where(np.arange(64) < valid, 0, fill).astype(dtype)
    assert verdict(scores / 3 + mask, scores * (1 / 3) + mask, [scores]) == SAME
    assert verdict(scores / 3 + mask, scores / 2.9 + mask, [scores]) == DIFFERS


def test_one_huge_value_does_not_turn_the_others_into_noise():
    assert verdict(np.append(X, 1e18), np.append(X * 1.01, 1e18), [X]) == DIFFERS


def test_the_names_of_a_named_tuple_s_fields_count():
    one, other = collections.namedtuple("A", "low high"), collections.namedtuple("B", "high low")
    assert verdict(one(0, 1), other(0, 1)) == UNCHECKED
    assert verdict(one(0, 1), one(0, 1)) == verdict(one(0, 1), (0, 1)) == SAME
    assert verdict(one(0, 1), one(0, 2)) == DIFFERS


def test_a_field_that_is_left_out_of_equality():
    @dataclasses.dataclass
    class Result:
        extra: object = dataclasses.field(compare=False)

    assert verdict(Result("a"), Result("a")) == SAME
    assert verdict(Result("a"), Result("b")) == UNCHECKED
    assert verdict(Result(X), Result(-X)) == DIFFERS


def test_generators_inside_a_result_are_not_read():
    assert verdict({"g": (i for i in "ab")}, {"g": (j for j in "ab")}) == UNCHECKED


def test_a_small_column_beside_large_ones_is_not_confirmed_by_their_tolerance():
    table = np.stack([X32 * 2e5, X32 * 5e4, X32 / 5], axis=1)
    assert verdict(table, table * np.float32([1, 1, 0]), [table]) == UNCHECKED
    assert verdict(table, table * np.float32([1, 1, 0]), [table], atol=0.001) == DIFFERS
    assert verdict(table, table / 7 * 7, [table]) == SAME
