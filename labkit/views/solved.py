"""A learner's progress through the exercises, as text and as HTML."""

from dataclasses import dataclass

from .units import printable


@dataclass(frozen=True, repr=False)
class Progress:
    notebooks: dict[str, dict[str, bool]]  # whether each exercise is solved, by notebook
    notes: tuple[str, ...]

    def _title(self) -> str:
        solved = [done for exercises in self.notebooks.values() for done in exercises.values()]
        return f"{sum(solved)} of {len(solved)} exercises solved."

    def __repr__(self) -> str:
        lines = [self._title()]
        for notebook, exercises in self.notebooks.items():
            lines.append(f"{notebook}: {sum(exercises.values())} of {len(exercises)}")
            for label, wanted in (("solved", True), ("to do", False)):
                if names := [name for name, done in exercises.items() if done == wanted]:
                    lines.append(f"  {label}: {', '.join(names)}")
        return "\n".join(map(printable, [*lines, *(f"Note: {note}" for note in self.notes)]))

    def _repr_html_(self) -> str:
        from .html import render

        return render("progress", title=self._title(), notebooks=self.notebooks, notes=self.notes)
