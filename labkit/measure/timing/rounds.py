"""Interleaved timing, with no instrument attached."""

import random
from statistics import median
from time import get_clock_info, perf_counter
from typing import NamedTuple

from ..running.call import Call
from . import verdict

MOST_ROUNDS = 200
# However slow the functions are, an unsettled race gets this many rounds.
PATIENT_ROUNDS = 20
TICK = get_clock_info("perf_counter").resolution


class Effort(NamedTuple):
    """In seconds: one function's turn in a round, and the least and the most for a race."""

    turn: float
    least: float
    most: float
    patient: bool


THOROUGH = Effort(turn=0.003, least=0.25, most=1.2, patient=True)
QUICK = Effort(turn=0.0005, least=0.0, most=0.05, patient=False)


def turn(call: Call, seconds: float) -> float:
    """The median of as many calls as fit in the time, and at least one."""
    end = perf_counter() + seconds
    times = [call.run().seconds]
    while perf_counter() < end:
        times.append(call.run().seconds)
    return max(median(times), TICK)


def timed_rounds(calls: list[Call], effort: Effort, label: str) -> list[list[float]]:
    """Each call's time in each round."""
    times: list[list[float]] = [[] for _ in calls]
    order = list(range(len(calls)))
    shuffle = random.Random(0).shuffle
    for call in calls:
        turn(call, 0)  # touches the pages that the rounds will use
    start = perf_counter()
    for done in range(1, MOST_ROUNDS + 1):
        calls[0].session.progress(f"{label}: round {done}")
        # Each order is followed by its reverse, so that nobody always runs after the same one.
        shuffle(order) if done % 2 else order.reverse()
        for i in order:
            times[i].append(turn(calls[i], effort.turn))
        spent = perf_counter() - start
        if done < verdict.FEWEST_ROUNDS or spent < effort.least:
            continue
        if all(verdict.is_settled(verdict.speedup(times[0], other)) for other in times[1:]):
            break
        if spent > effort.most and (done >= PATIENT_ROUNDS or not effort.patient):
            break
    return times
