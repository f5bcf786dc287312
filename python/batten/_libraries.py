"""What batten needs of each array library. It imports none that the caller has not."""

import sys
from numbers import Complex
from typing import Any

import numpy as np

from batten import _core
from batten._device_array import DLPACK_CUDA, DeviceArray
from batten._executors import CPU, executor_for
from batten._operand import DType, Operand, Shape

# Tuples, since building a union for each isinstance() shows in the cost of a small call.
SEQUENCES = (list, tuple)
NUMBERS = (float, int)

_DLPACK_HOST = (1, 3)  # Plain and pinned.
_DLPACK_MANAGED = 13
_LEGACY_STREAM = 1  # The name that both protocols have for stream 0.


class Library:
    """Any library, through DLPack or CUDA's array interface.

    Its arrays may be in use on streams that batten cannot see, so a GPU call on them waits.
    """

    has_streams = False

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

    def stream(self, device: int) -> int:
        return 0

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
    return Operand(array, data, dtype, interface["shape"], strides, 1, True)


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


class CuPy(Library):
    has_streams = True

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        self._current_device = self._cupy.cuda.runtime.getDevice

    def device(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, device: int) -> int:
        return int(self._cupy.cuda.get_current_stream(device).ptr)

    def read(self, array: Any, device: int, stream: int) -> Operand:
        return Operand(array, array.data.ptr, array.dtype, array.shape, array.strides, 1, True)

    write = read

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        if self._current_device() == device:
            array = self._cupy.ndarray(shape, dtype)
        else:
            with like.device:
                array = self._cupy.ndarray(shape, dtype)
        return Operand(array, array.data.ptr, dtype, shape, (), 1, True)

    def result(self, like: Any, filled: Any) -> Any:
        return filled

    def stack(self, arrays: Any) -> Any:
        return self._cupy.stack(arrays)

    def to_numpy(self, array: Any) -> Any:
        return array.get()


class Torch(Library):
    has_streams = True

    def __init__(self) -> None:
        torch = self._torch = sys.modules["torch"]
        self._native = {d: getattr(torch, d.name) for d in _core.DTYPES if hasattr(torch, d.name)}
        self._dtypes = {native: dtype for dtype, native in self._native.items()}
        # The public way builds a Stream object, which costs as much as a launch.
        self._stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )

    def device(self, array: Any) -> int:
        if not (array.is_cuda or array.is_cpu):
            raise _core.InvalidArgument(f"a tensor is on {array.device}, not on the CPU or CUDA")
        return int(array.get_device())

    def stream(self, device: int) -> int:
        return int(self._stream(device))

    def read(self, array: Any, device: int, stream: int) -> Operand:
        self._check(array)
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return self._operand(array, device)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        self._check(array)
        if array.is_conj() or array.is_neg():
            raise _core.InvalidArgument("output is a lazily conjugated or negated tensor")
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)
        return self._operand(array, device)

    def dtype(self, request: Any) -> DType:
        if not isinstance(request, self._torch.dtype):
            return super().dtype(request)
        if request not in self._dtypes:
            _core.refuse_type(request)
        return self._dtypes[request]

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        native = self._native.get(dtype)
        if native is None:
            _core.refuse_type(dtype)
        # PyTorch parses a positional shape, and a type, slowly.
        if native is like.dtype:
            array = like.new_empty(size=shape)
        else:
            array = like.new_empty(size=shape, dtype=native)
        return Operand(array, array.data_ptr(), dtype, shape, (), 1, device != CPU)

    def result(self, like: Any, filled: Any) -> Any:
        return filled

    def stack(self, arrays: Any) -> Any:
        return self._torch.stack(list(arrays))

    def to_numpy(self, array: Any) -> Any:
        self._check(array)
        return array.numpy(force=True)

    def _check(self, array: Any) -> None:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise _core.InvalidArgument(
                "a tensor requires gradients, which batten does not compute; "
                "pass tensor.detach(), or call under torch.no_grad()"
            )
        if array.layout is not self._torch.strided:
            raise _core.InvalidArgument(f"a tensor has layout {array.layout}, but must be dense")

    def _operand(self, array: Any, device: int) -> Operand:
        dtype = self._dtypes.get(array.dtype)
        if dtype is None:
            _core.refuse_type(array.dtype)
        data, strides = array.data_ptr(), array.stride()
        return Operand(array, data, dtype, array.shape, strides, dtype.itemsize, device != CPU)


class Jax(Library):
    def __init__(self) -> None:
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


NUMPY = NumPy()
OTHER = Library()

_KNOWN = (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch), ("jax", "Array", Jax))
_by_type: dict[type, Library] = {}


def library_of(array: object) -> Library:
    library = _by_type.get(type(array))
    if library is None:
        library = _by_type[type(array)] = _find_library(array)
    return library


def _find_library(array: object) -> Library:
    if isinstance(array, np.ndarray | np.generic):
        return NUMPY
    for module, name, library in _KNOWN:
        if isinstance(array, getattr(sys.modules.get(module), name, ())):
            return library()
    if hasattr(array, "__dlpack__") or hasattr(array, "__cuda_array_interface__"):
        return OTHER
    return NUMPY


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
