"""A spline that is prefiltered once and sampled many times."""

from typing import Any

import numpy as np

from batten import _core
from batten._arguments import AxesLike, checked_axes, real_operand, sample_options
from batten._call import Call


class Spline:
    """The spline through `input`, on its device. The parameters are `map_coordinates`'s.

    It owns its coefficients, so `input` may change afterwards.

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
        self._dtype = call.input.dtype
        self._axes = checked_axes(axes, len(self.shape))
        options = sample_options(
            call.input, order, mode, cval, prefilter, allow_float32, self._axes
        )
        self._spline = call.build(_core.make_spline, call.input, options)
        # An empty array of the input's kind stands for it, so that the input itself can be freed.
        self._call = Call(call.result(call.empty((0,), self._dtype)))

    def sample(self, coordinates: Any, output: Any = None) -> Any:
        """Return the same bits as `map_coordinates` would."""
        return self._at(_core.sample_spline, _core.mapped_shape, coordinates, output, self._dtype)

    def gradient(self, coordinates: Any, output: Any = None) -> Any:
        """Return the derivatives along the interpolated axes, in index units, as a first axis.

        They are float64 or complex128 by default, and 0 outside under "constant".
        """
        wide = np.result_type(self._dtype, np.float64)
        return self._at(_core.spline_gradient, _core.gradient_shape, coordinates, output, wide)

    def _at(self, function: Any, shape_of: Any, coordinates: Any, output: Any, default: Any) -> Any:
        call = self._call.again()
        table = real_operand(call, "coordinates", coordinates)

        def apply(executor: _core.Executor, _input: _core.View, target: _core.View) -> None:
            function(executor, self._spline, table, target)

        return call.run(apply, output, shape_of(self.shape, self._axes, table.shape), default, ())
