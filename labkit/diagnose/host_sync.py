"""The host keeps waiting for a device value."""

from collections import defaultdict
from collections.abc import Iterator

from ..devices import models
from ..measure.assembly import Place
from ..measure.data import TimelineEntry
from ..source.text import loops_around
from . import kinds
from .run import Run, Suspect

CAUSE, LAB = "host-sync", "onecold"
FEWEST = 6
LARGEST_VALUE = 256  # bytes; anything larger is a transfer


def suspects(run: Run) -> Iterator[Suspect]:
    loops: dict[object, dict[Place, list[TimelineEntry]]] = defaultdict(dict)
    for place, operations in run.operations("to host", "wait").items():
        waits = [op for op in operations if op.bytes <= LARGEST_VALUE * op.count]
        steps = run.on_line.get(place, [])
        around = steps[0].loops if steps else loops_around(*place)
        if waits:
            loops[around[0] if around else place][place] = waits
    for lines in loops.values():
        counts = {place: sum(op.count for op in waits) for place, waits in lines.items()}
        total, place = sum(counts.values()), max(counts, key=counts.__getitem__)
        if total < FEWEST:
            continue
        steps = [step for p in lines for step in run.on_line.get(p, [])]
        names = ", ".join(dict.fromkeys(op.name for op in lines[place]))
        yield Suspect(
            run.lines[place],
            [step for step in steps if kinds.on_device(step)],
            f"waited for the device {counts[place]:,} times ({names})",
            "The device then idles until the host queues more. Keep the value on the device, "
            "using `where` or `minimum` for a decision, or fetch it once after the loop.",
            explains=run.whole_loop(steps),
            # An `if` waits after its comparison has ended, so the wait is in no step.
            extra_seconds=total * models.READ_BACK * (not steps),
        )
