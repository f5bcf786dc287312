"""Resampling between grids that lie in physical space."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import AxesLike, Cval, per_axis
from batten._libraries import to_float64
from batten._scalars import wrong_kind
from batten._streaming import Progress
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

    @classmethod
    def from_affine(cls, matrix: Any) -> "Placement":
        """Return that of a matrix which takes (index, 1) to (position, 1), such as a NIfTI affine.

        >>> Placement.from_affine([[0, -2, 5], [3, 0, 7], [0, 0, 1]])
        Placement(spacing=(3.0, 2.0), origin=(5.0, 7.0), direction=((0.0, -1.0), (1.0, 0.0)))
        """
        return _from_fields(*_core.placement_from_affine(matrix))

    def to_affine(self, rank: int = 3) -> Any:
        """Return that matrix, for an array with that many axes."""
        direction = np.eye(rank) if self.direction is None else to_float64(self.direction)
        affine = np.eye(rank + 1)
        affine[:rank, :rank] = direction * per_axis("spacing", self.spacing, rank)
        affine[:rank, rank] = per_axis("origin", self.origin, rank)
        return affine


_UNIT = Placement()


def _from_fields(spacing: Any, origin: Any, entries: Any) -> Placement:
    rank = len(spacing)
    rows = tuple(entries[first : first + rank] for first in range(0, len(entries), rank))
    return Placement(spacing, origin, rows or None)


def upright_grid(
    scan: Placement, shape: Sequence[int], spacing: Any
) -> tuple[Placement, tuple[int, ...]]:
    """Return the placement and the shape of a grid that covers a scan of that shape.

    It is the least with that spacing whose axes are those of space. The two have one centre.

    >>> upright_grid(Placement((2.0, 1.0)), (3, 4), 1.0)
    (Placement(spacing=(1.0, 1.0), origin=(-0.5, 0.0), direction=None), (6, 4))
    """
    fields, extents = _core.upright_grid(checked_placement("scan", scan), shape, spacing)
    return _from_fields(*fields), extents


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
    labels: str | None = None,
    nan_policy: str = "propagate",
    like: str = "scipy",
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return `input`, which lies at `source`, on a grid of `output_shape` that lies at `target`.

    ``like="itk"`` gives ITK's edges in place of a mode: a point is inside up to half a sample past
    the end samples, and else gets `cval`. Integers are then truncated, as ITK's are.

    >>> resample([0.0, 10.0, 20.0], Placement(2.0), Placement(1.0, origin=1.0), (3,), order=1)
    array([ 5., 10., 15.])
    """
    function = ndimage_function("resample") if DYNAMO in sys.modules else _core.resample
    return function(
        input,
        source=checked_placement("source", source),
        target=checked_placement("target", target),
        output_shape=output_shape,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        output=output,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
        like=like,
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
    labels: str | None = None,
    nan_policy: str = "propagate",
    like: str = "scipy",
) -> Any:
    """Return `input` at ``p + displacement[:, p]``, for each point p of the grid at `target`.

    `displacement` is in physical units. By default `source` has unit spacing, and `target` is
    `source`. `like` is as in resample.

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
        labels=labels,
        nan_policy=nan_policy,
        like=like,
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
