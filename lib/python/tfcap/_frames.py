"""What the caller gives for an input, as the library takes it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Form, made_dense, size_of, view_of
from ._errors import InvalidError
from ._layout import Format, Layout, Media, as_format, layout_of, media_of

PAGEABLE, PINNED, DEVICE = range(3)  # The library's kinds of memory.


class DLPackArray(Protocol):
    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...


Picture: TypeAlias = DLPackArray | tuple[DLPackArray, ...]
# The address, the stride, the bytes from there on, and the kind of memory.
PlaneAt: TypeAlias = tuple[int, int, int, int]
# The name, the type, the shape and the address.
HostArray: TypeAlias = tuple[str, str, tuple[int, ...], int]


@dataclass(frozen=True, eq=False)
class Frame:
    """A picture that has a format of its own, regions or a time.

    `regions` are rows of x, y, width and height, which a score and an id may follow. A mapping
    has such rows for each label. `time` is in seconds.
    """

    data: Picture
    format: str | Format | None = None
    _: KW_ONLY
    regions: ArrayLike | Mapping[str, ArrayLike] | None = None
    time: float = 0


class Port(NamedTuple):
    """The fields of a tfcap_frame that differ from port to port."""

    source: list[PlaneAt]
    target: list[PlaneAt]
    arrays: list[HostArray]
    kind: int = 0
    time: float = 0


class Input(NamedTuple):
    media: Media
    on_device: bool
    port: Port
    owners: object  # What keeps the port's memory alive.


def read_input(given: Picture | Frame, default: Format, device: _core.Device, stream: int) -> Input:
    frame = given if isinstance(given, Frame) else Frame(given)
    arrays = frame.data if isinstance(frame.data, tuple) else (frame.data,)
    format = default if frame.format is None else as_format(frame.format)
    views = [view_of(array, device, stream) for array in arrays]
    media, by_view = _find_planes(format, *[view.form for view in views])
    if not all(by_view):
        views = [
            view if planes else made_dense(array, view)
            for array, view, planes in zip(arrays, views, by_view, strict=True)
        ]
        media, by_view = _find_planes(format, *[view.form for view in views])
    planes = [
        (view.address + offset, stride, size, memory)
        for view, own in zip(views, by_view, strict=True)
        for offset, stride, size, memory in own
    ]
    regions = _read_regions(frame.regions)
    port = Port(planes, [], list_arrays(regions), 0, frame.time)
    return Input(media, views[0].form.on_device, port, (views, regions))


@lru_cache(256)
def _find_planes(format: Format, *forms: Form) -> tuple[Media, list[list[PlaneAt]]]:
    """What the arrays hold, and the planes in each, with offsets in place of addresses.

    An array whose gaps the library cannot take gets no planes.
    """
    media = media_of(format, forms)
    layout = layout_of(media)
    first_dense = _first_dense_axis(media, layout, len(forms))
    return media, [
        _planes_in(form, layout, first_dense, len(forms)) if form.is_dense(first_dense) else []
        for form in forms
    ]


def _first_dense_axis(media: Media, layout: Layout, count: int) -> int:
    """The axes of the caller's arrays before this one may have gaps."""
    if media.shape:
        return 0
    if count == len(layout.planes):
        return 1
    if any(plane.stride != layout.planes[0].stride for plane in layout.planes):
        return 0
    return len(layout.shape or ()) - 1


def _planes_in(form: Form, layout: Layout, first_dense: int, count: int) -> list[PlaneAt]:
    memory = DEVICE if form.on_device else PAGEABLE
    if first_dense == 0:
        return planes_at(0, layout, memory)
    # The stride of an axis of length 1 means nothing.
    row_bytes = size_of(form.dtype, form.shape[first_dense:])
    steps = [
        step if length > 1 else row_bytes
        for length, step in zip(form.shape[:first_dense], form.strides, strict=False)
    ]
    size = row_bytes + sum((n - 1) * step for n, step in zip(form.shape, steps, strict=False))
    if count == len(layout.planes):
        starts = [0]
    elif first_dense == 2:
        starts = [index * steps[0] for index in range(len(layout.planes))]
    else:
        starts = [plane.offset // plane.stride * steps[0] for plane in layout.planes]
    return [(start, steps[-1], size - start, memory) for start in starts]


def planes_at(address: int, layout: Layout, memory: int) -> list[PlaneAt]:
    return [
        (address + plane.offset, plane.stride, layout.size - plane.offset, memory)
        for plane in layout.planes
    ]


def _read_regions(given: ArrayLike | Mapping[str, ArrayLike] | None) -> dict[str, NDArray[Any]]:
    if given is None:
        return {}
    named = (
        {f"regions/{label}": rows for label, rows in given.items()}
        if isinstance(given, Mapping)
        else {"regions": given}
    )
    arrays = {name: numpy.asarray(rows, numpy.float32, "C") for name, rows in named.items()}
    return {name: array for name, array in arrays.items() if array.size}


def read_extra(name: str, given: Any, declared: Media) -> NDArray[Any]:
    """An array keeps its type. Python's numbers get the declared one, unless it would cut them."""
    array = numpy.asarray(given, order="C")
    if not hasattr(given, "dtype") and not (array.dtype.kind == "f" and "int" in declared.format):
        array = numpy.asarray(given, declared.format)
    # The library only counts the elements, so it would take a transposed array too.
    axes, wanted = ([n for n in shape if n != 1] for shape in (array.shape, declared.shape))
    if len(axes) > 1 and axes != wanted:
        raise InvalidError(
            f"the array {name!r} is {array.dtype}{list(array.shape)}, "
            f"and has to be {declared.format}{list(declared.shape)}"
        )
    if not array.dtype.isnative:
        raise InvalidError(f"the array {name!r} is not in this machine's byte order")
    return numpy.atleast_1d(array)


def list_arrays(arrays: Mapping[str, NDArray[Any]]) -> list[HostArray]:
    return [(name, each.dtype.name, each.shape, each.ctypes.data) for name, each in arrays.items()]
