"""Retakes the README's picture: python docs/screenshot.py"""

import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).resolve().parent


def main() -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    from jupyterlab_page import notebook

    cells = ['import labkit\nlabkit.lab("table", versions=["naive", "optimized"])']
    with tempfile.TemporaryDirectory() as folder, notebook(folder, cells, 1000, 1400) as page:
        page.get_by_text("the same race at").wait_for()
        page.wait_for_timeout(1500)
        page.locator(".jp-Cell").first.screenshot(path=DOCS / "table-lab.png")


if __name__ == "__main__":
    main()
