"""The import statements in compiled code."""

import dis
from types import CodeType

IMPORT_NAME = dis.opmap["IMPORT_NAME"]


def imports_in(code: CodeType) -> list[str]:
    """The modules that it imports. A relative one has its leading dots."""
    if IMPORT_NAME not in code.co_code[::2]:  # which is far quicker than disassembling
        return []
    instructions = [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    found = []
    for position, instruction in enumerate(instructions):
        if instruction.opcode == IMPORT_NAME:
            # The two instructions before it load the number of dots and the names to import.
            dots = "." * instructions[position - 2].argval
            found.append(dots + instruction.argval)
    return found
