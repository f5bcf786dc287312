"""scipy.interpolate.interp1d, and its counterpart for lines with points of their own."""

import math
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import checked_axis, real_only
from batten._curve import Curve, LineValues, Outside, call_on, small_integer
from batten._libraries import to_numpy
from batten._objects import cached, on_host
from batten._operand import DType, is_inexact, promoted
from batten._points import FLOAT64, as_numbers, read_axis, take
from batten._scalars import choice, converted, flag, real_or_complex, wrong_kind

_DEGREES = {"zero": 0, "slinear": 1, "quadratic": 2, "cubic": 3}
_STEPS = ("nearest", "nearest-up", "previous", "next")


class interp1d:
    """Interpolation of `y` along `axis`. It runs where `y` lives, and always keeps a copy.

    `kind` is linear, nearest, nearest-up, previous, next, zero, slinear, quadratic, cubic, or a
    spline's degree up to 5. A query outside `x` is an error, unless `bounds_error` is False or
    `fill_value` is "extrapolate". `fill_value` may be an array, or a pair for below and above.

    >>> interp1d([2, 0], [4, 0], bounds_error=False, fill_value=(-1, 9))([-5, 0.5, 5])
    array([-1.,  1.,  9.])
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        kind: str | int = "linear",
        axis: int = -1,
        copy: bool = True,
        bounds_error: bool | None = None,
        fill_value: Any = math.nan,
        assume_sorted: bool = False,
    ) -> None:
        call = call_on("y", y)
        rank = len(call.input.shape)
        if rank == 0:
            raise _core.InvalidArgument("y is one number, but must have at least one dimension")
        self.axis = small_integer("axis", axis) % rank
        self.copy = copy
        self.bounds_error = bounds_error
        self._kind = kind
        method, degree = _method_of(kind)
        self._batten_state = Curve.fit(
            x, call, method, self.axis, degree=degree, sort=True, check_finite=False
        )
        points = read_axis(call, "x", x)
        self._points = call.produce(points.shape, FLOAT64, _core.copy, points)
        self._types = (_inexact(_dtype_of(x)), _inexact(call.input.dtype))
        self.fill_value = fill_value

    @property
    def x(self) -> Any:
        """The points, sorted."""
        return self._batten_points()

    @property
    def y(self) -> Any:
        """The values at `x`. From degree 2 they are the spline's, and so within rounding."""
        return self._batten_values()

    @cached
    def _batten_points(self) -> Any:
        return self._batten_state.home.from_numpy(np.sort(to_numpy(self._points)))

    @cached
    def _batten_values(self) -> Any:
        curve = self._batten_state
        if curve.compiled.degree > 1:
            return curve.evaluate(self.x, 0, Outside.of(True))
        return curve.home.to_array(curve.compiled.coefficients)

    @property
    def fill_value(self) -> Any:
        """The result beyond the points. It is one value, a pair, or "extrapolate"."""
        return self._fill_value

    @fill_value.setter
    def fill_value(self, fill_value: Any) -> None:
        if isinstance(fill_value, str) and fill_value == "extrapolate":
            if self.bounds_error:
                raise _core.InvalidArgument("cannot extrapolate and raise at the same time")
            self.bounds_error = False
            self._fills = [
                math.nan if self._kind == kind else None for kind in ("previous", "next")
            ]
        else:
            is_pair = isinstance(fill_value, tuple) and len(fill_value) == 2
            self._fills = list(map(self._read_fill, fill_value if is_pair else (fill_value,) * 2))
            if self.bounds_error is None:
                self.bounds_error = True
        self._fill_value = fill_value

    def _read_fill(self, fill: Any) -> Any:
        """Return a number, or a NumPy array with one for each line."""
        if fill is None:
            return math.nan
        array = as_numbers("fill_value", converted("fill_value", fill, to_numpy, "numbers"))
        lines = self._batten_state.compiled.lines
        wanted = f"able to broadcast up to shape {lines or (1,)}"
        each = converted("fill_value", array, lambda own: np.broadcast_to(own, lines or 1), wanted)
        return real_or_complex("fill_value", array.flat[0]) if array.size == 1 else each.copy()

    def __call__(self, x: Any) -> Any:
        """Return the values at `x`, whose shape takes the place of the axis."""
        if flag("bounds_error", self.bounds_error):
            outside = Outside(_core.Extrapolation.error)
        else:
            outside = Outside(
                _core.Extrapolation.extend, (_fill(self._fills[0]), _fill(self._fills[1]))
            )
        return self._batten_state.evaluate(x, 0, outside, self._result_type)

    def _result_type(self, queries: DType) -> DType:
        if self._kind == "linear":
            return promoted(*self._types, _inexact(queries))
        return self._types[1] if self._kind in _STEPS else self._batten_state.dtype


def _fill(stored: Any) -> LineValues | None:
    return on_host(stored) if isinstance(stored, np.ndarray) else stored


def _method_of(kind: Any) -> tuple[str, int]:
    if isinstance(kind, (int, np.integer)):
        return "bspline", small_integer("kind", kind)
    if isinstance(kind, str) and kind in _DEGREES:
        return "bspline", _DEGREES[kind]
    if not isinstance(kind, str) or kind not in ("linear", *_STEPS):
        raise NotImplementedError(f"kind is {kind!r}, which is unsupported")
    return kind.replace("-", "_"), 1


def _dtype_of(points: Any) -> DType:
    """Only a narrow float's matters."""
    name = str(getattr(points, "dtype", "")).removeprefix("torch.")
    return np.dtype(name) if name in ("float16", "float32") else FLOAT64


def _inexact(dtype: DType) -> DType:
    return dtype if is_inexact(dtype) else FLOAT64


def interp_columns(
    x: Any, y: Any, xi: Any, axis: int = 0, method: str = "linear", fill_value: complex = math.nan
) -> Any:
    """Return each line of `y` along `axis` at `xi`, where every line has points of its own.

    Not in SciPy. `x` has the shape of `y`, and each of its lines strictly rises or strictly falls.
    `xi` is 1-D, or has the result's shape. `method` is linear, pchip or cubic. A query beyond its
    line's points gets `fill_value`. It runs where `y` lives.

    >>> interp_columns([[1000, 900], [500, 400]], [[20, 10], [0, -10]], [950, 650])
    array([[18., nan],
           [ 6.,  0.]])
    """
    if choice("method", method) not in ("linear", "pchip", "cubic"):
        raise wrong_kind("method", method, "linear, pchip or cubic")
    call = call_on("y", y)
    call.refuse_capture("interp_columns, which waits for the check of x")
    values = call.input
    place = checked_axis(axis, len(values.shape)) % len(values.shape)
    points = real_only("x", take(call, "x", x))
    is_shared = len(getattr(xi, "shape", ())) == 1
    queries = read_axis(call, "xi", xi, waits=False) if is_shared else take(call, "xi", xi)
    count = (
        queries.shape[place]
        if len(queries.shape) == len(values.shape)
        else math.prod(queries.shape)
    )
    return call.produce(
        (*values.shape[:place], count, *values.shape[place + 1 :]),
        promoted(values.dtype, FLOAT64),
        _core.interp_columns,
        points,
        values,
        queries,
        _core.CurveMethod[method],
        place,
        real_or_complex("fill_value", fill_value),
    )
