"""What a run of a lab gives: a comparison, and what the lab adds to it."""

from dataclasses import dataclass, field, replace
from typing import Self

from ..measure.data import Limit, Variant
from ..results import Comparison, Sweep
from ..views import html, text
from ..views.exhibit import Exhibit


@dataclass(frozen=True, repr=False)
class LabResult(Comparison):
    setting: str = ""
    lesson: str = ""
    about: dict[str, str] = field(default_factory=dict)
    sweep: Sweep | None = None
    limit: Limit | None = None
    exhibits: tuple[Exhibit, ...] = ()

    def _with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def _with_sweep(self, sweep: Sweep) -> Self:
        """A version that differs at any size is wrong, however fast it was at this one."""

        def judged(variant: Variant) -> Variant:
            swept = [(point.size, v) for point in sweep.points for v in point.variants]
            wrong = [(size, v) for size, v in swept if v.name == variant.name and v.difference]
            if not wrong or variant.verdict in ("baseline", "differs"):
                return variant
            size, there = wrong[0]
            where = f"agrees at this size, but not at size {size}: {there.difference}"
            return replace(
                variant, verdict="differs", difference=where, speedup=None, interval=None
            )

        notes = tuple(note for note in sweep.notes if note not in self.notes)
        variants = tuple(map(judged, self.variants))
        return replace(self, variants=variants, sweep=replace(sweep, notes=notes))

    def __repr__(self) -> str:
        return text.race_text(self, self.setting, self.sweep, self.limit, self.exhibits)

    def to_html(self) -> str:
        return html.race_html(
            self, self.setting, self.lesson, self.about, self.sweep, self.limit, self.exhibits
        )
