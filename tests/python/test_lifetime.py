"""Threads, the garbage collector and the interpreter's exit, with frames in flight."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import tfcap
import torch
from numpy.testing import assert_array_equal

RUN = "tensor(nhwc, uint8) | model(net)"


def test_submit_does_not_wait(noise):
    gate = threading.Event()

    def net(x):
        assert not x.any() or gate.wait(60)
        return x

    f = tfcap.Filter(RUN, models={"net": net}, device="cpu", frames_in_flight=3)
    pictures = [noise(6, 8, 3) for _ in range(3)]
    results = [f.submit(each) for each in pictures]
    assert (f.stats.launches, f.stats.frames) == (3, 0)
    gate.set()
    assert_array_equal(numpy.concatenate(results), pictures)


def test_map_reads_ahead_by_the_frames_in_flight(device, noise):
    f = tfcap.Filter("previous", frames_in_flight=3, device=device)
    pictures = [noise(6, 8, 3) for _ in range(10)]
    source = iter(pictures)
    results = f.map(source)
    first = next(results)
    assert source.__length_hint__() == 7
    assert_array_equal([first, *results], pictures[:1] + pictures[:-1])


def test_map_gives_the_results_before_a_bad_frame(device, noise):
    picture = noise(6, 8, 3)
    results = tfcap.Filter("invert", frames_in_flight=3, device=device).map([picture, "a.png"])
    assert_array_equal(next(results), 255 - picture)
    with pytest.raises(TypeError, match="not str"):
        next(results)


def test_threads_share_a_filter(device, noise):
    f = tfcap.Filter(RUN, models={"net": lambda x: 255 - x}, device=device)
    pictures = [noise(4 + 2 * (i // 50), 8, 3) for i in range(200)]
    with ThreadPoolExecutor(4) as pool:
        for result, picture in zip(pool.map(f, pictures), pictures, strict=True):
            assert_array_equal(result, [255 - picture])


def test_closing_finishes_the_frames(device, noise):
    with tfcap.Filter("invert", device=device) as f:
        result = f.submit(picture := noise(6, 8, 3))
    assert_array_equal(result, 255 - picture)
    with pytest.raises(tfcap.InvalidError, match="closed"):
        f(picture)


def test_a_dropped_filter_lets_go_of_its_module(device, noise):
    net = torch.nn.Identity()
    alive = weakref.ref(net)
    f = tfcap.Filter(RUN, models={"net": net}, device=device)
    f.submit(noise(6, 8, 3))
    del net, f
    assert alive() is None


class Owner(torch.nn.Module):
    """A module and a filter that refer to each other."""

    def __init__(self, device):
        super().__init__()
        self.filter = tfcap.Filter(RUN, models={"net": self}, device=device)

    def forward(self, x):
        return x + 1


def test_a_cycle_is_collected(device, noise):
    owner = Owner(device)
    owner.filter(noise(6, 8, 3))
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None


def test_a_filter_is_dropped_inside_its_own_model(noise):
    gate, dropped, holder = threading.Event(), threading.Event(), []

    def net(x):
        if x.any():
            assert gate.wait(60)
            holder.clear()
            gc.collect()
            dropped.set()
        return x

    holder.append(tfcap.Filter(RUN, models={"net": net}, device="cpu"))
    holder.append(tfcap.Filter("invert", device="cpu")(noise(6, 8, 3)))
    picture = noise(6, 8, 3)
    freed = threading.Event()
    weakref.finalize(picture, freed.set)
    holder[0].submit(picture)
    del picture
    gate.set()
    assert dropped.wait(60) and freed.wait(60)


def test_memory_is_flat(device, noise, monkeypatch):
    f = tfcap.Filter(f"mean | report; {RUN}", models={"net": lambda x: x}, device=device)
    picture = noise(128, 128, 3)

    def count_objects(frames):
        for result in f.map([picture] * frames):
            torch.from_dlpack(result), result.reports, result.to_source
        return len(gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        monkeypatch.setenv("TFCAP_MAX_PINNED_MIB", "16")
        before = count_objects(50)
        assert count_objects(1000) - before < 100
    finally:
        gc.enable()


def test_exit_with_frames_in_flight(run_script):
    printed = run_script(f"""
        import threading, time, numpy, torch, tfcap

        def net(x):
            if x.any():
                time.sleep(0.05)
                print("ran")
            return x

        def forever():
            try:
                while True:
                    other(picture)
            except tfcap.InvalidError:
                pass

        picture = numpy.ones((6, 8, 3), numpy.uint8)
        f = tfcap.Filter("{RUN}", models={{"net": net}}, device="cpu", frames_in_flight=3)
        other = tfcap.Filter("{RUN}", models={{"net": lambda x: x}}, device="cpu")
        kept = torch.from_dlpack(other(picture))
        threading.Thread(target=forever, daemon=True).start()
        results = [f.submit(picture) for _ in range(3)]
    """)
    assert printed == "ran\n" * 3


def test_a_forked_process_is_refused(run_script):
    printed = run_script("""
        import os, sys, warnings, numpy, tfcap

        warnings.simplefilter("ignore", DeprecationWarning)
        picture = numpy.ones((6, 8, 3), numpy.uint8)
        f = tfcap.Filter("invert", device="cpu")
        result = f.submit(picture)
        if not os.fork():
            for use in result.wait, lambda: tfcap.Filter(device="cpu")(picture):
                try:
                    use()
                except tfcap.UnsupportedError as error:
                    print("spawn" in str(error))
            sys.exit()
        print(os.wait()[1], numpy.asarray(result).max())
    """)
    assert printed == "True\nTrue\n0 254\n"
