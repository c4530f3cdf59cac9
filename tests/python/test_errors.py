"""The library's statuses as exceptions."""

import numpy
import pytest
import tfcap


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"graph": "invert | blurr"}, tfcap.InvalidError, "line 1, column 10.*blurr"),
        ({"graph": "invert\0 | blur"}, tfcap.InvalidError, "null character"),
        ({"graph": "lut3d('none.cube')"}, tfcap.FileError, "none.cube"),
        ({"graph": "pixel{ c.r = nothing; }"}, tfcap.CompileError, "nothing"),
        ({"graph": "model(net)"}, tfcap.InvalidError, "net"),
        ({"graph": "tensor", "output_format": "RGB"}, tfcap.InvalidError, "float32"),
        ({"format": "NV13"}, tfcap.InvalidError, "NV13"),
        ({"device": "tpu"}, tfcap.InvalidError, "tpu"),
        ({"device": "cuda:99"}, tfcap.NoDeviceError, "."),
        ({"frames_in_flight": 17}, tfcap.LimitError, "limit of 16"),
        ({"frames_in_flight": -1}, tfcap.InvalidError, "negative"),
    ],
)
def test_each_status_has_its_exception(noise, arguments, error, words):
    with pytest.raises(error, match=words):
        tfcap.Filter(**{"device": "cpu"} | arguments)(noise(6, 8, 3))


def test_a_bad_color_name():
    with pytest.raises(ValueError, match="limited, full"):
        tfcap.Format("NV12", range="tv")


def test_a_graph_from_a_file(tmp_path, noise):
    path, picture = tmp_path / "dark.graph", noise(6, 8, 3)
    with pytest.raises(OSError, match="dark.graph"):
        tfcap.Filter(path)
    path.write_text("invert")
    assert numpy.array_equal(tfcap.Filter(path)(picture), 255 - picture)


def test_a_filter_goes_on_after_memory_has_run_out(device, noise, monkeypatch):
    f = tfcap.Filter("invert", device=device)
    picture = noise(512, 512, 3)
    kept = f(picture)
    with monkeypatch.context() as patch:
        patch.setenv("TFCAP_MAX_PINNED_MIB", "0")
        with pytest.raises(tfcap.OutOfMemoryError, match="TFCAP_MAX_PINNED_MIB"):
            f(picture)
    assert numpy.array_equal(f(255 - picture), picture)
    assert numpy.array_equal(kept, 255 - picture)
