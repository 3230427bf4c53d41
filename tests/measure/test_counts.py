import gc
import mmap
import queue
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest
from helpers import line_with

import labkit
from labkit.devices import host_memory


def totals(counts):
    return counts.allocations, counts.allocated_bytes, counts.peak_bytes


def test_every_way_to_allocate_is_counted_and_views_and_scalars_are_not():
    x = np.ones(100)
    with labkit.count() as counts:
        kept = [np.empty(100), np.zeros(100), x * 2, x[::2], x.sum(), np.empty(2), np.empty(0)]
    assert totals(counts) == (3, 2400, 2400)
    assert (counts.launches, counts.syncs, counts.bytes_to_host, counts.bytes_to_device) == (0,) * 4
    assert not kept[1].any()


def test_chained_temporaries():
    a = np.ones(100)
    with labkit.count() as counts:
        a * a + a - a + a
    assert totals(counts) == (4, 3200, 1600)


def test_a_resize_keeps_the_data_and_the_level():
    with labkit.count() as counts:
        x = np.arange(10.0)
        x.resize(1000, refcheck=False)
    assert totals(counts) == (2, 8080, 8000)
    x.resize(5000, refcheck=False)
    assert x[:11].tolist() == [*range(10), 0]


def test_freeing_an_older_array_does_not_hide_a_peak():
    with labkit.count():
        old = np.empty(1000)
    with labkit.count() as counts:
        del old
        np.empty(100)
    assert counts.peak_bytes == 800


def test_nested_blocks():
    with labkit.count() as outer:
        first = np.empty(100)
        with labkit.count() as inner:
            np.empty(1000)
        np.empty(10)
    assert totals(inner) == (1, 8000, 8000)
    assert totals(outer) == (3, 8880, first.nbytes + 8000)
    assert line_with(outer, "np.empty(1000)").counts.allocated_bytes == 8000
    assert line_with(outer, "np.empty(10)").counts.allocated_bytes == 80


def test_a_block_entered_by_a_library():
    with ExitStack() as stack:
        counts = stack.enter_context(labkit.count())
        np.empty(100)
    assert totals(counts) == (1, 800, 800)


def test_threads_count_apart():
    results, barrier = {}, threading.Barrier(2)

    def work(size):
        with labkit.count() as counts:
            barrier.wait()
            np.empty(size)
            barrier.wait()
        results[size] = counts.allocated_bytes

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [10, 20]))
    assert results == {10: 80, 20: 160}


def test_work_in_another_thread_is_unknown_and_cannot_pass_a_budget():
    with ThreadPoolExecutor(1) as pool:
        with labkit.count() as counts:
            pool.submit(np.empty, 100).result()
        assert totals(counts) == (None, None, None)
        assert "another thread" in counts.notes[0]
        with pytest.raises(AssertionError, match="cannot be checked"), labkit.budget(allocations=9):
            pool.submit(np.empty, 100).result()


def test_numba_arrays_are_unknown():
    import numba

    double = numba.njit(lambda x: x * 2)
    report = labkit.profile(lambda x: double(x), args=(np.ones(100),))
    assert report.counts.allocations is None
    assert ["Numba" in note for note in report.notes] == [True]


def test_page_faults_go_to_the_line_that_touches_the_pages():
    with mmap.mmap(-1, 64 * mmap.PAGESIZE) as fresh, labkit.count() as counts:
        pages = np.frombuffer(fresh, "u1")
        pages[:: mmap.PAGESIZE] = 1
        del pages
    assert line_with(counts, "= 1").page_faults >= 64 > line_with(counts, "frombuffer").page_faults


def test_a_budget_names_the_guilty_line_inside_a_helper():
    def helper(x):
        return x + 1

    x = np.ones(100)
    with labkit.budget(allocations=1, peak_bytes=800, syncs=0):
        helper(x)
    with pytest.raises(AssertionError) as failure, labkit.budget(allocations=0):
        helper(x)
    assert "allocations is 1, over the budget of 0" in str(failure.value)
    assert f"test_counts.py:{helper.__code__.co_firstlineno + 1}: return x + 1" in str(
        failure.value
    )


def test_a_budget_lets_the_blocks_own_error_through():
    with pytest.raises(ZeroDivisionError), labkit.budget(allocations=0):
        np.empty(100), 1 / 0


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({}, "at least one"),
        ({"allocs": 0}, "no count 'allocs'"),
        ({"syncs": -1}, "0 or more"),
        ({"syncs": float("nan")}, "0 or more"),
        ({"syncs": None}, "must be a number"),
    ],
)
def test_bad_budgets(limits, message):
    with pytest.raises((TypeError, ValueError), match=message):
        labkit.budget(**limits)


def test_counts_cannot_be_read_too_early():
    with labkit.count() as counts, pytest.raises(AttributeError, match="has ended"):
        _ = counts.allocations


def test_an_allocation_that_would_not_fit_is_refused(monkeypatch):
    monkeypatch.setattr(host_memory, "available", lambda: 50_000_000)
    with pytest.raises(MemoryError, match="needs at least 80 MB, but only 50 MB"):
        labkit.profile(lambda: np.ones(10_000_000))
    gc.collect()
    assert np.ones(10_000_000).sum() == 10_000_000


@pytest.mark.parametrize("group", ["", "hub/learner"])
def test_a_containers_or_a_services_limit_is_seen(tmp_path, monkeypatch, group):
    (tmp_path / "own").write_text("0::/hub/learner/kernel\n")
    monkeypatch.setattr(host_memory, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(host_memory, "CGROUP", tmp_path)
    (tmp_path := tmp_path / group).mkdir(parents=True, exist_ok=True)
    (tmp_path / "memory.max").write_text("1000000\n")
    (tmp_path / "memory.current").write_text("700000\n")
    (tmp_path / "memory.stat").write_text("anon 1\ninactive_file 200000\n")
    assert host_memory.available() == 450_000


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce this limit")
def test_under_a_gigabyte_an_oversized_request_is_refused_and_the_process_goes_on():
    script = """
import resource
import numpy as np, labkit, psutil
lab = labkit.lab("relu", size=(20_000, 10_000))
resource.setrlimit(resource.RLIMIT_AS, [psutil.Process().memory_info().vms + 10**9] * 2)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for job in [
    lambda: lab.result,
    lambda: labkit.profile(lambda: np.ones(10**9)),
    lambda: labkit.profile(lambda: np.ones(10**9), once=True),
    lambda: labkit.profile(lambda: labkit.device("sim").xp.ones(10**9)),
    lambda: labkit.sweep(abs, make_args=np.ones, sizes=[10**9]),
]:
    try:
        job()
    except MemoryError as error:
        print("memory" in str(error) or error)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 100_000)
print(labkit.profile(abs, args=(np.ones(9),)).counts.allocations)
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["True"] * 6 + ["1"]


def test_work_handed_to_a_running_thread_is_unknown():
    inbox, outbox = queue.Queue(), queue.Queue()
    threading.Thread(target=lambda: outbox.put(np.empty(inbox.get()))).start()
    with labkit.count() as counts:
        inbox.put(100)
        outbox.get()
    assert counts.allocations is None


def test_a_budget_inside_the_users_own_context_manager_names_the_line():
    @contextmanager
    def strict():
        with labkit.budget(allocations=0):
            yield

    with pytest.raises(AssertionError, match=r"np\.empty\(77\)"), strict():
        np.empty(77)
