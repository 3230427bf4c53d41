"""Answers that pass an exercise, over its starter: measured, or modelled on sim"""

from collections.abc import Iterator

import numpy as np

import labkit

from .answers import ACCEPTED, REFUSED
from .figure import Figure

CLEARLY_FASTER = 1.15
# A modelled time has no noise, so a smaller gain is just as clear.
CLEARLY_FASTER_IF_MODELLED = 1.05


def figures() -> Iterator[Figure]:
    for exercise in labkit.exercises():
        answers = [exercise.solution, *ACCEPTED[exercise.name], *REFUSED[exercise.name]]
        passing = [answer for answer in answers if passes(exercise, answer)]
        versions = [exercise._driven(version) for version in (exercise.starter, *passing)]
        args = exercise._make_args(np.random.default_rng(0), *exercise._sizes[-1])
        race = labkit.compare(
            *versions,
            args=args if isinstance(args, tuple) else (args,),
            device=exercise.device,
            rtol=exercise._tolerance.rtol,
            atol=exercise._tolerance.atol,
        )
        gains = [variant.speedup or 0 for variant in race.variants[1:]]
        yield Figure(
            f"{exercise.name}: the slowest that passes",
            min(gains),
            "×",
            least=CLEARLY_FASTER if race.timing == "measured" else CLEARLY_FASTER_IF_MODELLED,
            detail=f"{len(passing)} of {len(answers)} pass; the solution gains {gains[0]:.1f}×",
        )


def passes(exercise: labkit.Exercise, answer: object) -> bool:
    """With `check`, which records no progress."""
    try:
        exercise.check(answer)
    except AssertionError:
        return False
    return True
