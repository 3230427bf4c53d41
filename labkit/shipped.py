"""Where the notebooks and the manual are, once labkit is installed."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel has the notebooks and the manual inside the package, and a clone has them beside it.
_MATERIAL = _PACKAGE / "material" if (_PACKAGE / "material").is_dir() else _PACKAGE.parent

NOTEBOOKS = _MATERIAL / "notebooks"
MANUAL = _MATERIAL / "docs"
