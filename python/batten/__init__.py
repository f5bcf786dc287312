"""Moves data between grids and points, on a GPU or a CPU, with the reference library's answer.

>>> from batten import ndimage
>>> ndimage.zoom([0.0, 2.0], 1.5, order=1)
array([0., 1., 2.])
"""

import importlib
from types import ModuleType

from batten import adjoint, image, interpolate, ndimage, nufft, spatial, transform
from batten._core import (
    BackendUnavailable,
    Cancelled,
    CudaError,
    InvalidArgument,
    OutOfMemory,
    __version__,
)
from batten._executors import cuda_available, get_num_threads, set_num_threads, trim_memory

__all__ = [
    "BackendUnavailable",
    "Cancelled",
    "CudaError",
    "InvalidArgument",
    "OutOfMemory",
    "__version__",
    "adjoint",
    "cuda_available",
    "get_num_threads",
    "image",
    "interpolate",
    "ndimage",
    "nufft",
    "set_num_threads",
    "spatial",
    "transform",
    "trim_memory",
]


def __getattr__(name: str) -> ModuleType:
    """batten.torch imports PyTorch, so it waits until it is asked for."""
    if name != "torch":
        raise AttributeError(f"module 'batten' has no attribute {name!r}")
    return importlib.import_module("batten.torch")
