"""scipy.interpolate's PPoly, and the piecewise cubics that are its subclasses."""

import math
from typing import Any, TypeVar

import numpy as np

from batten import _core
from batten._arguments import checked_axis
from batten._curve import (
    Curve,
    CurveObject,
    Ends,
    Outside,
    call_on,
    small_integer,
)
from batten._libraries import NUMPY, library_of, to_numpy
from batten._objects import cached
from batten._operand import moved_axes
from batten._points import read_axis, take
from batten._scalars import converted, flag, real, wrong_kind

Kind = TypeVar("Kind", bound="PPoly")

_NAMED_ENDS: dict[str, Ends] = {"not-a-knot": (), "clamped": ((1, 0.0),), "natural": ((2, 0.0),)}


class PPoly(CurveObject):
    """On piece i, the sum over m of c[m, i] * (x - x[i]) ** (k - m).

    It runs where `c` lives, and keeps a copy. With `axis`, those two axes of `c` start there.
    `extrapolate` continues the end pieces, or gives NaN if it is False, or may be "periodic". The
    attributes `c` and `x` are copies: assign to them, as a change in place has no effect.

    >>> PPoly([[1.0], [0.0], [-4.0]], [0, 3]).roots(extrapolate=False)
    array([2.])
    """

    def __init__(self, c: Any, x: Any, extrapolate: Any = None, axis: int = 0) -> None:
        call = call_on("c", c)
        arguments = (read_axis(call, "x", x), call.input, small_integer("axis", axis))
        self._start(Curve.build(call, _core.curve_from_powers, *arguments), extrapolate)

    @classmethod
    def construct_fast(
        cls: type[Kind], c: Any, x: Any, extrapolate: Any = None, axis: int = 0
    ) -> Kind:
        """Return one whose attribute `c` is that array. It makes the usual checks."""
        return cls._of(_from_attributes(c, x, axis), extrapolate)

    @classmethod
    def from_spline(cls: type[Kind], tck: Any, extrapolate: Any = None) -> Kind:
        """Return the pieces between all the knots of a BSpline, or of a tuple (t, c, k)."""
        if extrapolate is None:
            extrapolate = getattr(tck, "extrapolate", None)
        t, c, k = getattr(tck, "tck", tck)
        call = call_on("c", c)
        arguments = (read_axis(call, "t", t), call.input, small_integer("k", k), 0)
        spline = Curve.build(call, _core.curve_from_bsplines, *arguments)
        knots, outside = spline.knots(), Outside.of(True)
        powers = [spline.evaluate(knots[:-1], m, outside) / math.factorial(m) for m in range(k + 1)]
        return cls.construct_fast(powers[::-1], knots, extrapolate, getattr(tck, "axis", 0))

    @property
    def c(self) -> Any:
        """Of shape (degree + 1, pieces, ...)."""
        return self._batten_powers()

    @c.setter
    def c(self, c: Any) -> None:
        self._start(_from_attributes(c, self.x, self.axis), self.extrapolate)

    @property
    def x(self) -> Any:
        """The breakpoints."""
        return self._batten_breakpoints()

    @x.setter
    def x(self, x: Any) -> None:
        self._start(_from_attributes(self.c, x, self.axis), self.extrapolate)

    @cached
    def _batten_powers(self) -> Any:
        return self._batten_state.derivative(0).coefficients()

    @cached
    def _batten_breakpoints(self) -> Any:
        return self._batten_state.knots()

    def integrate(self, a: float, b: float, extrapolate: Any = None) -> Any:
        """Return each line's integral, or NaN if that needs an extrapolation that is off."""
        outside, curve = self._outside(extrapolate), self._batten_state
        integral = curve.integrate(a, b, outside)
        is_inside = all(curve.compiled.low <= real("a", x) <= curve.compiled.high for x in (a, b))
        return integral if is_inside or outside.fills[0] is None else integral * math.nan

    def solve(self, y: float = 0.0, discontinuity: bool = True, extrapolate: Any = None) -> Any:
        """Return where the curve equals `y`, or for several lines a NumPy array of such arrays.

        They are in the order of the pieces, and of x within each. A piece that equals `y`
        throughout gives its start and a NaN. With `discontinuity`, a jump across `y` counts too.
        """
        curve = self._batten_state
        extends = self._outside(extrapolate).fills[0] is None
        arguments = (curve.compiled, real("y", y), extends, flag("discontinuity", discontinuity))
        lists = curve.home.call().execute(_core.curve_roots, arguments)
        roots = np.empty(len(lists), object)
        for line, found in enumerate(lists):
            roots[line] = curve.home.from_numpy(np.array(found, float), is_writeable=True)
        return roots.reshape(curve.compiled.lines)[()]

    def roots(self, discontinuity: bool = True, extrapolate: Any = None) -> Any:
        """As solve, for 0."""
        return self.solve(0, discontinuity, extrapolate)


def _from_attributes(c: Any, x: Any, axis: Any) -> Curve:
    call = call_on("c", c)
    place = checked_axis(axis, len(call.input.shape) - 1) % (len(call.input.shape) - 1)
    arguments = (read_axis(call, "x", x), moved_axes(call.input, 2, place), place)
    return Curve.build(call, _core.curve_from_powers, *arguments)


def _wrapped_axis(axis: Any, rank: int) -> int:
    """SciPy's cubics take any integer."""
    return small_integer("axis", axis) % max(rank, 1)


class CubicHermiteSpline(PPoly):
    """The piecewise cubic with the values `y` and the slopes `dydx` at `x`, which strictly rises.

    It runs where `y` lives, as its subclasses do.

    >>> CubicHermiteSpline([0, 1], [0, 1], [0, 0])([0.25, 0.5])
    array([0.15625, 0.5    ])
    """

    def __init__(self, x: Any, y: Any, dydx: Any, axis: int = 0, extrapolate: Any = None) -> None:
        call = call_on("y", y)
        arguments = (read_axis(call, "x", x), call.input, take(call, "dydx", dydx))
        place = _wrapped_axis(axis, len(call.input.shape))
        self._start(Curve.build(call, _core.curve_from_slopes, *arguments, place), extrapolate)

    def _fit(self, x: Any, y: Any, method: str, axis: Any, extrapolate: Any, **ends: Any) -> None:
        call = call_on("y", y)
        place = _wrapped_axis(axis, len(call.input.shape))
        self._start(Curve.fit(x, call, method, place, **ends), extrapolate)


class CubicSpline(CubicHermiteSpline):
    """The cubic spline through `y`.

    `bc_type` is "periodic", or else gives one condition for both ends or a pair. A condition is
    "not-a-knot", "clamped", "natural", or (1 or 2, the value of that derivative).

    >>> CubicSpline([0, 1, 2, 4], [0, 1, 8, 64])(3).round(9)
    np.float64(27.0)
    """

    def __init__(
        self, x: Any, y: Any, axis: int = 0, bc_type: Any = "not-a-knot", extrapolate: Any = None
    ) -> None:
        pair = (bc_type,) * 2 if isinstance(bc_type, str) else bc_type
        if not hasattr(pair, "__len__") or len(pair) != 2:
            raise wrong_kind("bc_type", bc_type, "a name, or a pair of conditions")
        periodic = [isinstance(end, str) and end == "periodic" for end in pair]
        if all(periodic):
            default = "periodic" if extrapolate is None else extrapolate
            self._fit(x, y, "cubic", axis, default, periodic=True)
            return
        if any(periodic):
            raise _core.InvalidArgument("bc_type is 'periodic' at one end, but must be so at both")
        ends = tuple(map(_cubic_end, pair))
        if any(_is_complex(value) for end in ends for _, value in end):
            y = (np.asarray(y) if library_of(y) is NUMPY else y) + 0j
        self._fit(x, y, "cubic", axis, extrapolate, ends=ends)


def _cubic_end(condition: Any) -> Ends:
    if isinstance(condition, str) and condition in _NAMED_ENDS:
        return _NAMED_ENDS[condition]
    if isinstance(condition, str) or not hasattr(condition, "__len__") or len(condition) != 2:
        raise wrong_kind("bc_type", condition, "a known name, or (order, value)")
    if condition[0] not in (1, 2):
        raise wrong_kind("the order in bc_type", condition[0], "1 or 2")
    return ((int(condition[0]), condition[1]),)


def _is_complex(value: Any) -> bool:
    array = value if hasattr(value, "dtype") else converted("bc_type", value, to_numpy, "numbers")
    return "complex" in str(array.dtype)


class PchipInterpolator(CubicHermiteSpline):
    """Cubics through `y` that are monotonic where it is, and so never overshoot.

    >>> PchipInterpolator([0, 1, 2, 3], [0, 0, 1, 1])([0.5, 1.5])
    array([0. , 0.5])
    """

    def __init__(self, x: Any, y: Any, axis: int = 0, extrapolate: Any = None) -> None:
        self._fit(x, y, "pchip", axis, extrapolate)


class Akima1DInterpolator(CubicHermiteSpline):
    """Akima's cubics through `y`, or with method="makima" the modified ones.

    By default it does not extrapolate.

    >>> Akima1DInterpolator([0, 1, 2, 3], [0, 1, 4, 9])([1.5, 4])
    array([2.25,  nan])
    """

    def __init__(
        self, x: Any, y: Any, axis: int = 0, *, method: str = "akima", extrapolate: Any = None
    ) -> None:
        if method not in ("akima", "makima"):
            raise NotImplementedError(f"`method`={method} is unsupported.")
        self._fit(x, y, method, axis, False if extrapolate is None else extrapolate)
