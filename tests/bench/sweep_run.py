"""Hands cases to bench-sweep, and collects its figures."""

import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TextIO

from graph_files import with_files
from sweep_cases import Case


@dataclass(frozen=True)
class Result:
    """The figures that sweep_time.h describes. What was not measured is NaN."""

    us: float = math.nan
    noise: float = 0
    batches: int = 0
    lone_us: float = math.nan
    copy_us: float = math.nan
    kernels: int = 0
    mib: float = math.nan
    make_s: float = math.nan
    make_cpu_s: float = math.nan  # Of the thread that made the filter.
    error: str = ""

    @property
    def copies(self) -> float:
        """How many times as long as the copy of its bytes a frame takes."""
        return self.us / self.copy_us


Results = dict[Case, Result]


@dataclass
class Runner:
    command: list[str]  # bench-sweep and its options.
    size: tuple[int, int]
    lone: set[Case]  # These are judged by a lone frame.
    log: TextIO  # Gets each line at once, so that a run that is cut short leaves its figures.
    cache: Path | None = None  # By default an empty one.
    about: dict[str, Any] = field(default_factory=dict)  # The device and the library.

    def run(self, cases: list[Case]) -> Results:
        """If a case ends the process, as a kernel's fault does, a new one takes the rest."""
        results = dict.fromkeys(cases, Result())
        with tempfile.TemporaryDirectory() as folder:
            while cases:
                cases = self.run_process(cases, Path(folder), results)
        return results

    def line(self, case: Case, folder: Path) -> str:
        mode = "lone" if case in self.lone else "time" if case.timed else "make"
        graph = with_files(case.graph.text, folder, *self.size)
        size = [side >> case.halved for side in self.size]
        fields = mode, graph, case.format, *size, case.graph.output, int(case.unaligned)
        return "\t".join(map(str, (*fields, case.graph.array, case.stream))) + "\n"

    def run_process(self, cases: list[Case], folder: Path, results: Results) -> list[Case]:
        """Fills in `results`, and gives the cases that are still to be run."""
        rows = folder / "rows"
        rows.write_text("".join(self.line(case, folder) for case in cases), encoding="utf-8")
        # NVRTC has a cache of its own, which would shorten the compiles.
        caches = {"TFCAP_CACHE_DIR": str(self.cache or folder / "cache"), "CUDA_CACHE_DISABLE": "1"}
        compiled = False
        with (
            rows.open() as stdin,
            subprocess.Popen(
                self.command, stdin=stdin, stdout=subprocess.PIPE, env=os.environ | caches
            ) as process,
        ):
            for line in process.stdout or ():
                printed = json.loads(line.decode(errors="replace"))
                if "row" in printed:
                    case = cases[printed.pop("row")]
                    print(case.name, printed, file=self.log, flush=True)
                    # A second process finds the kernels in the cache, so its times do not count.
                    if "make_s" not in printed or math.isnan(results[case].make_s):
                        results[case] = replace(results[case], **printed)
                elif "compiled" in printed:
                    compiled = True
                else:
                    self.about = printed

        left = [case for case in cases if not is_done(case, results[case])]
        if compiled and process.returncode == 3:  # It has named the case that lost the device.
            return left
        blamed = left[:1] if compiled else left
        for case in blamed:
            error = f"bench-sweep ended with status {process.returncode}"
            results[case] = replace(results[case], error=error)
        return left[len(blamed) :]


def is_done(case: Case, result: Result) -> bool:
    return bool(result.error) or not math.isnan(result.us if case.timed else result.make_s)
