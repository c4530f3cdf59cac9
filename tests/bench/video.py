"""Measures tfcap, its peers and the physical limits side by side.

Prints JSON and a table, and writes bench.json and bench.svg to the folder. Fails if a target is
missed by more than the noise.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import baseline
import mixing
import models
import report
from graph_files import with_files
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
from ordinary import ORDINARY, YCBCR, Ordinary
from report import FPS, US, Row

CONVERT = Workload("convert", HD, Video("RGBA", 1920, 1080))
LETTERBOX = Workload("letterbox", HD, Video("RGB", 640, 640), "scale(640, 640, fit=letterbox)")
DOWNSCALE = Workload("downscale", UHD, HD)
SMALL = Workload("small", Video("NV12", 640, 360), Video("RGBA", 320, 180), f"scale({TWO_TAPS})")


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
    full, theirs = ours(work, "-n 4000"), peer(work, "-n 1500")
    # A pipeline copies both ways at once, and many hosts then stay below the bus's one-way speed.
    both = limits["both_fps"]
    yield Row(name, FPS, full["fps"], "both copies", both, 0.95)
    yield Row(f"{name}, beside the peer", FPS, full["fps"], "peer", theirs["fps"], lead)
    yield Row(f"{name}, beside the bus", FPS, full["fps"], "bus", limits["bus_fps"])
    yield Row(f"{name}, beside bare graphs", FPS, full["fps"], "bare graphs", limits["piped_fps"])
    for what, option in ("source's own pool", "--own-memory"), ("no video meta", "--no-video-meta"):
        fps = ours(work, f"-n 4000 {option}")["fps"]
        yield Row(f"{name}, {what}", FPS, fps, "both copies", both, 0.95)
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


def ordinary_graph(row: Ordinary) -> Iterator[Row]:
    source = Video(row.input, UHD.width, UHD.height, CUDA)
    made = Video(row.output or row.input, *row.output_size, CUDA)
    with tempfile.TemporaryDirectory() as folder:
        graph = with_files(row.text, Path(folder), source.width, source.height)
        fps = ours(Workload(row.title, source, made, graph), "-n 2000")["fps"]
    yield Row(row.title, US, 1e6 / fps, "limit", row.target_us, 1)


def first_frames() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        for state, limit in ("cold", 1000), ("warm", 50):
            first = ours(CONVERT, "-n 10", TFCAP_CACHE_DIR=cache, CUDA_CACHE_DISABLE="1")
            yield Row(f"first frame, {state} cache", "ms", first["first_ms"], "limit", limit, 1)


def inside_filter(inside: Figures) -> Iterator[Row]:
    yield Row("16 unfused stages", FPS, inside["graph_fps"], "launches", inside["plain_fps"], 3)
    used, frames = inside["used_mb"], inside["frames_mb"]
    yield Row("convert, GPU memory", "MB", used, "frames", frames, 1.25, noise=0)


def small_frames() -> Iterator[Row]:
    yield from beside_peer("small", SMALL, "-n 15000", "fps", 3)
    yield from beside_peer("small, 32 streams", SMALL, "-n 1000 -s 32", "fps", 2.5)
    yield from beside_peer("small, latency", SMALL, "-n 500 --lockstep", "p50_us", 1)


def live_streams() -> Iterator[Row]:
    live = "-n 45 -s 16 --rate 30"
    return beside_peer("convert, 16 live streams, CPU a frame", CONVERT, live, "cpu_us", 1 / 3)


def parts(inside: Figures) -> dict[str, Callable[[], Iterable[Row]]]:
    """The measurements, by the names that --only chooses from."""
    letterbox = f"scale(640, 640, fit=letterbox, {TWO_TAPS})"
    return {
        "convert": partial(large_frames, CONVERT, 1.5, ""),
        "letterbox": partial(large_frames, LETTERBOX, 3, letterbox),
        "downscale": partial(large_frames, DOWNSCALE, 3, f"scale({TWO_TAPS})"),
        "small": small_frames,
        "live": live_streams,
        "crops": crops,
        "resident": resident_frames,
        # gstmeter attaches no regions and cannot time a lone frame, so only the sweep has those.
        **{
            f"ordinary {row.title}": partial(ordinary_graph, row)
            for row in ORDINARY
            if not row.regions and not row.lone
        },
        "wall": mixing.wall,
        "batch": mixing.tensor_batch,
        "ladder": mixing.ladder,
        "model": models.classifier,
        "first": first_frames,
        "filter": partial(inside_filter, inside),
    }


def beside_baseline(rows: list[Row], earlier: baseline.Entries) -> list[Row]:
    """Prints the comparison, and gives a row for each figure that has a target and is in both."""
    changes = [
        baseline.change(row.measure, row.unit, row.tfcap, before["tfcap"], row.noise)
        for row in rows
        if row.target and (before := earlier.get(row.measure)) and before["tfcap"]
    ]
    ycbcr = {row.title for row in ORDINARY if {row.input, row.output} & YCBCR}
    chosen = [row for row in changes if row.measure in ycbcr]
    print("", baseline.speed_up("ordinary Y'CbCr graphs", chosen), sep="\n")
    print(baseline.slower(changes))
    return changes


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    names = ", ".join(dict.fromkeys(name.split()[0] for name in parts({})))
    parser.add_argument("--only", default="", metavar="REGEX", help=f"of the parts: {names}")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="an earlier bench.json")
    options = parser.parse_args()
    earlier = baseline.read(options.baseline, "rows", "measure") if options.baseline else None
    chosen = [name for name in parts({}) if re.search(options.only, name)]
    if not chosen:
        parser.error(f"no part matches {options.only}")
    options.folder.mkdir(parents=True, exist_ok=True)

    printed = output_of("bench-filter")
    if not (device := re.search("^device=(.*)", printed)):
        return False
    rows = []
    for name in chosen:
        for row in parts(figures(printed))[name]():
            rows.append(row)
            print(f"{len(rows):2} {row.measure}: {row.ratio:.2f}", file=sys.stderr)
    listed = report.as_json(device[1], rows)
    print(listed, device[1], report.table(rows), sep="\n\n")
    (options.folder / "bench.json").write_text(listed + "\n", encoding="utf-8")
    (options.folder / "bench.svg").write_text(report.chart(device[1], rows), encoding="utf-8")
    changes = beside_baseline(rows, earlier) if earlier else []
    return all(row.passed for row in rows + changes)


if __name__ == "__main__":
    sys.exit(not main())
