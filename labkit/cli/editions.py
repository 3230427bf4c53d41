"""Finds where this edition of the course can go without being mixed with an older one."""

import json
import os
from pathlib import Path

from ..shipped import EDITION, NOTEBOOKS

SUBFOLDER = f"edition-{EDITION}"
MOST_BYTES = 50_000_000  # a larger notebook is not worth the time and memory to parse


def place_for_course(folder: Path) -> Path:
    """The folder itself, or a subfolder if the folder holds an older edition."""
    if Path(os.path.realpath(folder)).name == SUBFOLDER:
        return folder
    if editions := _editions_in(folder):
        return folder / SUBFOLDER if max(editions) < EDITION else folder
    # A learner who has deleted the old notebooks still has work in the subfolder.
    return folder / SUBFOLDER if _editions_in(folder / SUBFOLDER) else folder


def _editions_in(folder: Path) -> list[int]:
    """Of each readable notebook that has the name of one of the course's."""
    editions = (_edition_of(folder / shipped.name) for shipped in NOTEBOOKS.glob("*.ipynb"))
    return [edition for edition in editions if edition is not None]


def _edition_of(path: Path) -> int | None:
    try:
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            return None
        notebook = json.loads(path.read_text("utf-8-sig", errors="replace"))
    except (OSError, ValueError, RecursionError):
        return None
    match notebook:
        case {"cells": list(), "metadata": {"labkit": {"edition": int(edition)}}}:
            return edition
        case {"cells": list()}:
            return 1
    return None
