"""Interleaved timing, with no instrument attached."""

import random
from statistics import median, median_low
from time import get_clock_info, perf_counter
from typing import NamedTuple

from ...own_errors import OwnErrors
from ..running.call import Call
from . import verdict
from .relocation import Relocation

SECONDS_FOR_ONE_FUNCTION = 0.1
SLOW_CALL = 0.05  # seconds
LARGEST_RATIO_OF_ALIKE_TIMES = 1.25
MOST_ROUNDS = 200
# However slow the functions are, an unsettled race gets this many rounds.
ROUNDS_IF_IN_DOUBT = 20
TICK = get_clock_info("perf_counter").resolution


class Effort(NamedTuple):
    """In seconds: one function's turn in a round, and the least and the most for a race."""

    turn: float
    least: float
    most: float
    patient: bool


THOROUGH = Effort(turn=0.003, least=0.25, most=1.2, patient=True)
QUICK = Effort(turn=0.0005, least=0.0, most=0.05, patient=False)


def time_one_call(call: Call) -> float:
    return max(call.run().seconds, TICK)


def turn(call: Call, seconds: float) -> float:
    """One function's share of a round: the median of the calls that fit in it, at least one."""
    end = perf_counter() + seconds
    times = [call.run().seconds]
    while perf_counter() < end:
        times.append(call.run().seconds)
    return max(median(times), TICK)


def typical_seconds(call: Call) -> float:
    """The time of a warm call, when there is nothing to compare it with."""
    call.say("timing")
    end = perf_counter() + SECONDS_FOR_ONE_FUNCTION
    times = [time_one_call(call), time_one_call(call)]
    # Two slow calls that agree are enough. If they do not, one of them met a stall.
    while perf_counter() < end or (len(times) < 3 and not _are_slow_and_alike(*times)):
        times.append(time_one_call(call))
    return median_low(times)


def _are_slow_and_alike(a: float, b: float) -> bool:
    return min(a, b) > SLOW_CALL and max(a, b) < LARGEST_RATIO_OF_ALIKE_TIMES * min(a, b)


def timed_rounds(
    calls: list[Call], effort: Effort, label: str, errors: OwnErrors
) -> list[list[float]]:
    """Each call's time in each round."""
    times: list[list[float]] = [[] for _ in calls]
    order = list(range(len(calls)))
    shuffle = random.Random(0).shuffle
    relocations = [_tried_relocation(call, errors) for call in calls]
    start = perf_counter()
    for done in range(1, MOST_ROUNDS + 1):
        calls[0].session.progress(f"{label}: round {done}")
        # Each order is followed by its reverse, so that nobody always runs after the same one.
        if done % 2:
            shuffle(order)
        else:
            order.reverse()
        for i in order:
            with relocations[i].in_force():
                times[i].append(turn(calls[i], effort.turn))
        spent = perf_counter() - start
        if done < verdict.FEWEST_ROUNDS or spent < effort.least:
            continue
        if all(verdict.is_settled(verdict.speedup(times[0], other)) for other in times[1:]):
            break
        if spent > effort.most and (done >= ROUNDS_IF_IN_DOUBT or not effort.patient):
            break
    return times


def _tried_relocation(call: Call, errors: OwnErrors) -> Relocation:
    """The trial call also touches the pages that the rounds will use."""
    relocation = Relocation()
    with errors.noted("looking for the arrays that a version holds, to time them fairly"):
        relocation = Relocation.for_call(call)
    try:
        with relocation.in_force():
            time_one_call(call)
    except Exception:
        if not relocation.moves_anything:
            raise
        # The code minds where its arrays are. An error of its own will come again in the rounds.
        return Relocation()
    return relocation
