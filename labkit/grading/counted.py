"""The one call of an answer that is counted, and whether all of its work could be seen."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

from ..devices.activity import ALLOCATION_COUNTS
from ..devices.cpu import numba_allocations
from ..measure.assembly import Trace, assemble
from ..measure.counting import blind_spots
from ..measure.operations.combined_call import combined_call, model_for
from ..measure.passes import Measurements
from ..measure.running.call import Call, Outcome
from ..measure.running.containers import arrays_in
from ..measure.timing.compile_time import compile_time
from ..source.scope import is_from_a_string
from ..source.text import function_name

ELSEWHERE = "It hands work to another thread or process, where nothing can be counted."
FROM_A_STRING = "It runs code that was made by `eval` or `exec`, whose work cannot be counted."
OBJECT_MODE = "It uses Numba's object mode, which runs Python where it cannot be counted."
COMPILES = "It compiles on every call, which takes far longer than the work. Compile only once."
MET_LATE = "A library calls some of its code before labkit can watch it. Call that code yourself."


class CountedCall:
    """Give `run` to a Trial. `known` is code that an earlier call of the answer was seen to run."""

    trace: Trace

    def __init__(self, known: list[CodeType]) -> None:
        self._known = known
        self.met_late: list[CodeType] = []
        self.obstacles: list[str] = []  # why the counts do not tell the whole story
        self.without_source: list[str] = []  # functions whose operations were not seen
        self.has_some_source = False
        self.in_numba = numba_allocations.NumbaAllocations()
        self.input_dtypes: set[str] = set()
        self.result_dtypes: set[str] = set()
        self._namespaces: list[dict[str, Any]] = []

    def run(self, call: Call) -> Outcome:
        compile_times = []

        @contextmanager
        def further_instruments() -> Iterator[None]:
            with numba_allocations.counting() as self.in_numba, compile_time(call) as compiling:
                compile_times.append(compiling)
                yield

        model = model_for(call)
        outcome, counted, recording = combined_call(
            call,
            model,
            self._known,
            holds_inputs=True,  # or counts would depend on the platform
            within=further_instruments(),
            on_new_code=self._inspect,
        )
        if self.in_numba.is_known:
            counted = replace(counted, blind_spots=counted.blind_spots - {blind_spots.NUMBA})
        trace = assemble(call, Measurements(model=model, counted=counted, recording=recording))
        self.trace = self._with_numba_s_arrays(trace)
        self.input_dtypes = {array.dtype.name for array in arrays_in(call.arguments.given)}
        self.result_dtypes = {array.dtype.name for array in arrays_in(outcome.result)}
        self.met_late = list(recording.met_late)
        self.without_source = sorted(set(map(function_name, recording.without_source)))
        self.has_some_source = len(recording.without_source) < len(counted.codes)
        found = {
            ELSEWHERE: bool(counted.blind_spots & blind_spots.ELSEWHERE),
            OBJECT_MODE: _is_in_object_mode(call.function),
            COMPILES: compile_times[0].seconds > 0,
        }
        self.obstacles += [obstacle for obstacle, applies in found.items() if applies]
        if self.met_late and not self.obstacles:
            self.obstacles.append(MET_LATE)
        return outcome

    def _inspect(self, frame: FrameType, is_own: bool) -> None:
        """Looks at each piece of code as it starts for the first time."""
        if is_own:
            self._namespaces.append(frame.f_globals)
            named = [*map(frame.f_globals.get, frame.f_code.co_names)]
            named += [frame.f_locals.get(name) for name in frame.f_code.co_freevars]
            if any(map(_is_in_object_mode, named)):
                self.obstacles.append(OBJECT_MODE)
        elif is_from_a_string(frame.f_code):
            # Libraries make code from strings too, but for themselves.
            homes = [frame.f_globals, frame.f_back.f_globals if frame.f_back else None]
            if any(home is namespace for home in homes for namespace in self._namespaces):
                self.obstacles.append(FROM_A_STRING)

    def _with_numba_s_arrays(self, trace: Trace) -> Trace:
        """The two peaks are added up, although they may have come at different moments."""
        if trace.counts.allocations is None:
            return trace
        sums = {n: getattr(trace.counts, n) + getattr(self.in_numba, n) for n in ALLOCATION_COUNTS}
        return replace(trace, counts=replace(trace.counts, **sums))


def _is_in_object_mode(value: Any) -> bool:
    is_dispatcher = type(value).__module__ == "numba.core.registry"
    return is_dispatcher and any(version.objectmode for version in value.overloads.values())
