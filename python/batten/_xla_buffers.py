"""The buffers of a running XLA program, as one more array library.

A call on them goes on XLA's own stream and does not wait. Its results land in XLA's buffers.
"""

import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import _core
from batten._call import Call
from batten._executors import CPU
from batten._libraries import NUMPY, OTHER, register_library
from batten._operand import DType, Operand, Shape
from batten._operators import Arrays, Step


@dataclass(frozen=True)
class _Buffer:
    """It is dense and row-major."""

    address: int
    shape: Shape
    dtype: DType
    device: int

    @classmethod
    def of(cls, buffer: Any) -> "_Buffer":
        device = OTHER.device(buffer)
        interface = (
            np.asarray(buffer).__array_interface__
            if device == CPU
            else buffer.__cuda_array_interface__
        )
        return cls(interface["data"][0], tuple(buffer.shape), np.dtype(buffer.dtype), device)

    def operand(self) -> Operand:
        return _core.make_operand(
            self, self.address, self.dtype, self.shape, (), 1, self.device != CPU
        )


class _Running(threading.local):
    """What this thread's callback has been given."""

    stream: int
    unwritten: list[_Buffer]


_running = _Running()


class _Xla(_core.StreamedPythonLibrary):
    takes_host_arrays = True

    def device(self, array: _Buffer) -> int:
        return array.device

    def current_stream(self) -> int:
        return _running.stream

    def stream_owner(self, device: int) -> object:
        return None

    def read(self, array: _Buffer, device: int, stream: int) -> Operand:
        return array.operand()

    def dtype(self, request: Any) -> DType:
        return NUMPY.dtype(request)

    def empty(self, like: _Buffer, shape: Shape, dtype: DType, device: int) -> Operand:
        """A step makes its results in order, and no other array that has elements.

        As with JAX's own arrays, a result may have a narrower type than was asked for.
        """
        if math.prod(shape) == 0:
            return _Buffer(0, shape, dtype, device).operand()
        return _running.unwritten.pop(0).operand()

    def result(self, like: _Buffer, filled: _Buffer) -> _Buffer:
        return filled

    def to_numpy(self, array: _Buffer) -> Any:
        target = NUMPY.empty(None, array.shape, array.dtype, CPU)
        Call(array).execute(_core.copy, (array.operand(), target))
        return target.owner


register_library(_Buffer, _Xla())


def run_on_buffers(step: Step, context: Any, results: Arrays, *arrays: Any) -> None:
    """The callback of jax.experimental.buffer_callback."""
    inputs = [_Buffer.of(array) for array in arrays]
    _running.stream = 0 if inputs[0].device == CPU else context.stream
    _running.unwritten = [_Buffer.of(result) for result in results if math.prod(result.shape) > 0]
    step.run(inputs)
