"""Pixel formats, and the shapes of the arrays that hold them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

from . import _core
from ._arrays import TYPES, Form, size_of
from ._errors import InvalidError

# The names of the library's values, which count from 1.
_COLOR_CHOICES = {
    "matrix": "bt601 bt709 bt2020 fcc smpte240m",
    "range": "limited full",
    "siting": "center left top top-left",
    "transfer": "bt709 srgb gamma18 gamma20 gamma22 gamma28 linear pq hlg",
    "primaries": "bt709 smpte170m bt470bg bt470m bt2020 display-p3 dci-p3 adobe-rgb",
}
_PROBE = 48  # A side that every format's subsampling and packing divide.
_PACKED_IN_WORDS = re.compile(r"^(v210|r210|Y410)$|10[Ax]2")
_PACKED_IN_SHORTS = re.compile(r"1[02456]|64")


@dataclass(frozen=True)
class Format:
    """A pixel format and its colours. What is None takes GStreamer's default."""

    name: str
    matrix: Literal["bt601", "bt709", "bt2020", "fcc", "smpte240m"] | None = None
    range: Literal["limited", "full"] | None = None
    siting: Literal["center", "left", "top", "top-left"] | None = None
    transfer: str | None = None
    primaries: str | None = None

    def __post_init__(self) -> None:
        if self.name not in TYPES and self.name not in _pixel_formats():
            raise InvalidError(f"there is no pixel format or array type {self.name!r}")
        for field, choices in _COLOR_CHOICES.items():
            if (value := getattr(self, field)) not in (None, *choices.split()):
                listed = choices.replace(" ", ", ")
                raise InvalidError(f"the {field} is {value!r}, and has to be one of {listed}")

    @cached_property
    def _colors(self) -> tuple[int, ...]:
        return tuple(
            [None, *choices.split()].index(getattr(self, field))
            for field, choices in _COLOR_CHOICES.items()
        )


class Media(NamedTuple):
    """What a port holds: a picture, or with a shape an array. The defaults leave all open."""

    format: str = ""
    width: int = 0
    height: int = 0
    shape: tuple[int, ...] = ()
    colors: tuple[int, ...] = (0,) * len(_COLOR_CHOICES)


class Plane(NamedTuple):
    offset: int
    stride: int
    shape: tuple[int, ...]


class Layout(NamedTuple):
    """A picture or an array without padding."""

    dtype: str
    size: int
    planes: tuple[Plane, ...]
    shape: tuple[int, ...] | None  # Of all planes as one array, if they make one.


class _Traits(NamedTuple):
    dtype: str
    channels: tuple[int, ...]  # Of each plane.
    row_bytes: int  # Of the first plane, in a picture with sides of _PROBE.
    size: int  # Of that whole picture.


@cache
def _pixel_formats() -> frozenset[str]:
    return frozenset(_core.format_names())


@cache
def _traits(name: str) -> _Traits:
    sizes = _core.plane_sizes(name, _PROBE, _PROBE)
    pixel = sizes[0][1] // _PROBE
    if len(sizes) > 1:
        sample = pixel
        is_semi_planar = len(sizes) == 2 or name == "AV12"
        channels = tuple(2 if i == 1 and is_semi_planar else 1 for i in range(len(sizes)))
    else:
        sample = 4 if _PACKED_IN_WORDS.search(name) else 2 if _PACKED_IN_SHORTS.search(name) else 1
        channels = (max(pixel // sample, 1),)
    size = sum(rows * row_bytes for rows, row_bytes in sizes)
    return _Traits(f"uint{8 * sample}", channels, sizes[0][1], size)


def as_format(given: str | Format) -> Format:
    return given if isinstance(given, Format) else _named_format(given)


_named_format = cache(Format)


def wish_for(given: str | Format | None) -> Media:
    """An output's media, with nothing but the format and colours settled."""
    if given is None:
        return Media()
    format = as_format(given)
    return Media(format.name, colors=format._colors)


@lru_cache(256)
def layout_of(media: Media) -> Layout:
    if media.shape:
        size = size_of(media.format, media.shape)
        return Layout(media.format, size, (Plane(0, size, media.shape),), media.shape)
    traits = _traits(media.format)
    planes, size = [], 0
    sizes = _core.plane_sizes(media.format, media.width, media.height)
    for (rows, row_bytes), channels in zip(sizes, traits.channels, strict=True):
        columns = row_bytes // size_of(traits.dtype, (channels,))
        planes.append(Plane(size, row_bytes, (rows, columns, channels)[: 3 if channels > 1 else 2]))
        size += rows * row_bytes
    first = planes[0]
    shape: tuple[int, ...] | None = None
    if len(planes) == 1:
        shape = first.shape
    elif _is_stacked(traits):
        shape = (len(planes), *first.shape)
    elif size * _PROBE**2 == traits.size * media.width * media.height:
        shape = (size // first.stride, media.width)
    return Layout(traits.dtype, size, tuple(planes), shape)


def _is_stacked(traits: _Traits) -> bool:
    """Whether it has several planes, all alike."""
    count = len(traits.channels)
    return (
        count > 1 and max(traits.channels) == 1 and traits.size == count * _PROBE * traits.row_bytes
    )


def _guess_size(traits: _Traits, shape: tuple[int, ...], is_whole: bool) -> tuple[int, int]:
    if is_whole and _is_stacked(traits):
        shape = shape[1:]
    rows, columns = (*shape, 0, 0)[:2]
    if is_whole and not _is_stacked(traits):
        rows = rows * _PROBE * traits.row_bytes // traits.size
    row_bytes = size_of(traits.dtype, (columns, traits.channels[0]))
    return row_bytes * _PROBE // traits.row_bytes, rows


def _fits(form: Form, dtype: str, shape: tuple[int, ...] | None) -> bool:
    return shape is not None and form.dtype == dtype and form.shape in (shape, (*shape, 1))


def media_of(format: Format, forms: Sequence[Form]) -> Media:
    """What one array, or one for each plane, holds in this format."""
    if format.name in TYPES:
        if len(forms) != 1 or forms[0].dtype != format.name or 0 in forms[0].shape:
            raise InvalidError(
                f"expected one array of {format.name} with values, not {_list(forms)}"
            )
        return Media(format.name, shape=forms[0].shape or (1,))
    traits = _traits(format.name)
    width, height = _guess_size(traits, forms[0].shape if forms else (), len(forms) == 1)
    if width and height:
        media = Media(format.name, width, height, (), format._colors)
        layout = layout_of(media)
        if len(forms) == 1 and _fits(forms[0], layout.dtype, layout.shape):
            return media
        if len(forms) == len(layout.planes) and all(
            _fits(form, layout.dtype, plane.shape)
            # Decoders give interleaved chroma as plain rows.
            or (plane.offset and _fits(form, layout.dtype, _as_rows(plane.shape)))
            for form, plane in zip(forms, layout.planes, strict=True)
        ):
            return media
    raise InvalidError(f"{_list(forms)} is no {format.name} picture: {_example(format.name)}")


def _as_rows(shape: tuple[int, ...]) -> tuple[int, int]:
    return shape[0], shape[1] * (*shape, 1)[2]


def _list(forms: Sequence[Form]) -> str:
    return str(forms[0]) if len(forms) == 1 else f"({', '.join(map(str, forms))})"


def _example(name: str) -> str:
    layout = layout_of(Media(name, 1920, 1080))
    text = f"one of 1920x1080 is {layout.dtype}{list(layout.shape or ())}"
    planes = ", ".join(f"{layout.dtype}{list(plane.shape)}" for plane in layout.planes)
    return f"{text} or the tuple ({planes})" if len(layout.planes) > 1 else text
