"""pandas' objects as labels and columns. pandas is used only if the user has imported it.

Each column keeps its own dtype, so that integers beside floats are still compared exactly. What
the parts hold is still the user's: snapshots.py copies it.
"""

import sys
from typing import Any

import numpy as np

from ...classes import imported_classes, is_a, name_of_class
from .parts import Annotated, Dense, Items, Table, precision_of
from .scalars import classes_in, is_scalar_class, short_repr


def _pandas() -> Any:
    return sys.modules.get("pandas")


def is_of_pandas(value: object) -> bool:
    if "pandas" not in sys.modules:
        return False
    labelled = imported_classes("pandas", "DataFrame", "Series", "Index")
    return is_a(value, labelled + imported_classes("pandas.api.extensions", "ExtensionArray"))


def pandas_part(value: Any) -> Any:
    pd = _pandas()
    if is_a(value, pd.Index):
        return _index(value, are_labels=False)
    if is_a(value, pd.Series):
        return _with_axes(value, _column(value.array), {".index": value.index}, name=value.name)
    if is_a(value, pd.DataFrame):
        steps = [f"[{short_repr(label)}]" for label in value.columns]
        table = Table(value.shape, steps, [_column(column.array) for _, column in value.items()])
        return _with_axes(value, table, {".columns": value.columns, ".index": value.index})
    return _column(value)


def _with_axes(owner: Any, values: Any, axes: dict[str, Any], **titles: Any) -> Annotated:
    labels = [_index(axis, are_labels=True) for axis in axes.values()]
    optional = {step for step, axis in axes.items() if _only_counts(axis)}
    class_name = name_of_class(type(owner))
    return Annotated(class_name, ["", *axes], [values, *labels], optional, titles)


def _only_counts(index: Any) -> bool:
    return index.dtype.kind in "iu" and index.equals(_pandas().RangeIndex(len(index)))


def _index(index: Any, are_labels: bool) -> Annotated:
    if is_a(index, _pandas().MultiIndex):
        # Level by level, since a million tuples would be slow. Unused levels do not count.
        levels = [
            _pandas().Categorical.from_codes(codes, level)
            for codes, level in zip(index.codes, index.levels, strict=True)
        ]
        values: Any = Table(
            (len(index), index.nlevels),
            [f".get_level_values({number})" for number in range(index.nlevels)],
            [_column(_without_categories(level), are_labels) for level in levels],
        )
    else:
        values = _column(index.array, are_labels)
    return Annotated("Index", [""], [values], titles={"index names": list(index.names)})


def _column(array: Any, are_labels: bool = False) -> Any:
    pd = _pandas()
    if is_a(array, pd.Categorical):
        values = _column(_without_categories(array), are_labels)
        # The order of the categories is part of the values' meaning only if they are ordered.
        order = list(array.categories) if array.ordered else None
        titles = {"categories": set(array.categories)}
        step = ".categories"
        return Annotated("Categorical", ["", step], [values, order], {step}, titles)
    if is_a(array, pd.arrays.DatetimeArray):
        zone = None if array.tz is None else str(array.tz)
        instants = _dense(np.asarray(array.tz_convert(None) if zone else array), are_labels)
        return Annotated("DatetimeArray", ["", ".tz"], [instants, zone], set() if zone else {".tz"})
    dtype = getattr(array.dtype, "numpy_dtype", None)
    if dtype is not None and dtype.kind in "fc":
        return _dense(array.to_numpy(dtype, na_value=np.nan), are_labels)
    missing = np.asarray(array.isna())
    if dtype is not None and dtype.kind in "biu" and missing.any():
        # As floats with NaN, large integers would be rounded.
        return _dense(array.to_numpy(dtype, na_value=dtype.type(0)), are_labels, missing)
    values = (
        array.to_numpy(dtype) if dtype is not None and dtype.kind in "biu" else np.asarray(array)
    )
    if values.dtype == object:
        if missing.any():  # pandas takes None, NaN, NaT and NA to mean the same
            values = np.where(missing, np.nan, values)
        if not all(map(is_scalar_class, classes_in(values))):
            return Items(values.tolist())
    return _dense(values, are_labels)


def _without_categories(array: Any) -> Any:
    categories = array.categories.to_flat_index().array
    if categories.dtype.kind in "iu" and (array.codes < 0).any():
        categories = _pandas().array(np.asarray(categories))  # integers that can be missing
    return categories.take(array.codes, allow_fill=True)


def _dense(array: np.ndarray, are_labels: bool, mask: np.ndarray | None = None) -> Dense:
    return Dense(array.copy(), precision_of(array.dtype), mask, are_labels)
