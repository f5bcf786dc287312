"""A spline that is prefiltered once and sampled many times."""

import operator
from typing import Any

from batten import _core
from batten._arguments import AxesLike, Cval, checked_axes, cvals_of
from batten._call import Call
from batten._objects import Built, Home, cached, on_host
from batten._operand import Operand, Shape
from batten._scalars import real
from batten._tracing import framework_of, ndimage_function, snapshot


class Spline:
    """The spline through `input`, on its device. The parameters are `map_coordinates`'s.

    It owns its coefficients and a copy of `input`, which may change afterwards.

    >>> line = Spline([0.0, 2.0, 6.0], order=1)
    >>> line.sample([[0.5, 1.5]]), line.gradient([[0.5, 1.5]])
    (array([1., 4.]), array([[2., 4.]]))
    """

    _batten_traced: tuple[Any, dict[str, Any]] | None = None
    """In place of a state, the input and options of one that a framework follows."""

    def __init__(
        self,
        input: Any,
        order: int = 3,
        mode: str = "constant",
        cval: Cval = 0.0,
        prefilter: bool = True,
        *,
        allow_float32: bool = False,
        axes: AxesLike = None,
        keys: float | None = None,
        labels: str | None = None,
        nan_policy: str = "propagate",
    ) -> None:
        options = {
            "order": order,
            "mode": mode,
            "cval": cval,
            "prefilter": prefilter,
            "allow_float32": allow_float32,
            "keys": keys,
            "labels": labels,
            "nan_policy": nan_policy,
        }
        if hasattr(input, "shape") and framework_of(input, counts_compile=False) is not None:
            self.shape = tuple(input.shape)
            self._batten_traced = (snapshot(input), {**options, "axes": axes})
            return
        call = Call(input)
        self.shape = call.input.shape
        self._batten_state = _Spline(call, call.input, checked_axes(axes, len(self.shape)), options)

    def sample(self, coordinates: Any, output: Any = None) -> Any:
        """Return the same bits as `map_coordinates` would.

        If PyTorch or JAX follows the input or the coordinates, it is that call, prefilter and all.
        """
        if self._batten_traced or self._batten_state.home.is_followed(coordinates):
            input, options = self._batten_traced or self._batten_arguments()
            return ndimage_function("map_coordinates")(
                input, coordinates=coordinates, output=output, batched=False, task=None, **options
            )
        spline = self._batten_state
        return spline.compiled.sample(spline.home.earlier_call, coordinates, output)

    def gradient(self, coordinates: Any, output: Any = None) -> Any:
        """Return the derivatives along the interpolated axes, in index units, as a first axis.

        They are float64 or complex128 by default, and 0 outside under "constant".
        """
        spline = self._batten_untraced()
        return spline.compiled.gradient(spline.home.earlier_call, coordinates, output)

    def sample_with_gradient(self, coordinates: Any) -> tuple[Any, Any]:
        """Return what `sample` and `gradient` would, in one pass and in the working precision.

        That is float32 where `allow_float32` has effect, and else float64.

        >>> Spline([0, 2, 6], order=1).sample_with_gradient([[0.25, 1.5]])
        (array([0.5, 4. ]), array([[2., 4.]]))
        """
        spline = self._batten_untraced()
        return spline.compiled.sample_with_gradient(spline.home.earlier_call, coordinates)

    def _batten_untraced(self) -> "_Spline":
        if self._batten_traced:
            raise _core.InvalidArgument(
                "the spline's input requires gradients or is traced, and only sample supports that"
            )
        return self._batten_state

    @cached
    def _batten_arguments(self) -> tuple[Any, dict[str, Any]]:
        spline = self._batten_state
        return spline.home.to_array(spline.compiled.input), {**spline.options, "axes": spline.axes}


class _Spline(Built):
    def __init__(self, call: Call, input: Operand, axes: Shape, options: dict[str, Any]) -> None:
        options = {
            "keys": None,
            "labels": None,
            "nan_policy": "propagate",
            **options,
        }  # For older pickles.
        self.compiled = _core.make_spline(call, input, axes=axes or None, **options)
        self.home = Home.of(call)
        self.axes = axes
        cvals = cvals_of(options["cval"], input.dtype.kind == "c", has_channels=True)
        self.options = {
            "order": operator.index(options["order"]),
            "mode": str(options["mode"]),
            "cval": cvals[0] if len(cvals) == 1 else cvals,
            "prefilter": bool(options["prefilter"]),
            "allow_float32": bool(options["allow_float32"]),
            "keys": None if options["keys"] is None else real("keys", options["keys"]),
            "labels": options["labels"],
            "nan_policy": options["nan_policy"],
        }

    def stored(self) -> tuple[Any, ...]:
        return self.home, self.home.to_numpy(self.compiled.input), self.axes, self.options

    @classmethod
    def restore(cls, *stored: Any) -> "_Spline":
        home, input, axes, options = stored
        return cls(home.call(), on_host(input), axes, options)
