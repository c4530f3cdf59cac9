"""Makes the files that the benchmark's graphs name, with the standard library alone."""

import random
import re
import struct
from array import array
from collections.abc import Callable
from math import prod
from pathlib import Path

HERE = Path(__file__).resolve().parent


def npy(kind: str, shape: tuple[int, ...], values: bytes) -> bytes:
    header = str({"descr": kind, "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + values


def rgba_noise(width: int, height: int) -> bytes:
    return npy("|u1", (height, width, 4), random.Random(1).randbytes(width * height * 4))


def cube(side: int) -> bytes:
    """A table that bends each channel by its own curve."""
    reds, greens, blues = (
        [f"{(i / (side - 1)) ** power:.4f}" for i in range(side)] for power in (0.9, 1.05, 1.1)
    )
    ends = (f" {green} {blue}\n" for blue in blues for green in greens)
    return (f"LUT_3D_SIZE {side}\n" + "".join(end.join(reds) + end for end in ends)).encode()


def places(width: int, height: int, scattered: bool) -> bytes:
    """A map for `remap`. Its rows are slices of two lists, as Python is slow for each pixel."""
    chance, length = random.Random(1), 16 * (width + height)
    if scattered:
        xs = array("f", (chance.uniform(0, width) for _ in range(length)))
        ys = array("f", (chance.uniform(0, height) for _ in range(length)))
    else:
        xs = array("f", (i + 0.3 - height / 32 for i in range(length)))
        ys = array("f", (i / 16 - width / 32 for i in range(length)))
    row, rows = array("f", bytes(8 * width)), []
    for y in range(height):
        first_x = chance.randrange(length - width) if scattered else y // 16
        first_y = chance.randrange(length - width) if scattered else y * 16
        row[0::2], row[1::2] = xs[first_x : first_x + width], ys[first_y : first_y + width]
        rows.append(row.tobytes())
    return npy("<f4", (height, width, 2), b"".join(rows))


def random_floats(*shape: int) -> bytes:
    chance = random.Random(1)
    return npy("<f4", shape, array("f", (chance.random() for _ in range(prod(shape)))).tobytes())


def candidates(count: int) -> bytes:
    """Rows of corners, a score and a class, scattered over a picture of 640x640."""
    chance, rows = random.Random(1), array("f")
    for _ in range(count):
        x, y, width, height = (chance.uniform(20, most) for most in (520, 520, 120, 120))
        rows.extend([x, y, x + width, y + height, chance.uniform(0.01, 1), 0])
    return npy("<f4", (1, count, 6), rows.tobytes())


def contents(width: int, height: int) -> dict[str, Callable[[], bytes]]:
    bilateral = (HERE / "user_bilateral.cu").read_bytes
    division = b"/ -(2 * p.range * p.range)"  # One for each tap, which a GPU does slowly.
    return {
        "logo.npy": lambda: rgba_noise(256, 128),
        "frame.npy": lambda: rgba_noise(width, height),
        "rows.npy": lambda: candidates(1000),
        "yolo.npy": lambda: random_floats(1, 84, 8400),
        "logits.npy": lambda: random_floats(64, 1000),
        "33.cube": lambda: cube(33),
        "129.cube": lambda: cube(129),
        "sheared.npy": lambda: places(width, height, scattered=False),
        "scattered.npy": lambda: places(width, height, scattered=True),
        "user_bilateral.cu": bilateral,
        "user_bilateral_no_reach.cu": lambda: bilateral().replace(b"//!reach 2\n", b""),
        "user_bilateral_dividing.cu": lambda: bilateral().replace(b"* by_range", division),
        "exposure.cu": (HERE.parents[1] / "docs/examples/exposure.cu").read_bytes,
        "user_kernels.cu": (HERE / "user_kernels.cu").read_bytes,
    }


def with_files(graph: str, folder: Path, width: int, height: int) -> str:
    """Makes the graph's files in `folder`, for frames of this size, and gives it their paths."""

    def path_of(quoted: re.Match[str]) -> str:
        path = folder / quoted[1]
        if not path.exists():
            path.write_bytes(contents(width, height)[quoted[1]]())
        return f"'{path}'"

    return re.sub(r"'(\w+\.\w+)'", path_of, graph)
