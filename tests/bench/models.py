"""The rows of video.py for a model inside the frame's graph."""

import os
import sys
from collections.abc import Iterator

from metering import CUDA, HD, Video, Workload, ours
from report import FPS, US, Row

CAMERA = Video(HD.format, HD.width, HD.height, CUDA)


def classifier() -> Iterator[Row]:
    """With capture=false, a frame is tfcap's launch and then a plain run of ONNX Runtime."""
    path = os.getenv("TFCAP_BENCH_MODEL")
    if not path:
        print("No model rows: TFCAP_BENCH_MODEL has to name a float16 resnet18", file=sys.stderr)
        return
    tensor = "scale(224, 224) | normalize(0.45, 0.225) | tensor(type=float16)"
    graphs = (f"{tensor} | model('{path}', capture={captures})" for captures in ("true", "false"))
    captured, plain = (
        ours(Workload("", CAMERA, f"other/tensors{CUDA}", graph), "-n 3000") for graph in graphs
    )
    yield Row("resnet18", FPS, captured["fps"], "a plain run", plain["fps"], 2)
    yield Row("resnet18, CPU", US, captured["cpu_us"], "a plain run", plain["cpu_us"], 1 / 5)
