"""Every notebook has the parts of a lesson, and together they make one course."""

import itertools
import re

import nbformat
import pytest

import labkit
from labkit.course import LABS
from labkit.shipped import NOTEBOOKS

PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", PATHS, ids=[path.stem for path in PATHS])


def cells(path):
    """All but the hidden cell that installs labkit on Colab."""
    return nbformat.read(path, 4).cells[1:]


@each_notebook
def test_it_opens_with_questions_and_minutes_and_closes_with_key_points(path):
    first, *_, last = cells(path)
    assert re.search(
        r"(?s)\*\*Questions\*\*\n\n- .*\?\n\n\*\*Time:\*\* about \d+ minutes", first.source
    )
    assert "## Key points\n\n- " in last.source


@each_notebook
def test_every_result_is_followed_by_what_to_see_in_it(path):
    for cell, following in itertools.pairwise(cells(path)):
        if cell.get("outputs") and ".attempt(" not in cell.source:
            assert following.cell_type == "markdown", cell.source
            assert not following.source.startswith("#"), cell.source


@each_notebook
def test_its_last_exercise_leaves_the_slow_line_to_the_learner(path):
    *_, last = labkit.progress().notebooks[path.stem]
    assert labkit.exercise(last)._hides_the_line


def test_the_links_lead_through_the_notebooks_in_the_order_of_their_names():
    for path, following in itertools.pairwise(PATHS):
        assert cells(path)[-1].source.endswith(f"({following.name}).")
    listed = re.findall(r"(?m)^\| \[.*\]\((.*)\)", cells(PATHS[0])[-1].source)
    assert listed == [path.name for path in PATHS[1:]]


def test_the_first_cell_that_a_learner_sees_run_is_a_live_lab():
    first = next(cell for cell in cells(PATHS[0]) if cell.cell_type == "code")
    assert first.source.splitlines()[-1].startswith("labkit.Lab(")


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_s_notebook_shows_the_plain_loop_and_the_roofline(lab):
    (path,) = NOTEBOOKS.glob(f"*-{lab}.ipynb")
    code = "\n".join(cell.source for cell in cells(path) if cell.cell_type == "code")
    assert '"plain loop", "compiled"' in code
    assert "labkit.roofline(" in code
