"""The tally of simulated work that no listener heard. test_gpu.py has real CuPy's."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import labkit
from labkit.devices import activity


def unheard_on_another_thread(work):
    with ThreadPoolExecutor(1) as other, labkit.count():
        before = activity.unheard_events()
        other.submit(work).result()
        return activity.unheard_events() - before


@pytest.mark.parametrize(
    "work",
    [
        pytest.param(lambda xp, x: xp.add(x, 1, out=x), id="launch"),
        pytest.param(lambda xp, x: x.set(np.ones(100)), id="upload"),
        pytest.param(lambda xp, x: x.get(), id="download"),
        pytest.param(lambda xp, x: xp.cuda.Device().synchronize(), id="sync"),
    ],
)
def test_each_event_on_another_thread_adds_one(sim, work):
    x = sim.ones(100)
    assert unheard_on_another_thread(lambda: work(sim, x)) == 1


def test_a_pool_miss_and_a_pool_hit_add_one_each_and_frees_add_nothing(sim):
    def allocate_twice():
        pool = sim.cuda.MemoryPool()
        with sim.cuda.using_allocator(pool.malloc):
            sim.empty(100)
            sim.empty(100)
        pool.free_all_blocks()

    assert unheard_on_another_thread(allocate_twice) == 2


def test_the_measured_thread_adds_nothing_even_while_it_has_no_listener(sim, monkeypatch):
    x = sim.ones(100)
    before = activity.unheard_events()
    with labkit.count():
        (x + 1).get()
    monkeypatch.setattr(activity.state, "measurement", object())
    (x + 1).get()
    assert activity.unheard_events() == before
