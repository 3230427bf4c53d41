"""Running the user's functions with other code objects for a while."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType

FEW_CODES = 8


def functions_of(codes: Iterable[CodeType]) -> list[FunctionType]:
    """The live functions that run any of these code objects, wherever they are kept."""
    codes = tuple(codes)
    wanted = set(map(id, codes))
    if not codes:
        return []
    # `get_referrers` is the quicker for a few, but compares every reference with each of them.
    objects = gc.get_referrers(*codes) if len(codes) <= FEW_CODES else gc.get_objects()
    return [f for f in objects if type(f) is FunctionType and id(f.__code__) in wanted]


def inner_codes(code: CodeType) -> list[CodeType]:
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)]


def all_codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in inner_codes(code):
        yield from all_codes(inner)


@contextmanager
def swapped(functions: list[FunctionType], replacements: dict[int, CodeType]) -> Iterator[None]:
    """Give each function the replacement for its code, found by id, and then put it back."""
    originals = [(function, function.__code__) for function in functions]
    try:
        for function, code in originals:
            function.__code__ = replacements.get(id(code), code)
        yield
    finally:
        for function, code in originals:
            function.__code__ = code
