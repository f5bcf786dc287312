"""Computing one block of an output from just the input that it needs."""

import copy
import functools
import itertools
from collections.abc import Callable, Sequence, Sized
from typing import Any

import numpy as np

from batten import _clipping, _core
from batten._arguments import AxesLike
from batten._call import Call, is_array
from batten._libraries import NUMPY, library_of
from batten._objects import Built
from batten._operand import DType, Operand, Shape, promoted, subarray
from batten._scalars import converted

Region = Sequence[slice]
InputRegion = tuple[tuple[slice, ...], ...]


_DEFAULTS = {
    "order": 3,
    "mode": "constant",
    "cval": 0.0,
    "prefilter": True,
    "allow_float32": False,
    "axes": None,
    "keys": None,
    "labels": None,
}


_NOT_PLANNED = ("output", "clip", "device", "memory_budget", "progress", "task")


class _Plan(Built):
    """`widens` says that the result is float64 or complex128 by default."""

    def __init__(self, plan: Callable[[], _core.Operation], widens: bool) -> None:
        self._plan = copy.deepcopy(plan)  # A pickle plans again, after the caller's lists change.
        self.widens = widens
        self.operation = plan()

    def stored(self) -> tuple[Any, ...]:
        return self._plan, self.widens

    @classmethod
    def restore(cls, *stored: Any) -> "_Plan":
        return cls(*stored)


class Resampling:
    """One of four operations, on an input of a given shape that need never be in one place.

    The constructors take the input's shape, and then the parameters of the functions of their
    names. A region is a tuple of slices of the output. It keeps the promises of the whole call.

    >>> plan = Resampling.shift((1000,), 0.5, order=1)
    >>> plan.input_region([slice(500, 502)])
    ((slice(497, 504, None),),)
    >>> plan.compute(np.arange(497.0, 504.0), [slice(500, 502)])
    array([499.5, 500.5])
    """

    input_shape: Shape
    output_shape: Shape
    _batten_state: _Plan

    def __init__(self) -> None:
        raise TypeError("use Resampling.zoom, shift, affine_transform or spline_filter")

    @classmethod
    def _of(cls, plan: Callable[[], _core.Operation], widens: bool = False) -> "Resampling":
        """Pickles of the first release call this."""
        self = cls.__new__(cls)
        self._batten_state = _Plan(plan, widens)
        self.input_shape = self._batten_state.operation.input_shape
        self.output_shape = self._batten_state.operation.output_shape
        return self

    @classmethod
    def zoom(
        cls,
        input_shape: Sequence[int],
        zoom: Any,
        *,
        grid_mode: bool = False,
        keep_edge: bool = False,
        **options: Any,
    ) -> "Resampling":
        """Plan `batten.ndimage.zoom` for an input of that shape."""
        return cls._of(
            functools.partial(_plan_zoom, input_shape, zoom, grid_mode, keep_edge, **options)
        )

    @classmethod
    def shift(cls, input_shape: Sequence[int], shift: Any, **options: Any) -> "Resampling":
        """Plan `batten.ndimage.shift` for an input of that shape."""
        return cls._of(functools.partial(_plan_shift, input_shape, shift, **options))

    @classmethod
    def affine_transform(
        cls,
        input_shape: Sequence[int],
        matrix: Any,
        offset: Any = 0.0,
        output_shape: Sequence[int] | None = None,
        **options: Any,
    ) -> "Resampling":
        """Plan `batten.ndimage.affine_transform` for an input of that shape."""
        given = (input_shape, matrix, offset, output_shape)
        return cls._of(functools.partial(_plan_affine, *given, **options))

    @classmethod
    def spline_filter(
        cls,
        input_shape: Sequence[int],
        order: int = 3,
        mode: str = "mirror",
        *,
        allow_float32: bool = False,
        axes: AxesLike = None,
    ) -> "Resampling":
        """Plan `batten.ndimage.spline_filter` for an input of that shape."""
        options = {"order": order, "mode": mode, "allow_float32": allow_float32, "axes": axes}
        return cls._of(functools.partial(_plan_filter, input_shape, **options), widens=True)

    def input_region(self, region: Region) -> InputRegion:
        """Return, for each axis of the input, the slices of it that a region needs.

        There are two only where a wrapping mode needs both ends. A block joins them in order.
        """
        return tuple(
            (slice(begin, end),) if gap == past else (slice(begin, gap), slice(past, end))
            for begin, gap, past, end in self._batten_state.operation.input_region(
                *self._box(region)
            )
        )

    def take(self, input: Any, region: Region) -> Any:
        """Return the block that a region needs, from any array.

        One that takes slices, such as a Zarr array, is asked for no more than that.
        """
        is_sliced = all(hasattr(input, name) for name in ("__getitem__", "shape", "dtype"))
        call = None if is_sliced else Call(input)
        shape = tuple(input.shape) if call is None else call.input.shape
        if shape != self.input_shape:
            raise _core.InvalidArgument(
                f"input has shape {shape}, but must have shape {self.input_shape}"
            )
        needed = self.input_region(region)
        indices = list(itertools.product(*needed))
        lengths = [[part.stop - part.start for part in axis] for axis in needed]
        if call is None:
            return join([input[index] for index in indices], lengths)
        return _joined(call, [subarray(call.input, index) for index in indices], lengths)

    def compute(self, block: Any, region: Region, output: Any = None) -> Any:
        """Return a region, from the block that it needs. `output` is an array or a data type."""
        return self._compute_on(None, block, region, output)

    def _compute_on(self, device: str | None, block: Any, region: Region, output: Any) -> Any:
        plan = self._batten_state
        return plan.operation.compute(block, *self._box(region), output, plan.widens, device)

    def result_type(self, dtype: DType) -> DType:
        """Return the default type of a result, for an input of that type."""
        return promoted(dtype, np.dtype(np.float64)) if self._batten_state.widens else dtype

    def _box(self, region: Region) -> tuple[Shape, Shape]:
        whole = self.output_shape
        if (
            not isinstance(region, Sized)
            or len(region) != len(whole)
            or any(not isinstance(part, slice) or part.step not in (None, 1) for part in region)
        ):
            raise _core.InvalidType(
                f"region is {region}, but must be {len(whole)} slices with no step"
            )
        origin = tuple(part.start or 0 for part in region)
        ends = (
            n if part.stop is None else part.stop for part, n in zip(region, whole, strict=True)
        )
        shape = tuple(end - begin for begin, end in zip(origin, ends, strict=True))
        self._batten_state.operation.input_region(origin, shape)  # It checks them.
        return origin, shape


class PlannedCall:
    """The call of a compiled function with those arguments, on an input that is not in memory.

    Its plan leaves out any clipping. With `lifted`, the plan's output has a first axis of length 1
    that the call's lacks.
    """

    def __init__(self, name: str, shape: Shape, dtype: DType, arguments: dict[str, Any]) -> None:
        kept = {key: value for key, value in arguments.items() if key not in _NOT_PLANNED}
        output = arguments["output"]
        if is_array(output) and kept.get("output_shape", ()) is None:
            kept["output_shape"] = tuple(output.shape)
        self.input_type = dtype.newbyteorder("=")
        self.dtype = _result_type(output, self.input_type)
        self.plan = Resampling._of(
            functools.partial(_plan_call, name, tuple(shape), self.input_type, self.dtype, kept)
        )
        self.lifted = int(name == "resize_argmax")
        self.shape = self.plan.output_shape[self.lifted :]
        self.clips = _clipping.clips(arguments)
        if self.clips and dtype.kind == "c":
            raise _core.InvalidArgument(f"input is {dtype}, which has no range to clip to")
        self.axes: Shape = arguments["axes"] if self.clips else ()
        self.cval = _clipping.constant_of(arguments) if self.clips else None
        self._scales = bool(arguments.get("unit_range"))
        self.filters_lines = name in ("rescale_to", "local_mean_to", "block_mean")

    def kept_shares(self) -> list[float]:
        """Return the share of each axis's length that the plan's output has, up to 1."""
        pairs = zip(self.plan.input_shape, self.plan.output_shape, strict=False)
        shares = [m / n if 0 < m < n else 1.0 for n, m in pairs]
        return shares + [1.0] * (len(self.plan.output_shape) - len(shares))

    def scaled(self, xp: Any, limits: _clipping.Range) -> _clipping.Range:
        """Return the input's ranges in the units of the result."""
        return _clipping.in_unit_range(xp, limits, self.input_type) if self._scales else limits

    def clip(self, xp: Any, result: Any, limits: _clipping.Range) -> Any:
        low, high = map(xp.rint, limits) if self.dtype.kind in "iu" else limits
        return _clipping.clipped(xp, result, (low, high)).astype(self.dtype)


def _result_type(output: Any, input: DType) -> DType:
    if output is None:
        return input
    if is_array(output):
        return library_of(output).dtype(output.dtype).newbyteorder("=")
    dtype = converted("output", output, NUMPY.dtype, "an array or a data type")
    return np.promote_types(dtype, np.complex64) if input.kind == "c" else dtype


def join(pieces: Sequence[Any], lengths: Sequence[Sequence[int]]) -> Any:
    """Return one array from a row-major grid of pieces, with those lengths along each axis."""
    if len(pieces) == 1:
        return pieces[0]
    call = Call(pieces[0], "input")
    return _joined(
        call, [call.input, *(call.second_input("input", p) for p in pieces[1:])], lengths
    )


def _joined(call: Call, pieces: Sequence[Operand], lengths: Sequence[Sequence[int]]) -> Any:
    block = call.empty(tuple(map(sum, lengths)), call.input.dtype)
    for piece, index in zip(pieces, itertools.product(*map(slices_of, lengths)), strict=True):
        call.execute(_core.copy, (piece, subarray(block, index)))
    return call.result(block)


def slices_of(lengths: Sequence[int]) -> list[slice]:
    """Return the slices that cut an axis into runs of those lengths."""
    return [slice(*ends) for ends in itertools.pairwise(itertools.accumulate(lengths, initial=0))]


def _with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    for name in options.keys() - _DEFAULTS.keys():
        raise TypeError(f"Resampling got an unexpected keyword argument {name!r}")
    return _DEFAULTS | options


# Pickles name these functions.


def _plan_call(
    name: str, shape: Shape, input: DType, output: DType, arguments: dict[str, Any]
) -> Any:
    stand_in = np.broadcast_to(np.zeros((), input), shape)
    return getattr(_core, name)(stand_in, output=output, task=("plan",), **arguments)


def _plan_zoom(
    input_shape: Sequence[int], zoom: Any, grid_mode: bool, keep_edge: bool, **options: Any
) -> _core.Operation:
    return _core.plan_zoom(input_shape, zoom, grid_mode, keep_edge, **_with_defaults(options))


def _plan_shift(input_shape: Sequence[int], shift: Any, **options: Any) -> _core.Operation:
    return _core.plan_shift(input_shape, shift, **_with_defaults(options))


def _plan_affine(
    input_shape: Sequence[int],
    matrix: Any,
    offset: Any,
    output_shape: Sequence[int] | None,
    **options: Any,
) -> _core.Operation:
    return _core.plan_affine(input_shape, matrix, offset, output_shape, **_with_defaults(options))


def _plan_filter(input_shape: Sequence[int], **options: Any) -> _core.Operation:
    return _core.plan_filter(input_shape, **options)
