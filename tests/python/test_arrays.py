"""Arrays in and out: formats, strides, sizes and the life of their memory."""

import gc
import weakref

import numpy
import pytest
import tfcap
import torch
from numpy.testing import assert_allclose, assert_array_equal

FLIP = "flip(vertical)"


def test_numpy_and_torch_go_in_and_come_out(device, noise):
    f = tfcap.Filter("invert", device=device)
    picture = noise(6, 8, 3)
    for given in picture, torch.from_numpy(picture):
        result = f(given)
        assert (result.format, result.dtype, result.shape) == ("RGB", numpy.uint8, (6, 8, 3))
        assert_array_equal(numpy.from_dlpack(result), 255 - picture)
        assert_array_equal(torch.from_dlpack(result).numpy(), 255 - picture)
        assert numpy.asarray(result).ctypes.data == torch.from_dlpack(result).data_ptr()


def test_a_copy_that_is_asked_for_is_a_copy(noise):
    result = tfcap.Filter("invert", device="cpu")(picture := noise(6, 8, 3))
    for copy in numpy.from_dlpack(result, copy=True), numpy.array(result):
        copy[...] = 0
    assert_array_equal(result, 255 - picture)
    with pytest.raises(BufferError):
        result.__dlpack__(dl_device=(2, 0))


def test_a_producer_from_before_dlpack_1(noise):
    class Old:
        def __dlpack__(self, stream=None):
            return picture.__dlpack__()

        def __dlpack_device__(self):
            return 1, 0

    picture = noise(6, 8, 3)
    assert_array_equal(tfcap.Filter("invert", device="cpu")(Old()), 255 - picture)


@pytest.mark.parametrize(
    "view",
    [
        lambda a: a[2:8, 4:12],
        lambda a: a[::2],
        lambda a: a[1:6, 1:6],
        lambda a: a[3:4, 4:8],
        lambda a: a[::-1],
        lambda a: a[:, :, ::-1],
        lambda a: a[:, ::2],
        lambda a: a.transpose(1, 0, 2),
        lambda a: numpy.broadcast_to(a[:1], a.shape),
    ],
)
def test_any_strides(device, noise, view):
    given = view(noise(12, 16, 3))
    assert_array_equal(tfcap.Filter("invert", device=device)(given), 255 - given)


@pytest.mark.parametrize(
    ("format", "dtype", "shape"),
    [
        ("BGRA", "uint8", (6, 8, 4)),
        ("GRAY8", "uint8", (6, 8)),
        ("GRAY16_LE", "uint16", (6, 8)),
        ("RGBA64_LE", "uint16", (6, 8, 4)),
        ("RGB16", "uint16", (6, 8)),
        ("RGB10A2_LE", "uint32", (6, 8)),
        ("RGBP", "uint8", (3, 6, 8)),
    ],
)
def test_rows_are_where_the_shape_says(device, noise, format, dtype, shape):
    given = noise(*shape[:-1], shape[-1] * numpy.dtype(dtype).itemsize).view(dtype)
    result = tfcap.Filter(FLIP, format=format, device=device)(given)
    assert_array_equal(result, numpy.flip(given, 1 if format == "RGBP" else 0), strict=True)


@pytest.mark.parametrize(
    ("format", "example"),
    [
        ("YUY2", "uint8[1080, 1920, 2]"),
        ("v308", "uint8[1080, 1920, 3]"),
        ("v210", "uint32[1080, 1280]"),
        ("v216", "uint16[1080, 1920, 2]"),
        ("Y210", "uint16[1080, 1920, 2]"),
        ("Y410", "uint32[1080, 1920]"),
        ("Y412_LE", "uint16[1080, 1920, 4]"),
        ("rggb", "uint8[1080, 1920]"),
        ("rggb14le", "uint16[1080, 1920]"),
        ("NV16", "uint8[2160, 1920] or the tuple (uint8[1080, 1920], uint8[1080, 960, 2])"),
        ("NV24", "uint8[3240, 1920] or the tuple (uint8[1080, 1920], uint8[1080, 1920, 2])"),
        ("P010_10LE", "uint16[1620, 1920] or the tuple (uint16[1080, 1920], uint16[540, 960, 2])"),
    ],
)
def test_an_error_says_what_a_format_takes(format, example):
    with pytest.raises(tfcap.InvalidError) as caught:
        tfcap.Filter(format=format, device="cpu")(numpy.zeros(5))
    assert str(caught.value) == (
        f"float64[5] is no {format} picture: one of 1920x1080 is {example}"
    )


def test_nv12_as_one_array_or_as_planes(device, noise):
    f = tfcap.Filter(FLIP, format="NV12", device=device)
    wide = noise(12, 24)
    whole = wide[:, 4:20]
    y, uv = whole[:8], whole[8:]
    for given in whole.copy(), whole, (y, uv), (y.copy(), uv.reshape(4, 8, 2)):
        result = f(given)
        assert_array_equal(result, numpy.vstack([y[::-1], uv[::-1]]))
        assert_array_equal(result.planes[0], y[::-1])
        assert_array_equal(result.planes[1], uv[::-1].reshape(4, 8, 2))


def test_planes_of_one_array_with_gaps(device, noise):
    stacked = noise(4, 8, 12)[:3, 1:7, 4:]
    assert_array_equal(tfcap.Filter(FLIP, format="RGBP", device=device)(stacked), stacked[:, ::-1])

    i420 = noise(12, 24)[:, :16]
    y, u, v = tfcap.Filter(format="I420", device=device)(i420).planes
    assert_array_equal(y, i420[:8])
    assert_array_equal(u, i420[8:10].reshape(4, 8))
    assert_array_equal(v, i420[10:].reshape(4, 8))


def test_odd_sides_make_only_planes(device, noise):
    y, uv = noise(5, 7), noise(3, 4, 2)
    result = tfcap.Filter(format="NV12", device=device)((y, uv))
    assert_array_equal(result.planes[0], y)
    assert_array_equal(result.planes[1], uv)
    with pytest.raises(tfcap.InvalidError, match="NV12 of 7x5 is no single array"):
        numpy.from_dlpack(result)


@pytest.mark.parametrize(
    ("matrix", "kr", "kb"), [("bt601", 0.299, 0.114), ("bt709", 0.2126, 0.0722)]
)
def test_colors_follow_the_format(device, matrix, kr, kb):
    y, cb, cr = 120, 100, 160
    given = numpy.full((4, 8), y, numpy.uint8), numpy.full((2, 4, 2), (cb, cr), numpy.uint8)
    format = tfcap.Format("NV12", matrix=matrix, range="full")
    r, b = y + 2 * (1 - kr) * (cr - 128), y + 2 * (1 - kb) * (cb - 128)
    expected = r, (y - kr * r - kb * b) / (1 - kr - kb), b
    result = tfcap.Filter(format=format, output_format="RGB", device=device)(given)
    assert_allclose(numpy.asarray(result), numpy.full((4, 8, 3), expected), atol=0.6)


@pytest.mark.parametrize(
    ("format", "given"),
    [
        ("RGB", numpy.zeros((6, 6, 4), numpy.uint8)),
        ("RGB", numpy.zeros((6, 6), numpy.uint8)),
        ("RGB", numpy.zeros((3, 6, 8), numpy.uint8)),
        ("RGB", numpy.zeros((6, 8, 3), numpy.float32)),
        ("RGB", numpy.zeros((6, 8, 3), numpy.int8)),
        ("RGB", numpy.zeros((0, 8, 3), numpy.uint8)),
        ("RGB", numpy.zeros((), numpy.uint8)),
        ("RGB", ()),
        ("NV12", numpy.zeros((10, 8), numpy.uint8)),
        ("NV12", numpy.zeros((9, 7), numpy.uint8)),
        ("NV12", (numpy.zeros((8, 8), numpy.uint8), numpy.zeros((3, 8), numpy.uint8))),
        ("I420", (numpy.zeros((8, 8), numpy.uint8), numpy.zeros((4, 8), numpy.uint8))),
    ],
)
def test_a_wrong_array_is_refused(format, given):
    with pytest.raises(tfcap.InvalidError, match=f"is no {format} picture"):
        tfcap.Filter(format=format, device="cpu")(given)


def test_a_plain_array_as_the_input(device):
    values = numpy.linspace(0, 1, 48, dtype=numpy.float32).reshape(6, 8)
    f = tfcap.Filter("invert | tensor(order=gray)", format="float32", device=device)
    assert_allclose(numpy.asarray(f(values))[0, 0], 1 - values, atol=1e-6)
    with pytest.raises(tfcap.InvalidError, match=r"float32.*not float64\[6, 8\]"):
        f(values.astype(float))


def test_a_new_size_makes_a_new_filter(device, noise):
    f = tfcap.Filter("invert", device=device)
    pictures = [noise(6, 8, 3), noise(6, 8, 3), noise(4, 12, 3), noise(4, 12, 3), noise(4, 12, 3)]
    results = [f.submit(each) for each in pictures]
    for result, picture in zip(results, pictures, strict=True):
        assert_array_equal(result, 255 - picture)
    assert (f.stats.frames, f.stats.launches) == (3, 3)


def test_an_output_is_kept_while_any_array_uses_it(device, noise):
    f = tfcap.Filter("invert", device=device)
    picture = noise(6, 8, 3)
    kept = torch.from_dlpack(f(picture))[1:]
    later = {numpy.asarray(f(noise(6, 8, 3))).ctypes.data for _ in range(20)}
    assert len(later) == 1
    del f
    gc.collect()
    assert_array_equal(kept, 255 - picture[1:])


def test_an_input_is_kept_until_its_frame_is_done(device, noise):
    picture = noise(6, 8, 3)
    alive = weakref.ref(picture)
    result = tfcap.Filter("invert", device=device).submit(picture)
    del picture
    assert alive() is not None
    result.wait()
    assert alive() is None
