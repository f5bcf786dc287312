"""Tells a call that PyTorch or JAX must see from one that only needs numbers.

It imports neither library before the caller has. torch.compile reads this module's bytecode, so the
functions here call nothing compiled while it does.
"""

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from batten import _core
from batten._libraries import torch_library

POSITIONS = ("coordinates", "displacement", "grid", "matrix", "offset", "shift")
"""The arguments of ndimage, beside the input, that have derivatives."""

DYNAMO = "torch._dynamo"
"""The module of torch.compile. Until a program loads it, a call need not ask is_compiling."""

# A matrix, or a list of one array for each axis, is no longer. Of any other list, which may hold a
# million points, only so many items are looked at.
_ITEMS_SEEN = 9


def framework_of(*values: Any, counts_compile: bool = True) -> str | None:
    """Return "torch" or "jax", if that library tracks more than the numbers of some value.

    Without `counts_compile`, it is not enough that torch.compile is reading the call.
    """
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    if torch is None and jax is None:
        return None
    for value in values:
        kind = type(value)
        if kind is float or kind is int or kind is np.ndarray or value is None:
            continue
        if kind is list or kind is tuple:
            found = framework_of(*value[:_ITEMS_SEEN], counts_compile=counts_compile)
            if found is not None:
                return found
        elif torch is not None and isinstance(value, torch.Tensor):
            if value.requires_grad and torch.is_grad_enabled():
                return "torch"
            if counts_compile if is_compiling() else torch_library().is_traced(value):
                return "torch"
        elif jax is not None and isinstance(value, jax.core.Tracer):
            return "jax"
    return None


def framework_for(like: Any, *others: Any) -> str | None:
    """As framework_of, for a call whose plain result is an array of the same library as `like`.

    A graph of torch.compile gives tensors, so only a tensor in `like` puts such a call in one.
    """
    return framework_of(like) or framework_of(*others, counts_compile=False)


def is_followed(method: Any, *values: Any, counts_compile: bool = True) -> bool:
    """Return whether a framework must follow an interpolation. Refuse a method that it cannot.

    The first value is framework_for's `like`.
    """
    if framework_for(*(values if counts_compile else (None, *values))) is None:
        return False
    if method in ("linear", "slinear", "nearest", "natural"):
        return True
    if framework_of(*values, counts_compile=False) is None:
        return False
    raise _core.InvalidArgument(
        f"an argument requires gradients or is traced, but the method is {method!r}, "
        "and only linear, nearest and natural support that"
    )


def is_compiling() -> bool:
    """Return whether torch.compile is reading the caller's bytecode."""
    if DYNAMO not in sys.modules:
        return False
    compiler = sys.modules["torch"].compiler
    return hasattr(compiler, "is_dynamo_compiling") and bool(compiler.is_dynamo_compiling())


def enter(entry: str, /, **arguments: Any) -> Any:
    """Call the function "module.name" of this package, as one node of torch.compile's graph."""
    if not is_compiling():
        return call_entry(entry, arguments)
    from batten import _torch_compile

    return _torch_compile.enter(entry, arguments)


def call_entry(entry: str, arguments: dict[str, Any]) -> Any:
    return _find_entry(entry)(**arguments)


@functools.cache
def _find_entry(entry: str) -> Any:
    module, name = entry.split(".")
    return getattr(importlib.import_module(f"batten.{module}"), name)


def ndimage_function(name: str) -> Callable[..., Any]:
    """Return the compiled function of that name, or a stand-in that torch.compile can read."""
    if is_compiling():
        return functools.partial(_enter_sampling, name)
    compiled: Callable[..., Any] = getattr(_core, name)
    return compiled


def _enter_sampling(name: str, input: Any, /, **arguments: Any) -> Any:
    return enter("_sampling_operator.sample", name=name, input=input, arguments=arguments)


def call_if_followed(name: str, input: Any, arguments: dict[str, Any]) -> Any:
    """Make a call that PyTorch or JAX must see, or return None for any other."""
    if framework_of(input, *(arguments[key] for key in POSITIONS if key in arguments)) is None:
        return None
    return _enter_sampling(name, input, **arguments)


@contextlib.contextmanager
def outside_transforms() -> Iterator[None]:
    """Let the tensors that are made here be plain ones, which may outlive a transform or a mode."""
    torch = sys.modules.get("torch")
    if torch is None or not hasattr(torch, "Tensor"):
        yield
        return
    with torch._C._DisableFuncTorch(), torch.inference_mode(False):
        yield


def stack_coordinates(framework: str, *sides: list[Any]) -> list[Any]:
    """Return each list of coordinates that is not empty as one array, which is a copy."""
    return [enter("_operators.stack", framework=framework, points=side) for side in sides if side]


def detached(framework: str, arrays: list[Any]) -> list[Any] | None:
    """Return arrays without their gradients, or None if their numbers are not known yet."""
    if framework != "torch" or is_compiling():
        return None
    if any(map(torch_library().is_traced, arrays)):
        return None
    return [array.detach() for array in arrays]


def snapshot(value: Any) -> Any:
    """Return a copy that keeps its place in autograd, for an object that computes later."""
    if type(value) is list or type(value) is tuple:
        return type(value)(snapshot(item) for item in value)
    if hasattr(value, "clone") and not isinstance(value, np.ndarray):  # torch.compile finds one.
        return value.clone()
    return value.copy() if hasattr(value, "copy") else value
