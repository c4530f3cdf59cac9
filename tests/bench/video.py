"""video.py FOLDER: measures tfcap, its peers and the physical limits side by side.

Prints a table and JSON, writes bench.json and bench.svg to FOLDER, and fails if a target is missed.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import report
from report import Row

FPS, US = "frames/s", "µs"
PEER = "cudaupload ! cudaconvertscale ! cudadownload"
TWO_TAPS = "antialias=false"
Figures = dict[str, float]


@dataclass(frozen=True)
class Video:
    format: str
    width: int
    height: int
    memory: str = ""

    def __str__(self) -> str:
        return (
            f"video/x-raw{self.memory},format={self.format},width={self.width},"
            f"height={self.height},framerate=0/1,pixel-aspect-ratio=1/1"
        )


@dataclass(frozen=True)
class Workload:
    name: str
    input: Video
    output: Video | str
    graph: str = ""


CUDA = "(memory:CUDAMemory)"
HD, UHD = Video("NV12", 1920, 1080), Video("NV12", 3840, 2160)
CONVERT = Workload("convert", HD, Video("RGBA", 1920, 1080))
LETTERBOX = Workload("letterbox", HD, Video("RGB", 640, 640), "scale(640, 640, fit=letterbox)")
DOWNSCALE = Workload("downscale", UHD, HD)
SMALL = Workload("small", Video("NV12", 640, 360), Video("RGBA", 320, 180), f"scale({TWO_TAPS})")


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
    return figures(output_of(*command, **environment))


def ours(work: Workload, options: str, **environment: str) -> Figures:
    return meter(work, f'tfcap backend=cuda graph="{work.graph}"', options, **environment)


def peer(work: Workload, options: str) -> Figures:
    """The better of with and without queues, for each figure by itself."""
    plain, queued = (meter(work, each, options) for each in (PEER, PEER.replace("!", "! queue !")))
    best = {name: (max if name == "fps" else min)(plain[name], queued[name]) for name in {*plain}}
    return figures("") | best


def bare(source: Video, made: Video | str) -> Figures:
    assert isinstance(made, Video)
    sizes = source.width, source.height, made.format, made.width, made.height
    return figures(output_of("bench-bare", *sizes))


def latencies(work: Workload, two_taps: str, bare_us: float) -> Iterator[Row]:
    """The bare graph samples two taps, so that is the same work."""
    lone = ours(replace(work, graph=two_taps), "-n 500 --lockstep")["p50_us"]
    yield Row(f"{work.name}, latency", US, lone, "bare graph", bare_us, 1.15)
    if two_taps:
        lone = ours(work, "-n 500 --lockstep")["p50_us"]
        yield Row(f"{work.name}, latency with antialias", US, lone, "bare graph", bare_us)


def large_frames(work: Workload, lead: float, two_taps: str) -> Iterator[Row]:
    name, limits = work.name, bare(work.input, work.output)
    full, theirs, bus = ours(work, "-n 4000"), peer(work, "-n 1500"), limits["bus_fps"]
    yield Row(name, FPS, full["fps"], "bus", bus, 0.92)
    yield Row(f"{name}, beside the peer", FPS, full["fps"], "peer", theirs["fps"], lead)
    yield Row(f"{name}, beside its copies", FPS, full["fps"], "both copies", limits["both_fps"])
    yield Row(f"{name}, beside bare graphs", FPS, full["fps"], "bare graphs", limits["piped_fps"])
    for what, option in ("source's own pool", "--own-memory"), ("no video meta", "--no-video-meta"):
        yield Row(f"{name}, {what}", FPS, ours(work, f"-n 4000 {option}")["fps"], "bus", bus, 0.85)
    yield from latencies(work, two_taps, limits["p50_us"])
    yield Row(f"{name}, CPU a frame", US, full["cpu_us"], "peer", theirs["cpu_us"], 1 / 5)


def beside_peer(
    name: str, work: Workload, options: str, figure: str, target: float
) -> Iterator[Row]:
    unit = FPS if figure == "fps" else US
    yield Row(name, unit, ours(work, options)[figure], "peer", peer(work, options)[figure], target)


def crops() -> Iterator[Row]:
    for whole in HD, UHD:
        part = Video(whole.format, whole.width, whole.height // 4)
        graph = f"crop(0, {part.height}, {part.width}, {part.height})"
        work = Workload(f"crop to a quarter of {whole.height}p's rows", whole, part, graph)
        bus, fps = bare(whole, whole)["bus_fps"], ours(work, "-n 8000")["fps"]
        yield Row(work.name, FPS, fps, "whole-frame bus", bus, 2.5)
        piped = bare(part, part)["piped_fps"]
        yield Row(f"{work.name}, beside bare graphs", FPS, fps, "bare graphs", piped)


def resident_frames() -> Iterator[Row]:
    rgba = Video("RGBA", 3840, 2160, CUDA)
    work = Workload("2160p to RGBA in CUDA memory", Video("NV12", 3840, 2160, CUDA), rgba)
    fps, theirs = ours(work, "-n 20000")["fps"], meter(work, "cudaconvertscale", "-n 20000")["fps"]
    yield Row(work.name, FPS, fps, "peer", theirs, 2)
    yield Row(f"{work.name}, bandwidth", FPS, fps, "copy", bare(work.input, rgba)["copy_fps"], 0.7)

    npp = figures(output_of("bench-npp"))
    graph = (
        f"scale(640, 640, fit=letterbox, {TWO_TAPS}) | normalize(mean=[0.485, 0.456, 0.406], "
        "std=[0.229, 0.224, 0.225]) | tensor(nchw, float32)"
    )
    work = Workload("tensor", Video("NV12", 1920, 1080, CUDA), f"other/tensors{CUDA}", graph)
    yield Row("1080p to a tensor", FPS, ours(work, "-n 20000")["fps"], "NPP", npp[work.name], 3)
    planar, half = Video("RGBP", 3840, 2160, CUDA), Video("RGBA", 1920, 1080, CUDA)
    for work in (
        Workload("blur", rgba, rgba, "blur(2)"),
        Workload("median", rgba, rgba, "median(1)"),
        Workload("sobel", planar, planar, "sobel"),
        Workload("bicubic", rgba, half, f"scale(method=bicubic, {TWO_TAPS})"),
        Workload("lanczos", rgba, half, f"scale(method=lanczos, {TWO_TAPS})"),
    ):
        fps = ours(work, "-n 5000")["fps"]
        yield Row(f"{work.name} at 2160p", FPS, fps, "NPP", npp[work.name], 1)


def first_frames() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        for state, limit in ("cold", 1000), ("warm", 50):
            first = ours(CONVERT, "-n 10", TFCAP_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
            yield Row(f"first frame, {state} cache", "ms", first["first_ms"], "limit", limit, 1)


def measure(inside: Figures) -> Iterator[Row]:
    yield from large_frames(CONVERT, 1.5, "")
    yield from large_frames(LETTERBOX, 3, f"scale(640, 640, fit=letterbox, {TWO_TAPS})")
    yield from large_frames(DOWNSCALE, 3, f"scale({TWO_TAPS})")
    yield from beside_peer("small", SMALL, "-n 15000", "fps", 3)
    yield from beside_peer("small, 32 streams", SMALL, "-n 1000 -s 32", "fps", 2.5)
    yield from beside_peer("small, latency", SMALL, "-n 500 --lockstep", "p50_us", 1)
    live = "-n 45 -s 16 --rate 30"
    yield from beside_peer("convert, 16 live streams, CPU a frame", CONVERT, live, "cpu_us", 1 / 3)
    yield from crops()
    yield Row("16 unfused stages", FPS, inside["graph_fps"], "launches", inside["plain_fps"], 3)
    yield from resident_frames()
    yield from first_frames()
    yield Row("convert, GPU memory", "MB", inside["used_mb"], "frames", inside["frames_mb"], 1.25)


def main(folder: Path) -> bool:
    printed = output_of("bench-filter")
    if not (device := re.search("^device=(.*)", printed)):
        return False
    rows = []
    for row in measure(figures(printed)):
        rows.append(row)
        print(f"{len(rows):2} {row.measure}: {row.ratio:.2f}", file=sys.stderr)
    listed = report.as_json(device[1], rows)
    print(device[1], report.table(rows), listed, sep="\n\n")
    (folder / "bench.json").write_text(listed + "\n", encoding="utf-8")
    (folder / "bench.svg").write_text(report.chart(device[1], rows), encoding="utf-8")
    return all(row.met for row in rows)


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])))
