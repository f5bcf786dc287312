"""datetime64 and timedelta64 as coordinates.

As in SciPy, the points' times count as numbers of their own unit. A query's are converted to that
unit, where SciPy would take the bare numbers.
"""

from typing import Any

import numpy as np

from batten import _core
from batten._libraries import NUMPY, SEQUENCES, library_of
from batten._operand import DType

Unit = str | None
"""A NumPy type such as "<M8[s]", or None for coordinates that are not times."""


def unit_of(coordinates: Any) -> Unit:
    while isinstance(coordinates, SEQUENCES) and coordinates and not _is_time(coordinates[0]):
        coordinates = coordinates[0]
    if library_of(coordinates) is not NUMPY:
        return None
    dtype = getattr(coordinates, "dtype", None)
    if not isinstance(dtype, np.dtype):
        dtype = np.asarray(coordinates).dtype
    return dtype.str if dtype.kind in "mM" else None


def count_units(times: Any, unit: Unit) -> Any:
    """Return a NumPy array of times as float64 numbers of a unit, or of their own. NaT is NaN."""
    wanted = times.dtype if unit is None else np.dtype(unit)
    if wanted.kind != times.dtype.kind or not np.can_cast(times.dtype, wanted, "same_kind"):
        raise _core.InvalidType(f"xi is {times.dtype}, but those coordinates are {wanted}")
    is_missing = np.isnat(times)
    known = np.where(is_missing, np.zeros((), times.dtype), times)
    count = _count_finer_units if np.can_cast(times.dtype, wanted) else _count_coarser_units
    return np.where(is_missing, np.nan, count(known, wanted))


def _count_finer_units(times: Any, unit: DType) -> Any:
    """It multiplies in float64, since 64 bits of the finer unit may not hold a time."""
    if _is_calendar(times.dtype) and not _is_calendar(unit):
        times = times.astype("M8[D]")
    return times.astype(np.int64) * (_step_of(times.dtype) / _step_of(unit))


def _count_coarser_units(times: Any, unit: DType) -> Any:
    """Months differ in length, so a fraction is of the very unit that holds the time."""
    whole = times.astype(unit)
    following = (whole + _step_of(unit)).astype(times.dtype)
    return whole.astype(np.int64) + (times - whole) / (following - whole)


def _step_of(unit: DType) -> Any:
    name, count = np.datetime_data(unit)
    return np.array(count, f"timedelta64[{name}]")


def _is_calendar(unit: DType) -> bool:
    return np.datetime_data(unit)[0] in "YM"


def _is_time(value: object) -> bool:
    return isinstance(value, np.datetime64 | np.timedelta64)
