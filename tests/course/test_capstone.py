import html
import pickle
import re
from collections import Counter

import pytest

import labkit
from labkit.course import LABS
from labkit.course.network import LAYERS, TIERS
from labkit.devices import to_host


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_every_tier_and_every_swap_makes_the_same_good_predictions(device):
    digits = labkit.digits()
    expected = digits.network()(digits.images)
    assert (expected == digits.labels).mean() > 0.95
    images = labkit.device(device).xp.asarray(digits.images)
    networks = [digits.network(tier) for tier in TIERS]
    networks += [digits.network("optimized", **{name: "compiled"}) for name in LAYERS]
    for network in networks:
        assert to_host(network(images)).tolist() == expected.tolist()


def test_amdahl_s_law_holds_in_the_model():
    swaps = labkit.digits().swaps(device="sim")
    assert max(swaps.rows, key=lambda row: row.share).layer == "onecold"
    assert [row.actual for row in swaps.rows] == pytest.approx(
        [row.predicted for row in swaps.rows], rel=0.05
    )
    assert "modelled" in str(swaps)


def test_a_wrong_name_is_explained():
    with pytest.raises(TypeError, match="no layer 'lstm'"):
        labkit.digits().network(lstm="naive")
    with pytest.raises(ValueError, match="no tier 'fast'"):
        labkit.digits().network("fast")


def labels_in(picture):
    return [html.unescape(text) for text in re.findall(r">([^<>]*)</text>", picture._repr_html_())]


@pytest.mark.parametrize("name", [*LABS, "machine", "gpu"])
def test_no_box_in_a_picture_has_lost_its_text(name):
    picture = labkit.picture(name)
    boxes = [box.text for row in picture.rows.values() for box in row if box.text]
    assert Counter(labels_in(picture)) >= Counter([*picture.rows, *boxes])


@pytest.mark.parametrize("device", ["cpu", "sim"])
def test_the_capstone_s_picture_has_a_legend_a_scale_and_every_layer_s_name(device):
    labels = labels_in(labkit.digits().swaps(device=device).picture())
    assert {*LAYERS, "0%", "100%"} <= set(labels)
    assert {label.partition(", ")[0] for label in labels if label.endswith("%")} >= set(LAYERS)


def test_a_network_that_has_been_used_can_be_pickled():
    digits = labkit.digits()
    network, images = digits.network(), digits.images[:9]
    expected = network(images).tolist()
    assert pickle.loads(pickle.dumps(network))(images).tolist() == expected
