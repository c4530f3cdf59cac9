"""The benchmark's rows as a table, as JSON and as a chart."""

import json
import math
from dataclasses import asdict, dataclass
from html import escape


@dataclass(frozen=True)
class Row:
    """A figure of tfcap's beside the one that it is judged by. NaN is a measurement that failed."""

    measure: str
    unit: str
    tfcap: float
    against: str
    reference: float
    target: float | None = None  # Without one, the row only informs.

    @property
    def more_is_better(self) -> bool:
        return self.unit == "frames/s"

    @property
    def ratio(self) -> float:
        return self.tfcap / self.reference

    @property
    def score(self) -> float:
        """1 is on target, and 2 is twice as good."""
        target = self.target or 1
        return self.ratio / target if self.more_is_better else target / self.ratio

    @property
    def met(self) -> bool:
        return self.score >= (1 if self.target else 0)


def table(rows: list[Row]) -> str:
    lines = ["| measure | tfcap | against | ratio | target | |", "|---|---|---|---|---|---|"]
    for row in rows:
        verdict = "failed" if math.isnan(row.score) else "met" if row.met else "**missed**"
        goal = f"{'≥' if row.more_is_better else '≤'} {row.target:.3g}" if row.target else ""
        lines.append(
            f"| {row.measure} | {row.tfcap:,.0f} {row.unit} | {row.against} {row.reference:,.0f} "
            f"| {row.ratio:.2f} | {goal} | {verdict if goal or not row.met else ''} |"
        )
    return "\n".join(lines)


def as_json(device: str, rows: list[Row]) -> str:
    def fields(row: Row) -> dict[str, object]:
        given = asdict(row) | {"ratio": row.ratio, "met": row.met}
        return {
            name: None if isinstance(value, float) and math.isnan(value) else value
            for name, value in given.items()
        }

    return json.dumps({"device": device, "rows": [fields(row) for row in rows]})


def chart(device: str, rows: list[Row]) -> str:
    """A bar from the target to each row's score, on a scale of doublings."""
    rows = [row for row in rows if row.target]
    width, middle, doubling, reach, top, pitch = 760, 550, 60, 3, 50, 18
    height = top + pitch * len(rows) + 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="20">{escape(device)}: bars to the right beat their target</text>',
    ]
    for step in range(-reach, reach + 1):
        x = middle + step * doubling
        name = "target" if step == 0 else f"{2**step}x" if step > 0 else f"1/{2**-step}"
        parts.append(f'<path d="M{x} {top - 6}V{height - 10}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{top - 10}" text-anchor="middle">{name}</text>')
    for number, row in enumerate(rows):
        y = top + pitch * number
        parts.append(f'<text x="10" y="{y + 10}">{escape(row.measure)}</text>')
        if row.score > 0:
            length = doubling * max(-reach, min(reach, math.log2(row.score)))
            color = "#2a7ab0" if row.met else "#d9662b"
            parts.append(f'<path d="M{middle} {y}h{length:.1f}v12H{middle}z" fill="{color}"/>')
    return "\n".join([*parts, "</svg>\n"])
