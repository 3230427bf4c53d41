"""A profile's source and figures, joined row by row."""

from typing import NamedTuple

from ..measure.data import Finding, Line, Operand, Profile

MOST_MARKED = 3
# A report lists this many lines of source at once. Of more, it shows the costly ones first.
SHORT_LISTING = 30


class Row(NamedTuple):
    number: int
    text: str
    line: Line | None  # None if it did not run
    share: float
    findings: list[Finding]


class Section(NamedTuple):
    file: str
    function: str
    rows: list[Row]
    is_kernel: bool


def is_short(profile: Profile) -> bool:
    return sum(len(listing.text) for listing in profile.listings) <= SHORT_LISTING


def sections(profile: Profile) -> list[Section]:
    lines = {(line.file, line.line): line for line in profile.lines}
    total = sum(line.seconds for line in profile.lines) or 1
    result = []
    for listing in profile.listings:
        texts = [text.expandtabs(4) for _, text in listing.text]
        indent = min((len(text) - len(text.lstrip()) for text in texts if text), default=0)
        rows = []
        for (number, _), text in zip(listing.text, texts, strict=True):
            line = lines.get((listing.file, number))
            share = line.seconds / total if line else 0
            found = [f for f in profile.findings if (f.file, f.line) == (listing.file, number)]
            rows.append(Row(number, text[indent:] or "# no source", line, share, found))
        result.append(Section(listing.file, listing.function, rows, listing.is_kernel))
    return result


def typed_lines(profile: Profile) -> list[tuple[Line, list[Operand]]]:
    """Every line that saw an array, in the order of the listings."""
    rows = (row for section in sections(profile) for row in section.rows)
    return [(row.line, list(row.line.operands)) for row in rows if row.line and row.line.operands]


def marked_lines(profile: Profile) -> list[tuple[Line, list[Operand]]]:
    """The first few operands that grew wider, and that changed. A mark spreads from there."""
    seen = [(operand, line) for line in profile.lines for operand in line.operands]
    seen.sort(key=lambda pair: pair[0].order)
    widened = [pair for pair in seen if pair[0].widened][:MOST_MARKED]
    changed = [pair for pair in seen if pair[0].changed][:MOST_MARKED]
    lines: dict[Line, list[Operand]] = {}
    for operand, line in seen:
        if (operand, line) in widened or (operand, line) in changed:
            lines.setdefault(line, []).append(operand)
    return list(lines.items())
