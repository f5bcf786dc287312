"""One call's arrays: its input decides the device, the stream and the kind of the result."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from batten import _core
from batten._core import executor_for
from batten._executors import CPU
from batten._libraries import NUMPY, SEQUENCES, AnyLibrary, is_usable, library_of, not_in_place
from batten._operand import DType, Operand, Shape, is_bfloat16, promoted, restrided
from batten._scalars import converted, flag
from batten._streaming import Progress, Streaming

_SUPPORTED = frozenset(_core.DTYPES) | {dtype.newbyteorder() for dtype in _core.DTYPES}


def starts_with_foreign_array(value: object) -> bool:
    """Tell a list of arrays that NumPy should not or cannot read."""
    return isinstance(value, SEQUENCES) and bool(value) and library_of(value[0]) is not NUMPY


def is_array(value: object) -> bool:
    """Tell an array that is given as `output` from a data type."""
    if value is None or isinstance(value, (type, str, np.dtype)):
        return False
    return (
        isinstance(value, np.ndarray)
        or library_of(value) is not NUMPY
        or hasattr(value, "__array__")
    )


def is_stored(value: object) -> bool:
    """Tell a Zarr or HDF5 array, or the like, whose elements are not in memory."""
    return getattr(value, "chunks", None) is not None or hasattr(value, "read_direct")


class Call(_core.Call):
    """Its compiled base has what every call needs, and turns here for the rest."""

    __slots__ = ()

    _library: AnyLibrary

    def executor(self) -> _core.Executor:
        return executor_for(self.device, self._stream)

    def refuse_capture(self, what: str) -> None:
        """Refuse early, for a call that would else leave its scratch in a graph when it fails."""
        if self.device != CPU:
            self.executor().refuse_capture(what)

    def produce(
        self, shape: Shape, dtype: DType, function: Callable[..., None], *arguments: Any
    ) -> Any:
        """Call function(executor, *arguments, output) on a new array, and return it."""
        target = self.empty(shape, dtype)
        self.execute(function, (*arguments, target))
        return self.result(target)

    def scratch(self, shape: Shape, dtype: DType) -> Operand:
        """Return a temporary for this call, in batten's own memory.

        A library's array might have a narrower type, and a graph would not keep it.
        """
        if self.device == CPU:
            return NUMPY.empty(None, shape, dtype, CPU)
        storage = _core.Scratch(
            self.executor(), shape, dtype, self._library.stream_owner(self.device)
        )
        return _core.operand_of(storage.view, storage)

    @staticmethod
    def _on_stack(sequence: Any, name: str, stream: int | None) -> "Call | None":
        """Return a call on a list of another library's arrays, or None for any other list."""
        if not starts_with_foreign_array(sequence):
            return None
        call = Call(sequence[0], name, stream)
        call.input = call._take_sequence(name, sequence)
        return call

    def _take_sequence(self, name: str, sequence: Any) -> Operand:
        """Stack arrays in a type that holds them all, which their own library may lack."""
        if not starts_with_foreign_array(sequence):
            return NUMPY.read(sequence, CPU, 0)
        items = [
            NUMPY.read(item, CPU, 0) if library_of(item) is NUMPY else self._take(name, item, False)
            for item in sequence
        ]
        shape = items[0].shape
        if any(item.shape != shape for item in items):
            raise _core.InvalidArgument("the arrays of a list must have one shape")
        stack = self.scratch((len(items), *shape), promoted(*{item.dtype for item in items}))
        stride, *strides = stack.strides
        for i, item in enumerate(items):
            self.execute(_core.copy, (item, restrided(stack, shape, tuple(strides), i * stride)))
        return stack

    def _streaming(
        self, device: str | None, memory_budget: int | None, progress: Progress
    ) -> Streaming | None:
        reports = progress is not None and flag("progress", progress)
        if device is None and memory_budget is None and not reports:
            return None
        return Streaming(self.device, self._stream, device, memory_budget, progress)

    def _find_output(self, output: Any, shape: Shape) -> tuple[DType | None, Any, Any]:
        """Return the type of a new array, or else the array to write and the one to return."""
        if not is_array(output):
            dtype = self.requested_type(output)
            if dtype not in _SUPPORTED and not is_bfloat16(dtype):
                raise _core.InvalidType(f"output is the data type {dtype}, which is not supported")
            if dtype.isnative or self._library is not NUMPY:
                return dtype, None, None
            output = np.empty(shape, dtype)
        if library_of(output) is not NUMPY:
            return None, output, output
        array = output if issubclass(type(output), np.ndarray) else _view_of(output)
        if not array.flags.writeable:
            raise _core.InvalidType("output is read-only")
        usable = array if is_usable(array) else np.empty(array.shape, array.dtype.newbyteorder("="))
        return None, usable, array

    def requested_type(self, request: Any) -> DType:
        dtype = converted("output", request, self._library.dtype, "an array or a data type")
        if self.input.dtype.kind == "c" and dtype.kind != "c" and not isinstance(request, str):
            warnings.warn("promoting specified output dtype to complex", stacklevel=4)
            return promoted(dtype, np.dtype(np.complex64))
        return dtype


_core.make_calls_of(Call)


def _view_of(output: Any) -> Any:
    """Return the NumPy array that an object wraps. One that is stored elsewhere gives copies."""
    if not is_stored(output):
        view = np.asarray(output)
        if view.size == 0 or np.may_share_memory(view, np.asarray(output)):
            return view
    raise not_in_place(output)
