"""MRI's encoding operator and density compensation."""

import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import real_only, real_operand
from batten._call import Call
from batten._nufft_arguments import (
    batch_size,
    complex_type,
    oversampling_of,
    refuse_out,
    rows_of,
)
from batten._objects import Named
from batten._operand import DType, Operand, Shape
from batten._scalars import flag, integer, integers, real
from batten._tracing import enter, framework_for, framework_of


class Encoding(Named):
    """What a Sense shares with the graphs that have recorded its calls."""

    def __init__(self, compiled: _core.Sense, device: int, shape: Shape, dtype: DType) -> None:
        super().__init__()
        self.compiled = compiled
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self.lock = threading.Lock()

    def call_on(self, array: Any, name: str) -> Call:
        call = Call(array, name)
        if call.device != self.device:
            raise _core.InvalidArgument(f"the {name} and the points must be on one device")
        return call

    def run(self, name: str, data: Any, out: Any, dtype: DType) -> Any:
        """Apply the SenseMap of that name."""
        call, which = self.call_on(data, "data"), _core.SenseMap[name]
        complex_type(call.input.dtype, "the data")
        shape = self.compiled.output_shape(which, call.input)
        with self.lock:
            return call.run(self.compiled.run, out, shape, dtype, (which,))


class Sense:
    """The encoding operator of MRI: a type-2 NUFFT of an image times each coil's map.

    `points` has a row of radians for each axis of `shape`. `maps` has the shape `(coils, *shape)`,
    and `weights` has a number for each point. All three are copied, and the operator runs on their
    device. Without `dtype`, the maps' type sets the precision, or else the points' does.

    With `toeplitz`, `normal` is a convolution by FFTs. That is usually several times as fast, but
    takes more memory and more time to construct. Without maps, `n_trans` says how many images a
    call will usually bring, which changes only its speed and memory.

    No call is scaled, and leading axes of the data are a batch. A call does not wait for a GPU,
    and given `out` allocates nothing. PyTorch and JAX can differentiate it in its data.

    >>> sense = Sense([[0, np.pi / 2]], (3,), maps=np.array([[1, 1, 1], [0, 0, 2]], complex))
    >>> sense.forward(np.array([0, 1, 1], complex)).round(4) + 0
    array([[2.+0.j, 1.-1.j],
           [2.+0.j, 0.-2.j]])
    """

    def __init__(
        self,
        points: Any,
        shape: int | Sequence[int],
        *,
        maps: Any = None,
        weights: Any = None,
        eps: float = 1e-6,
        dtype: Any = None,
        toeplitz: bool = False,
        n_trans: int = 1,
    ) -> None:
        _refuse_gradients(maps=maps, weights=weights)
        self.shape = integers("shape", shape)
        call, axes = _take_points(points, self.shape)
        if maps is not None:
            maps = call.second_input("maps", maps)
            complex_type(maps.dtype, "maps")
        if weights is not None:
            weights = real_operand(call, "weights", weights)
        if dtype is None:
            dtype = np.result_type(_real_type(call), 1j) if maps is None else maps.dtype
        self.dtype = complex_type(dtype, "dtype")
        options = real("eps", eps), flag("toeplitz", toeplitz), batch_size(n_trans)
        arguments = (axes, self.shape, maps, weights, *options)
        compiled = call.execute(_core.make_sense, (self.dtype == np.complex128, *arguments))
        self._encoding = Encoding(compiled, call.device, self.shape, self.dtype)

    @property
    def eps(self) -> float:
        """The tolerance in force, which is at least 1e-6 in complex64, and 1e-14 in complex128."""
        return self._encoding.compiled.eps

    @property
    def samples_shape(self) -> Shape:
        """The shape of one image's samples, which is (coils, points), or (points,) without maps."""
        return self._encoding.compiled.samples_shape

    def forward(self, image: Any, out: Any = None) -> Any:
        """Return type 2 of each map times the image. The weights play no part."""
        return self._run("forward", image, out)

    def adjoint(self, samples: Any, out: Any = None) -> Any:
        """Return the sum over coils of the map's conjugate times type 1 of the weighted samples."""
        return self._run("adjoint", samples, out)

    def normal(self, image: Any, out: Any = None) -> Any:
        """Return ``adjoint(forward(image))``, without the array of all the samples."""
        return self._run("normal", image, out)

    def set_maps(self, maps: Any) -> None:
        """Overwrite the maps by others of the same shape. After an error, the earlier ones stay."""
        self._replace("maps", maps, self._encoding.compiled.set_maps)

    def set_weights(self, weights: Any) -> None:
        """Overwrite the weights that it was made with. After an error, the earlier ones stay."""
        self._replace("weights", weights, self._encoding.compiled.set_weights)

    def _run(self, name: str, data: Any, out: Any) -> Any:
        if framework_for(data if out is None else None, data) is None:
            return self._encoding.run(name, data, out, self.dtype)
        refuse_out(out)
        return enter("_sense_operator.apply", token=self._encoding.token, name=name, data=data)

    def _replace(self, name: str, array: Any, setter: Callable[..., None]) -> None:
        _refuse_gradients(**{name: array})
        call = self._encoding.call_on(array, name)
        with self._encoding.lock:
            call.execute(setter, (call.input,))
            self._encoding.retire_token()


def density(
    points: Any,
    shape: int | Sequence[int],
    *,
    rounds: int = 10,
    upsampfac: float = 2,
    normalize: bool = True,
) -> Any:
    """Return Pipe and Menon's density weights, which are small where the points crowd.

    `points` has a row of radians for each axis of the image's `shape`. The weights are float32 for
    float32 points, and else float64. The grid, the kernel and the scale are those of mri-nufft's
    finufft back end, which calls `rounds` max_iter and `upsampfac` osf. With `normalize`, an image
    of ones comes back from mri-nufft's scaled transforms with a mean magnitude of 1.

    >>> weights = density([[-2, 0, 0, 2]], 32)
    >>> (weights / weights.max()).round(3)
    array([1. , 0.5, 0.5, 1. ])
    """
    shape = integers("shape", shape)
    call, axes = _take_points(points, shape)
    options = integer("rounds", rounds), oversampling_of(upsampfac), flag("normalize", normalize)
    return call.produce(axes[0].shape, _real_type(call), _core.density, axes, shape, *options)


def _take_points(points: Any, shape: Shape) -> tuple[Call, list[Operand]]:
    """Return a call where the points live, and their coordinates along each axis."""
    _refuse_gradients(points=points)
    call = Call(points, "points")
    given = real_only("points", call.input)
    if len(given.shape) == 1 == len(shape):
        return call, [given]
    if len(given.shape) != 2 or given.shape[0] != len(shape) or not shape:
        raise _core.InvalidArgument(
            f"points has shape {given.shape}, but must have a row for each axis of {shape}"
        )
    return call, rows_of(given)


def _real_type(call: Call) -> DType:
    return np.dtype(np.float32 if call.input.dtype == np.float32 else np.float64)


def _refuse_gradients(**arrays: Any) -> None:
    for name, array in arrays.items():
        if framework_of(array, counts_compile=False) is not None:
            raise _core.InvalidArgument(
                f"{name} requires gradients or is traced, but must be constant here; "
                "nufft.Plan is differentiable in its points"
            )
