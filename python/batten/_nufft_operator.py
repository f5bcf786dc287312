"""The NUFFT as an operator."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from batten import _core
from batten._call import Call
from batten._nufft_arguments import with_last_axes
from batten._objects import Named
from batten._operand import Shape
from batten._operators import Arrays, Batching, Collector, Operator, Spec, load_framework
from batten._tracing import framework_of
from batten.nufft import Plan, _Located, _plan_once

MOST_AXES = 8


@dataclass(frozen=True, eq=False)
class Transform(Operator):
    """Its arguments make a Plan. Its parameters are the points and any targets, a row an axis.

    A plan that is `located` at those already serves every step. Else each step makes its own.
    """

    movable: ClassVar[tuple[str, ...]] = ("points", "targets")
    is_complex = True

    starts_at_points: bool = True
    located: _Located | None = None

    @property
    def waits(self) -> bool:
        return self.located is None

    def apply(self, data: Any, parameters: Arrays) -> Any:
        located, call = self._start(data, parameters)
        with located.lock:
            shape = located.compiled.output_shape(self._is_backward(), call.input)
            return call.run(
                located.compiled.run, None, shape, call.input.dtype, (self._is_backward(),)
            )

    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec:
        return Spec(self.batch_of(data.shape, parameters) + self._ends(parameters)[1], data.dtype)

    def gradient(self, data: Any, parameters: Arrays, upstream: Any, moved: Shape) -> Arrays:
        located, call = self._start(data, parameters)
        ends = [call.input, call.second_input("upstream", upstream)]
        at_points, at_targets = reversed(ends) if self._is_backward() else ends
        likes = [Call(parameters[number]).input for number in moved]
        with located.lock:
            return [
                call.produce(
                    like.shape,
                    like.dtype,
                    located.compiled.gradient,
                    number == 1,
                    at_points,
                    at_targets,
                )
                for number, like in zip(moved, likes, strict=True)
            ]

    def tangent(self, data: Any, parameters: Arrays, changes: dict[int, Any]) -> Any:
        located, call = self._start(data, parameters)
        moves = [
            call.second_input("a tangent", changes[i]) if i in changes else None for i in (0, 1)
        ]
        with located.lock:
            shape = located.compiled.output_shape(self._is_backward(), call.input)
            arguments = (self._is_backward(), call.input, *moves)
            return call.produce(shape, call.input.dtype, located.compiled.tangent, *arguments)

    def batching(self, size: int, data: Spec, with_parameters: bool) -> Batching | None:
        return None if with_parameters or len(data.shape) >= MOST_AXES else Batching(self)

    def batch_of(self, shape: Shape, parameters: Sequence[Spec]) -> Shape:
        """Return the leading axes of data of that shape."""
        return with_last_axes(shape, self._ends(parameters)[0], ())

    def _is_backward(self) -> bool:
        return self.starts_at_points != (self.input_shape is None)

    def _ends(self, parameters: Sequence[Spec]) -> tuple[Shape, Shape]:
        """Return the shapes of one vector of the data, and of the result."""
        counts = self.located.counts if self.located else [spec.shape[1] for spec in parameters]
        far = (counts[1],) if self.arguments["nufft_type"] == 3 else self.arguments["n_modes"]
        return (far, (counts[0],)) if self._is_backward() else ((counts[0],), far)

    def _start(self, data: Any, parameters: Arrays) -> tuple[_Located, Call]:
        located = self.located or Plan(**self.arguments)._locate_rows(parameters)
        call = Call(data, "data", located.stream)
        located.check_device(call)
        return located, call


@dataclass(frozen=True, eq=False)
class Gridding(Transform):
    """Spreading or interpolation alone, which has derivatives only in its data."""

    movable = ()


def execute(
    recipe: dict[str, Any],
    token: str | None,
    points: Any,
    targets: Any,
    data: Any,
    starts_at_points: bool,
    n_trans: int | None,
) -> Any:
    """Run a plan. `token` names where it is located, and `points` are given if they are traced."""
    collector = Collector(load_framework(framework_of(data, points, targets) or "torch"))
    framework = collector.framework
    for name, rows in (("points", points), ("targets", targets)):
        if rows is not None:
            collector.parameter(name, _checked_rows(name, framework.as_array(name, rows)))
    located: Any = None if token is None else Named.find(token)
    if located is not None:
        located.is_lent = True
    kind = Gridding if "spreadinterponly" in recipe else Transform
    operator = kind(recipe, starts_at_points=starts_at_points, located=located)
    data = framework.as_array("data", data)
    shape, dtype = framework.spec_of(data)
    if dtype != recipe["dtype"]:
        raise _core.InvalidType(f"the data is {dtype}, but the plan's dtype is {recipe['dtype']}")
    batch = operator.batch_of(shape, [framework.spec_of(rows) for rows in collector.parameters])
    if n_trans not in (None, math.prod(batch)):
        raise _core.InvalidArgument(f"the data has shape {shape}, but n_trans is {n_trans}")
    return collector.apply(operator, data)


def _checked_rows(name: str, rows: Any) -> Any:
    if rows.ndim != 2:
        raise _core.InvalidArgument(
            f"{name} has a coordinate of shape {tuple(rows.shape[1:])}, but each must have rank 1"
        )
    return rows


def once(kind: int, points: list[Any], targets: list[Any], data: Any, **settings: Any) -> Any:
    """Plan and run one transform."""
    framework = load_framework(framework_of(data, points, targets) or "torch")
    data = framework.as_array("data", data)
    plan = _plan_once(kind, len(points), *framework.spec_of(data), **settings)
    plan._set_coordinates(points, targets)
    return plan._run_traced(kind == 2, data, None)
