"""Run a script once, and say which of its lines are slow and why."""

import argparse
import dataclasses
import functools
import os
import signal
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from ..programs import program
from ..views.units import printable

INTERRUPTED = 130


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=["cpu", "sim", "gpu"], help="sim stands in for cupy")
    parser.add_argument("--model", help="the GPU that sim models, such as A100")
    parser.add_argument("--html", metavar="FILE.html", help="also save the report as a page")
    parser.add_argument("--json", metavar="FILE.json", help="also save the report as data")
    parser.add_argument(
        "script", nargs=argparse.PARSER, help="the script; all that follows it is its own"
    )


def main(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    from .. import api, devices

    argv = options.script[options.script[0] == "--" :]
    try:
        outputs = [
            _output(path, kind) for kind in ("html", "json") if (path := getattr(options, kind))
        ]
        device = devices.device(options.device or "cpu", options.model)
        source = Path(argv[0]).read_bytes()
        if argv[0].lower().endswith(".ipynb"):
            raise ValueError("That is a notebook. In it, use `%load_ext labkit` and `%%labkit`.")
    except (OSError, ValueError, RuntimeError) as error:
        parser.error(printable(str(error)))
    try:
        script = _as_main(source, argv)
    except (SyntaxError, ValueError) as error:
        _complain(error)
        return 1
    if device.model:
        device.as_cupy()

    endings: list[BaseException] = []

    @functools.wraps(script)
    def to_its_end() -> None:
        try:
            script()
        except BaseException as ending:  # a script that fails or is stopped still gets its report
            if os.getpid() != process:
                raise  # in a child that it forked
            endings.append(ending)

    to_its_end.__name__ = Path(argv[0]).name
    terminal, process = sys.stderr, os.getpid()  # the script may redirect stderr
    # With a handler of its own, an interrupt ends the script and not the measurement.
    signal.signal(signal.SIGINT, lambda *details: signal.default_int_handler(*details))
    report = api.profile(to_its_end, once=True)
    status = _status(*endings)
    if device.name != "cpu" and report.device == "cpu":
        unused = f"The script made no CuPy array, so nothing ran on {device.name}."
        report = dataclasses.replace(report, notes=(*report.notes, unused))
    if late := [word for word in options.script[1:] if word in ("--html", "--json", "--device")]:
        passed = f"{late[0]} came after the script's name, so it went to the script."
        report = dataclasses.replace(report, notes=(*report.notes, passed))
    if not sys.stdout.closed:
        sys.stdout.flush()
    print(f"\n{report}", file=terminal)
    try:
        for path in outputs:
            report.save(path)
    except OSError as error:
        print(f"labkit: {printable(str(error))}", file=terminal)
        return status or 1
    return status


def _output(name: str, kind: str) -> Path:
    """Checked before the script runs, and made absolute in case it changes folder."""
    path = Path(name).expanduser().absolute()
    if path.suffix.lower() != f".{kind}" or path.is_dir():
        raise ValueError(f"--{kind} needs a file name that ends in .{kind}, not {name!r}.")
    if not path.parent.is_dir():
        raise ValueError(f"Cannot save {name!r}: there is no folder {path.parent}.")
    return path


def _as_main(source: bytes, argv: list[str]) -> Callable[[], None]:
    """Everything as `python script.py` would set it. Bytes let Python find the encoding."""
    module = ModuleType("__main__")
    module.__file__ = os.path.abspath(argv[0])
    vars(module).update(__builtins__=sys.modules["builtins"], __cached__=None, __annotations__={})
    module.__loader__ = SourceFileLoader("__main__", module.__file__)
    script = program(source, module.__file__, vars(module))
    sys.modules["__main__"], sys.argv = module, argv
    if not sys.flags.safe_path:
        sys.path[0] = os.path.dirname(os.path.realpath(argv[0]))
    return script


def _status(ending: Any = None) -> int:
    if ending is None:
        return 0
    if not isinstance(ending, SystemExit):
        _complain(ending)
        return INTERRUPTED if isinstance(ending, KeyboardInterrupt) else 1
    if ending.code is None or isinstance(ending.code, int):
        return ending.code or 0
    print(ending.code, file=sys.stderr)
    return 1


def _complain(error: BaseException) -> None:
    from ..source.scope import is_machinery

    frames = error.__traceback__
    while frames and is_machinery(frames.tb_frame.f_code.co_filename):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)
