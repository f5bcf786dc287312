"""SciPy's forms of points and of queries, as arrays whose last axis holds the coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import _core
from batten._call import Call
from batten._executors import CPU
from batten._libraries import NUMBERS, NUMPY, SEQUENCES, library_of
from batten._operand import DType, Operand, Shape, restrided

FLOAT64 = np.dtype(np.float64)
INT32 = np.dtype(np.int32)


@dataclass(frozen=True, slots=True)
class Kept:
    """What an object keeps of its points."""

    points: Any
    """A copy in float64."""
    call: Call
    """A call on that copy. Later calls take its device and its kind of array."""
    geometry: _core.Geometry


def as_numbers(array: Any) -> Any:
    """Convert the lists and NumPy types that the compiled library does not take, as SciPy does."""
    holds_arrays = isinstance(array, SEQUENCES) and array and library_of(array[0]) is not NUMPY
    if holds_arrays or library_of(array) is not NUMPY:
        return array
    host = np.asarray(array)
    if host.dtype.char in "OgG":
        return host.astype(np.complex128 if host.dtype.char == "G" else np.float64)
    return host


def take(call: Call, name: str, array: Any) -> Operand:
    """Take another array from the points' device. Numbers and lists go with any points."""
    numbers = as_numbers(array)
    if isinstance(array, (*SEQUENCES, *NUMBERS, np.generic)) and isinstance(numbers, np.ndarray):
        return NUMPY.read(numbers, CPU, 0)
    return call.second_input(name, numbers)


def read_points(points: Any) -> tuple[Call, Operand]:
    """Return a call on the points' device, and the points. Those on a line have rank 1."""
    if isinstance(points, tuple) and len(points) == 1:
        points = points[0]
    if isinstance(points, tuple) and points:
        leader = next((axis for axis in points if library_of(axis) is not NUMPY), points[0])
        call = Call(as_numbers(leader), "points")
        array = _stack(call, "points", points)
    else:
        call = Call(as_numbers(points), "points")
        array = call.input
    if array.shape[1:] == (1,):
        array = restrided(array, array.shape[:1], array.strides[:1])
    return call, array


def read_queries(call: Call, xi: Any, points: Shape) -> Operand:
    """`points` is the shape of the points."""
    if isinstance(xi, tuple) and len(xi) == 1:
        xi = xi[0]
    if len(points) == 1:
        if isinstance(xi, tuple):
            raise _core.InvalidArgument(f"xi has {len(xi)} dimensions, but the points have 1")
        return take(call, "xi", xi)
    if isinstance(xi, tuple):
        return _stack(call, "xi", xi)
    array, dimensions = take(call, "xi", xi), points[-1] if points else 0
    if len(array.shape) != 1 or dimensions == 0 or array.shape[0] % dimensions != 0:
        return array
    (step,) = array.strides
    return restrided(array, (array.shape[0] // dimensions, dimensions), (dimensions * step, step))


def own_copy(call: Call, view: _core.View, dtype: DType) -> Any:
    return read_only(call.produce(view.shape, dtype, _core.copy, view))


def read_only(array: Any) -> Any:
    """Protect, where its library can, an array that an object's results will not follow."""
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return array


def keep(call: Call, points: Operand, geometry: _core.Geometry) -> Kept:
    copy = own_copy(call, points, FLOAT64)
    return Kept(copy, Call(copy, "points"), geometry)


def _stack(call: Call, name: str, axes: tuple[Any, ...]) -> Operand:
    """Broadcast one array for each coordinate, and interleave them."""
    columns = [take(call, name, axis) for axis in axes]
    try:
        shape = np.broadcast_shapes(*(column.shape for column in columns))
    except ValueError:
        shapes = ", ".join(str(column.shape) for column in columns)
        raise _core.InvalidArgument(
            f"{name} has coordinates of the shapes {shapes}, which do not broadcast"
        ) from None
    stacked = call.empty((*shape, len(columns)), FLOAT64)
    strides = stacked.strides
    for axis, column in enumerate(columns):
        if column.dtype.kind == "c":
            raise _core.InvalidArgument(f"{name} is {column.dtype}, but must be real")
        steps = [0 if n == 1 else s for n, s in zip(column.shape, column.strides, strict=True)]
        source = restrided(column, shape, (0,) * (len(shape) - len(steps)) + tuple(steps))
        target = restrided(stacked, shape, strides[:-1], axis * strides[-1])
        call.execute(_core.copy, (source, target))
    return stacked
