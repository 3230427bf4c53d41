"""From suspects to findings: the worst first, one for each root cause, and none that is trivial."""

from collections.abc import Iterator
from types import ModuleType
from typing import NamedTuple

from ..measure.assembly import Trace
from ..measure.data import Finding
from ..measure.operations.record import Operation
from ..own_errors import OwnErrors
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
from .unseen import unseen

# A cause comes before those that are often its symptoms, and takes their operations.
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
# Doing without temporaries saves only a part of their operations' time.
LEAST_SHARES = {host_sync.CAUSE: 0.06, host_transfer.CAUSE: 0.1, temporaries.CAUSE: 0.3}
MOST_FINDINGS = 8


class Diagnosis(NamedTuple):
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]  # on where the rules could not look


def diagnose(trace: Trace, only: tuple[str, ...] | None = None) -> Diagnosis:
    """With `only`, every trace of those causes, however small, judged without a clock.

    A rule that fails gets a note, and the others still have their say.
    """
    errors = OwnErrors()
    with errors.noted("looking for causes"):
        run = Run(trace, clock=only is None)
        findings = _ranked(run, only, errors)
        gaps = unseen(run if only is None else Run(trace, clock=True))
        return Diagnosis(findings, (*gaps, *errors.notes))
    return Diagnosis((), errors.notes)


def _ranked(run: Run, only: tuple[str, ...] | None, errors: OwnErrors) -> tuple[Finding, ...]:
    claimed: set[Operation] = set()
    ranked: dict[tuple[str, str, int], tuple[float, Finding]] = {}
    for rule in RULES:
        if only is None or rule.CAUSE in only:
            with errors.noted(f"looking for {rule.CAUSE}"):
                for gain, found in _findings_of(rule, run, claimed, is_by_clock=only is None):
                    ranked.setdefault((found.cause, found.file, found.line), (gain, found))
    worst_first = sorted(ranked.values(), key=lambda pair: -pair[0])
    return tuple(found for _, found in worst_first[:MOST_FINDINGS])


def _findings_of(
    rule: ModuleType, run: Run, claimed: set[Operation], is_by_clock: bool
) -> Iterator[tuple[float, Finding]]:
    """Each with the share of the time that its fix may save. Their operations join `claimed`."""
    least = LEAST_SHARES.get(rule.CAUSE, LEAST_SHARE) if is_by_clock else 0
    for suspect in sorted(rule.suspects(run), key=lambda each: -run.seconds(each.operations)):
        own = [operation for operation in suspect.operations if operation not in claimed]
        if run.seconds(own) < run.seconds(suspect.operations) / 2:
            continue
        share = min(1.0, (run.seconds(own) + suspect.extra_seconds) / (run.total or 1))
        if share >= least:
            claimed.update(own, suspect.explains)
            timing = _kind_of_time(run, own) if is_by_clock else ""
            yield share * suspect.waste, _finding(rule.CAUSE, rule.LAB, suspect, share, timing)


def _kind_of_time(run: Run, operations: list[Operation]) -> str:
    parts = [f"{run.trace.timing} time"]
    if run.leaves_out_imports:
        parts.append("imports aside")
    if (lines := len({(operation.file, operation.line) for operation in operations})) > 1:
        parts.append(f"over {lines} lines")
    return ", ".join(parts)


def _finding(cause: str, lab: str, suspect: Suspect, share: float, timing: str) -> Finding:
    evidence = suspect.evidence[0].upper() + suspect.evidence[1:]
    evidence += f": {share:.0%} of the {timing}." if timing else "."
    where = f'`labkit.lab("{lab}")` and ' if lab else ""
    see = f"See {where}docs/causes.md#{cause}."
    message = f"{evidence} {suspect.fix} {see}"
    blamed = suspect.blamed
    return Finding(cause, blamed.file, blamed.line, evidence, suspect.fix, see, share, message)
