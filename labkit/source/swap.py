"""Running the user's functions with other code objects for a while."""

import gc
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from inspect import CO_OPTIMIZED
from types import CodeType, FunctionType

FEW_CODES = 8
COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


def functions_of(codes: Iterable[CodeType]) -> list[FunctionType]:
    """The live functions that run any of these code objects, wherever they are kept."""
    codes = tuple(codes)
    wanted = set(map(id, codes))
    if not codes:
        return []
    # `get_referrers` is the quicker for a few, but compares every reference with each of them.
    objects = gc.get_referrers(*codes) if len(codes) <= FEW_CODES else gc.get_objects()
    return [f for f in objects if type(f) is FunctionType and id(f.__code__) in wanted]


class FunctionIndex:
    """Finds functions by their code, one at a time.

    Indexing a file takes several times as long as one search, so it starts only after a few.
    """

    def __init__(self) -> None:
        self._searches = 0
        self._files_searched: set[str] = set()
        self._by_code: dict[int, list[weakref.ref[FunctionType]]] = {}

    def functions_of(self, code: CodeType) -> list[FunctionType]:
        # The function of a module, a class body or a comprehension is never called again.
        if not code.co_flags & CO_OPTIMIZED or code.co_name in COMPREHENSIONS:
            return []
        self._searches += 1
        if self._searches > FEW_CODES and code.co_filename not in self._files_searched:
            self._files_searched.add(code.co_filename)
            found = defaultdict(list)
            for each in gc.get_objects():
                if type(each) is FunctionType and each.__code__.co_filename == code.co_filename:
                    found[id(each.__code__)].append(weakref.ref(each))
            self._by_code.update(found)
        return self._known_functions_of(code) or functions_of([code])  # it may be newer

    def _known_functions_of(self, code: CodeType) -> list[FunctionType]:
        alive = (reference() for reference in self._by_code.get(id(code), ()))
        return [function for function in alive if function and function.__code__ is code]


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
