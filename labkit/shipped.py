"""Where the notebooks and the manual are once labkit is installed, and which edition they are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel has the notebooks and the manual inside the package, and a clone has them beside it.
_MATERIAL = _PACKAGE / "material" if (_PACKAGE / "material").is_dir() else _PACKAGE.parent

NOTEBOOKS = _MATERIAL / "notebooks"
MANUAL = _MATERIAL / "docs"

# Raise this when the notebooks change so much that old and new ones should not share a folder.
EDITION = 2
# A notebook's metadata has this under "labkit". Those of the first edition have no mark.
EDITION_MARK = {"edition": EDITION}
