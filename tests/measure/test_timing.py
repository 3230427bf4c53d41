"""Stalls, busy machines and the placement of arrays, on clocks of the tests' own."""

import functools
import itertools

import numpy as np
import pytest
from helpers import line_with
from threadpoolctl import threadpool_info, threadpool_limits

import labkit
from labkit.measure import passes
from labkit.measure.running import call
from labkit.measure.timing import contention, line_times
from labkit.measure.timing.contention import Usage
from labkit.measure.timing.contention import is_busy_now as real_is_busy_now


@pytest.fixture
def clock(monkeypatch):
    """Time passes only when a function appends its seconds to this list."""
    spent = []
    monkeypatch.setattr(call, "perf_counter", functools.partial(sum, spent))
    monkeypatch.setattr("labkit.measure.counting.tracer.perf_counter_ns", lambda: sum(spent) * 1e9)
    monkeypatch.setattr(Usage, "now", lambda: Usage(sum(spent), sum(spent), 0))
    monkeypatch.setattr(passes, "MOST_HITS_FOR_LINE_PROFILER", 0)  # whose clock is its own
    return spent


@pytest.mark.parametrize("seconds", [0.001, 0.1])
@pytest.mark.parametrize("stalled_call", range(9))
def test_one_stall_in_any_call_changes_no_time(clock, seconds, stalled_call):
    calls = itertools.count()

    def work():
        clock.append(10 * seconds if next(calls) == stalled_call else 0)
        clock.append(seconds)

    report = labkit.profile(work)
    assert report.seconds == pytest.approx(seconds)
    assert [line.seconds for line in report.lines] == pytest.approx([0, seconds], abs=1e-9)


@pytest.mark.parametrize("stalled_sample", range(3))
def test_one_stall_under_line_profiler_changes_no_time(clock, monkeypatch, stalled_sample):
    def work():
        clock.append(0.001)
        clock.append(0.003)

    def samples(_call, _functions, runs):
        first = work.__code__.co_firstlineno + 1
        stalls = [1 if run == stalled_sample else 0 for run in range(runs)]
        return [{(__file__, first): 0.001 + s, (__file__, first + 1): 0.003} for s in stalls]

    monkeypatch.setattr(passes, "MOST_HITS_FOR_LINE_PROFILER", 100)
    monkeypatch.setattr(line_times, "line_profiler_samples", samples)
    assert [line.seconds for line in labkit.profile(work).lines] == pytest.approx([0.001, 0.003])


def test_the_lines_never_add_up_to_more_than_the_call():
    def work(x):
        y = x + 1
        return y

    report = labkit.profile(work, (np.ones(3),))
    assert 0 < line_with(report, "x + 1").seconds <= report.seconds
    assert sum(line.seconds for line in report.lines) <= report.seconds * (1 + 1e-9)


def test_lines_are_scaled_up_only_to_the_time_that_is_spent_in_lines():
    times = {("f", 1): 1.0, ("f", 2): 3.0}
    assert line_times.fitted_to(times, 8, seconds_outside_lines=0) == {("f", 1): 2, ("f", 2): 6}
    assert line_times.fitted_to(times, 8, seconds_outside_lines=4) == times


@pytest.mark.parametrize(("share_run", "is_busy"), [(1.0, False), (0.9, False), (0.5, True)])
def test_a_busy_machine_is_one_where_the_probe_has_to_wait(monkeypatch, share_run, is_busy):
    ticks = itertools.count()
    monkeypatch.setattr(contention, "is_busy_now", real_is_busy_now)
    monkeypatch.setattr(contention, "PROBE_SECONDS", -1e12)
    monkeypatch.setattr(contention, "SHORTEST_CALL_ON_A_BUSY_MACHINE", 0)
    monkeypatch.setattr(Usage, "now", lambda: Usage(t := next(ticks), share_run * t, 0))
    for result in (labkit.profile(int), labkit.compare(int, int)):
        assert (contention.BUSY in result.notes) == is_busy


def test_code_that_sleeps_is_no_sign_of_a_busy_machine():
    """The probe finds the machine idle, as it does in every test that does not say otherwise."""
    assert (
        contention.contention([], [1], Usage(clock=1, this_thread=0, other_threads=0)).notes == ()
    )


@pytest.mark.parametrize(("with_threads", "fight"), [(0.05, True), (0.0008, False)])
def test_threads_that_fight_are_noticed_and_do_not_decide(clock, monkeypatch, with_threads, fight):
    def product():
        threads = max(pool["num_threads"] for pool in threadpool_info())
        clock.append(0.001 if threads == 1 else with_threads)

    monkeypatch.setattr(contention, "LEAST_GAIN_FROM_ONE_THREAD", 2)
    monkeypatch.setattr(Usage, "now", lambda: Usage(sum(clock), sum(clock), sum(clock)))
    with threadpool_limits(2):
        both = labkit.compare({"loop": lambda: clock.append(0.01), "product": product})
        alone = labkit.profile(product)
        assert max(pool["num_threads"] for pool in threadpool_info()) == 2
    assert both.variants[1].verdict == "faster"
    assert alone.seconds == pytest.approx(0.001 if fight else with_threads)
    for result in (both, alone):
        assert ("product took 50 times as long with" in " ".join(result.notes)) == fight


def misplaced(offset):
    return np.zeros(2000 + offset)[offset:]


def place_of(array):
    return array.ctypes.data % 4096


class Layer:
    def __init__(self, offset):
        self.pair = (misplaced(offset), "name")

    def __call__(self, places):
        places.append(place_of(self.pair[0]))


def closure(offset):
    buffer = misplaced(offset)
    return lambda places: places.append(place_of(buffer))


HOLDERS = [
    closure,
    Layer,
    lambda offset: lambda places, a=misplaced(offset): places.append(place_of(a)),  # noqa: B008
    lambda offset: functools.partial(
        lambda a, places: places.append(place_of(a)), misplaced(offset)
    ),
]


@pytest.mark.parametrize("holding", HOLDERS)
def test_held_arrays_start_on_a_page_in_every_timed_call(holding):
    places = []
    versions = [functools.partial(holding(offset), places) for offset in (1, 2)]
    labkit.sweep(*versions, make_args=lambda _: (), sizes=[1])
    assert any(places[:4])
    assert set(places[-16:]) == {0}


def test_moved_arrays_keep_their_values_and_overlaps_from_turn_to_turn():
    whole, seen = np.zeros(2000), []
    part = whole[5:]

    def count():
        whole[5] += 1
        seen.append(int(part[0]))

    labkit.sweep(count, make_args=lambda _: (), sizes=[1])
    assert seen == list(range(1, len(seen) + 1))
    assert (len(seen) > 8, whole[5]) == (True, 0)


@pytest.mark.parametrize("alias", [memoryview, lambda a: a.item, lambda a: a.flat])
def test_an_array_stays_where_it_is_if_some_reference_to_it_cannot_move(alias):
    buffer, places = misplaced(1), set()
    other = alias(buffer)
    labkit.sweep(lambda: places.add(place_of(buffer)) and other, make_args=lambda _: (), sizes=[1])
    assert places == {place_of(buffer)}


def test_code_that_fails_on_moved_arrays_is_timed_on_its_own():
    buffer = misplaced(1)
    address = buffer.ctypes.data

    def work():
        assert buffer.ctypes.data == address

    assert labkit.compare(work, work).variants[1].difference is None
