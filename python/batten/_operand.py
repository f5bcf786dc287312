"""An array as the compiled library sees it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import _core

DType = np.dtype[Any]
Shape = tuple[int, ...]

DTYPES: tuple[DType, ...] = tuple(np.dtype(name) for name in _core.TYPE_NAMES)
_TYPE_CODES = {dtype: code for code, dtype in enumerate(DTYPES)}


@dataclass(slots=True)
class Operand:
    view: _core.View
    dtype: DType
    shape: Shape
    owner: Any
    """What keeps the view's memory alive."""


def type_code(dtype: DType) -> int:
    code = _TYPE_CODES.get(dtype)
    if code is None:
        raise unsupported_type(dtype)
    return code


def unsupported_type(dtype: object) -> Exception:
    return _core.InvalidArgument(
        f"data type {dtype} is not supported; batten takes {', '.join(_core.TYPE_NAMES)}"
    )


def operand_of(view: _core.View, owner: object) -> Operand:
    return Operand(view, DTYPES[view.type], view.shape, owner)


def restrided(operand: Operand, shape: Shape, strides: Shape, offset: int = 0) -> Operand:
    """Return the same memory under another layout. Strides and the offset count bytes."""
    view = operand.view
    other = _core.View(view.data + offset, view.type, shape, strides, 1, view.on_device)
    return Operand(other, operand.dtype, shape, operand.owner)
