"""Where the rules could not look, so that their silence is not taken for a clean bill."""

from collections import defaultdict

from ..measure.operations.steps import Step, Trace
from .run import Run

LEAST_SHARE, LEAST_SECONDS = 0.25, 1e-3
SEEN_THROUGH = (
    "builtins",
    "labkit",
    "math",
    "itertools",
    "collections",
    "_functools",
    "time",
    "functools",
)


def unseen(trace: Trace) -> list[str]:
    run = Run(trace, clock=True)
    packages: dict[str, list[Step]] = defaultdict(list)
    for step in run.steps:
        package, dot, _ = step.name.partition(".")
        if dot and package not in SEEN_THROUGH:
            packages[package].append(step)
    shares = {package: run.seconds(steps) / (run.total or 1) for package, steps in packages.items()}
    time = "time outside imports" if run.aside else "time"
    return [
        f"{share:.0%} of the {time} is in {package}, where labkit cannot look for causes."
        for package, share in shares.items()
        if share >= LEAST_SHARE
        and share * run.total >= LEAST_SECONDS
        and trace.timing == "measured"
    ]
