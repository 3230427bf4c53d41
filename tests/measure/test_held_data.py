"""Repeated calls leave the user's data as it was, or say what they have changed."""

import array
import collections
import functools
import itertools
import mmap
import random
import sys
import types

import numpy as np
import pytest
import scipy.sparse
from helpers import needs

import labkit
from labkit.devices import host_memory


class Model:
    def __init__(self):
        self.w, self.steps, self.losses = np.ones(500), 0, []

    def step(self, g):
        self.w -= 0.5 * g
        self.steps += 1
        self.losses.append(self.steps)

    def step_by_rebinding(self, g):
        self.w = self.w - 0.5 * g
        self.steps += 1
        self.losses.append(self.steps)

    def wrong_step(self, g):
        self.w += 0.5 * g

    def idle(self, g):
        pass


G = np.ones(500)


def said(result):
    return " ".join(result.notes)


def verdicts(*versions, **options):
    variants = labkit.compare(*versions, **options).variants[1:]
    return ["differs" if v.difference else "agrees" if v.checked else "unchecked" for v in variants]


ROUTES = {
    "self": lambda model: (model.step, (G,)),
    "closure": lambda model: (lambda: model.step(G), ()),
    "argument": lambda model: (Model.step, (model, G)),
    "in a list": lambda model: (lambda models: models[0]["m"].step(G), ([{"m": model}],)),
    "partial": lambda model: (functools.partial(Model.step, model), (G,)),
    "default": lambda model: (lambda m=model: m.step(G), ()),
    "namespace": lambda model: (lambda box: box.m.step(G), (types.SimpleNamespace(m=model),)),
    "cached": lambda model: (functools.lru_cache(0)(lambda: model.step(G)), ()),
    "rebinding": lambda model: (model.step_by_rebinding, (G,)),
    "object array": lambda model: (lambda a: a[0].step(G), (np.array([model], object),)),
}
MEASUREMENTS = {
    "profile": lambda f, args: labkit.profile(f, args),
    "compare": lambda f, args: labkit.compare(f, f, args=args),
    "sweep": lambda f, args: labkit.sweep(f, make_args=lambda _: args, sizes=[1, 2]),
}


@pytest.mark.parametrize("measurement", MEASUREMENTS)
@pytest.mark.parametrize("route", ROUTES)
def test_an_object_is_put_back_whole_however_it_is_reached(route, measurement):
    model = Model()
    weights = model.w
    result = MEASUREMENTS[measurement](*ROUTES[route](model))
    assert model.w is weights
    assert (weights.tolist(), model.steps, model.losses) == ([1] * 500, 0, [])
    assert "has not put back" not in said(result)


def test_one_call_keeps_its_effects():
    model = Model()
    labkit.profile(model.step, (G,), once=True)
    assert (model.w[0], model.steps) == (0.5, 1)


def test_data_that_drifts_is_named():
    assert "further changes to `self.w`," in said(labkit.profile(Model().step, (G,)))


def test_it_is_put_back_after_an_error_too():
    model = Model()

    def failing():
        model.step(G)
        assert model.steps < 3

    with pytest.raises(AssertionError):
        labkit.profile(failing)
    assert (model.w[0], model.steps) == (1, 0)


GLOBALS = """
import numpy as np
A, B, PARAMS, QUEUE = np.ones(3), np.ones(3), {"w": np.ones(3), "t": 0}, [np.ones(3), np.ones(3)]
count = 0
class Shared:
    table = np.ones(3)
class Slotted:
    __slots__ = ("v", "later")
    def __init__(self):
        self.v = np.ones(3)
slotted = Slotted()
def helper():
    [A.fill(7) for _ in "x"]
def work():
    global B, count
    helper()
    B = B * 2
    PARAMS["w"] = PARAMS["w"] + 1
    PARAMS["t"] += 1
    QUEUE.append(QUEUE.pop(0) * 3)
    Shared.table = Shared.table + 1
    slotted.v += 1
    slotted.later = 1
    work.total += 1
    count += 1
work.total = np.ones(3)
"""


@pytest.mark.parametrize("through_its_module", [False, True])
def test_named_globals_are_put_back_and_the_rest_is_named(module, through_its_module):
    user = module(GLOBALS)
    report = labkit.profile((lambda: user.work()) if through_its_module else user.work)
    arrays = [user.A, user.B, user.PARAMS["w"], *user.QUEUE, user.Shared.table, user.slotted.v]
    assert np.array([*arrays, user.work.total]).tolist() == [[1, 1, 1]] * 8
    assert not hasattr(user.slotted, "later")
    assert user.count == user.PARAMS["t"] == report.runs
    assert "changed `count` and `PARAMS['t']`, which labkit has not put back" in said(report)


@pytest.mark.parametrize(
    ("make", "change"),
    [
        (list, lambda x: x.append(1)),
        (set, lambda x: x.add(len(x))),
        (collections.Counter, lambda x: x.update("ab")),
        (collections.deque, lambda x: x.append(1)),
        (np.random.default_rng, lambda x: x.random()),
        (random.Random, lambda x: x.random()),
        (itertools.count, next),
        (lambda: iter(range(10**6)), next),
        (lambda: (i for i in itertools.count(1000)), next),
        (lambda: types.SimpleNamespace(n=0), lambda x: setattr(x, "n", x.n + 1)),
    ],
)
def test_what_is_no_data_is_left_and_named(make, change):
    thing = make()
    assert "The repeated calls changed `thing" in said(labkit.profile(lambda: change(thing)))
    assert "changed" not in said(labkit.profile(lambda: id(thing)))


def test_a_file_that_was_written_to_is_named(tmp_path):
    with open(tmp_path / "log", "w") as log:
        assert "changed `log`" in said(labkit.profile(lambda: log.write("x")))


@pytest.mark.parametrize(
    ("make", "change", "read"),
    [
        (lambda: np.ma.array([1.0, 2], mask=[0, 0]), lambda x: x.put(0, np.ma.masked), str),
        (lambda: np.array([np.nan, -0.0]), lambda x: x.fill(0), np.ndarray.tobytes),
        (lambda: np.array(["a"], np.dtypes.StringDType()), lambda x: x.fill("b" * 40), str),
        (lambda: np.zeros(2, "i1,f8"), lambda x: x["f1"].fill(1), str),
        (lambda: np.array([[1], [1, 2]], object), lambda x: x[0].append(0), str),
        (lambda: np.ones(4), lambda x: (x.resize(2, 2), x.fill(2)), str),
        (lambda: types.MappingProxyType({"w": np.ones(2)}), lambda x: x["w"].fill(2), str),
        (lambda: bytearray(2), lambda x: x.append(1), bytes),
        (lambda: array.array("d", [1]), lambda x: x.append(1), str),
        (lambda: labkit.device("sim").xp.ones((3, 2))[:, 0], lambda x: x.__imul__(2), str),
    ],
)
def test_each_kind_of_data(make, change, read):
    box = types.SimpleNamespace(data=make())
    labkit.profile(lambda: change(box.data))
    assert read(box.data) == read(make())


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("form", ["csr", "csc", "lil", "dok"])
def test_a_sparse_argument_is_as_new_for_each_call(form):
    matrix, seen = scipy.sparse.csr_array(np.eye(2)).asformat(form), set()

    def fill_in(m):
        seen.add(m.sum())
        m[0, 1] = 5
        m[0, 0] += 1

    assert verdicts(fill_in, fill_in, lambda m: None, args=(matrix,)) == ["agrees", "differs"]
    assert (seen, matrix.toarray().tolist()) == ({2}, [[1, 0], [0, 1]])


def edits_of_a_frame():
    def in_place(frame):
        frame.loc[0, "a"] += 1

    def new_column(frame):
        frame.insert(0, "c", 1)

    return [
        in_place,
        new_column,
        lambda frame: frame.drop(columns="b", inplace=True),
        lambda frame: frame.sort_values("a", inplace=True),
        lambda frame: frame.rename(index={0: 5}, inplace=True),
    ]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("edit", edits_of_a_frame())
def test_a_frame_is_as_new_for_each_call_and_counts_in_agreement(edit):
    pd = needs("pandas")
    frame = pd.DataFrame({"a": [2.0, 1.0], "b": ["x", "y"]})
    before = frame.copy()
    assert verdicts(edit, edit, lambda f: None, args=(frame,)) == ["agrees", "differs"]
    pd.testing.assert_frame_equal(frame, before)


def test_the_array_under_a_series_is_put_back():
    pd = needs("pandas")
    values = np.ones(3)
    series = pd.Series(values, name="s", copy=False)
    labkit.profile(lambda s: s.iloc.__setitem__(0, 9), (series,))
    assert (values.tolist(), series.tolist(), series.name) == ([1, 1, 1], [1, 1, 1], "s")


def test_shared_data_counts_in_agreement_whether_changed_in_place_or_replaced():
    m = Model()
    versions = m.step, m.step_by_rebinding, m.wrong_step, m.idle
    assert verdicts(*versions, args=(G,)) == ["agrees", "differs", "differs"]
    assert labkit.compare(m.step, m.idle, args=(G,)).variants[1].difference.startswith("self.w ")


def test_each_version_s_own_data_counts_if_that_is_all_that_it_does():
    versions = Model().step, Model().step_by_rebinding, Model().wrong_step, lambda g: None
    assert verdicts(*versions, args=(G,)) == ["agrees", "differs", "differs"]
    other = Model()
    other.w *= 3
    assert verdicts(Model().step, other.step, args=(G,)) == ["unchecked"]


def test_working_memory_is_no_difference():
    def with_buffer(scale):
        buffer = np.empty(500)
        return lambda g: np.multiply(g, scale, out=buffer).sum() / scale

    out = np.zeros(500)
    assert verdicts(with_buffer(1), with_buffer(2), args=(G,)) == ["agrees"]
    assert verdicts(np.negative, lambda g: np.negative(g, out=out), args=(G,)) == ["agrees"]
    assert verdicts(np.sum, lambda g: np.abs(g, out=out).sum(), args=(G,)) == ["unchecked"]


def test_a_shared_buffer_is_in_doubt_but_spoiling_the_baseline_s_data_differs():
    m = Model()
    m.buffer = np.zeros(500)

    def spoiling(g):
        total = (m.w * g).sum()
        m.w.fill(0)
        return total

    versions = (
        lambda g: (m.w * g).sum(),
        lambda g: np.multiply(m.w, g, out=m.buffer).sum(),
        spoiling,
    )
    assert verdicts(*versions, args=(G,)) == ["unchecked", "differs"]


def test_a_first_mask_is_taken_off_again():
    values = np.ma.array([1.0, 30])
    assert labkit.profile(lambda: values.__setitem__(1, np.ma.masked)).notes == ()
    assert values.tolist() == [1, 30]


def test_sorting_a_sparse_matrix_s_indices_changes_no_value():
    matrix = scipy.sparse.csr_array(([1.0, 2], [1, 0], [0, 2]))
    assert verdicts(lambda: matrix.sort_indices() or 1, lambda: 1) == ["agrees"]
    assert matrix.indices.tolist() == [1, 0]


def test_the_global_generator_is_named():
    assert "changed `np.random`," in said(labkit.profile(lambda: np.random.rand() < 2))


def test_a_function_with_a_state_is_compared_by_value_on_both_calls():
    def running_total(leak):
        total = np.zeros(500)

        def add(g):
            total[:] = leak * total + g
            return total.copy()

        return add

    both = labkit.compare(running_total(1), running_total(1), running_total(0.5), args=(G,))
    assert (both.variants[1].difference, both.variants[1].checked) == (None, True)
    assert both.variants[2].difference.startswith("on a second call")


def test_random_changes_are_not_called_wrong():
    w, rng = np.zeros(9), np.random.default_rng(0)
    assert verdicts(*[lambda: w.__iadd__(rng.random(9)) is None] * 2) == ["unchecked"]


def test_a_copied_subclass_keeps_its_class_and_attributes():
    class WithUnit(np.ndarray):
        __slots__ = ("__dict__", "unit")

    x, seen = np.ones((3, 4)).view(WithUnit)[:, ::2], set()
    x.unit, x.source = "m", "ruler"
    labkit.profile(lambda a: seen.add((type(a), a.unit, a.source, a.strides, a is x)), (x,))
    assert seen == {(WithUnit, "m", "ruler", (32, 16), False)}


def test_closed_memory_is_never_read():
    with mmap.mmap(-1, 2**20) as block:
        dangling = np.ndarray(2**20, bool, buffer=block)
    assert labkit.profile(lambda: len(dangling)).notes == ()
    with pytest.raises(ValueError, match="memory that has been closed"):
        labkit.profile(len, (dangling,))


def test_data_that_is_too_large_to_save_is_named(monkeypatch):
    monkeypatch.setattr(host_memory, "available", lambda: 2_000_000)
    large, small = np.zeros(100_000), np.zeros(10)
    report = labkit.profile(lambda: (large.fill(1), small.fill(1)))
    assert (large[0], small[0]) == (1, 0)
    assert "no room to save `large`" in said(report)


def test_a_search_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr("labkit.measure.running.reachable.MOST_OBJECTS", 50)
    rows = [[i] for i in range(100)]
    assert "has not been noticed or put back" in said(labkit.profile(lambda: len(rows)))


def test_an_array_that_is_resized_in_place_still_gets_a_report(module):
    user = module("import numpy as np\na = np.zeros(400)\ndef grow():\n    a.resize(len(a) + 1)")
    try:
        user.grow()
    except ValueError:
        pytest.skip("On this Python, NumPy refuses to resize a global even without labkit.")
    assert "has put none of it back" in said(labkit.profile(user.grow))
    assert verdicts(user.grow, user.grow) == ["unchecked"]


def test_another_error_from_resize_is_an_error_like_any_other():
    w = np.zeros(3)
    with pytest.raises(ValueError, match="does not own"):
        labkit.profile(lambda: (w.fill(1), w[1:].resize(10)))
    assert w[0] == 0


def test_a_number_that_is_all_that_a_call_leaves_is_not_passed_as_checked():
    m, log = Model(), []
    versions = [
        functools.partial(lambda v: setattr(m, "loss", v), v) for v in (0.3, 0.1 + 0.2, 9.0)
    ]
    assert verdicts(*versions) == ["agrees", "unchecked"]
    assert verdicts(*[lambda: log.append(1)] * 2) == ["unchecked"]
    adding = [functools.partial(lambda k: m.losses.append(k * m.w), k) for k in (2, 2, 3)]
    assert verdicts(*adding) == ["agrees", "unchecked"]


def test_a_subclass_of_tuple_is_copied_without_its_constructor():
    class Pair(tuple):
        def __new__(cls, a, b):
            return super().__new__(cls, (a, b))

    pair, seen = Pair(np.ones(2), 1), set()
    pair.name = "p"
    labkit.profile(lambda p: seen.add((type(p), len(p), p.name, p[0] is pair[0])), (pair,))
    assert seen == {(Pair, 2, "p", False)}


def test_looking_runs_none_of_the_user_s_code():
    asked = []

    class Nosy(dict):
        def __getattribute__(self, name):
            asked.append(name)
            return super().__getattribute__(name)

        def __setitem__(self, key, value):
            asked.append("set")

        def __iter__(self):
            asked.append("iter")

    box = Nosy(w=np.ones(3))
    labkit.profile(lambda: dict.__setitem__(box, "w", None))
    assert (asked, dict.__getitem__(box, "w").tolist()) == ([], [1, 1, 1])


class Lazy:
    """Holds no data until it is first called."""

    def __init__(self):
        self.calls, self.mean = 0, None

    def centred(self, x, statistic):
        self.calls += 1
        if self.calls == 1:
            self.mean = statistic(x, keepdims=True)
        return x - self.mean


def test_a_version_cannot_take_its_answer_from_the_baseline_s_cache():
    lazy, x = Lazy(), np.arange(9.0) ** 2
    versions = [functools.partial(lazy.centred, statistic=f) for f in (np.mean, np.mean, np.max)]
    assert verdicts(*versions, args=(x,)) == ["agrees", "differs"]
    assert lazy.mean == x.mean()


def test_nor_from_a_memo_or_from_a_list_that_the_baseline_sorted():
    memo, box = {}, types.SimpleNamespace(items=[3, 1, 2])
    assert verdicts(*[functools.partial(memo.setdefault, "k", v) for v in (1, 1, 2)]) == [
        "agrees",
        "differs",
    ]
    smallest = lambda b: b.items.sort() or b.items[0], lambda b: b.items[0]
    assert verdicts(*smallest, args=(box,)) == ["differs"]


def test_nor_from_a_global_that_the_baseline_made(module):
    user = module("""
        def cached(value):
            global CACHE
            try:
                return CACHE
            except NameError:
                CACHE = value
                return value
        """)
    assert verdicts(lambda: user.cached(1), lambda: user.cached(2)) == ["differs"]
    assert user.CACHE == 1


def test_a_shared_log_is_no_doubt_and_loses_nothing():
    log = []
    both = labkit.compare(lambda: log.append("a") or 1, lambda: log.append("b") or 1)
    assert both.variants[1].checked
    assert [log.count("a"), log.count("b")] == [v.profile.runs for v in both.variants]


@pytest.mark.parametrize("number", [float, np.float32])
@pytest.mark.parametrize("make", [Model, types.SimpleNamespace])
def test_a_number_that_both_store_counts_beside_the_result(make, number):
    def storing(loss):
        return lambda model: setattr(model, "loss", number(loss)) or G

    versions = storing(100.0), storing(100.0), storing(-1.0)
    assert verdicts(*versions, args=(make(),)) == ["agrees", "unchecked"]


def test_an_array_that_each_stores_in_its_own_object_counts_beside_the_result():
    class Linear:
        def __init__(self, sign):
            self.sign = sign

        def backward(self, g):
            self.gradient = self.sign * g
            return 2 * g

    versions = [Linear(sign).backward for sign in (1, 1, -1)]
    assert verdicts(*versions, args=(G,)) == ["agrees", "unchecked"]


def test_work_that_leaves_no_trace_is_not_passed_as_checked(tmp_path):
    path = str(tmp_path / "out.npy")
    saving = lambda g: np.save(path, g), lambda g: np.save(path, -g)
    assert verdicts(*saving, args=(G,)) == ["unchecked"]
    assert verdicts(*[lambda g: g.fill(2)] * 2, args=(G,)) == ["agrees"]


def test_data_behind_an_import_inside_the_function_is_put_back(module, monkeypatch):
    state = module("import numpy as np\nW = np.ones(3)\ndef bump():\n    W[0] += 1", "held_state")
    monkeypatch.setitem(sys.modules, "held_state", state)

    def by_name():
        from held_state import W

        W += 1

    def by_module():
        import held_state as other

        other.bump()

    for function in (by_name, by_module):
        labkit.profile(function)
        assert state.W.tolist() == [1, 1, 1]


def test_held_data_is_compared_after_the_second_call_too():
    total = np.zeros(500)

    def adding(g):
        total[:] += g

    def setting(g):
        total[:] = g

    assert verdicts(adding, adding, setting, args=(G,)) == ["agrees", "differs"]
    assert verdicts(setting, setting, adding, args=(G,)) == ["agrees", "differs"]


def test_momentum_that_starts_at_zero_still_counts():
    class Optimizer:
        def __init__(self, momentum):
            self.momentum, self.w, self.velocity = momentum, np.ones(500), np.zeros(500)

        def step(self, g):
            self.velocity = self.momentum * self.velocity + g
            self.w -= self.velocity

    assert verdicts(*[Optimizer(m).step for m in (0.9, 0.9, 0)], args=(G,)) == ["agrees", "differs"]


def test_an_array_that_the_baseline_stored_is_not_taken_for_the_version_s():
    class Layer:
        def __init__(self):
            self.gradient = None

        def backward(self, g, stores=True, returns_itself=False):
            if stores:
                self.gradient = 2 * g
            return self if returns_itself else g

    for returns_itself, answer in [(False, "unchecked"), (True, "differs")]:
        backward = functools.partial(Layer().backward, returns_itself=returns_itself)
        forgetful = functools.partial(backward, stores=False)
        assert verdicts(backward, backward, forgetful, args=(G,)) == ["agrees", answer]


def test_a_function_s_cache_that_has_grown_is_named():
    window = functools.lru_cache(np.hanning)
    assert "changed `window`" in said(labkit.profile(lambda: window(4).fill(0)))
    assert "changed" not in said(labkit.profile(lambda: window(4).sum()))
