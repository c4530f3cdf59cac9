"""Which graph runs on which format, for the stages that the library says it has."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import sweep_graphs
from ordinary import ORDINARY, OTHER_LAYOUTS, YCBCR, Ordinary
from sweep_graphs import Graph

FORMATS = ["NV12", "P010_10LE", "RGBA"]
COMPILED_ONLY = "v210"


@dataclass(frozen=True)
class Case:
    graph: Graph
    format: str
    unaligned: bool = False
    stream: str = ""  # What else the input is, as bench-sweep reads it.
    halved: bool = False  # Its input has half the width and height.

    @property
    def name(self) -> str:
        """This also finds the case in the results of another run."""
        notes = self.format[:4], "unaligned" * self.unaligned, self.stream, "half" * self.halved
        return ", ".join([self.graph.title, *filter(None, notes)])

    @property
    def timed(self) -> bool:
        return self.format != COMPILED_ONLY

    @property
    def is_ycbcr(self) -> bool:
        return bool({self.format, self.graph.output} & YCBCR)


# Stages that do nothing unless the stream is of some kind, with their graphs.
STREAM_STAGES = {
    "deinterlace": ("interlaced", ["deinterlace", "deinterlace(bob)", "deinterlace | sharpen(1)"]),
    "orient": ("turned", ["orient"]),
    "tonemap": ("hdr10", ["tonemap"]),
}
PLAIN_COPY = Case(Graph("", "copy"), "NV12")
SUBTITLED_COPY = replace(PLAIN_COPY, stream="subtitled")


class Sweep:
    """All the cases for frames of one size, by the purpose that they serve."""

    def __init__(self, stages: list[str], width: int, height: int) -> None:
        known = sweep_graphs.stage_graphs(width, height)
        elsewhere = sweep_graphs.UNMEASURED.keys() | STREAM_STAGES.keys()
        missing = [s for s in stages if not known.get(s) and s not in elsewhere]
        if missing:
            raise LookupError(f"sweep_graphs.py has no graphs for: {', '.join(missing)}")

        def case_of(row: Ordinary) -> Case:
            boxes = sweep_graphs.regions(row.regions, 200, width, height)
            name = row.name if row.graph else ""
            return Case(Graph(row.text, name, row.output, boxes), row.input)

        self.ordinary = {row: case_of(row) for row in ORDINARY}
        self.stages = {
            stage: [Graph(each) if isinstance(each, str) else each for each in known[stage]]
            for stage in stages
            if stage in known
        }
        self.chains = sweep_graphs.chains(width, height)
        self.shrinking = sweep_graphs.shrinking_graphs(width, height)
        layout_graphs = ["invert", "blur(2)", f"scale({width // 2}, {height // 2})"]
        self.layouts = [Case(Graph(text), each) for text in layout_graphs for each in OTHER_LAYOUTS]
        self.streams = [
            Case(Graph(text), format, stream=stream)
            for stage, (stream, texts) in STREAM_STAGES.items()
            for text in texts
            for format in FORMATS
            if stage in stages
        ]
        to_sdr = Graph(f"scale({width // 2}, {height // 2})", "scale to half", "NV12")
        # In microseconds for each frame that goes out.
        self.stream_targets = {
            Case(to_sdr, "P010_10LE", stream="hdr10"): 100,
            Case(to_sdr, "P010_10LE", stream="hlg"): 100,
            Case(Graph("deinterlace"), "NV12", stream="interlaced", halved=True): 25,
        }
        self.suppression = Case(sweep_graphs.SUPPRESSION, "NV12")
        self.crops = Case(sweep_graphs.many_crops(width, height), "NV12", halved=True)
        self.unaligned = [
            Case(graph, format, unaligned=True)
            for graph in sweep_graphs.unaligned_graphs(width, height)
            for format in FORMATS
        ]

    def usual_graphs(self) -> list[Graph]:
        ordinary = [case.graph for row, case in self.ordinary.items() if not row.lone]
        firsts = [graphs[0] for graphs in self.stages.values()]
        return list(dict.fromkeys(ordinary + firsts + self.chains))

    def graphs(self) -> list[Graph]:
        """Those that run on each of FORMATS."""
        of_stages = [graph for graphs in self.stages.values() for graph in graphs]
        return list(dict.fromkeys(self.usual_graphs() + of_stages))

    def cases_of_stage(self, stage: str) -> list[Case]:
        formats = [*FORMATS, COMPILED_ONLY]
        return [Case(graph, format) for graph in self.stages[stage] for format in formats]

    def cases(self) -> list[Case]:
        """The ordinary graphs come first, so that they find no kernels in the cache."""

        def with_repeats() -> Iterator[Case]:
            yield from self.ordinary.values()
            yield from (Case(graph, format) for graph in self.graphs() for format in FORMATS)
            for stage in self.stages:
                yield from self.cases_of_stage(stage)
            yield from (*self.streams, *self.stream_targets, PLAIN_COPY, SUBTITLED_COPY)
            if "crops" in self.stages:
                yield self.crops
            for case in self.layouts:
                yield from (replace(case, format="RGBA"), case)
            for graphs in zip(*self.shrinking.values(), strict=True):
                yield from (Case(graph, "NV12") for graph in graphs)
            for case in self.unaligned:
                yield from (replace(case, unaligned=False), case)

        return list(dict.fromkeys(with_repeats()))
