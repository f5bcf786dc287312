"""The functions of batten.ndimage and batten.adjoint as operators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import checked_shape
from batten._call import Call, is_array
from batten._libraries import library_of
from batten._operand import DType, Shape, is_inexact
from batten._operators import (
    IMMUTABLE,
    Arrays,
    Batching,
    Collector,
    Operator,
    Slot,
    Spec,
    constant,
    load_framework,
)
from batten._physical import Placement
from batten._scalars import converted, flag, integer, integers
from batten._tracing import POSITIONS, framework_of

_OFFSETS = ("offset", "shift")
STREAMING = ("device", "memory_budget", "progress")
_MOST_AXES = 8
_LINEAR = {"cval": 0.0, "clip": False}


@dataclass(frozen=True, eq=False)
class Sampling(Operator):
    """`function` names the compiled one, whose keywords are the arguments."""

    movable = POSITIONS

    function: str = ""

    def apply(self, data: Any, parameters: Arrays) -> Any:
        task = None if self.input_shape is None else ("adjoint", self.input_shape)
        return self._call(data, parameters, task)

    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec:
        if self.input_shape is not None:
            default = data.dtype if is_inexact(data.dtype) else np.dtype(np.float64)
            return Spec(self.input_shape, default if self.dtype is None else self.dtype)
        shape = self._call(data.stand_in(), [spec.stand_in() for spec in parameters], ("shape",))
        return Spec(shape, data.dtype if self.dtype is None else self.dtype)

    def gradient(self, data: Any, parameters: Arrays, upstream: Any, moved: Shape) -> Arrays:
        if (
            self.input_shape is not None
        ):  # vdot(upstream, adjoint(data)) is vdot(forward(upstream), data).
            values = Call(data).input
            forward = self.adjoint(Spec(values.shape, values.dtype))
            return forward.gradient(upstream, parameters, data, moved)
        like = self._by_role({number: Call(parameters[number]).input for number in moved})
        gradients = self._call(data, parameters, ("gradient", upstream, *like))
        return [gradients[self.names[number] in _OFFSETS] for number in moved]

    def tangent(self, data: Any, parameters: Arrays, changes: dict[int, Any]) -> Any:
        if self.input_shape is not None:
            names = " and ".join(self.names[number] for number in changes)
            raise _core.InvalidArgument(
                f"batten gives an adjoint's derivative in {names} in reverse mode only"
            )
        return self._call(data, parameters, ("tangent", *self._by_role(changes)))

    def linear(self) -> "Sampling":
        """A call that clips here does so only to undo rounding."""
        changes = {
            key: value for key, value in _LINEAR.items() if self.arguments.get(key) is not None
        }
        return self.with_arguments(**changes) if changes else self

    def check_derivative(self) -> None:
        if self.arguments.get("labels") is not None:
            raise _core.InvalidArgument("an argument requires gradients, but labels have none")
        if self.arguments.get("nan_policy") == "local":
            raise _core.InvalidArgument(
                "an argument requires gradients, but a call with nan_policy='local' has none"
            )

    def adjoint(self, data: Spec) -> "Sampling":
        adjoint = super().adjoint(data)
        if self.input_shape is not None and "output_shape" in self.arguments:
            return adjoint.with_arguments(output_shape=data.shape)
        return adjoint

    def batching(self, size: int, data: Spec, with_parameters: bool) -> Batching | None:
        if self.function == "resize_argmax":
            return None
        if self.arguments.get("batched"):
            return Batching(self._with_more_items(size), merges=True)
        rank = len(data.shape if self.input_shape is None else self.input_shape)
        if not 0 < max(rank, len(data.shape)) < _MOST_AXES - 1:  # A table has one more axis.
            return None
        return Batching(self._with_first_axis(size, rank, with_parameters))

    def _call(self, data: Any, parameters: Arrays, task: tuple[Any, ...] | None) -> Any:
        arguments = _with_placements(self.filled(parameters))
        return getattr(_core, self.function)(data, output=self.dtype, task=task, **arguments)

    def _by_role(self, arrays: dict[int, Any]) -> list[Any]:
        """Return the array for the table or matrix, and that for the offsets."""
        roles = [None, None]
        for number, array in arrays.items():
            roles[self.names[number] in _OFFSETS] = array
        return roles

    def _with_first_axis(self, size: int, rank: int, holds_items: bool) -> "Sampling":
        def moved_on(axis: int) -> int:
            return axis + 1 if axis >= 0 else axis

        changes: dict[str, Any] = {"batched": True} if holds_items else {}
        if "axis" in self.arguments:
            changes["axis"] = moved_on(integer("axis", self.arguments["axis"]))
        else:
            axes = self.arguments["axes"]
            changes["axes"] = tuple(
                map(moved_on, range(rank) if axes is None else integers("axes", axes))
            )
        if holds_items:
            for name, array in self._constant_positions().items():
                changes[name] = np.broadcast_to(array, (size, *array.shape))
        return self.with_arguments(**changes)._reshaped(lambda shape: (size, *shape))

    def _with_more_items(self, size: int) -> "Sampling":
        tiled = {
            name: np.concatenate([array] * size)
            for name, array in self._constant_positions().items()
        }
        return self.with_arguments(**tiled)._reshaped(lambda shape: (size * shape[0], *shape[1:]))

    def _constant_positions(self) -> dict[str, Any]:
        """Return those that would need an axis of items."""
        given = (item for item in self.arguments.items() if item[0] in self.movable)
        arrays = {name: np.asarray(value) for name, value in given if not isinstance(value, Slot)}
        return {name: array for name, array in arrays.items() if array.ndim > 0}

    def _reshaped(self, change: Any) -> "Sampling":
        operator = (
            self if self.input_shape is None else self.changed(input_shape=change(self.input_shape))
        )
        if (shape := self.arguments.get("output_shape")) is None:
            return operator
        return operator.with_arguments(output_shape=change(checked_shape(shape)))


def sample(name: str, input: Any, arguments: dict[str, Any]) -> Any:
    """Do what the compiled function of that name does, where PyTorch or JAX can follow."""
    found = framework_of(input, *(arguments[key] for key in Sampling.movable if key in arguments))
    if found is None:  # torch.compile has read the call, and now runs it.
        return getattr(_core, name)(input, **_with_placements(arguments))
    collector = Collector(load_framework(found))
    arguments = dict(arguments)
    task = arguments.pop("task", None)
    input_shape = None if task is None else checked_shape(task[1], "input_shape")
    data = collector.framework.as_array("input" if task is None else "values", input)
    spec = collector.framework.spec_of(data)
    dtype = requested_type(data, spec, arguments.pop("output"))
    for key in STREAMING:
        if arguments.get(key) not in (None, False):
            raise _core.InvalidArgument(
                f"{key} is given, but a call that is differentiated or traced does not stream"
            )
    if "batched" in arguments:
        arguments["batched"] = flag("batched", arguments["batched"])
    kept = {}
    for key, value in arguments.items():
        if type(value) in IMMUTABLE:
            kept[key] = value
        elif key in Sampling.movable and collector.holds_array(value):
            array = collector.framework.as_array(key, value)
            if key in _OFFSETS:
                array = _one_an_axis(
                    collector.framework.xp, array, input_shape or spec.shape, arguments
                )
            kept[key] = collector.parameter(key, array)
        else:
            kept[key] = constant(key, fields_of(value))
    return collector.apply(
        Sampling(kept, dtype=dtype, input_shape=input_shape, function=name), data
    )


def fields_of(value: Any) -> Any:
    """Return a Placement as a tuple, which a graph can hold, and any other value as it is."""
    return (value.spacing, value.origin, value.direction) if isinstance(value, Placement) else value


def _with_placements(arguments: dict[str, Any]) -> dict[str, Any]:
    if "source" not in arguments:
        return arguments
    return arguments | {key: Placement(*fields_of(arguments[key])) for key in ("source", "target")}


def requested_type(data: Any, spec: Spec, output: Any) -> DType | None:
    if output is None:
        return None
    if framework_of(output) is not None or is_array(output):
        raise _core.InvalidArgument(
            "output is an array, but a call that requires gradients or is traced cannot write into "
            "one; pass a data type, or nothing"
        )
    dtype = converted("output", output, library_of(data).dtype, "an array or a data type")
    return Call(spec.stand_in()).requested_type(dtype)


def _one_an_axis(xp: Any, offsets: Any, input_shape: Shape, arguments: dict[str, Any]) -> Any:
    """Spell out offsets that stand for several, so that the framework sums their gradients."""
    items = input_shape[:1] if arguments["batched"] else ()
    axes = arguments["axes"]
    count = len(input_shape) - len(items) if axes is None else len(integers("axes", axes))
    if items and tuple(offsets.shape) == items:
        offsets = offsets[:, None]
    is_shared = tuple(offsets.shape) in ((), (*items, 1))
    return xp.broadcast_to(offsets, (*items, count)) if is_shared else offsets
