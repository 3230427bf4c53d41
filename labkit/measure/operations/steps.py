"""The array operations that a run made, and which fed which. Diagnoses are made from these."""

import gc
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ...devices import is_array
from ...source.scope import Scope
from ...source.text import Loop, function_name, loops_around
from ..data import Profile
from ..running import call as calls
from .callees import OWN, is_elementwise
from .values import NOTHING, Value, memory_of, selection

WRITERS = ("store", "copyto", "putmask", "place", "put", "fill", "at", "set")
MOST_OBJECTS_SEARCHED = 50_000


class Origin(NamedTuple):
    maker: "Step | None"  # that allocated the array
    writer: "Step"  # that last gave it values
    serial: int


@dataclass(slots=True, eq=False)
class Step:
    """The runs of one expression on one kind of operands. Its values are of the largest run.

    Tiny operations are sampled, so all totals but `hits` are then estimates.
    """

    file: str
    line: int
    text: str
    name: str  # a function, "index", "store" or "iterate"
    loops: tuple[Loop, ...]  # around it, in its callers too, from the outermost
    function: str
    inputs: tuple[Value, ...] = ()
    keywords: dict[str, Value] = field(default_factory=dict)
    result: Value = NOTHING  # of a store: the part that was written
    size: int = -1  # the elements that it works on
    in_place: bool = False
    reused_temporary: bool = False  # an operator that NumPy ran in place of its own accord
    hits: int = 0
    nanoseconds: int = 0
    elements: int = 0
    allocated_bytes: int = 0
    made: int = 0  # new arrays
    kept: int = 0  # those of them that outlived the run
    drift: int = 0  # hits that gave a little more than the one before, less those that gave less
    repeated: int = 0  # hits whose input was the same array, unchanged
    sources: dict["Step", None] = field(default_factory=dict)
    last: tuple[int, object] = (0, None)

    def arrays(self) -> list[Value]:
        values = (*self.inputs, *self.keywords.values())
        return [array for value in values for array in value.arrays()]


@dataclass(frozen=True)
class Trace(Profile):
    steps: tuple[Step, ...] = ()


class Flow:
    """Follows arrays from the step that made them to the steps that use them."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.steps: list[Step] = []
        self.origins: dict[tuple[int, int], Origin] = {}
        self._by_id: dict[int, tuple[int, int]] = {}
        self._serial = 0

    def begin(self, file: str, line: int, text: str, name: str) -> Step:
        frames = []
        frame: Any = sys._getframe()
        while frame and frame.f_code.co_filename != calls.__file__:
            if frame.f_code in self.scope:
                frames.append(frame)
            frame = frame.f_back
        around = (loops_around(f.f_code.co_filename, f.f_lineno or 0) for f in reversed(frames))
        loops = tuple(dict.fromkeys(loop for some in around for loop in some))
        function = function_name(frames[0].f_code) if frames else ""
        self.steps.append(Step(file, line, text, name, loops, function))
        return self.steps[-1]

    def add(
        self,
        step: Step,
        inputs: tuple[Value, ...],
        keywords: dict[str, Value],
        result: Value,
        allocated: int,
        times: int,
    ) -> None:
        """One hit, which stands for `times` of them."""
        arrays = [array for value in (*inputs, *keywords.values()) for array in value.arrays()]
        used = arrays
        if step.name in ("index", "store") and inputs[0].kind == "array":
            view = selection(inputs[0], inputs[1])
            result = (view or NOTHING) if step.name == "store" else result
            used = arrays[1:]
        size = max([array.size for array in (*used, *result.arrays())], default=0)
        size = max(size, result.size if result.kind == "table" else 0)
        step.hits += times
        step.elements += size * times
        step.allocated_bytes += allocated * times
        # Among runs of one size, a later one is more typical than the first.
        if size > step.size or (size == step.size and step.hits.bit_count() == 1):
            step.inputs, step.keywords, step.result, step.size = inputs, keywords, result, size
        if step.name == OWN:
            return
        step.sources.update((array.origin.writer, None) for array in arrays if array.origin)
        self._compare_with_last(step, arrays, result, times)
        self._note_results(step, arrays, result, allocated, times)

    def _compare_with_last(self, step: Step, arrays: list[Value], result: Value, n: int) -> None:
        first = arrays[0] if arrays else NOTHING
        source = (first.address or first.identity, first.shape, first.origin)
        before, last_source = step.last
        own = [a.size for a in arrays if a.origin and a.origin.maker is step]
        before = max(own, default=before)
        change = result.size - before
        if change and abs(change) < before:
            # Shrinking is as costly as growing, if it is the step's own last result that shrinks.
            step.drift += n if change > 0 or own else -n
        step.repeated += n * (bool(arrays) and source == last_source)
        step.last = (result.size, source)

    def _note_results(
        self, step: Step, arrays: list[Value], result: Value, allocated: int, times: int
    ) -> None:
        given = {array.memory: array for array in arrays}
        if step.name in WRITERS:
            written = arrays[:1] if step.inputs and step.inputs[0].kind == "array" else []
        elif is_elementwise(step.name) or step.name in ("dot", "matmul") or "out" in step.keywords:
            written = [array for array in result.arrays() if array.memory in given]
        else:
            written = []
        for array in written:
            step.in_place = True
            self._set(array, array.origin.maker if array.origin else None, step)
        for array in result.arrays():
            is_new = allocated >= array.nbytes > 16 or (array.nbytes <= 16 and step.name != "index")
            if array.memory not in given and is_new:
                step.made += times
                self._set(array, step, step)

    def _set(self, array: Value, maker: Step | None, writer: Step) -> None:
        # An id is used again only once its array is gone, so this keeps the table small.
        self.origins.pop(self._by_id.get(array.memory[0], (0, 0)), None)
        self._by_id[array.memory[0]] = array.memory
        self._serial += 1
        self.origins[array.memory] = Origin(maker, writer, self._serial)

    def finish(self, survivors: Iterable[Any]) -> tuple[Step, ...]:
        """A small view that survives does not count, since the rest of its array is not wanted."""
        arrays = [(array.nbytes, memory_of(array)) for array in _arrays_within(list(survivors))]
        wanted: Counter[tuple[int, int]] = Counter()
        for size, memory in arrays:
            wanted[memory] += size
        for memory in (memory for memory, size in wanted.items() if 4 * size > memory[1]):
            if (origin := self.origins.get(memory)) and origin.maker:
                origin.maker.kept += 1
        return tuple(self.steps)


def _arrays_within(queue: list[Any]) -> Iterator[Any]:
    seen: set[int] = set()
    for value in queue:
        if id(value) in seen or issubclass(type(value), ModuleType | type | CodeType):
            continue
        seen.add(id(value))
        if is_array(value):
            yield value
        elif type(value) is FunctionType:
            queue += value.__closure__ or ()
        else:
            queue += gc.get_referents(value)[: max(0, MOST_OBJECTS_SEARCHED - len(queue))]
