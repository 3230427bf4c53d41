"""One run as the rules see it: its steps, what each cost, and which fed which."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..devices import models
from ..measure.assembly import Place
from ..measure.data import Line, TimelineEntry
from ..measure.operations.steps import Step, Trace
from ..source.text import Loop
from . import kinds


class Suspect(NamedTuple):
    """What a rule found. It becomes a finding if its steps took enough of the time."""

    blamed: Step | Line
    steps: list[Step]
    evidence: str
    fix: str
    waste: float = 0.9  # roughly the part of their time that the fix would save
    explains: Iterable[Step] = ()  # other steps that need no finding of their own
    extra_seconds: float = 0.0  # time that belongs to no step


class Run:
    """With no clock, every time is an estimate from counts, and is the same on any machine."""

    def __init__(self, trace: Trace, clock: bool) -> None:
        self.trace, self.steps = trace, trace.steps
        self.is_measured = clock and trace.timing == "measured" and trace.device == "cpu"
        self.lines = {(line.file, line.line): line for line in trace.lines}
        self.users: dict[Step, list[Step]] = defaultdict(list)
        self.on_line: dict[Place, list[Step]] = defaultdict(list)
        self.loops: dict[object, list[Step]] = defaultdict(list)  # by the innermost
        for step in self.steps:
            self.on_line[step.file, step.line].append(step)
            self.loops[loop_of(step)].append(step)
            for source in step.sources:
                self.users[source].append(step)
        self._seconds = {step: _estimate(step) for step in self.steps}
        self.total = sum(self._seconds.values())
        self.aside = ""
        self._line_seconds: dict[Place, float] = {}
        if clock:
            self._share_out_the_lines()

    def _share_out_the_lines(self) -> None:
        # A script's imports would dwarf its work, and no finding is about them.
        imports = {
            p for p, line in self.lines.items() if line.source.startswith(("import ", "from "))
        }
        self.aside = ", imports aside" * bool(imports)
        self._line_seconds = {
            p: line.seconds * (p not in imports) for p, line in self.lines.items()
        }
        self.total = sum(self._line_seconds.values())
        for place, steps in self.on_line.items():
            weights = [s.nanoseconds / 1e9 if self.is_measured else self._seconds[s] for s in steps]
            seconds = self._line_seconds.get(place, 0)
            # Tiny steps are sampled, and must not be charged for large ones in between.
            if self.is_measured and any(step.hits > 100 and step.size > 0 for step in steps):
                seconds = min(seconds, 5 * sum(weights))
            for step, weight in zip(steps, weights, strict=True):
                self._seconds[step] = seconds * weight / (sum(weights) or 1)

    def seconds(self, steps: Iterable[Step]) -> float:
        return sum(self._seconds[step] for step in steps)

    def costliest(self, steps: Iterable[Step]) -> Step:
        """The costliest of them, on the line where they cost most together."""
        lines: dict[Place, list[Step]] = defaultdict(list)
        for step in steps:
            lines[step.file, step.line].append(step)
        return max(max(lines.values(), key=self.seconds), key=self._seconds.__getitem__)

    def bare_seconds(self, loop: object) -> float:
        """The time of a loop's lines that have no step, such as `best = i`."""
        if not isinstance(loop, Loop):
            return 0
        places = ((loop.file, number) for number in range(loop.first, loop.last + 1))
        return sum(self._line_seconds.get(p, 0) for p in places if p not in self.on_line)

    def downstream(self, start: Iterable[Step], through: Callable[[Step], bool]) -> list[Step]:
        """The steps that use these results, and so on for as long as `through` holds."""
        queue, found = list(start), {}
        for step in queue:
            for user in self.users.get(step, ()):
                if user not in found:
                    found[user] = step
                    queue += [user] * through(user)
        return list(found)

    def whole_loop(self, steps: Iterable[Step]) -> list[Step]:
        """The small steps that share a loop with any of these."""
        loops = {loop_of(step) for step in steps}
        return [s for loop in loops for s in self.loops[loop] if s.size <= kinds.LAUNCH_BOUND]

    def operations(self, *where: str) -> dict[Place, list[TimelineEntry]]:
        found: dict[Place, list[TimelineEntry]] = defaultdict(list)
        for operation in self.trace.operations:
            if operation.where in where and (operation.file, operation.line) in self.lines:
                found[operation.file, operation.line].append(operation)
        return found


def loop_of(step: Step) -> object:
    """A function that a library calls over and over is a loop too."""
    return step.loops[-1] if step.loops else (step.file, step.function)


def by_outermost_loop(steps: Iterable[Step]) -> list[list[Step]]:
    groups: dict[object, list[Step]] = defaultdict(list)
    for step in steps:
        groups[step.loops[0] if step.loops else loop_of(step)].append(step)
    return list(groups.values())


def _estimate(step: Step) -> float:
    if not kinds.works(step):
        return step.hits * models.LINE * 2
    moved = 16 * step.elements * (4 if kinds.mask_of(step) else 1)
    if kinds.is_transfer(step):
        return step.hits * models.READ_BACK + moved / 2 / models.DEFAULT.bus
    if kinds.on_device(step):
        launches = step.hits * (4 if kinds.mask_of(step) else 1)
        return math.hypot(launches * models.CALL, moved / models.DEFAULT.bandwidth)
    return step.hits * models.NUMPY_CALL * 2 + moved / models.CPU_BANDWIDTH
