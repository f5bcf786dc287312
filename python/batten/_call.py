"""One call's arrays: its input decides the device, the stream and the kind of the result."""

import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from batten import _core
from batten._core import executor_for
from batten._executors import CPU
from batten._libraries import NUMPY, SEQUENCES, AnyLibrary, is_usable, library_of
from batten._operand import DType, Operand, Shape

Built = TypeVar("Built")


def is_array(value: object) -> bool:
    """Tell an array that is given as `output` from a data type."""
    if value is None or isinstance(value, (type, str, np.dtype)):
        return False
    return (
        isinstance(value, np.ndarray)
        or library_of(value) is not NUMPY
        or hasattr(value, "__array__")
    )


class Call(_core.Call):
    """Its compiled base has the steps that every call takes, and turns here for the others."""

    __slots__ = ()

    _library: AnyLibrary

    def executor(self) -> _core.Executor:
        return executor_for(self.device, self._stream)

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

    @staticmethod
    def _stacked(array: Any) -> Any:
        """Turn a list of arrays that NumPy should not or cannot read into one of their kind."""
        if array and library_of(array[0]) is not NUMPY:
            return library_of(array[0]).stack(array)
        return array

    def _take_sequence(self, name: str, sequence: Any) -> Operand:
        array = self._stacked(sequence)
        if isinstance(array, SEQUENCES):
            return NUMPY.read(array, CPU, 0)
        return self._take(name, array, False)

    def _run_for(
        self, output: Any, function: Callable[..., None], shape: Shape, arguments: tuple[Any, ...]
    ) -> Any:
        """Do what run() does, for an output that is an array or a data type."""
        if is_array(output):
            return self._run_into(function, output, shape, arguments)
        dtype = self.requested_type(output)
        if not dtype.isnative and self._library is NUMPY:
            return self._run_into(function, np.empty(shape, dtype), shape, arguments)
        return self.run(function, None, shape, dtype, arguments)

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
        target = self._take("output", usable, True)
        if target.shape != shape:
            raise _core.InvalidArgument(
                f"output has shape {target.shape}, but must have shape {shape}"
            )
        self.execute(function, (self.input, target, *arguments))
        if usable is not output:
            output[...] = usable
        return output

    def requested_type(self, request: Any) -> DType:
        dtype = self._library.dtype(request)
        if self.input.dtype.kind == "c" and dtype.kind != "c" and not isinstance(request, str):
            warnings.warn("promoting specified output dtype to complex", stacklevel=4)
            return np.promote_types(dtype, np.complex64)
        return dtype
