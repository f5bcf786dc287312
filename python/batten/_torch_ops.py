"""Steps as torch.library operators, for torch.compile, torch.export and other tracers.

A graph holds only plain values, so an operator takes its step as JSON. That text is private to one
release, and to one process if it names an object.
"""

import dataclasses
import functools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from batten import _core, _torch
from batten._libraries import torch_library
from batten._objects import Named
from batten._operand import BFLOAT16, is_bfloat16
from batten._operators import Arrays, Operator, Slot, Step


def record(step: Step, arrays: Arrays) -> Arrays:
    operator = run_and_wait if step.operator.waits else run
    results: Arrays = operator(to_text(step), list(arrays))
    return results


def to_text(step: Step) -> str:
    return json.dumps([_encoded(step.operator), step.task, step.moved])


def _encoded(value: Any) -> Any:
    """Return what JSON has no form for as [its kind, its contents]."""
    if isinstance(value, np.ndarray | np.generic):
        return ["array", [value.dtype.str, value.shape, value.tobytes().hex()]]
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [type(value).__name__, [_encoded(item) for item in value]]
    if isinstance(value, dict):
        return ["dict", {key: _encoded(item) for key, item in value.items()}]
    if isinstance(value, complex):
        return ["complex", [value.real, value.imag]]
    if isinstance(value, np.dtype):
        return ["dtype", "bfloat16" if is_bfloat16(value) else value.str]
    if isinstance(value, Slot):
        return ["slot", value.number]
    if isinstance(value, Named):
        return ["named", value.token]
    if isinstance(value, Operator):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return ["operator", [type(value).__name__, _encoded(fields)]]
    raise _core.InvalidType(f"an argument is a {type(value).__name__}, which a graph cannot hold")


_DECODERS: dict[str, Any] = {
    "array": lambda parts: np.frombuffer(bytes.fromhex(parts[2]), parts[0]).reshape(parts[1])[()],
    "list": lambda items: list(map(_decoded, items)),
    "tuple": lambda items: tuple(map(_decoded, items)),
    "dict": lambda items: {key: _decoded(item) for key, item in items.items()},
    "complex": lambda parts: complex(*parts),
    "dtype": lambda name: BFLOAT16 if name == "bfloat16" else np.dtype(name),
    "slot": Slot,
    "named": Named.find,
    "operator": lambda parts: Operator.kinds[parts[0]](**_decoded(parts[1])),
}


def _decoded(value: Any) -> Any:
    return _DECODERS[value[0]](value[1]) if isinstance(value, list) else value


def _parse(text: str) -> Step:
    operator, task, moved = json.loads(text)
    return Step(_decoded(operator), task, tuple(moved))


_parse_once = functools.lru_cache(maxsize=256)(_parse)


def _from_text(text: str) -> Step:
    """The cache must not keep an object alive."""
    return _parse(text) if '"named"' in text else _parse_once(text)


def _run(step: str, arrays: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    with torch.no_grad():
        return list(_from_text(step).run(arrays))


def _describe(step: str, arrays: Sequence[torch.Tensor]) -> list[torch.Tensor]:
    data = arrays[0]
    specs = _from_text(step).results([_torch.spec_of(array) for array in arrays])
    return [
        data.new_empty(shape, dtype=torch_library().native_type(dtype)) for shape, dtype in specs
    ]


def _setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    _torch.save_for_backward(ctx, _from_text(inputs[0]), inputs[1])


def _backward(context: Any, upstream: Arrays) -> tuple[Any, ...]:
    return None, _torch.gradients_for(context, context.needs_input_grad[1], upstream[0])


def _define(name: str, *tags: Any) -> Any:
    operator = torch.library.custom_op(name, _run, mutates_args=(), tags=tags)
    operator.register_fake(_describe)
    operator.register_autograd(_backward, setup_context=_setup_context)
    return operator


run = _define("batten::run")
run_and_wait = _define("batten::run_and_wait", torch.Tag.cudagraph_unsafe)
