"""What the classes of one variable keep: a compiled curve, with a function for each line."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from batten import _core
from batten._arguments import real_only
from batten._call import Call
from batten._objects import Built, Home, on_host
from batten._operand import DType, Operand, Shape, moved_axes
from batten._points import FLOAT64, as_numbers, number_or_array, read_axis, take
from batten._scalars import flag, integer, real

Kind = TypeVar("Kind", bound="CurveObject")

COMPLEX128 = np.dtype(np.complex128)

LineValues = Operand | complex
Ends = Sequence[tuple[int, Any]]
"""The order of each derivative that is given at one end, with its value."""


class Outside(NamedTuple):
    """What queries beyond the knots get."""

    extrapolation: _core.Extrapolation
    fills: tuple[LineValues | None, LineValues | None] = (None, None)

    @classmethod
    def of(cls, extrapolate: Any) -> "Outside":
        """Return that for SciPy's True, False or "periodic"."""
        if checked_extrapolate(extrapolate) == "periodic":
            return cls(_core.Extrapolation.periodic)
        return cls(_core.Extrapolation.extend, (None, None) if extrapolate else (math.nan,) * 2)


def checked_extrapolate(extrapolate: Any) -> Any:
    is_periodic = isinstance(extrapolate, str) and extrapolate == "periodic"
    return "periodic" if is_periodic else flag("extrapolate", extrapolate)


def small_integer(name: str, value: Any) -> int:
    """Return an order or a degree, which the compiled library checks further."""
    number = integer(name, value)
    if abs(number) >= 2**31:
        raise _core.InvalidArgument(f"{name} is {number}, which is out of range")
    return number


def call_on(name: str, values: Any) -> Call:
    return Call(as_numbers(name, values), name)


class Curve(Built):
    def __init__(self, home: Home, compiled: _core.FittedCurve) -> None:
        self.home = home
        self.compiled = compiled
        self.dtype = COMPLEX128 if compiled.is_complex else FLOAT64

    @classmethod
    def build(cls, call: Call, function: Callable[..., Any], *arguments: Any) -> "Curve":
        call.refuse_capture("the building of a curve, which waits for its checks")
        return cls(Home.of(call), call.execute(function, arguments))

    @classmethod
    def fit(
        cls,
        x: Any,
        call: Call,
        method: str,
        axis: int,
        *,
        degree: int = 3,
        ends: tuple[Ends, Ends] = ((), ()),
        periodic: bool = False,
        knots: Any = None,
        sort: bool = False,
        check_finite: bool = True,
    ) -> "Curve":
        """The call's input holds the values."""
        left, right = (
            [(order, number_or_array(call, "bc_type", value)) for order, value in end]
            for end in ends
        )
        options = _core.CurveOptions(
            _core.CurveMethod[method], axis, degree, left, right, periodic, sort, check_finite
        )
        given = None if knots is None else read_axis(call, "t", knots)
        return cls.build(call, _core.fit_curve, read_axis(call, "x", x), call.input, given, options)

    def around(self, middle: Shape) -> Shape:
        """Return the values' shape, with those extents in place of the axis."""
        lines, axis = self.compiled.lines, self.compiled.axis
        return (*lines[:axis], *middle, *lines[axis:])

    def evaluate(
        self, x: Any, nu: Any, outside: Outside, dtype_for: Callable[[DType], DType] | None = None
    ) -> Any:
        """`dtype_for` takes the type of the queries to that of the result."""
        call = self.home.call()
        if outside.extrapolation == _core.Extrapolation.error:
            call.refuse_capture("the check that bounds_error asks for, which waits")
        queries = real_only("x", take(call, "x", x))
        dtype = self.dtype if dtype_for is None else dtype_for(queries.dtype)
        arguments = (self.compiled, queries, small_integer("nu", nu), *outside)
        return call.produce(self.around(queries.shape), dtype, _core.evaluate_curve, *arguments)

    def derivative(self, nu: int) -> "Curve":
        arguments = (self.compiled, nu)
        return Curve(self.home, self.home.call().execute(_core.differentiate_curve, arguments))

    def integrate(self, a: Any, b: Any, outside: Outside) -> Any:
        arguments = (self.compiled, real("a", a), real("b", b), outside.extrapolation)
        return self.home.call().produce(
            self.compiled.lines, self.dtype, _core.integrate_curve, *arguments
        )

    def knots(self) -> Any:
        """Return a copy of the home's kind, as `coefficients` does."""
        if self.compiled.way > 0:
            return self.home.to_array(self.compiled.knots)
        return self.home.from_numpy(self._knots_on_host())

    def coefficients(self) -> Any:
        """Their own axes come first, as in SciPy's attribute."""
        kept, axis = self.compiled.coefficients, self.compiled.axis
        count = len(kept.shape) - len(self.compiled.lines)
        call = self.home.call()
        target = call.empty((*kept.shape[axis : axis + count], *self.compiled.lines), self.dtype)
        call.execute(_core.copy_kept, (kept, moved_axes(target, count, axis)))
        array = call.result(target)
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
        return array

    def _knots_on_host(self) -> Any:
        return self.compiled.way * self.home.to_numpy(self.compiled.knots)

    def stored(self) -> tuple[Any, ...]:
        curve = self.compiled
        coefficients = self.home.to_numpy(curve.coefficients)
        return (
            self.home,
            curve.form.name,
            self._knots_on_host(),
            coefficients,
            curve.degree,
            curve.axis,
        )

    @classmethod
    def restore(cls, *stored: Any) -> "Curve":
        home, form, knots, coefficients, degree, axis = stored
        call, x = home.call(), on_host(knots)
        if form == "powers":
            return cls.build(call, _core.curve_from_powers, x, on_host(coefficients), axis)
        if form == "hermite":
            y, slopes = map(on_host, np.moveaxis(coefficients, axis, 0))
            return cls.build(call, _core.curve_from_slopes, x, y, slopes, axis)
        return cls.build(call, _core.curve_from_bsplines, x, on_host(coefficients), degree, axis)


class CurveObject:
    """What PPoly and BSpline share."""

    _batten_state: Curve

    def _start(self, curve: Curve, extrapolate: Any) -> None:
        vars(self).pop("_batten_cache", None)
        self._batten_state = curve
        self.extrapolate = True if extrapolate is None else checked_extrapolate(extrapolate)

    @classmethod
    def _of(cls: type[Kind], curve: Curve, extrapolate: Any) -> Kind:
        made = object.__new__(cls)
        made._start(curve, extrapolate)
        return made

    def _outside(self, extrapolate: Any) -> Outside:
        return Outside.of(self.extrapolate if extrapolate is None else extrapolate)

    @property
    def axis(self) -> int:
        """The axis of the values along which the points lie."""
        return self._batten_state.compiled.axis

    def __call__(self, x: Any, nu: int = 0, extrapolate: Any = None) -> Any:
        """Return the derivative of order `nu`. A knot belongs to the piece after it."""
        return self._batten_state.evaluate(x, nu, self._outside(extrapolate))

    def derivative(self: Kind, nu: int = 1) -> Kind:
        """A negative `nu` gives an antiderivative."""
        order = small_integer("nu", nu)
        ends_period = order < 0 and self.extrapolate == "periodic"
        curve = self._batten_state.derivative(order)
        return self._of(curve, False if ends_period else self.extrapolate)

    def antiderivative(self: Kind, nu: int = 1) -> Kind:
        """It is continuous, and 0 at the first knot. A periodic curve's does not extrapolate."""
        return self.derivative(-small_integer("nu", nu))
