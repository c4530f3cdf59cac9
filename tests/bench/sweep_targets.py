"""The rules that the sweep's figures are judged by. Each gives rows with a target."""

from collections.abc import Iterator
from dataclasses import replace

from report import NOISE, US, Row, worst_first
from sweep_cases import PLAIN_COPY, SUBTITLED_COPY, Case, Sweep
from sweep_graphs import Graph
from sweep_run import Result, Results


def noise_of(*results: Result) -> float:
    return max(NOISE, *(result.noise for result in results))


def ordinary_times(sweep: Sweep, results: Results) -> Iterator[Row]:
    for row, case in sweep.ordinary.items():
        if got := results.get(case):
            us, name = (got.lone_us, f"{row.title}, lone") if row.lone else (got.us, row.title)
            yield Row(name, US, us, "limit", row.target_us, 1, noise_of(got))


def beside_cvcuda(sweep: Sweep, results: Results, theirs: dict[str, float]) -> Iterator[Row]:
    for row, case in sweep.ordinary.items():
        if row.title in theirs and (got := results.get(case)):
            yield Row(row.title, US, got.us, "CV-CUDA", theirs[row.title], 1, noise_of(got))


def at_most_twice(results: Results, case: Case, other: Case, against: str) -> Iterator[Row]:
    if (got := results.get(case)) and (base := results.get(other)):
        us, base_us = comparable_times(got, base)
        yield Row(case.name, US, us, against, base_us, 2, noise_of(got, base))


def comparable_times(a: Result, b: Result) -> tuple[float, float]:
    """Frames in flight overlap, so a case that only ran lone frames is compared with lone ones."""
    return (a.us, b.us) if a.batches and b.batches else (a.lone_us, b.lone_us)


def nv12_beside_rgba(sweep: Sweep, results: Results) -> Iterator[Row]:
    for graph in sweep.graphs():
        yield from at_most_twice(results, Case(graph, "NV12"), Case(graph, "RGBA"), "RGBA")


def unaligned_beside_aligned(sweep: Sweep, results: Results) -> Iterator[Row]:
    for case in sweep.unaligned:
        yield from at_most_twice(results, case, replace(case, unaligned=False), "aligned")


def layouts_beside_rgba(sweep: Sweep, results: Results) -> Iterator[Row]:
    for case in sweep.layouts:
        yield from at_most_twice(results, case, replace(case, format="RGBA"), "RGBA")


def streams(sweep: Sweep, results: Results) -> Iterator[Row]:
    for case, target_us in sweep.stream_targets.items():
        if got := results.get(case):
            yield Row(case.name, US, got.us, "limit", target_us, 1, noise_of(got))
    if (got := results.get(SUBTITLED_COPY)) and (base := results.get(PLAIN_COPY)):
        yield Row(SUBTITLED_COPY.name, US, got.us, "copy", base.us, 1.2, noise_of(got, base))
    for case in sweep.streams:
        if case.format == "NV12":
            yield from at_most_twice(results, case, replace(case, format="RGBA"), "RGBA")


def boxes(sweep: Sweep, results: Results) -> Iterator[Row]:
    """NMS keeps few multiprocessors busy, so frames in flight would hide its time."""
    if got := results.get(sweep.suppression):
        yield Row(sweep.suppression.name, US, got.lone_us, "limit", 60, 1, noise_of(got))
    if got := results.get(sweep.crops):
        yield Row(sweep.crops.name, US, got.us, "limit", 40, 1, noise_of(got))


def shrinking(sweep: Sweep, results: Results) -> Iterator[Row]:
    for graphs in sweep.shrinking.values():
        for case in (Case(graph, "NV12") for graph in graphs):
            if got := results.get(case):
                yield Row(case.name, US, got.us, "limit", 100, 1, noise_of(got))


def stage_times(sweep: Sweep, results: Results) -> Iterator[Row]:
    for stage in sweep.stages:
        yield from worst_first(
            [
                Row(case.name, US, max(got.us, got.lone_us), "limit", 25_000, 1, noise_of(got))
                for case in sweep.cases_of_stage(stage)
                if case.timed and (got := results.get(case))
            ]
        )[:1]


def compile_times(results: Results, cases: list[Case], seconds: float) -> list[Row]:
    return [
        Row(case.name, "ms", 1000 * results[case].make_s, "limit", 1000 * seconds, 1)
        for case in cases
        if case in results
    ]


def stage_compiles(sweep: Sweep, results: Results) -> Iterator[Row]:
    """Of the cases that share a kernel only the first compiles it, so the slowest one counts."""
    shrunk = [Case(graph, "NV12") for graphs in sweep.shrinking.values() for graph in graphs]
    for stage in sweep.stages:
        cases = sweep.cases_of_stage(stage) + (shrunk if stage == "scale" else [])
        yield from worst_first(compile_times(results, cases, 2))[:1]


def blur_memory(results: Results) -> Iterator[Row]:
    case = Case(Graph("blur(2)"), "NV12")
    if got := results.get(case):
        yield Row(case.name, "MiB", got.mib, "limit", 64, 1, noise=0)


def judge(sweep: Sweep, results: Results, cold_cache: bool) -> dict[str, list[Row]]:
    """The rows of each rule."""
    rules = {
        "ordinary graphs": list(ordinary_times(sweep, results)),
        "NV12 within twice RGBA": list(nv12_beside_rgba(sweep, results)),
        "other layouts within twice RGBA": list(layouts_beside_rgba(sweep, results)),
        "unaligned within twice aligned": list(unaligned_beside_aligned(sweep, results)),
        "HDR, fields and subtitles": list(streams(sweep, results)),
        "NMS and crops": list(boxes(sweep, results)),
        "scaling down in 100 µs": list(shrinking(sweep, results)),
        "each stage in 25 ms": list(stage_times(sweep, results)),
        "device memory": list(blur_memory(results)),
    }
    if cold_cache:
        ordinary = list(sweep.ordinary.values())
        rules["each stage compiles in 2 s"] = list(stage_compiles(sweep, results))
        rules["ordinary graphs compile in 3 s"] = compile_times(results, ordinary, 3)
    return rules
