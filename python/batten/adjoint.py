"""The transpose of each linear map in batten.ndimage and batten.transform.

``adjoint.NAME(values, input_shape, ...)`` takes `values` of the shape that ``ndimage.NAME`` gives
for an input of `input_shape`, and returns an array of `input_shape`. These two are equal::

    vdot(values, ndimage.NAME(input, ...))
    vdot(adjoint.NAME(values, input.shape, ...), input)

The further parameters are those of the function, with these differences:

output
    It is for the result. By default that has the type of `values`, or float64 for integers.
cval
    It counts as 0, since a fill is no part of a linear map.
clip, preserve_range
    They have no effect: the map is that of floats, before any clipping.
labels, nan_policy
    There are none, since such calls are not linear.
device, memory_budget, progress
    There are none: an adjoint does not go a block at a time.

The same call gives the same bits on every run. A value that is not finite spoils at least the
elements that it reaches.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from batten import ndimage, transform
from batten._arguments import AxesLike, Cval
from batten._filters import Transposed, whole_shape
from batten._physical import Placement, checked_placement, placements_of_warp
from batten._tracing import ndimage_function

__all__ = [
    "affine_transform",
    "downscale_local_mean",
    "gaussian_filter",
    "gaussian_filter1d",
    "map_coordinates",
    "projective_transform",
    "pyramid_reduce",
    "resample",
    "rescale",
    "resize",
    "resize_local_mean",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "warp",
    "zoom",
    "zoom_to",
]


def spline_filter1d(
    values: Any,
    input_shape: Sequence[int],
    order: int = 3,
    axis: int = -1,
    output: Any = np.float64,
    mode: str = "mirror",
    *,
    allow_float32: bool = False,
) -> Any:
    """Return the transpose of ndimage.spline_filter1d, applied to `values`.

    >>> spline_filter1d([1.0, 0.0], (2,)).round(12)
    array([ 2., -1.])
    """
    return ndimage_function("spline_filter1d")(
        values,
        axis=axis,
        output=output,
        order=order,
        mode=mode,
        allow_float32=allow_float32,
        task=("adjoint", input_shape),
    )


def spline_filter(
    values: Any,
    input_shape: Sequence[int],
    order: int = 3,
    output: Any = np.float64,
    mode: str = "mirror",
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Any:
    """Return the transpose of ndimage.spline_filter, applied to `values`."""
    return ndimage_function("spline_filter")(
        values,
        output=output,
        order=order,
        mode=mode,
        allow_float32=allow_float32,
        axes=axes,
        task=("adjoint", input_shape),
    )


def map_coordinates(
    values: Any,
    input_shape: Sequence[int],
    coordinates: Any,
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
    """Return the transpose of ndimage.map_coordinates, applied to `values`.

    >>> map_coordinates([4.0, 8.0], (3,), [[0.25, 1.5]], order=1)
    array([3., 5., 4.])
    """
    return ndimage_function("map_coordinates")(
        values,
        coordinates=coordinates,
        output=output,
        batched=batched,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def affine_transform(
    values: Any,
    input_shape: Sequence[int],
    matrix: Any,
    offset: Any = 0.0,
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
    batched: bool = False,
) -> Any:
    """Return the transpose of ndimage.affine_transform, applied to `values`."""
    return ndimage_function("affine_transform")(
        values,
        matrix=matrix,
        offset=offset,
        output_shape=output_shape,
        output=output,
        batched=batched,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def projective_transform(
    values: Any,
    input_shape: Sequence[int],
    matrix: Any,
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
    batched: bool = False,
) -> Any:
    """Return the transpose of ndimage.projective_transform, applied to `values`."""
    return ndimage_function("projective_transform")(
        values,
        matrix=matrix,
        output_shape=output_shape,
        output=output,
        batched=batched,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def shift(
    values: Any,
    input_shape: Sequence[int],
    shift: Any,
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
    """Return the transpose of ndimage.shift, applied to `values`.

    >>> shift([1.0, 2.0, 3.0], (3,), 1, order=0)
    array([2., 3., 0.])
    """
    return ndimage_function("shift")(
        values,
        shift=shift,
        output=output,
        batched=batched,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def zoom(
    values: Any,
    input_shape: Sequence[int],
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
    keep_edge: bool = False,
    allow_float32: bool = False,
    axes: AxesLike = None,
    keys: float | None = None,
) -> Any:
    """Return the transpose of ndimage.zoom, applied to `values`.

    >>> zoom([1.0, 2.0, 4.0], (2,), 1.5, order=1)
    array([2., 5.])
    """
    return ndimage_function("zoom")(
        values,
        zoom=zoom,
        output=output,
        grid_mode=grid_mode,
        keep_edge=keep_edge,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def rotate(
    values: Any,
    input_shape: Sequence[int],
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    keys: float | None = None,
) -> Any:
    """Return the transpose of ndimage.rotate, applied to `values`."""
    return ndimage_function("rotate")(
        values,
        angle=angle,
        output=output,
        reshape=reshape,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def resample(
    values: Any,
    input_shape: Sequence[int],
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
    like: str = "scipy",
) -> Any:
    """Return the transpose of ndimage.resample, applied to `values`."""
    return ndimage_function("resample")(
        values,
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
        like=like,
        task=("adjoint", input_shape),
    )


def warp(
    values: Any,
    input_shape: Sequence[int],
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
    like: str = "scipy",
) -> Any:
    """Return the transpose of ndimage.warp, applied to `values`."""
    source, target = placements_of_warp(source, target)
    return ndimage_function("warp")(
        values,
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
        like=like,
        task=("adjoint", input_shape),
    )


def zoom_to(
    values: Any,
    input_shape: Sequence[int],
    shape: Sequence[int],
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
    keep_edge: bool = False,
    allow_float32: bool = False,
    axes: AxesLike = None,
    keys: float | None = None,
) -> Any:
    """Return the transpose of ndimage.zoom_to, applied to `values`."""
    return ndimage_function("zoom_to")(
        values,
        output_shape=whole_shape(input_shape, shape, axes),
        output=output,
        grid_mode=grid_mode,
        keep_edge=keep_edge,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        task=("adjoint", input_shape),
    )


def _transpose_of(forward: Callable[..., Any]) -> Callable[..., Any]:
    """Return the adjoint of a function that takes a Transposed as its input."""
    further = list(inspect.signature(forward).parameters.values())[1:]

    def transpose(values: Any, input_shape: Sequence[int], *arguments: Any, **options: Any) -> Any:
        return forward(Transposed(values, input_shape), *arguments, **options)

    own = inspect.signature(transpose)
    parameters = [*own.parameters.values()][:2] + [
        each for each in further if each.name not in ("device", "memory_budget", "progress")
    ]
    vars(transpose)["__signature__"] = own.replace(parameters=parameters)
    transpose.__name__ = transpose.__qualname__ = forward.__name__
    transpose.__doc__ = f"Return the transpose of {forward.__name__}, applied to `values`."
    return transpose


gaussian_filter = _transpose_of(ndimage.gaussian_filter)
gaussian_filter1d = _transpose_of(ndimage.gaussian_filter1d)
resize = _transpose_of(transform.resize)
rescale = _transpose_of(transform.rescale)
resize_local_mean = _transpose_of(transform.resize_local_mean)
downscale_local_mean = _transpose_of(transform.downscale_local_mean)
pyramid_reduce = _transpose_of(transform.pyramid_reduce)
