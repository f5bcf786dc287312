"""One call's arrays: its input decides the device, the stream and the kind of the result."""

import copy
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from batten import _core
from batten._executors import CPU, executor_for
from batten._libraries import NUMPY, SEQUENCES, is_usable, library_of
from batten._operand import DType, Operand, Shape

Built = TypeVar("Built")


def _place(device: int) -> str:
    return "the CPU" if device == CPU else f"CUDA device {device}"


def _stacked(array: Any) -> Any:
    """Turn a list of arrays that NumPy should not or cannot read into one of their kind."""
    if array and library_of(array[0]) is not NUMPY:
        return library_of(array[0]).stack(array)
    return array


def is_array(value: object) -> bool:
    """Tell an array that is given as `output` from a data type."""
    if value is None or isinstance(value, (type, str, np.dtype)):
        return False
    return (
        isinstance(value, np.ndarray)
        or library_of(value) is not NUMPY
        or hasattr(value, "__array__")
    )


class Call:
    __slots__ = ("_library", "_like", "_name", "_stream", "_waits", "device", "input")

    def __init__(self, array: Any, name: str = "input", stream: int | None = None) -> None:
        self._name = name
        if isinstance(array, SEQUENCES):
            array = _stacked(array)
        self._like = array
        library = self._library = library_of(array)
        device = self.device = library.device(array)
        self._stream = 0 if device == CPU else library.stream(device) if stream is None else stream
        self._waits = not library.has_streams
        self.input = library.read(array, device, self._stream)

    def second_input(self, name: str, array: Any) -> Operand:
        """Take another array from the input's device. A list of numbers may go with any input."""
        if isinstance(array, SEQUENCES):
            array = _stacked(array)
            if isinstance(array, SEQUENCES):
                return NUMPY.read(array, CPU, 0)
        return self._take(name, array, writable=False)

    def run(
        self,
        function: Callable[..., None],
        output: Any,
        shape: Shape,
        default: DType,
        *arguments: Any,
    ) -> Any:
        """Call function(executor, input, output, *arguments), and return the filled output.

        `output` is an array of `shape`, a data type, or None for the type `default`.
        """
        if output is None:
            dtype = default
        elif is_array(output):
            return self._run_into(function, output, shape, arguments)
        else:
            dtype = self.requested_type(output)
        if not dtype.isnative and self._library is NUMPY:
            return self._run_into(function, np.empty(shape, dtype), shape, arguments)
        target = self._library.empty(self._like, shape, dtype, self.device)
        self.execute(function, (self.input, target, *arguments))
        return self._library.result(self._like, target.owner)

    def again(self) -> "Call":
        """Return a call on the same input, on what is now the current stream."""
        call = copy.copy(self)
        if self.device != CPU:
            call._stream = self._library.stream(self.device)
            # What an earlier call built is freed in the order of stream 0.
            call._waits = call._stream != 0 or not self._library.has_streams
        return call

    def empty(self, shape: Shape, dtype: DType) -> Operand:
        return self._library.empty(self._like, shape, dtype, self.device)

    def result(self, filled: Operand) -> Any:
        """Return an operand from empty() as an array of the input's kind."""
        return self._library.result(self._like, filled.owner)

    def executor(self) -> _core.Executor:
        return executor_for(self.device, self._stream)

    def execute(self, function: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        """Call function(executor, *arguments)."""
        executor = executor_for(self.device, self._stream)
        function(executor, *arguments)
        if self._waits and self.device != CPU:
            executor.synchronize()

    def produce(
        self, shape: Shape, dtype: DType, function: Callable[..., None], *arguments: Any
    ) -> Any:
        """Call function(executor, *arguments, output) on a new array, and return it."""
        target = self.empty(shape, dtype)
        self.execute(function, (*arguments, target))
        return self.result(target)

    def build(self, function: Callable[..., Built], *arguments: Any) -> Built:
        """Return function(executor, *arguments), which waits, and may outlive the call's stream."""
        if self._stream != 0:
            self.executor().synchronize()
        return function(executor_for(self.device, 0), *arguments)

    def _run_into(
        self, function: Callable[..., None], output: Any, shape: Shape, arguments: tuple[Any, ...]
    ) -> Any:
        usable = output
        if library_of(output) is NUMPY:
            output = usable = output if isinstance(output, np.ndarray) else np.asarray(output)
            if not output.flags.writeable:
                raise _core.InvalidArgument("output is read-only")
            if not is_usable(output):
                usable = np.empty(output.shape, output.dtype.newbyteorder("="))
        target = self._take("output", usable, writable=True)
        if target.shape != shape:
            raise _core.InvalidArgument(
                f"output has shape {target.shape}, but must have shape {shape}"
            )
        self.execute(function, (self.input, target, *arguments))
        if usable is not output:
            output[...] = usable
        return output

    def _take(self, name: str, array: Any, *, writable: bool) -> Operand:
        library = library_of(array)
        device = library.device(array)
        if device != self.device:
            raise _core.InvalidArgument(
                f"{name} is on {_place(device)} and {self._name} is on {_place(self.device)}, "
                "but they must be on one device"
            )
        operand = (library.write if writable else library.read)(array, device, self._stream)
        if device != CPU and type(library) is not type(self._library):
            # Another library's stream may still be writing the array, and will not wait for ours.
            if library.has_streams:
                executor_for(device, library.stream(device)).synchronize()
            self._waits = True
        return operand

    def requested_type(self, request: Any) -> DType:
        dtype = self._library.dtype(request)
        if self.input.dtype.kind == "c" and dtype.kind != "c" and not isinstance(request, str):
            warnings.warn("promoting specified output dtype to complex", stacklevel=4)
            return np.promote_types(dtype, np.complex64)
        return dtype
