"""The graphs of the sweep: a few for each built-in stage, and some realistic chains."""

from dataclasses import dataclass

from ordinary import BLURRED_REGIONS, HEIGHT, SLIGHT_TURN, WIDTH

LARGEST_SIDE = 16384


@dataclass(frozen=True)
class Graph:
    text: str
    name: str = ""  # If the text is too long to print, or changes with the frame's size.
    output: str = ""  # A pixel format, if it differs from the input's.
    array: str = ""  # Travels with each frame, written as bench-sweep reads it.

    @property
    def title(self) -> str:
        return (self.name or self.text) + (f" >{self.output}" if self.output else "")


def regions(count: int, side: int, width: int, height: int) -> str:
    """Squares that are spread over the frame. `side` is their size in a 2160p frame."""
    side = max(1, side * width // WIDTH)
    corners = (
        (int((width - side) * (i + 0.5) / count), int((height - side) * (i * 0.618 % 1)))
        for i in range(count)
    )
    boxes = ",".join(f"{x},{y},{side},{side}" for x, y in corners)
    return f"regions:{count},4:{boxes}" if count else ""


# These stages have no graphs of their own, for these reasons.
UNMEASURED = {
    "attach": "it only downloads, and is in the row of `top`",
    "boxes": "it only uploads, and is in the rows of `crops` and `draw`",
    "model": "its time is that of the model, which video.py measures",
    "capture": "its time is that of the library that it calls",
    "report": "it has no pixels of its own, and is in the rows of `histogram` and `mean`",
}


# The boxes are the output, so that a frame has no other work, such as a copy of the picture.
SUPPRESSION = Graph("load('rows.npy') | detections(rows, score=0, max=1000)", "NMS of 1,000")
DETECTIONS = [
    SUPPRESSION,
    Graph("load('rows.npy') | detections(rows, score=0, iou=0, max=1000)", "NMS of 1,000 to few"),
    Graph("load('yolo.npy') | detections(yolo, score=0)", "NMS of 8,400"),
]


def many_crops(w: int, h: int) -> Graph:
    """For a frame of half the size. At 1080p, boxes of 200x200 become crops of 128x256."""
    width, height = max(1, 128 * w // WIDTH), max(1, 256 * w // WIDTH)
    text = f"crops(boxes, {width}, {height}, max=64) | tensor"
    return Graph(text, "64 crops", array=regions(64, 400, w // 2, h // 2))


def shrunk_crops(w: int, h: int) -> list[Graph]:
    """Boxes that are much larger than their crops, up to the most crops of the whole frame."""
    tall = regions(16, 1080, w, h)
    whole = "regions:1024,4:" + ",".join([f"0,0,{w},{h}"] * 1024)
    return [
        Graph("crops(boxes, 224, 224) | tensor", "16 large boxes to 224x224", array=tall),
        Graph("crops(boxes, 64, 128) | tensor", "16 large boxes to 64x128", array=tall),
        Graph("crops(boxes, 8, 8) | tensor", "16 tiny crops", array=regions(16, 1000, w, h)),
        Graph("crops(boxes, 1, 1, max=1) | tensor", "crops, a frame to 1x1", array=whole),
        Graph(
            "crops(boxes(max=1024), 1, 1, max=1024) | tensor",
            "crops, 1,024 frames to 1x1",
            array=whole,
        ),
    ]


def stage_graphs(w: int, h: int) -> dict[str, list[str | Graph]]:
    """For each stage on frames of w by h, a usual use and then the ones that may cost the most.

    A stage without parameters has only the first.
    """
    most = LARGEST_SIDE * w // WIDTH
    kernel = "kernel('user_kernels.cu', name={}, args=[in, out, i32(width), i32(height){}])"
    weights = [round(1 / (900 + i), 6) for i in range(1023)]
    camera = [w * 0.7, 0, w / 2, 0, w * 0.7, h / 2, 0, 0, 1]
    return {
        "argmax": ["tensor | argmax"],
        "balance": [
            Graph("balance(0.1, 1.1, 1.2, 10)", "balance"),
            Graph("balance(1, 16, 16, 360)", "balance, the most"),
        ],
        "bilateral": ["bilateral(2)", "bilateral(4)", "bilateral(5)", "bilateral(8)"],
        "blur": ["blur(2)", "blur(256)"],
        "chromakey": [
            Graph("chromakey(0x00b140)", output="BGRA"),
            Graph("overlay(invert, chromakey(0x00b140))", "chromakey over a picture"),
        ],
        "clahe": ["clahe", "clahe(2, 1)", "clahe(2, 64)"],
        "clamp": ["clamp(0.1, 0.9)", "clamp(1e30, -1e30)"],
        "colorspace": ["colorspace(linear)", "colorspace(hlg, bt2020)", "colorspace(pq, bt2020)"],
        "convolve": [
            Graph("convolve([[-2, -1, 0], [-1, 1, 1], [0, 1, 2]])", "convolve 3x3"),
            Graph(f"convolve({weights[: 31 * 31]})", "convolve 31x31"),
            Graph(f"convolve({weights}, columns=1)", "convolve 1x1023"),
        ],
        "crop": [
            Graph(f"crop({w // 8 * 2}, {h // 8 * 2}, {w // 2}, {h // 2})", "crop the middle"),
            Graph(f"crop(1, 1, {w - 1}, {h - 1})", "crop at 1, 1"),
        ],
        "crops": [many_crops(w, h), *shrunk_crops(w, h)],
        "detections": [*DETECTIONS],
        "draw": [
            Graph("draw(boxes)", "draw, 8", array=regions(8, 200, w, h)),
            Graph("draw(boxes(max=1000))", "draw, 1000", array=regions(1000, 50, w, h)),
        ],
        "palette": ["palette"],
        "top": [Graph("load('logits.npy') | top(5) | attach; in", "top 5 of 1,000, 64 times")],
        "demosaic": ["demosaic(rggb)", "demosaic(rggb, malvar)"],
        "diff": ["diff(in, invert)"],
        "dilate": ["dilate(1)", "dilate(256)"],
        "erode": ["erode(1)", "erode(256)"],
        "extra": [
            Graph(
                f"mix(in, extra@tint(float32[1, 1, 3]) | scale({w}, {h}))",
                "extra, as a tint",
                array="tint:1,1,3:1,0.5,0",
            )
        ],
        "flip": ["flip", "flip(both)"],
        "gamma": ["gamma(2.2)", "gamma(0.01)"],
        "gray": ["gray"],
        "histogram": [
            Graph(f"histogram({bins}) | report; in", f"histogram({bins})")
            for bins in (256, 1, 65536)
        ],
        "invert": ["invert"],
        "kernel": [Graph(kernel.format("swap_red_and_blue", ""), "kernel on RGBA")],
        "levels": ["levels(0.1, 0.9)", "levels(0.1, 0.9, 0.1)"],
        "load": [Graph("mix(in, load('frame.npy'))", "load a whole frame")],
        "lut3d": ["lut3d('33.cube')", Graph("lut3d('129.cube', trilinear)", "lut3d('129.cube')")],
        "mask": ["mask(in, invert, gray)"],
        "matrix": [
            Graph("matrix([0.39, 0.77, 0.19, 0.35, 0.69, 0.17, 0.27, 0.53, 0.13])", "matrix"),
            "matrix(1e30, 1e30)",
        ],
        "mean": [Graph("mean | report; in", "mean")],
        "median": ["median(1)", "median(2)", "median(4)", "median(7)"],
        "mix": ["mix(in, invert, 0.3)", "mix(in, flip, 100)"],
        "normalize": ["normalize(0.45, 0.225)", "normalize(0, 1e-9)"],
        "overlay": [
            Graph("overlay(in, load('logo.npy'), x=64, y=64)", "overlay of a logo"),
            Graph("overlay(in, load('frame.npy'), x=1, y=1, opacity=0.5)", "overlay of a frame"),
        ],
        "pad": [
            "pad(16, 16, 16, 16)",
            Graph(f"pad(1, 1, {most - w - 1}, {most - h - 1})", "pad to the largest"),
        ],
        "pixel": [
            "pixel{ c.r = 1 - c.r; }",
            Graph("pixel{ c.g *= sinf(x * c.r + time) * powf(y, c.b); }", "pixel with sin and pow"),
            Graph(
                "pixel(at=[0.5, 0.5], gain=2){ float2 uv = make_float2(x, y) / width;"
                " c = with_rgb(c, rgb(c) * smoothstep(1, 0, gain * distance(uv, at))); }",
                "pixel with parameters and vectors",
            ),
        ],
        "tiles": [
            Graph("tiles(width / 6, height / 3, overlap=4) | tensor(nchw, uint8)", "tiles"),
        ],
        "grid": [
            Graph("tiles(width / 4, height / 3) | grid(4)", "grid"),
            Graph("tiles(width / 4, height / 3) | grid(4) | invert", "grid before a stage"),
        ],
        "item": [Graph("tiles(width / 2, height / 2) | item(3)", "item")],
        "history": [Graph("scale(width / 8, height / 8) | history(8) | tensor", "history")],
        "previous": [
            "diff(in, previous(in))",
            Graph("acc = mix(in, previous(acc), 0.8)", "feedback"),
        ],
        "regions": [
            Graph("regions", "regions, 8", array=regions(8, 200, w, h)),
            Graph("regions(grow=1)", "regions, 1000", array=regions(1000, 50, w, h)),
        ],
        "remap": [
            Graph("remap(in, load('sheared.npy'))", "remap, a shear"),
            Graph("remap(in, load('scattered.npy'))", "remap at random"),
            Graph("remap(in, load('sheared.npy'), fill)", "remap with a fill"),
        ],
        "rotate": ["rotate(90)", "rotate(45)"],
        "scale": [
            Graph(f"scale({w // 2}, {h // 2})", "scale to half"),
            "scale(1, 1, lanczos)",
            Graph(f"scale({w}, 1, lanczos)", "scale to one row"),
            Graph(f"scale(1, {h}, lanczos)", "scale to one column"),
            Graph(f"scale({most}, {most}, lanczos)", "scale to the largest"),
        ],
        "sharpen": ["sharpen(1)", "sharpen(100, 4)"],
        "sobel": ["sobel", "sobel(1000)"],
        "state": [Graph(kernel.format("hold_peak", f", state(uint8[{w * h}])"), "state")],
        "tensor": ["tensor(nchw, float16)", "tensor(nhwc, float32, rgba)"],
        "threshold": ["threshold(0.5)", "threshold(1e30)"],
        "tonemap": [
            Graph(f"colorspace({transfer}, bt2020) | tonemap(peak=1000)", f"{transfer} | tonemap")
            for transfer in ("pq", "hlg")
        ],
        "undistort": [
            Graph(f"undistort({camera}, [-0.3, 0.1, 0.001, 0.001, 0])", "undistort, pinhole"),
            Graph(f"undistort({camera}, {[0.01] * 14})", "undistort, 14 coefficients"),
            Graph(f"undistort({camera}, [0.1, 0.01, 0, 0], fisheye)", "undistort, fisheye"),
        ],
        "warp": [
            Graph(f"warp({SLIGHT_TURN})", "warp, a slight turn"),
            Graph(
                f"warp([0, 7, 0, 4, 0, 0, 0.0001, 0, 1], {most}, {most}, border=fill)",
                "warp to the largest",
            ),
        ],
    }


def chains(w: int, h: int) -> list[Graph]:
    """What applications do, beyond the ordinary graphs."""
    half, side = f"scale({w // 2}, {h // 2})", max(2, 640 * w // WIDTH)
    logo = "overlay(load('logo.npy'), x=64, y=64)"
    letterbox = f"scale({side}, {side}, fit=letterbox) | normalize(0.45, 0.225) | tensor"
    inset = f"overlay(in, scale({w // 4}, {h // 4}), x={w // 16}, y={h // 16})"
    zoom = f"crop({w // 4}, {h // 4}, {w // 2}, {h // 2}) | scale({w}, {h}, bicubic)"
    privacy = f"{BLURRED_REGIONS} | {half}"
    return [
        Graph("", "convert", output="BGRA"),
        Graph(letterbox, "letterbox to a tensor"),
        Graph(f"{half} | sharpen(0.5) | {logo}", "scale | sharpen | logo"),
        Graph("lut3d('33.cube') | balance(saturation=1.1) | gamma(1.1)", "lut3d | balance | gamma"),
        Graph("median(1) | sharpen(0.7)"),
        Graph("use 'user_bilateral_dividing.cu'; user_bilateral", "user's bilateral, dividing"),
        Graph("mix(in, blur(3), amount=-0.6)", "unsharp mask by mix"),
        Graph("diff(in, previous(in)) | gray | threshold(0.1) | erode | dilate", "motion mask"),
        Graph("use 'exposure.cu'; exposure(in, mean)", "auto exposure"),
        Graph("gray | blur(1.4) | sobel | threshold(0.3)", "edges"),
        Graph("gray | sobel | mean | report; in", "focus measure"),
        Graph(inset, "picture in picture"),
        Graph(zoom, "crop | scale up"),
        Graph(f"rotate(90) | scale({w // 2}, {h // 2}, fit=letterbox)", "rotate | letterbox"),
        Graph(privacy, "blur in regions | scale", array=regions(8, 200, w, h)),
    ]


def unaligned_graphs(w: int, h: int) -> list[Graph]:
    """These also run on frames with an odd address and odd strides."""
    return [
        Graph("", "convert", output="BGRA"),
        Graph("invert"),
        Graph("blur(2)"),
        Graph("median(1)"),
        Graph(f"scale({w // 2}, {h // 2})", "scale to half"),
    ]


SHRUNK_SIZES = [(WIDTH // 2, HEIGHT // 2), (1366, 768), (640, 360), (160, 90), (16, 9), (1, 1)]


def shrinking_graphs(w: int, h: int) -> dict[str, list[Graph]]:
    """For each way to scale down, a graph for each of SHRUNK_SIZES."""
    ways: dict[str, list[Graph]] = {}
    for method in "nearest", "bilinear", "bicubic", "lanczos":
        for antialias, note in ("true", ""), ("false", " no aa"):
            for output in "NV12", "RGB":
                ways[f"{method}{note} >{output}"] = [
                    Graph(
                        f"scale({max(1, x * w // WIDTH)}, {max(1, y * h // HEIGHT)}, "
                        f"{method}, antialias={antialias})",
                        f"{x}x{y} {method}{note}",
                        output,
                    )
                    for x, y in SHRUNK_SIZES
                ]
    return ways
