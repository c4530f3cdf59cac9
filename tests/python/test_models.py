"""PyTorch modules as `model(NAME)`, against the same modules called directly."""

import dataclasses
from collections import OrderedDict, namedtuple

import numpy
import pytest
import tfcap
import torch
import torchvision
from torch import nn
from torch.testing import assert_close

RUN = "tensor | model(net)"


def as_tensor(picture, device="cpu"):
    return (torch.from_numpy(picture).permute(2, 0, 1)[None] / 255).to(device)


def test_resnet(device, noise):
    torch.manual_seed(0)
    net = torchvision.models.resnet18().to(device)
    f = tfcap.Filter("scale(224, 224) | tensor | model(net)", format="RGB", models={"net": net})
    assert f.device.startswith(device)
    for _ in range(3):
        frame = noise(224, 224, 3)
        scores = torch.from_dlpack(f(frame))
        with torch.no_grad():
            assert_close(scores, net(as_tensor(frame, device)).cpu(), atol=1e-2, rtol=0)
    assert f.stats.launches == 3 and not net.bn1.running_mean.any()


def test_frames_in_flight_batches_and_sizes(device, noise):
    net = nn.Conv2d(3, 2, 1).to(device)
    f = tfcap.Filter(RUN, models={"net": net}, frames_in_flight=4)
    batches = [[noise(side, 8, 3), noise(side, 8, 3)] for side in [6] * 9 + [4] * 9]
    for result, batch in zip(f.map(batches), batches, strict=True):
        expected = net(torch.cat([as_tensor(each, device) for each in batch]))
        assert_close(torch.from_dlpack(result), expected.cpu(), atol=1e-3, rtol=0)


Pair = namedtuple("Pair", "low high")


@dataclasses.dataclass
class Record:
    low: torch.Tensor
    high: torch.Tensor


@dataclasses.dataclass
class ModelOutput(OrderedDict):
    """As in transformers: a dataclass that is also a dict of the fields that are set."""

    loss: torch.Tensor = None
    low: torch.Tensor = None
    states: tuple = None

    def __post_init__(self):
        self.update({name: value for name, value in vars(self).items() if value is not None})


@pytest.mark.parametrize(
    ("pack", "second"),
    [
        (lambda a, b: (a, b), "1"),
        (lambda a, b: [a, None, b], "1"),
        (lambda a, b: {"low": a, "count": 2, "high": b}, "high"),
        (Pair, "high"),
        (Record, "high"),
        (lambda a, b: ModelOutput(low=a, states=(a, b)), "states_1"),
    ],
)
def test_several_outputs(device, noise, pack, second):
    models = {"net": lambda x: pack(x - 1, x + 1)}
    f = tfcap.Filter(f"m = {RUN}; m.{second} | report; m", models=models, device=device)
    result = f(picture := noise(6, 8, 3))
    assert_close(torch.from_dlpack(result), as_tensor(picture) - 1)
    assert_close(torch.from_numpy(result.reports["report"]), as_tensor(picture) + 1)


@pytest.mark.parametrize(
    ("net", "plain"),
    [
        (lambda x: x > 0.5, lambda y: y.to(torch.uint8)),
        (lambda x: x.bfloat16(), lambda y: y.float()),
        (lambda x: x.half(), lambda y: y),
        (lambda x: (x > 0.5).sum(), lambda y: y[None]),
        (lambda x: x.permute(0, 3, 2, 1), lambda y: y),
    ],
)
def test_output_types_and_layouts(device, noise, net, plain):
    result = tfcap.Filter(RUN, models={"net": net}, device=device)(picture := noise(6, 8, 3))
    assert_close(torch.from_dlpack(result), plain(net(as_tensor(picture))))


def test_further_inputs_are_keywords(device, noise):
    def net(x, *, offset, gain):
        return x * gain + offset

    text = "tensor | model(net, gain=extra@g(float32[1]), offset=(in | invert | tensor))"
    f = tfcap.Filter(text, models={"net": net}, device=device)
    x = as_tensor(picture := noise(6, 8, 3))
    for gain in 3, 5:
        assert_close(torch.from_dlpack(f(picture, g=gain)), x * gain + 1 - x)


def test_one_module_twice_that_changes_its_input(device, noise):
    text = "t = tensor; t | model(net) | report@a; t | model(net) | model(net) | report@b; t"
    result = tfcap.Filter(text, models={"net": lambda x: x.add_(1)}, device=device)(
        picture := noise(6, 8, 3)
    )
    for offset, made in enumerate([numpy.asarray(result), *result.reports.values()]):
        assert_close(torch.from_numpy(made), as_tensor(picture) + offset)


def test_boxes_from_a_module(device, noise):
    rows = torch.tensor([[[2, 1, 6, 5, 0.75, 3], [0, 0, 2, 2, 0.125, 1]]], device=device)
    text = "scale(8, 6) | tensor | model(net) | detections(rows, score=0.5) | attach@found; in"
    f = tfcap.Filter(text, models={"net": lambda x: rows + 0}, device=device)
    (box,) = f(noise(12, 16, 3)).attachments["found"].boxes
    assert box[:6] == (4, 2, 8, 8, 0.75, 3)
    f.params["detections.score"] = 0.1
    assert len(f(noise(12, 16, 3)).attachments["found"].boxes) == 2


class Refusal(Exception):
    pass


@pytest.mark.parametrize("error", [Refusal("no"), Refusal("é" * 2000), KeyboardInterrupt()])
def test_an_exception_at_the_start_reaches_the_caller(device, noise, error):
    def net(x):
        raise error

    with pytest.raises(type(error)) as caught:
        tfcap.Filter(RUN, models={"net": net}, device=device)(noise(6, 8, 3))
    assert caught.value is error and caught.traceback[-1].name == "net"


def test_an_exception_belongs_to_its_frame():
    def net(x):
        if (value := int(x.max())) % 2:
            raise Refusal(value)
        return x

    f = tfcap.Filter("tensor(type=uint8) | model(net)", models={"net": net}, device="cpu")
    values = [11, 1, 2, 3, 4, 6, 5, 5, 8]
    results = [f.submit(numpy.full((6, 8, 3), value, numpy.uint8)) for value in values]
    for value, result in reversed(list(zip(values, results, strict=True))):
        if value % 2:
            with pytest.raises(Refusal) as caught:
                numpy.from_dlpack(result)
            assert caught.value.args == (value,)
        else:
            assert (numpy.asarray(result) == value).all()


@pytest.mark.parametrize(
    ("net", "error", "words"),
    [
        (lambda x: "cat", TypeError, "str, which holds no tensor"),
        (lambda x: x * 1j, TypeError, "complex64"),
        (lambda x: [x] * 17, tfcap.LimitError, "17 tensors"),
        (lambda x: x[x > 2], tfcap.InvalidError, "empty"),
        (
            lambda x: x[:, :1] if x.any() else x,
            tfcap.InvalidError,
            r"\[1, 1, 6, 8\].*\[1, 3, 6, 8\]",
        ),
        (nn.Linear(5, 5), RuntimeError, "shapes cannot be multiplied"),
        (nn.Linear(8, 5, device="meta"), tfcap.InvalidError, "on meta, and the filter on cpu"),
        ("net.pt", TypeError, "cannot be called"),
    ],
)
def test_a_wrong_module(noise, net, error, words):
    with pytest.raises(error, match=words):
        tfcap.Filter(RUN, models={"net": net}, device="cpu")(noise(6, 8, 3))


def test_outputs_must_keep_their_order(noise):
    def net(x):
        return {"b": -x, "a": x} if x.any() else {"a": x, "b": -x}

    f = tfcap.Filter("m = tensor | model(net); m.a", models={"net": net}, device="cpu")
    with pytest.raises(tfcap.InvalidError, match=r"'b', .* 'a', and for zeros"):
        f(noise(4, 4, 3))


def test_a_module_cannot_use_a_filter(noise):
    def net(x):
        return f(picture) if x.any() else x

    f, picture = tfcap.Filter(RUN, models={"net": net}, device="cpu"), noise(6, 8, 3)
    with pytest.raises(tfcap.InvalidError, match="a model cannot use tfcap"):
        f(picture)
