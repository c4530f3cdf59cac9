"""check.py [--add] LIBRARY DESCRIBE COMPILER...: holds the public interface against released.txt.

A line of that file may never go away or change, except that a range may widen and a struct grow.
 `--add` appends what is new.
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

RECORD = Path(__file__).with_name("released.txt")
INCLUDE = Path(__file__).parents[2] / "lib" / "include"
HEADERS = sorted(INCLUDE.glob("tfcap/*.h"))


def output_of(*command: object) -> list[str]:
    return subprocess.check_output([str(word) for word in command], text=True).splitlines()


def code_of(*headers: Path) -> str:
    text = "".join(header.read_text(encoding="utf-8") for header in headers)
    return re.sub(r"/\*.*?\*/|//[^\n]*|\\\n", "", text, flags=re.S)


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def without_names(prototype: str) -> str:
    """Of its parameters, which callers cannot see."""
    bare = re.sub(r"(?<=[ *&])\w+(?=(\[\w+\])?[,)](?!\())", "", on_one_line(prototype))
    return re.sub(r" (?=[,)])", "", bare)


def declarations() -> Iterator[str]:
    code = code_of(*HEADERS)
    setters = (INCLUDE / "tfcap" / name for name in ("tfcap.cuh", "algorithms.cuh"))
    lambdas = "".join(
        path.read_text(encoding="utf-8").partition("} // namespace detail")[2] for path in setters
    )
    templates = r"^template <[^>]*> *\n?(.*?\))(?= \{)"
    for pattern, text in (
        (r"^TFCAP_API (.*?);", code),
        (r"^(typedef [^{;]*);", code),
        (templates, lambdas),
    ):
        yield from map(without_names, re.findall(pattern, text, re.S | re.M))
    yield from map(on_one_line, re.findall(r"^#define TFCAP_\w+[ (].*", code, re.M))
    sources = "".join(path.read_text("utf-8") for path in INCLUDE.parent.glob("*/**/*.c"))
    yield from (f"variable {name}" for name in sorted({*re.findall(r'"(TFCAP_\w+)"', sources)}))


def layout_printers() -> Iterator[str]:
    """C statements that print each enumerator's value, and each field's place and type."""
    code = code_of(*HEADERS)
    for enum, body in re.findall(r"^typedef enum (\w+) \{(.*?)^\}", code, re.S | re.M):
        for name in re.findall(r"^ +(\w+)", body, re.M):
            yield f'printf("{enum} {name} = %d\\n", (int){name});'
    for struct, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, re.S | re.M):
        body = body.replace("struct ", "")
        yield f'printf("struct {struct} has %zu bytes\\n", sizeof({struct}));'
        for member in map(on_one_line, body.split(";")[:-1]):
            kind, _, rest = member.removeprefix("const ").partition(" ")
            for declarator in [rest] if "(" in rest else rest.split(", "):
                field = re.findall(r"(?!const\b)\b\w+", declarator)[0]
                whole = member.partition(kind)[0] + without_names(f"{kind} {declarator}")
                yield f'printf("{struct}.{field} at %zu: {whole}\\n", offsetof({struct}, {field}));'


def layouts(compiler: list[str]) -> list[str]:
    includes = "".join(f'#include "{header}"\n' for header in HEADERS)
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "layouts.c"), Path(folder, "layouts")
        body = "\n".join(layout_printers())
        source.write_text(f"#include <stdio.h>\n{includes}int main(void) {{\n{body}\n}}", "utf-8")
        output_of(*compiler, f"-I{INCLUDE}", source, "-o", program)
        return output_of(program)


def binary_faults(library: str) -> Iterator[str]:
    exported = {line.split()[-1] for line in output_of("nm", "-D", "--defined-only", library)}
    declared = set(re.findall(r"^TFCAP_API [^(]*?(\w+)\(", code_of(*HEADERS), re.M))
    yield from (f"exported, but not declared: {name}" for name in exported - declared)
    yield from (f"declared, but not exported: {name}" for name in declared - exported)
    yield from (f"without the prefix: {name}" for name in declared if name[:6] != "tfcap_")
    if "[libtfcap.so.1]" not in "".join(output_of("readelf", "-d", library)):
        yield "the soname is not libtfcap.so.1"


def old_sizes(lines: list[str]) -> dict[str, int]:
    found = (re.fullmatch(r"struct (\w+) has (\d+) bytes", line) for line in lines)
    return {match[1]: int(match[2]) for match in found if match}


def range_of(line: str) -> tuple[str, float, float] | None:
    match = re.fullmatch(r"(.*) in \[(\S+), (\S+)\]", line)
    return (match[1], float(match[2]), float(match[3])) if match else None


def holds(line: str, now: list[str]) -> bool:
    if old := range_of(line):
        ranges = filter(None, map(range_of, now))
        return any(name == old[0] and low <= old[1] <= old[2] <= high for name, low, high in ranges)
    return line in now or any(f"{name}.size at 0: size_t size" in now for name in old_sizes([line]))


def breaks(released: list[str], now: list[str]) -> Iterator[str]:
    sizes = old_sizes(released)
    yield from (f"gone or changed: {line}" for line in released if not holds(line, now))
    for line in (line for line in now if line not in released):
        field = re.match(r"(\w+)\.\w+ at (\d+):", line)
        if field and int(field[2]) < sizes.get(field[1], 0):
            yield f"in bytes that callers already have: {line}"
        needed = re.fullmatch(r"(stage \w+) parameter .*, required", line)
        if needed and any(old.startswith(f"{needed[1]}(") for old in released):
            yield f"without a default: {line}"


def main(adds: bool, library: str, describe: str, *compiler: str) -> bool:
    now = [*declarations(), *layouts(list(compiler)), *output_of(describe)]
    released = RECORD.read_text(encoding="utf-8").splitlines()
    new = [line for line in now if line not in released]
    faults = [*binary_faults(library), *breaks(released, now)]
    if adds and not faults:
        RECORD.write_text("".join(f"{line}\n" for line in released + new), encoding="utf-8")
    else:
        faults += [f"new, so run `make interface`: {line}" for line in new]
    print(*faults, f"{len(released)} lines are released.", sep="\n")
    return not faults


if __name__ == "__main__":
    adding = sys.argv[1] == "--add"
    sys.exit(not main(adding, *sys.argv[1 + adding :]))
