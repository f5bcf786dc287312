"""Where calls run: the thread count, and the memory that batten keeps between calls."""

import functools
import operator

from batten import _core

CPU = -1
"""In place of a CUDA device's number."""

_threads = 0
_used_devices: set[int] = set()


def executor_for(device: int, stream: int) -> _core.Executor:
    return _core.cpu(_threads) if device == CPU else _cuda_executor(device, stream)


@functools.lru_cache(maxsize=64)
def _cuda_executor(device: int, stream: int) -> _core.Executor:
    """An executor only names its stream, so it stays right if CUDA gives the handle out again."""
    executor = _core.cuda(stream, device)
    _used_devices.add(device)
    return executor


def cuda_available() -> bool:
    """Return whether this build has the CUDA back end and this machine a device for it.

    >>> isinstance(cuda_available(), bool)
    True
    """
    return _core.cuda_available()


def set_num_threads(threads: int) -> None:
    """Set how many threads each CPU call uses, for the whole process.

    0, the default, means every core that the process may use. Results do not depend on it.

    >>> set_num_threads(3)
    >>> get_num_threads()
    3
    >>> set_num_threads(0)
    """
    global _threads
    count = operator.index(threads)
    _core.cpu(count)  # It checks the count.
    _threads = count


def get_num_threads() -> int:
    """Return how many threads each CPU call uses.

    >>> get_num_threads() >= 1
    True
    """
    return _core.cpu(_threads).threads


def trim_memory() -> None:
    """Give back the scratch memory that finished calls have left in batten's pools.

    >>> trim_memory()
    """
    for device in [CPU, *_used_devices]:
        executor_for(device, 0).trim()
