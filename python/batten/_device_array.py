"""The result for a GPU array whose own library cannot take one back."""

from typing import Any

import numpy as np

from batten import _core
from batten._core import executor_for
from batten._operand import DType, Shape

DLPACK_CUDA = 2


class DeviceArray:
    """A finished, dense array in GPU memory. It offers DLPack and CUDA's array interface.

    A consumer may let go of the array while its own work on it is still queued, on any stream. The
    memory is not used again until that work has run.
    """

    def __init__(self, shape: Shape, dtype: DType, device: int) -> None:
        self.memory = _core.allocate(executor_for(device, 0), shape, dtype)
        self._device = device

    @property
    def shape(self) -> Shape:
        return self.memory.shape

    @property
    def dtype(self) -> DType:
        return self.memory.dtype

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        self._lend()
        data = (self.memory.data, False)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data}

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        # The values are complete, so no stream has anything to wait for.
        self._lend()
        return _core.export_array(self.memory, self._device).__dlpack__(**options)

    def __reduce__(self) -> tuple[Any, ...]:
        on_host = np.empty(self.shape, self.dtype)
        _core.copy_kept(executor_for(self._device, 0), self.memory, _core.numpy_operand(on_host))
        return _uploaded, (on_host, self._device)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self._device})"

    def _lend(self) -> None:
        self.memory.lend_to_unknown_streams()


class AwaitedDeviceArray(DeviceArray):
    """For a consumer that batten waits for, so that the memory can be used again at once."""

    def _lend(self) -> None:
        pass


def _uploaded(on_host: Any, device: int) -> DeviceArray:
    array = DeviceArray(on_host.shape, on_host.dtype, device)
    _core.copy(executor_for(device, 0), _core.numpy_operand(on_host), array.memory)
    return array
