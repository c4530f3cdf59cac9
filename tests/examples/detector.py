"""docs/examples/detector.py against float64 PyTorch: detector.py [H264_FILE_TO_KEEP]"""

import os
import sys
import tempfile
from pathlib import Path

import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).parents[2] / "docs" / "examples"))
import detector  # noqa: E402
from detector import Gst  # noqa: E402

WIDTH, HEIGHT, FRAMES = 1280, 720, 12
ON_GPU = torch.cuda.is_available()
CAPS = f"video/x-raw,width={WIDTH},height={HEIGHT},colorimetry=bt709,chroma-site=mpeg2"


def box_of(number):
    return [100 + 40 * number, 200 + 16 * number, 300 + 40 * number, 320 + 16 * number]


def encode(path):
    """A white box that moves over dark noise."""
    pipeline = Gst.parse_launch(
        f"appsrc name=in format=time caps={CAPS},format=I420,framerate=25/1 "
        "! x264enc pass=quant quantizer=10 ! video/x-h264,stream-format=byte-stream "
        "! filesink name=out"
    )
    pipeline.get_by_name("out").set_property("location", path)
    pipeline.set_state(Gst.State.PLAYING)
    torch.manual_seed(1)
    for number in range(FRAMES):
        luma = torch.randint(40, 70, (HEIGHT, WIDTH), dtype=torch.uint8)
        chroma = torch.randint(118, 138, (HEIGHT // 2, WIDTH), dtype=torch.uint8)
        left, top, right, bottom = box_of(number)
        luma[top:bottom, left:right] = 235
        buffer = Gst.Buffer.new_wrapped(torch.cat([luma, chroma]).numpy().tobytes())
        buffer.pts = number * Gst.SECOND // 25
        pipeline.get_by_name("in").push_buffer(buffer)
    pipeline.get_by_name("in").end_of_stream()
    assert pipeline.get_bus().timed_pop_filtered(120 * Gst.SECOND, Gst.MessageType.EOS)
    pipeline.set_state(Gst.State.NULL)


def decoded(path):
    """Each frame's Y', Cb and Cr. H.264 decodes to the same samples everywhere."""
    decoder = "nvh264dec" if ON_GPU else "avdec_h264"
    pipeline = Gst.parse_launch(
        f"filesrc name=in ! h264parse ! {decoder} ! video/x-raw ! videoconvert dither=none "
        "chroma-mode=none ! video/x-raw,format=I420 ! appsink name=out sync=false"
    )
    pipeline.get_by_name("in").set_property("location", path)
    pipeline.set_state(Gst.State.PLAYING)
    while sample := pipeline.get_by_name("out").pull_sample():
        data = bytearray(sample.get_buffer().extract_dup(0, WIDTH * HEIGHT * 3 // 2))
        codes = torch.frombuffer(data, dtype=torch.uint8).double()
        chroma = codes[WIDTH * HEIGHT :].view(2, HEIGHT // 2, WIDTH // 2)
        yield codes[: WIDTH * HEIGHT].view(HEIGHT, WIDTH), chroma
    pipeline.set_state(Gst.State.NULL)


def reference(luma, chroma):
    rows = F.interpolate(chroma[None], (HEIGHT, WIDTH // 2), mode="bilinear")[0]
    following = torch.cat([rows[..., 1:], rows[..., -1:]], -1)
    cb, cr = (torch.stack([rows, (rows + following) / 2], -1).flatten(-2) - 128) / 224
    y = (luma - 16) / 219
    red, blue = y + 1.5748 * cr, y + 1.8556 * cb
    rgb = torch.stack([red, (y - 0.2126 * red - 0.0722 * blue) / 0.7152, blue])
    small = F.interpolate(rgb[None], (360, 640), mode="bilinear", antialias=True)
    mean, std = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]).view(2, 3, 1, 1)
    return (F.pad(small, (0, 0, 140, 140), value=0x72 / 255) - mean) / std


def check(path):
    pipeline = detector.open_clip(path)
    # All are held at once, so a buffer that went back to its pool too early would show.
    frames = list(detector.tensors(pipeline))
    worst = 0
    for number, ((frame, to_source), planes) in enumerate(zip(frames, decoded(path), strict=True)):
        worst = max(worst, float((frame.cpu() - reference(*planes)).abs().max()))
        found = detector.find_box(frame, to_source)
        assert all(abs(a - b) <= 2 for a, b in zip(found, box_of(number), strict=True)), found
    stats = pipeline.get_by_name("filter").get_property("stats")
    pipeline.set_state(Gst.State.NULL)
    assert len(frames) == FRAMES and worst < 1e-4, (len(frames), worst)
    assert stats.get_value("launches") == FRAMES and stats.get_value("kernels") == 1
    if ON_GPU:
        assert stats.get_value("host-copies") == 0 and frames[0][0].is_cuda
        assert torch.cuda.max_memory_allocated() < frames[0][0].nbytes, "PyTorch made a copy"
    print(f"{FRAMES} tensors on {frames[0][0].device}, at most {worst:.1e} from the reference")


assert ON_GPU or os.environ.get("TFCAP_REQUIRE_GPU") != "1", "there is no GPU"
Gst.init([])
with tempfile.TemporaryDirectory() as folder:
    clip = sys.argv[1] if len(sys.argv) > 1 else f"{folder}/box.h264"
    if not os.path.exists(clip):
        encode(clip)
    check(clip)
