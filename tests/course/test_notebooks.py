"""What nbval does not check about the notebooks, and that it fails when it should."""

import ast
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

import labkit
from tools import address

ROOT = Path(__file__).parents[2]
PATHS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def without_annotations(source):
    kinds = (ast.FunctionDef, ast.ClassDef)
    definition = next(node for node in ast.parse(source).body if isinstance(node, kinds))
    for node in ast.walk(definition):
        node.annotation = node.returns = None
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = " ".join(node.value.split())
    return ast.dump(definition)


def test_every_starter_is_in_a_notebook_once_and_no_solution_is():
    cells = [cell.source for path in PATHS for cell in code_cells(path)]
    for exercise in labkit.exercises():
        (cell,) = [source for source in cells if f'exercise("{exercise.name}").attempt' in source]
        assert without_annotations(cell) == without_annotations(repr(exercise.starter))
    assert not any(re.search("_solved|Solved", path.read_text("utf-8")) for path in PATHS)


@pytest.mark.parametrize("path", PATHS, ids=[path.stem for path in PATHS])
def test_a_notebook_shows_its_results_with_no_kernel(path):
    notebook, cells = nbformat.read(path, 4), code_cells(path)
    assert path.stat().st_size < 500_000
    assert "widgets" not in notebook.metadata
    assert all(cell.execution_count for cell in cells)
    for cell in cells:
        kinds = {kind for output in cell.outputs for kind in output.get("data", {})}
        assert kinds <= {"text/plain", "image/svg+xml"}
        assert "image/svg+xml" in kinds or "picture(" not in cell.source
    prose = "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\((.*?)\)", re.sub(r"`[^`]*`", "", prose))
    assert [link for link in links if not (path.parent / link).exists()] == []
    assert not re.search(r"/(tmp|home|root|work)/", path.read_text("utf-8"))


@pytest.mark.parametrize("path", PATHS, ids=[path.stem for path in PATHS])
def test_no_cell_reads_a_lab_whose_controls_are_on_the_page(path):
    """The learner may have used them since, and `lab.result` would then be another result."""
    trees = [ast.parse(TransformerManager().transform_cell(c.source)) for c in code_cells(path)]
    shown = set()
    for tree in trees:
        read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        assert not read & shown
        last = getattr(tree.body[-1], "value", None) if tree.body else None
        while isinstance(last, ast.Call) and getattr(last.func, "attr", "") == "add":
            last = last.func.value
        is_lab = isinstance(last, ast.Name) and "lab" in last.id
        if is_lab and isinstance(tree.body[-1], ast.Expr):
            shown.add(last.id)


@pytest.mark.parametrize("path", PATHS, ids=[path.stem for path in PATHS])
def test_a_stored_result_is_short(path):
    outputs = (output for cell in code_cells(path) for output in cell.outputs)
    texts = [output.get("data", {}).get("text/plain", output.get("text", "")) for output in outputs]
    for text in texts:
        versions = len(re.findall(r"(?m)^== .* ==$", text))
        assert len(text.splitlines()) <= 55 + 10 * versions


@pytest.mark.parametrize(
    "trouble",
    [
        "functions = [abs, lambda x: 1 / 0]",
        "from labkit.widgets.panel import Panel\nPanel.run_on_click = lambda self: 1 / 0",
    ],
)
def test_a_broken_lab_or_callback_fails_nbval(tmp_path, trouble):
    (tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "conftest.py", tmp_path)
    shutil.copy(ROOT / "tests/strict_widgets.py", tmp_path / "tests")
    source = (
        f"import labkit\nfunctions = [abs, abs]\n{trouble}\n"
        "labkit.Lab(*functions, make_args=int, sizes=[1])"
    )
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    nbformat.write(notebook, tmp_path / "broken.ipynb")
    options = ["--nbval-lax", "--nbval-current-env", "--rootdir=.", "broken.ipynb"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, "ZeroDivisionError" in done.stdout) == (1, True)


def test_the_address_is_kept_in_one_place_and_stamped_everywhere(tmp_path):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    for name in ("README.md", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    stamped = ["README.md", *(f"notebooks/{path.name}" for path in PATHS)]
    address.stamp(tmp_path)
    assert [n for n in stamped if (tmp_path / n).read_bytes() != (ROOT / n).read_bytes()] == []

    for owner in ("first", "second"):
        address.record(tmp_path, f"https://github.com/{owner}/kit.git")
        address.stamp(tmp_path)
    for name in stamped:
        text = (tmp_path / name).read_text("utf-8")
        assert "second/kit" in text
        assert "first/kit" not in text
    with pytest.raises(ValueError, match="OWNER/NAME"):
        address.record(tmp_path, 'https://github.com/a/b"; import os')
