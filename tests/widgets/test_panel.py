import sys
import threading

import numpy as np
import pytest
from helpers import normal

import labkit
from labkit.widgets.panel import Panel


@pytest.fixture
def panel_for():
    panels = []
    yield lambda lab: panels.append(Panel(lab)) or panels[-1]
    for panel in panels:
        panel.close()


def own_lab(*functions):
    return labkit.Lab(*functions, make_args=normal, sizes=[10])


def click_run(panel):
    panel.run_button.click()
    panel.worker.join(120)


def test_controls_decide_the_next_run(panel_for):
    panel = panel_for(labkit.lab("relu", size="small", versions=["naive", "abs form"]))
    panel.controls.dtype.value = "float64"
    assert "press Run" in panel.status.value
    panel.controls.experiment.value = "forward only"
    for box in panel.controls.versions.children:
        box.value = box.description in ("naive", "multiply by mask")
    click_run(panel)
    assert panel.lab.result.setting.startswith(
        "forward only · size small: 32 × 100 · float64 · cpu"
    )
    assert [variant.name for variant in panel.lab.result.variants] == ["naive", "multiply by mask"]
    parts = ["lk-verdict", "lk-bar", 'class="lk-row', ">Source<", ">Times<", "<svg", ">Types<"]
    body = panel.output.html.partition("</style>")[2]
    assert sorted(parts, key=body.index) == parts


def test_a_missing_gpu_is_an_error_in_place_and_sim_has_its_own_sizes(panel_for, monkeypatch):
    monkeypatch.setattr("labkit.devices.gpu.loading._works", [])
    monkeypatch.setattr("labkit.devices.gpu.loading._real", [])
    monkeypatch.setitem(sys.modules, "cupy", None)
    panel = panel_for(labkit.lab("onecold"))
    panel.controls.device.value = "gpu"
    click_run(panel)
    assert "CuPy is not installed" in panel.output.html
    panel.controls.device.value = "cpu"
    panel.controls.experiment.value = "two by two"
    assert (panel.controls.device.value, panel.controls.size.value) == (
        "sim (T4)",
        "default: 32 × 100",
    )
    click_run(panel)
    assert [v.profile.counts.syncs for v in panel.lab.result.variants] == [0, 0, 32, 32 * 99]


def test_an_error_appears_in_place_and_the_panel_goes_on(panel_for):
    trouble = ["<b>broken</b>"]

    def fragile(x):
        if trouble:
            raise KeyError(trouble.pop())
        return x.sum()

    panel = panel_for(own_lab(np.sum, fragile))
    click_run(panel)
    assert "KeyError: &#39;&lt;b&gt;broken" in panel.output.html
    assert "raise KeyError(trouble.pop())" in panel.output.html
    assert "session.py" not in panel.output.html
    click_run(panel)
    assert 'class="lk-verdict"' in panel.output.html


def test_one_version_is_not_a_race(panel_for):
    panel = panel_for(own_lab(np.sum, np.nansum))
    panel.controls.versions.children[0].value = False
    panel.run_button.click()
    assert (panel.worker, "at least two versions" in panel.status.value) == (None, True)


def test_the_ticks_outlast_a_change_of_experiment_unless_it_has_other_versions(panel_for):
    controls = panel_for(labkit.lab("table", versions=["naive", "reused mask"])).controls
    controls.experiment.value = "memory pool"
    assert controls.settings().versions == ("no pool", "naive", "reused mask", "optimized")
    controls = panel_for(labkit.lab("relu", versions=["naive", "abs form"])).controls
    controls.experiment.value = "with a bias add"
    assert controls.settings().versions == ("naive", "abs form")


def test_ten_clicks_controls_changed_in_mid_run_and_two_labs_at_once(panel_for):
    started, go_on = threading.Event(), threading.Event()

    def held(x):
        started.set()
        go_on.wait(60)
        return x * 2

    first, second = panel_for(own_lab(held, lambda x: x + x)), panel_for(own_lab(np.abs, abs))
    workers = set()
    for _ in range(10):
        first.run_button.click()
        workers.add(first.worker)
    started.wait(60)
    second.run_button.click()
    first.controls.dtype.value = "float64"
    go_on.set()
    for panel in (first, second):
        panel.worker.join(120)
        assert [variant.difference for variant in panel.lab.result.variants] == [None, None]
    assert len(workers) == 1
    assert "float64" not in first.lab.result.setting
    assert "press Run" in first.status.value
    assert second.lab.result.variants[1].profile.counts.allocations == 1


def test_long_work_shows_progress_ignores_more_clicks_and_stops(panel_for):
    started = threading.Event()

    def forever(x):
        started.set()
        while True:
            pass

    panel = panel_for(own_lab(forever, np.sum))
    panel.run_button.click()
    worker = panel.worker
    started.wait(60)
    panel.run_button.click()
    assert panel.worker is worker
    assert "<progress" in panel.status.value
    panel.stop_button.click()
    worker.join(60)
    assert "Stopped" in panel.status.value
    assert (panel.run_button.disabled, panel.stop_button.disabled) == (False, True)


def test_a_failed_run_keeps_the_last_result_and_the_lab_s_settings(panel_for):
    panel = panel_for(own_lab(np.sum, lambda x: x.astype("float32", casting="safe").sum()))
    click_run(panel)
    before = panel.lab.result
    panel.controls.dtype.value = "float64"
    click_run(panel)
    assert panel.lab.result is before
    assert "Cannot cast" in panel.output.text
    assert repr(before) in panel.output.text


def test_another_experiment_keeps_the_ticks_of_the_versions_that_it_has(panel_for):
    lab = labkit.lab("recurrent", size="incident", versions=["naive", "one tanh", "optimized"])
    controls = panel_for(lab).controls
    controls.experiment.value = "GRU"
    assert controls.settings().versions == ("naive", "optimized")
