"""A profile: the warm-up, and then the passes that are listed here for each device."""

from dataclasses import replace

from ..devices.models import Model
from . import passes
from .agreement.tolerance import Tolerance
from .assembly import Trace, assemble
from .operations.combined_call import model_for
from .passes import Measurements, Pass
from .running.call import Call
from .running.held_data import HeldData
from .running.safeguard import with_data_put_back
from .timing import heap
from .warm_up import WarmUp, warm_up

PASSES: dict[str, tuple[Pass, ...]] = {
    "cpu": (
        passes.time_whole_calls,
        passes.count_by_line,
        passes.time_lines,
        passes.record_operations,
    ),
    "gpu": (passes.time_whole_calls, passes.time_lines_on_the_gpu, passes.count_and_record),
    # On the simulated GPU, and for a version that is compared with one that uses it.
    "modelled": (passes.count_and_record,),
    # With once=True, on any device. There is no warm-up.
    "once": (passes.one_cold_call,),
}


def profile_once(call: Call) -> Trace:
    single = call.starting_from(call.arguments.for_a_single_call(), reset=None)
    return _run_passes("once", single, Measurements())


def profile_warm(call: Call) -> Trace:
    trace, notes = with_data_put_back([call], _warm_up_and_profile)
    return replace(trace, notes=(*trace.notes, *notes))


def _warm_up_and_profile(calls: list[Call], held: HeldData) -> Trace:
    (call,) = calls
    warmed = warm_up(call, held, Tolerance().for_inputs(call.arguments.inputs)).warm_up
    if "sim" in warmed.call.devices:
        return profile_after(warmed, model=model_for(warmed.call))
    with heap.warm(warmed.working_bytes):
        return profile_after(warmed)


def profile_after(
    warmed: WarmUp, *, model: Model | None = None, seconds: float | None = None
) -> Trace:
    """With a `model` every time is modelled. `seconds` is a call's time, if that is known."""
    call, first_call = warmed.call, warmed.first_call
    known = Measurements(
        model=model,
        known_codes=warmed.codes,
        first_seconds=None if model else first_call.seconds,
        compile_seconds=first_call.compile_seconds,
        was_generator=first_call.was_generator,
        seconds=seconds,
        notes=warmed.notes(),
    )
    return _run_passes(
        "modelled" if model else "gpu" if "gpu" in call.devices else "cpu", call, known
    )


def _run_passes(name: str, call: Call, known: Measurements) -> Trace:
    for next_pass in PASSES[name]:
        with known.contention.avoided():
            known = next_pass(call, known)
    return assemble(call, known)
