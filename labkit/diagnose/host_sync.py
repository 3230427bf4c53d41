"""The host keeps waiting for a device value."""

from collections import defaultdict
from collections.abc import Iterator

from ..devices import models
from ..measure.data import TimelineEntry
from ..source.text import Place, loops_around
from . import traits
from .run import Run, Suspect

CAUSE, LAB = "host-sync", "onecold"
FEWEST = 6
LARGEST_VALUE = 256  # bytes; anything larger is a transfer


def suspects(run: Run) -> Iterator[Suspect]:
    loops: dict[object, dict[Place, list[TimelineEntry]]] = defaultdict(dict)
    for place, entries in run.timeline_entries("to host", "wait").items():
        waits = [entry for entry in entries if entry.bytes <= LARGEST_VALUE * entry.count]
        operations = run.on_line.get(place, [])
        around = operations[0].loops if operations else loops_around(*place)
        if waits:
            loops[around[0] if around else place][place] = waits
    for lines in loops.values():
        counts = {place: sum(entry.count for entry in waits) for place, waits in lines.items()}
        total, place = sum(counts.values()), max(counts, key=counts.__getitem__)
        if total < FEWEST:
            continue
        operations = [operation for p in lines for operation in run.on_line.get(p, [])]
        names = ", ".join(dict.fromkeys(entry.name for entry in lines[place]))
        yield Suspect(
            run.lines[place],
            [operation for operation in operations if traits.on_device(operation)],
            f"waited for the device {counts[place]:,} times ({names})",
            "The device then idles until the host queues more. Keep the value on the device, "
            "using `where` or `minimum` for a decision, or fetch it once after the loop.",
            explains=run.whole_loop(operations),
            # An `if` waits after its comparison has ended, so the wait is in no operation.
            extra_seconds=0 if operations else total * models.READ_BACK,
        )
