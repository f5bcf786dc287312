"""An array as the compiled library sees it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten._core import DTYPES, Operand, make_operand

__all__ = [
    "BFLOAT16",
    "DType",
    "Operand",
    "Shape",
    "broadcast_to",
    "is_bfloat16",
    "is_inexact",
    "moved_axes",
    "promoted",
    "restrided",
    "subarray",
]

DType = np.dtype[Any]
Shape = tuple[int, ...]

BFLOAT16 = next(dtype for dtype in DTYPES if dtype.names == ("bfloat16",))
"""It stands in for a type that NumPy has only through the package ml_dtypes."""


def is_bfloat16(dtype: DType) -> bool:
    return dtype.kind == "V" and (dtype == BFLOAT16 or dtype.name == "bfloat16")


def is_inexact(dtype: DType) -> bool:
    return dtype.kind in "fc" or is_bfloat16(dtype)


def promoted(*dtypes: DType) -> DType:
    """Return the least of NumPy's own types that holds them all."""
    return np.result_type(*(np.float32 if is_bfloat16(dtype) else dtype for dtype in dtypes))


def restrided(operand: Operand, shape: Shape, strides: Shape, offset: int = 0) -> Operand:
    """Return the same memory under another layout. Strides and the offset count bytes."""
    data = operand.data + offset
    return make_operand(operand.owner, data, operand.dtype, shape, strides, 1, operand.on_device)


def broadcast_to(operand: Operand, shape: Shape) -> Operand:
    """The caller has checked that the shapes broadcast."""
    steps = [0 if n == 1 else s for n, s in zip(operand.shape, operand.strides, strict=True)]
    return restrided(operand, shape, (0,) * (len(shape) - len(steps)) + tuple(steps))


def moved_axes(operand: Operand, count: int, place: int) -> Operand:
    """Return the operand with its first `count` axes moved to start at `place`."""
    shape, strides = (
        (*own[count : count + place], *own[:count], *own[count + place :])
        for own in (operand.shape, operand.strides)
    )
    return restrided(operand, shape, strides)


def subarray(operand: Operand, index: Sequence[slice]) -> Operand:
    """Return operand[index], for a slice of each axis that has both its ends and no step."""
    offset = sum(part.start * stride for part, stride in zip(index, operand.strides, strict=True))
    shape = tuple(part.stop - part.start for part in index)
    return restrided(operand, shape, operand.strides, offset)
