"""scipy.interpolate's B-splines, in one variable and in two."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from batten import _core
from batten._arguments import checked_axis, real_only
from batten._call import Call
from batten._curve import (
    Curve,
    CurveObject,
    Ends,
    call_on,
    small_integer,
)
from batten._libraries import to_float64
from batten._objects import Built, Home, cached, on_host
from batten._operand import Operand, broadcast_to, moved_axes, restrided
from batten._points import FLOAT64, read_axis, take
from batten._scalars import converted, flag, real, wrong_kind

Kind = TypeVar("Kind", bound="BSpline")

_NAMED_ENDS: dict[str, Ends] = {"clamped": ((1, 0.0),), "natural": ((2, 0.0),)}


class BSpline(CurveObject):
    """The sum of c[j] times the B-spline of degree `k` on the knots t[j] to t[j + k + 1].

    It runs where `c` lives, and keeps a copy of the len(t) - k - 1 coefficients along `axis`.
    `extrapolate` is as in PPoly, and so are the attributes. `k` is at most 11.

    >>> BSpline([0, 0, 1, 2, 2], [0, 4, 2], 1)([0.5, 1.5])
    array([2., 3.])
    """

    def __init__(self, t: Any, c: Any, k: int, extrapolate: Any = True, axis: int = 0) -> None:
        self._start(_from_coefficients(t, c, k, axis, is_attribute=False), extrapolate)

    @classmethod
    def construct_fast(
        cls: type[Kind], t: Any, c: Any, k: int, extrapolate: Any = True, axis: int = 0
    ) -> Kind:
        """Return one whose attribute `c` is that array. It makes the usual checks."""
        return cls._of(_from_coefficients(t, c, k, axis, is_attribute=True), extrapolate)

    @classmethod
    def basis_element(cls: type[Kind], t: Any, extrapolate: Any = True) -> Kind:
        """Return the one B-spline on those knots, as a spline of NumPy arrays."""
        knots = converted("t", t, to_float64, "an array of real numbers")
        if knots.ndim != 1 or len(knots) < 2:
            raise wrong_kind("t", t, "two or more knots")
        k = len(knots) - 2
        padded = np.r_[[knots[0] - 1] * k, knots, [knots[-1] + 1] * k]
        return cls.construct_fast(padded, np.arange(2 * k + 1) == k, k, extrapolate)

    @property
    def k(self) -> int:
        """The degree."""
        return self._batten_state.compiled.degree

    @property
    def t(self) -> Any:
        """The knots."""
        return self._batten_knots()

    @t.setter
    def t(self, t: Any) -> None:
        self._replace(t, self.c)

    @property
    def c(self) -> Any:
        """Of shape (len(t) - k - 1, ...)."""
        return self._batten_coefficients()

    @c.setter
    def c(self, c: Any) -> None:
        self._replace(self.t, c)

    @property
    def tck(self) -> tuple[Any, Any, int]:
        """The knots, the coefficients and the degree."""
        return self.t, self.c, self.k

    @cached
    def _batten_knots(self) -> Any:
        return self._batten_state.knots()

    @cached
    def _batten_coefficients(self) -> Any:
        return self._batten_state.coefficients()

    def _replace(self, t: Any, c: Any) -> None:
        self._start(
            _from_coefficients(t, c, self.k, self.axis, is_attribute=True), self.extrapolate
        )

    def integrate(self, a: float, b: float, extrapolate: Any = None) -> Any:
        """Return each line's integral. Without extrapolation, the spline is 0 beyond its range."""
        outside, curve = self._outside(extrapolate), self._batten_state
        if outside.fills[0] is not None:
            low, high = curve.compiled.low, curve.compiled.high
            a, b = (min(max(real(name, x), low), high) for name, x in (("a", a), ("b", b)))
        return curve.integrate(a, b, outside)


def _from_coefficients(t: Any, c: Any, k: Any, axis: Any, *, is_attribute: bool) -> Curve:
    call = call_on("c", c)
    rank = len(call.input.shape)
    place = checked_axis(axis, rank) % rank
    coefficients = moved_axes(call.input, 1, place) if is_attribute else call.input
    arguments = (read_axis(call, "t", t), coefficients, small_integer("k", k), place)
    return Curve.build(call, _core.curve_from_bsplines, *arguments)


def make_interp_spline(
    x: Any,
    y: Any,
    k: int = 3,
    t: Any = None,
    bc_type: Any = None,
    axis: int = 0,
    check_finite: bool = True,
) -> BSpline:
    """Return the BSpline of degree `k`, from 0 to 5, through `y`. It runs where `y` lives.

    `bc_type` is "not-a-knot", "periodic", "clamped", "natural", or a pair for the two ends. Each of
    those is None, one of the last two names, or a list of (order, the value of that derivative).

    >>> make_interp_spline([0, 1, 3], [0, 1, 9], 2)(2).round(9)
    np.float64(4.0)
    """
    call = call_on("y", y)
    degree = small_integer("k", k)
    if degree == 0 and bc_type is not None:
        raise _core.InvalidArgument("k is 0, so bc_type must be None")
    periodic = isinstance(bc_type, str) and bc_type == "periodic"
    if periodic and t is not None:
        raise NotImplementedError("a periodic spline chooses its own knots, so t must be None")
    curve = Curve.fit(
        x,
        call,
        "bspline",
        checked_axis(axis, len(call.input.shape)),
        degree=degree,
        ends=((), ()) if periodic else _spline_ends(bc_type),
        periodic=periodic,
        knots=t,
        check_finite=flag("check_finite", check_finite),
    )
    return BSpline._of(curve, "periodic" if periodic and degree > 1 else True)


def _spline_ends(bc_type: Any) -> tuple[Ends, Ends]:
    if bc_type is None or (isinstance(bc_type, str) and bc_type == "not-a-knot"):
        return (), ()

    def read(end: Any) -> Ends:
        if isinstance(end, str):
            if end not in _NAMED_ENDS:
                raise wrong_kind("bc_type", end, "not-a-knot, periodic, clamped or natural")
            return _NAMED_ENDS[end]
        return [] if end is None else [(small_integer("order", nu), value) for nu, value in end]

    def read_pair(pair: Any) -> tuple[Ends, Ends]:
        left, right = (pair, pair) if isinstance(pair, str) else pair
        return read(left), read(right)

    return converted("bc_type", bc_type, read_pair, "a name, or a pair of lists of (order, value)")


class _Surface(Built):
    def __init__(
        self,
        call: Call,
        build: Callable[..., _core.FittedSurface],
        axes: Sequence[Operand],
        values: Operand,
        degrees: tuple[int, int],
    ) -> None:
        call.refuse_capture("the building of a surface, which waits for its checks")
        self.compiled = call.execute(build, (axes, values, degrees))
        self.home = Home.of(call)
        self.degrees = degrees

    def stored(self) -> tuple[Any, ...]:
        arrays = (self.compiled.knots(0), self.compiled.knots(1), self.compiled.coefficients)
        return self.home, *map(self.home.to_numpy, arrays), self.degrees

    @classmethod
    def restore(cls, *stored: Any) -> "_Surface":
        home, tx, ty, coefficients, degrees = stored
        knots = [on_host(tx), on_host(ty)]
        return cls(home.call(), _core.surface_from_bsplines, knots, on_host(coefficients), degrees)


class RectBivariateSpline:
    """The spline through z[i, j] at (x[i], y[j]). It runs where `z` lives.

    It only interpolates, so `s` must be 0 and `bbox` the default. Queries are clamped to the grid.

    >>> RectBivariateSpline([0, 1], [0, 2], [[0, 2], [1, 3]], kx=1, ky=1)([0.5], [0, 1])
    array([[0.5, 1.5]])
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        z: Any,
        bbox: Any = (None, None, None, None),
        kx: int = 3,
        ky: int = 3,
        s: float | None = 0,
        maxit: int = 20,
    ) -> None:
        if len(converted("bbox", bbox, list, "four bounds")) != 4:
            raise wrong_kind("bbox", bbox, "four bounds")
        if s is not None and real("s", s) < 0:
            raise _core.InvalidArgument(f"s is {s}, but must not be negative")
        if s != 0 or any(bound is not None for bound in bbox):
            raise NotImplementedError("batten only interpolates: s must be 0, and bbox the default")
        call = call_on("z", z)
        axes = [_as_line("x", read_axis(call, "x", x)), _as_line("y", read_axis(call, "y", y))]
        degrees = (small_integer("kx", kx), small_integer("ky", ky))
        self._batten_state = _Surface(call, _core.fit_surface, axes, call.input, degrees)

    @property
    def degrees(self) -> tuple[int, int]:
        """The degrees along x and y."""
        kx, ky = self._batten_state.degrees
        return kx, ky

    @property
    def tck(self) -> tuple[Any, Any, Any]:
        """The knots along x, those along y, and the coefficients."""
        return *self.get_knots(), self.get_coeffs()

    def get_knots(self) -> tuple[Any, Any]:
        """Return the knots along x and along y."""
        surface = self._batten_state
        tx, ty = (surface.home.to_array(surface.compiled.knots(axis)) for axis in (0, 1))
        return tx, ty

    def get_coeffs(self) -> Any:
        """Return the B-spline coefficients, as a 1-D array."""
        return self._coefficients().reshape(-1)

    def get_residual(self) -> float:
        """Return 0, since the spline goes through every value."""
        return 0.0

    def _coefficients(self) -> Any:
        return self._batten_state.home.to_array(self._batten_state.compiled.coefficients)

    def __call__(self, x: Any, y: Any, dx: int = 0, dy: int = 0, grid: bool = True) -> Any:
        """Return a derivative at each of `x` with each of `y`, or without `grid` at pairs."""
        surface = self._batten_state
        call = surface.home.call()
        queries = [real_only(name, take(call, name, at)) for name, at in (("x", x), ("y", y))]
        if on_grid := flag("grid", grid):
            queries = [_as_line(name, at) for name, at in zip("xy", queries, strict=True)]
            shape = (queries[0].shape[0], queries[1].shape[0])
        else:
            shape = np.broadcast_shapes(*(at.shape for at in queries))
            queries = [broadcast_to(at, shape) for at in queries]
        arguments = (surface.compiled, queries, self._orders(dx, dy), on_grid)
        return call.produce(shape, FLOAT64, _core.evaluate_surface, *arguments)

    def _orders(self, dx: Any, dy: Any) -> tuple[int, int]:
        orders = (small_integer("dx", dx), small_integer("dy", dy))
        if not all(0 <= nu < k for nu, k in zip(orders, self.degrees, strict=True)):
            raise _core.InvalidArgument(
                f"(dx, dy) is {orders}, but must be from 0 to below the degrees {self.degrees}"
            )
        return orders

    def ev(self, xi: Any, yi: Any, dx: int = 0, dy: int = 0) -> Any:
        """Return a derivative at pairs of coordinates, which broadcast."""
        return self(xi, yi, dx, dy, grid=False)

    def partial_derivative(self, dx: int, dy: int) -> Callable[..., Any]:
        """Return a function of (x, y, grid=True) that gives that derivative."""
        dx, dy = self._orders(dx, dy)
        return functools.partial(self, dx=dx, dy=dy)

    def integral(self, xa: float, xb: float, ya: float, yb: float) -> float:
        """The spline is 0 beyond the grid."""
        (tx, ty), (kx, ky) = self.get_knots(), self.degrees
        along_y = BSpline(tx, self._coefficients(), kx, False).integrate(xa, xb)
        return float(BSpline(ty, along_y, ky, False).integrate(ya, yb))


def _as_line(name: str, array: Operand) -> Operand:
    """FITPACK takes a lone number, a row or a column as a line."""
    count = math.prod(array.shape)
    if count not in (0, 1, *array.shape):
        raise _core.InvalidArgument(f"{name} has shape {array.shape}, but must be 1-dimensional")
    stride = array.strides[array.shape.index(count)] if count > 1 else 0
    return restrided(array, (count,), (stride,))
