"""An exception for each of the library's statuses."""


class Error(Exception):
    """The base of tfcap's exceptions."""


class InvalidError(Error, ValueError):
    """A bad argument, graph text or file content."""


class UnsupportedError(Error):
    """This device cannot do it."""


class NoDeviceError(Error):
    """There is no such GPU, or no driver."""


class OutOfMemoryError(Error, MemoryError):
    """Device or pinned memory has run out."""


class CompileError(Error):
    """A kernel did not compile. The message holds the compiler's log."""


class CallbackError(Error):
    """A model or a captured library failed."""


class LimitError(Error, ValueError):
    """Something is past a documented limit."""


class FileError(Error, OSError):
    """A file could not be read."""


class DeviceError(Error):
    """CUDA refused a call."""


class DeviceLostError(DeviceError):
    """A kernel faulted, and the device does no more work."""


_BY_STATUS = {
    2: InvalidError,
    3: UnsupportedError,
    4: NoDeviceError,
    5: OutOfMemoryError,
    6: CompileError,
    7: CallbackError,
    8: LimitError,
    9: FileError,
    10: DeviceError,
    11: DeviceLostError,
}


def from_status(status: int, message: str) -> Error:
    return _BY_STATUS.get(status, Error)(message)
