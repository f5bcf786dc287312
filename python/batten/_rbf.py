"""scipy.interpolate's RBFInterpolator."""

import warnings
from typing import Any, NamedTuple

from batten import _core
from batten._arguments import real_only
from batten._call import Call
from batten._objects import Built, Home, derived, on_host
from batten._operand import Operand
from batten._points import Raster, as_numbers, number_or_array, read_array_or_raster, take, waiting
from batten._scalars import choice, converted, real

_LEAST_DEGREES = {"thin_plate_spline": 1, "cubic": 1, "quintic": 2}
"""Below these, a kernel's system may be singular for any points."""


class _Options(NamedTuple):
    kernel: str
    neighbors: int | None
    epsilon: float | None
    degree: int | None


class _Fit(Built):
    def __init__(
        self, call: Call, y: Operand, d: Operand, smoothing: Operand | complex, options: _Options
    ) -> None:
        self.compiled = waiting(call).execute(_core.fit_rbf, (y, d, smoothing, *options))
        self.home = Home.of(call)
        self.options = options

    def stored(self) -> tuple[Any, ...]:
        arrays = (self.compiled.points, self.compiled.values, self.compiled.smoothing)
        return self.home, *map(self.home.to_numpy, arrays), self.options._asdict()

    @classmethod
    def restore(cls, *stored: Any) -> "_Fit":
        home, y, d, smoothing, options = stored
        return cls(home.call(), on_host(y), on_host(d), on_host(smoothing), _Options(**options))


class RBFInterpolator:
    """Radial basis functions through the values `d` at the points `y`. It runs where `y` lives.

    With `neighbors`, each query has its own fit to that many of its nearest points, in up to 8
    dimensions. Without, one fit to all n points takes 8 n^2 bytes. A singular system raises
    numpy.linalg.LinAlgError, as repeated points with no `smoothing` do.

    >>> RBFInterpolator([[0, 0], [2, 0], [0, 2], [2, 2]], [1, 3, 5, 7])([[0.5, 1]]).round(12)
    array([3.5])
    """

    def __init__(
        self,
        y: Any,
        d: Any,
        neighbors: int | None = None,
        smoothing: Any = 0.0,
        kernel: str = "thin_plate_spline",
        epsilon: float | None = None,
        degree: int | None = None,
    ) -> None:
        call = Call(as_numbers("y", y), "y")
        points = _rows("y", call.input)
        options = _Options(
            choice("kernel", kernel).lower(),
            None if neighbors is None else _truncated("neighbors", neighbors, points.shape[0]),
            None if epsilon is None else real("epsilon", epsilon),
            None if degree is None else _truncated("degree", degree, 2**30),
        )
        least = _LEAST_DEGREES.get(options.kernel, 0)
        if options.degree is not None and -1 < options.degree < least:
            warnings.warn(
                f"`degree` should not be below {least} for the kernel {options.kernel}, unless it "
                "is -1: the fit may not be unique, and smoothing may act oddly",
                stacklevel=2,
            )
        values, each = take(call, "d", d), number_or_array(call, "smoothing", smoothing)
        self._batten_state = _Fit(call, points, values, each, options)
        self.kernel, self.neighbors = options.kernel, options.neighbors
        self.epsilon = 1.0 if options.epsilon is None else options.epsilon
        self.d_shape = values.shape[1:]

    @derived
    def y(self) -> Any:
        """A copy, as `d` and `smoothing` are."""
        return self._batten_state.home.to_array(self._batten_state.compiled.points)

    @derived
    def d(self) -> Any:
        """The values that were fitted."""
        return self._batten_state.home.to_array(self._batten_state.compiled.values)

    @derived
    def smoothing(self) -> Any:
        """The smoothing of each point."""
        return self._batten_state.home.to_array(self._batten_state.compiled.smoothing)

    def __call__(self, x: Any) -> Any:
        """Return the values at the rows of `x`, or on a Raster."""
        fit = self._batten_state
        points, values = fit.compiled.points, fit.compiled.values
        call = fit.home.call() if fit.options.neighbors is None else waiting(fit.home.call())
        queries: Operand | list[Operand]
        if isinstance(x, Raster):
            queries, each = read_array_or_raster(call, x, points.shape, ())
        else:
            queries = _rows("x", take(call, "x", x))
            each = queries.shape
        shape = _core.griddata_shape(points.shape, values.shape, each)
        return call.produce(shape, values.dtype, _core.evaluate_rbf, fit.compiled, queries)


def _rows(name: str, array: Operand) -> Operand:
    if len(array.shape) != 2:
        raise _core.InvalidArgument(
            f"{name} has shape {array.shape}, but must be a 2-dimensional array"
        )
    return real_only(name, array)


def _truncated(name: str, number: Any, most: int) -> int:
    """SciPy takes floats, and an infinite number of neighbours."""
    bounded = min(max(real(name, number), -(2**30)), most)
    whole: int = converted(name, bounded, int, "an integer")
    return whole
