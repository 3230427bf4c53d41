"""How each kind of data is saved and put back: arrays, data frames, sparse matrices and bytes.

Some things change but cannot be put back, such as a file. `position_of` tells when they have.
"""

import array as python_array
import functools
import io
import itertools
import math
import operator
import pickle
import random
import sys
from collections.abc import Iterator
from types import GeneratorType
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...classes import imported_classes, is_a, package_of_class
from ...devices.adapters import adapter_of
from ...devices.adapters.base import Saved

CACHED_FUNCTION = type(functools.cache(abs))


class Keeper(Protocol):
    """An array library's adapter is one."""

    def save(self, data: Any, /) -> Saved: ...

    def has_changed(self, data: Any, saved: Any, /) -> bool: ...

    def restore(self, data: Any, saved: Any, /) -> bool: ...


class Copy(NamedTuple):
    values: Any


class TableKeeper:
    """For a DataFrame or a Series."""

    def save(self, table: Any) -> Copy:
        return Copy(table.copy(deep=True))

    def has_changed(self, table: Any, saved: Copy) -> bool:
        return not table.equals(saved.values) or _labels(table) != _labels(saved.values)

    def restore(self, table: Any, saved: Copy) -> bool:
        pandas = sys.modules["pandas"]
        base = pandas.Series if is_a(table, pandas.Series) else pandas.DataFrame
        base.__init__(table, saved.values.copy(deep=True))
        table.attrs = saved.values.attrs
        return True


class SparseKeeper:
    """Saves a copy only so that the matrix can be compared whole.

    The matrix is an ordinary object that holds arrays, and is put back as such an object is. So
    there is no change for this keeper to find or to undo.
    """

    def save(self, matrix: Any) -> Copy:
        return Copy(matrix.copy())

    def has_other_values(self, matrix: Any, saved: Copy) -> bool:
        """SciPy may sort a matrix's arrays as it reads them, which changes no value."""
        before = saved.values
        if (matrix.shape, matrix.dtype) != (before.shape, before.dtype):
            return True
        return (matrix.tocsr(copy=True) != before.tocsr()).nnz > 0

    def has_changed(self, matrix: Any, saved: Copy) -> bool:
        return False

    def restore(self, matrix: Any, saved: Copy) -> bool:
        return True


class BytesKeeper:
    def save(self, data: Any) -> Copy:
        return Copy(data[:])

    def has_changed(self, data: Any, saved: Copy) -> bool:
        return bytes(data) != bytes(saved.values)

    def restore(self, data: Any, saved: Copy) -> bool:
        try:
            data[:] = saved.values
        except BufferError:  # it has changed its length, and an array now looks into it
            return False
        return True


TABLES, SPARSE, BYTES = TableKeeper(), SparseKeeper(), BytesKeeper()


def keeper_for(value: object) -> Keeper | None:
    """None if the value is not data."""
    if adapter := adapter_of(value):
        return adapter
    if is_a(value, imported_classes("pandas", "DataFrame", "Series")):
        return TABLES
    if is_a(value, imported_classes("scipy.sparse", "sparray", "spmatrix")):
        return SPARSE
    return BYTES if is_a(value, (bytearray, python_array.array)) else None


def _labels(table: Any) -> object:
    name = table.name if table.ndim == 1 else None
    return name, [axis.names for axis in table.axes], repr(table.attrs)


def arrays_inside_table(table: Any) -> list[np.ndarray]:
    """The user may hold views of these, so they are put back too. pandas has no public list."""
    blocks = getattr(getattr(table, "_mgr", None), "blocks", ())
    return [block.values for block in blocks if is_a(block.values, np.ndarray)]


def bytes_to_save(value: Any) -> int:
    if adapter := adapter_of(value):
        layout = adapter.layout(value)
        steps = itertools.zip_longest(layout.shape, layout.strides, fillvalue=1)
        distinct = math.prod(length for length, stride in steps if stride)
        return distinct * layout.dtype.itemsize
    keeper = keeper_for(value)
    if keeper is TABLES:
        return int(np.sum(value.memory_usage()))
    if keeper is SPARSE:
        return value.nnz * (value.dtype.itemsize + 8)
    return memoryview(value).nbytes


def global_generators() -> dict[str, object]:
    """The random generators that any code can use without holding them, by name."""
    homes = {
        "np.random": ("numpy.random.mtrand", "_rand"),
        "random": ("random", "_inst"),
        "torch.default_generator": ("torch", "default_generator"),
    }
    found = {name: getattr(sys.modules.get(home), own, None) for name, (home, own) in homes.items()}
    return {name: generator for name, generator in found.items() if generator is not None}


def position_of(value: Any) -> object:
    """How far a random generator, an iterator, a file or a cache has got. Otherwise None."""
    if type(value) is CACHED_FUNCTION:
        return value.cache_info().currsize
    if is_a(value, (np.random.Generator, np.random.RandomState, np.random.BitGenerator)):
        return pickle.dumps(value)
    if type(value) is random.Random:
        return value.getstate()
    if is_a(value, imported_classes("torch", "Generator")):
        return value.get_state().tolist()
    if package_of_class(type(value)) not in ("builtins", "itertools", "_io"):
        return None  # asking would run the code of the user or of another library
    if isinstance(value, io.IOBase):
        return _position_in_file(value)
    if type(value) is GeneratorType:
        frame: Any = value.gi_frame
        return frame and (frame.f_lasti, [id(each) for each in frame.f_locals.values()])
    if type(value) is itertools.count:
        return repr(value)
    return operator.length_hint(value) if isinstance(value, Iterator) else None


def _position_in_file(file: io.IOBase) -> object:
    try:
        return file.tell()
    except (OSError, ValueError):  # it is closed, or is a pipe or a terminal
        return file.closed
