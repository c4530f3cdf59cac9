"""peer_cvcuda.py [TITLE...]: times CV-CUDA on the ordinary graphs that it has operators for.

Prints each title, a tab, and the microseconds for a frame. CV-CUDA converts to RGB, runs the stage
and converts back, in batches of eight, with 8-bit pictures in between and no chroma interpolation.
Its arrays come from PyTorch or CuPy.
"""

import math
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from statistics import median
from typing import Any

import cvcuda
import numpy
from ordinary import HEIGHT, SLIGHT_TURN, WIDTH

BATCH = 8
EDGE = cvcuda.Border.REPLICATE
CODES = cvcuda.ColorConversion
Step = Callable[[Any], Any]  # Takes a batch of pictures, and gives the next one.


def on_device(values: Any, layout: str) -> Any:
    if find_spec("torch"):
        import torch

        array = torch.from_numpy(values).cuda()
        torch.cuda.synchronize()
    else:
        import cupy

        array = cupy.asarray(values)
        cupy.cuda.Device().synchronize()
    return cvcuda.as_tensor(array, layout)


def shape_of(format: str, width: int, height: int) -> tuple[int, int, int, int]:
    if format == "NV12":
        return BATCH, height * 3 // 2, width, 1
    return BATCH, height, width, len(format)


def random_batch(format: str) -> Any:
    shape = shape_of(format, WIDTH, HEIGHT)
    return on_device(numpy.random.default_rng().integers(0, 256, shape, numpy.uint8), "NHWC")


def step(
    operator: Callable[..., Any],
    *arguments: object,
    format: str = "RGB",
    size: tuple[int, int] = (WIDTH, HEIGHT),
    **named: object,
) -> Step:
    """Runs an `_into` operator, always into the same batch of this format and size."""
    made = cvcuda.Tensor(shape_of(format, *size), numpy.uint8, "NHWC")

    def run(source: Any) -> Any:
        operator(made, source, *arguments, **named)
        return made

    return run


def from_nv12() -> Step:
    return step(cvcuda.advcvtcolor_into, CODES.YUV2RGB_NV12, cvcuda.ColorSpec.BT709)


def in_rgb(stage: Step) -> list[Step]:
    back = step(cvcuda.advcvtcolor_into, CODES.RGB2YUV_NV12, cvcuda.ColorSpec.BT709, format="NV12")
    return [from_nv12(), stage, back]


def blur(sigma: float, format: str = "RGB") -> Step:
    side = 2 * math.ceil(3 * sigma) + 1
    return step(cvcuda.gaussian_into, (side, side), (sigma, sigma), EDGE, format=format)


def scale(size: tuple[int, int], method: Any, format: str = "RGB") -> Step:
    return step(
        cvcuda.hq_resize_into, format=format, size=size, antialias=True, interpolation=method
    )


def blur_pixel_scale() -> list[Step]:
    invert_red = numpy.array([[-1, 0, 0, 255], [0, 1, 0, 0], [0, 0, 1, 0]], numpy.float32)
    return [
        from_nv12(),
        blur(2.0),
        step(cvcuda.color_twist_into, on_device(invert_red, "HW")),
        scale((640, 360), cvcuda.Interp.LINEAR),
        step(cvcuda.cvtcolor_into, CODES.RGB2RGBA, format="RGBA", size=(640, 360)),
    ]


def bilateral() -> list[Step]:
    return in_rgb(step(cvcuda.bilateral_filter_into, 5, 25.5, 2.0, EDGE))


def warp() -> list[Step]:
    matrix = numpy.array(SLIGHT_TURN[:6], numpy.float32).reshape(2, 3)
    fill, flags = numpy.zeros(3, numpy.float32), int(cvcuda.Interp.LINEAR)
    return in_rgb(step(cvcuda.warp_affine_into, matrix, flags, border_mode=EDGE, border_value=fill))


def halve_to_nv12() -> list[Step]:
    return [
        scale((1920, 1080), cvcuda.Interp.CUBIC, "RGBA"),
        step(cvcuda.cvtcolor_into, CODES.RGBA2YUV_NV12, format="NV12", size=(1920, 1080)),
    ]


# By the titles of ordinary.py: the input's format, and what makes the steps.
GRAPHS: dict[str, tuple[str, Callable[[], list[Step]]]] = {
    "blur | pixel | scale, NV12 to RGBA": ("NV12", blur_pixel_scale),
    "blur(2), NV12": ("NV12", lambda: in_rgb(blur(2.0))),
    "blur(2), RGBA": ("RGBA", lambda: [blur(2.0, "RGBA")]),
    "blur(12), NV12": ("NV12", lambda: in_rgb(blur(12.0))),
    "median(1), NV12": ("NV12", lambda: in_rgb(step(cvcuda.median_blur_into, (3, 3)))),
    "user's bilateral, NV12": ("NV12", bilateral),
    "warp, a slight turn, NV12": ("NV12", warp),
    "scale(1920, 1080, bicubic), RGBA to NV12": ("RGBA", halve_to_nv12),
    "scale(160, 90, lanczos), NV12 to RGB": (
        "NV12",
        lambda: [from_nv12(), scale((160, 90), cvcuda.Interp.LANCZOS)],
    ),
}


def microseconds(steps: list[Step], inputs: list[Any], stream: Any) -> float:
    def seconds_a_batch(count: int) -> float:
        start = time.perf_counter()
        for i in range(count):
            pictures = inputs[i % len(inputs)]
            for each in steps:
                pictures = each(pictures)
        stream.sync()
        return (time.perf_counter() - start) / count

    seconds_a_batch(len(inputs))  # The first batches load the kernels.
    count = math.ceil(0.02 / seconds_a_batch(1))
    return 1e6 * median(seconds_a_batch(count) for _ in range(3)) / BATCH


def main(titles: list[str]) -> None:
    # Two batches of NV12, or one of RGBA, are more than the GPU's cache holds.
    inputs = {"NV12": [random_batch("NV12"), random_batch("NV12")], "RGBA": [random_batch("RGBA")]}
    stream = cvcuda.Stream()
    for title, (format, make_steps) in GRAPHS.items():
        if titles and title not in titles:
            continue
        try:
            with stream:
                us = microseconds(make_steps(), inputs[format], stream)
            print(f"{title}\t{us:.1f}", flush=True)
        except (RuntimeError, TypeError, ValueError) as error:
            print(f"CV-CUDA failed on {title}: {str(error)[:300]}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
