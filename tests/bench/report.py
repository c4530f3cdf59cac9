"""The benchmark's rows as a table, as JSON and as a chart."""

import json
import math
from dataclasses import asdict, dataclass
from html import escape

FPS, US = "frames/s", "µs"
NOISE = 0.1  # Runs on one machine differ by up to this share.


@dataclass(frozen=True)
class Row:
    """A figure of tfcap's beside the one that it is judged by. NaN is a measurement that failed."""

    measure: str
    unit: str
    tfcap: float
    against: str
    reference: float
    target: float | None = None  # Without one, the row only informs.
    noise: float = NOISE  # A miss by up to this share of the target does not fail the run.

    @property
    def more_is_better(self) -> bool:
        return self.unit == FPS

    @property
    def ratio(self) -> float:
        return self.tfcap / self.reference

    @property
    def score(self) -> float:
        """1 is on target, and 2 is twice as good."""
        target = self.target or 1
        if self.more_is_better:
            return self.ratio / target
        return target / self.ratio if self.ratio else math.inf

    @property
    def met(self) -> bool:
        return self.score >= (1 if self.target else 0)

    @property
    def passed(self) -> bool:
        """It met its target, or missed it by no more than the noise."""
        least = 1 - self.noise if self.more_is_better else 1 / (1 + self.noise)
        return self.met or self.score >= least

    @property
    def verdict(self) -> str:
        if math.isnan(self.score):
            return "failed"
        return "met" if self.met else "missed within the noise" if self.passed else "**missed**"


def worst_first(rows: list[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: -math.inf if math.isnan(row.score) else row.score)


def table(rows: list[Row]) -> str:
    lines = ["| measure | tfcap | against | ratio | target | |", "|---|---|---|---|---|---|"]
    for row in rows:
        goal = f"{'≥' if row.more_is_better else '≤'} {row.target:.3g}" if row.target else ""
        lines.append(
            f"| {row.measure} | {row.tfcap:,.0f} {row.unit} | {row.against} {row.reference:,.0f} "
            f"| {row.ratio:.2f} | {goal} | {row.verdict if goal or not row.met else ''} |"
        )
    return "\n".join(lines)


def without_nan(fields: dict[str, object]) -> dict[str, object]:
    """JSON has no NaN, so that becomes null."""
    return {
        name: None if isinstance(value, float) and math.isnan(value) else value
        for name, value in fields.items()
    }


def fields_of(row: Row) -> dict[str, object]:
    return without_nan(asdict(row) | {"ratio": row.ratio, "met": row.met, "passed": row.passed})


def as_json(device: str, rows: list[Row]) -> str:
    return json.dumps({"device": device, "rows": [fields_of(row) for row in rows]})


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
