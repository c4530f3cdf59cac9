"""What a frame gives: its outputs as DLPack arrays, where they came from, and its metadata."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._arrays import CUDA, HOST, TYPES
from ._errors import InvalidError
from ._layout import layout_of
from ._setup import Flight, Target

_LEGACY_STREAM, _UNKNOWN_STREAM = 1, -1  # As DLPack numbers them.


class Box(NamedTuple):
    """A rectangle in the pixels of the input that it was found in, which may be an `item`."""

    x: float
    y: float
    width: float
    height: float
    score: float
    class_index: int
    label: str | None
    id: int
    item: int


class Origin:
    """Where a picture came from, or the picture that an array was made of."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read = read  # Waits for the frame, and gives what copy_origin made.

    def _field(self, index: int) -> Any:
        return (self._read() or (None, 0, None, []))[index]

    @property
    def to_source(self) -> NDArray[numpy.float64] | None:
        """The 3x3 matrix that takes a place (x, y, 1) here to the input, if there is one."""
        data = self._field(0)
        return None if data is None else numpy.frombuffer(data).reshape(3, 3)

    @property
    def source(self) -> str | int:
        """That input's name, or its index among the items of `in`."""
        source: str | int = self._field(1)
        return source

    @property
    def box(self) -> Box | None:
        """Of a crop, the box that it was cut from."""
        fields = self._field(2)
        return None if fields is None else Box(*fields)

    @property
    def items(self) -> tuple["Origin | None", ...]:
        """The origins of a batch's items, with None for a missing one."""
        return tuple(None if each is None else Origin(_constant(each)) for each in self._field(3))


class Attachment(Origin):
    """What an `attach` got. `boxes` is empty unless that was a list of boxes."""

    def __init__(self, array: NDArray[Any], boxes: list[Box], origin: object) -> None:
        super().__init__(_constant(origin))
        self.array, self.boxes = array, boxes

    def __repr__(self) -> str:
        return f"<Attachment {self.array.dtype}{list(self.array.shape)}, {len(self.boxes)} boxes>"


class Output(Origin):
    """A picture or an array that a frame made. Take it with any library's `from_dlpack`."""

    def __init__(
        self,
        flight: Flight,
        target: Target | None,
        read: Callable[[], Any],
        plane: int | None = None,
    ) -> None:
        super().__init__(read)
        self._flight, self._own_target, self._plane = flight, target, plane

    @property
    def _target(self) -> Target:
        if self._own_target:
            return self._own_target
        if self._flight.items:
            raise InvalidError("the output is a batch of pictures, so take those of its `pictures`")
        raise InvalidError("a filter with reports_only makes no main output")

    @property
    def format(self) -> str:
        """The pixel format, or an array's type."""
        return self._target.media.format

    @property
    def dtype(self) -> numpy.dtype[Any]:
        return numpy.dtype(layout_of(self._target.media).dtype)

    @property
    def shape(self) -> tuple[int, ...]:
        media = self._target.media
        layout = layout_of(media)
        shape = layout.shape if self._plane is None else layout.planes[self._plane].shape
        if shape is None:
            raise InvalidError(
                f"{media.format} of {media.width}x{media.height} is no single array, so take "
                "its `planes`"
            )
        return shape

    @property
    def planes(self) -> tuple["Output", ...]:
        """An array for each plane."""
        if self._plane is not None:
            return (self,)
        count = len(layout_of(self._target.media).planes)
        return tuple(Output(self._flight, self._target, self._read, i) for i in range(count))

    def __repr__(self) -> str:
        name = type(self).__name__
        if not self._own_target:
            return f"<{name}>"
        format, width, height, shape, _ = self._own_target.media
        return f"<{name} {format}{list(shape) or f' {width}x{height}'}>"

    def __dlpack_device__(self) -> tuple[int, int]:
        gpu = self._target.gpu
        return (CUDA, gpu.index) if gpu else (HOST, 0)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = self.__dlpack_device__()
        if dl_device not in (None, device) or (copy and device[0] != HOST):
            raise BufferError("tfcap does not copy an output to or on a GPU; take it, then copy it")
        media, lease, gpu = self._target
        flight = self._flight
        consumer = stream if stream and stream != _UNKNOWN_STREAM else _LEGACY_STREAM
        if gpu and flight.done and flight.outcome is None and stream != _UNKNOWN_STREAM:
            flight.done.precede(gpu, consumer)
        else:
            self._read()
        if gpu:
            lease.add_consumer(consumer)
        layout = layout_of(media)
        address = lease.address + layout.planes[self._plane or 0].offset
        array = _core.export_array(lease, address, *TYPES[layout.dtype], self.shape, device)
        if copy:
            array = numpy.from_dlpack(array).copy()
        return array.__dlpack__(max_version=max_version)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._target.gpu:
            raise TypeError("the output is on the GPU, where NumPy cannot read it")
        return numpy.array(numpy.from_dlpack(self), dtype, copy=copy)


class Result(Output):
    """A frame's main output, and all else that it gave. Reading it waits for the frame."""

    def __init__(self, flight: Flight, receive: Callable[[Flight], None]) -> None:
        def outcome() -> Any:
            if flight.outcome is None:
                receive(flight)
            if isinstance(flight.outcome, BaseException):
                raise flight.outcome
            return flight.outcome

        super().__init__(flight, flight.main, lambda: outcome()[0][0])
        self._outcome = outcome

    def wait(self) -> "Result":
        """Waits for the frame, and raises its error if it failed."""
        self._outcome()
        return self

    @cached_property
    def outputs(self) -> dict[str, Output]:
        """The named outputs."""
        outcome = self._outcome
        return {
            name: Output(self._flight, target, _origin_of(outcome, index))
            for index, (name, target) in enumerate(self._flight.outputs.items(), 1)
        }

    @cached_property
    def pictures(self) -> tuple[Output | None, ...]:
        """The items of a main output that is a batch of pictures, with None for a missing one."""
        return tuple(
            Output(self._flight, target, _constant(origin)) if target and origin else None
            for target, origin in zip(self._flight.items, self._field(3), strict=False)
        )

    @cached_property
    def reports(self) -> dict[str, NDArray[Any]]:
        """The array of each `report`, by its label."""
        return {fields[0]: _array(*fields[1:]) for fields in self._outcome()[1]}

    @cached_property
    def attachments(self) -> dict[str, Attachment]:
        """What each `attach` got, by its label."""
        return {
            array[0]: Attachment(_array(*array[1:]), [Box(*box) for box in boxes], origin)
            for array, boxes, origin in self._outcome()[2]
        }


def _constant(value: object) -> Callable[[], Any]:
    return lambda: value


def _origin_of(outcome: Callable[[], Any], output: int) -> Callable[[], Any]:
    return lambda: outcome()[0][output]


def _array(dtype: str, shape: list[int], data: bytearray) -> NDArray[Any]:
    return numpy.frombuffer(data, dtype).reshape(shape)
