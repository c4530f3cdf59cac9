"""Compares figures with those of an earlier run, such as of another build of the library."""

import json
import math
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from report import Row, worst_first

SLOWER = 1.05
Entries = dict[str, dict[str, Any]]


def read(path: Path, section: str, key: str) -> Entries:
    """The entries of one list in a run's JSON file, by the value that they have for `key`."""
    return {entry[key]: entry for entry in json.loads(path.read_text(encoding="utf-8"))[section]}


def change(name: str, unit: str, now: float, before: float, noise: float) -> Row:
    """A row that misses its target if `now` is more than 5 % worse than `before`."""
    more_is_better = Row(name, unit, now, "baseline", before).more_is_better
    return Row(name, unit, now, "baseline", before, 1 / SLOWER if more_is_better else SLOWER, noise)


def gain(row: Row) -> float:
    return row.score / SLOWER


def speed_up(what: str, changes: list[Row]) -> str:
    gains = [gain(row) for row in changes if math.isfinite(row.score)]
    if not gains:
        return f"The baseline has none of the {what}."
    return f"Speed-up of {len(gains)} {what}: {geometric_mean(gains):.2f}x in the geometric mean."


def slower(changes: list[Row]) -> str:
    missed = [f"{row.measure} {1 / gain(row):.2f}x" for row in worst_first(changes) if not row.met]
    return f"More than 5 % worse than the baseline: {'; '.join(missed) or 'none'}."
