"""scipy.ndimage's spline interpolation and Gaussian filter, with SciPy's signatures and numbers.

NumPy arrays and lists run on the CPU. CuPy, PyTorch and JAX arrays run where they live, and come
back as the same kind. PyTorch and JAX can differentiate and compile each function but
geometric_transform, in its input and in its coordinates, displacement, matrix, offset or shift.
These parameters mean the same in every function:

output
    An array to write into, which may overlap the input, or the data type of a new one. Integers are
    rounded and saturated.
order
    The degree of the spline, 0 to 5.
mode
    How the input continues past its ends: "constant", "grid-constant", "nearest", "mirror",
    "reflect", "grid-mirror", "wrap" or "grid-wrap".
cval
    The value outside the input in the two constant modes, and at a NaN or infinite position. Unlike
    SciPy's, it may have one value for each index along the last axis that `axes` leaves out.
    The items of a batched call do not count as such an axis.
prefilter
    False if the input already holds spline coefficients.
allow_float32
    Not in SciPy. Lets samples and weights be float32, unless the input is float64.
axes
    Not in SciPy, except in rotate. The axes to work along; the others are a batch or channels.
keys
    Not in SciPy. At order 3, takes Keys' cubic convolution with this parameter in place of the
    B-spline. It has no prefilter. scikit-image's is -0.5, and OpenCV's and PyTorch's is -0.75.
batched
    Not in SciPy. Axis 0 of the matrix, offset, shift, coordinates or displacement pairs with axis 0
    of the input. `axes` then defaults to all the others.
labels
    Not in SciPy. At order 1, takes the input's integers as labels, each of which scores the weights
    of the taps that hold it. Under "lowest" and "nearest" the highest score wins, and a tie goes to
    the lowest label, or first to the nearest sample's. "majority" gives the highest label that
    scores at least a half, or else 0.
nan_policy
    Not in SciPy. Under "local", the outputs whose taps touch a sample that is not finite are NaN,
    and all others are finite. Under "propagate", the prefilter spreads such a sample far.

A matrix, offset or shift on the input's GPU is read there. It cannot be checked, so an entry that
is not finite gives `cval`. The call does not wait for the GPU, unless it is streamed, or is a large
one with a single diagonal or shift, outside a CUDA graph.

The functions with the next three parameters can work a block at a time. Ctrl-C then stops them, and
leaves the input as it was. The input or `output` of such a call may be a Zarr or HDF5 array.

device
    "cuda" or "cuda:N" streams a NumPy or memory-mapped array through that GPU.
memory_budget
    The most bytes that the call may hold where it runs, beside its input and output.
progress
    True for a bar, or a function of the elements done and their total, which cancels the call by
    returning False.
"""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import AxesLike, Cval
from batten._filters import as_array, gaussian_filter, gaussian_filter1d, whole_shape
from batten._physical import Placement, resample, upright_grid, warp
from batten._regions import Resampling
from batten._scalars import converted
from batten._spline import Spline
from batten._streaming import Progress
from batten._tracing import DYNAMO, ndimage_function

__all__ = [
    "Placement",
    "Resampling",
    "Spline",
    "affine_transform",
    "gaussian_filter",
    "gaussian_filter1d",
    "geometric_transform",
    "map_coordinates",
    "projective_transform",
    "resample",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "upright_grid",
    "warp",
    "zoom",
    "zoom_to",
]

_COMPILED_MAPPINGS = {
    f"int ({index} *, double *, int, int, void *)"
    for index in ("intptr_t", "npy_intp", "long", "long long")
}


def spline_filter1d(
    input: Any,
    order: int = 3,
    axis: int = -1,
    output: Any = np.float64,
    mode: str = "mirror",
    *,
    allow_float32: bool = False,
) -> Any:
    """Return the spline coefficients along one axis. Orders 0 and 1 copy.

    >>> spline_filter1d([0.0, 4.0], mode="reflect").round(12)
    array([-1.,  5.])
    """
    function = (
        ndimage_function("spline_filter1d") if DYNAMO in sys.modules else _core.spline_filter1d
    )
    return function(
        input,
        axis=axis,
        output=output,
        order=order,
        mode=mode,
        allow_float32=allow_float32,
        task=None,
    )


def spline_filter(
    input: Any,
    order: int = 3,
    output: Any = np.float64,
    mode: str = "mirror",
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return the coefficients of the spline through `input`, for orders 2 to 5.

    They are rounded once into the output's type, not after each axis.

    >>> spline_filter([[0.0, 0.0], [6.0, 6.0]]).round(12)
    array([[-6., -6.],
           [12., 12.]])
    """
    function = ndimage_function("spline_filter") if DYNAMO in sys.modules else _core.spline_filter
    return function(
        input,
        output=output,
        order=order,
        mode=mode,
        allow_float32=allow_float32,
        axes=axes,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        task=None,
    )


def map_coordinates(
    input: Any,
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
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` at the positions ``coordinates[:, ...]``.

    With `axes`, the points' axes replace those one for one if they are as many, and else stand
    together where the lowest of them stood.

    >>> map_coordinates([[1.0, 2.0], [3.0, 4.0]], [[0.5, 1.0], [0.5, 0.0]], order=1)
    array([2.5, 3. ])
    """
    function = (
        ndimage_function("map_coordinates") if DYNAMO in sys.modules else _core.map_coordinates
    )
    return function(
        input,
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
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def geometric_transform(
    input: Any,
    mapping: Any,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    extra_arguments: Sequence[Any] = (),
    extra_keywords: Mapping[str, Any] | None = None,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    keys: float | None = None,
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` at the position that `mapping` gives for each output index.

    `mapping` is called as ``mapping(index, *extra_arguments, **extra_keywords)``, or is a
    scipy.LowLevelCallable. It runs on the host, once a point. With `axes`, it sees only those axes.

    >>> geometric_transform([10, 20, 30], lambda index: (index[0] / 2,), order=1)
    array([10, 15, 20])
    """
    arguments = converted(
        "extra_arguments", extra_arguments, lambda given: tuple(given or ()), "a tuple"
    )
    keywords = converted(
        "extra_keywords", extra_keywords, lambda given: dict(given or {}), "a dictionary"
    )
    return _core.geometric_transform(
        input,
        _bind_mapping(mapping, arguments, keywords),
        output_shape,
        output,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
    )


def affine_transform(
    input: Any,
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
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
    keys: float | None = None,
    batched: bool = False,
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` at ``matrix @ index + offset`` for each output index.

    `matrix` is a diagonal, a full matrix, or a homogeneous one whose last column replaces `offset`.
    With `axes`, both cover only those axes, while `output_shape` covers all. With `batched`,
    `offset` is one number, or has for each item one number or one an axis.

    >>> affine_transform([[1, 2], [3, 4]], [[0, 1], [1, 0]])
    array([[1, 3],
           [2, 4]])
    """
    function = (
        ndimage_function("affine_transform") if DYNAMO in sys.modules else _core.affine_transform
    )
    return function(
        input,
        matrix=matrix,
        offset=offset,
        output_shape=output_shape,
        output=output,
        batched=batched,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def projective_transform(
    input: Any,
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
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` at ``y / w`` for each output index, where ``(*y, w) = matrix @ (*index, 1)``.

    `matrix` is square, and in the order of the axes: scikit-image and OpenCV put the column before
    the row. A divisor of 0 gives `cval`. With `axes`, `matrix` covers only those axes, while
    `output_shape` covers all.

    >>> projective_transform([0.0, 30.0, 60.0], [[2, 0], [0.5, 1]], order=1)
    array([ 0., 40., 60.])
    """
    function = (
        ndimage_function("projective_transform")
        if DYNAMO in sys.modules
        else _core.projective_transform
    )
    return function(
        input,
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
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
    keys: float | None = None,
    batched: bool = False,
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` moved by one number, or by one an axis.

    >>> shift([1, 2, 3, 4], 1, mode="grid-wrap")
    array([4, 1, 2, 3])
    """
    function = ndimage_function("shift") if DYNAMO in sys.modules else _core.shift
    return function(
        input,
        shift=shift,
        output=output,
        batched=batched,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def zoom(
    input: Any,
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
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
    keys: float | None = None,
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` scaled by one factor, or by one an axis.

    `grid_mode` aligns the outer edges of the end samples, not their centres. For some sizes SciPy's
    last position rounds to just past the input, so that "constant" fills the last plane with
    `cval`. batten does the same unless `keep_edge` is set.

    >>> zoom(np.array([0, 255, 255, 0], np.uint8), 1.75)
    array([  0,  96, 255, 255, 255,  96,   0], dtype=uint8)
    """
    function = ndimage_function("zoom") if DYNAMO in sys.modules else _core.zoom
    return function(
        input,
        zoom=zoom,
        output=output,
        grid_mode=grid_mode,
        keep_edge=keep_edge,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def zoom_to(
    input: Any,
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
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
    keys: float | None = None,
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` zoomed to `shape`, which is the result's, or has an entry for each of `axes`.

    Not in SciPy. A shape that is the input's own gives a copy.

    >>> zoom_to([0.0, 4.0], (4,), order=1, mode="nearest", grid_mode=True)
    array([0., 1., 3., 4.])
    """
    input = as_array(input)
    function = ndimage_function("zoom_to")
    return function(
        input,
        output_shape=whole_shape(input.shape, shape, axes),
        output=output,
        grid_mode=grid_mode,
        keep_edge=keep_edge,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
        order=order,
        mode=mode,
        cval=cval,
        prefilter=prefilter,
        allow_float32=allow_float32,
        axes=axes,
        keys=keys,
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def rotate(
    input: Any,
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
    labels: str | None = None,
    nan_policy: str = "propagate",
) -> Any:
    """Return `input` turned by `angle` degrees in the plane of two axes.

    `reshape` grows the output to hold the whole turned input.

    >>> rotate([[1, 2, 3], [4, 5, 6]], 90)
    array([[3, 6],
           [2, 5],
           [1, 4]])
    """
    function = ndimage_function("rotate") if DYNAMO in sys.modules else _core.rotate
    return function(
        input,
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
        labels=labels,
        nan_policy=nan_policy,
        task=None,
    )


def _bind_mapping(mapping: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Return a function of the index alone, or a LowLevelCallable's capsule."""
    if isinstance(mapping, tuple) and hasattr(mapping, "signature"):
        if mapping.signature not in _COMPILED_MAPPINGS:
            raise _core.InvalidArgument(
                f"mapping has the signature {mapping.signature!r}, "
                "but must have 'int (intptr_t *, double *, int, int, void *)'"
            )
        return tuple.__getitem__(mapping, 0)
    if not callable(mapping):
        raise _core.InvalidType(f"mapping is {mapping!r}, which is not callable")
    if not arguments and not keywords:
        return mapping
    return lambda index: mapping(index, *arguments, **keywords)
