"""Where the rules could not look, so that their silence is not taken for a clean bill."""

from collections import defaultdict

from ..measure.operations.record import Operation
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


def unseen(run: Run) -> list[str]:
    packages: dict[str, list[Operation]] = defaultdict(list)
    for operation in run.operations:
        package, dot, _ = operation.name.partition(".")
        if dot and package not in SEEN_THROUGH:
            packages[package].append(operation)
    shares = {
        package: run.seconds(operations) / (run.total or 1)
        for package, operations in packages.items()
    }
    time = "time outside imports" if run.leaves_out_imports else "time"
    return [
        f"{share:.0%} of the {time} is in {package}, where labkit cannot look for causes."
        for package, share in shares.items()
        if share >= LEAST_SHARE
        and share * run.total >= LEAST_SECONDS
        and run.trace.timing == "measured"
    ]
