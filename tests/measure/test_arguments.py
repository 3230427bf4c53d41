import collections

import numpy as np
import pytest
from helpers import arrays, assert_same, floats, normal, shapes
from hypothesis import given
from hypothesis import strategies as st

import labkit
from labkit.measure.running.arguments import Arguments


def copied(*args):
    return Arguments(args).fresh()[0]


@given(st.tuples(floats, shapes).flatmap(lambda kind: arrays(*kind)))
def test_a_copy_has_the_values_and_strides_and_no_shared_memory(x):
    (copy,) = copied(x)
    assert_same(copy, x)
    assert copy.strides == x.strides or x.size == 0
    assert not np.shares_memory(copy, x)


def test_overlaps_are_kept():
    x = np.arange(10.0)
    whole, same, backwards, raw = copied(x, x, x[:4:-1], x[:1].view("u1"))
    whole[[0, 9]] = 0.1, -1
    assert same is whole
    assert backwards.tolist() == [-1, 8, 7, 6, 5]
    assert raw.tobytes() == np.float64(0.1).tobytes()


@pytest.mark.parametrize(
    "x",
    [
        np.broadcast_to(np.arange(3), (4, 3)),
        np.lib.stride_tricks.sliding_window_view(np.arange(6), 3),
        np.array([[1, "a"], [None, 2.5]], object).T[::-1],
        np.array(["a", "bc"]),
        np.array(["a", "b" * 40], np.dtypes.StringDType()),
        np.array([(1, 2.0)], [("a", "i1"), ("b", "f8")])["b"],
        np.array([(1, "x")], [("a", "i1"), ("b", "O")])["b"],
        np.ma.array([1, 2], mask=[0, 1]),
        np.arange(3).astype(">i4"),
        np.arange(3).astype("datetime64[D]"),
    ],
)
def test_unusual_arrays(x):
    (copy,) = copied(x)
    assert (type(copy), copy.dtype, copy.tolist()) == (type(x), x.dtype, x.tolist())
    assert copy.flags.writeable == x.flags.writeable


def test_containers_are_rebuilt_and_other_objects_are_passed_as_they_are():
    pair = collections.namedtuple("pair", "x other")(normal(3), object())
    loop = [collections.OrderedDict(pair=pair)]
    loop.append(loop)
    (copy,) = copied(loop)
    assert copy[1] is copy is not loop
    assert type(copy[0]) is collections.OrderedDict
    assert copy[0]["pair"].other is pair.other
    assert copy[0]["pair"].x is not pair.x


def test_an_in_place_function_spoils_neither_its_repeats_nor_the_callers_array():
    x, history, seen = np.ones(5), [1], set()

    def double(data, history):
        seen.add((data["x"][0][0], len(history)))
        data["x"][0] *= 2
        history.append(2)

    labkit.profile(double, args=({"x": [x]},), kwargs={"history": history})
    labkit.profile(double, args=({"x": [x]}, history), once=True)
    both = labkit.compare(double, double, args=({"x": [x]}, history))
    assert (seen, x.tolist(), history) == ({(1, 1)}, [1] * 5, [1])
    assert both.variants[1].verdict != "differs"
