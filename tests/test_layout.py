"""Imports point one way."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import labkit

ROOT = Path(labkit.__file__).parent
ORDER = [
    "shipped",
    "classes",
    "own_errors",
    "devices",
    "fusion",
    "layers",
    "source",
    "measure",
    "diagnose",
    "views",
    "results",
    "budgets",
    "fusing",
    "api",
    "grading",
    "widgets",
    "course",
    "programs",
    "magics",
    "cli",
    "__main__",
]


def imported_parts(path):
    package = ".".join(path.relative_to(ROOT.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}".split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "labkit")


def test_imports_point_up_and_only_the_course_knows_the_layers():
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        part = path.relative_to(ROOT).parts[0].removesuffix(".py")
        allowed = set(ORDER[: ORDER.index(part) + 1])
        if part not in ("layers", "course") and path.name != "doctor.py":
            allowed.discard("layers")
        assert set(imported_parts(path)) <= allowed, path


def test_the_manual_lists_every_public_name():
    reference = (Path(__file__).parent.parent / "docs/reference.md").read_text("utf-8")
    assert [name for name in labkit.__all__ if f"| `{name}(" not in reference] == []
    assert all(callable(getattr(labkit, name)) for name in labkit.__all__)


def test_no_link_in_the_manual_is_dead():
    top = Path(__file__).parent.parent
    for page in [top / "README.md", *top.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
                slugs = [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
                assert anchor in slugs, (page.name, name, anchor)
