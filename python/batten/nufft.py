"""The non-uniform FFT, with finufft's and cufinufft's signatures.

Calls run where the points and the data live, and return the data's kind of array. With k the
frequencies and s the sign `isign`:

type 1
    ``f[k] = sum(c[j] * exp(s * 1j * k @ x[j]))``
type 2
    ``c[j] = sum(f[k] * exp(s * 1j * k @ x[j]))``
type 3
    ``f[l] = sum(c[j] * exp(s * 1j * t[l] @ x[j]))``

An axis of N modes holds -(N // 2) to (N - 1) // 2, in that order, or with ``modeord=1`` in FFT
order. `x` belongs to axis 0. Leading axes of the data are a batch. The data's type, complex64 or
complex128, sets the precision, and the points may have any real type. `eps` is the relative l2
error to aim for.
"""

import functools
import importlib.util
import math
import threading
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import real_only, real_operand
from batten._call import Call, is_array
from batten._executors import CPU
from batten._operand import DType, Operand, Shape, restrided
from batten._scalars import converted, flag, integer, integers, real

__all__ = [
    "Plan",
    "nufft1d1",
    "nufft1d2",
    "nufft1d3",
    "nufft2d1",
    "nufft2d2",
    "nufft2d3",
    "nufft3d1",
    "nufft3d2",
    "nufft3d3",
]

# What tunes finufft and cufinufft, and has no meaning here.
_TUNING = {
    "allow_eps_too_small",
    "chkbnds",
    "debug",
    "fftw",
    "gpu_binsizex",
    "gpu_binsizey",
    "gpu_binsizez",
    "gpu_device_id",
    "gpu_kerevalmeth",
    "gpu_maxbatchsize",
    "gpu_maxsubprobsize",
    "gpu_method",
    "gpu_np",
    "gpu_obinsizex",
    "gpu_obinsizey",
    "gpu_obinsizez",
    "gpu_sort",
    "maxbatchsize",
    "nthreads",
    "showwarn",
    "spread_debug",
    "spread_kerevalmeth",
    "spread_kerformula",
    "spread_kerpad",
    "spread_max_sp_size",
    "spread_nthr_atomic",
    "spread_sort",
    "spread_thread",
    "upsampfac",
}


class Plan:
    """A transform of one type, and its adjoint, on points that are set once.

    `execute` does not wait for a GPU, and given `out` allocates nothing. Calls share the plan's
    scratch, so each follows the one before on the device, whatever their streams.

    >>> plan = Plan(2, (4,), eps=1e-12)
    >>> plan.setpts(np.array([0, np.pi / 2]))
    >>> plan.execute(np.array([0, 1, 0, 2], complex)).round(9) + 0
    array([3.+0.j, 0.-1.j])
    """

    def __init__(
        self,
        nufft_type: int,
        n_modes_or_dim: int | Sequence[int] | None = None,
        n_trans: int = 1,
        eps: float = 1e-6,
        isign: int | None = None,
        dtype: Any = "complex128",
        *,
        n_modes: int | Sequence[int] | None = None,
        modeord: int = 0,
        gpu_stream: Any = None,
        **options: Any,
    ) -> None:
        if not converted("nufft_type", nufft_type, (1, 2, 3).__contains__, "1, 2 or 3"):
            raise _core.InvalidType(f"nufft_type is {nufft_type}, but must be 1, 2 or 3")
        if integer("n_trans", n_trans) < 1:
            raise _core.InvalidArgument(f"n_trans is {n_trans}, but must be 1 or more")
        _check_options(options)
        sizes = _sizes(n_modes if n_modes_or_dim is None else n_modes_or_dim)
        if nufft_type == 3 and sizes not in ((1,), (2,), (3,)):
            raise _core.InvalidArgument(f"a type-3 plan takes a dimension of 1 to 3, not {sizes}")
        self.type = nufft_type
        self.dim = sizes[0] if nufft_type == 3 else len(sizes)
        self.n_modes = None if nufft_type == 3 else sizes
        self.n_trans = n_trans
        self.dtype = _complex_type(dtype, "dtype")

        is_positive = (
            nufft_type != 2
            if isign is None
            else converted("isign", isign, lambda sign: bool(sign >= 0), "a number")
        )
        sign = 1 if is_positive == (nufft_type != 2) else -1
        self._arguments = (
            self.dtype,
            self.n_modes,
            real("eps", eps),
            sign,
            flag("modeord", modeord),
        )
        self._compiled = _core.Nufft(*self._arguments)
        self._stream_owner = gpu_stream  # Its stream would be destroyed with it.
        self._stream = (
            None
            if gpu_stream is None
            else converted("gpu_stream", gpu_stream, _stream_handle, "a stream")
        )
        self._device: int | None = None
        self._lock = threading.Lock()

    @property
    def eps(self) -> float:
        """The tolerance in force: at least 1e-6 in complex64, and 1e-14 in complex128."""
        return self._compiled.eps

    def setpts(
        self,
        x: Any = None,
        y: Any = None,
        z: Any = None,
        s: Any = None,
        t: Any = None,
        u: Any = None,
    ) -> None:
        """Take the points, and for type 3 the targets. The plan keeps no reference to them."""
        points = self._given("points", (x, y, z), self.dim)
        targets = self._given("targets", (s, t, u), self.dim if self.type == 3 else 0)
        call = Call(x, "x", self._stream)
        others = zip("xyz"[1 : self.dim] + "stu", points[1:] + targets, strict=False)
        operands = [real_only("x", call.input)] + [real_operand(call, *other) for other in others]
        if call.device != CPU:
            _find_nvidia_packages()
        with self._lock:
            moves = self._device not in (None, call.device)
            compiled = _core.Nufft(*self._arguments) if moves else self._compiled
            call.execute(compiled.set_points, (operands[: self.dim], operands[self.dim :]))
            self._compiled, self._device = compiled, call.device

    def execute(self, data: Any, out: Any = None) -> Any:
        """Return the transform of `data`."""
        return self._run(self.type == 2, data, out)

    def execute_adjoint(self, data: Any, out: Any = None) -> Any:
        """Return the adjoint transform of `data`, which has the shape of execute's result."""
        return self._run(self.type != 2, data, out)

    def _given(self, name: str, axes: Sequence[Any], count: int) -> list[Any]:
        unused = (axis is None or 0 in np.shape(axis) for axis in axes[count:])
        if any(axis is None for axis in axes[:count]) or not all(unused):
            raise _core.InvalidArgument(f"this plan takes {count} coordinates of {name}")
        return list(axes[:count])

    def _run(self, adjoint: bool, data: Any, out: Any, *, takes_any_batch: bool = False) -> Any:
        call = Call(data, "data", self._stream)
        if out is not None and not is_array(out):
            converted("out", out, call._library.dtype, "an array")
        dtype = call.input.dtype
        if dtype != self.dtype:
            raise _core.InvalidType(f"the data is {dtype}, but the plan's dtype is {self.dtype}")
        with self._lock:
            compiled = self._compiled
            shape = compiled.output_shape(adjoint, call.input)
            if call.device != self._device:
                raise _core.InvalidArgument("the data and the points must be on one device")
            batch = shape[: -self.dim if self.type != 3 and not adjoint else -1]
            if not takes_any_batch and math.prod(batch) != self.n_trans:
                raise _core.InvalidArgument(
                    f"the data has shape {call.input.shape}, but n_trans is {self.n_trans}"
                )

            if (
                batch in ((), (1,))
                and is_array(out)
                and hasattr(out, "shape")
                and len(out.shape) - len(shape) == (-1 if batch else 1)
            ):
                call.input = _with_batch_axis(call.input, wanted=not batch)
                shape = compiled.output_shape(adjoint, call.input)
            return call.run(compiled.run, out, shape, self.dtype, (adjoint,))


def _with_batch_axis(data: Operand, *, wanted: bool) -> Operand:
    """Add or drop a batch axis of 1, as finufft does to suit `out`."""
    if wanted:
        return restrided(data, (1, *data.shape), (0, *data.strides))
    return restrided(data, data.shape[1:], data.strides[1:])


def _check_options(options: dict[str, Any]) -> None:
    for name, value in options.items():
        if name in ("spreadinterponly", "gpu_spreadinterponly"):
            if value:
                raise NotImplementedError(f"batten has no {name}")
        elif name not in _TUNING:
            warnings.warn(f"the option {name} is unknown, and has no effect", stacklevel=3)


def _sizes(sizes: Any) -> Shape:
    if sizes is None:
        raise _core.InvalidType("n_modes is missing")
    return integers("n_modes", sizes)


def _complex_type(request: Any, name: str) -> DType:
    dtype: DType = converted(name, request, np.dtype, "complex64 or complex128")
    if dtype not in (np.complex64, np.complex128):
        raise _core.InvalidType(f"{name} is {dtype}, but must be complex64 or complex128")
    return dtype


def _stream_handle(stream: Any) -> int:
    return int(getattr(stream, "ptr", getattr(stream, "cuda_stream", stream)))


@functools.cache
def _find_nvidia_packages() -> None:
    """Tell the compiled library where pip may have put cuFFT."""
    package = importlib.util.find_spec("nvidia")
    _core.set_nvidia_packages(list((package and package.submodule_search_locations) or ()))


def _once(
    kind: int,
    coordinates: dict[str, Any],
    data: Any,
    modes: Any,
    out: Any,
    eps: float,
    isign: int,
    options: dict[str, Any],
) -> Any:
    data = options.pop("data", data)  # cufinufft's name.
    rank = sum(axis in coordinates for axis in "xyz")
    operand = Call(data, "f" if kind == 2 else "c").input
    dtype = _complex_type(operand.dtype, "the data " + ("f" if kind == 2 else "c"))
    if kind == 1 and modes is None and out is not None:
        modes = Call(out, "out").input.shape[-rank:]
    elif kind != 1:
        modes = operand.shape[-rank:] if kind == 2 else rank
    sizes = _sizes(modes)
    if kind == 1 and np.ndim(modes) == 0:
        sizes *= rank
    plan = Plan(kind, sizes, 1, eps, isign, dtype, **options)
    plan.setpts(**coordinates)
    return plan._run(kind == 2, data, out, takes_any_batch=True)


def nufft1d1(
    x: Any,
    c: Any = None,
    n_modes: int | Sequence[int] | None = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return `n_modes` modes, or those of `out`, from the strengths `c` at points in 1-D.

    >>> nufft1d1(np.array([np.pi / 2]), np.array([1 + 0j]), 3).round(4) + 0
    array([0.-1.j, 1.+0.j, 0.+1.j])
    """
    return _once(1, {"x": x}, c, n_modes, out, eps, isign, options)


def nufft1d2(
    x: Any, f: Any = None, out: Any = None, eps: float = 1e-6, isign: int = -1, **options: Any
) -> Any:
    """Return the sum of the modes `f` at points in 1-D."""
    return _once(2, {"x": x}, f, None, out, eps, isign, options)


def nufft1d3(
    x: Any,
    c: Any = None,
    s: Any = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return the transform of the strengths `c` at points in 1-D, at any frequencies."""
    return _once(3, {"x": x, "s": s}, c, None, out, eps, isign, options)


def nufft2d1(
    x: Any,
    y: Any,
    c: Any = None,
    n_modes: int | Sequence[int] | None = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return `n_modes` modes, or those of `out`, from the strengths `c` at points in 2-D."""
    return _once(1, {"x": x, "y": y}, c, n_modes, out, eps, isign, options)


def nufft2d2(
    x: Any,
    y: Any,
    f: Any = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = -1,
    **options: Any,
) -> Any:
    """Return the sum of the modes `f` at points in 2-D."""
    return _once(2, {"x": x, "y": y}, f, None, out, eps, isign, options)


def nufft2d3(
    x: Any,
    y: Any,
    c: Any = None,
    s: Any = None,
    t: Any = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return the transform of the strengths `c` at points in 2-D, at any frequencies."""
    return _once(3, {"x": x, "y": y, "s": s, "t": t}, c, None, out, eps, isign, options)


def nufft3d1(
    x: Any,
    y: Any,
    z: Any,
    c: Any = None,
    n_modes: int | Sequence[int] | None = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return `n_modes` modes, or those of `out`, from the strengths `c` at points in 3-D."""
    return _once(1, {"x": x, "y": y, "z": z}, c, n_modes, out, eps, isign, options)


def nufft3d2(
    x: Any,
    y: Any,
    z: Any,
    f: Any = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = -1,
    **options: Any,
) -> Any:
    """Return the sum of the modes `f` at points in 3-D."""
    return _once(2, {"x": x, "y": y, "z": z}, f, None, out, eps, isign, options)


def nufft3d3(
    x: Any,
    y: Any,
    z: Any,
    c: Any = None,
    s: Any = None,
    t: Any = None,
    u: Any = None,
    out: Any = None,
    eps: float = 1e-6,
    isign: int = 1,
    **options: Any,
) -> Any:
    """Return the transform of the strengths `c` at points in 3-D, at any frequencies."""
    return _once(
        3, {"x": x, "y": y, "z": z, "s": s, "t": t, "u": u}, c, None, out, eps, isign, options
    )
