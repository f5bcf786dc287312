"""Resampling between grids that lie in physical space."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from batten import _core
from batten._arguments import (
    AxesLike,
    checked_axes,
    floats_per_axis,
    real_array,
    real_operand,
    sample_options,
    shape_of_output,
)
from batten._call import Call
from batten._scalars import wrong_kind


@dataclass(frozen=True)
class Placement:
    """Where an array's samples lie: index i is at ``origin + direction @ (spacing * i)``.

    Everything is in the order of the array's axes, so column a of `direction` is the way that axis
    a runs. `spacing` and `origin` are one number, or one an axis.

    >>> Placement(spacing=(2.5, 0.7, 0.7)).origin
    0.0
    """

    spacing: Any = 1.0
    origin: Any = 0.0
    direction: Any = None


def resample(
    input: Any,
    source: Placement,
    target: Placement,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Any:
    """Return `input`, which lies at `source`, on a grid of `output_shape` that lies at `target`.

    >>> resample([0.0, 10.0, 20.0], Placement(2.0), Placement(1.0, origin=1.0), (3,), order=1)
    array([ 5., 10., 15.])
    """
    call = Call(input)
    along = checked_axes(axes, len(call.input.shape))
    options = sample_options(call.input, order, mode, cval, prefilter, allow_float32, along)
    shape = shape_of_output(call.input, output_shape, output)
    places = _compiled("source", source, len(along)), _compiled("target", target, len(along))
    return call.run(_core.resample, output, shape, call.input.dtype, (options, *places))


def warp(
    input: Any,
    displacement: Any,
    source: Placement | None = None,
    target: Placement | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Any:
    """Return `input` at ``p + displacement[:, p]``, for each point p of the grid at `target`.

    `displacement` is in physical units. By default `source` has unit spacing, and `target` is
    `source`.

    >>> warp([0.0, 10.0, 20.0], [[1.0, 0.0, -3.0]], Placement(2.0), order=1)
    array([ 5., 10.,  5.])
    """
    call = Call(input)
    along = checked_axes(axes, len(call.input.shape))
    options = sample_options(call.input, order, mode, cval, prefilter, allow_float32, along)
    field = real_operand(call, "displacement", displacement)
    source = Placement() if source is None else source
    places = (
        _compiled("source", source, len(along)),
        _compiled("target", source if target is None else target, len(along)),
    )
    shape = _core.warped_shape(call.input.shape, along, field.shape)
    return call.run(_core.warp, output, shape, call.input.dtype, (options, field, *places))


def _compiled(name: str, placement: Placement, rank: int) -> _core.Placement:
    if not isinstance(placement, Placement):
        raise wrong_kind(name, placement, "a Placement")
    direction = (
        None if placement.direction is None else real_array("direction", placement.direction)
    )
    if direction is not None and direction.shape != (rank, rank):
        raise _core.InvalidArgument(
            f"direction has shape {direction.shape}, but must have shape {(rank, rank)}"
        )
    return _core.Placement(
        floats_per_axis("spacing", placement.spacing, rank),
        floats_per_axis("origin", placement.origin, rank),
        None if direction is None else _core.Matrix(direction),
    )
