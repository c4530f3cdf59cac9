"""Parameters, live and structural."""

import numpy
import pytest
import tfcap
from numpy.testing import assert_array_equal


def test_values_have_python_types():
    params = tfcap.Filter("blur@soft(2) | pad(1, fill=0xff0000) | flip(vertical) | levels").params
    expected = {
        "soft.sigma": 2.0,
        "soft.weigh_alpha": True,
        "pad.left": 1,
        "pad.fill": (1.0, 0.0, 0.0, 1.0),
        "flip.direction": "vertical",
        "levels.white": (1.0, 1.0, 1.0),
    }
    assert repr({key: params[key] for key in expected}) == repr(expected)
    assert "soft.sigma" in params and "soft.radius" not in params


def test_a_live_value_counts_from_the_next_frame(device, noise):
    f = tfcap.Filter("threshold(0.5)", format="GRAY8", device=device)
    picture = noise(6, 8)
    before = f.submit(picture)
    f.params["threshold.level"] = 0.25
    assert_array_equal(f(picture), 255 * (picture > 63))
    assert_array_equal(before, 255 * (picture > 127))
    assert f.stats.frames == 2


def test_a_structural_value_makes_a_new_filter(device, noise):
    f = tfcap.Filter("pad(4)", device=device)
    picture = noise(6, 8, 3)
    before = f.submit(picture)
    f.params.update({"pad.left": 8, "pad.fill": (1, 0, 0)})
    red = numpy.full((6, 8, 3), (255, 0, 0))
    assert_array_equal(f(picture), numpy.hstack([red, picture]))
    assert_array_equal(before, numpy.pad(picture, ((0, 0), (4, 0), (0, 0))))


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"blur.sigma": -1}, tfcap.InvalidError, "sigma"),
        ({"blur.sigma": float("nan")}, tfcap.InvalidError, "sigma"),
        ({"blur.sigma": [1, 2]}, tfcap.InvalidError, "sigma"),
        ({"blur.sigma": "3"}, TypeError, "takes numbers"),
        ({"blur.radius": 3}, KeyError, "blur.sigma"),
        ({"histogram.bins": 2.5}, tfcap.InvalidError, "bins"),
        ({"histogram.channel": "pink"}, tfcap.InvalidError, "luma, r, g, b, a"),
        ({"blur.sigma": 3, "histogram.low": 2}, tfcap.InvalidError, "low"),
    ],
)
def test_a_bad_value_changes_nothing(changes, error, words):
    params = tfcap.Filter("blur | histogram").params
    before = dict(params)
    with pytest.raises(error, match=words):
        params.update(changes)
    assert dict(params) == before


def test_values_that_only_go_together():
    params = tfcap.Filter("histogram").params
    params.update({"histogram.low": 2, "histogram.high": 3})
    assert (params["histogram.low"], params["histogram.high"]) == (2, 3)
