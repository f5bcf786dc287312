"""Linear maps as PyTorch and JAX see them, and the rules for their derivatives and batches.

An operator is linear in its data, apart from a fill. Its parameters are the further arrays that a
framework holds, such as coordinates. All else is constant.
"""

import functools
import importlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, TypeVar

import numpy as np

from batten import _core
from batten._libraries import NUMPY, SEQUENCES, library_of, to_numpy
from batten._operand import DType, Shape, is_inexact
from batten._scalars import converted

Arrays = Sequence[Any]
IMMUTABLE = frozenset((type(None), bool, int, float, str))
AnyOperator = TypeVar("AnyOperator", bound="Operator")


class Spec(NamedTuple):
    shape: Shape
    dtype: DType

    def stand_in(self) -> Any:
        """Return zeros of this shape that take no memory, for code that only works out shapes."""
        return np.broadcast_to(np.complex64(0) if self.dtype.kind == "c" else 0.0, self.shape)


class Framework(Protocol):
    """The modules _torch and _jax."""

    xp: Any
    """It has broadcast_to and stack."""

    def move_axis(self, array: Any, source: int, destination: int) -> Any: ...

    def is_array(self, value: Any) -> bool: ...

    def as_array(self, name: str, value: Any) -> Any:
        """Take an array of any library, or nested lists of arrays and numbers."""

    def spec_of(self, array: Any) -> Spec: ...

    def bind(self, step: "Step", *arrays: Any) -> Arrays:
        """Return step.run(arrays), in a way that the framework can follow."""

    def map_items(self, function: Callable[[Arrays], Arrays], arrays: Arrays) -> Arrays:
        """Stack the function's results for each index along the arrays' first axis."""


@functools.cache
def load_framework(name: str) -> Framework:
    module: Any = importlib.import_module(f"batten._{name}")
    framework: Framework = module
    return framework


def stack(framework: str, points: Any) -> Any:
    return load_framework(framework).as_array("the coordinates", points)


@dataclass(frozen=True)
class Slot:
    """Stands for a parameter among an operator's arguments."""

    number: int


class Batching(NamedTuple):
    """An operator that takes a whole batch at once, along `axis` of the data and of the result.

    With `merges`, the arrays have items already, and the batch is folded into those.
    """

    operator: "Operator"
    axis: int = 0
    merges: bool = False


@dataclass(frozen=True, eq=False)
class Operator(ABC):
    kinds: ClassVar[dict[str, type["Operator"]]] = {}

    movable: ClassVar[tuple[str, ...]] = ()
    """The names of the parameters that have derivatives."""

    is_complex: ClassVar[bool] = False
    """Whether the map's own matrix is."""

    arguments: dict[str, Any] = field(default_factory=dict)
    names: tuple[str, ...] = ()
    """That of the argument which holds each parameter."""

    dtype: DType | None = None
    """That of the result, unless the data decides."""

    input_shape: Shape | None = None
    """If given, this is the adjoint of a map that takes that shape."""

    def __init_subclass__(cls) -> None:
        Operator.kinds[cls.__name__] = cls

    @abstractmethod
    def apply(self, data: Any, parameters: Arrays) -> Any: ...

    @abstractmethod
    def result(self, data: Spec, parameters: Sequence[Spec]) -> Spec: ...

    @abstractmethod
    def batching(self, size: int, data: Spec, with_parameters: bool) -> Batching | None:
        """`data` is that of one member of the batch. None means one call for each."""

    def gradient(self, data: Any, parameters: Arrays, upstream: Any, moved: Shape) -> Arrays:
        """Return that of Re(vdot(upstream, result)) in each parameter whose number is given."""
        raise NotImplementedError

    def tangent(self, data: Any, parameters: Arrays, changes: dict[int, Any]) -> Any:
        """Return the change in the result, from those in the numbered parameters."""
        raise NotImplementedError

    def check_derivative(self) -> None:  # noqa: B027
        """Refuse, if the arguments make the map one that has no derivatives."""

    @property
    def waits(self) -> bool:
        """Whether it waits for the GPU, so that no CUDA graph can hold it."""
        return False

    def linear(self: AnyOperator) -> AnyOperator:
        """Return the same map with a fill of 0."""
        return self

    def adjoint(self: AnyOperator, data: Spec) -> AnyOperator:
        """Return the adjoint, whose result is like this map's data."""
        shape = data.shape if self.input_shape is None else None
        return self.linear().changed(input_shape=shape, dtype=data.dtype)

    def changed(self: AnyOperator, **fields: Any) -> AnyOperator:
        """As dataclasses.replace, which takes as long as a launch."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **fields)
        return copy

    def with_arguments(self: AnyOperator, **changes: Any) -> AnyOperator:
        return self.changed(arguments={**self.arguments, **changes})

    def filled(self, parameters: Arrays) -> dict[str, Any]:
        """Return the arguments, with the parameters in their slots."""
        if not self.names:
            return self.arguments
        return self.arguments | {
            name: _filled(self.arguments[name], parameters) for name in self.names
        }


def _filled(value: Any, parameters: Arrays) -> Any:
    if type(value) is Slot:
        return parameters[value.number]
    if type(value) in SEQUENCES:
        return type(value)(_filled(item, parameters) for item in value)
    return value


class Collector:
    """Splits a call's arguments into parameters and constants."""

    def __init__(self, framework: Framework) -> None:
        self.framework = framework
        self.names: list[str] = []
        self.parameters: list[Any] = []

    def parameter(self, name: str, array: Any) -> Slot:
        self.names.append(name)
        self.parameters.append(array)
        return Slot(len(self.names) - 1)

    def holds_array(self, value: Any) -> bool:
        if type(value) in SEQUENCES:
            return any(map(self.holds_array, value))
        return library_of(value) is not NUMPY

    def leaves(self, name: str, value: Any) -> Any:
        """Make a parameter of each array of a framework in a value, and keep its lists."""
        if type(value) in SEQUENCES and self.holds_array(value):
            return type(value)(self.leaves(name, item) for item in value)
        if self.holds_array(value):
            return self.parameter(name, self.framework.as_array(name, value))
        return constant(name, value)

    def apply(self, operator: Operator, data: Any) -> Any:
        step = Step(operator.changed(names=tuple(self.names)))
        return self.framework.bind(step, data, *self.parameters)[0]


def constant(name: str, value: Any) -> Any:
    """Return a copy on the host, since a backward pass may read it long after the call."""
    if type(value) in IMMUTABLE:
        return value
    if type(value) in SEQUENCES:
        return type(value)(constant(name, item) for item in value)
    if isinstance(value, np.ndarray) or library_of(value) is not NUMPY:
        return converted(name, value, to_numpy, "an array").copy()
    return value


@dataclass(frozen=True, eq=False)
class Step:
    """One node of a framework's graph. Its arrays are the data, the parameters, and then for a
    gradient the upstream values, or for a tangent the change in each moved parameter.
    """

    operator: Operator
    task: Literal["apply", "gradient", "tangent"] = "apply"
    moved: Shape = ()

    def split(self, arrays: Arrays) -> tuple[Any, Arrays, Arrays]:
        end = 1 + len(self.operator.names)
        return arrays[0], arrays[1:end], arrays[end:]

    def run(self, arrays: Arrays) -> Arrays:
        data, parameters, rest = self.split(arrays)
        if self.task == "apply":
            return [self.operator.apply(data, parameters)]
        if self.task == "gradient":
            return self.operator.gradient(data, parameters, rest[0], self.moved)
        return [self.operator.tangent(data, parameters, dict(zip(self.moved, rest, strict=True)))]

    def results(self, specs: Sequence[Spec]) -> list[Spec]:
        data, parameters, _ = self.split(specs)
        if self.task == "gradient":
            return [parameters[number] for number in self.moved]
        return [self.operator.result(data, parameters)]

    def check_derivative(self, is_wanted: Sequence[bool], result: DType) -> None:
        """Refuse a derivative in the arrays that `is_wanted` marks, if batten has none."""
        for name, wanted in zip(self.operator.names, is_wanted[1:], strict=False):
            if wanted and name not in self.operator.movable:
                raise _core.InvalidArgument(
                    f"{name} requires gradients, which batten does not give for this argument"
                )
        if any(is_wanted):
            self.operator.check_derivative()
        if any(is_wanted) and not is_inexact(result):
            raise _core.InvalidArgument(
                f"an argument requires gradients, but the output is {result}, and integers have "
                "none; ask for a floating-point output"
            )

    def refuse_second_derivative(self) -> None:
        if self.task != "apply":
            names = " and ".join(self.operator.names[number] for number in self.moved)
            raise _core.InvalidArgument(
                f"batten does not give a second derivative through the derivative in {names}"
            )


def pull_back(
    framework: Framework,
    step: Step,
    data: Spec,
    arrays: Arrays,
    wanted: Sequence[bool],
    upstream: Any,
) -> list[Any]:
    """Return the gradient in each wanted array, and None for the others.

    The data itself is needed only for the gradients in parameters.
    """
    step.refuse_second_derivative()
    gradients: list[Any] = [None] * len(arrays)
    if wanted[0]:
        (gradients[0],) = framework.bind(Step(step.operator.adjoint(data)), upstream, *arrays[1:])
    if moved := tuple(number for number, flag in enumerate(wanted[1:]) if flag):
        found = framework.bind(Step(step.operator, "gradient", moved), *arrays, upstream)
        for number, gradient in zip(moved, found, strict=True):
            gradients[1 + number] = gradient
    return gradients


def push_forward(framework: Framework, step: Step, arrays: Arrays, changes: Arrays) -> Any:
    """Return the change in the result. An array that does not change has None in `changes`."""
    step.refuse_second_derivative()
    terms: list[Any] = []
    if changes[0] is not None:
        terms += framework.bind(Step(step.operator.linear()), changes[0], *arrays[1:])
    if moves := {number: move for number, move in enumerate(changes[1:]) if move is not None}:
        tangent = Step(step.operator, "tangent", tuple(moves))
        terms += framework.bind(tangent, *arrays, *moves.values())
    return sum(terms[1:], terms[0])


def run_batch(
    framework: Framework, step: Step, arrays: Arrays, axes: Sequence[int | None]
) -> Arrays:
    """Return the results for a batch, along their first axis.

    The batch lies along `axes` of the arrays. An array whose axis is None serves every member.
    """
    xp = framework.xp
    size = next(
        array.shape[axis] for array, axis in zip(arrays, axes, strict=True) if axis is not None
    )
    stacks = [
        xp.broadcast_to(array, (size, *array.shape))
        if axis is None
        else framework.move_axis(array, axis, 0)
        for array, axis in zip(arrays, axes, strict=True)
    ]
    with_parameters = step.task != "apply" or any(axis is not None for axis in axes[1:])
    shape, dtype = framework.spec_of(stacks[0])
    batching = step.operator.batching(size, Spec(shape[1:], dtype), with_parameters)
    if batching is None:
        return framework.map_items(lambda members: framework.bind(step, *members), stacks)
    whole = replace(step, operator=batching.operator)
    if batching.merges:
        items = shape[1]
        merged = (each.reshape(size * each.shape[1], *each.shape[2:]) for each in stacks)
        results = framework.bind(whole, *merged)
        return [result.reshape(size, items, *result.shape[1:]) for result in results]
    others = stacks[1:] if with_parameters else arrays[1:]
    results = framework.bind(whole, framework.move_axis(stacks[0], 0, batching.axis), *others)
    return [framework.move_axis(result, batching.axis, 0) for result in results]
