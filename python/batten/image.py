"""Image resizing with Pillow's or OpenCV's exact bytes, and a model's preprocessing in one call.

`images` is an array of shape (H, W), (H, W, C) or (N, H, W, C), a PIL image, or a list of single
images whose sizes may differ. With `channels_first` it is (C, H, W) or (N, C, H, W). Samples are
uint8, uint16 or float32, or for Pillow also int32. A list gives one array with a leading axis,
unless the size of a result depends on that of its image: then it gives a list.
"""

import operator
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from batten import _core
from batten._arguments import real_array
from batten._call import Call, is_array
from batten._libraries import NUMBERS, SEQUENCES, to_numpy
from batten._operand import DType, Operand
from batten._scalars import choice, flag, real

__all__ = ["preprocess", "resize"]

_Size = int | Sequence[int]

_FLOAT32 = np.dtype(np.float32)
_PIL_MODES = ("L", "LA", "La", "RGB", "RGBA", "RGBa", "RGBX", "CMYK", "YCbCr", "HSV", "I", "F")


def resize(
    images: Any,
    size: _Size,
    *,
    filter: str | None = None,
    like: str = "pillow",
    max_size: int | None = None,
    alpha: bool | None = None,
    box: Sequence[float] | None = None,
    reducing_gap: float | None = None,
    channels_first: bool | None = None,
    output: Any = None,
) -> Any:
    """Resize images to `size`: (height, width), or one number for the shorter edge.

    Args:
        filter: nearest, box, bilinear (the default), hamming, bicubic or lanczos for Pillow, and
            for Pillow 13 also mks2013 or mks2021. For OpenCV: nearest, nearest_exact, linear (the
            default), linear_exact, cubic, area or lanczos4.
        like: whose bytes to give: "pillow" (12.3), "pillow13", "opencv" (5, with IPP off) or
            "torch" (its anti-aliased interpolate on a CPU, as torchvision resizes tensors).
        max_size: a limit on the longer edge, when `size` is one number.
        alpha: whether the last of 2 or 4 channels is an opacity that weights the others. By
            default it is data, except in PIL images of mode LA or RGBA, as Pillow has it.
        box: the (left, top, right, bottom) of the part to resize, as in Pillow.
        reducing_gap: as in Pillow, for uint8.
        channels_first: whether the images and the results have their channels before their rows.
            By default they have not, and more than 4 channels with a height of at most 4 are
            refused as a likely mistake.
        output: an array to fill and return.

    >>> resize(np.uint8([[0, 0, 240, 0, 0, 0]]), (1, 2))
    array([[60, 30]], dtype=uint8)
    >>> resize(np.uint8([[0, 0, 240, 0, 0, 0]]), (1, 2), like="opencv", filter="area")
    array([[80,  0]], dtype=uint8)
    """
    call, listed, modes = _read(images)
    sides = _sides("size", size)
    gap = None if reducing_gap is None else real("reducing_gap", reducing_gap)
    recipe = _recipe(
        sides,
        max_size,
        like,
        filter,
        _has_alpha(alpha, like, modes),
        box,
        gap,
        _is_planar(channels_first, modes),
    )
    return _apply(recipe, call, listed, output, call.input.dtype, stacks=len(sides) == 2)


def preprocess(
    images: Any,
    size: _Size,
    *,
    crop: _Size | None = None,
    mean: Any = 0.0,
    std: Any = 1.0,
    scale: float = 1 / 255,
    filter: str | None = None,
    like: str = "pillow",
    max_size: int | None = None,
    alpha: bool | None = None,
    swap_rb: bool = False,
    crop_rounding: str = "even",
    v2: bool = False,
    channels_first: bool | None = None,
    output: Any = None,
) -> Any:
    """Resize, crop the centre, scale, normalise, and return (C, H, W) or (N, C, H, W).

    It equals torchvision's Resize, CenterCrop, ToTensor and Normalize on 8-bit PIL images, and
    skips what the crop drops. It takes 1 to 4 channels. Arguments that `resize` has mean the same
    here, but a result always has its channels first.

    Args:
        crop: (height, width), or one number for a square. A smaller image is padded with 0.
        mean, std: one number, or one for each channel of the result, which is
            (pixel * scale - mean) / std.
        swap_rb: exchange channels 0 and 2, which turns OpenCV's BGR into RGB.
        crop_rounding: "even" centres as torchvision does, and "down" as transformers does.
        v2: round the scaling as torchvision's v2 ToDtype does.
        output: float32 (the default), float16 or bfloat16, or such an array to fill and return.

    >>> preprocess(np.uint8([[0, 51, 255, 0]]), (1, 4), crop=(1, 2), mean=0.5, std=0.5)
    array([[[-0.6,  1. ]]], dtype=float32)
    """
    if choice("crop_rounding", crop_rounding) not in ("even", "down"):
        raise _core.InvalidArgument(f"crop_rounding is {crop_rounding!r}, but must be even or down")
    call, listed, modes = _read(images)
    sides = _sides("size", size)
    recipe = _recipe(
        sides,
        max_size,
        like,
        filter,
        _has_alpha(alpha, like, modes),
        None,
        None,
        _is_planar(channels_first, modes),
    )
    recipe.add_preprocessing(
        None if crop is None else (_sides("crop", crop) * 2)[:2],
        crop_rounding == "down",
        flag("swap_rb", swap_rb),
        real("scale", scale),
        _per_channel("mean", mean),
        _per_channel("std", std),
        flag("v2", v2),
    )
    return _apply(
        recipe, call, listed, output, _FLOAT32, stacks=len(sides) == 2 or crop is not None
    )


def _read(images: Any) -> tuple[Call, list[Operand] | None, set[str | None]]:
    """Return a call on the first image, every image if they are a list, and their PIL modes."""
    if not isinstance(images, SEQUENCES):
        modes = {_pil_mode(images)}
        return Call(images, "images"), None, modes
    if not images:
        raise _core.InvalidArgument("the list of images is empty")
    modes = set(map(_pil_mode, images))
    call = Call(images[0], "image 0")
    listed = [call.input]
    for i in range(1, len(images)):
        listed.append(call.second_input(f"image {i}", images[i]))
    return call, listed, modes


def _has_alpha(asked: bool | None, like: str, modes: set[str | None]) -> bool:
    if asked is not None:
        return flag("alpha", asked)
    if choice("like", like) in ("opencv", "torch") or modes.isdisjoint(("LA", "RGBA")):
        return False
    if len(modes) > 1:
        raise _core.InvalidArgument("only some of the images have a mode with alpha; set alpha")
    return True


def _is_planar(asked: bool | None, modes: set[str | None]) -> bool | None:
    if modes == {None}:
        return None if asked is None else flag("channels_first", asked)
    if asked:
        raise _core.InvalidArgument("channels_first is set, but a PIL image has its channels last")
    return None


def _apply(
    recipe: _core.ImageRecipe,
    call: Call,
    listed: list[Operand] | None,
    output: Any,
    default: DType,
    stacks: bool,
) -> Any:
    """`stacks` says that the results for a list have one size, so that one array holds them."""
    if isinstance(output, SEQUENCES):
        raise _core.InvalidType("output is a list, but must be one array or a data type")
    if listed is None:
        shape = recipe.result_shape(call.input)
        return call.run(_core.apply_recipe, output, shape, default, (recipe,))
    if stacks or is_array(output):
        return _list_to_array(recipe, call, listed, output, default)
    return _list_to_list(recipe, call, listed, output, default)


def _list_to_array(
    recipe: _core.ImageRecipe, call: Call, listed: list[Operand], output: Any, default: DType
) -> Any:
    def apply(executor: _core.Executor, _first: _core.View, target: _core.View) -> None:
        _core.apply_recipe_to_list(executor, listed, (target,), False, recipe)

    return call.run(apply, output, (len(listed), *recipe.result_shape(listed[0])), default, ())


def _list_to_list(
    recipe: _core.ImageRecipe, call: Call, listed: list[Operand], output: Any, default: DType
) -> list[Any]:
    dtype = default if output is None else call.requested_type(output)
    targets = [call.empty(recipe.result_shape(image), dtype) for image in listed]
    call.execute(_core.apply_recipe_to_list, (listed, targets, True, recipe))
    return [call.result(target) for target in targets]


def _pil_mode(image: Any) -> str | None:
    """Return the mode of a PIL image, and None for anything else."""
    module = sys.modules.get("PIL.Image")
    if module is None or not isinstance(image, module.Image):
        return None
    mode: str = image.mode
    if mode not in _PIL_MODES and not mode.startswith("I;16"):
        raise _core.InvalidArgument(
            f"an image has mode {mode}, which batten does not resize; use image.convert('RGB')"
        )
    return mode


def _sides(name: str, size: Any) -> list[int]:
    values = size if isinstance(size, SEQUENCES) else (size,) if isinstance(size, int) else None
    try:
        sides = [operator.index(n) for n in (to_numpy(size).flat if values is None else values)]
    except (TypeError, ValueError):
        raise _core.InvalidType(f"{name} is {size!r}, but must hold integers") from None
    if len(sides) not in (1, 2):
        raise _core.InvalidArgument(f"{name} is {size}, but must be one number or (height, width)")
    if abs(sides[0]) > sys.maxsize or abs(sides[-1]) > sys.maxsize:
        raise _core.InvalidArgument(f"{name} is {size}, which no image can have")
    return sides


def _edges(box: Any) -> list[float]:
    edges = real_array("box", box)
    if edges.shape != (4,):
        raise _core.InvalidArgument(f"box is {box}, but must be (left, top, right, bottom)")
    return list(edges)


def _per_channel(name: str, values: Any) -> Sequence[float]:
    if isinstance(values, NUMBERS):
        return (values,)
    is_plain = isinstance(values, SEQUENCES) and all(isinstance(v, NUMBERS) for v in values)
    listed: Sequence[float] = values if is_plain else real_array(name, values).ravel().tolist()
    if len(listed) > 4:
        raise _core.InvalidArgument(
            f"{name} has {len(listed)} values, but no image has so many channels"
        )
    return listed


def _recipe(
    sides: list[int],
    max_size: int | None,
    like: Any,
    filter: Any,
    alpha: bool,
    box: Any,
    reducing_gap: float | None,
    channels_first: bool | None,
) -> _core.ImageRecipe:
    edges = None if box is None else _edges(box)
    if max_size is not None and len(sides) == 2:
        raise _core.InvalidArgument(
            "max_size is set, but size is not one number for the shorter edge"
        )
    return _core.ImageRecipe(
        sides[0],
        sides[1] if len(sides) == 2 else None,
        None if max_size is None else _sides("max_size", max_size)[0],
        str(like),
        None if filter is None else str(filter),
        alpha,
        edges,
        reducing_gap,
        channels_first,
    )
