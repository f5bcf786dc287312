"""Resampling between grids that lie in physical space."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from batten import _core
from batten._arguments import AxesLike, Cval
from batten._scalars import wrong_kind
from batten._tracing import DYNAMO, ndimage_function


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


_UNIT = Placement()


def resample(
    input: Any,
    source: Placement,
    target: Placement,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    keys: float | None = None,
) -> Any:
    """Return `input`, which lies at `source`, on a grid of `output_shape` that lies at `target`.

    >>> resample([0.0, 10.0, 20.0], Placement(2.0), Placement(1.0, origin=1.0), (3,), order=1)
    array([ 5., 10., 15.])
    """
    function = ndimage_function("resample") if DYNAMO in sys.modules else _core.resample
    return function(
        input,
        source=checked_placement("source", source),
        target=checked_placement("target", target),
        output_shape=output_shape,
        output=output,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=None,
    )


def warp(
    input: Any,
    displacement: Any,
    source: Placement | None = None,
    target: Placement | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    keys: float | None = None,
    batched: bool = False,
) -> Any:
    """Return `input` at ``p + displacement[:, p]``, for each point p of the grid at `target`.

    `displacement` is in physical units. By default `source` has unit spacing, and `target` is
    `source`.

    >>> warp([0.0, 10.0, 20.0], [[1.0, 0.0, -3.0]], Placement(2.0), order=1)
    array([ 5., 10.,  5.])
    """
    source, target = placements_of_warp(source, target)
    function = ndimage_function("warp") if DYNAMO in sys.modules else _core.warp
    return function(
        input,
        displacement=displacement,
        source=source,
        target=target,
        output=output,
        batched=batched,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=None,
    )


def placements_of_warp(
    source: Placement | None, target: Placement | None
) -> tuple[Placement, Placement]:
    source = checked_placement("source", source or _UNIT)
    return source, checked_placement("target", target or source)


def checked_placement(name: str, placement: Placement) -> Placement:
    if not isinstance(placement, Placement):
        raise wrong_kind(name, placement, "a Placement")
    return placement
