"""Answers that pass an exercise, over its starter: measured, or modelled on sim"""

from collections.abc import Iterator

import labkit

from .answers import ACCEPTED, REFUSED, compiled
from .figure import Figure

CLEARLY_FASTER = 1.15
# A modelled time has no noise, so a smaller gain is just as clear.
CLEARLY_FASTER_IF_MODELLED = 1.05
# These pass on their counts and miss the target, for a reason that is not in the learner's code.
KNOWN_TO_GAIN_LITTLE = {
    compiled.standardize: "Numba, unlike NumPy, asks for no huge pages for its 34 MB result"
}


def figures() -> Iterator[Figure]:
    for exercise in labkit.exercises():
        answers = [exercise.solution, *ACCEPTED[exercise.name], *REFUSED[exercise.name]]
        passing = [answer for answer in answers if passes(exercise, answer)]
        versions = [exercise._driven(version) for version in (exercise.starter, *passing)]
        race = labkit.compare(
            *versions,
            args=exercise.example(),
            device=exercise.device,
            rtol=exercise._tolerance.rtol,
            atol=exercise._tolerance.atol,
        )
        gains = {a: v.speedup or 0 for a, v in zip(passing, race.variants[1:], strict=True)}
        for answer, reason in KNOWN_TO_GAIN_LITTLE.items():
            if answer in gains:
                name = f"{exercise.name}: a known exception"
                yield Figure(name, gains.pop(answer), "×", detail=reason)
        yield Figure(
            f"{exercise.name}: the slowest that passes",
            min(gains.values()),
            "×",
            least=CLEARLY_FASTER if race.timing == "measured" else CLEARLY_FASTER_IF_MODELLED,
            detail=f"{len(passing)} of {len(answers)} pass; "
            f"the solution gains {gains[exercise.solution]:.1f}×",
        )


def passes(exercise: labkit.Exercise, answer: object) -> bool:
    """With `check`, which records no progress."""
    try:
        exercise.check(answer)
    except AssertionError:
        return False
    return True
