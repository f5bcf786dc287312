"""scipy.ndimage's Gaussian filter, and what batten.transform shares with it."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from batten import _core
from batten._arguments import AxesLike, checked_axis
from batten._call import is_stored
from batten._libraries import SEQUENCES, to_numpy
from batten._operand import Shape
from batten._scalars import converted, integer, real, wrong_kind
from batten._streaming import Progress
from batten._tracing import ndimage_function


@dataclass(frozen=True)
class Transposed:
    """In place of an input of that shape, it asks a function for its adjoint at `values`."""

    values: Any
    shape: Sequence[int]

    def __post_init__(self) -> None:
        if not hasattr(self.shape, "__len__"):
            raise wrong_kind("input_shape", self.shape, "a sequence of integers")

    @property
    def dtype(self) -> str:
        name = type_name(as_array(self.values))
        return name if "float" in name or "complex" in name else "float64"


def call_compiled(name: str, input: Any, **arguments: Any) -> Any:
    if isinstance(input, Transposed):
        return ndimage_function(name)(input.values, task=("adjoint", input.shape), **arguments)
    return ndimage_function(name)(input, task=None, **arguments)


def as_array(value: Any) -> Any:
    """Return something with a shape and a dtype, and read no stored array to get it."""
    # A proxy such as nibabel's may have another dtype than the array that it gives.
    is_proxy = hasattr(value, "__array__") and not (
        hasattr(value, "__dlpack__") or is_stored(value)
    )
    if hasattr(value, "shape") and hasattr(value, "dtype") and not is_proxy:
        return value
    return converted("input", value, to_numpy, "an array")


def type_name(array: Any) -> str:
    """Return NumPy's name for the type of any library's array."""
    name = str(array.dtype)
    return name.removeprefix("torch.") if name[0] not in "<>" else str(array.dtype.name)


def listed_axes(axes: AxesLike, rank: int) -> Shape:
    if axes is None:
        return tuple(range(rank))
    listed = tuple(integer("axes", axis) for axis in items_of(axes))
    if any(not -rank <= axis < rank for axis in listed):
        raise _core.InvalidArgument(f"axes is {listed}, which is out of range for rank {rank}")
    return tuple(axis % rank for axis in listed)


def items_of(value: Any) -> Sequence[Any]:
    """Return the items of a sequence or an array, or a lone value as the only one."""
    if isinstance(value, SEQUENCES):
        return value
    if isinstance(value, range) or getattr(value, "ndim", 0) > 0:
        return list(value)
    return (value,)


def one_an_axis(
    name: str, value: Any, count: int, convert: Callable[[str, Any], Any]
) -> tuple[Any, ...]:
    """Return `count` converted values, from that many or from one."""
    items = items_of(value)
    if len(items) not in (1, count):
        raise _core.InvalidType(
            f"{name} has {len(items)} values, but must be one value or {count}, one an axis"
        )
    return tuple(convert(name, item) for item in items) * (count if len(items) == 1 else 1)


def whole_shape(input: Sequence[int], shape: Any, axes: AxesLike, name: str = "shape") -> Shape:
    """Return a result's shape, from that or from its extents along `axes`."""
    extents = converted(name, shape, lambda given: tuple(map(operator.index, given)), "integers")
    listed = listed_axes(axes, len(input))
    if len(extents) != len(listed):
        return extents
    return tuple(extents[listed.index(a)] if a in listed else n for a, n in enumerate(input))


def gaussian_filter(
    input: Any,
    sigma: Any,
    order: int | Sequence[int] = 0,
    output: Any = None,
    mode: str | Sequence[str] = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: AxesLike = None,
    allow_float32: bool = False,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return `input` convolved with a Gaussian, or with its derivative of that `order`.

    `sigma`, `order`, `mode` and `radius` are one value, or one for each of `axes`. The kernel ends
    at `radius`, or else at `truncate` times `sigma`. Integers are rounded once, where SciPy
    truncates them after each axis.

    >>> gaussian_filter([0.0, 0.0, 1.0, 0.0, 0.0], 0.6).round(3)
    array([0.003, 0.165, 0.664, 0.165, 0.003])
    """
    input = as_array(input)
    listed = listed_axes(axes, len(input.shape))
    count = len(listed)
    return call_compiled(
        "gaussian_filter",
        input,
        sigma=one_an_axis("sigma", sigma, count, real) or (0.0,),
        order=one_an_axis("order", order, count, _order),
        output=output,
        mode=one_an_axis("mode", mode, count, lambda _, name: name),
        cval=cval,
        truncate=real("truncate", truncate),
        radius=one_an_axis("radius", radius, count, _radius),
        allow_float32=allow_float32,
        axes=listed or None,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def gaussian_filter1d(
    input: Any,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
    allow_float32: bool = False,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return gaussian_filter along one axis.

    >>> gaussian_filter1d([0.0, 1, 2, 3, 4, 5, 6, 7, 8], 1, order=1)[4].round(3)
    np.float64(1.0)
    """
    input = as_array(input)
    return gaussian_filter(
        input,
        real("sigma", sigma),
        order,
        output,
        mode,
        cval,
        truncate,
        radius=radius,
        axes=(checked_axis(axis, len(input.shape)),),
        allow_float32=allow_float32,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def _order(name: str, value: Any) -> int:
    return _count(name, value, 2**31 - 1)


def _radius(name: str, value: Any) -> int | None:
    return None if value is None else _count(name, value, 2**63 - 1)


def _count(name: str, value: Any, most: int) -> int:
    number = integer(name, value)
    if not 0 <= number <= most:
        raise _core.InvalidArgument(f"{name} is {number}, which is negative or too large")
    return number
