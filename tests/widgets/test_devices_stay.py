"""A result is for the device that was asked for, and the user's choice of model stays."""

import gc

import numpy as np
import pytest
from helpers import normal

import labkit
from labkit.devices.sim.runtime import clock


def test_a_cpu_lab_after_one_that_left_unpooled_arrays_behind():
    def collects_at_first(*args):
        if not gc.isenabled():
            gc.enable()
            gc.collect()

    options = {"experiment": "memory pool", "versions": ["no pool", "naive"], "size": "small"}
    gc.disable()  # so that its arrays are still there when the next lab begins
    try:
        assert labkit.lab("table", **options).result.timing == "modelled"
        result = labkit.lab("table", size="small").add(collects_at_first).result
    finally:
        gc.enable()
    assert {(v.profile.device, v.profile.timing) for v in result.variants} == {("cpu", "measured")}


@pytest.mark.parametrize("measure", [labkit.profile, lambda f: labkit.compare(f, f)])
def test_freeing_a_device_array_does_not_make_a_call_a_device_s(measure):
    with labkit.device("sim").as_cupy():
        import cupy

        cupy.cuda.set_allocator(None)
        try:
            old = [cupy.ones(9)]
        finally:
            cupy.cuda.set_allocator(cupy.get_default_memory_pool().malloc)
    result = measure(lambda: old.clear())
    assert (result.device, result.timing) == ("cpu", "measured")


@pytest.mark.parametrize(
    "use",
    [
        lambda: labkit.exercise("rectify").attempt(labkit.exercise("rectify").solution),
        lambda: labkit.exercise("rectify").check(labkit.exercise("rectify").solution),
        lambda: labkit.lab("relu", size="small", device="sim").result,
        lambda: labkit.lab("relu", size="small", device="sim").make_args(),
        lambda: labkit.profile(abs, args=(np.ones(9),), device=labkit.device("sim", "Titan X")),
        lambda: labkit.sweep(abs, make_args=normal, sizes=[9, 99], device="sim"),
        lambda: labkit.digits().swaps(device="sim"),
    ],
)
def test_nothing_of_ours_changes_the_model_that_the_user_chose(use, monkeypatch):
    monkeypatch.setattr(clock, "model", clock.model)  # which puts it back afterwards
    x = labkit.device("sim", "A100").xp.ones(9)
    use()
    assert labkit.profile(abs, args=(x,)).hardware == "A100"
