import functools
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import labkit
from benchmarks.answers import ACCEPTED, REFUSED
from labkit.devices import to_host
from labkit.diagnose import CAUSES
from labkit.measure.nested import arrays_in, map_arrays
from labkit.views.exercises import Attempt

ALL = labkit.exercises()
FUNCTIONS = [each for each in ALL if each.name.islower()]
ON_SIM = [each for each in FUNCTIONS if each.device.name == "sim"]


def each_of(exercises):
    return pytest.mark.parametrize("exercise", exercises, ids=[each.name for each in exercises])


def fails(exercise, answer, match):
    with pytest.raises(AssertionError, match=match):
        exercise.check(answer)


def test_they_cover_every_cause_and_both_devices():
    assert len(ALL) >= 24
    assert len(ON_SIM) >= 8
    limited = {name for each in ALL for name in each.budget}
    by_budget = {
        "temporaries": "peak_bytes",
        "host-sync": "syncs",
        "host-transfer": "bytes_to_host",
    }
    covered = {cause for each in ALL for cause in each.forbid}
    assert covered | {c for c, count in by_budget.items() if count in limited} == set(CAUSES)


@each_of(ALL)
def test_the_solution_passes_and_the_starter_is_right_but_slow(exercise):
    for seed in range(3):
        exercise.check(exercise.solution, seed=seed)
    fails(exercise, exercise.starter, "Values: passed\nBudget: failed")
    shown = (
        repr(exercise) + exercise._repr_html_() + exercise.attempt(exercise.starter)._repr_html_()
    )
    assert exercise.solution.__name__ not in shown


@each_of(FUNCTIONS)
def test_a_constant_or_a_cached_answer_fails(exercise):
    by_shape, by_value = {}, {}

    def remembered(memory, key, *args):
        name = key(args)
        if name not in memory:
            memory[name] = exercise.starter(*args)
        return memory[name]

    shapes = lambda args: tuple(arg.shape for arg in args)  # noqa: E731
    contents = lambda args: pickle.dumps(map_arrays(to_host, args))  # noqa: E731
    fails(exercise, functools.partial(remembered, {}, len), "Values: failed")
    fails(exercise, functools.partial(remembered, by_shape, shapes), "Values: failed")
    for _ in range(2):  # by now it has seen this seed's inputs
        fails(exercise, functools.partial(remembered, by_value, contents), "Budget: failed")


@each_of(FUNCTIONS)
def test_a_trip_through_python_lists_fails(exercise):
    def through_lists(*args):
        for array in arrays_in(args):
            array.tolist()
        return exercise.solution(*args)

    fails(exercise, through_lists, "Values: passed\nBudget: failed")


@each_of(FUNCTIONS)
def test_overwriting_the_input_fails(exercise):
    def spoils(*args):
        result = exercise.solution(*args).copy()
        args[0][...] = 0
        return result

    fails(exercise, spoils, "changed its input")


@each_of(ON_SIM)
def test_moving_the_work_to_the_host_fails(exercise):
    def on_host(*args):
        for arg in args:
            arg.get()
        return exercise.solution(*args)

    fails(exercise, on_host, "Values: passed\nBudget: failed")


@each_of(ALL)
def test_right_but_wrong_headed_answers_miss_the_budget(exercise):
    assert len(REFUSED[exercise.name]) >= 5
    for answer in REFUSED[exercise.name]:
        fails(exercise, answer, "Values: passed\nBudget: failed")


@each_of(ALL)
def test_other_honest_answers_pass(exercise):
    for answer in ACCEPTED[exercise.name]:
        exercise.check(answer)


@each_of(FUNCTIONS)
def test_the_starter_cannot_hide_in_a_thread_or_in_eval(exercise):
    starter = exercise.starter.__wrapped__

    def in_a_pool(*args):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(starter, *args).result()

    def in_eval(*args):
        return eval("starter(*args)", {"starter": starter, "args": args})

    fails(exercise, in_a_pool, "Values: passed\nBudget: failed")
    fails(exercise, in_eval, "Values: passed\nBudget: failed")


@each_of(ALL)
def test_what_is_shown_runs_as_pasted_under_the_name_that_the_cell_expects(exercise, module):
    exercise.check(getattr(module(repr(exercise.solution)), exercise.name))
    starter = getattr(module(repr(exercise.starter)), exercise.name)
    fails(exercise, starter, "Values: passed\nBudget: failed")


def test_a_result_must_be_where_the_task_says():
    fails(labkit.exercise("share_active"), lambda x: (x > 0).mean(axis=0), "still on the device")
    fails(labkit.exercise("rectify"), lambda x: x.get().clip(0), "is on the host")


def test_a_mistake_about_ties_is_shown_on_a_tie_whose_target_is_a_class():
    def any_of_the_best(scores, targets):
        rows = labkit.array_module(scores).arange(len(scores))
        return (scores[rows, targets] == scores.max(axis=1)).sum()

    fails(labkit.exercise("count_correct"), any_of_the_best, r"Given: \[\[1., 1.\]\] .*, \[1\] ")


def test_a_count_of_paths_that_overflows_fails():
    def in_bytes(a):
        return (a.astype("float32") @ a.astype("float32")).astype(int).astype("uint8")

    fails(labkit.exercise("two_step_paths"), in_bytes, "Values: failed")


@pytest.mark.parametrize(("speedup", "notes"), [(0.5, 1), (3, 0)])
def test_an_answer_that_passes_but_measures_slower_gets_a_note(monkeypatch, speedup, notes):
    passed = Attempt("clamp", True, True, (), speedup=speedup)
    monkeypatch.setattr(labkit.Exercise, "attempt", lambda self, answer: passed)
    assert len(labkit.exercise("clamp").attempt(abs).notes) == notes
