"""Linear and nearest interpolation, of scattered data and on regular grids, as operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from batten import _core
from batten._call import Call
from batten._objects import Named
from batten._operand import Shape
from batten._operators import (
    Arrays,
    Batching,
    Collector,
    Operator,
    Spec,
    constant,
    load_framework,
)
from batten._points import read_points, read_queries
from batten._regular_grid import GridCall
from batten._sampling_operator import requested_type
from batten._tracing import framework_of
from batten.interpolate import _is_mesh, _locate, _Options, _result_type, _WeightTable

_MOST_AXES = 8


@dataclass(frozen=True, eq=False)
class _Interpolation(Operator):
    """The data is the values, whose fields come last."""

    def linear(self) -> "_Interpolation":
        return self if self._extrapolates() else self.with_arguments(fill_value=0.0)

    def batching(self, size: int, data: Spec, with_parameters: bool) -> Batching | None:
        if with_parameters or len(data.shape) >= _MOST_AXES:
            return None
        shape = None if self.input_shape is None else (*self.input_shape, size)
        return Batching(self.changed(input_shape=shape), axis=-1)

    def _extrapolates(self) -> bool:
        return False


@dataclass(frozen=True, eq=False)
class Scattered(_Interpolation):
    """Without a table, it locates the arguments `points` and `xi` each time that it runs."""

    table: _WeightTable | None = None

    @property
    def waits(self) -> bool:
        return self.table is None

    def apply(self, data: Any, parameters: Arrays) -> Any:
        given = self.filled(parameters)
        table = self.table or _locate(given["points"], given["xi"], _Options(**given["options"]))
        call = Call(data, "values")
        if call.device != table.home.earlier_call.device:
            raise _core.InvalidArgument("the values and the points must be on one device")
        if self.input_shape is None:
            return table.apply(call, given["fill_value"], self.dtype)
        return table.transpose(call, call.input, self.dtype)

    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec:
        if self.input_shape is not None:
            shape = self.input_shape
        else:
            points, queries = self._shapes(parameters)
            shape = _core.griddata_shape(points, data.shape, queries)
        method = self.table.method if self.table else self.arguments["options"]["method"]
        return Spec(shape, _result_type(data.dtype, method) if self.dtype is None else self.dtype)

    def _shapes(self, parameters: Sequence[Spec]) -> tuple[Shape, Shape]:
        """Return those of the points and of the queries."""
        if self.table:
            return self.table.points, self.table.queries
        given = self.filled([spec.stand_in() for spec in parameters])
        points = given["points"]
        if _is_mesh(points):
            points = constant("points", points.points)
        call, sites, units = read_points(points)
        return sites.shape, read_queries(call, given["xi"], sites.shape, units).shape


@dataclass(frozen=True, eq=False)
class OnGrid(_Interpolation):
    """Its arguments are those of a GridCall."""

    @property
    def waits(self) -> bool:
        return bool(self.arguments["bounds_error"]) or "points" in self.names

    def apply(self, data: Any, parameters: Arrays) -> Any:
        grid = GridCall(data, **self.filled(parameters))
        if self.input_shape is None:
            return grid.evaluate(self.dtype)
        return grid.transpose(self.input_shape, self.dtype)

    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec:
        grid = GridCall(data.stand_in(), **self.filled([spec.stand_in() for spec in parameters]))
        shape, dtype = grid.result_of(data.dtype)
        return Spec(self.input_shape or shape, dtype if self.dtype is None else self.dtype)

    def _extrapolates(self) -> bool:
        return self.arguments["fill_value"] is None


def _start(values: Any, *others: Any) -> tuple[Collector, Any]:
    """Only torch.compile, running what it has read, comes here with nothing traced."""
    collector = Collector(load_framework(framework_of(values, *others) or "torch"))
    return collector, collector.framework.as_array("values", values)


def apply_weights(token: str, values: Any, fill_value: Any, output: Any) -> Any:
    collector, data = _start(values)
    table: Any = Named.find(token)
    dtype = requested_type(data, collector.framework.spec_of(data), output)
    arguments = {"fill_value": constant("fill_value", fill_value)}
    return collector.apply(Scattered(arguments, dtype=dtype, table=table), data)


def transpose_weights(token: str, values: Any) -> Any:
    collector, data = _start(values)
    table: Any = Named.find(token)
    shape = table.transposed_shape(collector.framework.spec_of(data).shape)
    return collector.apply(Scattered({"fill_value": 0.0}, input_shape=shape, table=table), data)


def griddata(points: Any, values: Any, xi: Any, fill_value: Any, options: dict[str, Any]) -> Any:
    collector, data = _start(values, points, xi)
    arguments = {"fill_value": constant("fill_value", fill_value)}
    if framework_of(points, xi) is None:  # The backward pass then shares the forward one's weights.
        return collector.apply(
            Scattered(arguments, table=_locate(points, xi, _Options(**options))), data
        )
    arguments["options"] = {key: constant(key, value) for key, value in options.items()}
    arguments["points"] = collector.leaves("points", points)
    arguments["xi"] = collector.leaves("xi", xi)
    return collector.apply(Scattered(arguments), data)


def interpn(points: Any, values: Any, xi: Any, options: dict[str, Any]) -> Any:
    collector, data = _start(values, points, xi)
    arguments = {key: constant(key, value) for key, value in options.items()}
    arguments["points"] = collector.leaves("points", points)
    arguments["xi"] = collector.leaves("xi", xi)
    return collector.apply(OnGrid(arguments), data)
