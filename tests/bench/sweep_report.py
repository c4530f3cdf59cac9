"""The sweep's figures as text that fits in a terminal, with the worst rows first."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from report import Row, worst_first
from sweep_cases import FORMATS, Case, Sweep
from sweep_graphs import SHRUNK_SIZES
from sweep_run import Result, Results

NAME_WIDTH = 32
MISSES_SHOWN = 4
SHOWN_WHOLE = "ordinary graphs", "HDR, fields and subtitles", "beside CV-CUDA"


def short(number: float) -> str:
    """At most five characters, for a figure of up to ten million."""
    if math.isnan(number):
        return "fail"
    if number >= 99_999:
        return f"{number / 1000:.0f}k"
    return f"{number:.1f}" if number < 9.95 else f"{number:.0f}"


def line(name: str, cells: list[str], width: int, name_width: int = NAME_WIDTH) -> str:
    return name[:name_width].ljust(name_width) + "".join(f" {cell:>{width}}" for cell in cells)


def stages_and_chains(sweep: Sweep, results: Results) -> Iterator[str]:
    def cell(got: Result | None) -> str:
        return "" if not got else "fail" if got.error else f"{short(got.us)}/{short(got.copies)}"

    def worst(cells: list[Result | None]) -> float:
        return max(math.inf if got.error else got.copies for got in cells if got)

    rows = {g.title: [results.get(Case(g, format)) for format in FORMATS] for g in sweep.graphs()}
    titles = sorted((t for t in rows if any(rows[t])), key=lambda title: -worst(rows[title]))
    if titles:
        yield line("µs / times its copy", [format[:4] for format in FORMATS], 9)
    for title in titles:
        yield line(title, [cell(got) for got in rows[title]], 9)


def shrinking(sweep: Sweep, results: Results) -> Iterator[str]:
    def worst(cells: list[Result | None]) -> float:
        return max(math.inf if got.error else got.us for got in cells if got)

    rows = {
        way: [results.get(Case(graph, "NV12")) for graph in graphs]
        for way, graphs in sweep.shrinking.items()
    }
    ways = sorted((way for way in rows if any(rows[way])), key=lambda way: -worst(rows[way]))
    if ways:
        yield line("µs, NV12 to a width", [str(width) for width, _ in SHRUNK_SIZES], 5, 20)
    for way in ways:
        yield line(way, [short(got.us) if got else "" for got in rows[way]], 5, 20)


def unaligned(sweep: Sweep, results: Results) -> Iterator[str]:
    rows = defaultdict(list)
    for case in sweep.unaligned:
        got, aligned = results.get(case), results.get(replace(case, unaligned=False))
        cell = f"{short(got.us)}/{short(got.us / aligned.us)}" if got and aligned else ""
        rows[case.graph.title].append(cell)
    titles = [title for title in rows if any(rows[title])]
    if titles:
        yield line("unaligned µs / times aligned", [format[:4] for format in FORMATS], 9)
    for title in titles:
        yield line(title, rows[title], 9)


def verdicts(rule: str, rows: list[Row], all_rows: bool) -> Iterator[str]:
    """A rule's count and its worst misses, or else its closest row."""
    rows = worst_first(rows)
    missed = [row for row in rows if not row.met]
    yield f"{rule}: {len(rows) - len(missed)} of {len(rows)} met"
    for row in rows if all_rows else missed[:MISSES_SHOWN] or rows[:1]:
        figures = f"{short(row.tfcap)} {row.unit}, {row.against} {short(row.reference)}"
        yield f" {row.measure}: {figures}" + ("" if row.met else f" {row.verdict.strip('*')}")


def errors(results: Results) -> Iterator[str]:
    names = defaultdict(list)
    for case, got in results.items():
        if got.error:
            names[got.error[:200]].append(case.name)
    for error, cases in names.items():
        others = f" and {len(cases) - 1} more" if len(cases) > 1 else ""
        yield f"failed: {cases[0]}{others}: {error}"


def text(sweep: Sweep, results: Results, rules: dict[str, list[Row]]) -> str:
    judged = [
        each
        for rule, rows in rules.items()
        if rows
        for each in verdicts(rule, rows, all_rows=rule in SHOWN_WHOLE)
    ]
    tables = (part(sweep, results) for part in (stages_and_chains, shrinking, unaligned))
    blocks = ("\n".join(lines) for lines in (*tables, judged, errors(results)))
    return "\n\n".join(block for block in blocks if block)
