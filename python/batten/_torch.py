"""Operators under PyTorch's autograd and torch.func. This module is an _operators.Framework."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from batten._libraries import NUMPY, SEQUENCES, host_array, library_of, torch_library
from batten._operators import Arrays, Framework, Spec, Step, pull_back, push_forward, run_batch
from batten._scalars import converted

xp = torch
move_axis = torch.movedim  # Its alias moveaxis has no rule for a nested vmap.

_FRAMEWORK: Framework = sys.modules[__name__]
_LIBRARY = torch_library()


def is_array(value: Any) -> bool:
    return isinstance(value, torch.Tensor)


def as_array(name: str, value: Any) -> Any:
    first = _first_tensor(value)
    if first is not None:
        return converted(name, value, lambda given: _stacked(given, first.device), "one array")
    if library_of(value) is not NUMPY:
        return torch.from_dlpack(value)
    return converted(name, value, _from_host, "an array of numbers")


def _first_tensor(value: Any) -> Any:
    if type(value) not in SEQUENCES:
        return value if is_array(value) else None
    return next((found for found in map(_first_tensor, value) if found is not None), None)


def _from_host(value: Any) -> Any:
    array = host_array(value)
    return torch.from_numpy(np.array(array, array.dtype.newbyteorder("="), order="C"))


def _stacked(value: Any, device: Any) -> Any:
    if is_array(value):
        return value
    if isinstance(value, int | float):  # A copy from the host could not go into a CUDA graph.
        return torch.full((), value, dtype=torch.float64, device=device)
    if type(value) not in SEQUENCES:
        return _from_host(value).to(device)
    items = [_stacked(item, device) for item in value]
    if len({item.shape for item in items}) != 1:
        raise ValueError
    return torch.stack(items)


def spec_of(array: Any) -> Spec:
    return Spec(tuple(map(int, array.shape)), _LIBRARY.numpy_type(array.dtype))


def map_items(function: Callable[[Arrays], Arrays], arrays: Arrays) -> Arrays:
    results = [
        function(members) for members in zip(*(array.unbind() for array in arrays), strict=True)
    ]
    return [torch.stack(each) for each in zip(*results, strict=True)]


def bind(step: Step, *arrays: Any) -> Arrays:
    if step.task == "apply":
        return _dispatch(step, arrays)
    # A matrix may lie on the CPU beside data on a GPU, but its derivatives lie with the data.
    data, parameters, rest = step.split(arrays)
    results = _dispatch(step, (data, *parameters, *(array.to(data.device) for array in rest)))
    if step.task == "tangent":
        return results
    return [result.to(parameters[i].device) for i, result in zip(step.moved, results, strict=True)]


def _dispatch(step: Step, arrays: Arrays) -> Arrays:
    is_enabled = torch.is_grad_enabled()
    is_wanted = [is_enabled and array.requires_grad for array in arrays]
    if not any(map(_LIBRARY.is_traced, arrays)):
        if not any(is_wanted):
            return step.run(arrays)
        results = _EagerFunction.apply(step, *arrays)
    elif any(map(_LIBRARY.is_transformed, arrays)) or any(map(_LIBRARY.has_tangent, arrays)):
        results = _Function.apply(step, *arrays)
    else:
        from batten import _torch_ops

        results = _torch_ops.record(step, arrays)
    if step.task == "apply":
        step.check_derivative(is_wanted, _LIBRARY.numpy_type(results[0].dtype))
    return list(results)


def save_for_backward(context: Any, step: Step, arrays: Arrays) -> None:
    """An adjoint needs only the data's shape, so the data stays only for other gradients."""
    context.step = step
    context.data = spec_of(arrays[0])
    needs_data = any(array.requires_grad for array in arrays[1:])
    context.save_for_backward(arrays[0] if needs_data else None, *arrays[1:])


def gradients_for(context: Any, wanted: Arrays, upstream: Any) -> list[Any]:
    return pull_back(
        _FRAMEWORK, context.step, context.data, context.saved_tensors, wanted, upstream
    )


class _Function(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(step: Step, *arrays: Any) -> tuple[Any, ...]:
        return tuple(_dispatch(step, arrays))

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Any) -> None:
        context.set_materialize_grads(False)
        save_for_backward(context, inputs[0], inputs[1:])
        context.save_for_forward(*inputs[1:])
        context.result = spec_of(output[0])

    @staticmethod
    def backward(context: Any, *upstream: Any) -> tuple[Any, ...]:
        if all(values is None for values in upstream):
            return (None,) * len(context.needs_input_grad)
        return None, *gradients_for(context, context.needs_input_grad[1:], upstream[0])

    @staticmethod
    def jvp(context: Any, *changes: Any) -> tuple[Any, ...]:
        is_wanted = [change is not None for change in changes[1:]]
        context.step.check_derivative(is_wanted, context.result.dtype)
        return (push_forward(_FRAMEWORK, context.step, context.saved_tensors, changes[1:]),)

    @staticmethod
    def vmap(info: Any, axes: tuple[int | None, ...], step: Step, *arrays: Any) -> tuple[Any, ...]:
        results = tuple(run_batch(_FRAMEWORK, step, arrays, axes[1:]))
        return results, (0,) * len(results)


class _EagerFunction(torch.autograd.Function):  # type: ignore[misc]
    """For plain tensors. The form that torch.func needs costs several launches more to call.

    A GPU waits while Python starts a pass, and the backward pass starts on a thread whose caches
    are cold. So the forward pass launches first, and prepares the adjoint while its kernels run.
    """

    @staticmethod
    def forward(context: Any, step: Step, *arrays: Any) -> tuple[Any, ...]:
        results = tuple(step.run(arrays))
        context.set_materialize_grads(False)
        save_for_backward(context, step, arrays)
        has_adjoint = step.task == "apply" and arrays[0].requires_grad
        context.adjoint = step.operator.adjoint(context.data) if has_adjoint else None
        return results

    @staticmethod
    def backward(context: Any, *upstream: Any) -> tuple[Any, ...]:
        values = upstream[0]
        is_plain = type(values) is torch.Tensor and not torch.is_grad_enabled()
        if context.adjoint is None or not is_plain or _LIBRARY.may_be_tracing():
            return _Function.backward(context, *upstream)
        gradient = context.adjoint.apply(values, context.saved_tensors[1:])
        wanted = context.needs_input_grad[2:]
        if not any(wanted):
            return None, gradient, *(None for _ in wanted)
        return None, gradient, *gradients_for(context, (False, *wanted), values)[1:]
