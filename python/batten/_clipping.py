"""resize's clipping, for results that no one compiled call sees whole, or that need gradients.

`xp` is NumPy, dask.array, torch or jax.numpy.
"""

import math
from typing import Any

import numpy as np

from batten._operand import DType, Shape

Range = tuple[Any, Any]


def range_of(xp: Any, array: Any, axes: Shape) -> Range:
    """Return the least and the greatest number of each item, with the axes kept."""
    least = greatest = array
    if "float" in str(array.dtype) or getattr(array.dtype, "kind", None) == "f":
        is_nan = xp.isnan(array)
        least, greatest = xp.where(is_nan, math.inf, array), xp.where(is_nan, -math.inf, array)
    smallest, largest = (xp.amin, xp.amax) if hasattr(xp, "amin") else (xp.min, xp.max)
    return smallest(least, axis=axes, keepdims=True), largest(greatest, axis=axes, keepdims=True)


def in_unit_range(xp: Any, limits: Range, dtype: DType) -> Range:
    """Scale the range of an array of that type, as its values are without preserve_range."""
    if dtype.kind not in "iu":
        return limits
    low, high = (xp.maximum(limit * (1 / np.iinfo(dtype).max), -1) for limit in limits)
    return low, high


def widened(xp: Any, limits: Range, reached: Range, cval: float) -> Range:
    """Take cval into the limits of each item whose result reaches it."""
    holds = (reached[0] <= cval) & (cval <= reached[1])
    low, high = limits
    return xp.where(holds & (cval < low), cval, low), xp.where(holds & (cval > high), cval, high)


def clipped(xp: Any, result: Any, limits: Range) -> Any:
    """An item of NaNs alone has limits in the wrong order, and stays as it is."""
    low, high = limits
    has_limits = low <= high
    raised = xp.where(has_limits & (result < low), low, result)
    return xp.where(has_limits & (result > high), high, raised)


def clips(arguments: dict[str, Any]) -> bool:
    """Return whether clipping could change the result of a compiled call."""
    return bool(arguments.get("clip")) and (arguments["order"] > 0 or any(arguments["sigma"]))


def constant_of(arguments: dict[str, Any]) -> float | None:
    """Return the cval that may widen the limits of a compiled call."""
    return float(arguments["cval"]) if arguments["mode"] == "grid-constant" else None
