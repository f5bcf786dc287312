"""ndimage beside CuPy, with default options, so batten computes in float64 and CuPy may not."""

import functools
import importlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

import batten
from cliffs.case import Calls, Case, cupy, noise, sides

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]


class Input(NamedTuple):
    shape: tuple[int, ...]
    dtype: str
    layout: str = ""  # "channels" leaves the last axis as it is.

    def __str__(self) -> str:
        return f"{sides(self.shape)} {self.dtype} {self.layout}".strip()

    def make(self) -> Any:
        if self.layout == "transposed":
            return noise(self.shape[::-1], self.dtype).T
        if self.layout == "strided":
            every_other = (slice(None, None, 2),) * len(self.shape)
            return noise([2 * side for side in self.shape], self.dtype)[every_other]
        return noise(self.shape, self.dtype)

    def per_axis(self, value: float, unchanged: float) -> list[float]:
        """Return `value` for each axis that a call would change."""
        values = [value if side > 1 else unchanged for side in self.shape]
        return [*values[:-1], unchanged] if self.layout == "channels" else values

    def moving_axes(self) -> list[int]:
        return [axis for axis, moves in enumerate(self.per_axis(1, 0)) if moves]


INPUTS = [
    Input((2039, 2053), "float32"),
    Input((199, 211, 223), "float32"),
    Input((199, 211, 223), "float64"),
    Input((199, 211, 223), "int16"),
    Input((2039, 2053), "uint8"),
    Input((2039, 2053), "complex64"),
    Input((1080, 1920, 3), "uint8", "channels"),
    Input((1080, 1920, 3), "float32", "channels"),
    Input((1200, 1200, 3), "float32"),
    Input((2039, 2053), "float32", "transposed"),
    Input((199, 211, 223), "float32", "transposed"),
    Input((2039, 2053), "float32", "strided"),
    Input((1, 2048, 2048), "float32"),
    Input((1_000_003,), "float32"),
    Input((400_009, 5), "float32"),
    Input((5, 400_009), "float32"),
    Input((37, 41, 43, 47), "float32"),
    Input((13, 13, 13, 13, 13), "float32"),
    Input((64, 64), "float32"),
    Input((512, 512), "float32"),
]
FOR_EVERY_MODE = Input((199, 211, 223), "float32")


def turn(source: Input) -> tuple[Any, list[float]]:
    """Return a matrix and an offset that turn each pair of axes about the centre."""
    matrix = np.eye(len(source.shape))
    for a, b in itertools.pairwise(source.moving_axes()):
        plane = np.eye(len(source.shape))
        plane[np.ix_([a, b], [a, b])] = [[0.96, -0.28], [0.28, 0.96]]
        matrix = matrix @ plane
    centre = (np.array(source.shape) - 1) / 2
    return matrix, list(centre - matrix @ centre)


def waves(source: Input) -> Any:
    """Return each point moved by a few samples, so that those near an end fall outside."""
    grid = cupy.indices(source.shape, "float32")
    for axis in source.moving_axes():
        grid[axis] += min(6, source.shape[axis] / 8) * cupy.sin(grid[axis - 1] / 20)
    return grid


def affine_arguments(source: Input) -> tuple[Any, ...]:
    matrix, offset = turn(source)
    return cupy.asarray(matrix), offset


# For each family: the function, and its arguments after the input.
FAMILIES: dict[str, tuple[str, Callable[[Input], tuple[Any, ...]]]] = {
    "`spline_filter`": ("spline_filter", lambda _: ()),
    "`zoom` x1.37": ("zoom", lambda source: (source.per_axis(1.37, 1),)),
    "`zoom` x0.61": ("zoom", lambda source: (source.per_axis(0.61, 1),)),
    "`shift`": ("shift", lambda source: (source.per_axis(2.3, 0),)),
    "`rotate`": ("rotate", lambda source: (30, source.moving_axes()[:2], False)),
    "`affine_transform`": ("affine_transform", affine_arguments),
    "`map_coordinates`": ("map_coordinates", lambda source: (waves(source),)),
}


def calls(family: str, source: Input, order: int, mode: str) -> Calls:
    function, arguments_for = FAMILIES[family]
    arguments = source.make(), *arguments_for(source)
    options: dict[str, Any] = {"order": order, "mode": mode}
    if function == "spline_filter":
        options["output"] = np.result_type(source.dtype, np.float32)
    modules = batten.ndimage, importlib.import_module("cupyx.scipy.ndimage")
    return [functools.partial(getattr(m, function), *arguments, **options) for m in modules]


def applies(family: str, source: Input, order: int) -> bool:
    function = FAMILIES[family][0]
    if order >= 2:
        return max(source.shape) < 100_000  # CuPy's prefilter fails to launch on longer lines.
    return function != "spline_filter" and (function != "rotate" or len(source.shape) > 1)


def cases() -> Iterator[Case]:
    shapes = itertools.product(INPUTS, (0, 1, 3), ["constant"])
    modes = itertools.product([FOR_EVERY_MODE], range(6), MODES)
    for source, order, mode in dict.fromkeys([*shapes, *modes]):
        for family in FAMILIES:
            if applies(family, source, order):
                prepare = functools.partial(calls, family, source, order, mode)
                yield Case(family, f"{source}, order {order}, {mode}", prepare)
