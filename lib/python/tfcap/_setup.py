"""The library's filter for one kind of frame, with the memory of its outputs."""

from collections import deque
from typing import Any, NamedTuple

from . import _core
from ._errors import InvalidError
from ._frames import DEVICE, PINNED, HostArray, Input, PlaneAt, Port, planes_at
from ._layout import Media, layout_of


class Config(NamedTuple):
    """The fields of a tfcap_filter_config."""

    kinds: tuple[Media, ...]  # Of `in`. There is none if the graph does not read that.
    item_kinds: tuple[int, ...]  # Empty unless `in` is a batch.
    output: Media
    inputs: tuple[tuple[str, Media], ...]
    outputs: tuple[tuple[str, Media], ...]
    frames_in_flight: int
    reports_only: bool
    on_device: bool


class Target(NamedTuple):
    """Where a frame writes one output."""

    media: Media
    lease: _core.Lease
    gpu: _core.Device | None  # Unless the memory is on the host.

    def planes(self) -> list[PlaneAt]:
        memory = DEVICE if self.gpu else PINNED
        return planes_at(self.lease.address, layout_of(self.media), memory)


class Flight:
    """A submitted frame, and all that has to live until it is received."""

    def __init__(self, inputs: object) -> None:
        self.inputs = inputs
        self.main: Target | None = None
        self.items: list[Target | None] = []
        self.outputs: dict[str, Target] = {}
        self.done: _core.Event | None = None  # Where the outputs are on a GPU.
        self.outcome: Any = None  # The results or an exception, once it is received.


class Setup:
    def __init__(self, device: _core.Device, program: _core.Program, config: Config) -> None:
        self.config, self._device = config, device
        self._keeps_items = bool(config.item_kinds) and program.keeps_items()
        self._picked = [i for i in range(len(config.item_kinds)) if program.picks(i)]
        self._main: list[Media] = []  # By kind, if the main output has an item for each of `in`.
        self._num_items = 0
        for kind in range(
            0 if config.reports_only else len(config.kinds) if self._keeps_items else 1
        ):
            media, self._num_items = _describe(program, config, None, config.output, kind)
            self._main.append(media)
        self._outputs = {
            name: _describe(program, config, name, wish, 0)[0] for name, wish in config.outputs
        }
        self._pools: dict[tuple[object, Media], _core.Pool] = {}
        self.filter = _core.Filter(device, program, config)

    def takes(self, wanted: Config) -> bool:
        """Whether it can run the frames of that config. An item may be any of its kinds."""
        own = self.config
        if not own.item_kinds or len(own.item_kinds) != len(wanted.item_kinds):
            return own == wanted
        return (
            own._replace(kinds=wanted.kinds, item_kinds=wanted.item_kinds) == wanted
            and set(wanted.kinds) <= set(own.kinds)
            and all(
                own.kinds[own.item_kinds[i]] == wanted.kinds[wanted.item_kinds[i]]
                for i in self._picked
            )
        )

    def submit(
        self,
        main: Input | list[Input | None] | None,
        inputs: list[Input],
        extras: list[HostArray],
        number: int,
        streams: list[int],
        in_flight: deque[Flight],
    ) -> Flight:
        """On a GPU, the frame waits for the first of `streams`, and the second for the frame."""
        flight = Flight((main, inputs))
        stream = streams[0] if streams else 0
        own = main.port if isinstance(main, Input) else Port([], [], [])
        if self._main and not self._num_items:
            flight.main = self._take(None, self._main[0], stream)
        flight.outputs = {
            name: self._take(name, each, stream) for name, each in self._outputs.items()
        }
        self.filter.submit(
            Port(own.source, _planes(flight.main), own.arrays + extras, 0, own.time),
            [each.port for each in inputs],
            [Port([], each.planes(), []) for each in flight.outputs.values()],
            self._item_ports(main if isinstance(main, list) else [], extras, flight, stream),
            number,
            streams,
            in_flight,
            flight,
        )
        if self.config.on_device:
            flight.done = _core.Event(self._device, streams[1])
        return flight

    def _item_ports(
        self, given: list[Input | None], extras: list[HostArray], flight: Flight, stream: int
    ) -> list[Port | None]:
        """The library has one list for the items of `in` and for those of the main output."""
        if not given and not self._num_items:
            return []
        ports: list[Port | None] = [
            item.port._replace(
                kind=self.config.kinds.index(item.media), arrays=item.port.arrays + extras
            )
            if item
            else None
            for item in given
        ]
        ports += [Port([], [], [])] * (self._num_items - len(ports))
        for index, port in enumerate(ports[: self._num_items]):
            if port is None:
                if not self._keeps_items:
                    raise InvalidError(
                        f"item {index} cannot be missing where a stage makes the output's items"
                    )
                flight.items.append(None)
                continue
            target = self._take(index, self._main[port.kind if self._keeps_items else 0], stream)
            flight.items.append(target)
            ports[index] = port._replace(target=target.planes())
        return ports

    def _take(self, port: object, media: Media, stream: int) -> Target:
        if (port, media) not in self._pools:
            size = layout_of(media).size
            self._pools[port, media] = _core.Pool(self._device, self.config.on_device, size)
        lease = _core.Lease(self._pools[port, media], stream)
        return Target(media, lease, self._device if self.config.on_device else None)


def _planes(target: Target | None) -> list[PlaneAt]:
    return target.planes() if target else []


def _describe(
    program: _core.Program, config: Config, output: str | None, wish: Media, kind: int
) -> tuple[Media, int]:
    (format, width, height, shape, _), num_items = _core.describe(program, config, output, kind)
    if wish.format not in ("", format):
        name = f"the output {output!r}" if output else "the output"
        raise InvalidError(f"{name} is {format}, and cannot be made as {wish.format}")
    return Media(format, width, height, tuple(shape)), num_items
