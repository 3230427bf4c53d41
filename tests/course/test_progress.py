import subprocess
import sys

import pytest

import labkit
from labkit.course import progress_file

CLAMP = b'{"format": 1, "solved": "clamp"}'
DIFFERENCES = b'{"format": 1, "solved": "differences"}\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labkit-progress.jsonl"


def solved():
    notebooks = labkit.progress().notebooks.values()
    return {name for exercises in notebooks for name, is_solved in exercises.items() if is_solved}


def solve():
    return labkit.exercise("differences").attempt(lambda x: x[1:] - x[:-1])


def test_every_exercise_is_listed_under_its_notebook():
    notebooks = labkit.progress().notebooks
    listed = [name for exercises in notebooks.values() for name in exercises]
    assert sorted(listed) == sorted(exercise.name for exercise in labkit.exercises())
    assert "clamp" in notebooks["06-table"]


def test_only_an_attempt_that_passes_is_recorded_and_only_once(file):
    exercise = labkit.exercise("differences")
    exercise.check(exercise.solution)
    exercise.attempt(exercise.starter)
    labkit.Exercise(reference=abs, make_args=lambda rng: 1).attempt(abs)
    assert (solved(), file.exists()) == (set(), False)
    for _ in range(2):
        solve()
    exercise.attempt(exercise.starter)
    assert file.read_text().encode() == DIFFERENCES
    assert f"1 of {len(labkit.exercises())} exercises solved" in str(labkit.progress())


@pytest.mark.parametrize("old", ["01-start.ipynb", "06-table.ipynb", "labkit-progress.jsonl"])
@pytest.mark.parametrize("working_in", ["edition-2", "edition-13/mine"])
def test_a_newer_edition_shares_the_older_one_s_file(file, tmp_path, monkeypatch, old, working_in):
    (tmp_path / old).touch()
    (tmp_path / working_in).mkdir(parents=True)
    (tmp_path / working_in.removesuffix("/mine") / "01-start.ipynb").touch()
    monkeypatch.chdir(tmp_path / working_in)
    solve()
    assert list(tmp_path.rglob("*.jsonl")) == [file]
    monkeypatch.chdir(tmp_path)
    assert solved() == {"differences"}


def test_a_course_that_is_only_named_like_an_edition_has_its_own_file(tmp_path, monkeypatch):
    course = tmp_path / "edition-2"
    course.mkdir()
    (course / "01-start.ipynb").touch()
    monkeypatch.chdir(course)
    assert progress_file.location() == course / progress_file.NAME


def test_a_notebook_in_a_subfolder_shares_the_course_s_file(file, tmp_path, monkeypatch):
    (tmp_path / "01-start.ipynb").touch()
    (tmp_path / "mine").mkdir()
    monkeypatch.chdir(tmp_path / "mine")
    solve()
    assert file.exists()


@pytest.mark.parametrize(
    "saved",
    [CLAMP, CLAMP + b"\r\n", b"\xef\xbb\xbf" + CLAMP + b"\n", b"\n" + CLAMP + b" \n\n"],
)
def test_a_file_that_an_editor_has_saved_reads_like_a_clean_one(file, saved):
    file.write_bytes(saved)
    assert solve().notes == ()
    assert solved() == {"clamp", "differences"}


@pytest.mark.parametrize(
    ("rest", "mode", "note"),
    [
        (b'{"format": 1, "sol', 0o644, "damaged on line 2"),
        (b"\xff\x00\x80", 0o644, "damaged on line 2"),
        (b"[" * 50_000, 0o644, "damaged on line 2"),
        (b'{"format": 1, "solved": []}', 0o644, "damaged on line 2"),
        (b'{"format": 2, "done": ["leaky"]}', 0o644, "newer labkit"),
        (b"", 0o444, "read-only"),
    ],
    ids=["cut short", "binary", "nested", "wrong type", "newer", "read-only"],
)
def test_a_file_in_trouble_gets_a_note_and_is_left_alone(file, monkeypatch, rest, mode, note):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    file.write_bytes(before := CLAMP + b"\n" + rest)
    file.chmod(mode)
    result = solve()
    assert (result.passed, solved(), file.read_bytes()) == (True, {"clamp"}, before)
    for shown in (result, labkit.progress()):
        assert note in str(shown)
        assert note in shown._repr_html_()


def test_a_folder_in_the_file_s_place_stops_no_attempt(file):
    file.mkdir()
    result = solve()
    assert result.passed
    assert "is not a progress file" in str(result)


def test_a_line_that_another_kernel_is_still_writing_is_not_called_damaged(file, monkeypatch):
    line = CLAMP + b"\n"
    for bytes_so_far in range(1, len(line)):
        file.write_bytes(line[:bytes_so_far])
        monkeypatch.setattr("time.sleep", lambda seconds: file.write_bytes(line))
        assert progress_file.record("differences") == ""
        assert file.read_text().encode() == line + DIFFERENCES


def test_two_processes_that_write_at_once_lose_nothing(file):
    script = (
        "import sys; from labkit.course.progress_file import record; print(flush=True); input();"
        "assert not any([record(f'{sys.argv[1]}{n}') for n in range(300)])"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "ab"]
    for writer in writers:  # so that both are ready before either starts
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    contents = progress_file.read()
    assert (len(contents.solved), contents.trouble) == (600, "")
