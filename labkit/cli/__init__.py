"""The `labkit` command. Each subcommand is a module with `add_arguments` and `main`."""

import sys
from importlib import import_module

COMMANDS = ("start", "run", "doctor")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] != ["run"]:
        return _dispatch(arguments, COMMANDS)

    from .running.imports import Imports

    # Even argparse is imported only after this, or a user's `token.py` could get into it.
    with Imports() as imports:
        return _dispatch(arguments, ("run",), imports=imports)


def _dispatch(arguments: list[str], names: tuple[str, ...], **extra_options: object) -> int:
    import argparse

    parser = argparse.ArgumentParser(prog="labkit", description="See why array code is slow.")
    if names == COMMANDS:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=version("labkit"))
    modules = {name: import_module(f".{name}", __name__) for name in names}
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in modules.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    others: list[str] = []
    if arguments[:1] == ["start"]:
        arguments, others = modules["start"].split(arguments)
    options = parser.parse_args(arguments)
    vars(options).update(extra_options, others=others)
    return modules[options.command].main(options, commands.choices[options.command])
