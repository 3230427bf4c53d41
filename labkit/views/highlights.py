"""The few lines that a reader should see first."""

from collections import Counter
from collections.abc import Mapping

from ..measure.data import Profile, Race, Variant
from . import rows
from .rows import Row

MOST_LINES = 3
LEAST_SHARE = 0.1
# A line that two versions share is left out, unless it takes this many times as long in one.
DIFFERENT_COST = 1.5


def costly_rows(profile: Profile, rival_seconds: Mapping[str, float] | None = None) -> list[Row]:
    """Every line with a finding, and then the slowest, in the order in which they are listed.

    `rival_seconds` gives the time of each line of another version, by the line's text.
    """
    ran = [row for section in rows.sections(profile) for row in section.rows if row.line]

    def stands_out(row: Row) -> bool:
        assert row.line is not None
        elsewhere = (rival_seconds or {}).get(row.line.source, 0)
        return row.share >= LEAST_SHARE and row.line.seconds > DIFFERENT_COST * elsewhere

    guilty = [row for row in ran if row.findings]
    slow = [row for row in ran if not row.findings and stands_out(row)]
    slow.sort(key=lambda row: -row.share)
    chosen = guilty + slow[: max(0, MOST_LINES - len(guilty))]
    return [row for row in ran if row in chosen]


def differing_rows(race: Race, variant: Variant) -> list[Row]:
    """A version is set against the baseline, and the baseline against the fastest of the rest."""
    baseline, *others = race.variants
    rival = min(others, key=lambda other: other.seconds) if variant is baseline else baseline
    assert variant.profile is not None and rival.profile is not None
    rival_seconds: Counter[str] = Counter()
    for line in rival.profile.lines:
        if line.source:
            rival_seconds.update({line.source: line.seconds})
    return costly_rows(variant.profile, rival_seconds)
