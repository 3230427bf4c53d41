from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers import normal

import labkit
from labkit.course import LABS
from labkit.devices import host_memory
from labkit.layers import recurrent, relu
from labkit.measure.counting import blind_spots

EXPERIMENTS = [
    pytest.param(name, experiment, id=f"{name}: {experiment.name}")
    for name in LABS
    for experiment in import_module(f"labkit.course.{name}").EXPERIMENTS
]
SMALL = {
    "table": (4, 16, 64),
    "relu": (8, 8),
    "onecold": (8, 10),
    "batchnorm": (2, 4, 3, 3),
    "recurrent": (3, 2, 3, 5),
}
WRONG = {
    "memory pool": {"shared ties"},
    "maximum": {"shared ties"},
    "accuracy, negative scores": {"no argmax"},
    "accuracy, tied scores": {"no argmax"},
}


@pytest.mark.parametrize(("name", "experiment"), EXPERIMENTS)
@pytest.mark.parametrize(
    ("dtype", "device"), [("float32", None), ("float64", None), ("float32", "sim")]
)
def test_only_the_wrong_versions_differ(name, experiment, dtype, device):
    lab = labkit.lab(name, experiment=experiment.name, dtype=dtype, device=device)
    assert {"default", "incident"} <= set(experiment.sizes)
    assert set(experiment.versions) <= set(experiment.about)
    both = labkit.compare(
        lab.versions,
        args=lab.make_args(8 if experiment.name == "flatten" else SMALL.get(name, "small")),
    )
    differing = {variant.name for variant in both.variants if variant.verdict == "differs"}
    assert differing == WRONG.get(experiment.name, set())
    notes = {(v.name, note) for v in both.variants for note in v.profile.notes}
    assert notes <= {("plain loop", blind_spots.NUMBA.why)}


def test_the_recurrent_lab_shows_its_state_changing_type():
    naive, optimized = labkit.lab("recurrent", size="incident").result.variants[:2]

    def marked(variant):
        operands = (operand for line in variant.profile.lines for operand in line.operands)
        return {o.expression: (o.changed, o.widened) for o in operands if o.changed or o.widened}

    assert marked(naive)["self.state"] == (("rank",), True)
    assert marked(optimized) == {}


def test_incident_sizes():
    assert labkit.lab("relu").make_args("incident")[0].shape == (2000, 1000)
    assert labkit.lab("onecold", size="incident", dtype=np.float64).make_args()[0].dtype == "f8"
    assert labkit.lab("onecold").make_args("incident")[0].shape == (128, 3755)
    assert labkit.lab("recurrent").make_args("incident")[0].shape == (11, 7, 3)


def test_adding_a_class_of_ones_own_and_adding_it_again():
    lab = labkit.lab("relu", size="small")

    class Mine(relu.naive.ReLU):
        def backward(self, grad):
            return grad

    assert lab.add(Mine).result.variants[-1].verdict == "differs"
    del Mine.backward
    variants = lab.add(Mine).result.variants
    assert variants[-1].verdict != "differs"
    assert [v.name for v in variants].count("Mine") == 1
    assert "Mine" not in labkit.lab("relu").versions


def test_adding_a_cell():
    class Mine(recurrent.naive.LSTMCell):
        pass

    lab = labkit.lab("recurrent", size="incident").add(Mine)
    args = lab.make_args()
    np.testing.assert_array_equal(lab.versions["Mine"](*args), lab.versions["naive"](*args))


def test_a_lab_over_anyones_functions():
    lab = labkit.Lab(np.sort, sorted, make_args=normal, sizes=[5, 50, 500], dtype="float64")
    assert lab.result.variants[0].profile.counts.allocated_bytes == 400
    assert [point.x for point in lab.result.sweep.points] == [5, 50, 500]
    assert "Time by size" in str(lab)


def test_a_size_that_would_not_fit_is_refused_before_anything_is_made():
    lab = labkit.lab("table", size=(4, 10**6, 10**6))
    with labkit.count() as counts, pytest.raises(MemoryError, match="Choose a smaller size"):
        _ = lab.result
    assert counts.allocations == 0


def test_a_sweep_that_would_not_fit_keeps_the_comparison(monkeypatch):
    monkeypatch.setattr(host_memory, "available", lambda: 10**7)
    result = labkit.Lab(np.sum, np.nansum, make_args=np.ones, sizes=[10, 10**8]).result
    assert result.sweep is None
    assert "needs at least 800 MB" in result.notes[-1]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tabel", {}, "no lab 'tabel'. Choose from: onecold"),
        ("relu", {"size": "huge"}, "no size 'huge'. Choose from: small"),
        ("relu", {"size": (0, 3)}, r"\(rows, columns\) in whole numbers"),
        ("relu", {"dtype": "int8"}, "no dtype 'int8'"),
        ("relu", {"versions": ["naive", "best"]}, "no version 'best'"),
        ("relu", {"experiment": "x"}, "no experiment 'x'"),
        ("relu", {"device": "tpu"}, "no device 'tpu'"),
    ],
)
def test_bad_choices(name, options, message):
    with pytest.raises(ValueError, match=message):
        labkit.lab(name, **options)


def test_adding_never_replaces_another_version():
    lab = labkit.Lab(np.sum, np.nansum, make_args=normal, sizes=[5])
    lab.add(lambda x: 1).add(lambda x: 2).add(np.sum)
    assert list(lab.versions) == ["sum", "nansum", "<lambda>", "<lambda> (yours)", "sum (yours)"]


@pytest.mark.parametrize("others", [["naive", "optimized"], ["optimized"]])
def test_a_wrong_version_that_is_ticked_first_is_not_the_baseline(others):
    result = labkit.lab("table", size="small", versions=["shared ties", *others]).result
    assert [v.name for v in result.variants if v.verdict == "differs"] == ["shared ties"]
    assert f"The baseline is {others[0]}" in result.notes[-1]


def test_a_version_that_differs_at_any_size_is_not_headlined_as_faster():
    def slow(x):
        return sum(x.tolist())

    def first_thousand(x):
        return x[:1000].sum()

    lab = labkit.Lab(slow, first_thousand, make_args=np.ones, sizes=[10, 1000, 2000], device="sim")
    variant = lab.result.variants[1]
    assert (variant.verdict, variant.speedup) == ("differs", None)
    assert "not at size 2,000" in variant.difference
    assert "faster" not in str(lab).splitlines()[0]


@pytest.mark.parametrize("name", LABS)
def test_a_two_version_lab_prints_little_and_shows_no_driver_of_ours(name):
    size = "incident" if name == "recurrent" else "small"
    result = labkit.lab(name, size=size, versions=["naive", "optimized"]).result
    assert len(str(result).splitlines()) <= 60
    folders = {Path(line.file).parent.name for v in result.variants for line in v.profile.lines}
    assert folders == {name}


def test_reused_selection_allocates_nothing_as_its_lesson_says():
    result = labkit.lab("table", size="small", versions=["naive", "reused selection"]).result
    assert result.variants[1].profile.counts.allocations == 0
