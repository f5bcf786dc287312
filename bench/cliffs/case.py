"""What the subjects' lists of cases share."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

cupy: Any = importlib.import_module("cupy")

Calls = Sequence[Callable[[], Any]]


class Case(NamedTuple):
    family: str
    detail: str
    prepare: Callable[[], Calls]  # It makes the data, and gives batten's call and then the peers'.

    @property
    def name(self) -> str:
        return f"{self.family} {self.detail}"


def noise(shape: Sequence[int], dtype: str) -> Any:
    """Return values in [0, 256)."""
    values = 256 * cupy.random.random(shape, "float32")
    return (values + 1j * values[::-1] if dtype.startswith("complex") else values).astype(dtype)


def sides(shape: Sequence[int]) -> str:
    return "x".join(map(str, shape))
