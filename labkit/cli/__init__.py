"""The `labkit` command. Each subcommand is a module with `add_arguments` and `main`."""

import argparse
import sys
from importlib import import_module

COMMANDS = ("start", "run", "doctor")


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="labkit", description="See why array code is slow.")
    # `labkit run` imports as little as it can before it has set its modules apart from the user's.
    only_run = arguments[:1] == ["run"]
    if not only_run:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=version("labkit"))
    names = ("run",) if only_run else COMMANDS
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
    options.others = others
    return modules[options.command].main(options, commands.choices[options.command])
