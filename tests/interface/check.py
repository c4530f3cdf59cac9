"""check.py [--add] LIBRARY DESCRIBE COMPILER...: holds the public interface against released.txt.

A line of that file may never go away or change. `--add` appends what is new.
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


def declarations() -> Iterator[str]:
    code = code_of(*HEADERS)
    for pattern in r"^TFCAP_API (.*?);", r"^(typedef [^{;]*);", r"^(#define TFCAP_\w+[ (][^\n]*)":
        yield from map(on_one_line, re.findall(pattern, code, re.S | re.M))
    lambdas = (INCLUDE / "tfcap" / "tfcap.cuh").read_text(encoding="utf-8")
    public = lambdas.partition("} // namespace detail")[2]
    yield from map(on_one_line, re.findall(r"^template <.*?\)(?= \{)", public, re.S | re.M))


def layout_printers() -> Iterator[str]:
    """C statements that print each enumerator's value, and each field's place."""
    code = code_of(*HEADERS)
    for name in re.findall(r"^ +(TFCAP_\w+) = ", code, re.M):
        yield f'printf("{name} = %d\\n", (int){name});'
    for struct, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, re.S | re.M):
        yield f'printf("struct {struct} has %zu bytes\\n", sizeof({struct}));'
        for member in map(on_one_line, body.split(";")[:-1]):
            pointer = re.findall(r"\(\*(\w+)\)", member)
            for field in pointer or re.findall(r"(\w+)(?:\[\w+\])?(?:,|$)", member):
                place = f"offsetof({struct}, {field})"
                yield f'printf("{struct}.{field} at %zu: {member}\\n", {place});'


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


def breaks(released: list[str], now: list[str]) -> Iterator[str]:
    """Only a struct that begins with its size can grow, and not into padding that callers had."""
    sizes = old_sizes(released)
    for line in released:
        grows = any(f"{name}.size at 0: size_t size" in now for name in old_sizes([line]))
        if line not in now and not grows:
            yield f"gone or changed: {line}"
    for line in now:
        field = re.match(r"(\w+)\.\w+ at (\d+):", line)
        if field and line not in released and int(field[2]) < sizes.get(field[1], 0):
            yield f"inside the released struct: {line}"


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
