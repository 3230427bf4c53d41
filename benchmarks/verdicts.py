"""How often a verdict is right, and whether the heap's history changes it"""

import subprocess
import sys
from collections.abc import Callable, Iterator

import numpy as np

import labkit
from labkit.devices import Array

from .figure import Figure

TRIALS = 40
HELD_BYTES, PAGE = 120_000, 4096
HISTORIES = {
    "fresh": "",
    "one large array freed": "np.ones(31 << 20, 'u1')",
    "full of holes": "keep = [np.ones(n << 16, 'u1') for n in range(1, 90)][::2]",
    "after other labs": "[labkit.lab(name).result for name in ('table', 'relu')]",
}
AFTER_HISTORY = """
import numpy as np, labkit
{history}
lab = labkit.lab("batchnorm", versions=["naive", "in place"], size="large")
print(lab.result.variants[1].speedup)
"""


def passes(count: int) -> Callable[[Array], Array]:
    def work(x: Array) -> Array:
        for _ in range(count):
            y = np.sqrt(x * x + 1)
        return y

    return work


def share(variant: Callable[[Array], Array], verdicts: set[str]) -> float:
    """Sizes vary from trial to trial, from well inside the cache to well outside it."""
    found = 0
    for size in np.geomspace(1e3, 2e6, TRIALS):
        x = np.random.default_rng(0).random(int(size), dtype=np.float32)
        found += labkit.compare(passes(5), variant, args=(x,)).variants[1].verdict in verdicts
    return 100 * found / TRIALS


def holding_a_buffer(count: int, rng: np.random.Generator) -> Callable[[Array], Array]:
    """Its buffer of 120 kB starts at any of the places that NumPy might have given it."""
    offset = 16 * int(rng.integers(PAGE // 16))
    buffer = np.empty(HELD_BYTES + PAGE, np.uint8)[offset : offset + HELD_BYTES].view(np.float32)

    def work(x: Array) -> Array:
        for _ in range(count):
            np.multiply(x, x, out=buffer)
            np.add(buffer, x, out=buffer)
        return buffer

    return work


def share_with_buffers(count: int, verdicts: set[str]) -> float:
    rng, found = np.random.default_rng(0), 0
    x = rng.random(HELD_BYTES // 4, dtype=np.float32)
    for _ in range(TRIALS):
        pair = holding_a_buffer(5, rng), holding_a_buffer(count, rng)
        found += labkit.compare(*pair, args=(x,)).variants[1].verdict in verdicts
    return 100 * found / TRIALS


def figures() -> Iterator[Figure]:
    yield Figure(
        "itself called faster or slower", share(passes(5), {"faster", "slower"}), "%", most=5
    )
    yield Figure("20% more work found", share(passes(6), {"slower"}), "%", least=95)
    false_verdicts = share_with_buffers(5, {"faster", "slower", "differs"})
    yield Figure("with a buffer each: a false verdict", false_verdicts, "%", most=5)
    found = share_with_buffers(6, {"slower"})
    yield Figure("with a buffer each: 20% more work found", found, "%", least=95)
    scripts = (AFTER_HISTORY.format(history=history) for history in HISTORIES.values())
    speedups = [float(subprocess.check_output([sys.executable, "-c", s])) for s in scripts]
    detail = ", ".join(f"{name} {s:.2f}×" for name, s in zip(HISTORIES, speedups, strict=True))
    spread = max(speedups) / min(speedups)
    yield Figure(
        "in place over naive: spread over histories", spread, "×", most=1.25, detail=detail
    )
