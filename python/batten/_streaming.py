"""Calls that go a block at a time: to another device, within a budget, or with progress."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator

from batten import _core
from batten._core import executor_for
from batten._executors import CPU
from batten._scalars import integer

Progress = bool | Callable[[int, int], bool | None] | None


class Streaming:
    """How a call on an array at `home`, in the order of `stream`, goes a block at a time."""

    def __init__(
        self,
        home: int,
        stream: int,
        device: str | None,
        memory_budget: int | None,
        progress: Progress,
    ) -> None:
        self._runs_on = home if device is None else _device_number(device, home)
        self._stream = stream
        self._budget = None if memory_budget is None else integer("memory_budget", memory_budget)
        self._progress = progress

    def run(self, work: Callable[[_core.Executor], None]) -> None:
        # Python acts on Ctrl-C only while it runs code, so there is always a callback.
        with reporting(self._progress) as report:
            work(executor_for(self._runs_on, self._stream).with_streaming(self._budget, report))


@contextlib.contextmanager
def reporting(progress: Progress) -> Iterator[Callable[[int, int], bool]]:
    """Give report(done, total), which returns whether to go on."""
    bar = _Bar() if progress and not callable(progress) else None
    listener = progress if callable(progress) else bar

    def report(done: int, total: int) -> bool:
        verdict = None if listener is None else listener(done, total)
        return verdict is None or bool(verdict)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()


def _device_number(device: object, home: int) -> int:
    """Return where a call on an array at `home` runs."""
    match = re.fullmatch(r"cpu|cuda(?::(\d+))?", str(device))
    if match is None:
        raise _core.InvalidArgument(f"device is {device!r}, but must be cpu, cuda or cuda:N")
    if match[0] == "cuda":
        return _core.device_of(0) if home == CPU else home
    number = CPU if match[0] == "cpu" else int(match[1])
    if home not in (CPU, number):
        raise _core.InvalidArgument(f"device is {device!r}, but input is on CUDA device {home}")
    return number


class _Bar:
    _WIDTH = 40

    def __init__(self) -> None:
        self._shown: int | None = None

    def __call__(self, done: int, total: int) -> None:
        percent = 100 * done // total if total else 100
        if percent != self._shown:
            self._shown = percent
            filled = "#" * (percent * self._WIDTH // 100)
            print(f"\r[{filled:{self._WIDTH}}] {percent:3}%", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._shown is not None:
            print(file=sys.stderr)
