"""The rows of video.py for many streams in one launch, and for several outputs of one."""

from collections.abc import Iterator
from dataclasses import replace

from metering import (
    CUDA,
    HD,
    PEER,
    TWO_TAPS,
    UHD,
    Figures,
    Video,
    Workload,
    figures,
    meter,
    ours,
    output_of,
)
from report import FPS, US, Row

RATE = 1000  # gstmeter's sources count milliseconds.
CAMERA = replace(HD, memory=CUDA, rate=RATE)
TENSORS = f"other/tensors{CUDA}"
NEAR_AGGREGATOR = 0.8


def bare_aggregator(streams: int) -> Figures:
    """Times a GstAggregator that only takes one buffer from each pad."""
    tiny = Video("NV12", 16, 16, rate=RATE)
    return meter(Workload("", tiny, tiny), "metermix name=m", f"-n 5000 -s {streams} --mix")


def mixed(work: Workload, streams: int, against: str, peer: float, lead: float) -> Iterator[Row]:
    """If a bare aggregator is too slow for the target, the element only has to come near it."""
    element = f'tfcapmix name=m backend=cuda graph="{work.graph}"'
    made, bare = (
        meter(work, element, f"-n 3000 -s {streams} --mix"),
        bare_aggregator(streams)["fps"],
    )
    direct = figures(output_of("bench-batch", work.graph, streams, HD.width, HD.height, 3000))
    is_paced = NEAR_AGGREGATOR * bare < lead * peer
    yield Row(work.name, FPS, made["fps"], against, peer, None if is_paced else lead)
    yield Row(f"{work.name}, through filter.h", FPS, direct["fps"], against, peer, lead)
    near = NEAR_AGGREGATOR if is_paced else None
    yield Row(f"{work.name}, beside an aggregator", FPS, made["fps"], "aggregator", bare, near)


def wall() -> Iterator[Row]:
    columns, width, height = 4, UHD.width // 4, UHD.height // 4
    whole = Workload("", CAMERA, replace(UHD, memory=CUDA, rate=RATE))
    pads = " ".join(
        f"sink_{i}::xpos={i % columns * width} sink_{i}::ypos={i // columns * height} "
        f"sink_{i}::width={width} sink_{i}::height={height}"
        for i in range(columns**2)
    )
    peer = meter(whole, f"cudacompositor name=m {pads}", "-n 1500 -s 16 --mix")["fps"]
    for name, taps, lead in ("wall", TWO_TAPS, 4), ("wall with antialias", "antialias=true", 2):
        graph = f"scale({width}, {height}, {taps}) | grid({columns})"
        yield from mixed(replace(whole, name=name, graph=graph), 16, "cudacompositor", peer, lead)


def tensor_batch() -> Iterator[Row]:
    streams, graph = 32, f"scale(640, 640, fit=letterbox, {TWO_TAPS}) | tensor"
    work = Workload(f"tensor of {streams} streams", CAMERA, TENSORS, graph)
    apart, against = ours(work, f"-n 1500 -s {streams}"), f"{streams} elements"
    yield from mixed(work, streams, against, apart["fps"] / streams, 1.5)
    element = f'tfcapmix name=m backend=cuda graph="{graph}"'
    used = meter(work, element, f"-n 1500 -s {streams} --mix")["cpu_us"]
    yield Row(f"{work.name}, CPU", US, used, against, apart["cpu_us"] * streams, 1 / 4)
    bare = bare_aggregator(streams)["cpu_us"]
    yield Row(f"{work.name}, CPU beside an aggregator", US, used, "aggregator", bare)


def ladder() -> Iterator[Row]:
    high, middle, low = (Video("NV12", *size) for size in ((1280, 720), (854, 480), (640, 360)))
    work = Workload("ladder of three sizes", HD, high)
    element = (
        'tfcap name=t backend=cuda graph="output middle = scale; output low = scale; scale" '
        f"t.output_middle ! queue ! {middle} ! metersink "
        f"t.output_low ! queue ! {low} ! metersink t.src ! queue"
    )
    chains = (
        f"tee name=t t. ! queue ! {PEER} ! {middle} ! metersink "
        f"t. ! queue ! {PEER} ! {low} ! metersink t. ! queue ! {PEER}"
    )
    fps, peer = meter(work, element, "-n 4000")["fps"], meter(work, chains, "-n 1500")["fps"]
    yield Row(work.name, FPS, fps, "three chains", peer, 3)
