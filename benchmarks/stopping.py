"""From Stop or an interrupt to the end of a run, at random moments in a real kernel: measured"""

import random
import time
from collections.abc import Iterator

from .figure import Figure
from .kernel import Kernel, kernel

TRIALS = 12
LONG_LAB = 'labkit.lab("onecold", device="sim", size="incident", versions=["naive", "optimized"])'


def seconds_to_stop(python: Kernel, rng: random.Random, by_button: bool, in_cell: bool) -> float:
    controls = python.controls(python.start(LONG_LAB, "lab"))
    run, stop = (python.widgets[controls[name]] for name in ("Run", "Stop"))
    python.wait_until(lambda: not stop["disabled"])
    if not in_cell:
        python.click(controls["Stop"])
        python.wait_until(lambda: not run["disabled"])
        python.click(controls["Run"])
        python.wait_until(lambda: not stop["disabled"])
        # ipykernel itself swallows an interrupt that comes while it is starting a cell.
        waiting = python.start("print('started', flush=True); labkit.profile(abs, args=(1,))")
        python.wait_until(lambda: waiting.printed)
    time.sleep(rng.uniform(0, 2))
    start = time.perf_counter()
    if by_button:
        python.click(controls["Stop"])
    else:
        python.manager.interrupt_kernel()
    python.wait_until(lambda: not run["disabled"])
    return time.perf_counter() - start


def figures() -> Iterator[Figure]:
    rng = random.Random(0)
    with kernel() as python:
        python.run("import labkit")
        for how, by_button in (("Stop", True), ("interrupt", False)):
            for what, in_cell in (
                ("a cell's run", True),
                ("Run, with another cell waiting", False),
            ):
                worst = max(seconds_to_stop(python, rng, by_button, in_cell) for _ in range(TRIALS))
                yield Figure(f"{how}, {what}", worst, " s", most=1, detail=f"the worst of {TRIALS}")
