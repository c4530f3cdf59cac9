"""A PyTorch module as a model. Only a filter that is given one imports this, and so torch."""

import traceback
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from itertools import chain
from typing import Any, NamedTuple

import torch

from . import _core
from ._arrays import TYPES, name_of
from ._errors import InvalidError, UnsupportedError

# The name, type, shape and address of one of the library's tensors.
Spec = tuple[str | None, str, list[int], int]
Named = list[tuple[str | None, torch.Tensor]]

_WIDER_TYPES = {torch.bool: torch.uint8, torch.bfloat16: torch.float32}
_WARM_UP_RUNS = 3
_MOST_ERROR_BYTES = 400  # The library's message has to hold all of it.


class _Captured(NamedTuple):
    """A module's work as a CUDA graph, which always reads and writes the same tensors."""

    graph: torch.cuda.CUDAGraph
    inputs: Named
    outputs: Named


def device_of(modules: Iterable[object]) -> torch.device | None:
    """Where the first of their weights lies."""
    for module in modules:
        if isinstance(module, torch.nn.Module):
            for weights in chain(module.parameters(), module.buffers()):
                return weights.device
    return None


class Model:
    """The calls of a tfcap_model. They come from any thread."""

    def __init__(
        self,
        name: str,
        module: Callable[..., Any],
        device: _core.Device,
        failures: deque[tuple[str, BaseException]],
    ) -> None:
        if not callable(module):
            raise TypeError(
                f"the model {name!r} is a {type(module).__name__}, which cannot be called"
            )
        self._place = torch.device(name_of(device))
        if (own := device_of([module])) not in (None, self._place):
            raise InvalidError(f"the model {name!r} is on {own}, and the filter on {self._place}")
        if isinstance(module, torch.nn.Module):
            module.eval()
        self._name, self._module, self._device, self._failures = name, module, device, failures
        # On a GPU, each session's graph or the reason that it has none.
        self._sessions: dict[int, _Captured | str] = {}

    def describe(self, inputs: list[Spec]) -> list[tuple[str | None, str, list[int]]]:
        outputs = self._forward(self._zeros(inputs))
        return [(name, _type_of(tensor), list(tensor.shape)) for name, tensor in outputs]

    def open(self, session: int, inputs: list[Spec]) -> None:
        if not self._device.is_gpu:
            return
        stream = torch.cuda.Stream(self._place)  # type: ignore[no-untyped-call]
        stream.wait_stream(torch.cuda.current_stream(self._place))
        with torch.cuda.stream(stream):
            self._sessions[session] = captured = self._capture(self._zeros(inputs))
        stream.synchronize()
        if isinstance(captured, str):
            warnings.warn(
                f"the model {self._name!r} runs between two launches, because {captured}",
                RuntimeWarning,
                stacklevel=1,
            )

    def run(
        self, session: int, inputs: list[Spec], outputs: list[Spec], stream: int, is_capturing: bool
    ) -> None:
        if is_capturing:
            captured = self._sessions[session]
            if isinstance(captured, str):
                raise UnsupportedError(captured)
            self._load(captured.inputs, inputs, stream)
            self._device.capture_child(stream, captured.graph.raw_cuda_graph())
            self._store(captured.outputs, outputs, stream)
            return
        with self._on(stream) if self._device.is_gpu else nullcontext():
            # The module gets copies, because it may change its inputs or keep them.
            tensors = self._zeros(inputs)
            self._load(tensors, inputs, stream)
            self._store(self._forward(tensors), outputs, stream)

    def close(self, session: int) -> None:
        self._sessions.pop(session, None)

    def fail(self, error: BaseException) -> str:
        """Keeps an exception for the filter to raise, and gives its text for the library."""
        text = traceback.format_exception_only(error)[0].splitlines()[0].replace("\0", " ")
        text = text.encode(errors="replace")[:_MOST_ERROR_BYTES].decode(errors="ignore")
        self._failures.append((text, error))
        return text

    def _on(self, stream: int) -> torch.cuda.StreamContext:
        wrapped = torch.cuda.ExternalStream(stream, self._place)  # type: ignore[no-untyped-call]
        return torch.cuda.stream(wrapped)

    def _zeros(self, specs: list[Spec]) -> Named:
        return [
            (name, torch.zeros(shape, dtype=getattr(torch, dtype), device=self._place))
            for name, dtype, shape, _ in specs
        ]

    def _forward(self, inputs: Named) -> Named:
        # The caller's thread may be in an autocast block, which the library's threads are not.
        with torch.no_grad(), torch.autocast(self._place.type, enabled=False):
            made = self._module(inputs[0][1], **{name or "": each for name, each in inputs[1:]})
            outputs = [(name, self._plain(each)) for name, each in _tensors_in(made, None)]
        if not outputs:
            raise TypeError(f"the model gave a {type(made).__name__}, which holds no tensor")
        return outputs

    def _plain(self, tensor: torch.Tensor) -> torch.Tensor:
        """The same values in a type and a layout that the library has."""
        tensor = tensor.to(self._place, _WIDER_TYPES.get(tensor.dtype, tensor.dtype))
        if _type_of(tensor) not in TYPES:
            raise TypeError(
                f"the model gave a tensor of {_type_of(tensor)}, which tfcap does not have"
            )
        return tensor.reshape(tensor.shape or 1).resolve_neg().contiguous()

    def _capture(self, inputs: Named) -> _Captured | str:
        for _ in range(_WARM_UP_RUNS):
            self._forward(inputs)
        # A capture that fails leaves PyTorch's allocator and random numbers in a bad state, so
        # look for the usual cause beforehand.
        with _noting_waits() as noted:
            self._forward(inputs)
        if any("called a synchronizing CUDA operation" in str(each.message) for each in noted):
            return "it waits for the GPU, as .item() or a copy to or from the host does"
        graph = torch.cuda.CUDAGraph(keep_graph=True)
        graph.capture_begin(capture_error_mode="thread_local")
        try:
            try:
                outputs = self._forward(inputs)
            finally:
                graph.capture_end()
        except RuntimeError as error:
            return f"PyTorch cannot capture it: {error}"
        return _Captured(graph, inputs, outputs)

    def _load(self, tensors: Named, specs: list[Spec], stream: int) -> None:
        for (_, tensor), (*_, address) in zip(tensors, specs, strict=True):
            self._device.copy(tensor.data_ptr(), address, tensor.nbytes, stream)

    def _store(self, tensors: Named, specs: list[Spec], stream: int) -> None:
        made = [_as_text(name, _type_of(tensor), list(tensor.shape)) for name, tensor in tensors]
        promised = [_as_text(name, dtype, shape) for name, dtype, shape, _ in specs]
        if made != promised:
            raise InvalidError(
                f"the model gave {', '.join(made)}, and for zeros it gave {', '.join(promised)}; "
                "its outputs must not change their order, types or shapes"
            )
        for (_, tensor), (*_, address) in zip(tensors, specs, strict=True):
            self._device.copy(address, tensor.data_ptr(), tensor.nbytes, stream)


@contextmanager
def _noting_waits() -> Iterator[list[warnings.WarningMessage]]:
    """Collects a warning for each time that PyTorch waits for the GPU."""
    before = torch.cuda.get_sync_debug_mode()
    with warnings.catch_warnings(record=True) as noted:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            yield noted
        finally:
            torch.cuda.set_sync_debug_mode(before)


def _type_of(tensor: torch.Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def _as_text(name: str | None, dtype: str, shape: list[int]) -> str:
    return f"{dtype}{shape} {name!r}" if name else f"{dtype}{shape}"


def _tensors_in(value: Any, name: str | None) -> Iterator[tuple[str | None, torch.Tensor]]:
    """Those of nested containers, in order. A name joins the keys and indices that lead to one."""
    if isinstance(value, torch.Tensor):
        yield name, value
        return
    parts: Iterable[tuple[object, Any]] = ()
    if isinstance(value, Mapping):
        parts = value.items()
    elif fields := getattr(value, "__match_args__", None):  # Named tuples and dataclasses.
        parts = [(field, getattr(value, field)) for field in fields]
    elif isinstance(value, tuple | list):
        parts = [(index if name else None, each) for index, each in enumerate(value)]
    for key, each in parts:
        yield from _tensors_in(each, None if key is None else f"{name}_{key}" if name else str(key))
