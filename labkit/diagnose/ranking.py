"""From suspects to findings: the worst first, one for each root cause, and none that is trivial."""

from ..measure.data import Finding
from ..measure.operations.steps import Step, Trace
from . import (
    dtype_promotion,
    growing_array,
    host_sync,
    host_transfer,
    mask_indexing,
    object_dtype,
    scalar_indexing,
    slow_matmul,
    small_kernels,
    strided_access,
    temporaries,
)
from .run import Run, Suspect

# A cause comes before those that are often its symptoms, and takes their steps.
RULES = (
    growing_array,
    object_dtype,
    slow_matmul,
    dtype_promotion,
    mask_indexing,
    strided_access,
    scalar_indexing,
    host_transfer,
    host_sync,
    small_kernels,
    temporaries,
)
CAUSES = tuple(rule.CAUSE for rule in RULES)
LEAST_SHARE = 0.15
# A wait or a transfer also stalls the work around it, which its own share leaves out.
# Doing without temporaries saves only a part of their steps' time.
LEAST_SHARES = {host_sync.CAUSE: 0.06, host_transfer.CAUSE: 0.1, temporaries.CAUSE: 0.3}
MOST_FINDINGS = 8


def findings(trace: Trace, only: tuple[str, ...] | None = None) -> tuple[Finding, ...]:
    """With `only`, every trace of those causes, however small, judged without a clock."""
    run = Run(trace, clock=only is None)
    taken: set[Step] = set()
    ranked: dict[tuple[str, str, int], tuple[float, Finding]] = {}
    for rule in RULES:
        if only is not None and rule.CAUSE not in only:
            continue
        least = 0 if only else LEAST_SHARES.get(rule.CAUSE, LEAST_SHARE)
        for suspect in sorted(rule.suspects(run), key=lambda s: -run.seconds(s.steps)):
            own = [step for step in suspect.steps if step not in taken]
            if suspect.steps and run.seconds(own) < run.seconds(suspect.steps) / 2:
                continue
            share = min(1.0, (run.seconds(own) + suspect.extra_seconds) / (run.total or 1))
            if share >= least:
                taken.update(own, suspect.explains)
                timing = "" if only else f"{trace.timing} time{run.aside}"
                lines = len({(step.file, step.line) for step in own})
                timing += f", over {lines} lines" * (bool(timing) and (lines > 1))
                found = _finding(rule.CAUSE, rule.LAB, suspect, share, timing)
                ranked.setdefault(
                    (found.cause, found.file, found.line), (share * suspect.waste, found)
                )
    worst_first = sorted(ranked.values(), key=lambda pair: -pair[0])
    return tuple(found for _, found in worst_first[:MOST_FINDINGS])


def _finding(cause: str, lab: str, suspect: Suspect, share: float, timing: str) -> Finding:
    evidence = suspect.evidence[0].upper() + suspect.evidence[1:]
    evidence += f": {share:.0%} of the {timing}." if timing else "."
    where = f'`labkit.lab("{lab}")` and ' * bool(lab)
    see = f"See {where}docs/causes.md#{cause}."
    message = f"{evidence} {suspect.fix} {see}"
    blamed = suspect.blamed
    return Finding(cause, blamed.file, blamed.line, evidence, suspect.fix, see, share, message)
