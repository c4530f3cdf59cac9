"""The DLPack arrays that come in."""

from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy

from . import _core
from ._errors import InvalidError

HOST, CUDA, CUDA_HOST, CUDA_MANAGED = 1, 2, 3, 13  # DLPack's device types.
_TYPE_CODES = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
# DLPack's code and bits for each type that the library has.
TYPES = {
    f"{_TYPE_CODES[code]}{bits}": (code, bits)
    for code in range(3)
    for bits in (8, 16, 32, 64)
    if (code, bits) != (2, 8)
}


def size_of(dtype: str, shape: tuple[int, ...]) -> int:
    return TYPES[dtype][1] // 8 * prod(shape)


class Form(NamedTuple):
    """All about an array that usually stays the same from frame to frame. Strides count bytes."""

    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    on_device: bool

    def __str__(self) -> str:
        return f"{self.dtype}{list(self.shape)}"

    def is_dense(self, first: int) -> bool:
        """Whether the dimensions from `first` on have no gaps, and those before step forward."""
        least = size_of(self.dtype, ())
        for axis in reversed(range(len(self.shape))):
            count, stride = self.shape[axis], self.strides[axis]
            if count > 1 and (stride != least if axis >= first else stride < least):
                return False
            least += (count - 1) * stride
        return True


class View(NamedTuple):
    """An array of the caller's."""

    owner: object
    address: int
    form: Form


def view_of(array: Any, device: _core.Device, stream: int) -> View:
    """Takes an array. If it is on the GPU, `stream` waits for the work that makes it."""
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"expected an array with __dlpack__, not {type(array).__name__}")
    kind, index = array.__dlpack_device__()
    on_device = kind not in (HOST, CUDA_HOST)
    if on_device and not (kind in (CUDA, CUDA_MANAGED) and device.is_gpu and index == device.index):
        place = f"cuda:{index}" if kind in (CUDA, CUDA_MANAGED) else f"DLPack device {int(kind)}"
        raise InvalidError(f"the array is on {place}, and the filter on {name_of(device)}")
    order = {"stream": stream} if on_device else {}
    try:
        capsule = array.__dlpack__(**order, max_version=(1, 0))
    except TypeError:  # DLPack's way to meet a producer from before its version 1.
        capsule = array.__dlpack__(**order)
    owner, address, code, bits, shape, strides = _core.import_capsule(capsule)
    return View(owner, address, _form_of(code, bits, tuple(shape), tuple(strides), on_device))


@lru_cache(256)
def _form_of(
    code: int, bits: int, shape: tuple[int, ...], strides: tuple[int, ...], on_device: bool
) -> Form:
    """From DLPack's fields, whose strides count elements."""
    dtype = f"{_TYPE_CODES.get(code, 'other')}{bits}"
    if dtype not in TYPES:
        raise InvalidError(f"an array of {dtype.replace('bool8', 'bool')} cannot be an input")
    return Form(dtype, shape, tuple(stride * bits // 8 for stride in strides), on_device)


def made_dense(array: Any, view: View) -> View:
    """A copy of a host array, without gaps."""
    form = view.form
    if form.on_device:
        raise InvalidError(
            f"the {form} on the GPU has strides of {list(form.strides)} bytes; make it contiguous"
        )
    copy = numpy.from_dlpack(array).copy(order="C")
    return View(copy, copy.ctypes.data, form._replace(strides=copy.strides))


def name_of(device: _core.Device) -> str:
    return f"cuda:{device.index}" if device.is_gpu else "cpu"
