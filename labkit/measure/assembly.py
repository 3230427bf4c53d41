"""Puts what the instruments saw together, line by line."""

from collections.abc import Container
from inspect import CO_OPTIMIZED
from pathlib import PurePath
from types import CodeType
from typing import Any

from ..devices import gpu, models
from ..devices.activity import ALLOCATION_COUNTS
from ..source import edits
from ..source.text import function_name, line_text, shown_lines
from .counting import blind
from .counting.tally import Spot
from .counting.tracer import Tracer
from .data import Line, Listing, Operand
from .listings import listings
from .operations.steps import Trace
from .operations.watcher import Watcher
from .running.call import Call

Place = tuple[str, int]


def ran(tracer: Tracer) -> list[tuple[CodeType, int]]:
    return [(spot.code, spot.line) for spot in tracer.spots if spot.code and spot.hits]


def codes_run(tracer: Tracer) -> list[CodeType]:
    return list({id(code): code for code, _ in ran(tracer)}.values())


def traced_times(tracer: Tracer) -> dict[Place, float]:
    lines = tracer.by_line().items()
    return {place: sum(spot.nanoseconds for spot in spots) / 1e9 for place, spots in lines}


def modelled_times(tracer: Tracer) -> dict[Place, float]:
    """Each line's own work. A line that waits is not blamed for the kernels that it waits for."""
    lines = tracer.by_line().items()
    return {place: sum(s.modelled + s.hits * models.LINE for s in spots) for place, spots in lines}


def traced_lines(
    tracer: Tracer,
    times: dict[Place, float] | None = None,
    operands: dict[Place, tuple[Operand, ...]] | None = None,
    outdated: Container[CodeType] = (),
) -> tuple[Line, ...]:
    if times is None:
        times = {} if "sim" in tracer.devices else traced_times(tracer)
    by_line = tracer.by_line()
    texts = {file: shown_lines(file) for file, _ in by_line}
    files = list(texts)
    lines = []
    for place in sorted(by_line, key=lambda place: (files.index(place[0]), place[1])):
        (file, number), spots = place, by_line[place]
        # A call over several lines enters its first line twice, but each spot once.
        hits = max(spot.hits for spot in spots)
        text = [] if any(spot.code in outdated for spot in spots) else texts[file]
        if hits or any(spot.allocations or spot.launches or spot.syncs for spot in spots):
            lines.append(
                Line(
                    file=file,
                    line=number,
                    function=next(function_name(spot.code) for spot in spots if spot.code),
                    source=line_text(text, number).strip(),
                    hits=hits,
                    seconds=times.get(place, 0.0),
                    counts=tracer.counts(spots),
                    page_faults=_page_faults(tracer, spots),
                    operands=(operands or {}).get(place, ()),
                    guesses=tuple(sorted(set().union(*(spot.guesses for spot in spots)))),
                )
            )
    return tuple(lines)


def _page_faults(tracer: Tracer, spots: list[Spot]) -> int | None:
    if "sim" in tracer.devices:
        return None
    return sum(spot.page_faults for spot in spots)


def where(devices: set[str], model: models.Model | None) -> dict[str, Any]:
    """A result's device, hardware and timing. A model makes all of its times modelled."""
    name = "sim" if "sim" in devices else "gpu" if "gpu" in devices else "cpu"
    if model is not None:
        return {"device": name, "hardware": model.name * (name == "sim"), "timing": "modelled"}
    return {"device": name, "hardware": gpu.name() if name == "gpu" else "", "timing": "measured"}


def assemble(
    call: Call,
    tracer: Tracer,
    watcher: Watcher,
    notes: list[str],
    measured: tuple[dict[Place, float], float, float] | None = None,
) -> Trace:
    """`measured` is the time of each line, of a warm call, and of the first; None to model."""
    for package in blind.FOREIGN & watcher.packages_seen():
        tracer.cannot_see(ALLOCATION_COUNTS, blind.foreign(package))
    journal, devices = tracer.journal, call.devices | tracer.devices
    timeline = journal.timeline(tracer.lines_run) if journal else None
    if measured is None:
        assert journal is not None and timeline is not None
        times, seconds, first_seconds = modelled_times(tracer), timeline.seconds, None
    else:
        times, seconds, first_seconds = measured
    outdated = {c for c in codes_run(tracer) if edits.is_outdated(watcher.original(c))}
    lines = traced_lines(tracer, times, watcher.operands(), outdated)
    shows_device = measured is None or devices - {"cpu"}
    return Trace(
        name=call.name,
        **where(devices, journal.model if journal and measured is None else None),
        seconds=seconds,
        first_seconds=first_seconds,
        compile_seconds=call.compile_seconds,
        runs=call.runs,
        counts=tracer.counts(),
        page_faults=_page_faults(tracer, [tracer.outside, *tracer.spots]),
        lines=lines,
        listings=(*listings(ran(tracer), outdated), *_kernel_listings(tracer)),
        operations=journal.operations() if journal and shows_device else (),
        timeline=timeline if shows_device else None,
        notes=(*notes, *tracer.notes(), *_gaps(call, tracer, watcher, bool(lines), outdated)),
        steps=watcher.steps,
    )


def _kernel_listings(tracer: Tracer) -> list[Listing]:
    sources = [
        source for kernel, on_device in tracer.kernels for source in kernel.sources(on_device)
    ]
    return [
        Listing(file, name, tuple(enumerate(map(str.rstrip, lines), first)), is_kernel=True)
        for file, name, first, lines in sources
    ]


def without_source(tracer: Tracer, watcher: Watcher) -> list[CodeType]:
    """The functions that ran, but whose operations could not be observed for lack of source."""
    functions = [code for code in codes_run(tracer) if code.co_flags & CO_OPTIMIZED]
    return [code for code in functions if watcher.cannot_watch(code)]


def _gaps(
    call: Call, tracer: Tracer, watcher: Watcher, has_lines: bool, outdated: set[CodeType]
) -> list[str]:
    notes = []
    if call.yields:
        notes.append("The function is a generator, so each call was read to its end.")
    if tracer.displaced:
        notes.append("The code replaced labkit's tracer, so later work is on the wrong line.")
    if not has_lines:
        notes.append("No Python code of yours ran, so there are totals but no lines.")
    for file in sorted({code.co_filename for code in outdated}):
        notes.append(
            f"{PurePath(file).name} has been edited since it was loaded. These figures are for "
            "the old code, whose source is gone, so it has no types or findings. To measure the "
            "new code, reload the module with importlib.reload, or restart Python."
        )
    unwatched = {function_name(c) for c in without_source(tracer, watcher) if c not in outdated}
    if unwatched:
        notes.append(
            f"No types for {', '.join(sorted(unwatched))}, and so no findings about its arrays: "
            "the source is missing, or is not what ran."
        )
    return notes
