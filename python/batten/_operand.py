"""An array as the compiled library sees it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from batten._core import Operand, make_operand

__all__ = ["DType", "Operand", "Shape", "restrided", "subarray"]

DType = np.dtype[Any]
Shape = tuple[int, ...]


def restrided(operand: Operand, shape: Shape, strides: Shape, offset: int = 0) -> Operand:
    """Return the same memory under another layout. Strides and the offset count bytes."""
    data = operand.data + offset
    return make_operand(operand.owner, data, operand.dtype, shape, strides, 1, operand.on_device)


def subarray(operand: Operand, index: Sequence[slice]) -> Operand:
    """Return operand[index], for a slice of each axis that has both its ends and no step."""
    offset = sum(part.start * stride for part, stride in zip(index, operand.strides, strict=True))
    shape = tuple(part.stop - part.start for part in index)
    return restrided(operand, shape, operand.strides, offset)
