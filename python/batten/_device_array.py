"""The result for a GPU array whose own library cannot take one back."""

from typing import Any

from batten import _core
from batten._operand import DType, Shape

DLPACK_CUDA = 2


class DeviceArray:
    """A finished, dense array in GPU memory. It offers DLPack and CUDA's array interface."""

    def __init__(self, storage: _core.Storage, device: int) -> None:
        self._storage = storage
        self._device = device

    @property
    def shape(self) -> Shape:
        return self._storage.view.shape

    @property
    def dtype(self) -> DType:
        return _core.DTYPES[self._storage.view.type]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        data = (self._storage.view.data, False)
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": data}

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CUDA, self._device

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        # The values are complete, so no stream has anything to wait for.
        return self._storage.export(self._device).__dlpack__(**options)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self._device})"
