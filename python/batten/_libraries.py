"""What batten needs of each array library. It imports none that the caller has not."""

import functools
import sys
from collections.abc import Callable
from numbers import Complex
from typing import Any

import numpy as np

from batten import _core
from batten._core import executor_for
from batten._device_array import DLPACK_CUDA, AwaitedDeviceArray, DeviceArray
from batten._executors import CPU
from batten._operand import BFLOAT16, DType, Operand, Shape, is_bfloat16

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

    _device_array = DeviceArray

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
        operand = _exchange(array, device, stream, writable=True)
        # A library that exports copies need not say so, but two of them differ in address.
        again = _exchange(array, device, stream, writable=True)
        if operand.data != again.data and 0 not in operand.shape:
            raise not_in_place(array)
        return operand

    def stream_owner(self, device: int) -> object:
        """Return what keeps the current stream from being destroyed."""
        return None

    def dtype(self, request: Any) -> DType:
        return NUMPY.dtype(request)

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        if device == CPU:
            return NUMPY.empty(like, shape, dtype, device)
        array = self._device_array(shape, dtype, device)
        return _core.operand_of(array.memory, array)

    def result(self, like: Any, filled: Any) -> Any:
        """Return the owner of an operand from empty() as an array of the same kind as `like`."""
        if isinstance(filled, np.ndarray) and is_bfloat16(filled.dtype):
            raise _core.InvalidType(
                "the result is bfloat16, which NumPy cannot hand to this array library; "
                "pass another data type or an array as output"
            )
        if hasattr(like, "__array_namespace__"):
            return like.__array_namespace__().from_dlpack(filled)
        return filled

    def to_numpy(self, array: Any) -> Any:
        device = self.device(array)
        source = self.read(array, device, 0)
        target = NUMPY.empty(None, source.shape, source.dtype, CPU)
        _core.copy(executor_for(device, 0), source, target)
        return target.owner


def not_in_place(output: object) -> _core.InvalidType:
    return _core.InvalidType(
        f"output is a {type(output).__name__}, whose memory cannot be written in place; "
        "assign the result to it instead, or give a memory_budget where the call takes one"
    )


def _exchange(array: Any, device: int, stream: int, *, writable: bool) -> Operand:
    if not hasattr(array, "__dlpack__"):
        return _from_cuda_interface(array, device, writable=writable)
    options = {} if device == CPU else {"stream": stream or _LEGACY_STREAM}
    no_copy = {"copy": False} if writable else {}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **no_copy, **options)
    except TypeError:  # A library from before DLPack 1.0.
        capsule = array.__dlpack__(**options)
    except BufferError as error:
        if writable:
            raise not_in_place(array) from error
        raise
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


class NumPy(_core.NumPy):
    def usable_array(self, value: Any) -> Any:
        array = host_array(value)
        return array if is_usable(array) else array.astype(array.dtype.newbyteorder("="))

    def dtype(self, request: Any) -> DType:
        dtype: DType = np.dtype(request)
        return dtype

    def stream_owner(self, device: int) -> object:
        return None

    def to_numpy(self, array: Any) -> Any:
        return np.asarray(array)


def host_array(value: Any) -> Any:
    """As np.asarray, which would strip a tensor within a list of its tangent or its trace."""
    if isinstance(value, SEQUENCES) and _may_be_tracing():
        return to_numpy(value)
    return np.asarray(value)


def _may_be_tracing() -> bool:
    return hasattr(sys.modules.get("torch"), "Tensor") and torch_library().may_be_tracing()


def torch_library() -> "Torch":
    """The caller has imported PyTorch."""
    library: Torch = _library(Torch, sys.modules["torch"].Tensor)
    return library


def is_usable(array: Any) -> bool:
    """Return whether the compiled library can work on a NumPy array where it lies."""
    return bool(array.dtype.isnative and array.flags.aligned)


class CuPy(_core.CuPy):
    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]
        super().__init__(self._cupy)

    def dtype(self, request: Any) -> DType:
        return NUMPY.dtype(request)

    def stream_owner(self, device: int) -> object:
        return self._cupy.cuda.get_current_stream(device)

    def to_numpy(self, array: Any) -> Any:
        _check_fetch(self, array)
        return array.get()


class Torch(_core.Torch):
    def __init__(self) -> None:
        torch = self._torch = sys.modules["torch"]
        natives = {d: getattr(torch, d.name) for d in _core.DTYPES if hasattr(torch, d.name)}
        natives[BFLOAT16] = torch.bfloat16
        # The public way builds a Stream object, which costs as much as a launch.
        current_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None) or (
            lambda device: torch.cuda.current_stream(device).cuda_stream
        )
        probes = ("_is_tracing", "_are_functorch_transforms_active", "_len_torch_dispatch_stack")
        known = tuple(getattr(torch._C, name) for name in probes if hasattr(torch._C, name))
        super().__init__(torch, natives, current_stream, known)
        self._natives = natives

    def is_traced(self, tensor: Any) -> bool:
        """Tell a tensor whose result must carry more than its values, gradients aside."""
        if type(tensor) is self._torch.Tensor and not self.may_be_tracing():
            return False
        return self.is_transformed(tensor) or self.has_tangent(tensor) or self._is_recorded(tensor)

    def check_untraced(self, tensor: Any) -> None:
        if self._torch._C._functorch.is_functorch_wrapped_tensor(tensor):
            cause = "is inside a torch.func transform"
        elif self.has_tangent(tensor):
            cause = "has a forward-mode tangent"
        elif self._is_recorded(tensor):
            cause = "is being traced"
        else:
            return
        raise _core.InvalidArgument(
            f"a tensor {cause}, which batten does not support for this argument"
        )

    def is_transformed(self, tensor: Any) -> bool:
        """Under torch.func.grad or jvp, even the result for a plain tensor is a wrapper."""
        is_wrapper = self._torch._C._functorch.is_functorch_wrapped_tensor
        if not self._torch._C._are_functorch_transforms_active():
            return bool(is_wrapper(tensor))
        return bool(is_wrapper(tensor) or is_wrapper(tensor.new_empty(0)))

    def has_tangent(self, tensor: Any) -> bool:
        return self._torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None

    def _is_recorded(self, tensor: Any) -> bool:
        is_jit_tracing = getattr(self._torch._C, "_is_tracing", lambda: False)
        if is_jit_tracing() or self._torch._subclasses.fake_tensor.is_fake(tensor):
            return True
        tracer = sys.modules.get("torch.fx.experimental.proxy_tensor")
        return getattr(tracer, "get_innermost_proxy_mode", lambda: None)() is not None

    def native_type(self, dtype: DType) -> Any:
        return self._natives[BFLOAT16 if is_bfloat16(dtype) else dtype]

    def stream_owner(self, device: int) -> object:
        return None  # PyTorch never destroys a stream.

    def dtype(self, request: Any) -> DType:
        if isinstance(request, str) and request == "bfloat16":
            return BFLOAT16
        is_native = isinstance(request, self._torch.dtype)
        return self.numpy_type(request) if is_native else NUMPY.dtype(request)

    def to_numpy(self, array: Any) -> Any:
        self.check(array)
        if array.is_cuda:
            _check_fetch(self, array)
        return (array.float() if array.dtype == self._torch.bfloat16 else array).numpy(force=True)


def _check_fetch(library: CuPy | Torch, array: Any) -> None:
    """The library's own error for a fetch during a capture is obscure, and spoils the capture."""
    if _core.cuda_available():
        device = library.device(array)
        executor_for(device, library.stream(device)).refuse_capture(
            "the fetch of a parameter from the GPU"
        )


class Jax(Library):
    _device_array = AwaitedDeviceArray

    takes_host_arrays = True
    """JAX's own calls take NumPy arrays on any device, and may have no other form of float64."""

    def __init__(self) -> None:
        super().__init__()
        self._jax = sys.modules["jax"]

    def device(self, array: Any) -> int:
        self._check_untraced(array)
        if (count := len(array.sharding.device_set)) > 1:
            raise _core.InvalidArgument(
                f"a JAX array is sharded over {count} devices, but must be on one; "
                "move it with jax.device_put, or pass each of its addressable_shards"
            )
        return super().device(array)

    def write(self, array: Any, device: int, stream: int) -> Operand:
        raise _core.InvalidArgument("output is a JAX array, which cannot be changed")

    def empty(self, like: Any, shape: Shape, dtype: DType, device: int) -> Operand:
        # Unless 64-bit types are enabled, JAX holds their 32-bit kin.
        return super().empty(like, shape, self._jax.dtypes.canonicalize_dtype(dtype), device)

    def result(self, like: Any, filled: Any) -> Any:
        jax = self._jax
        with jax.ensure_compile_time_eval():
            if isinstance(filled, np.ndarray):
                return jax.device_put(filled, *like.devices())
            # JAX lets go of borrowed memory while its own stream may still read it.
            return jax.numpy.copy(jax.numpy.from_dlpack(filled)).block_until_ready()

    def to_numpy(self, array: Any) -> Any:
        self._check_untraced(array)
        return np.asarray(array)

    def _check_untraced(self, array: Any) -> None:
        if isinstance(array, self._jax.core.Tracer):
            raise _core.InvalidArgument(
                "an array is traced by jax.jit, jax.grad or jax.vmap, "
                "which batten does not support for this argument"
            )


AnyLibrary = Library | NumPy | CuPy | Torch

NUMPY = NumPy(np)
OTHER = Library()

_KNOWN = (("cupy", "ndarray", CuPy), ("torch", "Tensor", Torch), ("jax", "Array", Jax))


# The types whose every instance is of one library. A wrapper's instances may each wrap another.
_BY_TYPE: dict[type, AnyLibrary] = dict.fromkeys(
    (np.ndarray, list, tuple, bool, int, float, complex, str, type, type(None)), NUMPY
)


@functools.cache
def _library(kind: type[Any], array_type: type) -> Any:
    """Return the one instance, which lasts as long as the process."""
    return kind()


def _find_library(array: object) -> AnyLibrary:
    if issubclass(type(array), np.ndarray | np.generic | np.dtype):
        return _BY_TYPE.setdefault(type(array), NUMPY)
    for module, name, kind in _KNOWN:
        array_type = getattr(sys.modules.get(module), name, None)
        if array_type is not None and isinstance(array, array_type):
            library: AnyLibrary = _library(kind, array_type)
            if issubclass(type(array), array_type):
                _BY_TYPE[type(array)] = library
            return library
    is_numpy = isinstance(array, np.ndarray)  # A proxy may claim that class.
    if not is_numpy and (
        hasattr(array, "__dlpack__") or hasattr(array, "__cuda_array_interface__")
    ):
        return OTHER
    return NUMPY


def register_library(array_type: type, library: Any) -> None:
    _BY_TYPE[array_type] = library


_core.find_libraries_with(_find_library, _BY_TYPE)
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
    array = library_of(value).to_numpy(value)
    if is_bfloat16(array.dtype):  # It is the upper half of a float32.
        return np.asarray(array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array
