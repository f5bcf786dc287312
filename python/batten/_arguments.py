"""From the forms that SciPy accepts to those that the compiled library takes."""

import functools
import operator
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from batten import _core
from batten._call import Call, is_array
from batten._libraries import NUMBERS, SEQUENCES, library_of, to_float64, to_numpy
from batten._operand import DType, Operand, Shape

AxesLike = int | Sequence[int] | None


class Described(Protocol):
    """An array, or just what a plan needs to know of one."""

    @property
    def shape(self) -> Shape: ...
    @property
    def dtype(self) -> DType: ...


@functools.cache
def _every_axis(rank: int) -> Shape:
    return tuple(range(rank))


def checked_axes(axes: AxesLike, rank: int) -> Shape:
    """Return the axes spelt out, and counted from the front."""
    if axes is None:
        return _every_axis(rank)
    listed = [operator.index(axis) for axis in to_numpy(axes).flat]
    if not listed:
        raise _core.InvalidArgument("axes is empty, but must name an axis or be None")
    for axis in listed:
        if not -rank <= axis < rank:
            raise _core.InvalidArgument(f"axis {axis} is out of range for rank {rank}")
    return tuple(axis % rank for axis in listed)


def per_axis(name: str, values: Any, count: int) -> Sequence[Any]:
    """Return `count` real numbers, from that many or from one. NumPy's keep their type."""
    if isinstance(values, NUMBERS):
        return (values,) * count
    if not isinstance(values, SEQUENCES):
        array = to_numpy(values)
        if array.dtype.kind == "O" and isinstance(values, Iterable):
            values = list(values)
        else:
            values = (array[()],) * count if array.ndim == 0 else list(array)
    if len(values) != count:
        raise _core.InvalidArgument(
            f"{name} has {len(values)} values, but must be one number or {count}, one an axis"
        )
    return [value if isinstance(value, NUMBERS) else real_number(name, value) for value in values]


def floats_per_axis(name: str, values: Any, count: int) -> tuple[float, ...]:
    if isinstance(values, NUMBERS):
        return (float(values),) * count
    return tuple(map(float, per_axis(name, values, count)))


def real_number(name: str, value: Any) -> Any:
    """Return a number from wherever it lives, in its own type."""
    array = to_numpy(value)
    if array.ndim > 0:
        raise _core.InvalidArgument(f"{name} holds an array of shape {array.shape}, not a number")
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} holds {value!r}, which is not a real number")
    return array[()]


def checked_shape(output_shape: Sequence[int]) -> Shape:
    shape = tuple(map(operator.index, output_shape))
    if shape and min(shape) < 0:
        raise _core.InvalidArgument(f"output_shape {shape} has a negative extent")
    return shape


def sample_options(
    array: Described,
    order: int,
    mode: str,
    cval: Any,
    prefilter: bool,
    allow_float32: bool,
    axes: Shape,
) -> _core.SampleOptions:
    order = operator.index(order)
    if not 0 <= order <= 5:
        raise _core.InvalidArgument(f"order is {order}, but must be from 0 to 5")
    if not isinstance(mode, str):
        raise _core.InvalidArgument(f"mode is {mode!r}, but must be the name of one mode")
    fill = complex(cval) if array.dtype.kind == "c" else float(cval)
    return _core.SampleOptions(order, mode, fill, bool(prefilter), bool(allow_float32), axes)


def real_operand(call: Call, name: str, array: Any) -> Operand:
    operand = call.second_input(name, array)
    if operand.dtype.kind == "c":
        raise TypeError(f"{name} is {operand.dtype}, but must be real")
    return operand


def shape_of_output(array: Described, output_shape: Sequence[int] | None, output: Any) -> Shape:
    """Return the shape that is asked for, or else that of an output array, or else the input's."""
    if output is not None and output_shape is None and is_array(output):
        output_shape = getattr(output, "shape", None)
    return array.shape if output_shape is None else checked_shape(output_shape)


def affine_arguments(matrix: Any, offset: Any, rank: int) -> tuple[_core.Matrix, tuple[float, ...]]:
    linear = _core.matrix_from_lists(matrix) or _fetched(matrix) or _core.Matrix(to_float64(matrix))
    homogeneous = linear.shape[1:] == (rank + 1,)
    return linear, (0.0,) if homogeneous else floats_per_axis("offset", offset, rank)


def _fetched(matrix: Any) -> _core.Matrix | None:
    """Copy a dense CuPy or PyTorch matrix, which they do slowly. Return None for anything else."""
    if not library_of(matrix).has_streams:
        return None
    try:
        call = Call(matrix)
        return _core.fetch_matrix(call.executor(), call.input)
    except (_core.InvalidArgument, _core.BackendUnavailable):
        return None  # Its own library can convert types and reach devices that batten cannot.


def zoom_arguments(
    zoom: Any,
    grid_mode: bool,
    array: Described,
    order: int,
    mode: str,
    cval: Any,
    prefilter: bool,
    allow_float32: bool,
    axes: Shape,
) -> tuple[Shape, _core.SampleOptions]:
    """Return the zoomed shape, and the options."""
    factors = per_axis("zoom", zoom, len(axes))
    copies = factors.count(1) == len(factors)
    # To the compiled library, `prefilter` with an unchanged shape asks for a copy.
    prefilter = prefilter and (copies or order > 1)
    options = sample_options(array, order, mode, cval, prefilter, allow_float32, axes)
    if grid_mode and mode in ("constant", "wrap") and not (copies and prefilter):
        warnings.warn(
            f"It is recommended to use mode = grid-{mode} with grid_mode, "
            "whose outer positions lie past the end samples",
            stacklevel=3,
        )
    return _core.zoomed_shape(array.shape, axes, factors), options
