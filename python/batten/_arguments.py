"""From the forms that SciPy accepts to those that the compiled library takes."""

import functools
import operator
import warnings
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, SupportsFloat, TypeVar

from batten import _core
from batten._call import Call, is_array
from batten._libraries import NUMBERS, SEQUENCES, library_of, to_float64, to_numpy
from batten._operand import DType, Operand, Shape
from batten._scalars import converted, flag, integer, integers, real, real_or_complex, wrong_kind

AxesLike = int | Sequence[int] | None


class Described(Protocol):
    """An array, or just what a plan needs to know of one."""

    @property
    def shape(self) -> Shape: ...
    @property
    def dtype(self) -> DType: ...


Array = TypeVar("Array", bound=Described)


@functools.cache
def _every_axis(rank: int) -> Shape:
    return tuple(range(rank))


def checked_axes(axes: AxesLike, rank: int) -> Shape:
    """Return the axes spelt out, and counted from the front."""
    if axes is None:
        return _every_axis(rank)
    listed = integers("axes", axes)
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
        array = converted(name, values, to_numpy, "real numbers")
        if array.dtype.kind == "O" and isinstance(values, Iterable):
            values = list(values)
        else:
            values = (array[()],) * count if array.ndim == 0 else list(array)
    if len(values) != count:
        raise _core.InvalidType(
            f"{name} has {len(values)} values, but must be one number or {count}, one an axis"
        )
    return [value if isinstance(value, NUMBERS) else real_number(name, value) for value in values]


def floats_per_axis(name: str, values: Any, count: int) -> tuple[float, ...]:
    if isinstance(values, NUMBERS):
        return (float(values),) * count
    return tuple(map(float, per_axis(name, values, count)))


def real_number(name: str, value: Any) -> Any:
    """Return a number from wherever it lives, in its own type."""
    array = converted(name, value, to_numpy, "a real number")
    if array.ndim > 0:
        raise _core.InvalidType(f"{name} holds an array of shape {array.shape}, not a number")
    if array.dtype.kind not in "biuf" and not (
        array.dtype.kind == "O" and isinstance(array[()], SupportsFloat)
    ):
        raise _core.InvalidType(f"{name} holds {value!r}, which is not a real number")
    return array[()]


def real_array(name: str, values: Any) -> Any:
    """Return a small parameter as a new, dense NumPy array of float64."""
    wanted = "an array of real numbers"
    if values is None:
        raise wrong_kind(name, values, wanted)
    array = converted(name, values, to_numpy, wanted)
    if array.dtype.kind == "c" and array.imag.any():
        raise wrong_kind(name, values, wanted)
    return converted(name, array, to_float64, wanted)


def checked_shape(extents: Sequence[int], name: str = "output_shape") -> Shape:
    shape = converted(
        name, extents, lambda given: tuple(map(operator.index, given)), "a sequence of integers"
    )
    if shape and min(shape) < 0:
        raise _core.InvalidArgument(f"{name} {shape} has a negative extent")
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
    # The usual types need no conversion, whose calls would show in the cost of a small one.
    if not (type(order) is int and type(prefilter) is type(allow_float32) is bool):
        order = integer("order", order)
        prefilter, allow_float32 = (
            flag("prefilter", prefilter),
            flag("allow_float32", allow_float32),
        )
    if not 0 <= order <= 5:
        raise _core.InvalidArgument(f"order is {order}, but must be from 0 to 5")
    if not isinstance(mode, str):
        raise wrong_kind("mode", mode, "the name of one mode")
    if type(cval) is not float:
        cval = real_or_complex("cval", cval) if array.dtype.kind == "c" else real("cval", cval)
    return _core.SampleOptions(order, mode, cval, prefilter, allow_float32, axes)


def real_only(name: str, array: Array) -> Array:
    if array.dtype.kind == "c":
        raise _core.InvalidType(f"{name} is {array.dtype}, but must be real")
    return array


def real_operand(call: Call, name: str, array: Any) -> Operand:
    return real_only(name, call.second_input(name, array))


def shape_of_output(array: Described, output_shape: Sequence[int] | None, output: Any) -> Shape:
    """Return the shape that is asked for, or else that of an output array, or else the input's."""
    if output is not None and output_shape is None and is_array(output):
        output_shape = getattr(output, "shape", None)
    return array.shape if output_shape is None else checked_shape(output_shape)


def affine_arguments(matrix: Any, offset: Any, rank: int) -> tuple[_core.Matrix, tuple[float, ...]]:
    linear = (
        _core.matrix_from_lists(matrix)
        or _fetched(matrix)
        or _core.Matrix(real_array("matrix", matrix))
    )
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
    prefilter = flag("prefilter", prefilter) and (copies or integer("order", order) > 1)
    options = sample_options(array, order, mode, cval, prefilter, allow_float32, axes)
    if flag("grid_mode", grid_mode) and mode in ("constant", "wrap") and not (copies and prefilter):
        warnings.warn(
            f"It is recommended to use mode = grid-{mode} with grid_mode, "
            "whose outer positions lie past the end samples",
            stacklevel=3,
        )
    return _core.zoomed_shape(array.shape, axes, factors), options
