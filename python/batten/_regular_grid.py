"""scipy.interpolate's data on rectilinear grids."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._call import Call
from batten._libraries import NUMPY, is_usable, library_of, to_float64, to_numpy
from batten._objects import Built, Home, cached, keep_copy, on_host
from batten._operand import DType, Operand, Shape, is_inexact, promoted, restrided
from batten._points import (
    FLOAT64,
    Raster,
    Units,
    arrays_of,
    as_coordinates,
    as_numbers,
    read_axis,
    read_queries,
    read_raster,
)
from batten._scalars import choice, converted, flag, integers
from batten._times import unit_of
from batten._tracing import enter, is_followed, snapshot

_WITH_SOLVER = ("slinear", "cubic", "quintic")
_BOUNDS_CHECK = "the check that bounds_error asks for, which waits"


class RegularGridInterpolator:
    """Interpolation on a grid whose axes may be uneven and may descend.

    `method` is linear, nearest, slinear, cubic, quintic or pchip. It runs where `values` lives, and
    keeps a copy of them. The splines are solved directly, so `solver` has no effect.

    >>> plane = RegularGridInterpolator(([0, 1, 3], [2, 0]), [[2, 0], [3, 1], [5, 3]])
    >>> plane([[2, 0.5], [0.5, 2]])
    array([2.5, 2.5])
    """

    _batten_traced: tuple[Any, Any] | None = None
    """In place of a state, the points and values of one that a framework follows."""

    def __init__(
        self,
        points: Sequence[Any],
        values: Any,
        method: str = "linear",
        bounds_error: bool = True,
        fill_value: complex | None = math.nan,
        *,
        solver: Any = None,
        solver_args: Mapping[str, Any] | None = None,
    ) -> None:
        method = choice("method", method)
        if method not in _WITH_SOLVER and (solver is not None or flag("solver_args", solver_args)):
            raise _core.InvalidArgument(f"method={method!r} does not accept the 'solver' argument")
        self.method = method
        self.bounds_error = bounds_error
        self.fill_value = fill_value
        if is_followed(method, values, points, counts_compile=False):
            self._batten_traced = (snapshot(tuple(points)), snapshot(values))
            return
        call = Call(as_numbers("values", values), "values")
        self._batten_state = _Grid(call, *_read_axes(call, points), call.input, method)
        _fill(fill_value, call.input.dtype)

    @property
    def grid(self) -> tuple[Any, ...]:
        """The axes as NumPy arrays of float64, in the order that they were given."""
        if self._batten_traced:
            return tuple(map(to_float64, self._batten_traced[0]))
        return self._batten_state.axes()

    @property
    def values(self) -> Any:
        """A copy. Changing it does not change the results."""
        return snapshot(self._batten_traced[1]) if self._batten_traced else self._batten_values()

    @cached
    def _batten_values(self) -> Any:
        return self._batten_state.home.to_array(self._batten_state.values)

    def __call__(self, xi: Any, method: str | None = None, *, nu: Any = None) -> Any:
        """Return the values at `xi`, or with `nu` the derivatives of those orders."""
        method = choice("method", self.method if method is None else method)
        if self._batten_traced or self._batten_state.home.is_followed(arrays_of(xi)):
            points, values = self._batten_traced or (self.grid, self._batten_values())
            settings = (method, self.bounds_error, self.fill_value)
            return _interpn(points, values, xi, *settings, nu=nu, is_class=True)
        if isinstance(xi, Raster):
            return self.on_grid(xi.axes, method, nu=nu)
        grid = self._batten_state
        call = grid.home.call()
        options = _options(method, self.bounds_error, self.fill_value, grid.values.dtype, nu)
        if self.bounds_error:
            call.refuse_capture(_BOUNDS_CHECK)
        queries = _read_grid_queries(call, xi, grid.rank, grid.units)
        shape, dtype = _result_of(grid.values.shape, grid.values.dtype, grid.rank, queries, method)
        return call.produce(shape, dtype, _core.evaluate_grid, grid.fit(method), queries, options)

    def on_grid(self, axes: Sequence[Any], method: str | None = None, *, nu: Any = None) -> Any:
        """Return the values at the outer product of `axes`, which is never formed.

        Not in SciPy. It takes one pass along each axis, and gives no gradients.

        >>> RegularGridInterpolator(([0, 2], [0, 2]), [[0, 2], [4, 6]]).on_grid(([1], [0, 1]))
        array([[2., 3.]])
        """
        if self._batten_traced:
            raise _core.InvalidArgument("on_grid has no gradients; call the interpolator itself")
        method = choice("method", self.method if method is None else method)
        grid = self._batten_state
        call = grid.home.call()
        options = _options(method, self.bounds_error, self.fill_value, grid.values.dtype, nu)
        if self.bounds_error:
            call.refuse_capture(_BOUNDS_CHECK)
        listed = converted("axes", axes, list, "a sequence of one array for each axis")
        queries = read_raster(call, listed, grid.rank, grid.units)
        shape = (*(math.prod(axis.shape) for axis in queries), *grid.values.shape[grid.rank :])
        dtype = _result_type(grid.values.dtype, method)
        return call.produce(
            shape, dtype, _core.evaluate_on_grid, grid.fit(method), queries, options
        )


class _Grid(Built):
    """Axes and values, with a fit for each method that has been asked for."""

    def __init__(
        self, call: Call, axes: Sequence[Operand], units: Units, values: Operand, method: str
    ) -> None:
        self.home = Home.of(call)
        self.values = keep_copy(call, values, values.dtype)
        self.rank = len(axes)
        self.units = units
        self._method = method
        self._fits = {method: call.execute(_core.fit_grid, (axes, self.values, method))}
        self._axes = [
            keep_copy(call, axis, FLOAT64) if axis.on_device else np.array(axis.owner, FLOAT64)
            for axis in axes
        ]

    def axes(self) -> tuple[Any, ...]:
        return tuple(
            axis.copy() if isinstance(axis, np.ndarray) else self.home.to_numpy(axis)
            for axis in self._axes
        )

    def fit(self, method: str) -> _core.FittedGrid:
        if method not in self._fits:
            axes = [on_host(axis) for axis in self.axes()]
            self._fits[method] = self.home.call().execute(
                _core.fit_grid, (axes, self.values, method)
            )
        return self._fits[method]

    def stored(self) -> tuple[Any, ...]:
        return self.home, self.axes(), self.units, self.home.to_numpy(self.values), self._method

    @classmethod
    def restore(cls, *stored: Any) -> "_Grid":
        home, axes, units, values, method = stored
        return cls(home.call(), [on_host(axis) for axis in axes], units, on_host(values), method)


def interpn(
    points: Sequence[Any],
    values: Any,
    xi: Any,
    method: str = "linear",
    bounds_error: bool = True,
    fill_value: complex | None = math.nan,
) -> Any:
    """Return the values at `xi`, as RegularGridInterpolator does. splinef2d is the cubic method.

    Linear and nearest read only the values around the queries.

    >>> interpn(([0, 1, 3],), [0, 10, 20], [2, 4], bounds_error=False, fill_value=None)
    array([15., 25.])
    """
    return _interpn(points, values, xi, method, bounds_error, fill_value, nu=None, is_class=False)


def _interpn(
    points: Any,
    values: Any,
    xi: Any,
    method: Any,
    bounds_error: Any,
    fill_value: Any,
    **others: Any,
) -> Any:
    options = {"method": method, "bounds_error": bounds_error, "fill_value": fill_value, **others}
    if is_followed(method, values, points, arrays_of(xi)):
        return enter(
            "_interpolation_operators.interpn",
            points=points,
            values=values,
            xi=as_coordinates(xi),
            options=options,
        )
    if isinstance(xi, Raster) and method != "splinef2d":
        grid = RegularGridInterpolator(points, values, method, bounds_error, fill_value)
        return grid.on_grid(xi.axes, nu=others["nu"])
    if library_of(values) is NUMPY and hasattr(values, "__array__"):
        values = converted("values", values, np.asarray, "an array of numbers")
    if choice("method", method) in ("linear", "slinear", "nearest") and _needs_conversion(values):
        points, values, xi = _around_queries(points, values, xi)
    return GridCall(values, points, xi, **options).evaluate()


class GridCall:
    """One call on a grid, with its arguments read. It keeps no copy of the values."""

    def __init__(
        self,
        values: Any,
        points: Any,
        xi: Any,
        *,
        method: Any,
        bounds_error: Any,
        fill_value: Any,
        nu: Any,
        is_class: bool,
    ) -> None:
        """For `transpose`, the values are those at the queries."""
        method = choice("method", method)
        call = self._call = Call(as_numbers("values", values), "values")
        self._axes, units = _read_axes(call, points)
        if flag("bounds_error", bounds_error):
            call.refuse_capture(_BOUNDS_CHECK)
        queries = _read_grid_queries(call, xi, len(self._axes), units)
        if method == "splinef2d":
            if len(self._axes) != 2 or len(call.input.shape) != 2:
                raise _core.InvalidArgument(
                    "splinef2d can only be used for scalar 2-dimensional data"
                )
            if not bounds_error and fill_value is None:
                raise _core.InvalidArgument("splinef2d does not support extrapolation")
            method = "cubic"
        elif len(queries.shape) == 1 and not is_class:  # SciPy gives a lone query an axis here.
            queries = restrided(queries, (1, *queries.shape), (0, *queries.strides))
        self._queries = queries
        self._method = method
        self._options = _options(method, bounds_error, fill_value, call.input.dtype, nu)

    def result_of(self, values: DType) -> tuple[Shape, DType]:
        return _result_of(
            self._call.input.shape, values, len(self._axes), self._queries, self._method
        )

    def evaluate(self, dtype: DType | None = None) -> Any:
        shape, usual = self.result_of(self._call.input.dtype)
        return self._produce(_core.interpn, shape, usual if dtype is None else dtype)

    def transpose(self, shape: Shape, dtype: DType | None) -> Any:
        return self._produce(_core.interpn_adjoint, shape, FLOAT64 if dtype is None else dtype)

    def _produce(self, function: Any, shape: Shape, dtype: DType) -> Any:
        call = self._call
        return call.produce(
            shape, dtype, function, self._axes, call.input, self._queries, self._options
        )


def _needs_conversion(values: Any) -> bool:
    """Tell the NumPy arrays that cannot be read where they lie, such as a big-endian file's."""
    return isinstance(values, np.ndarray) and (values.dtype.char in "gG" or not is_usable(values))


def _around_queries(points: Any, values: Any, xi: Any) -> tuple[Any, Any, Any]:
    """Return the same problem on only the nodes beside the queries, and the axes' ends."""
    call = Call(np.empty(0), "values")
    axes, units = _read_axes(call, points)
    queries = _read_grid_queries(call, xi, len(axes), units)
    lines = [axis.owner for axis in axes]
    has_right_shapes = [line.shape for line in lines] == [
        (n,) for n in values.shape[: len(axes)]
    ] and queries.shape[-1] == len(axes)
    if not (values.size and has_right_shapes and all(map(_is_monotonic, lines))):
        return points, values, xi  # The compiled library says what is wrong.
    at = call.produce(queries.shape, FLOAT64, _core.copy, queries)
    nodes = [_nodes_beside(line, at[..., r].ravel()) for r, line in enumerate(lines)]
    kept_lines = [line[kept] for line, kept in zip(lines, nodes, strict=True)]
    return kept_lines, values[np.ix_(*nodes)], at


def _is_monotonic(line: Any) -> bool:
    steps = np.diff(line)
    return bool(np.isfinite(line).all() and ((steps > 0).all() or (steps < 0).all()))


def _nodes_beside(line: Any, queries: Any) -> Any:
    way = 1 if line[0] <= line[-1] else -1
    after = np.searchsorted(way * line, way * queries)
    nodes = np.r_[0, len(line) - 1, after - 2, after - 1, after, after + 1]
    return np.unique(nodes.clip(0, len(line) - 1))


def _read_axes(call: Call, points: Any) -> tuple[list[Operand], Units]:
    axes = converted("points", points, list, "a sequence of one array for each axis")
    operands = [read_axis(call, "points", axis) for axis in axes]
    units = tuple(map(unit_of, axes))
    return operands, units if any(units) else ()


def _read_grid_queries(call: Call, xi: Any, rank: int, units: Units) -> Operand:
    queries = read_queries(call, xi, (0, rank), units)
    return restrided(queries, (1,), (0,)) if queries.shape == () else queries


def _result_of(
    shape: Shape, dtype: DType, rank: int, queries: Operand, method: str
) -> tuple[Shape, DType]:
    """Return the shape and the type of the result, from those of the values."""
    return queries.shape[:-1] + shape[rank:], _result_type(dtype, method)


def _result_type(values: DType, method: str) -> DType:
    return values if method == "nearest" and is_inexact(values) else promoted(values, FLOAT64)


def _options(
    method: str, bounds_error: Any, fill_value: Any, dtype: DType, nu: Any
) -> _core.RegularGridOptions:
    orders = () if nu is None else integers("nu", nu)
    return _core.RegularGridOptions(
        method, flag("bounds_error", bounds_error), _fill(fill_value, dtype), orders
    )


def _fill(fill_value: Any, dtype: DType) -> complex | None:
    if fill_value is None or type(fill_value) is float:
        return fill_value
    fill = converted("fill_value", fill_value, to_numpy, "None or one number")
    if fill.size != 1 or fill.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        raise _core.InvalidType(
            f"fill_value is {fill_value!r}, but must be None or one number that suits {dtype}"
        )
    return complex(fill.item())
