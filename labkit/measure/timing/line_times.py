"""The time of each line, from line_profiler."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import CellType, CodeType, FunctionType
from typing import Any

from ...source.swap import swapped
from ..counting.tracer import Tracer
from ..running.call import Call

MANY_HITS = 1000
USUAL_OVERHEAD, MOST_OVERHEAD = 0.5e-6, 3e-6  # seconds for each hit


def line_times(
    call: Call, functions: list[FunctionType], runs: int
) -> dict[tuple[str, int], float]:
    """Mean seconds for each (file, line), including whatever the line calls."""
    from line_profiler import LineProfiler

    profiler: Any = LineProfiler()

    def register(code: CodeType) -> CodeType:
        # line_profiler marks a function by replacing its code, so it is given a stand-in.
        constants = (register(c) if isinstance(c, CodeType) else c for c in code.co_consts)
        code = code.replace(co_consts=tuple(constants))
        stand_in = FunctionType(code, {}, closure=tuple(CellType() for _ in code.co_freevars))
        profiler.add_function(stand_in)
        return stand_in.__code__

    @contextmanager
    def enabled() -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(ValueError):  # from Python 3.12, while another profiler runs
                profiler.enable()
                stack.callback(profiler.disable)
            yield

    codes = {id(function.__code__): function.__code__ for function in functions}
    with swapped(functions, {key: register(code) for key, code in codes.items()}):
        for _ in range(runs):
            call.run(enabled())

    stats = profiler.get_stats()
    seconds: dict[tuple[str, int], float] = defaultdict(float)
    for (file, _, _), rows in stats.timings.items():
        for line, _, ticks in rows:
            seconds[file, line] += ticks * stats.unit / runs
    return seconds


def without_overhead(
    times: dict[tuple[str, int], float], tracer: Tracer, plain: float | None
) -> dict[tuple[str, int], float]:
    """Timing adds a little to each hit, which would make a hot loop outweigh the whole call.

    What the lines exceed a `plain` call by is taken off again, hit by hit.
    """
    hits = {place: sum(spot.hits for spot in spots) for place, spots in tracer.by_line().items()}
    if sum(hits.values()) < MANY_HITS:
        return times

    def less(each: float) -> dict[tuple[str, int], float]:
        return {p: max(s - each * hits.get(p, 0), s / 20) for p, s in times.items()}

    if plain is None:
        return less(USUAL_OVERHEAD)
    each = 0.0
    for _ in range(4):  # a line that is all overhead has less to give than its share
        each += max(0, sum(less(each).values()) - plain) / sum(hits.values())
    return less(min(each, MOST_OVERHEAD))
