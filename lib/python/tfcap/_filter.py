"""The filter that callers see, which makes the library's anew when the frames change."""

import atexit
import os
import re
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias

from . import _core
from ._arrays import name_of
from ._errors import Error, InvalidError, UnsupportedError
from ._frames import Frame, Input, Picture, list_arrays, read_extra, read_input
from ._layout import Format, Media, as_format, wish_for
from ._params import Change, Params, list_params
from ._results import Result
from ._setup import Config, Flight, Setup

if TYPE_CHECKING:
    from ._torch import Model

_INPUT, _OUTPUT, _EXTRA = range(3)  # The library's kinds of port.
_AUTO, _CUDA, _CPU = range(3)  # Its backends.
Given: TypeAlias = Picture | Frame | list[Any] | None

_open_filters: "weakref.WeakSet[Filter]" = weakref.WeakSet()
_spare_streams: dict[int, deque[int]] = {}  # By GPU. Closed filters leave theirs here.


class Stats(NamedTuple):
    """Counts since the kind of frame, or a structural parameter, last changed."""

    frames_in_flight: int = 0
    kernels: int = 0
    frames: int = 0
    launches: int = 0
    node_updates: int = 0
    instantiations: int = 0
    host_copies: int = 0
    timed_frames: int = 0
    device_ns: int = 0
    uploaded_bytes: int = 0
    downloaded_bytes: int = 0


class Filter:
    """Graph text that runs on frames. Any thread may use it.

    graph: the text, or the path of a file that holds it.
    format: that of the inputs, or the type of an input that is a plain array.
    output_format: that of the main output. By default it follows the input.
    outputs: the named outputs to make, each with its format or None. By default, all.
    models: the PyTorch modules or functions that the text runs as `model(NAME)`.
    device: "cpu", "cuda" or "cuda:N". By default that of the models, or else a GPU if there is one.
    frames_in_flight: how many frames `submit` and `map` keep running. 0 chooses.
    reports_only: makes no main output.
    """

    _is_open = False
    _started_in: ClassVar[int | None] = None  # The process that has the library's threads.

    def __init__(
        self,
        graph: str | os.PathLike[str] = "",
        *,
        format: str | Format = "RGB",
        output_format: str | Format | None = None,
        outputs: Mapping[str, str | Format | None] | None = None,
        models: Mapping[str, Callable[..., Any]] | None = None,
        device: object = None,
        frames_in_flight: int = 0,
        reports_only: bool = False,
    ) -> None:
        if frames_in_flight < 0:
            raise InvalidError(f"frames_in_flight is {frames_in_flight}, and cannot be negative")
        self._format = as_format(format)
        self._failures: deque[tuple[str, BaseException]] = deque(maxlen=64)  # Of the models.
        self._models: dict[str, Model] = {}
        if models:
            from . import _torch

            self._device = _open_device(device or _torch.device_of(models.values()))
            for name, module in models.items():
                self._models[name] = _torch.Model(name, module, self._device, self._failures)
        else:
            self._device = _open_device(device)
        text, path = (graph, None) if isinstance(graph, str) else ("", os.fspath(graph))
        if "\0" in text:
            raise InvalidError("the graph text holds a null character")
        # The garbage collector cannot see into the program, so that must not keep the models alive.
        proxies = {name: weakref.proxy(model) for name, model in self._models.items()}
        self._program = _core.Program(text, path, proxies)
        self._params = list_params(self._program)

        ports = self._program.ports()
        self._reads_in = not ports[0][2]
        self._inputs, all_outputs = (
            [name for kind, name, *_ in ports if kind == wanted and name]
            for wanted in (_INPUT, _OUTPUT)
        )
        self._extras = {
            name: Media(*array) for kind, name, _, array in ports if kind == _EXTRA and name
        }
        wishes = dict.fromkeys(all_outputs) if outputs is None else outputs
        named = tuple((name, wish_for(wish)) for name, wish in wishes.items())
        self._config = Config(
            (), (), wish_for(output_format), (), named, frames_in_flight, reports_only, False
        )

        self._lock = threading.RLock()  # Guards what follows.
        self._setup: Setup | None = None
        self._basis: object = None  # What `_set_up` last chose the setup for.
        self._is_stale = False  # A structural parameter has changed since the setup was made.
        self._in_flight: deque[Flight] = deque()
        self._number = self._depth = 0
        self._streams = [self._take_stream() for _ in range(2 if self._device.is_gpu else 0)]
        self._is_open = True
        _open_filters.add(self)

    def __call__(self, frame: Given = None, /, **named: Any) -> Result:
        """Runs a frame and waits for it.

        `frame` is an array, a tuple of planes or a Frame. A list of those is a batch, in which None
        is a missing item. The graph's named inputs and `extra` arrays are keyword arguments.
        """
        return self.submit(frame, **named).wait()

    def submit(self, frame: Given = None, /, **named: Any) -> Result:
        """Starts a frame. Its arrays have to stay as they are until it is done."""
        self._check_names(frame, named)
        with self._locked():
            if not self._is_open:
                raise InvalidError("the filter is closed")
            main = self._read_main(frame)
            inputs = [self._read(named[name], f"the input {name!r}") for name in self._inputs]
            extras = {
                name: read_extra(name, named[name], array) for name, array in self._extras.items()
            }
            try:
                setup = self._set_up(main, inputs)
                if len(self._in_flight) == self._depth:
                    self._receive()
                flight = setup.submit(
                    main, inputs, list_arrays(extras), self._number, self._streams, self._in_flight
                )
            except Error as error:
                if (cause := self._cause_of(error)) is error:
                    raise
                raise cause from cause.__cause__
            self._number = (self._number + 1) % 2**31
        return Result(flight, self._receive_through)

    def map(self, frames: Iterable[Given]) -> Iterator[Result]:
        """Gives each frame's result, in order, while the next ones run."""
        running: deque[Result] = deque()
        source = iter(frames)
        while True:
            try:
                running.append(self.submit(next(source)))
            except Exception as error:
                # The frames before a bad one, or before the end, still give their results.
                while running:
                    yield running.popleft().wait()
                if isinstance(error, StopIteration):
                    return
                raise
            while len(running) >= self._depth:
                yield running.popleft().wait()

    @property
    def params(self) -> Params:
        """The stages' parameters. A new value counts from the next frame on."""
        return Params(self._program, self._params, self._change)

    @property
    def device(self) -> str:
        return name_of(self._device)

    @property
    def stats(self) -> Stats:
        with self._locked():
            return Stats(*self._setup.filter.stats()) if self._setup else Stats()

    def close(self) -> None:
        """Waits for the frames in flight, and frees the filter's memory. Results stay valid."""
        with self._locked():
            self._drop_setup()
            self._is_open = False
            if self._streams:
                _spare_streams[self._device.index].extend(self._streams)
                self._streams = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        # While Python finalizes, no other thread can run a model, so a frame might never finish.
        if not self._is_open or sys.is_finalizing() or _is_forked():
            return
        if _core.in_model():
            # The garbage collector has struck inside a model, which a frame may be waiting for.
            threading.Thread(target=self.close).start()
        else:
            self.close()

    def _locked(self) -> threading.RLock:
        if _core.in_model():
            raise InvalidError("a model cannot use tfcap while it runs")
        if _is_forked():
            raise UnsupportedError(
                "this process was forked after tfcap had run a frame; start it with 'spawn'"
            )
        return self._lock

    def _take_stream(self) -> int:
        try:
            return _spare_streams.setdefault(self._device.index, deque()).pop()
        except IndexError:
            return self._device.new_stream()

    def _check_names(self, frame: Given, named: Mapping[str, Any]) -> None:
        expected = [*self._inputs, *self._extras]
        if unknown := [name for name in named if name not in expected]:
            raise TypeError(f"the graph has no input {unknown[0]!r}; it has {expected}")
        if missing := [name for name in expected if name not in named]:
            raise TypeError(f"the graph needs the input {missing[0]!r}")
        if frame is None and self._reads_in:
            raise TypeError("the graph needs a frame")

    def _read(self, given: Picture | Frame, name: str | None = None) -> Input:
        try:
            return read_input(given, self._format, self._device, (*self._streams, 0)[0])
        except InvalidError as error:
            if name:
                error.args = (f"{name}: {error}",)
            raise

    def _read_main(self, frame: Given) -> Input | list[Input | None] | None:
        if not isinstance(frame, list):
            return None if frame is None else self._read(frame)
        if not frame:
            raise InvalidError("the batch is empty")
        return [
            None if each is None else self._read(each, f"item {i}") for i, each in enumerate(frame)
        ]

    def _set_up(self, main: Input | list[Input | None] | None, inputs: list[Input]) -> Setup:
        items = main if isinstance(main, list) else [main]
        media: list[Media | None] = [each.media if each else None for each in items]
        on_device = next((each.on_device for each in (*items, *inputs) if each), None)
        # The config depends only on these values, so a frame that repeats them keeps the setup.
        basis = isinstance(main, list), media, [each.media for each in inputs], on_device
        if self._setup and not self._is_stale and basis == self._basis:
            return self._setup
        last = self._setup.config if self._setup else self._config
        if isinstance(main, list) and len(last.item_kinds) == len(main):
            # A missing item is expected back as it was.
            media = [each or last.kinds[last.item_kinds[i]] for i, each in enumerate(media)]
        kinds = tuple(dict.fromkeys(filter(None, media)))
        item_kinds: tuple[int, ...] = ()
        if isinstance(main, list):
            if not kinds:
                raise InvalidError("the first batch of a length needs at least one picture")
            item_kinds = tuple(kinds.index(each) if each else 0 for each in media)
        config = self._config._replace(
            kinds=kinds,
            item_kinds=item_kinds,
            inputs=tuple(zip(self._inputs, (each.media for each in inputs), strict=True)),
            on_device=last.on_device if on_device is None else on_device,
        )
        if not self._setup or self._is_stale or not self._setup.takes(config):
            self._drop_setup()
            Filter._started_in = os.getpid()
            self._setup, self._is_stale = Setup(self._device, self._program, config), False
            self._depth = self._setup.filter.stats()[0]
        self._basis = basis
        return self._setup

    def _drop_setup(self) -> None:
        while self._in_flight:
            self._receive()
        if self._setup:
            setup, self._setup = self._setup, None
            setup.filter.close()
        self._failures.clear()

    def _receive(self) -> None:
        assert self._setup
        flight = self._in_flight[0]
        self._setup.filter.receive(self._in_flight)
        flight.inputs = None
        if isinstance(flight.outcome, Error):
            flight.outcome = self._cause_of(flight.outcome)

    def _receive_through(self, flight: Flight) -> None:
        with self._locked():
            while flight.outcome is None:
                self._receive()

    def _cause_of(self, error: Error) -> BaseException:
        """The exception of a model that the library's error quotes, or else that error."""
        for index, (text, cause) in enumerate(list(self._failures)):
            if text in str(error):
                del self._failures[index]
                cause.add_note(f"tfcap: {error}")
                return cause
        return error

    def _change(self, changes: list[Change], are_live: bool) -> None:
        with self._locked():
            self._program.set(changes)
            self._is_stale = self._is_stale or not are_live


def _is_forked() -> bool:
    return Filter._started_in not in (None, os.getpid())


def _open_device(name: object) -> _core.Device:
    if name is None:
        return _core.Device(_AUTO, 0)
    if not (found := re.fullmatch(r"(cpu|cuda)(?::(\d{1,4}))?", str(name))):
        raise InvalidError(f"the device is {name!r}, and has to be 'cpu', 'cuda' or 'cuda:N'")
    return _core.Device(_CUDA if found[1] == "cuda" else _CPU, int(found[2] or 0))


@atexit.register
def _close_all() -> None:
    """Finishes the frames in flight while the library's threads can still run models."""
    for each in [] if _is_forked() else list(_open_filters):
        each.close()
