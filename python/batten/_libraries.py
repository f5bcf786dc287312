"""What batten needs of each array library. It imports none that the caller has not."""

import sys
from collections.abc import Callable
from numbers import Complex
from typing import Any

import numpy as np

from batten import _core
from batten._core import executor_for
from batten._device_array import DLPACK_CUDA, DeviceArray
from batten._executors import CPU
from batten._operand import DType, Operand, Shape

# Tuples, since building a union for each isinstance() shows in the cost of a small call.
SEQUENCES = (list, tuple)
NUMBERS = (float, int)

_DLPACK_HOST = (1, 3)  # Plain and pinned.
_DLPACK_MANAGED = 13
_LEGACY_STREAM = 1  # The name that both protocols have for stream 0.


class Library(_core.PythonLibrary):
    """Any library, through DLPack or CUDA's array interface.

    Its arrays may be in use on streams that batten cannot see, so a GPU call on them waits.
    """

    def device(self, array: Any) -> int:
        if not hasattr(array, "__dlpack_device__"):
            return _core.device_of(array.__cuda_array_interface__["data"][0])
        kind, number = array.__dlpack_device__()
        if kind in _DLPACK_HOST:
            return CPU
        if kind not in (DLPACK_CUDA, _DLPACK_MANAGED):
            raise _core.InvalidArgument(
                f"an array is on DLPack device type {kind}, not CPU or CUDA"
            )
        return int(number)

    def read(self, array: Any, device: int, stream: int) -> Operand:
        return _exchange(array, device, stream, writable=False)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        return _exchange(array, device, stream, writable=True)

    def dtype(self, request: Any) -> DType:
        dtype: DType = np.dtype(request)
        return dtype

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        if device == CPU:
            return NUMPY.empty(like, shape, dtype, device)
        storage = _core.Storage(executor_for(device, 0), shape, dtype)
        return _core.operand_of(storage.view, DeviceArray(storage, device))

    def result(self, like: Any, filled: Any) -> Any:
        """Return the owner of an operand from empty() as an array of the same kind as `like`."""
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(filled)
        return filled

    def stack(self, arrays: Any) -> Any:
        if not hasattr(arrays[0], "__array_namespace__"):
            raise _core.InvalidArgument("a list of arrays must be stacked into one array first")
        return arrays[0].__array_namespace__().stack(list(arrays))

    def to_numpy(self, array: Any) -> Any:
        device = self.device(array)
        source = self.read(array, device, 0)
        target = NUMPY.empty(None, source.shape, source.dtype, CPU)
        _core.copy(executor_for(device, 0), source, target)
        return target.owner


def _exchange(array: Any, device: int, stream: int, *, writable: bool) -> Operand:
    if not hasattr(array, "__dlpack__"):
        return _from_cuda_interface(array, device, writable=writable)
    options = {} if device == CPU else {"stream": stream or _LEGACY_STREAM}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # A library from before DLPack 1.0.
        capsule = array.__dlpack__(**options)
    imported = _core.import_array(capsule, device != CPU, writable)
    return _core.operand_of(imported.view, imported)


def _from_cuda_interface(array: Any, device: int, *, writable: bool) -> Operand:
    interface = array.__cuda_array_interface__
    data, read_only = interface["data"]
    if writable and read_only:
        raise _core.InvalidArgument("output is read-only")
    if interface.get("mask") is not None:
        raise _core.InvalidArgument("an array with a mask is not supported")
    if interface.get("stream") is not None:
        executor_for(device, interface["stream"]).synchronize()
    dtype, strides = np.dtype(interface["typestr"]), interface.get("strides") or ()
    return _core.make_operand(array, data, dtype, interface["shape"], strides, 1, True)


class NumPy(Library):
    def device(self, array: Any) -> int:
        return CPU

    def read(self, array: Any, device: int, stream: int) -> Operand:
        array = np.asarray(array)
        if not is_usable(array):
            array = array.astype(array.dtype.newbyteorder("="))
        return _core.numpy_operand(array)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        return _core.numpy_operand(array)

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        return _core.numpy_operand(np.empty(shape, dtype))

    def result(self, like: Any, filled: Any) -> Any:
        return filled

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)


def is_usable(array: Any) -> bool:
    """Return whether the compiled library can work on a NumPy array where it lies."""
    return bool(array.dtype.isnative and array.flags.aligned)


class CuPy(_core.CuPy):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        super().__init__(self._cupy)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        return self.read(array, device, stream)

    def dtype(self, request: Any) -> DType:
        return NUMPY.dtype(request)

    def stack(self, arrays: Any) -> Any:
        return self._cupy.stack(arrays)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class Torch(_core.Torch):
    def __init__(self) -> None:
        torch = self._torch = sys.modules["torch"]
        natives = {d: getattr(torch, d.name) for d in _core.DTYPES if hasattr(torch, d.name)}
        # The public way builds a Stream object, which costs as much as a launch.
        current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )
        super().__init__(torch, natives, current_stream)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        self.check(array)
        if self.is_lazy(array):
            raise _core.InvalidArgument("output is a lazily conjugated or negated tensor")
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)
        return self.read(array, device, stream)

    def dtype(self, request: Any) -> DType:
        is_native = isinstance(request, self._torch.dtype)
        return self.numpy_type(request) if is_native else NUMPY.dtype(request)

    def stack(self, arrays: Any) -> Any:
        return self._torch.stack(list(arrays))

    def to_numpy(self, array: Any) -> Any:
        self.check(array)
        return array.numpy(force=True)


class Jax(Library):
    def __init__(self) -> None:
        super().__init__()
        self._jax = sys.modules["jax"]

    def device(self, array: Any) -> int:
        if isinstance(array, self._jax.core.Tracer):
            raise _core.InvalidArgument("batten cannot run inside jax.jit, jax.grad or jax.vmap")
        return super().device(array)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        raise _core.InvalidArgument("output is a JAX array, which cannot be changed")

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        # Unless 64-bit types are enabled, JAX holds their 32-bit kin.
        return super().empty(like, shape, self._jax.dtypes.canonicalize_dtype(dtype), device)


AnyLibrary = Library | CuPy | Torch

NUMPY = NumPy()
OTHER = Library()

_KNOWN = (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch), ("jax", "Array", Jax))


def _find_library(array: object) -> AnyLibrary:
    if isinstance(array, np.ndarray | np.generic):
        return NUMPY
    for module, name, library in _KNOWN:
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return library()
    if hasattr(array, "__dlpack__") or hasattr(array, "__cuda_array_interface__"):
        return OTHER
    return NUMPY


_core.find_libraries_with(_find_library)
library_of: Callable[[object], AnyLibrary] = _core.library_of


def to_numpy(value: Any) -> Any:
    """Return a small parameter as a NumPy array, from wherever it or its items live."""
    return np.asarray(_on_host(value))


def to_float64(value: Any) -> Any:
    """Return a small parameter as a new, dense NumPy array of float64."""
    return np.array(_on_host(value), np.float64, order="C")


def _on_host(value: Any) -> Any:
    if isinstance(value, SEQUENCES):
        return [item if isinstance(item, Complex) else _on_host(item) for item in value]
    return library_of(value).to_numpy(value)
