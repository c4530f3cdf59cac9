"""Each test that takes `device` runs on the CPU device and on a GPU."""

import faulthandler
import os
import subprocess
import sys
import textwrap

import numpy
import pytest
import tfcap
import torch

HANG_SECONDS = 120


def need_gpu():
    try:
        tfcap.Filter(device="cuda").close()
        reason = None if torch.cuda.is_available() else "this PyTorch has no CUDA"
    except tfcap.NoDeviceError as error:
        reason = str(error)
    if reason:
        (pytest.fail if os.getenv("TFCAP_REQUIRE_GPU") == "1" else pytest.skip)(reason)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        need_gpu()
    return request.param


@pytest.fixture
def gpu():
    need_gpu()


@pytest.fixture(autouse=True)
def end_a_deadlock():
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def noise():
    """Makes seeded random bytes of a shape."""
    generator = numpy.random.default_rng(1)
    return lambda *shape: generator.integers(0, 256, shape, numpy.uint8)


@pytest.fixture
def run_script(tmp_path):
    """Runs code in an interpreter of its own, away from the checkout, and gives what it printed."""

    def run(code):
        command = [sys.executable, "-c", textwrap.dedent(code)]
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, timeout=HANG_SECONDS - 10
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
