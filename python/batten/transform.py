"""scikit-image's resizes, with its signatures, defaults, result types and numbers.

Arrays run where they live, as in batten.ndimage, and PyTorch and JAX can differentiate each
function but resize_argmax in its image. These parameters mean the same in every function:

mode
    How the image continues past its ends: "reflect", "symmetric", "edge", "wrap" or "constant".
preserve_range
    If False, integers are divided by the greatest of their type.
allow_float32
    Not in scikit-image. Lets the arithmetic be float32, unless the image is float64. The result's
    type stays as it is.
axes
    Not in scikit-image. The axes to resize. Each index along the others is an item, which is
    clipped to its own range. A shape, scale or sigma then has an entry for each of `axes`.
output, device, memory_budget, progress
    Not in scikit-image. They are those of batten.ndimage.
"""

import math
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from batten import _clipping, _core
from batten._arguments import AxesLike, checked_axis, checked_order
from batten._filters import (
    Transposed,
    as_array,
    call_compiled,
    items_of,
    listed_axes,
    one_an_axis,
    type_name,
    whole_shape,
)
from batten._operand import Shape
from batten._scalars import converted, flag, integer, real, wrong_kind
from batten._streaming import Progress
from batten._tracing import framework_of

__all__ = [
    "downscale_local_mean",
    "pyramid_gaussian",
    "pyramid_reduce",
    "rescale",
    "resize",
    "resize_argmax",
    "resize_local_mean",
]

_MODES = {
    "constant": "grid-constant",
    "edge": "nearest",
    "symmetric": "reflect",
    "reflect": "mirror",
    "wrap": "grid-wrap",
}


def resize(
    image: Any,
    output_shape: Sequence[int],
    order: int | None = None,
    mode: str = "reflect",
    cval: float = 0,
    clip: bool = True,
    preserve_range: bool = False,
    anti_aliasing: bool | None = None,
    anti_aliasing_sigma: Any = None,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    output: Any = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return `image` at `output_shape`, which may leave out a last axis of channels.

    `order` is that of the spline: by default 1, or 0 for bool. `anti_aliasing` first smooths each
    axis that shrinks by f with a sigma of (f - 1) / 2. By default it is on if any axis shrinks, but
    not for bool, nor for integers at order 0. `clip` keeps the result within the image's range.

    >>> resize([0.0, 0.0, 8.0, 0.0, 0.0, 0.0], (2,)).round(3)
    array([1.971, 0.037])
    """
    image, shape = _with_shape(as_array(image), output_shape, axes)
    kind = type_name(image)
    if order is None:
        order = 0 if kind == "bool" else 1
    order = checked_order(order)
    is_integer = kind == "bool" or "int" in kind
    if anti_aliasing is None:
        shrinks = any(m < n for n, m in zip(image.shape, shape, strict=True))
        anti_aliasing = shrinks and not (is_integer and order == 0)
    if kind == "bool" and (order != 0 or anti_aliasing):
        raise _core.InvalidArgument(
            "the image is bool, so order must be 0 and anti_aliasing False; convert it to a float"
        )
    listed = listed_axes(axes, len(shape))
    sigma = anti_aliasing_sigma if flag("anti_aliasing", anti_aliasing) else 0.0
    if output is None:
        output = kind if is_integer and order == 0 else _float_type(kind)
    return _rescale_to(
        image,
        output_shape=shape,
        output=output,
        order=order,
        mode=_mode(mode),
        cval=real("cval", cval),
        clip=flag("clip", clip),
        unit_range=is_integer and order > 0 and not preserve_range,
        sigma=_sigmas(sigma, [(image.shape[axis], shape[axis]) for axis in listed]),
        smoothing_mode=_mode(mode),
        allow_float32=allow_float32,
        axes=listed,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def rescale(
    image: Any,
    scale: Any,
    order: int | None = None,
    mode: str = "reflect",
    cval: float = 0,
    clip: bool = True,
    preserve_range: bool = False,
    anti_aliasing: bool | None = None,
    anti_aliasing_sigma: Any = None,
    *,
    channel_axis: int | None = None,
    axes: AxesLike = None,
    **extras: Any,
) -> Any:
    """Return `image` resized by one factor, or by one an axis. The extras are those of resize.

    >>> rescale([0.0, 4.0], 2, mode="edge")
    array([0., 1., 3., 4.])
    """
    image = as_array(image)
    shape = list(image.shape)
    scaled = _spatial_axes(len(shape), axes, channel_axis)
    for axis, factor in zip(scaled, one_an_axis("scale", scale, len(scaled), _finite), strict=True):
        shape[axis] = max(1, round(factor * shape[axis]))
    listed = listed_axes(axes, len(shape))
    if len(listed) > len(scaled) and len(items_of(anti_aliasing_sigma)) == len(listed):
        # scikit-image has moved the channels to the end.
        given = dict(
            zip(sorted(listed, key=lambda a: a not in scaled), anti_aliasing_sigma, strict=True)
        )
        anti_aliasing_sigma = [given[axis] for axis in listed]
    options = (order, mode, cval, clip, preserve_range, anti_aliasing, anti_aliasing_sigma)
    return resize(image, [shape[axis] for axis in listed], *options, axes=axes, **extras)


def resize_local_mean(
    image: Any,
    output_shape: Sequence[int],
    grid_mode: bool = True,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    allow_float32: bool = False,
    axes: AxesLike = None,
    output: Any = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return the mean of `image` over each cell of a grid of `output_shape`.

    `grid_mode` aligns the outer edges of the end cells, not their centres.

    >>> resize_local_mean([0.0, 3.0, 6.0], (2,))
    array([1., 5.])
    """
    image = as_array(image)
    if channel_axis is not None:
        axes = _spatial_axes(len(image.shape), axes, channel_axis)
    image, shape = _with_shape(image, output_shape, axes)
    kind = type_name(image)
    return call_compiled(
        "local_mean_to",
        image,
        output_shape=shape,
        output=_float_type(kind) if output is None else output,
        grid_mode=grid_mode,
        unit_range="int" in kind and not preserve_range,
        allow_float32=allow_float32,
        axes=listed_axes(axes, len(shape)),
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def downscale_local_mean(
    image: Any,
    factors: int | Sequence[int],
    cval: float = 0,
    clip: bool = True,
    *,
    allow_float32: bool = False,
    axes: AxesLike = None,
    output: Any = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return the mean of each block of `factors`. Blocks at the far ends are filled up with `cval`.

    Integers keep their range. As in scikit-image, `clip` has no effect.

    >>> downscale_local_mean([1, 3, 5], 2)
    array([2. , 2.5])
    """
    image = as_array(image)
    kind = type_name(image)
    listed = listed_axes(axes, len(image.shape))
    is_integer = kind == "bool" or "int" in kind
    if output is None:
        output = "float64" if is_integer else kind
    fill = _finite("cval", cval) if is_integer else real("cval", cval)
    if is_integer:  # scikit-image pads in the image's own type.
        fill = float(fill != 0 if kind == "bool" else math.trunc(fill))
    return call_compiled(
        "block_mean",
        image,
        factors=one_an_axis("factors", factors, len(listed), _block_extent),
        output=output,
        cval=fill,
        allow_float32=allow_float32,
        axes=listed,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def pyramid_reduce(
    image: Any,
    downscale: float = 2,
    sigma: float | None = None,
    order: int = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Any:
    """Return `image` smoothed, by default with a sigma of downscale / 3, and then reduced.

    >>> pyramid_reduce([[1.0] * 5] * 4).shape
    (2, 3)
    """
    image = as_array(image)
    downscale = _checked_downscale(downscale)
    listed = listed_axes(axes, len(image.shape))
    reduced = _spatial_axes(len(image.shape), axes, channel_axis)
    each = one_an_axis("sigma", 2 * downscale / 6 if sigma is None else sigma, len(reduced), real)
    arguments: dict[str, Any] = _float_arguments(image, preserve_range) | {
        "output_shape": tuple(
            math.ceil(n / downscale) if axis in reduced else n for axis, n in enumerate(image.shape)
        ),
        "order": checked_order(1 if order is None else order),
        "mode": _mode(mode),
        "cval": real("cval", cval),
        "sigma": tuple(each[reduced.index(axis)] if axis in reduced else 0.0 for axis in listed),
        # scikit-image hands the mode's name to SciPy's filter, where "reflect" means another one.
        "smoothing_mode": "reflect" if mode == "reflect" else _mode(mode),
        "allow_float32": allow_float32,
        "axes": listed,
    }
    if arguments["order"] <= 1 or isinstance(image, Transposed):
        return _rescale_to(image, **arguments | {"clip": mode != "constant"})
    # The result is clipped to the range of the smoothed image, so that must exist.
    smooth = _rescale_to(image, **arguments | {"output_shape": tuple(image.shape)})
    return _rescale_to(smooth, **arguments | {"sigma": (0.0,), "clip": True, "unit_range": False})


def pyramid_gaussian(
    image: Any,
    max_layer: int = -1,
    downscale: float = 2,
    sigma: float | None = None,
    order: int = 1,
    mode: str = "reflect",
    cval: float = 0,
    preserve_range: bool = False,
    *,
    channel_axis: int | None = None,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Iterator[Any]:
    """Yield `image` as floats, and then each pyramid_reduce of the layer before.

    It ends after `max_layer` reductions, or when the shape stays the same.

    >>> [layer.shape for layer in pyramid_gaussian([1.0] * 5)]
    [(5,), (3,), (2,), (1,)]
    """
    _checked_downscale(downscale)
    layer = as_array(image)
    if type_name(layer) != _float_type(type_name(layer)):
        layer = _rescale_to(layer, **_float_arguments(layer, preserve_range))
    yield layer
    extras: dict[str, Any] = {
        "channel_axis": channel_axis,
        "allow_float32": allow_float32,
        "axes": axes,
    }
    count = 0
    while count != max_layer:
        count += 1
        reduced = pyramid_reduce(layer, downscale, sigma, order, mode, cval, **extras)
        if tuple(reduced.shape) == tuple(layer.shape):
            return
        layer = reduced
        yield layer


def resize_argmax(
    logits: Any,
    shape: Sequence[int],
    *,
    allow_float32: bool = False,
    output: Any = None,
    device: str | None = None,
    memory_budget: int | None = None,
    progress: Progress = None,
) -> Any:
    """Return the index of the greatest along axis 0, once the other axes are resized to `shape`.

    Not in scikit-image. Each class is resized linearly, with clamped edges and no smoothing, but
    the resized logits are never held. The result has the least unsigned type that holds it. The
    lowest index wins a tie, and a NaN never wins.

    >>> resize_argmax([[4.0, 0.0], [0.0, 2.0]], (4,))
    array([0, 0, 1, 1], dtype=uint8)
    """
    logits = as_array(logits)
    if hasattr(logits, "detach"):  # An index has no gradient, as in PyTorch's own argmax.
        logits = logits.detach()
    elif framework_of(logits) == "jax":
        logits = sys.modules["jax"].lax.stop_gradient(logits)
    if output is None:
        classes = logits.shape[0] if len(logits.shape) > 0 else 0
        output = "uint8" if classes <= 2**8 else "uint16" if classes <= 2**16 else "uint32"
    return call_compiled(
        "resize_argmax",
        logits,
        output_shape=tuple(_extent("shape", extent) for extent in items_of(shape)),
        output=output,
        allow_float32=allow_float32,
        device=device,
        memory_budget=memory_budget,
        progress=progress,
    )


def _rescale_to(image: Any, **arguments: Any) -> Any:
    """A framework does the clipping itself where that is more than rounding, so as to follow it."""
    cval = _clipping.constant_of(arguments)
    is_linear = not _clipping.clips(arguments) or (arguments["order"] <= 1 and cval is None)
    framework = None if is_linear else framework_of(image, counts_compile=False)
    if framework is None or "float" not in type_name(image) or 0 in arguments["output_shape"]:
        return call_compiled("rescale_to", image, **arguments)
    xp = sys.modules["torch" if framework == "torch" else "jax.numpy"]
    result = call_compiled("rescale_to", image, **arguments | {"clip": False})
    limits = _clipping.range_of(xp, image, arguments["axes"])
    if cval is not None:
        reached = _clipping.range_of(xp, result, arguments["axes"])
        limits = _clipping.widened(xp, limits, reached, cval)
    return _clipping.clipped(xp, result, limits)


def _float_arguments(image: Any, preserve_range: bool) -> dict[str, Any]:
    """Return those with which rescale_to only converts an image to floats."""
    kind = type_name(image)
    return {
        "output_shape": tuple(image.shape),
        "output": _float_type(kind),
        "order": 1,
        "mode": "nearest",
        "cval": 0.0,
        "clip": False,
        "unit_range": "int" in kind and not preserve_range,
        "sigma": (0.0,),
        "smoothing_mode": "nearest",
        "allow_float32": False,
        "axes": None,
    }


def _float_type(kind: str) -> str:
    if "complex" in kind:
        return kind
    return "float32" if kind in ("float32", "float16", "bfloat16") else "float64"


def _mode(mode: Any) -> str:
    if not isinstance(mode, str) or mode not in _MODES:
        raise wrong_kind("mode", mode, "reflect, symmetric, edge, wrap or constant")
    return _MODES[mode]


def _with_shape(image: Any, output_shape: Any, axes: AxesLike) -> tuple[Any, Shape]:
    """Return the image and the result's shape, with one rank."""
    given = converted("output_shape", output_shape, tuple, "a sequence of lengths")
    shape = tuple(_extent("output_shape", extent) for extent in given)
    rank = len(image.shape)
    if axes is not None:
        shape = whole_shape(image.shape, shape, axes, "output_shape")
    elif len(shape) == rank - 1:
        shape = (*shape, image.shape[-1])
    elif len(shape) > rank and hasattr(image, "reshape"):
        image = image.reshape((*image.shape, *(1,) * (len(shape) - rank)))
    listed = listed_axes(axes, len(image.shape))
    if len(shape) != len(image.shape) or any(
        n != shape[axis] for axis, n in enumerate(image.shape) if axis not in listed
    ):
        raise _core.InvalidArgument(
            f"output_shape is {tuple(given)}, but the image has shape {tuple(image.shape)}, and is "
            f"resized along the axes {listed}"
        )
    return image, shape


def _spatial_axes(rank: int, axes: AxesLike, channel_axis: int | None) -> Shape:
    channels = None if channel_axis is None else checked_axis(channel_axis, rank) % rank
    return tuple(axis for axis in listed_axes(axes, rank) if axis != channels)


def _sigmas(given: Any, extents: Sequence[tuple[int, int]]) -> tuple[float, ...]:
    """`extents` has the lengths before and after, for each axis that is resized."""
    if given is None:
        return tuple(max(0.0, (n / max(m, 1) - 1) / 2) for n, m in extents)
    sigmas = one_an_axis("anti_aliasing_sigma", given, len(extents), real)
    if any(sigma < 0 for sigma in sigmas):
        raise _core.InvalidArgument(f"anti_aliasing_sigma is {given}, but must not be negative")
    if any(sigma > 0 and n <= m for sigma, (n, m) in zip(sigmas, extents, strict=True)):
        warnings.warn(
            "anti_aliasing_sigma smooths an axis that is not down-sampled",
            UserWarning,
            stacklevel=3,
        )
    return sigmas


def _finite(name: str, value: Any) -> float:
    number = real(name, value)
    if not math.isfinite(number):
        raise _core.InvalidArgument(f"{name} holds {number}, which is not finite")
    return number


def _extent(name: str, value: Any) -> int:
    """scikit-image takes floats too."""
    extent = value if type(value) is int else round(_finite(name, value))
    if not 0 <= extent < 2**63:
        raise _core.InvalidArgument(f"{name} holds {value}, which is negative or too large")
    return extent


def _block_extent(name: str, value: Any) -> int:
    return _extent(name, integer(name, value))


def _checked_downscale(downscale: Any) -> float:
    factor = _finite("downscale", downscale)
    if factor <= 1:
        raise _core.InvalidArgument(f"downscale is {downscale}, but must be greater than 1")
    return factor
