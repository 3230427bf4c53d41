"""Copy the course into a folder, and open it in JupyterLab. Nothing there is overwritten."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from ..shipped import EDITION_MARK, MANUAL, NOTEBOOKS
from ..views.units import printable, several
from . import editions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="labkit-course", help="default: %(default)s")
    parser.add_argument("--copy-only", action="store_true", help="do not open JupyterLab")
    parser.epilog = "Any other option, and all that follows it, goes to JupyterLab."


def split(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Ours and JupyterLab's. argparse would take the value of an unknown option for the folder."""
    ours = ("--copy-only", "--help", "-h")
    unknown = (i for i, word in enumerate(arguments) if word.startswith("-") and word not in ours)
    first = next(unknown, len(arguments))
    return arguments[:first], arguments[first:]


def main(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    if options.others and "--copy-only" in [*options.others, "--copy-only" * options.copy_only]:
        parser.error(f"with --copy-only, there is no use for {options.others[0]}")
    folder = Path(options.folder).expanduser()
    files = dict(_course())
    try:
        course = editions.place_for_course(folder)
        copied = sum(_write_if_absent(course / name, data) for name, data in files.items())
    except OSError as error:
        parser.error(printable(f"Cannot copy the course to {folder}: {error}"))
    kept = f", and left {len(files) - copied} that were already there" * (copied < len(files))
    print(printable(f"Copied {several(copied, 'file')} to {course}{kept}."), flush=True)
    if course != folder:
        print(
            printable(
                f"The folder {folder} has an older edition of the course, which is left as it is."
            )
        )
        print(printable(f"The new edition is in {course}."))
        print("Your old notebooks still run, and solved exercises count in both.", flush=True)
    if options.copy_only:
        return 0
    if find_spec("jupyterlab") is None:
        print("To open them here, first: pip install jupyterlab scikit-learn", file=sys.stderr)
        return 1
    as_root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    first = (course / min(files)).relative_to(folder).as_posix()
    root = [] if course == folder else _root_option(folder, options.others)
    command = [sys.executable, "-m", "jupyterlab", first, *root, *as_root, *options.others]
    with subprocess.Popen(command, cwd=folder) as jupyter:
        while True:
            try:
                return jupyter.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab got it too, and asks before it shuts down


def _root_option(folder: Path, others: list[str]) -> list[str]:
    """JupyterLab would take the opened notebook's folder as its root, and hide the old edition."""
    if any(word.startswith(("--notebook-dir", "--ServerApp.root_dir")) for word in others):
        return []  # it refuses to be given two roots
    return [f"--ServerApp.root_dir={folder.resolve()}"]


def _course() -> Iterator[tuple[str, bytes]]:
    for path in NOTEBOOKS.glob("*.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["metadata"]["labkit"] = EDITION_MARK
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":  # stored results would give every prediction away
                cell.update(outputs=[], execution_count=None)
        yield path.name, json.dumps(notebook, indent=1).encode()
    for path in MANUAL.glob("*.md"):
        yield f"docs/{path.name}", path.read_bytes()


def _write_if_absent(path: Path, data: bytes) -> bool:
    if path.is_dir():  # for which Windows would raise PermissionError below
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()  # or half a file would be taken for the learner's own
        raise
    return True
