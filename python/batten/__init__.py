"""Moves data between grids and points, on a GPU or a CPU, with the reference library's answer.

>>> from batten import ndimage
>>> ndimage.zoom([0.0, 2.0], 1.5, order=1)
array([0., 1., 2.])
"""

from batten import image, interpolate, ndimage, nufft, spatial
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
    "cuda_available",
    "get_num_threads",
    "image",
    "interpolate",
    "ndimage",
    "nufft",
    "set_num_threads",
    "spatial",
    "trim_memory",
]
