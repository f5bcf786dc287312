"""Reading the arguments of the NUFFT's plans and of Sense."""

import math
import warnings
from typing import Any

import numpy as np

from batten import _core
from batten._operand import DType, Operand, Shape, restrided
from batten._scalars import converted, integer, real

# What tunes a transform of finufft or cufinufft, and has no meaning for one of batten's.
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


def warn_of_unknown(options: dict[str, Any]) -> None:
    for name in options:
        if name not in _TUNING:
            warnings.warn(f"the option {name} is unknown, and has no effect", stacklevel=3)


def rows_of(array: Operand) -> list[Operand]:
    step = array.strides[0] if math.prod(array.shape) > 0 else 0
    return [
        restrided(array, array.shape[1:], array.strides[1:], i * step)
        for i in range(array.shape[0])
    ]


def batch_size(n_trans: Any) -> int:
    """Return `n_trans` as the compiled library's hint, which gains nothing from a larger one."""
    count = integer("n_trans", n_trans)
    if count < 1:
        raise _core.InvalidArgument(f"n_trans is {n_trans}, but must be 1 or more")
    return min(count, 1 << 30)


def oversampling_of(upsampfac: Any) -> float:
    """Take finufft's 0, which leaves the choice to the library."""
    return real("upsampfac", upsampfac) or 2.0


def with_last_axes(shape: Shape, start: Shape, end: Shape) -> Shape:
    """Return the data's shape with its last axes, which must be `start`, replaced by `end`."""
    if shape[-len(start) :] != start:
        raise _core.InvalidArgument(
            f"the data has shape {shape}, but its last axes must have the lengths {start}"
        )
    return shape[: -len(start)] + end


def refuse_out(out: Any) -> None:
    if out is not None:
        raise _core.InvalidArgument(
            "out is given, but a call that requires gradients or is traced "
            "cannot write into an array"
        )


def complex_type(request: Any, name: str) -> DType:
    dtype: DType = converted(name, request, np.dtype, "complex64 or complex128")
    if dtype not in (np.complex64, np.complex128):
        raise _core.InvalidType(f"{name} is {dtype}, but must be complex64 or complex128")
    return dtype


def stream_handle(stream: Any) -> int:
    return int(getattr(stream, "ptr", getattr(stream, "cuda_stream", stream)))
