import re
import sys

import numba
import numpy as np
import pytest

import labkit
from labkit.measure.data import Variant
from labkit.views.words import inconclusive


def doubling(**options):
    return labkit.Exercise(
        reference=lambda x: 2 * x, make_args=lambda rng: rng.random(3), **options
    )


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda x: None, "Is a `return` missing?"),
        (lambda x: x[:, None], "has shape (1, 1), not (1,)"),
        (lambda x: x[7], "raised IndexError on line"),
        (lambda: 0, "raised TypeError"),
        (lambda x: sys.exit(), "raised SystemExit"),
        (lambda x: "six", "is 'six'"),
        (np.ones(3), "Pass the function itself"),
        (dict, "This is a class"),
    ],
)
def test_a_mistake_gets_a_plain_explanation(answer, message):
    result = doubling().attempt(answer)
    assert (result.passed, result.values, result.budget) == (False, False, None)
    assert message in str(result)
    with pytest.raises(AssertionError) as raised:
        doubling().check(answer)
    assert message in str(raised.value)


def test_the_failing_input_is_shown_and_follows_the_seed():
    def message(seed):
        with pytest.raises(AssertionError) as raised:
            doubling().check(lambda x: x, seed=seed)
        return str(raised.value)

    assert message(1) == message(1) != message(2)
    assert "Given: [-1]" in str(doubling(edge_cases=[np.array([-1])]).attempt(lambda x: 2 * abs(x)))


def test_a_budget_names_the_line_and_the_speed_says_how_it_was_got():
    def wasteful(x):
        y = x + x
        return y.copy()

    result = doubling(budget={"allocations": 1}).attempt(wasteful)
    assert (result.values, result.budget, result.counts["allocations"]) == (True, False, 2)
    assert "y = x + x" in str(result)
    assert "measured" in result.speed
    assert "(modelled)" in doubling(device="sim").attempt(wasteful).speed


@pytest.mark.parametrize("size", [100, 200_000])
def test_counts_do_not_depend_on_numpy_s_reuse_of_temporaries(size):
    def chain(a):
        return a * a + a - a

    limits = {"allocations": 9, "peak_bytes": 10**9}
    exercise = labkit.Exercise(
        reference=chain, make_args=lambda rng: rng.random(size), budget=limits
    )
    counts = exercise.attempt(chain).counts
    assert (counts["allocations"], counts["peak_bytes"]) == (3, 16 * size)


def test_a_class_is_warmed_up_before_it_is_counted():
    class Fresh:
        def forward(self, x):
            return -x

    class Reusing:
        y = None

        def forward(self, x):
            self.y = np.negative(x, out=self.y)
            return self.y

    exercise = labkit.Exercise(
        reference=Fresh, make_args=lambda rng: rng.random(9), budget={"allocations": 0}
    )
    assert [exercise.attempt(each).budget for each in (Fresh, Reusing)] == [False, True]
    assert "Pass the class itself" in str(exercise.attempt(Reusing()))


def test_a_cause_that_cannot_be_looked_for_is_no_pass():
    assert "cannot be checked" in str(doubling(forbid="temporaries").attempt(eval("lambda x: 2*x")))


def test_hints_come_one_at_a_time_and_a_graded_exercise_has_no_solution():
    exercise = doubling(hints=["first", "second"])
    assert [exercise.hint() for _ in range(2)] == ["Hint 1 of 2. first", "Hint 2 of 2. second"]
    assert "no more hints" in exercise.hint()
    assert exercise.solution is None
    assert "x[1:] - x[:-1]" in repr(labkit.exercise("differences").solution)


def test_a_broken_exercise_is_not_the_learner_s_fault():
    broken = labkit.Exercise(reference=lambda x: 1 / 0, make_args=lambda rng: 1)
    assert "own reference failed" in str(broken.attempt(abs))
    with pytest.raises(RuntimeError, match="own reference"):
        broken.check(abs)
    with pytest.raises(ValueError, match="no cause 'slowness'"):
        doubling(forbid=["slowness"])
    with pytest.raises(TypeError, match="no count 'seconds'"):
        doubling(budget={"seconds": 1})


def test_a_narrow_dtype_buys_no_tolerance():
    assert "less precise" in str(doubling().attempt(lambda x: (2.02 * x).astype("float16")))


def test_an_instructor_s_mistakes_are_named_as_such():
    with pytest.raises(TypeError, match=r"\(rng, size\) if there are sizes"):
        doubling(sizes=[3])
    with pytest.raises(TypeError, match="starter must be a function"):
        doubling(starter="def f(): ...")
    with pytest.raises(RuntimeError, match='needs device="sim"'):
        doubling(budget={"launches": 0}).check(lambda x: 2 * x)
    broken = labkit.Exercise(reference=abs, make_args=lambda rng: {}["a"])
    assert "own make_args failed: KeyError" in str(broken.attempt(abs))


def test_text_forms_survive_a_windows_pipe():
    exercise, fused = labkit.exercise("softsign"), labkit.fuse(lambda x: x * x + 1)
    fused(np.ones(3))
    text = f"{exercise}{exercise.attempt(exercise.starter)}{fused}"
    assert text.encode("cp1252").decode("cp1252") == text


def test_a_wrong_answer_is_shown_on_the_smallest_input_with_enough_digits():
    def slightly_off_above_a_half(x):
        return np.where(x > 0.5, 2 * x + 1e-8, 2 * x)

    exercise = labkit.Exercise(reference=lambda x: 2 * x, make_args=lambda rng: rng.random(5000))
    _, given, expected, yours = exercise.attempt(slightly_off_above_a_half).problems
    numbers = [float(re.search(r"\[(.*)\]", line)[1]) for line in (given, expected, yours)]
    assert numbers[0] > 0.5
    assert numbers[2] - numbers[1] == pytest.approx(1e-8, rel=0.1)


def test_axes_that_belong_together_are_cut_together():
    exercise = labkit.Exercise(
        reference=lambda x, w: x @ w, make_args=lambda rng: (rng.random((40, 7)), rng.random(7))
    )
    given = exercise.attempt(lambda x, w: x.sum(axis=1)).problems[1]
    assert re.fullmatch(r"Given: \[\[[\d.]+\]\] \(float64\), \[[\d.]+\] \(float64\)", given)


def test_a_budget_missed_because_of_float64_says_so():
    def widens(x):
        y = x * np.sqrt(4)
        return y.astype("float32")

    exercise = labkit.Exercise(
        reference=lambda x: 2 * x,
        make_args=lambda rng: rng.random(1000, "float32"),
        budget={"peak_bytes": 6000},
    )
    assert re.search(r"float64.*\n.*y = x \* np.sqrt", str(exercise.attempt(widens)))
    narrow = exercise.attempt(lambda x: (x + x).copy())
    assert (narrow.budget, "float64" in str(narrow)) == (False, False)


@pytest.mark.parametrize(
    ("speedup", "interval", "words"),
    [(50, (0.9, 80), "too noisy.*50"), (1, (0.4, 3), "too noisy"), (1, (0.97, 1.04), "about as")],
)
def test_only_a_narrow_interval_is_called_about_as_fast(speedup, interval, words):
    variant = Variant("Yours", 1.0, None, speedup, interval, "inconclusive", None, True, None)
    assert re.search(words, inconclusive(variant, "the starter", "measured"))


@numba.njit
def doubled_in_steps(x, steps):
    for _ in range(steps):
        x = x.copy()
    return 2 * x


@pytest.mark.parametrize("steps", [0, 1, 5])
def test_the_arrays_that_numba_makes_are_counted(steps):
    exercise = labkit.Exercise(
        reference=lambda x: 2 * x,
        make_args=lambda rng: rng.random(1000),
        budget={"allocations": 2, "allocated_bytes": 10**6},
    )
    result = exercise.attempt(lambda x: doubled_in_steps(x, steps))
    counts = result.counts["allocations"], result.counts["allocated_bytes"]
    assert counts == (steps + 1, 8000 * (steps + 1))
    assert result.passed == (steps < 2)


def test_numba_is_no_hiding_place_for_python_or_for_compiling():
    exercise = doubling(budget={"allocations": 5})
    in_object_mode = numba.jit(forceobj=True)(lambda x: np.array([2 * value for value in x]))
    assert "object mode" in str(exercise.attempt(in_object_mode))

    def compiles_again(x):
        return numba.njit(lambda v: v + v)(x)

    assert "compiles on every call" in str(exercise.attempt(compiles_again))


def test_an_instructor_s_solution_is_shown_with_what_it_needs(module):
    teacher = module("""
        import numpy as np
        from numpy.typing import NDArray
        FACTOR = 2
        def _scaled(x: NDArray) -> NDArray:
            return np.multiply(x, FACTOR)
        def best(x: NDArray) -> NDArray:
            return _scaled(x)
        short = lambda x: FACTOR * x
    """)
    for solution in (teacher.best, teacher.short):
        exercise = doubling(name="double", solution=solution)
        exercise.check(module(repr(exercise.solution)).double)


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_an_example_is_fresh_arguments_of_the_counted_size_on_the_exercise_s_device(device):
    weights = np.ones(50)
    exercise = labkit.Exercise(
        reference=lambda x, w, factor: x * w * factor,
        make_args=lambda rng, n: (rng.random(n), weights[:n], 2),
        sizes=[3, 50],
        device=device,
    )
    x, w, factor = exercise.example()
    assert (x.shape, factor) == ((50,), 2)
    assert (labkit.array_module(x) is np) == (device == "cpu")
    before = x.tolist()
    x[...] = w[...] = 0
    assert [array.tolist() for array in exercise.example()[:2]] == [before, [1] * 50]
    report = labkit.profile(lambda x, w, factor: x * w, args=exercise.example())
    assert report.timing == ("measured" if device == "cpu" else "modelled")


def test_an_example_of_one_argument_is_a_tuple_too():
    (x,) = doubling().example()
    assert x.shape == (3,)


def test_finding_an_extreme_is_less_work_than_partly_sorting_and_that_less_than_sorting():
    exercise = labkit.Exercise(
        reference=np.max, make_args=lambda rng: rng.random(10_000), budget={"array_work": 0}
    )
    answers = [lambda x: x[x.argmax()], lambda x: np.partition(x, -1)[-1], lambda x: np.sort(x)[-1]]
    by_position, partly, fully = (exercise.attempt(f).counts["array_work"] for f in answers)
    assert by_position < partly < fully
