"""A day in a classroom: measured and counted"""

import random
import subprocess
import sys
import time
from collections.abc import Iterator

import numpy as np

import labkit

from .figure import Figure
from .kernel import Cell, Kernel, kernel
from .verdicts import passes

SET_UP = """
import gc, sys, time, psutil, numpy as np, labkit
from labkit.widgets import display as panels
def megabytes():
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6
def press_run():
    panel = panels._panels[-1].panel
    panel.run_button.click()
    panel.worker.join()
def work(x):
    y = x * 2
    for i in range(300):
        y[i] = x[i]
    return y
x, code = np.ones(5000), work.__code__
def is_right():
    cpu, sim = (labkit.profile(work, args=(x,), device=d) for d in ("cpu", "sim"))
    found = (cpu.counts.allocations, sim.counts.launches, cpu.findings[0].cause, x.sum())
    as_before = work.__code__ is code and sys.gettrace() is None
    return as_before and found == (1, 301, "scalar-indexing", 5000)
"""
SHOW = 'display(labkit.lab("relu", size="small"))'
JOBS = [
    "labkit.profile(work, args=(x,))",
    "labkit.profile(work, args=(x,), device='sim')",
    "labkit.profile(work, args=(x,), once=True)",
    "labkit.compare(work, work, args=(x,))",
    "labkit.exercise('clamp').attempt(labkit.exercise('clamp').starter)",
    "with labkit.count(): work(x)",
    SHOW,
]
ONE_LAB = """
import sys, time, tracemalloc, labkit
labkit.lab(sys.argv[1], size="small" if sys.argv[1] != "recurrent" else "incident").result
lab = labkit.lab(sys.argv[1], size=eval(sys.argv[2]))
start = time.perf_counter()
lab.result
seconds = time.perf_counter() - start
tracemalloc.start()
labkit.profile(lab.versions["naive"], args=lab.make_args(), once=True)
print(seconds, tracemalloc.get_traced_memory()[1])
"""
TEN_TIMES: dict[str, list[tuple[int, ...]]] = {
    "table": [(4, 256, 1024), (4, 2560, 1024)],
    "relu": [(1000, 1000), (10_000, 1000)],
    "onecold": [(128, 1000), (1280, 1000)],
    "batchnorm": [(8, 64, 56, 56), (80, 64, 56, 56)],
    "recurrent": [(30, 32, 64, 128), (300, 32, 64, 128)],
}


def flat_memory() -> Iterator[Figure]:
    with kernel() as python:
        python.run(SET_UP + SHOW, "lab")
        for name, code in {"runs of a lab": "press_run()", "new widgets": SHOW}.items():
            sizes = []
            for count in (20, 200):
                readings = []
                for number in range(count):
                    assert python.run(code, "lab").error is None
                    if number >= count - 10:
                        readings.append(float(python.run("print(megabytes())").printed))
                sizes.append(min(readings))  # the allocator's spare pages come and go
            growth = sizes[1] - sizes[0]
            yield Figure(
                f"growth over 200 {name}", growth, " MB", most=20, detail=f"from {sizes[0]:.0f} MB"
            )


def interrupt(python: Kernel, cell: Cell, after: float) -> None:
    python.wait_until(lambda: cell.printed)
    time.sleep(after)
    python.manager.interrupt_kernel()
    python.wait_until(lambda: cell.is_done)


def interrupts() -> Iterator[Figure]:
    rng, right = random.Random(0), 0
    with kernel() as python:
        python.run(SET_UP)
        for _ in range(100):
            # An interrupt ends a lab that is being displayed but not the loop, which needs an end.
            code = "print('go', flush=True)\nend = time.time() + 1.5\n"
            code += f"while time.time() < end:\n    {rng.choice(JOBS)}"
            interrupt(python, python.start(code, "job"), after=rng.uniform(0, 0.8))
            right += python.run("print(is_right())").printed == "True\n"
    yield Figure("of 100 interrupts: the next profile was right", right, "", least=100)


def busy_cores() -> Iterator[Figure]:
    spin = "import numpy as np\nx = np.ones(4_000_000)\nwhile True: x = x[::-1] + 0"
    hogs = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(2)]
    try:
        verdicts = []
        for size in np.geomspace(1e3, 2e6, 30):
            x = np.random.default_rng(0).random(int(size), dtype=np.float32)
            race = labkit.compare(passes(5), passes(5), passes(6), args=(x,))
            verdicts.append([variant.verdict for variant in race.variants[1:]])
    finally:
        for hog in hogs:
            hog.kill()
    wrong = sum((same != "inconclusive") + (more == "faster") for same, more in verdicts)
    detail = f"20% more work was found in {sum(more == 'slower' for _, more in verdicts)} of 30"
    yield Figure("wrong verdicts of 60, with both cores busy", wrong, "", most=0, detail=detail)


def ten_times() -> Iterator[Figure]:
    for name, sizes in TEN_TIMES.items():
        commands = ([sys.executable, "-c", ONE_LAB, name, repr(size)] for size in sizes)
        usual, large = np.array([subprocess.check_output(c).split() for c in commands], float)
        for i, what in enumerate(["time of the lab", "peak of a profile"]):
            yield Figure(f"{name}, ten times the size: {what}", large[i] / usual[i], "×", most=10.5)


def figures() -> Iterator[Figure]:
    for part in (interrupts, flat_memory, busy_cores, ten_times):
        yield from part()
