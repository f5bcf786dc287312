"""scipy.interpolate's data on rectilinear grids."""

import functools
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._call import Call
from batten._executors import CPU
from batten._libraries import NUMPY, library_of, to_float64, to_numpy
from batten._operand import DType, restrided
from batten._points import FLOAT64, as_numbers, own_copy, read_queries

_WITH_SOLVER = ("slinear", "cubic", "quintic")


class RegularGridInterpolator:
    """Interpolation on a grid whose axes may be uneven and may descend.

    `method` is linear, nearest, slinear, cubic, quintic or pchip. It runs where `values` lives, and
    keeps a copy of them. The splines are solved directly, so `solver` has no effect.

    >>> plane = RegularGridInterpolator(([0, 1, 3], [2, 0]), [[2, 0], [3, 1], [5, 3]])
    >>> plane([[2, 0.5], [0.5, 2]])
    array([2.5, 2.5])
    """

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
        if method not in _WITH_SOLVER and (solver is not None or solver_args):
            raise _core.InvalidArgument(f"method={method!r} does not accept the 'solver' argument")
        given = Call(as_numbers(values), "values")
        self._values = own_copy(given, given.input, given.input.dtype)
        self._call = Call(self._values, "values")
        self._axes = [_read_axis(self._call, axis) for axis in points]
        self._fits = {method: _fit(self._call, self._axes, method)}
        self.method = method
        self.bounds_error = bounds_error
        self.fill_value = fill_value
        _fill(fill_value, given.input.dtype)

    @property
    def grid(self) -> tuple[Any, ...]:
        """The axes as NumPy arrays, as they were given."""
        return tuple(map(to_float64, self._axes))

    @property
    def values(self) -> Any:
        """A copy. Changing it does not change the results."""
        return self._values

    def __call__(self, xi: Any, method: str | None = None, *, nu: Any = None) -> Any:
        """Return the values at `xi`, or with `nu` the derivatives of those orders."""
        method = self.method if method is None else method
        call = self._call.again()
        if method not in self._fits:
            self._fits[method] = _fit(call, self._axes, method)
        return _evaluate(call, self._fits[method], xi, self.bounds_error, self.fill_value, nu)

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self._axes, self._values, self.method, self.bounds_error, self.fill_value)
        return type(self), arguments


def interpn(
    points: Sequence[Any],
    values: Any,
    xi: Any,
    method: str = "linear",
    bounds_error: bool = True,
    fill_value: complex | None = math.nan,
) -> Any:
    """Return the values at `xi`, as RegularGridInterpolator does. splinef2d is the cubic method.

    >>> interpn(([0, 1, 3],), [0, 10, 20], [2, 4], bounds_error=False, fill_value=None)
    array([15., 25.])
    """
    call = Call(as_numbers(values), "values")
    axes = [_read_axis(call, axis) for axis in points]
    if method == "splinef2d":
        if len(axes) != 2 or len(call.input.shape) != 2:
            raise _core.InvalidArgument("splinef2d can only be used for scalar 2-dimensional data")
        if not bounds_error and fill_value is None:
            raise _core.InvalidArgument("splinef2d does not support extrapolation")
        method = "cubic"
    return _evaluate(call.again(), _fit(call, axes, method), xi, bounds_error, fill_value, None)


def _read_axis(call: Call, axis: Any) -> Any:
    """Return a copy, which is NumPy's unless the axis is on the values' GPU."""
    if call.device != CPU and library_of(axis).device(axis) == call.device:
        operand = call.second_input("points", axis)
        _require_real(operand.dtype)
        return own_copy(call, operand, operand.dtype)
    on_host = to_numpy(axis)
    _require_real(on_host.dtype)
    return to_float64(on_host)


def _require_real(dtype: DType) -> None:
    if dtype.kind == "c":
        raise _core.InvalidArgument("points is complex, but must be real")


def _fit(call: Call, axes: Sequence[Any], method: str) -> _core.FittedGrid:
    operands = [
        NUMPY.read(axis, CPU, 0)
        if isinstance(axis, np.ndarray)
        else call.second_input("points", axis)
        for axis in axes
    ]
    return call.build(_core.fit_grid, operands, call.input, str(method))


def _fill(fill_value: Any, dtype: DType) -> complex | None:
    if fill_value is None:
        return None
    fill = to_numpy(fill_value)
    if fill.size != 1 or fill.dtype.kind not in ("biufc" if dtype.kind == "c" else "biuf"):
        raise _core.InvalidArgument(
            f"fill_value is {fill_value!r}, but must be None or one number that suits {dtype}"
        )
    return complex(fill.item())


def _evaluate(
    call: Call, fitted: _core.FittedGrid, xi: Any, bounds_error: bool, fill_value: Any, nu: Any
) -> Any:
    dtype = call.input.dtype
    queries = read_queries(call, xi, (0, fitted.rank))
    if queries.shape == ():
        queries = restrided(queries, (1,), (0,))
    orders = () if nu is None else tuple(map(operator.index, to_numpy(nu).flat))
    keeps_type = fitted.is_nearest and dtype.kind in "fc"
    evaluate = functools.partial(
        fitted.evaluate, bool(bounds_error), _fill(fill_value, dtype), orders
    )
    result = dtype if keeps_type else np.result_type(dtype, FLOAT64)
    return call.produce(fitted.result_shape(queries), result, evaluate, queries)
