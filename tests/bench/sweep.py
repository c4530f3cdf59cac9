"""Times every built-in stage and some chains on each format, beside the copy of their bytes.

Prints the worst rows first, and writes sweep.json and sweep.log to the folder. Fails if a row
does, or if a target is missed by more than the noise. Targets count only for 2160p on a GPU.
"""

import argparse
import json
import math
import re
import subprocess
import sys
import time
from dataclasses import asdict, replace
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

import baseline
import report
import sweep_report
import sweep_targets
from ordinary import HEIGHT, WIDTH
from report import US, Row
from sweep_cases import Case, Sweep
from sweep_graphs import DETECTIONS
from sweep_run import Result, Results, Runner


def size(text: str) -> tuple[int, int]:
    width, height = text.split("x")
    return int(width), int(height)


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--only", default="", metavar="REGEX", help="of names such as 'blur(2), NV12'")
    add("--ordinary", action="store_true", help="only the ordinary graphs, which have targets")
    add("--baseline", type=Path, metavar="FILE", help="the sweep.json of an earlier run")
    add("--size", type=size, default=(WIDTH, HEIGHT), metavar="WIDTHxHEIGHT", help="for trials")
    add("--backend", choices=["cuda", "cpu"], default="cuda")
    add("--milliseconds", type=int, default=30, help="of timing for each row")
    add("--threads", type=int, default=0, help="that compile; by default 1 for every 4 cores")
    add("--cache", type=Path, metavar="FOLDER", help="keeps kernels, so compiles are not judged")
    add("--program", default="bench-sweep", help="its path, unless it is on PATH")
    return parser.parse_args(arguments)


def builtin_stages(program: str) -> list[str]:
    return subprocess.check_output([program, "--stages"], text=True).split()


def chosen_cases(sweep: Sweep, options: argparse.Namespace) -> list[Case]:
    cases = list(sweep.ordinary.values()) if options.ordinary else sweep.cases()
    chosen = {case for case in cases if re.search(options.only, case.name)}
    chosen |= {replace(case, unaligned=False) for case in chosen}
    return [case for case in cases if case in chosen]


def cvcuda_times(titles: list[str]) -> dict[str, float]:
    """Microseconds for the ordinary graphs of these titles, where CV-CUDA is installed."""
    if not titles or not find_spec("cvcuda"):
        return {}
    command = [sys.executable, "-B", str(Path(__file__).with_name("peer_cvcuda.py")), *titles]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    return {title: float(us) for title, us in re.findall(r"(?m)^(.+)\t([\d.]+)$", printed)}


def changes_since(earlier: baseline.Entries, results: Results) -> dict[Case, Row]:
    changes = {}
    for case, got in results.items():
        if (entry := earlier.get(case.name)) and entry["us"]:
            before = Result(entry["us"], entry["noise"], entry["batches"], entry["lone_us"])
            now_us, before_us = sweep_targets.comparable_times(got, before)
            noise = sweep_targets.noise_of(got, before)
            changes[case] = baseline.change(case.name, US, now_us, before_us, noise)
    return changes


def print_changes(sweep: Sweep, changes: dict[Case, Row]) -> None:
    usual = set(sweep.usual_graphs())
    ycbcr = {case: row for case, row in changes.items() if case.is_ycbcr}
    print(baseline.speed_up("Y'CbCr rows", list(ycbcr.values())))
    at_usual_values = [row for case, row in ycbcr.items() if case.graph in usual]
    print(baseline.speed_up("Y'CbCr rows at usual values", at_usual_values))
    print(baseline.slower(list(changes.values())))


def as_json(about: dict[str, object], results: Results, rules: dict[str, list[Row]]) -> str:
    cases = [
        report.without_nan({"name": case.name, "graph": case.graph.text[:200]} | asdict(got))
        for case, got in results.items()
    ]
    rows = [{"rule": rule} | report.fields_of(row) for rule in rules for row in rules[rule]]
    return json.dumps(about | {"cases": cases, "rows": rows}, indent=1) + "\n"


def main(arguments: list[str]) -> bool:
    options, start = parse_options(arguments), time.monotonic()
    earlier = baseline.read(options.baseline, "cases", "name") if options.baseline else {}
    try:
        sweep = Sweep(builtin_stages(options.program), *options.size)
    except (LookupError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    if not (cases := chosen_cases(sweep, options)):
        sys.exit(f"no row matches {options.only}")

    on_gpu = options.backend == "cuda"
    has_targets = on_gpu and options.size == (WIDTH, HEIGHT)
    command = [options.program, f"--backend={options.backend}", f"--threads={options.threads}"]
    command += [f"--milliseconds={options.milliseconds}", f"--input-mib={128 if on_gpu else 1}"]
    lone = {case for row, case in sweep.ordinary.items() if row.lone}
    lone |= {case for case in cases if case.graph in DETECTIONS}
    options.folder.mkdir(parents=True, exist_ok=True)
    with (options.folder / "sweep.log").open("w", encoding="utf-8") as log:
        runner = Runner(command, options.size, lone, log, options.cache)
        results = runner.run(cases)
    if not runner.about:
        return False

    rules = sweep_targets.judge(sweep, results, cold_cache=not options.cache)
    if has_targets:
        theirs = cvcuda_times([row.title for row, case in sweep.ordinary.items() if case in cases])
        rules["beside CV-CUDA"] = list(sweep_targets.beside_cvcuda(sweep, results, theirs))
    print(sweep_report.text(sweep, results, rules), end="\n\n")
    if options.baseline:
        changes = changes_since(earlier, results)
        rules["beside the baseline"] = list(changes.values())
        print_changes(sweep, changes)
    listed = as_json(runner.about | {"size": options.size}, results, rules)
    (options.folder / "sweep.json").write_text(listed, encoding="utf-8")

    copies = [got.copies for got in results.values() if math.isfinite(got.copies)]
    print("{device}, copying {copy_gb_s} GB/s; tfcap {version} in {library}".format(**runner.about))
    print(
        f"{len(results)} rows in {time.monotonic() - start:.0f} s, at "
        f"{geometric_mean(copies or [math.nan]):.1f} times their copies in the geometric mean."
    )
    on_target = all(row.passed for rows in rules.values() for row in rows)
    return not any(got.error for got in results.values()) and (on_target or not has_targets)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
