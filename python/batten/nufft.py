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
error to aim for. PyTorch and JAX can differentiate each transform in its data, points and targets.

With ``spreadinterponly=1``, type 1 only spreads onto a grid of the modes' shape, and type 2 only
interpolates from it. The kernel is finufft 2.6's for `eps` and `upsampfac`, which defaults to 2.

`Sense` and `density` serve MRI with several coils.
"""

import math
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import real_only, real_operand
from batten._call import Call, is_array
from batten._nufft_arguments import (
    batch_size,
    complex_type,
    oversampling_of,
    refuse_out,
    rows_of,
    stream_handle,
    warn_of_unknown,
)
from batten._objects import Named
from batten._operand import DType, Operand, Shape, restrided
from batten._scalars import converted, flag, integers, real
from batten._sense import Sense, density
from batten._tracing import (
    detached,
    enter,
    framework_for,
    framework_of,
    is_compiling,
    stack_coordinates,
)

__all__ = [
    "Plan",
    "Sense",
    "density",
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


class _Located(Named):
    """A compiled plan at one set of points, with the number of those and of any targets."""

    def __init__(self, plan: "Plan", compiled: _core.Nufft, device: int, counts: Shape) -> None:
        super().__init__()
        self.compiled = compiled
        self.device = device
        self.counts = counts
        self.lock = plan._lock
        self.stream = plan._stream
        self._stream_owner = plan._stream_owner
        self.is_lent = False
        """Whether a backward pass may still need these points, after the plan has others."""

    def check_device(self, call: Call) -> None:
        if call.device != self.device:
            raise _core.InvalidArgument("the data and the points must be on one device")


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
        batch = batch_size(n_trans)
        asked = [options.pop(name, 0) for name in ("spreadinterponly", "gpu_spreadinterponly")]
        only_spreads = any(flag("spreadinterponly", each) for each in asked)
        if only_spreads and nufft_type == 3:
            raise _core.InvalidArgument("spreadinterponly is set, but only types 1 and 2 have it")
        oversampling = options.get("upsampfac", 0)
        warn_of_unknown(options)
        sizes = _sizes(n_modes if n_modes_or_dim is None else n_modes_or_dim)
        if nufft_type == 3 and sizes not in ((1,), (2,), (3,)):
            raise _core.InvalidArgument(f"a type-3 plan takes a dimension of 1 to 3, not {sizes}")
        self.type = nufft_type
        self.dim = sizes[0] if nufft_type == 3 else len(sizes)
        self.n_modes = None if nufft_type == 3 else sizes
        self.n_trans = n_trans
        self.dtype = complex_type(dtype, "dtype")

        is_positive = (
            nufft_type != 2
            if isign is None
            else converted("isign", isign, lambda sign: bool(sign >= 0), "a number")
        )
        sign = 1 if is_positive == (nufft_type != 2) else -1
        is_in_fft_order = flag("modeord", modeord)
        self._arguments: tuple[Any, ...] = (self.dtype, self.n_modes, real("eps", eps))
        if only_spreads:
            oversampling = oversampling_of(oversampling)
            self._arguments += (oversampling, batch)
        else:
            self._arguments += (sign, is_in_fft_order, batch)
        self._compiled = _core.Nufft(*self._arguments)
        self._stream_owner = gpu_stream  # Its stream would be destroyed with it.
        self._stream = (
            None
            if gpu_stream is None
            else converted("gpu_stream", gpu_stream, stream_handle, "a stream")
        )
        self._recipe = {
            "nufft_type": int(nufft_type),
            "n_modes": sizes,
            "n_trans": batch,
            "eps": self._compiled.eps,
            "isign": 1 if is_positive else -1,
            "dtype": self.dtype.name,
            "modeord": is_in_fft_order,
        }
        if only_spreads:
            self._recipe |= {"spreadinterponly": True, "upsampfac": oversampling}
        self._located: _Located | None = None
        self._traced: tuple[Any, Any] | None = None
        """The points and any targets, a row for each axis, if a framework follows them."""
        self._lock = threading.Lock()

    @property
    def eps(self) -> float:
        """The tolerance in force, which is at least 1e-6 in complex64, and 1e-14 in complex128."""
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
        self._set_coordinates(
            self._given("points", (x, y, z), self.dim),
            self._given("targets", (s, t, u), self.dim if self.type == 3 else 0),
        )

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

    def _set_coordinates(self, points: list[Any], targets: list[Any]) -> None:
        framework = framework_of(points, targets, counts_compile=False)
        if framework is None:
            self._locate_axes(points, targets)
            self._traced = None
            return
        rows = stack_coordinates(framework, points, targets)
        if (numbers := detached(framework, rows)) is None:
            self._located = None
        else:
            self._locate_rows(numbers)
        self._traced = (rows[0], rows[1] if targets else None)

    def _locate_axes(self, points: list[Any], targets: list[Any]) -> None:
        call = Call(points[0], "x", self._stream)
        others = zip("xyz"[1 : self.dim] + "stu", points[1:] + targets, strict=False)
        operands = [real_only("x", call.input)] + [real_operand(call, *other) for other in others]
        self._locate(call, operands[: self.dim], operands[self.dim :])

    def _locate_rows(self, arrays: Sequence[Any]) -> _Located:
        """Take an array of the points, and one of any targets, with a row for each axis."""
        call = Call(arrays[0], "points", self._stream)
        targets = [real_operand(call, "targets", array) for array in arrays[1:]]
        return self._locate(
            call, rows_of(real_only("points", call.input)), rows_of(*targets) if targets else []
        )

    def _locate(self, call: Call, points: list[Operand], targets: list[Operand]) -> _Located:
        with self._lock:
            earlier = self._located
            may_change = (
                earlier is not None and earlier.device == call.device and not earlier.is_lent
            )
            compiled = self._compiled if may_change else _core.Nufft(*self._arguments)
            call.execute(compiled.set_points, (points, targets))
            counts = tuple(axes[0].shape[0] for axes in (points, targets) if axes)
            self._compiled, self._located = compiled, _Located(self, compiled, call.device, counts)
            return self._located

    def _run_traced(self, adjoint: bool, data: Any, n_trans: int | None) -> Any:
        points, targets = self._traced or (None, None)
        if self._located is None and points is None:
            raise _core.InvalidArgument("the plan has no points: set them before running it")
        # Points that are being learnt change at each step, and their token would recompile a graph.
        is_named = self._located is not None and (points is None or not is_compiling())
        return enter(
            "_nufft_operator.execute",
            recipe=self._recipe,
            token=self._located.token if self._located and is_named else None,
            points=points,
            targets=targets,
            data=data,
            starts_at_points=not adjoint,
            n_trans=n_trans,
        )

    def _run(self, adjoint: bool, data: Any, out: Any, *, takes_any_batch: bool = False) -> Any:
        is_unlocated = self._located is None and self._traced is not None
        like = data if out is None else None
        if is_unlocated or framework_for(like, data, self._traced) is not None:
            refuse_out(out)
            return self._run_traced(adjoint, data, None if takes_any_batch else self.n_trans)
        call = Call(data, "data", self._stream)
        if out is not None and not is_array(out):
            converted("out", out, call._library.dtype, "an array")
        dtype = call.input.dtype
        if dtype != self.dtype:
            raise _core.InvalidType(f"the data is {dtype}, but the plan's dtype is {self.dtype}")
        with self._lock:
            compiled = self._compiled
            shape = compiled.output_shape(adjoint, call.input)
            if self._located is not None:
                self._located.check_device(call)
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


def _sizes(sizes: Any) -> Shape:
    if sizes is None:
        raise _core.InvalidType("n_modes is missing")
    return integers("n_modes", sizes)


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
    rank = len(coordinates) // (2 if kind == 3 else 1)
    if framework_for(data if out is None else None, data, *coordinates.values()) is not None:
        refuse_out(out)
        axes = list(coordinates.values())
        settings = {"modes": modes, "eps": eps, "isign": isign, "options": options}
        return enter(
            "_nufft_operator.once",
            kind=kind,
            points=axes[:rank],
            targets=axes[rank:],
            data=data,
            **settings,
        )
    operand = Call(data, "f" if kind == 2 else "c").input
    if kind == 1 and modes is None and out is not None:
        modes = Call(out, "out").input.shape[-rank:]
    plan = _plan_once(kind, rank, operand.shape, operand.dtype, modes, eps, isign, options)
    plan.setpts(**coordinates)
    return plan._run(kind == 2, data, out, takes_any_batch=True)


def _plan_once(
    kind: int,
    rank: int,
    shape: Shape,
    dtype: DType,
    modes: Any,
    eps: float,
    isign: int,
    options: dict[str, Any],
) -> Plan:
    """`shape` and `dtype` are the data's."""
    dtype = complex_type(dtype, "the data " + ("f" if kind == 2 else "c"))
    if kind != 1:
        modes = shape[-rank:] if kind == 2 else rank
    sizes = _sizes(modes)
    if kind == 1 and np.ndim(modes) == 0:
        sizes *= rank
    vectors = math.prod(shape[: -rank if kind == 2 else -1])
    is_known = isinstance(vectors, int)  # torch.compile may have a symbol for it.
    return Plan(kind, sizes, max(1, vectors) if is_known else 1, eps, isign, dtype, **options)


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
