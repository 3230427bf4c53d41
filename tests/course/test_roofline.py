import numpy as np
import pytest

import labkit
from labkit.views.roofline import Job, Roof

ADD = {"operations": 1e6, "bytes": 12e6, "seconds": 0.001}


@pytest.fixture(scope="module")
def on_sim():
    return labkit.lab("batchnorm", size="small", device="sim", versions=["naive", "optimized"])


def test_a_job_is_placed_by_its_operations_bytes_and_time():
    roof = Roof(bandwidth=10e9, rate=100e9, copied=1000, timing="measured")
    jobs = [Job("add", 1e6, 10e6, 0.002), Job("product", 1e9, 1e6, 0.04)]
    assert roof.places(jobs) == [
        "add: 0.1 operations for each byte, at 50% of the memory limit.",
        "product: 1,000 operations for each byte, at 25% of the arithmetic limit.",
    ]


def test_a_lab_s_versions_stand_at_the_least_bytes_unless_the_learner_counts_them(on_sim):
    values = 4 * 16 * 28 * 28
    naive, optimized = labkit.roofline(on_sim, bytes_moved={"naive": 40 * values})._jobs
    assert naive == ("naive", 3 * values, 40 * values, on_sim.result.variants[0].seconds)
    assert optimized[:3] == ("optimized", 3 * values, 8 * values)
    assert "The roof is modelled. Its slope is the memory limit: 240 GB/s." in repr(
        labkit.roofline(on_sim.result)
    )
    assert "Roofline" in on_sim.result.to_html()


def test_a_mistake_in_the_units_is_pointed_out_and_other_keys_are_ignored():
    assert "check its figures" in repr(labkit.roofline({"add": {**ADD, "seconds": 1e-12}}))
    assert "check its figures" not in repr(
        labkit.roofline({"add": {**ADD, "seconds": 9, "calls": 1}})
    )


def test_a_comparison_of_your_own_says_what_is_missing():
    with pytest.raises(ValueError, match="how many operations and bytes"):
        labkit.roofline(labkit.compare(np.sum, np.nansum, args=(np.ones(3),)))


def test_a_wrong_version_has_no_place():
    lab = labkit.lab("table", size="small", versions=["naive", "shared ties"])
    assert [job.name for job in labkit.roofline(lab)._jobs] == ["naive"]


def test_a_name_stays_text():
    html = labkit.roofline({"<b>$x$": ADD})._repr_html_()
    assert ("<b>" in html, html.count("&lt;b&gt;$x$")) == (False, 2)


@pytest.mark.parametrize(
    ("jobs", "message"),
    [
        ({}, "at least one job"),
        ([ADD], "Give a lab"),
        (ADD, "'operations' must be a dict"),
        ({"add": {"operations": 1, "bytes": 1}}, "has these: operations, bytes, seconds"),
        ({"add": {**ADD, "seconds": 0}}, "seconds of 'add' must be a number from"),
        ({"add": {**ADD, "bytes": np.nan}}, "bytes of 'add' must be a number"),
        (labkit.Lab(np.sum, np.nansum, make_args=np.ones, sizes=[3]), "Count them"),
    ],
)
def test_bad_jobs(jobs, message):
    with pytest.raises((TypeError, ValueError), match=message):
        labkit.roofline(jobs)


def test_bad_counts_of_bytes(on_sim):
    with pytest.raises(ValueError, match=r"no version 'best'\. It has: naive, optimized"):
        labkit.roofline(on_sim, bytes_moved={"best": 1})
    with pytest.raises(ValueError, match="not -1"):
        labkit.roofline(on_sim, bytes_moved={"naive": -1})
