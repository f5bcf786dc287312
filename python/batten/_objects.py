"""What objects keep, and how they are copied and pickled.

A public object is a plain instance, so Python's own copying and pickling keep a subclass's state.
What the compiled library has built for it is a `Built`, in the attribute `_batten_state`, whose
name no subclass will want. That pickles as NumPy arrays and options, and is built again from those.
Pickles name the attribute, these classes and their `restore` methods.
"""

import functools
import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from batten import _core
from batten._call import Call
from batten._executors import CPU
from batten._libraries import NUMPY
from batten._operand import DType, Operand
from batten._tracing import framework_of, outside_transforms

Value = TypeVar("Value")


class Built(ABC):
    """The part of an object that never changes, and that its copies therefore share."""

    @abstractmethod
    def stored(self) -> tuple[Any, ...]:
        """Return the arguments of the class method `restore`."""

    @classmethod
    @abstractmethod
    def restore(cls, *stored: Any) -> "Built": ...

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).restore, self.stored()

    def __deepcopy__(self, memo: object) -> "Built":
        return self


class Named:
    """An object that a graph of torch.compile, which holds only plain values, knows by a token.

    No two processes share a token, since compiled graphs are kept on disk.
    """

    _alive: ClassVar[weakref.WeakValueDictionary[str, "Named"]] = weakref.WeakValueDictionary()

    token: str

    def __init__(self) -> None:
        object.__setattr__(self, "token", os.urandom(12).hex())
        Named._alive[self.token] = self

    def retire_token(self) -> None:
        """Take a new token after a change, so that graphs from before it cannot find the object."""
        del Named._alive[self.token]
        Named.__init__(self)

    @staticmethod
    def find(token: str) -> "Named":
        if (found := Named._alive.get(token)) is None:
            raise _core.InvalidArgument(
                "a traced graph uses a Weights, a Sense or a Plan's points that has changed "
                "or no longer exists; keep it unchanged until the backward pass has run, "
                "and trace a compiled function again after a change"
            )
        return found


class Home:
    """An object's device and kind of array. An empty array of its type stands for them."""

    def __init__(self, empty: Any, name: str) -> None:
        self.empty = empty
        self.earlier_call = Call(empty, name)

    @classmethod
    def of(cls, call: Call) -> "Home":
        return cls(call.result(call.empty((0,), call.input.dtype)), call.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Home, (self.empty, self.earlier_call.name)

    def call(self) -> Call:
        """Return a call there, on what is now the current stream."""
        return self.earlier_call.again()

    def is_followed(self, queries: Any) -> bool:
        """Return whether PyTorch or JAX must see a call of the object with those queries."""
        return framework_of(self.empty, queries, counts_compile=False) is not None

    def to_array(self, kept: _core.KeptArray, dtype: DType | None = None) -> Any:
        """Return a copy of the home's kind. NumPy's is read-only, as no result would follow it."""
        call = self.call()
        call.refuse_capture("the first reading of an object's array")
        with outside_transforms():
            array = call.produce(
                kept.shape, kept.dtype if dtype is None else dtype, _core.copy_kept, kept
            )
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
        return array

    def from_numpy(self, array: Any, *, is_writeable: bool = False) -> Any:
        """Return a copy of the home's kind."""
        copy = self.call().produce(array.shape, array.dtype, _core.copy, on_host(array))
        if isinstance(copy, np.ndarray):
            copy.flags.writeable = is_writeable
        return copy

    def to_numpy(self, kept: _core.KeptArray) -> Any:
        """Return a copy in its own type, which not every library has."""
        target = NUMPY.empty(None, kept.shape, kept.dtype, CPU)
        self.call().execute(_core.copy_kept, (kept, target))
        return target.owner


def keep_copy(call: Call, source: _core.View, dtype: DType) -> _core.KeptArray:
    return call.execute(_core.keep_copy, (source, dtype))


def on_host(array: Any) -> Operand:
    """Return a NumPy array as an operand, which a call on any device takes."""
    return NUMPY.read(array, CPU, 0)


class _Cache(dict[str, Any]):
    """It is empty in a pickle or a deep copy."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, ()


def cached(compute: Callable[[Any], Value]) -> Callable[[Any], Value]:
    """Make a method with no arguments run once for each object. Its result is never pickled."""

    @functools.wraps(compute)
    def get(self: Any) -> Value:
        cache = vars(self).setdefault("_batten_cache", _Cache())
        if compute.__name__ not in cache:
            cache[compute.__name__] = compute(self)
        value: Value = cache[compute.__name__]
        return value

    return get


class derived(Generic[Value]):
    """As functools.cached_property, but only a value that is assigned to it is pickled."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._get = cached(compute)
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: object = None) -> Value:
        return self if instance is None else self._get(instance)  # type: ignore[return-value]
