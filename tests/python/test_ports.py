"""Named inputs and outputs, batches, regions, and the metadata of a result."""

import numpy
import pytest
import tfcap
from numpy.testing import assert_allclose, assert_array_equal


def test_named_inputs_and_outputs(device, noise):
    text = (
        "input other; output dark = other | invert; output cut = crop(4, 2, 4, 2); diff(in, other)"
    )
    a, b = noise(6, 8, 3), noise(6, 8, 3)
    f = tfcap.Filter(text, device=device)
    result = f(a, other=tfcap.Frame(b[..., ::-1], "BGR"))
    assert_array_equal(result, abs(a.astype(int) - b))
    assert result.outputs["dark"].format == "BGR"
    assert_array_equal(result.outputs["dark"], 255 - b[..., ::-1])
    assert_array_equal(result.outputs["cut"], a[2:4, 4:])
    assert_allclose(result.outputs["cut"].to_source, [[1, 0, 4], [0, 1, 2], [0, 0, 1]])
    assert (result.outputs["dark"].source, result.outputs["cut"].source) == ("other", 0)

    chosen = tfcap.Filter(text, outputs={"cut": "BGR"}, device=device)(a, other=b)
    assert list(chosen.outputs) == ["cut"]
    assert_array_equal(chosen.outputs["cut"], a[2:4, 4:, ::-1])


def test_a_graph_that_reads_only_named_inputs(device, noise):
    f = tfcap.Filter("input only; only | invert", device=device)
    assert_array_equal(f(only=(picture := noise(6, 8, 3))), 255 - picture)


def test_wrong_arguments_are_named(noise):
    f, picture = tfcap.Filter("input other; diff(in, other)", device="cpu"), noise(6, 8, 3)
    with pytest.raises(TypeError, match="needs the input 'other'"):
        f(picture)
    with pytest.raises(TypeError, match="has no input 'odder'"):
        f(picture, odder=picture)
    with pytest.raises(TypeError, match="needs a frame"):
        f(other=picture)
    with pytest.raises(TypeError, match="__dlpack__, not str"):
        f("a.png", other=picture)
    with pytest.raises(tfcap.InvalidError, match=r"the input 'other': uint8\[6, 8\] is no RGB"):
        f(picture, other=picture[..., 0])
    with pytest.raises(tfcap.InvalidError, match="nothing"):
        tfcap.Filter(outputs={"nothing": None}, device="cpu")(picture)


def test_extra_arrays(device, noise):
    f = tfcap.Filter("extra@tint(float32[1, 1, 3]) | scale(8, 6)", device=device)
    for given in [1, 0.2, 0], numpy.array([1, 9, 0.2, 9, 0], numpy.float32)[::2]:
        assert_array_equal(f(noise(6, 8, 3), tint=given), numpy.full((6, 8, 3), (255, 51, 0)))
    with pytest.raises(tfcap.InvalidError, match=r"float32\[2\]"):
        f(noise(6, 8, 3), tint=[1, 2])


def test_an_extra_array_needs_its_shape_and_type(device, noise):
    f = tfcap.Filter("extra@x(uint8[1, 2, 3]) | report@y; in", device=device)
    numbers = numpy.arange(6, dtype=numpy.uint8)
    for given in numbers, numbers.reshape(2, 3), [[0, 1, 2], [3, 4, 5]]:
        assert_array_equal(f(noise(2, 2, 3), x=given).reports["y"], numbers.reshape(1, 2, 3))
    with pytest.raises(tfcap.InvalidError, match=r"is uint8\[3, 2\].* be uint8\[1, 2, 3\]"):
        f(noise(2, 2, 3), x=numbers.reshape(3, 2))
    with pytest.raises(tfcap.InvalidError, match="is float64"):
        f(noise(2, 2, 3), x=[0.5] * 6)
    with pytest.raises(OverflowError):
        f(noise(2, 2, 3), x=[256] * 6)


def test_regions_by_label(device, noise):
    f = tfcap.Filter("mask(in, invert, regions(label='face'))", device=device)
    picture = noise(12, 16, 3)
    expected = picture.copy()
    expected[2:6, 4:12] = 255 - picture[2:6, 4:12]
    regions = {"face": [(4, 2, 8, 4)], "car": [(0, 8, 4, 4)], "dog": []}
    assert_array_equal(f(tfcap.Frame(picture, regions=regions)), expected)
    assert_array_equal(f(picture), picture)
    with pytest.raises(tfcap.InvalidError, match="regions/face"):
        f(tfcap.Frame(picture, regions={"face": [(1, 2, 3)]}))


def test_stages_see_the_number_and_the_time(device, noise):
    f = tfcap.Filter("pixel{ c.r = frame / 255.f; c.g = time / 255.f; }", device=device)
    for number in range(3):
        result = f(tfcap.Frame(noise(6, 8, 3), time=10 * number))
        assert tuple(numpy.asarray(result)[0, 0, :2]) == (number, 10 * number)


def test_a_batch_as_one_tensor(device, noise):
    f = tfcap.Filter("crop(0, 0, 4, 4) | tensor(nhwc, uint8)", device=device)
    a, b, black = noise(6, 8, 3), noise(4, 12, 3), numpy.zeros((4, 4, 3))
    result = f([a, None, b])
    assert_array_equal(result, [a[:4, :4], black, b[:4, :4]])
    assert [item and item.source for item in result.items] == [0, None, 2]
    assert_array_equal(f([b, b, None]), [b[:4, :4], b[:4, :4], black])
    assert_array_equal(f([None] * 3), [black] * 3)
    assert f.stats.frames == 3
    assert_array_equal(f([a, a]), [a[:4, :4]] * 2)


def test_cameras_that_take_turns_share_a_filter(device, noise):
    f = tfcap.Filter("scale(4, 4) | tensor", device=device)
    a, b = noise(6, 8, 3), noise(4, 12, 3)
    for batch in [[a, None], [None, b]] * 3:
        f(batch)
    assert f.stats.frames == 5


def test_a_batch_of_pictures(device, noise):
    a, b = noise(6, 8, 3), noise(4, 12, 3)
    f = tfcap.Filter("invert", device=device)
    for batch in [a, None, b], [b, a, None]:
        result = f(batch)
        for made, given in zip(result.pictures, batch, strict=True):
            assert made is None if given is None else numpy.array_equal(made, 255 - given)
    with pytest.raises(tfcap.InvalidError, match="`pictures`"):
        numpy.from_dlpack(result)

    tiles = tfcap.Filter("tiles(4, 6)", device=device)(a).pictures
    assert_array_equal(numpy.hstack(tiles), a)
    assert_allclose(tiles[1].to_source @ (0, 0, 1), (4, 0, 1))


def test_a_picked_item_may_change_its_kind(device, noise):
    a, b = noise(6, 8, 3), noise(4, 12, 3)
    f = tfcap.Filter("in[1] | invert", device=device)
    assert_array_equal(f([a, b]), 255 - b)
    assert_array_equal(f([b, a]), 255 - a)
    with pytest.raises(tfcap.InvalidError, match="item 1"):
        f([a, None])


def test_reports_belong_to_their_frame(device, noise):
    f = tfcap.Filter("histogram(256, r) | report@reds; in", reports_only=True, device=device)
    pictures = [noise(6, 8, 3) for _ in range(6)]
    for result, picture in zip(list(f.map(pictures)), pictures, strict=True):
        expected = numpy.bincount(picture[..., 0].ravel(), minlength=256)
        assert_array_equal(result.reports["reds"], expected)
    with pytest.raises(tfcap.InvalidError, match="reports_only"):
        numpy.from_dlpack(result)


def test_attachments(device, noise):
    f = tfcap.Filter(
        """found = boxes(label='face', max=3)
        found | attach@faces
        crops(in, found, 4, 4, max=3) | tensor(nhwc, uint8) | attach@cut
        in""",
        device=device,
    )
    picture = noise(12, 16, 3)
    rows = [(4, 2, 4, 4, 0.5, 7), (8, 8, 4, 4, 0.25, 9)]
    attached = f(tfcap.Frame(picture, regions={"face": rows})).attachments
    boxes = attached["faces"].boxes
    assert [(b.x, b.y, b.width, b.height, b.score, b.id) for b in boxes] == rows
    assert [box.label for box in boxes] == ["face"] * 2

    cut = attached["cut"]
    assert cut.boxes == []
    assert_array_equal(cut.array[:2], [picture[2:6, 4:8], picture[8:, 8:12]])
    assert [item and item.box.id for item in cut.items] == [7, 9, None]
    assert_allclose(cut.items[0].to_source @ (0, 0, 1), (4, 2, 1))
    assert f(picture).attachments["faces"].boxes == []


def test_crops_as_pictures(device, noise):
    f = tfcap.Filter("crops(in, boxes(max=2), 4, 4, max=2)", device=device)
    picture = noise(12, 16, 3)
    first, second = f(tfcap.Frame(picture, regions=[(4, 2, 4, 4)])).pictures
    assert_array_equal(first, picture[2:6, 4:8])
    assert first.box[:4] == (4, 2, 4, 4) and second is None
