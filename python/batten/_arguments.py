"""From the forms that SciPy accepts to those that the compiled library takes."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from batten import _core
from batten._libraries import NUMBERS, SEQUENCES, to_numpy
from batten._operand import Operand, Shape

AxesLike = int | Sequence[int] | None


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
    array: Operand,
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
