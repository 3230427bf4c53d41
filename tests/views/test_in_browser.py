"""How every view looks in JupyterLab, at three widths, light and dark."""

import pytest
from jupyterlab_page import notebook, set_theme

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("browser_is_installed")]

CELLS = [
    "import labkit, numpy as np\nlabkit.lab('table', versions=['naive', 'optimized'])",
    "six = list(labkit.lab('table').versions)\nlabkit.lab('table', size='small', versions=six)",
    "labkit.lab('table', size='small', versions=six, device='sim')",
    "labkit.lab('batchnorm', size='small', experiment='fusion')",
    "def total(x):\n    return sum(x[i] for i in range(len(x)))\n"
    "labkit.profile(total, args=(np.ones(999),), device='sim')",
    "labkit.picture('recurrent')",
    "labkit.digits().swaps(device='sim').picture()",
    "clamp = labkit.exercise('clamp')\nclamp.attempt(clamp.starter)",
    "labkit.progress()",
]
SCREEN_HEIGHT = 800  # a laptop's, less the browser's own bars
# The least contrast between any text and the page, by WCAG's formula.
LEAST_CONTRAST = """root => {
  const pen = document.createElement("canvas").getContext("2d", {willReadFrequently: true});
  const page = getComputedStyle(document.body).getPropertyValue("--jp-layout-color0");
  const luminance = (...layers) => {
    for (const colour of layers) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const texts = [...root.querySelectorAll(":not(style)")]
    .filter(e => !e.children.length && e.textContent.trim());
  return Math.min(...texts.map(e => {
    const style = getComputedStyle(e);
    const ink = e instanceof SVGElement ? style.fill : style.color;
    const ratio = luminance(page, ink) / luminance(page);
    return Math.max(ratio, 1 / ratio);
  }));
}"""
# A number, with its unit if it has one, whose pieces lie on more than one line.
SPLIT_NUMBERS = """root => {
  const split = [], texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (!text.parentElement.closest("td, .lk-counts, .lk-heat, .lk-evidence")) continue;
    for (const number of text.data.matchAll(/\\d[\\d.,]*(×|%| [mµn]?s\\b| [kMG]?B\\b)?/g)) {
      const range = new Range();
      range.setStart(text, number.index);
      range.setEnd(text, number.index + number[0].length);
      if (new Set([...range.getClientRects()].map(box => box.top)).size > 1) split.push(number[0]);
    }
  }
  return split;
}"""
SMALLEST_TEXT = """root => Math.min(...[...root.querySelectorAll(":not(style)")]
  .filter(e => !e.children.length && e.textContent.trim())
  .map(e => {
    const matrix = e.getScreenCTM?.();
    const scale = matrix ? Math.hypot(matrix.a, matrix.b) : 1;
    return scale * parseFloat(getComputedStyle(e).fontSize);
  }))"""
TOO_WIDE = """root => [root, ...root.querySelectorAll(".lk-scrolls")]
  .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent.slice(-200))"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with notebook(tmp_path_factory.mktemp("views"), CELLS) as opened:
        opened.get_by_text("exercises solved").wait_for(timeout=300_000)
        yield opened


def resize(page, width, unfolded):
    page.set_viewport_size({"width": width, "height": SCREEN_HEIGHT})
    page.locator("details").evaluate_all(f"all => all.forEach(e => e.open = {int(unfolded)})")
    # JupyterLab lays its panels out by script, a moment after the window changes.
    page.wait_for_function(
        "width => Math.abs(document.querySelector('.jp-Notebook').offsetWidth - width) < 100",
        arg=width,
    )


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [700, 900, 1400])
def test_every_view_can_be_read(page, width, scheme):
    set_theme(page, scheme)
    resize(page, width, unfolded=True)
    views = page.locator(".labkit").all()
    assert len(views) == len(CELLS)
    assert all(part.is_visible() for part in page.locator(".lk-figure, .lk-timeline").all())
    for view in views:
        assert "</" not in view.inner_text()
        assert view.evaluate(SPLIT_NUMBERS) == []
        assert view.evaluate(TOO_WIDE) == []
        assert view.evaluate(SMALLEST_TEXT) >= 10.9
        assert view.evaluate(LEAST_CONTRAST) >= 4.5


@pytest.mark.parametrize("width", [900, 1400])
def test_a_two_version_lab_stands_side_by_side_in_a_screen_and_a_half(page, width):
    resize(page, width, unfolded=False)
    lab = page.locator(".jp-OutputArea").first
    left, right = (version.bounding_box() for version in lab.locator(".lk-version").all())
    assert left["y"] == right["y"]
    assert lab.bounding_box()["height"] <= 1.5 * SCREEN_HEIGHT


def test_a_finding_s_explanation_is_one_click_away(page):
    resize(page, 900, unfolded=False)
    finding = page.locator(".lk-finding").first
    assert not finding.locator("table").is_visible()
    finding.get_by_text("Why is this slow?").click()
    assert finding.locator("table").is_visible()
