"""The parameters of a filter's stages, as a mapping."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy

from . import _core
from ._errors import InvalidError

_FLOAT, _INT, _BOOL, _ENUM, _COLOR = range(5)  # The library's types that have values.
Change = tuple[str, str, list[float]]


class Param(NamedTuple):
    label: str
    name: str
    type: int
    is_live: bool
    is_array: bool
    choices: list[str]


def list_params(program: _core.Program) -> dict[str, Param]:
    params = [Param(*fields) for fields in program.params()]
    return {f"{each.label}.{each.name}": each for each in params if each.type <= _COLOR}


class Params(Mapping[str, Any]):
    """The values of a filter's parameters, under keys such as "blur.sigma"."""

    def __init__(
        self,
        program: _core.Program,
        params: dict[str, Param],
        apply: Callable[[list[Change], bool], None],
    ) -> None:
        self._program, self._params, self._apply = program, params, apply

    def __iter__(self) -> Iterator[str]:
        return iter(self._params)

    def __len__(self) -> int:
        return len(self._params)

    def __repr__(self) -> str:
        return f"Params({dict(self)})"

    def __getitem__(self, key: str) -> Any:
        param = self._find(key)
        numbers = self._program.get(param.label, param.name)
        if param.type == _ENUM:
            return param.choices[int(numbers[0])]
        values = tuple(map({_INT: int, _BOOL: bool}.get(param.type, float), numbers))
        return values if param.is_array or len(values) != 1 else values[0]

    def __setitem__(self, key: str, value: Any) -> None:
        self.update({key: value})

    def update(self, values: Mapping[str, Any]) -> None:
        """Changes several at once, or none if the new values do not go together."""
        params = {key: self._find(key) for key in values}
        changes = [
            (param.label, param.name, _numbers(key, param, values[key]))
            for key, param in params.items()
        ]
        self._apply(changes, all(param.is_live for param in params.values()))

    def _find(self, key: str) -> Param:
        if key not in self._params:
            raise KeyError(f"there is no parameter {key!r}; the graph has {list(self._params)}")
        return self._params[key]


def _numbers(key: str, param: Param, value: Any) -> list[float]:
    if param.type == _ENUM:
        if value not in param.choices:
            raise InvalidError(f"{key} is one of {', '.join(param.choices)}, not {value!r}")
        return [param.choices.index(value)]
    given = numpy.asarray(value)
    if given.dtype.kind not in "biuf":
        raise TypeError(f"{key} takes numbers, not {value!r}")
    numbers: list[float] = given.astype(float).ravel().tolist()
    return [*numbers, 1] if param.type == _COLOR and len(numbers) == 3 else numbers
