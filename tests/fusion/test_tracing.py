"""Whatever a function does while it is traced, fusing gives NumPy's values or a refusal."""

import collections
import copy
import functools
import numbers
import types

import numpy as np
import pytest
from helpers import assert_same

import labkit
from labkit.devices import to_host

REFUSED = "cannot be fused"


@pytest.fixture(params=["cpu", "sim"])
def xp(request, sim):
    return np if request.param == "cpu" else sim


def by_item(w):
    w[1] = 7


def by_operator(w):
    w *= 3


def by_a_view(w):
    w[::-1].fill(5)


CHANGES = {
    "item": by_item,
    "operator": by_operator,
    "view": by_a_view,
    "keyword": lambda w: np.add(w, w, out=w),
    "positional output": lambda w: np.add(w, w, w),
    "function": lambda w: np.copyto(w, w * 4),
    "partial": functools.partial(by_operator),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
@pytest.mark.parametrize("is_the_argument", [False, True])
def test_an_array_is_read_when_it_is_used(xp, change, is_the_argument):
    def run(prepare):
        model = types.SimpleNamespace(arrays={"w": xp.arange(1.0, 4.0)})

        def formula(x):
            w = model.arrays["w"]
            before, _ = x * w, change(w)
            return before + x * w

        return to_host(prepare(formula)(model.arrays["w"][:] if is_the_argument else xp.ones(3)))

    assert_same(run(labkit.fuse), run(lambda formula: formula))


def test_an_iterator_that_refills_one_buffer():
    def rows(buffer):
        for value in (2, 5):
            buffer[:] = value
            yield buffer

    def formula(x, weights):
        for w in weights:
            x = x * w
        return x

    assert labkit.fuse(formula)(np.ones(2), rows(np.empty(2))).tolist() == [10, 10]


def test_a_change_between_calls_is_seen():
    w = np.ones(2)
    fused = labkit.fuse(lambda x: x * w)
    first = fused(np.ones(2))
    w += 1
    assert (first.tolist(), fused(np.ones(2)).tolist()) == ([1, 1], [2, 2])


def test_nothing_is_copied_for_a_formula_that_only_reads(xp):
    w = xp.ones(100)

    def scaled(x):
        return np.maximum(x * w, 0)

    class Model:
        bias = xp.ones(100)

        @labkit.fuse
        def forward(self, x):
            return np.where(x > 0, scaled(x), self.bias).astype("float32")

    @labkit.fuse
    def updates_its_own_value(x):
        y = x * 2
        y += x
        return y

    x = xp.ones(100)
    for fused in (Model().forward, updates_its_own_value):
        fused(x)
        with labkit.count() as counts:
            fused(x)
        assert (counts.allocations, counts.launches) == (1, xp is not np)


def test_a_placeholder_is_of_no_use_after_its_call():
    kept = []

    @labkit.fuse
    def difference(x):
        kept.append(x * 2)
        return x - kept[0]

    assert difference(np.ones(2)).tolist() == [-1, -1]
    with pytest.raises(TypeError, match="kept from a call which has ended"):
        difference(np.ones(2))


@functools.singledispatch
def dispatched(_):
    return "something else"


dispatched.register(np.ndarray, lambda _: "an array")


def length(x):
    try:
        return len(x)
    except TypeError:
        return None


QUESTIONS = {
    "class": lambda x: (isinstance(x, np.ndarray), isinstance(x, np.generic), x.__class__),
    "number": lambda x: (np.isscalar(x), isinstance(x, float), isinstance(x, numbers.Number)),
    "dispatch": dispatched,
    "shape": lambda x: (np.ndim(x), np.shape(x), np.size(x), length(x), np.iterable(x), x.nbytes),
    "dtype": lambda x: (np.result_type(x, 1.0), np.iscomplexobj(x), np.ma.isMaskedArray(x)),
    "attributes": lambda x: [hasattr(x, n) for n in ("sum", "get", "mask", "__array_namespace__")],
}


@pytest.mark.parametrize("question", QUESTIONS.values(), ids=QUESTIONS)
@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_a_placeholder_answers_as_its_array_would(xp, question, shape):
    answers = []

    def formula(x):
        values = x, x + 1, np.where(x > 0, x, x), (x + 1).astype("float32"), np.ones_like(x + 1)
        answers.append([question(value) for value in values])
        return x + 1

    labkit.fuse(formula)(xp.ones(shape)), formula(xp.ones(shape))
    assert answers[0] == answers[1]


def is_plain(x):
    return type(x) is np.ndarray


class Checker:
    kind_of = type

    def accepts(self, x):
        return self.kind_of(x).__name__ == "ndarray"


def falls_back(attempt, error=Exception):
    def formula(x):
        try:
            return x - attempt(x)
        except error:
            return x + 1

    return formula


def strict_division(x):
    with np.errstate(divide="raise"):
        return x / 0


SHARED, CHECKER = np.ones(2), Checker()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: x + (type(x) is np.ndarray), "calls type"),
        (lambda x: x + is_plain(x), "is_plain calls type"),
        (lambda x: x + CHECKER.accepts(x), "accepts calls kind_of"),
        (lambda *xs: xs[0] + (np.ndarray in map(type, xs)), "calls type"),
        (lambda x: x + (x is SHARED), "compares identities"),
        (lambda x: x + hasattr(x, "strides"), "strides"),
        (falls_back(np.mean, TypeError), "mean is a reduction"),
        (falls_back(lambda x: x[0]), "indexes"),
        (falls_back(np.asarray), "needs an array's values"),
        (falls_back(lambda x: x.astype(int, casting="unsafe")), "passes casting"),
        (falls_back(lambda x: np.zeros_like(x, shape=2)), "passes shape"),
        (falls_back(strict_division, FloatingPointError), "floating-point errors"),
        (lambda x: np.clip(x, 0, 1, x * 2), "passes out"),
        (lambda x: x.astype(float, copy=False).__iadd__(1), "writes into an array"),
    ],
)
def test_what_a_placeholder_cannot_answer_is_refused(function, reason):
    with pytest.raises(TypeError, match=f"{REFUSED}: .*{reason}"):
        labkit.fuse(function)(SHARED)


def test_type_may_be_asked_of_a_scalar_or_for_an_error_message():
    @labkit.fuse
    def formula(x, scale=2):
        if not isinstance(x, np.ndarray):
            raise TypeError(f"x is a {type(x).__name__}")
        return x + (scale if type(scale) is int else 0)

    assert [formula(np.ones(1), *scale).item() for scale in ([], [3], [3.0])] == [3, 4, 1]


def updates(x):
    y = x + 1
    same, uncopied, copied = y, y.astype(y.dtype, copy=False), copy.copy(y)
    y += 1
    return same + uncopied + copied


@pytest.mark.parametrize("shape", [(), (2,)])
def test_an_update_reaches_the_names_that_it_would_in_numpy(shape):
    assert_same(labkit.fuse(updates)(np.ones(shape)), updates(np.ones(shape)))


def test_an_array_given_twice_is_one_object_and_a_named_tuple_keeps_its_class():
    pair, x = collections.namedtuple("pair", ["same", "other"]), np.ones(1)
    result = labkit.fuse(lambda a, b: pair(a + (a is b), b + 0))(x, x)
    assert (result.same.item(), result.other.item()) == (2, 1)


class Doubling(np.ndarray):
    def __add__(self, other):
        return 2 * np.asarray(self) + other


class Tagged(np.ndarray):
    pass


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("convert", [np.ma.array, np.asmatrix, lambda x: x.view(Doubling)])
@pytest.mark.parametrize("shape", [(2, 2), (0, 2)])
def test_an_array_with_its_own_arithmetic_is_refused(convert, shape):
    odd, ordinary = convert(np.ones(shape)), np.ones(shape)
    for function, x in [(lambda x: x + 1, odd), (lambda x: x, odd), (lambda x: x + odd, ordinary)]:
        with pytest.raises(TypeError, match="arithmetic of its own"):
            labkit.fuse(function)(x)


def test_a_subclass_with_ordinary_arithmetic_is_fused():
    fused = labkit.fuse(lambda x: x + isinstance(x * 2, Tagged))
    assert fused(np.ones(2).view(Tagged)).tolist() == [2, 2]


PROFILED = """
import numpy as np, labkit
w = np.ones(50)

@labkit.fuse
def formula(x, shift=1):
    y = x * w
    return y + (shift if type(shift) is int else 0)
"""


@pytest.mark.parametrize("once", [False, True])
def test_a_profile_does_not_change_how_a_function_is_fused(module, once):
    formula, x = module(PROFILED).formula, np.ones(50)
    formula(x)
    assert labkit.profile(lambda: formula(x), once=once).counts.allocations == 1
