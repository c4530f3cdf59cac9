"""Arrays in GPU memory, the order of streams, and the capture of modules."""

import numpy
import pytest
import tfcap
import torch
from torch.testing import assert_close

pytestmark = pytest.mark.usefixtures("gpu")
RUN = "tensor(nhwc, uint8) | model(net)"


def stall():
    """Keeps the current stream busy, so that work which fails to wait for it comes first."""
    torch.cuda._sleep(200_000_000)


def filled(value):
    return torch.full((64, 64, 3), value, dtype=torch.uint8, device="cuda")


def test_gpu_arrays_give_gpu_arrays_without_a_copy(noise):
    f = tfcap.Filter("invert", device="cuda")
    given = torch.from_numpy(noise(12, 16, 3)).cuda()[2:8, 4:12]
    result = f(given)
    assert_close(torch.from_dlpack(result), 255 - given)
    assert f.stats.host_copies == 0
    with pytest.raises(TypeError, match="on the GPU"):
        numpy.asarray(result)
    with pytest.raises(tfcap.InvalidError, match="make it contiguous"):
        f(given.transpose(0, 1))
    with pytest.raises(tfcap.InvalidError, match="on cuda:0, and the filter on cpu"):
        tfcap.Filter("invert", device="cpu")(given)


def test_a_frame_waits_for_its_producer_and_a_consumer_for_the_frame():
    f = tfcap.Filter("invert", device="cuda")
    picture = filled(0)
    for result in [f.submit(picture) for _ in range(16)]:
        result.wait()
    del result
    with torch.cuda.stream(torch.cuda.Stream()):
        stall()
        picture.fill_(5)
        result = f.submit(picture)
    with torch.cuda.stream(torch.cuda.Stream()):
        made = torch.from_dlpack(result).clone()
    assert f.stats.frames == 16
    torch.cuda.synchronize()
    assert_close(made, filled(250))


def test_an_output_is_not_reused_before_its_consumer_has_read_it():
    f = tfcap.Filter("invert", device="cuda", frames_in_flight=1)
    first, second = filled(1), filled(2)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda.synchronize()
        taken = torch.from_dlpack(f(first))
        address = taken.data_ptr()
        stall()
        copy = taken.clone()
        del taken
    assert torch.from_dlpack(f(second)).data_ptr() == address
    torch.cuda.synchronize()
    assert_close(copy, filled(254))


def test_one_filter_feeds_another():
    a, b = tfcap.Filter("invert", device="cuda"), tfcap.Filter("invert", device="cuda")
    results = [b.submit(a.submit(filled(value))) for value in range(40)]
    for value, result in enumerate(results):
        assert_close(torch.from_dlpack(result), filled(value))


def test_a_captured_module_runs_no_python():
    calls = []

    def net(x):
        calls.append(1)
        return x + 1

    f = tfcap.Filter(RUN, models={"net": net}, device="cuda")
    f(filled(0))
    calls.clear()
    for value, result in enumerate(f.map(filled(value) for value in range(40))):
        assert_close(torch.from_dlpack(result)[0], filled(value + 1))
    assert not calls and f.stats.launches == f.stats.frames == 41


def test_a_module_that_waits_runs_between_launches():
    f = tfcap.Filter(RUN, models={"net": lambda x: x + x.max().item()}, device="cuda")
    with pytest.warns(RuntimeWarning, match="between two launches"):
        f(filled(0))
    for value, result in enumerate(f.map(filled(value) for value in range(40))):
        assert_close(torch.from_dlpack(result)[0], filled(2 * value))
    assert torch.rand(4, device="cuda").max() < 1
