"""Runs the instruments for one profile. On the CPU each gets a run of its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from statistics import median
from time import perf_counter

from ..devices import gpu
from ..devices.models import Model
from ..source import cells
from ..source.scope import Scope, entry_code
from ..source.swap import functions_of
from ..source.text import function_name
from .agreement.closeness import Tolerance, epsilon
from .assembly import assemble, codes_run, traced_times
from .counting.tracer import Tracer
from .device_run import DeviceRun, device_run, model_for
from .operations.steps import Trace
from .operations.watcher import Watcher, came_from_a_compiler
from .running import memory
from .running.call import Call, Outcome
from .timing import heap
from .timing.compile_time import compile_time
from .timing.line_times import line_times, without_overhead
from .timing.rounds import turn
from .warmup import Warmup, warm_up

PLAIN_SECONDS = 0.1
LINE_TIMED_SECONDS = 0.05
MOST_LINE_TIMED_RUNS = 100
# Where tracing alone adds this much, so many lines run that the tracer's own times are used.
TRACING_SECONDS = 0.25


def profile_warm(call: Call) -> Trace:
    warmup, first = warm_up(call, Tolerance(input_eps=epsilon(*call.arguments.arrays)))
    del first
    if "sim" in call.devices:
        return profile_modelled(call, warmup, model_for(call))
    with heap.warm(warmup.working_bytes):
        call.session.progress(f"{call.name}: timing")
        end = perf_counter() + PLAIN_SECONDS
        times = [turn(call, 0)]
        while perf_counter() < end or (len(times) < 3 and times[0] < PLAIN_SECONDS / 2):
            times.append(turn(call, 0))
        return profile_measured(call, warmup, median(times))


def profile_modelled(call: Call, warmup: Warmup, model: Model) -> Trace:
    run = warmup.run or device_run(call, [], model)[0]
    return assemble(call, run.tracer, run.watcher, warmup.notes())


def profile_measured(call: Call, warmup: Warmup, seconds: float) -> Trace:
    """The line-by-line runs of a function that is warm, and whose plain time is known."""
    progress, scope = call.session.progress, Scope(entry_code(call.function))
    if "gpu" in call.devices:
        # Waiting after each line keeps a line's kernels from being charged to a later one.
        progress(f"{call.name}: timing each line")
        timer = Tracer(scope, after_line=gpu.synchronize)
        call.run(timer)
        run, _ = device_run(call, codes_run(timer), model_for(call))
        measured = (traced_times(timer), seconds, warmup.first_seconds)
        return assemble(call, run.tracer, run.watcher, warmup.notes(), measured)

    progress(f"{call.name}: counting")
    tracer = Tracer(scope)
    try:
        traced = call.run(tracer).seconds
    except ValueError as error:
        # Python 3.11's tracing adds a reference, which `resize` minds. Observed code has none.
        if not str(error).startswith("cannot resize"):
            raise
        trace, _ = observed_once(call)
        kept = (*warmup.notes(), *trace.notes[1:])
        return replace(trace, seconds=seconds, first_seconds=warmup.first_seconds, notes=kept)
    codes = codes_run(tracer)
    functions = functions_of(codes)
    watcher = Watcher(call, codes, functions)
    times = traced_times(tracer)
    if functions and traced < seconds + TRACING_SECONDS:
        progress(f"{call.name}: timing each line")
        runs = min(MOST_LINE_TIMED_RUNS, 1 + int(LINE_TIMED_SECONDS / max(traced, 1e-6)))
        # line_profiler would count a helper's time again on the line that calls it.
        callers = {
            (s.code.co_filename, s.line) for s in tracer.spots if s.code and s.calls_own_code
        }
        times |= {p: s for p, s in line_times(call, functions, runs).items() if p not in callers}
    times = without_overhead(times, tracer, seconds)
    notes = warmup.notes()
    if functions:
        progress(f"{call.name}: watching types")
        try:
            watcher.finish(call.run(watcher.watching()))
        except Exception as error:
            if not came_from_a_compiler(error):
                raise
            notes.append("The code compiles a function that it also calls, so it has no findings.")
    return assemble(call, tracer, watcher, notes, (times, seconds, warmup.first_seconds))


def observed_once(call: Call) -> tuple[Trace, Outcome]:
    """One cold call, which has to carry the instruments all at once."""
    run = DeviceRun(call, [], model_for(call), once=True)  # the code may turn to a device

    @contextmanager
    def instruments() -> Iterator[None]:
        with memory.capped(call.name), compile_time(call), run.attached():
            yield

    outcome = call.run(instruments())
    run.watcher.finish(outcome)
    seconds, note = outcome.seconds, "One cold call."
    late = set(map(id, run.watcher.met_late))
    total = sum(spot.nanoseconds for spot in run.tracer.spots)
    missed = [s.code for s in run.tracer.spots if id(s.code) in late and s.nanoseconds > total / 20]
    names = sorted({f"{function_name(c)} in {cells.file_name(c.co_filename)}" for c in missed if c})
    if names:
        note += (
            f" The first run of {', '.join(names)} began in a library or an import, so it has no "
            "types or findings."
        )
    if "sim" in call.devices | run.tracer.devices:
        return assemble(call, run.tracer, run.watcher, [note]), outcome
    note += " The times include some of the instruments' cost, most of all on lines that run often."
    if "gpu" in run.tracer.devices:
        note += " A line that waits for the GPU is charged for the kernels before it."
    times = without_overhead(traced_times(run.tracer), run.tracer, None)
    measured = (times, sum(times.values()) or seconds, outcome.seconds)
    return assemble(call, run.tracer, run.watcher, [note], measured), outcome
