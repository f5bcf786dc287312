"""Where calls run: the thread count, and the memory that batten keeps between calls."""

import importlib.machinery
import operator
from typing import SupportsIndex

from batten import _core
from batten._core import executor_for

CPU = -1
"""In place of a CUDA device's number."""


def _find_nvidia_packages() -> None:
    """Tell the compiled library where pip may have put cuFFT and cuSOLVER."""
    package = importlib.machinery.PathFinder.find_spec("nvidia")
    _core.set_nvidia_packages(list((package and package.submodule_search_locations) or ()))


_find_nvidia_packages()


def cuda_available() -> bool:
    """Return whether this build has the CUDA back end and this machine a device for it.

    >>> isinstance(cuda_available(), bool)
    True
    """
    return _core.cuda_available()


def set_num_threads(threads: int) -> None:
    """Set how many threads each CPU call uses, for the whole process.

    0, the default, means BATTEN_NUM_THREADS, or else OMP_NUM_THREADS, or else every core that the
    process may use within its CPU quota. Results do not depend on it.

    >>> set_num_threads(3)
    >>> get_num_threads()
    3
    >>> set_num_threads(0)
    """
    if not isinstance(threads, SupportsIndex):
        raise _core.InvalidType(f"threads is {threads!r}, but must be an integer")
    _core.set_threads(operator.index(threads))


def get_num_threads() -> int:
    """Return how many threads each CPU call uses.

    >>> get_num_threads() >= 1
    True
    """
    return executor_for(CPU, 0).threads


def trim_memory() -> None:
    """Give back the scratch memory, tables and FFT plans that batten keeps between calls.

    >>> trim_memory()
    """
    for device in [CPU, *_core.used_devices()]:
        executor_for(device, 0).trim()
