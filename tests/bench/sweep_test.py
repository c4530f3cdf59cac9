"""sweep_test.py BENCH_SWEEP: checks the sweep on the CPU device. It asserts no timing."""

import io
import json
import math
import re
import sys
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

import baseline
import sweep
from report import FPS, US, Row
from sweep_cases import STREAM_STAGES, Case, Sweep
from sweep_graphs import UNMEASURED, Graph
from sweep_run import Runner

PROGRAM = sys.argv.pop(1)
SIZE = 96, 54


class SweepTest(unittest.TestCase):
    def test_every_stage_has_rows(self) -> None:
        stages = sweep.builtin_stages(PROGRAM)
        self.assertIn("blur", stages)
        planned = Sweep(stages, *SIZE)
        for stage in set(stages) - set(UNMEASURED) - set(STREAM_STAGES):
            for graph in planned.stages[stage]:
                self.assertRegex(graph.text, rf"\b{stage}\b")
        names = [case.name for case in planned.cases()]
        self.assertEqual([name for name in names if names.count(name) > 1], [])

    def test_a_stage_without_rows_is_named(self) -> None:
        with self.assertRaisesRegex(LookupError, "brand_new"):
            Sweep(["blur", "brand_new"], *SIZE)

    def test_rows_run_and_are_compared(self) -> None:
        names = ["invert, P010", "invert, P010, unaligned", "regions, 8, NV12", "gray, v210"]
        names[:0] = ["copy, NV12, subtitled", "deinterlace, NV12, interlaced, half"]
        only = "|".join(f"^{re.escape(name)}$" for name in names)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "sweep.json")
            options = [folder, "--program", PROGRAM, "--backend=cpu", "--size=96x54"]
            options += ["--milliseconds=1", "--only", only, "--cache", f"{folder}/cache"]
            self.assertTrue(sweep.main(options))
            self.assertTrue(sweep.main([*options, "--baseline", str(path)]))
            written = json.loads(path.read_text(encoding="utf-8"))
        self.assertCountEqual([case["name"] for case in written["cases"]], names)
        compared = [row["measure"] for row in written["rows"] if row["against"] == "baseline"]
        self.assertCountEqual(compared, names[:-1])

    def test_a_failed_row_leaves_the_others(self) -> None:
        bad, good = Case(Graph("no_such_stage"), "RGBA"), Case(Graph("invert"), "RGBA")
        command = [PROGRAM, "--backend=cpu", "--input-mib=1", "--milliseconds=1"]
        results = Runner(command, SIZE, {good}, io.StringIO()).run([bad, good])
        self.assertIn("no_such_stage", results[bad].error)
        self.assertGreater(results[good].us, 0)

    def test_only_a_miss_beyond_the_noise_fails(self) -> None:
        for unit, near, far in (US, 109, 111), (FPS, 91, 89):
            row = Row("row", unit, near, "limit", 100, 1)
            self.assertEqual((row.met, row.passed), (False, True))
            self.assertFalse(replace(row, noise=0).passed)
            self.assertFalse(replace(row, tfcap=far).passed)
            self.assertFalse(replace(row, tfcap=math.nan).passed)

    def test_the_baseline_names_slower_rows(self) -> None:
        changes = [
            baseline.change("a little", US, 104, 100, 0.1),
            baseline.change("longer", US, 200, 100, 0.1),
            baseline.change("fewer", FPS, 80, 100, 0.1),
        ]
        self.assertRegex(baseline.slower(changes), r": longer 2.00x; fewer 1.25x\.$")


if __name__ == "__main__":
    unittest.main(buffer=True)
