"""Feeds PyTorch from an H.264 file, with no copy: python3 detector.py clip.mp4"""

import sys
from collections.abc import Iterator

import gi
import torch

gi.require_version("Gst", "1.0")
gi.require_version("GstApp", "1.0")
from gi.repository import Gst, GstApp  # noqa: E402

GRAPH = (
    "scale(640, 640, fit=letterbox, fill=0x727272)"
    " | normalize(mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225])"
    " | tensor(nchw, float32)"
)
ON_GPU = f'nvh264dec ! tfcap name=filter graph="{GRAPH}" ! other/tensors(memory:CUDAMemory)'
ON_CPU = f'avdec_h264 ! tfcap name=filter graph="{GRAPH}" backend=cpu ! other/tensors'


class DeviceArray:
    """Shows device memory to PyTorch, and keeps its buffer out of the pool meanwhile."""

    def __init__(self, buffer: Gst.Buffer, pointer: int, shape: list[int]) -> None:
        self.buffer = buffer
        self.__cuda_array_interface__ = {
            "data": (pointer, False),
            "shape": tuple(shape),
            "typestr": "<f4",
            "version": 3,
        }


def open_clip(path: str) -> Gst.Pipeline:
    Gst.init([])
    middle = ON_GPU if torch.cuda.is_available() else ON_CPU
    pipeline = Gst.parse_launch(
        f"filesrc name=file ! parsebin ! h264parse ! {middle} "
        "! appsink name=sink sync=false max-buffers=4"
    )
    pipeline.get_by_name("file").set_property("location", path)
    return pipeline


def tensors(pipeline: Gst.Pipeline) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Each frame, and the matrix from its pixels to the source's. Keep a frame until your
    kernels have read it."""
    sink: GstApp.AppSink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    while not sink.is_eos() or pipeline.get_bus().have_pending():
        if error := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            raise error.parse_error()[0]
        if not (sample := sink.try_pull_sample(Gst.SECOND // 10)):
            continue
        buffer = sample.get_buffer()
        meta = buffer.get_custom_meta("TfcapMeta").get_structure()
        shape = [int(length) for length in numbers(meta, "shape")]
        if meta.has_field("device-pointer"):
            array = DeviceArray(buffer, meta.get_value("device-pointer"), shape)
            frame = torch.as_tensor(array, device="cuda")
        else:
            data = bytearray(buffer.extract_dup(0, buffer.get_size()))
            frame = torch.frombuffer(data, dtype=torch.float32).view(shape)
        yield frame, torch.tensor(numbers(meta, "to-source"), dtype=torch.float64).view(3, 3)


def numbers(meta: Gst.Structure, name: str) -> list[float]:
    values = meta.get_array(name)[1]
    return [values.get_nth(i) for i in range(values.n_values)]


def find_box(frame: torch.Tensor, to_source: torch.Tensor) -> list[float]:
    """Left, top, right and bottom in the source. What is bright stands in for a model's find."""
    rows, columns = torch.nonzero(frame[0].mean(0) > 1, as_tuple=True)
    if not len(rows):
        return []
    corners = [[columns.min(), rows.min(), 1], [columns.max() + 1, rows.max() + 1, 1]]
    placed = torch.tensor(corners, dtype=torch.float64) @ to_source.T
    return [float(each) for each in (placed[:, :2] / placed[:, 2:]).flatten()]


if __name__ == "__main__":
    clip = open_clip(sys.argv[1])
    try:
        for tensor, matrix in tensors(clip):
            print(tensor.device, find_box(tensor, matrix))
    finally:
        clip.set_state(Gst.State.NULL)
