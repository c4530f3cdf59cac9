"""Runs graph text on DLPack arrays, with one CUDA graph launch a frame."""

from . import _core
from ._errors import (
    CallbackError,
    CompileError,
    DeviceError,
    DeviceLostError,
    Error,
    FileError,
    InvalidError,
    LimitError,
    NoDeviceError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._filter import Filter, Stats
from ._frames import Frame
from ._layout import Format
from ._params import Params
from ._results import Attachment, Box, Origin, Output, Result

__version__ = _core.version()
__all__ = [
    "Attachment",
    "Box",
    "CallbackError",
    "CompileError",
    "DeviceError",
    "DeviceLostError",
    "Error",
    "FileError",
    "Filter",
    "Format",
    "Frame",
    "InvalidError",
    "LimitError",
    "NoDeviceError",
    "Origin",
    "OutOfMemoryError",
    "Output",
    "Params",
    "Result",
    "Stats",
    "UnsupportedError",
]

for _name in __all__:
    globals()[_name].__module__ = __name__
