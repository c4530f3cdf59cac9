"""Fetches a detector and a classifier from Hugging Face, and writes them as ONNX files with labels.

Each file takes any number of pictures of one fixed size. No node in it works out a shape, so all of
them run on the GPU and the model can be captured into the frame's graph.
"""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

import onnx
import onnxruntime
import timm
import torch
from onnxruntime.transformers.float16 import convert_float_to_float16
from timm.data.imagenet_info import ImageNetInfo
from transformers import DetrForObjectDetection

DETECTOR, DETECTOR_SIZE = "facebook/detr-resnet-50", (864, 480)
CLASSIFIER, CLASSIFIER_SIZE = "timm/resnet18.a1_in1k", (224, 224)
OPSET = 18
PROVIDERS = ["CPUExecutionProvider"]


def fold_constants(path: Path) -> None:
    """The basic level writes only standard operators, so the model suits any provider."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3  # It warns of each node that it leaves for the next pass.
    # That fusion would merge the batch with the next dimension.
    onnxruntime.InferenceSession(
        path.read_bytes(), options, PROVIDERS, disabled_optimizers=["MatMulAddFusion"]
    )


def open_batch(graph: onnx.GraphProto) -> None:
    """Lets a graph that was exported for one picture take any number.

    An exporter that is asked for an open batch reads its size with Shape nodes, which run on the
    CPU. Here each Reshape keeps its input's first dimension instead, and constants broadcast. That
    suits models that keep the batch in front throughout and join no constant to it.
    """
    reshapes = [node for node in graph.node if node.op_type == "Reshape"]
    for node in reshapes:
        node.ClearField("attribute")  # Without `allowzero`, a length of 0 means the input's.
    shapes = {node.input[1] for node in reshapes}
    for constant in graph.initializer:
        if constant.name in shapes:
            shape = onnx.numpy_helper.to_array(constant).copy()
            shape[0] = 0
            constant.CopyFrom(onnx.numpy_helper.from_array(shape, constant.name))
    for port in *graph.input, *graph.output:
        port.type.tensor_type.shape.dim[0].dim_param = "batch"
    graph.ClearField("value_info")


def check_against(module: torch.nn.Module, model: onnx.ModelProto, pictures: torch.Tensor) -> None:
    """An export can go wrong without a word, so both have to give the same numbers."""
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=PROVIDERS)
    got = [torch.from_numpy(array) for array in session.run(None, {"pictures": pictures.numpy()})]
    with torch.no_grad():
        expected = module(pictures)
    torch.testing.assert_close(got if len(got) > 1 else got[0], expected, atol=0.01, rtol=0)


def to_onnx(module: torch.nn.Module, size: tuple[int, int], outputs: list[str]) -> onnx.ModelProto:
    picture = torch.zeros(1, 3, size[1], size[0])
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "exported.onnx")
        torch.onnx.export(
            module.eval(),
            (picture,),
            exported,
            input_names=["pictures"],
            output_names=outputs,
            opset_version=OPSET,
            external_data=False,
            verbose=False,
            optimize=False,  # The rewrites of onnxscript 0.5 change this classifier's results.
        )
        fold_constants(exported)
        fold_constants(exported)  # The first pass expands functions, which leaves more to fold.
        model = onnx.load(exported)
    # ONNX Runtime lists every operator set that it knows, which another version could refuse.
    model.ClearField("opset_import")
    model.opset_import.add(domain="", version=OPSET)
    open_batch(model.graph)
    check_against(module, model, torch.randn(2, *picture.shape[1:]))
    return model


def save_model(model: onnx.ModelProto, path: Path, float16: bool) -> None:
    onnx.save(model, path)
    if float16:
        onnx.save(convert_float_to_float16(model), path.with_stem(f"{path.stem}-float16"))


def save_labels(labels: Iterable[str], path: Path) -> None:
    path.write_text("".join(f"{label}\n" for label in labels), encoding="utf-8")


class Detector(torch.nn.Module):
    """DETR with just the two outputs that `detections(detr)` takes."""

    def __init__(self) -> None:
        super().__init__()
        self.detr = DetrForObjectDetection.from_pretrained(DETECTOR, attn_implementation="eager")

    def forward(self, pictures: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        found = self.detr(pictures)
        return found.logits, found.pred_boxes


def export_detector(folder: Path, float16: bool) -> None:
    detector = Detector()
    save_model(to_onnx(detector, DETECTOR_SIZE, ["logits", "boxes"]), folder / "detr.onnx", float16)
    names = detector.detr.config.id2label or {}
    save_labels((name for _, name in sorted(names.items())), folder / "coco.txt")


def export_classifier(folder: Path, float16: bool) -> None:
    classifier = timm.create_model(f"hf_hub:{CLASSIFIER}", pretrained=True)
    save_model(to_onnx(classifier, CLASSIFIER_SIZE, ["logits"]), folder / "resnet18.onnx", float16)
    # Each description is a list of synonyms.
    names = ImageNetInfo().label_descriptions()
    save_labels((name.partition(",")[0] for name in names), folder / "imagenet.txt")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the files go")
    parser.add_argument("--float16", action="store_true", help="also write NAME-float16.onnx")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    export_classifier(arguments.folder, arguments.float16)
    export_detector(arguments.folder, arguments.float16)


if __name__ == "__main__":
    main()
