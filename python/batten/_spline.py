"""A spline that is prefiltered once and sampled many times."""

import operator
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import AxesLike, checked_axes, real_operand, sample_options
from batten._call import Call
from batten._objects import Built, Home, on_host
from batten._operand import Operand, Shape
from batten._scalars import real_or_complex


class Spline:
    """The spline through `input`, on its device. The parameters are `map_coordinates`'s.

    It owns its coefficients and a copy of `input`, which may change afterwards.

    >>> line = Spline([0.0, 2.0, 6.0], order=1)
    >>> line.sample([[0.5, 1.5]]), line.gradient([[0.5, 1.5]])
    (array([1., 4.]), array([[2., 4.]]))
    """

    def __init__(
        self,
        input: Any,
        order: int = 3,
        mode: str = "constant",
        cval: complex = 0.0,
        prefilter: bool = True,
        *,
        allow_float32: bool = False,
        axes: AxesLike = None,
    ) -> None:
        call = Call(input)
        self.shape = call.input.shape
        self._batten_state = _Spline(
            call,
            call.input,
            checked_axes(axes, len(self.shape)),
            {
                "order": order,
                "mode": mode,
                "cval": cval,
                "prefilter": prefilter,
                "allow_float32": allow_float32,
            },
        )

    def sample(self, coordinates: Any, output: Any = None) -> Any:
        """Return the same bits as `map_coordinates` would."""
        return self._at(
            _core.sample_spline, _core.mapped_shape, coordinates, output, self._batten_state.dtype
        )

    def gradient(self, coordinates: Any, output: Any = None) -> Any:
        """Return the derivatives along the interpolated axes, in index units, as a first axis.

        They are float64 or complex128 by default, and 0 outside under "constant".
        """
        wide = np.result_type(self._batten_state.dtype, np.float64)
        return self._at(_core.spline_gradient, _core.gradient_shape, coordinates, output, wide)

    def _at(self, function: Any, shape_of: Any, coordinates: Any, output: Any, default: Any) -> Any:
        spline = self._batten_state
        call = spline.home.call()
        table = real_operand(call, "coordinates", coordinates)

        def apply(executor: _core.Executor, _input: _core.View, target: _core.View) -> None:
            function(executor, spline.compiled, table, target)

        return call.run(
            apply, output, shape_of(spline.shape, spline.axes, table.shape), default, ()
        )


class _Spline(Built):
    def __init__(self, call: Call, input: Operand, axes: Shape, options: dict[str, Any]) -> None:
        self.compiled = call.execute(
            _core.make_spline, (input, sample_options(input, axes=axes, **options))
        )
        self.home = Home.of(call)
        self.shape, self.dtype, self.axes = input.shape, input.dtype, axes
        cval = real_or_complex("cval", options["cval"])
        self._options = {
            "order": operator.index(options["order"]),
            "mode": str(options["mode"]),
            "cval": cval if input.dtype.kind == "c" else cval.real,
            "prefilter": bool(options["prefilter"]),
            "allow_float32": bool(options["allow_float32"]),
        }

    def stored(self) -> tuple[Any, ...]:
        return self.home, self.home.to_numpy(self.compiled.input), self.axes, self._options

    @classmethod
    def restore(cls, *stored: Any) -> "_Spline":
        home, input, axes, options = stored
        return cls(home.call(), on_host(input), axes, options)
