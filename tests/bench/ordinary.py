"""Ordinary graphs on 2160p frames in CUDA memory, and the time that each may take."""

from dataclasses import dataclass

WIDTH, HEIGHT = 3840, 2160
YCBCR = {"NV12", "P010_10LE", "v210", "A420", "A444_10LE", "VUYA", "Y41B", "Y410"}
SLIGHT_TURN = [0.9986, -0.0523, 59.2, 0.0523, 0.9986, -99.0, 0, 0, 1]  # 3° about the centre.


@dataclass(frozen=True)
class Ordinary:
    name: str
    target_us: float
    graph: str = ""  # If it differs from the name.
    input: str = "NV12"
    output: str = ""  # If it differs from the input.
    output_size: tuple[int, int] = WIDTH, HEIGHT
    regions: int = 0  # Of 200x200 pixels each.
    lone: bool = False  # The target is for a lone frame's time on the device.

    @property
    def text(self) -> str:
        return self.graph or self.name

    @property
    def title(self) -> str:
        return f"{self.name}, {self.input}" + (f" to {self.output}" if self.output else "")


# One of each further way to lay out samples: four planes, packed alpha, 4:1:1 and bit fields.
OTHER_LAYOUTS = ["A420", "A444_10LE", "GBRA", "VUYA", "Y41B", "Y410", "RGB10A2_LE", "BGR16"]
BLURRED_REGIONS = "mask(in, blur(12), regions)"
ORDINARY = [
    Ordinary(
        "blur | pixel | scale",
        150,
        "blur(2) | pixel{ c.r = 1 - c.r; } | scale(640, 360)",
        output="RGBA",
        output_size=(640, 360),
    ),
    Ordinary("blur(2)", 50),
    Ordinary("blur(2)", 120, input="RGBA"),
    Ordinary("blur(12)", 250),
    Ordinary("sharpen(1)", 40),
    Ordinary("balance | gamma | invert", 50, "balance(0.1, 1.1, 1.2, 10) | gamma(1.2) | invert"),
    Ordinary("overlay of a logo", 16, "overlay(in, load('logo.npy'), x=64, y=64)"),
    Ordinary("blur in no regions", 20, BLURRED_REGIONS),
    Ordinary("blur in 8 regions", 50, BLURRED_REGIONS, regions=8),
    Ordinary("median(1)", 110),
    Ordinary("user's bilateral", 220, "use 'user_bilateral.cu'; user_bilateral"),
    Ordinary("user's bilateral, no reach", 220, "use 'user_bilateral_no_reach.cu'; user_bilateral"),
    Ordinary("warp, a slight turn", 70, f"warp({SLIGHT_TURN})"),
    Ordinary(
        "scale(1920, 1080, bicubic)", 60, input="RGBA", output="NV12", output_size=(1920, 1080)
    ),
    Ordinary("scale(160, 90, lanczos)", 60, output="RGB", output_size=(160, 90)),
    Ordinary("scale(1, 1)", 100, output="RGBA", output_size=(1, 1), lone=True),
    Ordinary("median(7)", 25_000, output="RGBA", lone=True),
]
