"""An array as the compiled library sees it."""

from typing import Any

import numpy as np

from batten._core import Operand, make_operand

__all__ = ["DType", "Operand", "Shape", "restrided"]

DType = np.dtype[Any]
Shape = tuple[int, ...]


def restrided(operand: Operand, shape: Shape, strides: Shape, offset: int = 0) -> Operand:
    """Return the same memory under another layout. Strides and the offset count bytes."""
    data = operand.data + offset
    return make_operand(operand.owner, data, operand.dtype, shape, strides, 1, operand.on_device)
