"""python.py: times resnet18 at batch 1 as `model(NAME)` against eager PyTorch, on a GPU.

Both sides take 1080p RGB frames from the GPU's memory, scale them and run the same float16 module
with random weights. It needs the module `tfcap`, and PyTorch with CUDA and torchvision.
"""

import sys
import time
from collections.abc import Callable, Iterable
from itertools import repeat
from statistics import median

import report
import tfcap
import torch
import torchvision
from torch.utils.dlpack import from_dlpack

SIDE = 224
FRAMES, ROUNDS = 500, 5
TARGET = 3


def frames_a_second(
    run: Callable[[Iterable[torch.Tensor]], Iterable[object]], frame: torch.Tensor
) -> float:
    """The median of the rounds after a first one, which warms up."""
    rates = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for _ in run(repeat(frame, FRAMES)):
            pass
        torch.cuda.synchronize()
        rates.append(FRAMES / (time.perf_counter() - start))
    return median(rates[1:])


def main() -> bool:
    if not torch.cuda.is_available():
        sys.exit("this needs a GPU, and PyTorch with CUDA")
    net = torchvision.models.resnet18().eval().half().cuda()
    frame = torch.randint(0, 256, (1080, 1920, 3), dtype=torch.uint8, device="cuda")
    text = f"scale({SIDE}, {SIDE}) | tensor(type=float16) | model(net)"
    f = tfcap.Filter(text, models={"net": net})

    @torch.inference_mode()
    def eager(picture: torch.Tensor) -> object:
        planes = picture.permute(2, 0, 1)[None].half()
        return net(
            torch.nn.functional.interpolate(planes, SIDE, mode="bilinear", antialias=True) / 255
        )

    plain = frames_a_second(lambda frames: map(eager, frames), frame)
    rates = {
        "a call for each frame": frames_a_second(
            lambda frames: (from_dlpack(f(each)) for each in frames), frame
        ),
        "frames in flight": frames_a_second(lambda frames: map(from_dlpack, f.map(frames)), frame),
    }
    rows = [
        report.Row(f"resnet18, {name}", report.FPS, rate, "eager PyTorch", plain, TARGET)
        for name, rate in rates.items()
    ]
    device = torch.cuda.get_device_name()
    print(report.as_json(device, rows), device, report.table(rows), sep="\n\n")
    return all(row.passed for row in rows)


if __name__ == "__main__":
    sys.exit(not main())
