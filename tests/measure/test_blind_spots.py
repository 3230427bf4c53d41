"""Zero means that we know: work that the hooks cannot see makes a count None, with a note."""

import _thread
import contextvars
import io
import pickle
import queue
import sys
import threading
from pickle import loads as restored

import numpy as np
import pytest
import scipy.io

import labkit
from labkit.devices.cpu import allocator, elsewhere, handlers, numba_allocations, unpickling

X = np.ones(10_000)


def unknown(work, why):
    """Whether a count, a profile and a single call all give None, and that reason."""
    with labkit.count() as counts:
        work()
    reports = labkit.profile(work), labkit.profile(work, once=True)
    results = [(counts, counts.notes), *((report.counts, report.notes) for report in reports)]
    return all(c.allocations is c.peak_bytes is None and why in " ".join(n) for c, n in results)


@pytest.fixture
def worker():
    """Runs a function on a thread that was already waiting, with no Python code in between."""
    jobs, done = queue.SimpleQueue(), queue.SimpleQueue()

    def serve():
        for job in iter(jobs.get, None):
            done.put(job())

    thread = threading.Thread(target=serve)
    thread.start()
    yield lambda job: (jobs.put(job), done.get())
    jobs.put(None)
    thread.join()


def test_a_waiting_worker_that_makes_arrays(worker):
    assert unknown(lambda: worker(X.copy), "another thread")


def test_a_waiting_worker_that_makes_none_leaves_the_count_exact(worker):
    with labkit.count() as counts:
        worker(list)
        X.copy()
    assert (counts.allocations, counts.notes) == (1, ())


def test_a_waiting_worker_on_a_device(worker, sim):
    x = sim.ones(9)
    with labkit.count() as counts:
        worker(lambda: x.__iadd__(1))
    assert counts.launches is None


def test_a_thread_that_the_threading_module_never_hears_of():
    def work():
        done = _thread.allocate_lock()
        done.acquire()
        _thread.start_new_thread(lambda: (X.copy(), done.release()), ())
        done.acquire()

    assert unknown(work, "another thread")


def test_an_older_context_such_as_an_asyncio_task_has():
    context = contextvars.Context()
    assert unknown(lambda: context.run(X.copy), "another thread or task")


def test_a_measurement_in_another_thread_leaves_a_count_exact(worker):
    with labkit.count() as counts:
        worker(lambda: labkit.profile(X.copy))
    assert counts.allocations == 0


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize("value", [X, {"w": [X]}, np.ma.array(X)], ids=["bare", "nested", "masked"])
def test_unpickling(value, protocol):
    blob = pickle.dumps(value, protocol)
    assert unknown(lambda: restored(blob), "unpickled")
    assert unknown(lambda: pickle.Unpickler(io.BytesIO(blob)).load(), "unpickled")


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_pickles_are_the_same_during_a_count_and_those_without_arrays_are_no_gap(protocol):
    with labkit.count() as counts:
        blob = pickle.dumps(X, protocol)
        pickle.loads(pickle.dumps([1, 2]))
    assert (blob, counts.allocations) == (pickle.dumps(X, protocol), 0)


def test_an_array_over_new_memory_of_python_s_but_not_a_view_of_old():
    def read():
        raw = X.tobytes()
        return np.frombuffer(raw)

    old = bytes(800)
    assert unknown(read, "frombuffer")
    assert unknown(lambda: np.frombuffer(bytearray(800)), "frombuffer")
    assert labkit.profile(lambda: np.frombuffer(old)).counts.allocations == 0


@pytest.mark.parametrize("once", [False, True])
def test_a_profile_sees_such_an_array_whatever_made_it(once):
    saved, old = io.BytesIO(), bytearray(800)
    scipy.io.savemat(saved, {"x": X})
    held, alias = np.frombuffer(bytes(800)), np.frombuffer

    def allocations(work):
        return labkit.profile(work, once=once).counts.allocations

    assert allocations(lambda: scipy.io.loadmat(saved)) is None
    assert allocations(lambda: alias(X.tobytes()).sum()) is None
    assert allocations(lambda: np.asarray(bytearray(800)).sum()) is None
    assert allocations(lambda: (np.asarray(old), held[1:], np.frombuffer(memoryview(old)[8:]))) == 0


@pytest.fixture
def checked_anew():
    checks = [allocator.works, elsewhere.works, unpickling.works, numba_allocations.statistics_work]
    for check in checks:
        check.cache_clear()
    yield
    for check in checks:
        check.cache_clear()


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (handlers, "set_handler", lambda handler: handler),
        (handlers, "replace_default", lambda handler: None),
        (unpickling, "MAKERS", {}),
    ],
)
def test_a_numpy_that_passes_a_hook_by(monkeypatch, checked_anew, owner, name, broken):
    monkeypatch.setattr(owner, name, broken)
    assert unknown(X.copy, "failed their check on this version of NumPy")


@pytest.mark.parametrize("broken", [lambda: 0, None])
def test_a_numba_that_keeps_other_statistics(monkeypatch, checked_anew, broken):
    import numba

    double = numba.njit(lambda x: x * 2)
    double(X)
    monkeypatch.setattr(sys.modules[numba_allocations.RUNTIME], "memsys_get_stats_alloc", broken)
    assert unknown(lambda: double(X), "Numba")


def test_the_hooks_are_taken_off_again():
    before = np._core.multiarray._reconstruct
    with labkit.count():
        pass
    _, tally = elsewhere._tallying_handler()
    allocations = tally[allocator.ALLOCATIONS]
    X.copy()
    assert (np._core.multiarray._reconstruct, tally[allocator.ALLOCATIONS]) == (before, allocations)


def test_an_import_that_never_runs_hides_nothing():
    def work(use_it=False):
        if use_it:
            import mlx  # noqa: F401
        return X.copy()

    with labkit.count() as counts:
        work()
    assert counts.allocations == 1
