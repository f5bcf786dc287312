"""Single numbers and names among the arguments. One of the wrong kind gets an error that names it.

That error is a TypeError, a ValueError and a RuntimeError, since the libraries that batten mirrors
raise all three for such mistakes.
"""

import operator
import reprlib
from collections.abc import Callable, Hashable
from numbers import Number
from typing import Any, TypeVar

import numpy as np

from batten import _core
from batten._libraries import NUMBERS, NUMPY, library_of, to_numpy

Converted = TypeVar("Converted")


def wrong_kind(name: str, value: object, wanted: str) -> _core.InvalidType:
    return _core.InvalidType(f"{name} is {reprlib.repr(value)}, but must be {wanted}")


def converted(name: str, value: Any, convert: Callable[[Any], Converted], wanted: str) -> Converted:
    """Return convert(value). `wanted` describes the values for which that works."""
    try:
        return convert(value)
    except _core.InvalidArgument as error:
        raise type(error)(f"{name}: {error}") from None
    except (TypeError, ValueError):
        raise wrong_kind(name, value, wanted) from None


def integer(name: str, value: Any) -> int:
    return value if type(value) is int else converted(name, value, operator.index, "an integer")


def real(name: str, value: Any) -> float:
    if isinstance(value, NUMBERS):
        return float(value)
    return converted(name, value, lambda number: float(_on_host(number)), "a real number")


def real_or_complex(name: str, value: Any) -> complex:
    if isinstance(value, NUMBERS):
        return complex(value)
    return converted(name, value, lambda number: complex(_on_host(number)), "a number")


def flag(name: str, value: Any) -> bool:
    return value if type(value) is bool else converted(name, value, bool, "true or false")


def choice(name: str, value: Any) -> str:
    """Return the name of a method or the like, which the compiled library looks up."""
    if isinstance(value, Number) or not isinstance(value, Hashable):
        raise wrong_kind(name, value, "a string")
    return str(value)


def integers(name: str, values: Any) -> tuple[int, ...]:
    """Return the items of one integer, a sequence or an array."""

    def convert(given: Any) -> tuple[int, ...]:
        return tuple(map(operator.index, to_numpy(given).flat))

    return converted(name, values, convert, "one or more integers")


def _on_host(number: Any) -> Any:
    """Fetch another library's number through the checks, which float() would go around."""
    if library_of(number) is NUMPY:
        return number
    array = to_numpy(number)
    return np.reshape(array, ()) if array.size == 1 else array
