"""An exercise, an attempt at it, a hint and a solution, as text and as HTML."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ..measure.data import Race, Variant
from . import words
from .pasting import pastable
from .units import printable

ARRAY_WORK_IS = (
    "array_work is modelled from counts: the elements that each operation goes over, "
    "weighted by how costly its kind is."
)


def _html(**values: Any) -> str:
    from .html import render

    return render(
        "exercise", **{"title": "", "checks": [], "lines": [], "code": [], "notes": [], **values}
    )


@dataclass(frozen=True, repr=False)
class Attempt:
    name: str
    values: bool
    budget: bool | None  # None if the values were wrong, so that it was not checked
    problems: tuple[str, ...]
    counts: dict[str, int | None] = field(default_factory=dict)
    speedup: float | None = None
    speed: str = ""
    rules: str = ""
    advice: str = ""
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return self.values and bool(self.budget)

    def __bool__(self) -> bool:
        return self.passed

    def timed(self, race: Race) -> "Attempt":
        baseline, *others = race.variants
        speed = " ".join(_speed(variant, baseline.name, race.timing) for variant in others)
        return replace(self, speedup=others[0].speedup, speed=speed)

    def _checks(self) -> list[tuple[str, bool | None, str, tuple[str, ...]]]:
        counted = ", ".join(f"{name} {n:,}" for name, n in self.counts.items() if n is not None)
        cost = {True: f"passed, with {counted}", False: "failed", None: "not checked yet"}
        return [
            (
                "Values",
                self.values,
                "passed" if self.values else "failed",
                self.problems * (not self.values),
            ),
            ("Budget", self.budget, cost[self.budget], self.problems * self.values),
        ]

    def _title(self) -> str:
        return f"{self.name}: {'solved' if self.passed else 'not solved yet'}"

    def __repr__(self) -> str:
        lines = [self._title()]
        for label, _, outcome, problems in self._checks():
            lines += [f"{label}: {outcome}", *(f"  {problem}" for problem in problems)]
        lines += [self.rules * (not self.passed), self.speed, *(f"Note: {n}" for n in self.notes)]
        return "\n".join(map(printable, filter(None, lines)))

    def _repr_html_(self) -> str:
        return _html(
            title=self._title(),
            checks=self._checks(),
            lines=[self.rules * (not self.passed), self.speed, self.advice],
            notes=self.notes,
        )


def _speed(variant: Variant, baseline: str, timing: str) -> str:
    if variant.verdict in ("faster", "slower"):
        return f"{variant.name} is {words.outcome(variant)} than {baseline} ({timing})."
    if variant.speedup is None:
        return f"{variant.name} gave other values than {baseline} while it was being timed."
    return words.inconclusive(variant, baseline, timing)


class Source:
    """A function or a class that can be called as usual, and that shows as its source."""

    __wrapped__: Callable[..., Any]

    def __init__(self, code: Callable[..., Any], name: str) -> None:
        """It is shown under that name."""
        functools.update_wrapper(self, code, updated=())
        self._shown_as = name if name.isidentifier() else None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__wrapped__(*args, **kwargs)

    def __repr__(self) -> str:
        try:
            text = pastable(self.__wrapped__, self._shown_as)
        except (OSError, TypeError, SyntaxError):
            text = f"# There is no source for {self.__wrapped__!r}."
        return "\n".join(map(printable, text.splitlines()))

    def _repr_html_(self) -> str:
        return _html(code=repr(self).splitlines())


class Text(str):
    def __repr__(self) -> str:
        return printable(self)

    def _repr_html_(self) -> str:
        return _html(lines=[str(self)])


def rules(exercise: Any) -> str:
    limits = ", ".join(f"{name} at most {limit:,.0f}" for name, limit in exercise.budget.items())
    forbidden = f" Not allowed: {', '.join(exercise.forbid)}." * bool(exercise.forbid)
    glossary = f" {ARRAY_WORK_IS}" if "array_work" in exercise.budget else ""
    return f"Budget: {limits}.{forbidden}{glossary}"


def how_to_find_the_line(name: str, is_compiled: bool) -> str:
    """A profile shows no lines of what Numba has compiled, but `py_func` is the plain function."""
    function = f"{name}.py_func" if is_compiled else name
    return (
        "The line to blame is yours to find. To see what each line costs, run "
        f'`labkit.profile({function}, args=labkit.exercise("{name}").example())`.'
    )


def exercise_text(exercise: Any) -> str:
    return printable(" ".join(filter(None, [f"{exercise.name}:", exercise.task, rules(exercise)])))


def exercise_html(exercise: Any) -> str:
    code = repr(exercise.starter).splitlines() if exercise.starter else []
    return _html(title=exercise.name, lines=[exercise.task, rules(exercise)], code=code)
