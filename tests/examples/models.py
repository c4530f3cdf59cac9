"""Real models against their own libraries, on the CPU device: models.py FOLDER [CHECK...]

FOLDER has what `make models` writes. The photographs are those that come with scikit-image.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import skimage.data
import timm
import torch
import torchvision.ops
from PIL import Image
from transformers import DetrForObjectDetection, DetrImageProcessor

EXAMPLES = Path(__file__).resolve().parents[2] / "docs" / "examples" / "models"
NORMALIZE = "normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])"
CAT, COFFEE, PERSON = skimage.data.chelsea(), skimage.data.coffee(), skimage.data.astronaut()
GARAGE = skimage.data.stereo_motorcycle()[0]
SCORE, CLASS, ID, COUNT = 4, 5, 6, 7


def launch(*words):
    subprocess.run(["gst-launch-1.0", "-q", *words], check=True, timeout=600)


def run(picture, graph):
    """The bytes of each named output of the graph, and of its main one as "main"."""
    Image.fromarray(picture).save("in.png")
    Path("test.graph").write_text(graph)
    pads = {"main": "src"} | {name: f"output_{name}" for name in re.findall(r"output (\w+)", graph)}
    sinks = [f"t.{pad} ! queue ! filesink location={name}.raw" for name, pad in pads.items()]
    source = "filesrc location=in.png ! pngdec ! tfcap name=t backend=cpu graph-file=test.graph"
    launch(*" ".join([source, *sinks]).split())
    return {name: bytearray(Path(f"{name}.raw").read_bytes()) for name in pads}


def array(data, *shape, dtype="float32"):
    return np.frombuffer(data, dtype).reshape(shape)


def used_rows(data):
    rows = array(data, -1, 8)
    count = int(rows[0, COUNT])
    assert (rows[:count, COUNT] == count).all() and not rows[count:].any()
    return rows[:count]


def corners(rows):
    return np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]])


def distance(got, expected):
    assert got.shape == expected.shape and got.size, (got.shape, expected.shape)
    return float(np.abs(got.astype(float) - np.asarray(expected)).max())


def check_outputs():
    """`model` against ONNX Runtime on the same tensor, alone and in batches."""
    for name, pictures, shape in [
        ("resnet18", "scale(224, 224)", (1, 3, 224, 224)),
        ("resnet18", "scale(672, 448) | tiles(224, 224)", (6, 3, 224, 224)),
        ("detr", "scale(864, 480)", (1, 3, 480, 864)),
    ]:
        for dtype, path in ("float32", f"{name}.onnx"), ("float16", f"{name}-float16.onnx"):
            graph = f"output t = {pictures} | {NORMALIZE} | tensor(nchw, {dtype})\n"
            graph += f"m = t | model('{path}')\n" + "output boxes = m.boxes\n" * (name == "detr")
            got = run(COFFEE, graph + "m")
            tensor = array(got["t"], *shape, dtype=dtype)
            expected = onnxruntime.InferenceSession(path).run(None, {"pictures": tensor})
            worst = max(
                distance(array(got[output], *values.shape, dtype=dtype), values)
                for output, values in zip(["main", "boxes"], expected, strict=False)
            )
            print(f"{path}, batch of {shape[0]}: {worst:.1e} from ONNX Runtime")
            # The two copies of ONNX Runtime may be of different versions.
            assert worst <= (1e-3 if dtype == "float32" else 0.05)


def check_detr():
    """The boxes against PyTorch's run of the same tensor, as transformers decodes it."""
    detr = DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50").eval()
    processor = DetrImageProcessor.from_pretrained("facebook/detr-resnet-50")
    assert Path("coco.txt").read_text().splitlines() == [detr.config.id2label[i] for i in range(91)]
    for picture, fit in (GARAGE, "stretch"), (COFFEE, "stretch"), (PERSON, "letterbox"):
        graph = f"output t = scale(864, 480, fit={fit}) | {NORMALIZE} | tensor\n"
        got = run(picture, graph + "t | model('detr.onnx') | detections(detr, score=0.05)")
        outputs = detr(torch.from_numpy(array(got["t"], 1, 3, 480, 864)))
        height, width = picture.shape[:2]
        # The bars make the picture wider on both sides.
        bar = (height * 864 / 480 - width) / 2 if fit == "letterbox" else 0
        found = processor.post_process_object_detection(outputs, 0.05, [(height, width + 2 * bar)])
        scores, order = found[0]["scores"].sort(descending=True)
        rows = used_rows(got["main"])
        assert rows[:, CLASS].tolist() == found[0]["labels"][order].tolist()
        pixels = distance(corners(rows), found[0]["boxes"][order].numpy() - [bar, 0, bar, 0])
        score = distance(rows[:, SCORE], scores)
        print(f"DETR, {fit}: {len(rows)} boxes within {pixels:.1e} pixels, scores {score:.1e}")
        assert pixels <= 1 and score <= 1e-3


def check_top():
    """The classes of a picture, and of its crops, against PyTorch's run of the same tensor."""
    resnet = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    labels = Path("imagenet.txt").read_text().splitlines()
    np.save("rows.npy", np.float32([[0, 0, 400, 300, 0.9, 0], [120, 40, 380, 290, 0.8, 1]]))
    for pictures in (
        "scale(224, 224)",
        "crops(in, load('rows.npy') | detections(rows), 224, 224, max=2)",
    ):
        graph = f"output t = {pictures} | {NORMALIZE} | tensor\n"
        got = run(CAT, graph + "t | model('resnet18.onnx') | top(5)")
        tensor = torch.from_numpy(array(got["t"], -1, 3, 224, 224))
        scores, classes = resnet(tensor).softmax(1).topk(5)
        rows = used_rows(got["main"])
        assert rows[:, CLASS].tolist() == classes.flatten().tolist()
        worst, best = distance(rows[:, SCORE], scores.flatten()), labels[int(rows[0, CLASS])]
        print(f"top, batch of {len(tensor)}: '{best}' first, scores within {worst:.1e}")
        assert worst <= 1e-5 and best in ("tabby", "tiger cat", "Egyptian cat")


def random_rows(seed, count, width, height):
    """Corners, score and class. The boxes are in the picture, and cluster as a detector's do."""
    random = np.random.default_rng(seed)
    size = np.array([width, height])
    objects = np.hstack([random.uniform(0, 1, (40, 2)), random.uniform(0.02, 0.6, (40, 2))])
    boxes = random.choice(objects, count) * random.uniform(0.9, 1.1, (count, 4))
    centres, halves = boxes[:, :2].clip(0, 1) * size, boxes[:, 2:] * size / 2
    columns = [(centres - halves).clip(0, size), (centres + halves).clip(0, size)]
    scores = (random.permutation(count) + 0.5) / count
    return np.column_stack([*columns, scores, random.integers(0, 5, count)]).astype("float32")


def check_nms():
    """`detections(rows)` has to keep the same boxes as torchvision, in the same order."""
    cases = [(1000, 0.5, 1000), (1000, 0.5, 20), (65, 0.1, 100), (8400, 0.7, 4000), (3000, 0, 100)]
    for seed, (count, iou, most) in enumerate(cases):
        given = random_rows(seed, count, 600, 400)
        np.save("rows.npy", given)
        stage = f"load('rows.npy') | detections(rows, score=0.2, iou={iou}, max={most}"
        got = run(COFFEE, f"output agnostic = {stage}, agnostic=true)\n{stage})")
        ids = np.flatnonzero(given[:, SCORE] > 0.2)
        # In float64, so that the offset which batched_nms gives each class rounds nothing.
        boxes, scores, classes = torch.from_numpy(given[ids]).double().split([4, 1, 1], 1)
        expected = {
            "main": torchvision.ops.batched_nms(boxes, scores[:, 0], classes[:, 0], iou),
            "agnostic": torchvision.ops.nms(boxes, scores[:, 0], iou),
        }
        for name, kept in expected.items():
            rows, chosen = used_rows(got[name]), ids[kept.numpy()][:most]
            assert rows[:, ID].tolist() == chosen.tolist(), (seed, name)
            assert (rows[:, SCORE:ID] == given[chosen, SCORE:]).all()
            assert distance(corners(rows), given[chosen, :4]) < 1e-3
        counts = [min(len(kept), most) for kept in expected.values()]
        print(f"NMS of {count} at {iou}: the same {counts[0]} by class, and {counts[1]} agnostic")


def check_crops():
    """Crops that shrink and that grow, of boxes with fractional corners, against Pillow."""
    for seed, (picture, size) in enumerate([(GARAGE, (128, 256)), (CAT, (17, 13))]):
        height, width = picture.shape[:2]
        given = random_rows(seed, 60, width, height)
        given[0, :4] = 0, 0, width, height
        np.save("rows.npy", given)
        graph = "found = load('rows.npy') | detections(rows, score=0, iou=1)\n"
        graph += f"crops(in, found, {size[0]}, {size[1]}, max=64) | tensor(nhwc, uint8)"
        got = array(run(picture, graph)["main"], 64, size[1], size[0], 3, dtype="uint8")
        boxes = given[np.argsort(-given[:, SCORE]), :4].tolist()
        source = Image.fromarray(picture)
        expected = np.stack([source.resize(size, Image.BILINEAR, box) for box in boxes])
        worst = distance(got[:60], expected)
        print(f"60 crops of {size[0]}x{size[1]}: within {worst:.0f} of Pillow's code values")
        assert worst <= 1 and not got[60:].any()


def first_frame(video):
    decode = "decodebin ! videoconvert ! video/x-raw,format=RGB ! pngenc snapshot=true"
    launch(*f"filesrc location={video} ! {decode} ! filesink location=frame.png".split())
    return np.asarray(Image.open("frame.png")).astype(int)


def check_examples():
    """The README's commands, on one frame that has a person on the left and a garage beside her."""
    scene = Image.fromarray(np.hstack([PERSON[:480], GARAGE[:480, 300:642]])).resize((960, 540))
    scene.save("in.png")
    launch(
        *"filesrc location=in.png ! pngdec ! imagefreeze num-buffers=1 ! videoconvert".split(),
        *"! video/x-raw,framerate=25/1 ! avenc_mpeg4 ! mp4mux ! filesink location=in.mp4".split(),
    )
    source, frames = first_frame("in.mp4"), []
    for command in re.findall(r"```sh\n(.*?)```", (EXAMPLES / "README.md").read_text(), re.S):
        subprocess.run(["bash", "-ec", command], check=True, timeout=600, stdout=subprocess.DEVNULL)
        frames.append(first_frame("out.mp4"))
    detected, blurred, wall, classified = frames
    face, garage, plate = np.s_[90:190, 200:300], np.s_[:, 620:], np.s_[:40, :150]

    def detail(part):
        return np.abs(np.diff(part, axis=1)).mean()

    for frame in detected, classified:
        assert np.abs(frame - source)[plate].mean() > 10 > np.abs(frame - source)[face].mean()
    assert detail(blurred[face]) < detail(source[face]) / 3
    assert detail(blurred[garage]) > detail(source[garage]) * 0.8
    cells = wall.reshape(2, 270, 4, 480, 3).swapaxes(1, 2).reshape(8, 270, 480, 3)
    for change in np.abs(cells - np.asarray(scene.resize((480, 270), Image.BILINEAR))):
        assert change[:25, :100].mean() > 20 > change[45:95, 100:150].mean()
    print(f"the README's {len(frames)} examples draw and blur where the person is")


CHECKS = {
    "outputs": check_outputs,
    "detr": check_detr,
    "top": check_top,
    "nms": check_nms,
    "crops": check_crops,
    "examples": check_examples,
}

models = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as folder, torch.no_grad():
    os.chdir(folder)
    for file in [*models.glob("*.onnx"), *models.glob("*.txt"), *models.glob("*.graph")]:
        Path(file.name).symlink_to(file)
    for check in sys.argv[2:] or CHECKS:
        CHECKS[check]()
