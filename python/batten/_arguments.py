"""From the forms that SciPy accepts to those that the compiled library takes.

That reads plain numbers, tuples and lists itself, and calls these functions by name for the rest.
"""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn, SupportsFloat, SupportsIndex

import numpy as np
from numpy.exceptions import AxisError

from batten import _core
from batten._call import Call, is_array
from batten._libraries import NUMBERS, SEQUENCES, to_float64, to_numpy
from batten._operand import Operand, Shape
from batten._scalars import converted, integer, integers, real, real_or_complex, wrong_kind
from batten._scalars import flag as flag
from batten._tracing import call_if_followed

AxesLike = int | Sequence[int] | None
Cval = complex | Sequence[complex]


def redirect(name: str, arguments: dict[str, Any]) -> Any:
    """Make a call that the compiled function of that name cannot, or return None."""
    input = arguments.pop("input")
    if (followed := call_if_followed(name, input, arguments)) is not None:
        return followed
    from batten._stored import call_if_stored  # It needs this module.

    return call_if_stored(name, input, arguments)


def checked_order(order: Any) -> int:
    order = integer("order", order)
    if not 0 <= order <= 5:
        raise _core.InvalidArgument(f"order is {order}, but must be from 0 to 5")
    return int(order)


def refuse_mode(mode: object) -> NoReturn:
    raise wrong_kind("mode", mode, "the name of one mode")


def cvals_of(cval: Any, is_complex: bool, has_channels: bool) -> list[complex]:
    """Return one value, or one for each channel."""
    convert = real_or_complex if is_complex else real
    is_sequence = isinstance(cval, Sequence) and not isinstance(cval, (str, bytes))
    if not is_sequence and getattr(cval, "ndim", None) != 1:
        return [convert("cval", cval)]
    values = converted("cval", cval, to_numpy, "numbers")
    if values.ndim != 1 or (values.dtype.kind == "c" and not is_complex and values.imag.any()):
        raise wrong_kind("cval", cval, f"a flat sequence of {'' if is_complex else 'real '}numbers")
    if values.size == 0 or (values.size > 1 and not has_channels):
        raise wrong_kind("cval", cval, "one number, unless axes leaves out an axis of channels")
    return [convert("cval", value) for value in values]


def one_cval(cval: Any, is_complex: bool) -> complex:
    """Return the value for a call that cannot take one for each channel."""
    first, *others = cvals_of(cval, is_complex, has_channels=True)
    if others:
        raise wrong_kind("cval", cval, "one number")
    return first


def keys_parameter(keys: Any) -> float:
    """Refuse True and False, which would else be taken for the parameters 1 and 0."""
    if isinstance(keys, (bool, np.bool_)):
        raise wrong_kind("keys", keys, "None or the kernel's parameter, such as -0.5")
    return float(real_number("keys", keys))


def checked_axis(axis: Any, rank: int) -> int:
    number = integer("axis", axis)
    if not -rank <= number < rank:
        raise AxisError(number, rank)
    return number


def plane_of(axes: Any, rank: int) -> Shape:
    """Return the axes of a rotation, which SciPy takes as floats too."""
    axes = converted("axes", axes, tuple, "two axes")
    plane = converted("axes", axes, lambda given: tuple(map(int, given)), "two axes")
    if plane != axes or len(plane) != 2 or max(map(abs, plane)) > rank:
        raise _core.InvalidArgument(f"axes is {axes}, but must be two axes of the input")
    return plane


def checked_axes(axes: AxesLike, rank: int) -> Shape:
    """Return the axes spelt out, and counted from the front."""
    if axes is None:
        return tuple(range(rank))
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


def real_number(name: str, value: Any) -> Any:
    """Return a number from wherever it lives, in its own type."""
    array = converted(name, value, to_numpy, "a real number")
    if array.ndim > 0:
        raise _core.InvalidType(f"{name} holds an array of shape {array.shape}, not a number")
    if array.dtype.kind not in "biuf" and not (
        array.dtype.kind == "O" and isinstance(array[()], (SupportsFloat, SupportsIndex))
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


def real_only(name: str, array: Operand) -> Operand:
    if array.dtype.kind == "c":
        raise _core.InvalidType(f"{name} is {array.dtype}, but must be real")
    return array


def real_operand(call: Call, name: str, array: Any) -> Operand:
    return real_only(name, call.second_input(name, array))


def shape_if_array(output: Any) -> Shape | None:
    shape = getattr(output, "shape", None) if is_array(output) else None
    return None if shape is None else checked_shape(shape)


def degrees_of(angle: Any) -> tuple[float, bool]:
    """Return the angle, and whether its type makes SciPy round its sine and cosine to float32."""
    if isinstance(angle, NUMBERS):
        return float(angle), False
    number = real_number("angle", angle)
    return float(number), bool(np.can_cast(np.asarray(number).dtype, np.float32))


def coordinates_of(result: Any, count: int) -> tuple[float, ...]:
    """Return the first `count` numbers of what a mapping has returned."""
    name = "the result of mapping"
    if (length := converted(name, result, len, "a sequence of coordinates")) < count:
        raise _core.InvalidArgument(
            f"mapping returned {length} coordinates, but must return {count}"
        )
    return tuple(float(real_number(name, result[axis])) for axis in range(count))
