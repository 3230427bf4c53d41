"""Notices when times say more about the rest of the machine than about the code."""

from contextlib import AbstractContextManager, nullcontext
from statistics import median
from time import perf_counter, process_time, thread_time
from typing import NamedTuple

from threadpoolctl import ThreadpoolController, threadpool_limits

from ..running.call import Call
from .rounds import turn

BUSY = (
    "The machine was busy with other work, so the times are longer and less steady than usual. "
    "The counts are not affected."
)
# A thread that is kept from running for this share of the time is on a busy machine.
BUSY_SHARE = 0.25
PROBE_SECONDS = 0.05  # several of the turns that a system gives to each program
# A library's threads fight if the call is this many times quicker without them. They lose whole
# turns on the processor, so a quicker call than this cannot be suffering from it.
FIGHT_RATIO, SHORTEST_FIGHT = 2.0, 0.5e-3
MOST_FROM_A_BUSY_SPELL = 10  # times as long, for a call that has no threads
SHARE_OF_WORKING_THREADS = 0.02
PAIRS = 5


class Usage(NamedTuple):
    """Seconds on the clock, and those that this thread and the process's others spent running."""

    clock: float
    this_thread: float
    other_threads: float

    @classmethod
    def now(cls) -> "Usage":
        own = thread_time()
        return cls(perf_counter(), own, process_time() - own)

    def since(self) -> "Usage":
        return Usage(*(after - before for before, after in zip(self, Usage.now(), strict=True)))

    @property
    def waiting(self) -> float:
        return max(0.0, self.clock - self.this_thread)


class Contention(NamedTuple):
    notes: tuple[str, ...] = ()
    threads_fight: bool = False

    def avoided(self) -> AbstractContextManager[object]:
        """Limits the libraries to one thread each, if their threads fight."""
        return threadpool_limits(1) if self.threads_fight else nullcontext()


def contention(calls: list[Call], seconds: list[float], used: Usage) -> Contention:
    """`seconds` are the calls' times, and `used` covers the period in which they were taken."""
    fights = []
    if used.other_threads > SHARE_OF_WORKING_THREADS * used.clock and max(seconds) > SHORTEST_FIGHT:
        pools = ThreadpoolController()
        if any(pool["num_threads"] > 1 for pool in pools.info()):
            found = (_fight(call, each, pools) for call, each in zip(calls, seconds, strict=True))
            fights = [note for note in found if note]
    # Code that sleeps or reads files waits too, so it takes a probe to tell why this thread did.
    is_busy = used.waiting > BUSY_SHARE * used.clock and is_busy_now()
    return Contention((BUSY, *fights) if is_busy else tuple(fights), bool(fights))


def is_busy_now() -> bool:
    """Whether a thread that asks for nothing but a processor has to wait for one."""
    start = Usage.now()
    while perf_counter() < start.clock + PROBE_SECONDS:
        pass
    used = start.since()
    return used.waiting > BUSY_SHARE * used.clock


def _fight(call: Call, seconds: float, pools: ThreadpoolController) -> str | None:
    """A note, if the call was slowed by its own threads."""
    if seconds < SHORTEST_FIGHT:
        return None
    alone: list[float] = []
    threaded: list[float] = []
    for _ in range(PAIRS):
        with pools.limit(limits=1):
            alone.append(turn(call, 0))
        if len(alone) > 1 and seconds < FIGHT_RATIO * min(alone):
            return None
        threaded.append(turn(call, 0))
    # A busy spell slows both of a pair alike. But a fight may also have ended by now.
    is_fighting_now = all(of(threaded) > FIGHT_RATIO * of(alone) for of in (sum, median))
    if not (is_fighting_now or seconds > FIGHT_RATIO * MOST_FROM_A_BUSY_SPELL * median(alone)):
        return None
    return (
        f"{call.name} took {seconds / median(alone):,.0f} times as long with the usual threads of "
        "BLAS or OpenMP as with one. Those threads fight each other for the cores when the machine "
        "is busy. So all the times here are for one thread."
    )
