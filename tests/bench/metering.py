"""What the benchmarks of pipelines share: kinds of video, and running gstmeter on them."""

import math
import os
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass

PEER = "cudaupload ! cudaconvertscale ! cudadownload"
TWO_TAPS = "antialias=false"
Figures = dict[str, float]


@dataclass(frozen=True)
class Video:
    format: str
    width: int
    height: int
    memory: str = ""
    rate: int = 0

    def __str__(self) -> str:
        return (
            f"video/x-raw{self.memory},format={self.format},width={self.width},"
            f"height={self.height},framerate={self.rate}/1,pixel-aspect-ratio=1/1"
        )


@dataclass(frozen=True)
class Workload:
    name: str
    input: Video
    output: Video | str
    graph: str = ""


CUDA = "(memory:CUDAMemory)"
HD, UHD = Video("NV12", 1920, 1080), Video("NV12", 3840, 2160)


def output_of(*command: object, **environment: str) -> str:
    """What a program printed. One that fails is reported, and the benchmark goes on."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env=os.environ | environment, capture_output=True, text=True)
    except FileNotFoundError:
        print(f"{words[0]} is not built: it needs nvcc, cuBLAS, cuFFT and NPP", file=sys.stderr)
        return ""
    if done.returncode:
        print(*words, "failed:", done.stdout, done.stderr, file=sys.stderr)
    return done.stdout


def figures(printed: str) -> Figures:
    found = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)(?=\s)", printed)}
    return defaultdict(lambda: math.nan, found)


def meter(work: Workload, element: str, options: str, **environment: str) -> Figures:
    command = ["gstmeter", "--timeout=20", *options.split(), work.input, element, work.output]
    printed = output_of(*command, **environment)
    if "late_fills" in printed:
        print(f"{element}: a pool grew while it was timed: {printed}", end="", file=sys.stderr)
    return figures(printed)


def ours(work: Workload, options: str, **environment: str) -> Figures:
    return meter(work, f'tfcap backend=cuda graph="{work.graph}"', options, **environment)
