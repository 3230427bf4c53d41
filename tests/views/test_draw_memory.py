import dataclasses
import html
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided, sliding_window_view

import labkit
from labkit.measure.counting.footprint import footprint
from labkit.views.memory_parts import Line

X = np.arange(12, dtype="int32").reshape(3, 4)
M = np.arange(96, dtype="float32").reshape(6, 16)
ODD_ARRAYS = {
    "no axes": np.array(3.5),
    "empty": np.zeros((0, 3)),
    "empty slice": M[6:],
    "elements of no bytes": np.zeros(3, dtype=[]),
    "backwards": M[::-1, ::-3],
    "broadcast": np.broadcast_to(X[0], (10**6, 10**6, 4)),
    "windows": sliding_window_view(np.arange(10), 4),
    "Fortran": np.arange(24).reshape(2, 3, 4).copy("F"),
    "many axes": np.zeros((1,) * 62 + (2, 2)),
    "bytes": np.arange(-100, 100, dtype="int8")[::3],
    "booleans": X > 3,
    "complex": np.arange(6) * (1 + 2j) / 7,
    "long floats": np.array([np.nan, -np.inf, 1e300, -1.23456e-9, 123456789.0]),
    "half": np.array([65504, 0.1, np.nan], "float16"),
    "long double": np.array([np.finfo(np.longdouble).max, np.longdouble(1) / 3, 0]),
    "long integers": np.array([-(2**63), 2**63 - 1, 2050]),
    "dates": np.array(["2020-01-01", "NaT"], "datetime64[s]"),
    "durations": np.array([5, "NaT"], "timedelta64[s]"),
    "strings": np.array(["W" * 300, "日本語$x$", "\ufdfd" * 9, "\x1b\ud800", ""]),
    "strings of any length": np.array(["a", "b" * 99], np.dtypes.StringDType()),
    "objects": np.array([None, {}, 10**5000, b"\0", 1.5], object),
    "records": np.ones(9, "i1,f8,S3,(2,2)f4,V3,O"),
    "packed field": np.ones(12, "i1,f8")["f1"],
    "masked": np.ma.array(X, mask=X > 5),
    "matrix": X.view(np.matrix),
    "large": np.random.default_rng(0).normal(size=(100, 100)),
}


def counts(array):
    drawing = labkit.draw_memory(array)
    return drawing.cache_lines, drawing.bytes_fetched, drawing.bytes_used


def texts(drawing):
    return [html.unescape(text) for text in re.findall(r">([^<]*)</text>", drawing._repr_html_())]


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (X, (1, 64, 48)),
        (X.T, (1, 64, 48)),
        (X[:, 1], (1, 64, 12)),
        (M[2], (1, 64, 64)),
        (M[:, 2], (6, 384, 24)),
        (M.ravel()[15:17], (2, 128, 8)),
        (sliding_window_view(M.ravel()[15:18], 2), (2, 128, 12)),
        (np.frombuffer(bytes(256), "int32", count=2, offset=60), (2, 128, 8)),
        (np.frombuffer(memoryview(bytearray(256))[60:68], "int32"), (2, 128, 8)),
        (np.from_dlpack(M)[:, 2], (6, 384, 24)),
    ],
)
def test_lines_are_counted_from_the_start_of_the_block(array, expected):
    assert counts(array) == expected


@settings(max_examples=300)
@given(
    axes=st.lists(
        st.tuples(st.integers(0, 5), st.integers(-12, 12) | st.integers(-400, 400)), max_size=3
    ),
    long_axis=st.tuples(st.sampled_from([1, 66, 140]), st.integers(-700, 700)),
    itemsize=st.sampled_from([1, 2, 3, 4, 8, 16, 70]),
    lowest=st.integers(0, 400),
)
def test_counts_and_drawn_lines_agree_with_visiting_every_byte(axes, long_axis, itemsize, lowest):
    shape, strides = zip(*axes, long_axis, strict=True)
    offsets = np.tensordot(strides, np.indices(shape), 1).ravel()
    first = lowest - offsets.min(initial=0)
    block = np.zeros(first + offsets.max(initial=0) + itemsize + 99, np.uint8)
    drawing = labkit.draw_memory(np.ndarray(shape, f"V{itemsize}", block, first, strides))
    starts = np.unique(first + offsets)
    used = np.unique(np.add.outer(starts, np.arange(itemsize)))
    assert (drawing.cache_lines, drawing.bytes_used) == (len(np.unique(used // 64)), len(used))
    for line in drawing._lines:
        if isinstance(line, Line):
            inside = starts[(line.offset - itemsize < starts) & (starts < line.offset + 64)]
            assert [element.offset for element in line.elements] == inside.tolist()
    assert sum(getattr(line, "lines", 1) for line in drawing._lines) == -(-block.size // 64)


def test_a_slice_of_any_size_is_counted():
    column = footprint(8, (10**12,), (4000,), itemsize=4)
    every_other = footprint(0, (10**6, 10**6), (16 * 10**6, 8), itemsize=4)
    assert (column, every_other) == ((10**12, 4 * 10**12), (10**12 // 8, 4 * 10**12))


def test_too_many_interleaved_runs_are_refused():
    windows = sliding_window_view(np.zeros(10**6, "int16"), 100)[::3, ::2]
    with pytest.raises(ValueError, match="smaller slice"):
        labkit.draw_memory(windows)


def test_a_view_that_reaches_outside_its_block_is_not_read():
    with pytest.raises(ValueError, match="reaches outside"):
        labkit.draw_memory(as_strided(X, (10**6,), (10**6,)))


def test_a_mapped_file_is_the_block(tmp_path):
    M.tofile(tmp_path / "m")
    assert counts(np.memmap(tmp_path / "m", "float32", "r", offset=60, shape=2)) == (2, 128, 8)


def test_the_caption_explains_the_strides_and_the_cost():
    caption = repr(labkit.draw_memory(X.T))
    assert "the next row is 4 bytes on, and the next column is 16 bytes on" in caption
    assert "touches 1 cache line, which fetches 64 bytes. It uses 48 of them" in caption
    assert "It is a view" in caption and "counted" in caption
    assert "It owns its memory" in repr(labkit.draw_memory(X.copy()))
    assert "16 bytes back" in repr(labkit.draw_memory(X[::-1]))
    assert "only the first 8 rows" in repr(labkit.draw_memory(ODD_ARRAYS["large"]))


def test_each_value_is_drawn_twice_and_each_line_is_marked():
    drawn = texts(labkit.draw_memory(M[2]))
    assert [drawn.count(str(value)) for value in range(32, 48)] == [2] * 16
    assert (drawn.count("fetched"), drawn.count("not touched")) == (1, 5)
    assert "5 cache lines" in texts(labkit.draw_memory(M[5]))


def test_a_drawing_does_not_follow_later_changes():
    array = X.copy()
    drawing = labkit.draw_memory(array)
    array[:] = 77
    assert "77" not in texts(drawing)
    with pytest.raises(dataclasses.FrozenInstanceError):
        drawing.cache_lines = 0


def test_values_and_field_names_stay_text():
    drawing = labkit.draw_memory(np.array([("<script>",)], [('"><img>', "U16")]))
    assert "('<script>')" in texts(drawing)
    assert not re.search("<script|<img", drawing._repr_html_())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ODD_ARRAYS)
def test_any_array_can_be_drawn(name):
    drawing = labkit.draw_memory(ODD_ARRAYS[name])
    assert "As it lies in memory" in texts(drawing)
    assert "\x1b" not in drawing._repr_html_().encode().decode()


def test_anything_else_is_refused_with_what_to_do(sim):
    advice = [([1], "np.asarray"), (1.5, "np.asarray"), (X[0, 0], "slice"), (sim.ones(3), "get")]
    for value, remedy in advice:
        with pytest.raises(TypeError, match=remedy):
            labkit.draw_memory(value)


# Texts that are wider than a box that they are centred in, or that leave the figure.
OVERFLOWING = """svg => [...svg.querySelectorAll("text")].filter(text => {
  const own = text.getBoundingClientRect(), middle = (own.left + own.right) / 2;
  const boxes = [...svg.querySelectorAll("g[id^=patch] > path")]
    .map(path => path.getBoundingClientRect())
    .filter(b => Math.abs((b.left + b.right) / 2 - middle) < 0.5
              && Math.abs((b.top + b.bottom - own.top - own.bottom) / 2) < 4);
  return [svg.getBoundingClientRect(), ...boxes]
    .some(b => own.left < b.left - 0.5 || own.right > b.right + 0.5);
}).map(text => text.textContent)"""


@pytest.mark.browser
@pytest.mark.usefixtures("browser_is_installed")
def test_no_text_overflows_its_box():
    from jupyterlab_page import find_browser
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_browser()).new_page()
        for name, array in {**ODD_ARRAYS, "row": M[2]}.items():
            page.set_content(labkit.draw_memory(array)._repr_html_())
            assert page.locator("svg").evaluate(OVERFLOWING) == [], name
