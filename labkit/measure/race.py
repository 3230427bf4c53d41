"""Several versions of one function: do they agree, and which is faster?"""

from statistics import median
from time import perf_counter
from typing import NamedTuple

from ..devices.models import Model
from .agreement.closeness import Tolerance
from .agreement.outcomes import Agreement, Snapshot, agreement
from .assembly import where
from .data import Profile, Race, Variant
from .device_run import model_for
from .profile import profile_measured, profile_modelled
from .running.call import Call
from .timing import heap, verdict
from .timing.rounds import QUICK, THOROUGH, timed_rounds
from .warmup import Warmup, repeated, warm_up

# A random function with few outcomes can repeat itself by chance.
MOST_REPEATS = 30
REPEAT_SECONDS = 0.2


def race(
    calls: list[Call],
    tolerance: Tolerance,
    in_depth: bool,
    label: str,
    model: Model | None = None,
    patient: bool = False,
) -> Race:
    """The first call is the baseline. In depth, it profiles each one, and is `patient`.

    If there is a model, or any version uses the simulated GPU, every time is modelled.
    """
    for call in calls:
        call.wants_steps = in_depth
    warmups, agreements = _check(calls, tolerance)
    notes = [
        f"{call.name}: {note}"
        for call, agreed in zip(calls, agreements, strict=True)
        for note in dict.fromkeys(agreed.notes)
    ]
    if warmups[0].repeat.differences:
        notes.append(
            f"{calls[0].name} gives different results on each call, so those values were not "
            "compared, only their shapes. Seed or reset it with setup= to compare them."
        )
    if simulated := [call for call in calls if "sim" in call.devices]:
        model = model_for(simulated[0])
    if model is None:
        timings, rounds = _measured(calls, warmups, in_depth, patient, label)
    else:
        timings, rounds = _modelled(calls, warmups, in_depth, model), 0

    all_steady = not warmups[0].repeat.differences
    variants = []
    for call, agreed, timed in zip(calls, agreements, timings, strict=True):
        ratio = None if agreed.differences else timed.speedup
        variants.append(
            Variant(
                name=call.name,
                seconds=timed.seconds,
                seconds_interval=timed.interval,
                speedup=ratio.value if ratio else None,
                interval=ratio.interval if ratio else None,
                verdict="baseline" if call is calls[0] else ratio.verdict if ratio else "differs",
                difference=agreed.first_difference,
                checked=all_steady and agreed.checked,
                profile=timed.profile,
            )
        )
    devices = set().union(*(call.devices for call in calls))
    return Race(tuple(variants), **where(devices, model), rounds=rounds, notes=tuple(notes))


class Timed(NamedTuple):
    seconds: float
    interval: tuple[float, float] | None
    speedup: verdict.Speedup
    profile: Profile | None


def _measured(
    calls: list[Call], warmups: list[Warmup], in_depth: bool, patient: bool, label: str
) -> tuple[list[Timed], int]:
    with heap.warm(sum(warmup.working_bytes for warmup in warmups)):
        times = timed_rounds(calls, THOROUGH if in_depth or patient else QUICK, label)
        timings = [
            Timed(
                median(own),
                verdict.median_interval(own),
                verdict.speedup(times[0], own),
                profile_measured(call, warmup, median(own)) if in_depth else None,
            )
            for call, warmup, own in zip(calls, warmups, times, strict=True)
        ]
    return timings, len(times[0])


def _modelled(
    calls: list[Call], warmups: list[Warmup], in_depth: bool, model: Model
) -> list[Timed]:
    profiles = [
        profile_modelled(c, warmup, model) for c, warmup in zip(calls, warmups, strict=True)
    ]
    return [
        Timed(
            p.seconds,
            None,
            verdict.modelled(profiles[0].seconds, p.seconds),
            p if in_depth else None,
        )
        for p in profiles
    ]


def _check(calls: list[Call], tolerance: Tolerance) -> tuple[list[Warmup], list[Agreement]]:
    baseline, expected = warm_up(calls[0], tolerance)
    warmups, agreements = [baseline], [Agreement()]
    for call in calls[1:]:
        warmup, got = warm_up(call, tolerance)
        check = call.session.interruptible
        agreed = check(agreement, expected, got, tolerance, baseline.repeat)
        if (agreed.differences or warmup.repeat.differences) and not baseline.repeat.differences:
            baseline.repeat = _look_for_variation(calls[0], expected, tolerance)
            agreed = check(agreement, expected, got, tolerance, baseline.repeat)
        if not (agreed.differences or baseline.repeat.differences):
            # Right once and wrong afterwards, as with a buffer that is never cleared.
            for path, how in warmup.repeat.differences.items():
                agreed.differences[f"on a second call, {path}"] = how
        warmups.append(warmup)
        agreements.append(agreed)
        del got
    return warmups, agreements


def _look_for_variation(call: Call, first: Snapshot, tolerance: Tolerance) -> Agreement:
    end = perf_counter() + REPEAT_SECONDS
    for _ in range(MOST_REPEATS):
        repeat = repeated(call, first, tolerance)
        if repeat.differences or perf_counter() > end:
            break
    return repeat
