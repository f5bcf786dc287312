"""SciPy's forms of points and of queries, as arrays whose last axis holds the coordinates."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import real_only, real_operand
from batten._call import Call, starts_with_foreign_array
from batten._executors import CPU
from batten._libraries import NUMBERS, NUMPY, SEQUENCES, host_array, library_of, to_numpy
from batten._objects import Built, Home, keep_copy, on_host
from batten._operand import Operand, Shape, broadcast_to, is_inexact, restrided
from batten._scalars import converted, real_or_complex, wrong_kind
from batten._times import Unit, count_units, unit_of

FLOAT64 = np.dtype(np.float64)
INT32 = np.dtype(np.int32)

Units = tuple[Unit, ...]
"""The unit of each coordinate, or nothing if none is a time."""


class Raster:
    """The queries at the outer product of one 1-D array for each coordinate, which is never formed.

    Not in SciPy. It serves as the `xi` of griddata, Weights, interpn and the interpolators. With
    `Raster((x, y))`, result [i, j] is that at (x[i], y[j]).

    >>> from batten.interpolate import griddata
    >>> griddata([[0, 0], [4, 0], [0, 4]], [0, 40, 4], Raster(([0, 1], [0, 1, 2])))
    array([[ 0.,  1.,  2.],
           [10., 11., 12.]])
    """

    def __init__(self, axes: Sequence[Any]) -> None:
        listed = converted("axes", axes, tuple, "a sequence of one array for each coordinate")
        self.axes = tuple(
            axis if hasattr(axis, "shape") else converted("axes", axis, np.asarray, "arrays")
            for axis in listed
        )
        if not self.axes or any(len(axis.shape) != 1 for axis in self.axes):
            shapes = [tuple(axis.shape) for axis in self.axes]
            raise _core.InvalidArgument(
                f"axes has arrays of the shapes {shapes}, but must have a 1-D array for each "
                "coordinate"
            )

    @property
    def shape(self) -> Shape:
        """The length of each axis."""
        return tuple(axis.shape[0] for axis in self.axes)


def as_coordinates(xi: Any) -> Any:
    """Return a Raster as a tuple of coordinates that broadcast, and other queries as they are."""
    if not isinstance(xi, Raster):
        return xi
    rank = len(xi.axes)
    return tuple(axis[(slice(None), *[None] * (rank - 1 - r))] for r, axis in enumerate(xi.axes))


def arrays_of(xi: Any) -> Any:
    """Return what a framework may be following in some queries."""
    return xi.axes if isinstance(xi, Raster) else xi


class Geometry(Built):
    """Points, with the tree and any mesh that a method searches."""

    def __init__(
        self, call: Call, points: Operand, units: Units, method: str | None, rescale: bool
    ) -> None:
        """A `method` of None asks for a Delaunay mesh."""
        if method is None:
            self.compiled = call.execute(_core.triangulate, (points,))
        else:
            options = _core.GriddataOptions(method, 0, rescale, False, np.inf, 2, 1)
            self.compiled = call.execute(_core.make_geometry, (points, options))
        self.home = Home.of(call)
        self.points = keep_copy(call, points, points.dtype)
        self.units = units
        self._method = method
        self._rescale = rescale

    def call(self) -> Call:
        return waiting(self.home.call())

    def points_array(self) -> Any:
        """Return a copy of the points, in float64."""
        return self.home.to_array(self.points, FLOAT64)

    def stored(self) -> tuple[Any, ...]:
        return self.home, self.home.to_numpy(self.points), self.units, self._method, self._rescale

    @classmethod
    def restore(cls, *stored: Any) -> "Geometry":
        home, points, units, method, rescale = stored
        return cls(home.call(), on_host(points), units, method, rescale)


def waiting(call: Call) -> Call:
    call.refuse_capture("this call on scattered data, which waits")
    return call


def as_numbers(name: str, array: Any, unit: Unit = None) -> Any:
    """Convert the lists and NumPy types that the compiled library does not take, as SciPy does."""
    if starts_with_foreign_array(array) or library_of(array) is not NUMPY:
        return array
    if array is None:
        raise wrong_kind(name, array, "an array of numbers")
    host = converted(name, array, host_array, "an array of numbers")
    if host.dtype.kind in "mM":
        return count_units(host, unit)
    if host.dtype.char in "OgG":
        wide = np.complex128 if host.dtype.char == "G" else np.float64
        return converted(name, host, lambda given: given.astype(wide), "an array of numbers")
    return host


def take(call: Call, name: str, array: Any, unit: Unit = None) -> Operand:
    """Take another array from the points' device. Numbers, times and lists go with any points."""
    numbers = as_numbers(name, array, unit)
    if isinstance(numbers, np.ndarray) and (
        isinstance(array, (*SEQUENCES, *NUMBERS, np.generic))
        or (numbers is not array and unit_of(array) is not None)
    ):
        return Call(numbers, name).input
    return call.second_input(name, numbers)


def number_or_array(call: Call, name: str, values: Any) -> Operand | complex:
    """Read one number, or an array that lies on the host or with the call's input."""
    if library_of(values) is not NUMPY and len(values.shape) > 0:
        return take(call, name, values)
    array = as_numbers(name, converted(name, values, to_numpy, "numbers"))
    return real_or_complex(name, array[()]) if array.ndim == 0 else on_host(array)


def read_axis(
    call: Call, name: str, axis: Any, *, waits: bool = True, unit: Unit = None
) -> Operand:
    """Return a NumPy array of float64, unless the axis is on the call's GPU.

    `waits` says that the call will check its numbers.
    """
    if call.device != CPU and library_of(axis).device(axis) == call.device:
        if waits:
            call.refuse_capture("the check of an axis that is on the GPU, which waits")
        return real_operand(call, name, axis)
    numbers = as_numbers(name, converted(name, axis, to_numpy, "arrays of numbers"), unit)
    real_only(name, numbers)
    wide = converted(name, numbers, lambda line: np.asarray(line, FLOAT64), "arrays of numbers")
    return NUMPY.read(wide, CPU, 0)


def read_points(points: Any) -> tuple[Call, Operand, Units]:
    """Return a call on the points' device, the points (of rank 1 on a line) and their units."""
    if isinstance(points, tuple) and len(points) == 1:
        points = points[0]
    if isinstance(points, tuple) and points:
        leader = next((axis for axis in points if library_of(axis) is not NUMPY), points[0])
        call = waiting(Call(as_numbers("points", leader), "points"))
        array = _interleaved(
            call, "points", [take(call, "points", axis) for axis in points], keeps_type=True
        )
        units = tuple(map(unit_of, points))
    else:
        call = Call(as_numbers("points", points), "points")
        array = real_only("points", call.input)
        units = (unit_of(points),) * (array.shape[1] if len(array.shape) == 2 else 1)
    if array.shape[1:] == (1,):
        array = restrided(array, array.shape[:1], array.strides[:1])
    return call, array, units if any(units) else ()


def read_raster(call: Call, axes: Sequence[Any], dimensions: int, units: Units) -> list[Operand]:
    if len(axes) != dimensions:
        raise _core.InvalidArgument(
            f"the queries have {len(axes)} axes, but the points have {dimensions} dimensions"
        )
    return [
        read_axis(call, "axes", axis, waits=False, unit=unit)
        for axis, unit in zip(axes, units or [None] * dimensions, strict=True)
    ]


def read_array_or_raster(
    call: Call, xi: Any, points: Shape, units: Units
) -> tuple[Operand | list[Operand], Shape]:
    """Return the queries or a Raster's axes, and the shape that an array of those would have."""
    if not isinstance(xi, Raster):
        queries = read_queries(call, xi, points, units)
        return queries, queries.shape
    return read_raster(call, xi.axes, math.prod(points[1:]), units), (*xi.shape, *points[1:])


def read_queries(call: Call, xi: Any, points: Shape, units: Units) -> Operand:
    """`points` is the shape of the points."""
    if isinstance(xi, tuple) and len(xi) == 1:
        xi = xi[0]
    if isinstance(xi, Raster):
        return read_queries(call, as_coordinates(xi), points, units)
    if len(points) == 1:
        if isinstance(xi, tuple):
            raise _core.InvalidArgument(f"xi has {len(xi)} dimensions, but the points have 1")
        return real_only("xi", take(call, "xi", xi, *units))
    dimensions = points[-1] if points else 0
    if units and not isinstance(xi, tuple):
        xi = _columns_with_times(xi, dimensions)
    if isinstance(xi, tuple):
        each = units if len(units) == len(xi) else (None,) * len(xi)
        return _interleaved(
            call, "xi", [take(call, "xi", *given) for given in zip(xi, each, strict=True)]
        )
    array = real_only("xi", take(call, "xi", xi))
    if len(array.shape) != 1 or dimensions == 0 or array.shape[0] % dimensions != 0:
        return array
    (step,) = array.strides
    return restrided(array, (array.shape[0] // dimensions, dimensions), (dimensions * step, step))


def _columns_with_times(xi: Any, dimensions: int) -> Any:
    """Return queries that may hold times as a tuple of coordinates, and any others as they are."""
    if starts_with_foreign_array(xi) or library_of(xi) is not NUMPY:
        return xi
    rows = converted("xi", xi, host_array, "an array of numbers")
    if rows.ndim < 2 and rows.size % dimensions == 0:
        rows = rows.reshape(-1, dimensions)
    if rows.dtype.kind not in "mMO" or rows.shape[-1:] != (dimensions,):
        return xi
    columns = np.moveaxis(rows, -1, 0)
    return tuple(column.tolist() if rows.dtype.kind == "O" else column for column in columns)


def _interleaved(
    call: Call, name: str, columns: list[Operand], *, keeps_type: bool = False
) -> Operand:
    """Broadcast one array for each coordinate, and interleave them in float64.

    With `keeps_type`, a narrower float that they share stays, as it tells how they were rounded.
    """
    types = {real_only(name, column).dtype for column in columns}
    dtype = (
        types.pop() if keeps_type and len(types) == 1 and is_inexact(columns[0].dtype) else FLOAT64
    )
    try:
        shape = np.broadcast_shapes(*(column.shape for column in columns))
    except ValueError:
        shapes = ", ".join(str(column.shape) for column in columns)
        raise _core.InvalidArgument(
            f"{name} has coordinates of the shapes {shapes}, which do not broadcast"
        ) from None
    stacked = call.scratch((*shape, len(columns)), dtype)
    strides = stacked.strides
    for axis, column in enumerate(columns):
        target = restrided(stacked, shape, strides[:-1], axis * strides[-1])
        call.execute(_core.copy, (broadcast_to(column, shape), target))
    return stacked
