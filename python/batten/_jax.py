"""Steps as a JAX primitive. This module is an _operators.Framework."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from batten._libraries import NUMPY, SEQUENCES, library_of
from batten._operators import Arrays, Framework, Spec, Step, pull_back, push_forward, run_batch
from batten._scalars import converted
from batten._xla_buffers import run_on_buffers

xp = jnp
move_axis = jnp.moveaxis

_FRAMEWORK: Framework = sys.modules[__name__]

_primitive = Primitive("batten")
_primitive.multiple_results = True


def is_array(value: Any) -> bool:
    return isinstance(value, jax.Array)


def as_array(name: str, value: Any) -> Any:
    if is_array(value):
        return value
    if type(value) not in SEQUENCES and library_of(value) is not NUMPY:
        return jnp.from_dlpack(value)
    return converted(name, value, jnp.asarray, "an array of numbers")


def spec_of(array: Any) -> Spec:
    return Spec(tuple(array.shape), np.dtype(array.dtype))


def map_items(function: Callable[[Arrays], Arrays], arrays: Arrays) -> Arrays:
    results: Arrays = jax.lax.map(function, arrays)
    return results


def bind(step: Step, *arrays: Any) -> Arrays:
    return list(_primitive.bind(*_varying_alike(arrays), step=step))


def _varying_alike(arrays: Arrays) -> Arrays:
    """Inside shard_map, it is this cast that makes JAX sum a shared array's gradient."""
    axes = [jax.typeof(array).manual_axis_type.varying for array in arrays]
    every_axis = frozenset().union(*axes)
    return [
        array if own == every_axis else jax.lax.pcast(array, tuple(every_axis - own), to="varying")
        for array, own in zip(arrays, axes, strict=True)
    ]


def _run_now(*arrays: Any, step: Step) -> Arrays:
    with jax.ensure_compile_time_eval():
        return step.run([jnp.asarray(array) for array in arrays])


def _result_types(arrays: Arrays, step: Step) -> list[Any]:
    specs = step.results([spec_of(array) for array in arrays])
    return [
        jax.core.ShapedArray(shape, jax.dtypes.canonicalize_dtype(dtype)) for shape, dtype in specs
    ]


def _describe(*arrays: Any, step: Step) -> list[Any]:
    data, results = arrays[0], _result_types(arrays, step)
    if not data.manual_axis_type.varying:
        return results
    sharding = jax.NamedSharding(data.sharding.mesh, jax.P())
    return [
        result.update(sharding=sharding, manual_axis_type=data.manual_axis_type)
        for result in results
    ]


def _run_in_xla(*arrays: Any, step: Step) -> Any:
    callback = functools.partial(run_on_buffers, step)
    return buffer_callback(callback, _result_types(arrays, step))(*arrays)


def _jvp(arrays: Arrays, tangents: Arrays, *, step: Step) -> tuple[Arrays, Arrays]:
    changes = [None if isinstance(tangent, ad.Zero) else tangent for tangent in tangents]
    results = bind(step, *arrays)
    step.check_derivative([change is not None for change in changes], results[0].dtype)
    return results, [push_forward(_FRAMEWORK, step, arrays, changes)]


def _transpose(cotangents: Arrays, *arrays: Any, step: Step) -> list[Any]:
    """JAX's transposes do not conjugate, and adjoints do."""
    (cotangent,) = cotangents
    data, parameters, changes = step.split(arrays)
    if isinstance(cotangent, ad.Zero):
        return [None] * len(arrays)
    if step.task == "tangent":
        gradient = Step(step.operator, "gradient", step.moved)
        gradients = bind(gradient, data, *parameters, jnp.conj(cotangent))
        wanted = zip(gradients, map(ad.is_undefined_primal, changes), strict=True)
        return [None] * (1 + len(parameters)) + [each if flag else None for each, flag in wanted]
    conj = jnp.conj if step.operator.is_complex else lambda array: array
    wanted_data = [True] + [False] * len(parameters)
    result, *others = pull_back(
        _FRAMEWORK, step, spec_of(data.aval), arrays, wanted_data, conj(cotangent)
    )
    return [conj(result), *others]


def _batch(arrays: Arrays, axes: Arrays, *, step: Step) -> tuple[Arrays, list[int]]:
    results = run_batch(_FRAMEWORK, step, arrays, axes)
    return results, [0] * len(results)


_primitive.def_impl(_run_now)
_primitive.def_abstract_eval(_describe)
mlir.register_lowering(_primitive, mlir.lower_fun(_run_in_xla, multiple_results=True))
ad.primitive_jvps[_primitive] = _jvp
ad.primitive_transposes[_primitive] = _transpose
batching.primitive_batchers[_primitive] = _batch
