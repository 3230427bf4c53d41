"""Several versions of one function: do they agree, and which is faster?"""

from dataclasses import replace
from statistics import median, quantiles
from typing import NamedTuple

from ..devices.models import Model
from ..own_errors import OwnErrors
from .agreement.tolerance import Tolerance
from .assembly import where
from .checking import Check, check_versions
from .data import Profile, Race, Variant
from .operations.combined_call import model_for
from .profile import profile_after
from .running.call import Call
from .running.held_data import HeldData
from .running.safeguard import with_data_put_back
from .timing import heap, verdict
from .timing.contention import Usage, contention
from .timing.rounds import Effort, timed_rounds
from .warm_up import WarmUp


class Plan(NamedTuple):
    effort: Effort
    with_profiles: bool
    label: str = "Timing"  # for the messages about progress
    # With a model, or if any version uses the simulated GPU, every time is modelled.
    model: Model | None = None


class Timed(NamedTuple):
    seconds: float
    interval: tuple[float, float] | None
    speedup: verdict.Speedup
    profile: Profile | None


class Timings(NamedTuple):
    versions: list[Timed]
    rounds: int = 0
    notes: tuple[str, ...] = ()


def race(calls: list[Call], tolerance: Tolerance, plan: Plan) -> Race:
    """The first call is the baseline. The calls share their arguments, and differ in name."""
    tolerance = tolerance.for_inputs(calls[0].arguments.inputs)
    result, notes = with_data_put_back(calls, lambda safe, held: _race(safe, held, tolerance, plan))
    return replace(result, notes=(*result.notes, *notes))


def _race(calls: list[Call], held: HeldData, tolerance: Tolerance, plan: Plan) -> Race:
    checks = check_versions(calls, held, tolerance)
    warmed = [check.warm_up for check in checks]
    simulated = [each.call for each in warmed if "sim" in each.call.devices]
    model = model_for(simulated[0]) if simulated else plan.model
    timings = _modelled(warmed, plan, model) if model else _measured(warmed, plan)
    baseline, *others = checks
    return Race(
        variants=tuple(
            _variant(check, timed, baseline)
            for check, timed in zip(checks, timings.versions, strict=True)
        ),
        **where(frozenset().union(*(each.call.devices for each in warmed)), model),
        rounds=timings.rounds,
        notes=(*(note for check in (*others, baseline) for note in check.notes), *timings.notes),
    )


def _variant(check: Check, timed: Timed, baseline: Check) -> Variant:
    ratio = None if check.difference else timed.speedup
    return Variant(
        name=check.warm_up.call.name,
        seconds=timed.seconds,
        seconds_interval=timed.interval,
        speedup=ratio.value if ratio else None,
        interval=ratio.interval if ratio else None,
        verdict="baseline" if check is baseline else ratio.verdict if ratio else "differs",
        difference=check.difference,
        # A later version may have shown that the baseline varies.
        checked=check.is_complete and baseline.is_complete,
        profile=timed.profile,
    )


def _measured(warmed: list[WarmUp], plan: Plan) -> Timings:
    calls = [each.call for each in warmed]
    errors = OwnErrors()
    with heap.warm(sum(each.working_bytes for each in warmed)):
        start = Usage.now()
        times = timed_rounds(calls, plan.effort, plan.label, errors)
        # Threads that slow a quarter of the rounds are enough to spoil a verdict.
        slow_times = [quantiles(own, n=4)[-1] for own in times]
        found = contention(calls, slow_times, start.since())
        with found.avoided():
            if found.needs_one_thread:
                times = timed_rounds(calls, plan.effort, plan.label, errors)
            versions = [
                Timed(
                    seconds=median(own),
                    interval=verdict.median_interval(own),
                    speedup=verdict.speedup(times[0], own),
                    profile=profile_after(each, seconds=median(own))
                    if plan.with_profiles
                    else None,
                )
                for each, own in zip(warmed, times, strict=True)
            ]
    return Timings(versions, len(times[0]), (*found.notes, *errors.notes))


def _modelled(warmed: list[WarmUp], plan: Plan, model: Model) -> Timings:
    profiles = [profile_after(each, model=model) for each in warmed]
    versions = [
        Timed(
            seconds=profile.seconds,
            interval=None,
            speedup=verdict.modelled(profiles[0].seconds, profile.seconds),
            profile=profile if plan.with_profiles else None,
        )
        for profile in profiles
    ]
    return Timings(versions)
