"""Write scipy_cases.txt: small ndimage calls, and what SciPy returns for them.

Run it with no arguments, with SciPy 1.18 or later installed. After the first line, each line of
the file is one case: a function's name, then name=value fields. An array is written
"2x3:1,2,3,4,5,6". `result` is SciPy's float64 output. Where `type`, the input's element type, is
an integer type, `rounded` is SciPy's output in that type.

No case touches a point on which batten departs from SciPy on purpose.
"""

import itertools
import math
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

Array = NDArray[Any]
Shape = tuple[int, ...]
Fields = dict[str, Any]

SEED = 1
MODES = (
    "constant",
    "grid-constant",
    "nearest",
    "mirror",
    "reflect",
    "grid-mirror",
    "wrap",
    "grid-wrap",
)
INTEGER_TYPES = ("uint8", "int16", "int32")
# These two keep the file small.
MAX_EXTENT = 9
MAX_SIZE = 24


@dataclass
class Case:
    """One call. `parameters` and `options` are keyword arguments under SciPy's names."""

    function: str
    samples: Array
    parameters: Fields
    options: Fields = field(default_factory=dict)

    def run(self, output: Any) -> Array:
        parameters = dict(self.parameters)
        if self.function == "geometric_transform":
            table = parameters.pop("coordinates")
            parameters["mapping"] = lambda index: tuple(axis[index] for axis in table)
            parameters["output_shape"] = table.shape[1:]
        function = getattr(ndimage, self.function)
        return np.asarray(function(self.samples, output=output, **parameters, **self.options))

    def line(self) -> str:
        fields = {"type": self.samples.dtype.name, **self.options, **self.parameters}
        fields["input"] = self.samples
        fields["result"] = self.run(np.float64)
        if self.samples.dtype.name in INTEGER_TYPES:
            fields["rounded"] = self.run(self.samples.dtype)
        return " ".join([self.function, *(f"{name}={text(fields[name])}" for name in fields)])


def text(value: Any) -> str:
    """A word, a number or an array. Numbers read back exactly."""
    if isinstance(value, str):
        return value
    array = np.asarray(value, dtype=np.float64)
    numbers = ",".join(repr(float(number)).removesuffix(".0") for number in array.flat)
    return "x".join(map(str, array.shape)) + ":" + numbers if array.ndim > 0 else numbers


def pick(rng: Generator, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def random_shape(rng: Generator, rank: int) -> Shape:
    while True:
        shape = tuple(int(n) for n in rng.integers(1, MAX_EXTENT + 1, rank))
        if math.prod(shape) <= MAX_SIZE:
            return shape


def random_samples(rng: Generator, shape: Shape, dtype: str) -> Array:
    if dtype == "float64":
        return rng.integers(-999, 1000, shape) / 10
    # Samples at the ends of the range make the spline overshoot, so that the output saturates.
    limits = np.iinfo(dtype)
    ends = rng.choice([limits.min, limits.max], shape)
    small = rng.integers(max(limits.min, -99), 100, shape)
    return np.where(rng.random(shape) < pick(rng, 0.0, 0.7), ends, small).astype(dtype)


def random_positions(rng: Generator, extent: int, shape: Shape) -> Array:
    """Mostly inside an axis, some just outside and some far away. Many are halves, for ties."""
    margin = rng.choice([0, 2, 3 * extent + 15, 10**6], shape, p=[0.6, 0.25, 0.1, 0.05])
    steps = rng.choice([2, 10], shape)
    return np.asarray(rng.integers(-margin * steps, (extent - 1 + margin) * steps + 1) / steps)


def random_offsets(rng: Generator, count: int) -> Array:
    near = rng.choice([0, 0, 0.5, -0.5, 0.25, 1, 0.1, -0.3, 0.7], count)
    return np.asarray(near + pick(rng, 0, 0, 0, 0, 0, 0, 17, -1000) * rng.integers(0, 2, count))


def zoom_parameters(rng: Generator, shape: Shape) -> Fields:
    while True:
        # A factor of 2 - 1/n puts every other output halfway between two samples.
        factors = [pick(rng, 0.5, 0.7, 1, 1.3, 1.5, 2, 2.5, 2 - 1 / n) for n in shape]
        size = math.prod(round(n * factor) for n, factor in zip(shape, factors, strict=True))
        if 0 < size <= 1.5 * MAX_SIZE:
            return {"zoom": factors, "grid_mode": pick(rng, False, True)}


def shift_parameters(rng: Generator, shape: Shape) -> Fields:
    return {"shift": random_offsets(rng, len(shape))}


def affine_parameters(rng: Generator, shape: Shape) -> Fields:
    rank = len(shape)
    form = pick(rng, "diagonal", "square", "fewer columns", "offset column", "homogeneous")
    columns = max(rank - 1, 1) if form == "fewer columns" else rank
    matrix = np.diag(rng.choice([0.5, 0.5, 0.3, 0.7, 1, 1.5, -0.5], rank))[:, :columns]
    if form == "diagonal":
        matrix = np.diag(matrix)
    else:
        skew = rng.choice([0, 0, 0.5, 0.1, -0.2], matrix.shape)
        matrix = np.where(matrix == 0, skew, matrix)
    if form in ("offset column", "homogeneous"):
        matrix = np.column_stack([matrix, random_offsets(rng, rank)])
    if form == "homogeneous":
        matrix = np.vstack([matrix, np.eye(rank + 1)[-1]])
    offset = random_offsets(rng, rank)
    return {"matrix": matrix, "offset": offset, "output_shape": random_shape(rng, columns)}


def rotate_parameters(rng: Generator, shape: Shape) -> Fields:
    quarter_turns = 90 * int(rng.integers(-5, 6))
    angle = pick(rng, quarter_turns, rng.integers(-4000, 4000) / 10, rng.integers(-300, 300) / 10)
    axes = tuple(int(axis) for axis in rng.permutation(len(shape))[:2])
    return {"angle": angle, "axes": axes, "reshape": pick(rng, False, True)}


def coordinate_parameters(rng: Generator, shape: Shape) -> Fields:
    points = random_shape(rng, pick(rng, 1, 1, 2))
    return {"coordinates": np.stack([random_positions(rng, n, points) for n in shape])}


RESAMPLERS: dict[str, Callable[[Generator, Shape], Fields]] = {
    "zoom": zoom_parameters,
    "shift": shift_parameters,
    "affine_transform": affine_parameters,
    "rotate": rotate_parameters,
    "map_coordinates": coordinate_parameters,
    "geometric_transform": coordinate_parameters,
}


def near_half(values: Array) -> bool:
    return bool(np.any(np.abs(values % 1 - 0.5) < 1e-6))


def hangs_on_last_bit(case: Case) -> bool:
    """Whether a rotation has a sample on a tie or an edge, where an ulp of position decides it."""
    if case.function != "rotate" or case.parameters["angle"] % 90 == 0:
        return False
    result = case.run(np.float64)
    axes = sorted(case.parameters["axes"])
    plane, turned = (np.take(array.shape, axes) for array in (case.samples, result))
    radians = math.radians(case.parameters["angle"])
    c, s = math.cos(radians), math.sin(radians)
    from_centre = np.indices(turned.tolist()).reshape(2, -1).T - (turned - 1) / 2
    positions = from_centre @ np.array([[c, -s], [s, c]]) + (plane - 1) / 2
    rounds = case.samples.dtype.name in INTEGER_TYPES
    return near_half(positions) or near_half(positions + 0.5) or (rounds and near_half(result))


def random_case(rng: Generator, function: str, order: int, mode: str, dtype: str) -> Case:
    # SciPy pads with cval as the input's type holds it, so there it must be one of that type.
    exact_pad = mode == "grid-constant" and dtype != "float64"
    cval = pick(rng, 0, 7, 200) if exact_pad else pick(rng, 0, 2.5, -7.3, 300)
    prefilter = pick(rng, True, True, True, False)
    options = {"order": order, "mode": mode, "cval": cval, "prefilter": prefilter}
    while True:
        rank = max(pick(rng, 1, 1, 1, 2, 2, 2, 3, 3, 4), 2 if function == "rotate" else 1)
        shape = random_shape(rng, rank)
        parameters = RESAMPLERS[function](rng, shape)
        case = Case(function, random_samples(rng, shape, dtype), parameters, options)
        if not hangs_on_last_bit(case):
            return case


def resampling_cases(rng: Generator) -> Iterator[Case]:
    for function, order, mode in itertools.product(RESAMPLERS, range(6), MODES):
        yield random_case(rng, function, order, mode, "float64")
        yield random_case(rng, function, order, mode, pick(rng, *INTEGER_TYPES))


def filter_cases(rng: Generator) -> Iterator[Case]:
    for order, mode in itertools.product(range(6), MODES):
        options = {"order": order, "mode": mode}
        rank = pick(rng, 1, 2, 3, 4)
        samples = random_samples(rng, random_shape(rng, rank), "float64")
        if order >= 2:
            yield Case("spline_filter", samples, {}, options)
        if order >= 2 or mode == "mirror":
            yield Case("spline_filter1d", samples, {"axis": rng.integers(-rank, rank)}, options)


def nan_cases(rng: Generator) -> Iterator[Case]:
    """A NaN sample reaches every output whose taps touch it, even with a weight of zero."""
    functions = ("zoom", "shift", "map_coordinates")
    for function, order, mode in itertools.product(functions, (0, 1), MODES):
        case = random_case(rng, function, order, mode, "float64")
        case.samples.flat[rng.integers(case.samples.size)] = np.nan
        yield case


def last_plane_cases(rng: Generator) -> Iterator[Case]:
    """From 30 samples to 8, the last position rounds to just past the last sample."""
    for order, mode in itertools.product(range(6), ("constant", "wrap")):
        options = {"order": order, "mode": mode, "cval": -5}
        yield Case("zoom", random_samples(rng, (30,), "int16"), {"zoom": [8 / 30]}, options)


def tie_cases(rng: Generator) -> Iterator[Case]:
    """Linear weights in sixths give sums a few ulp from a half, so the order of terms shows."""
    for dtype, grid_mode in itertools.product(INTEGER_TYPES, (False, True)):
        shape, factors = ((4, 6), [1.5, 1.5]) if grid_mode else ((2, 3), [3.5, 13 / 3])
        parameters = {"zoom": factors, "grid_mode": grid_mode}
        samples = random_samples(rng, shape, dtype)
        yield Case("zoom", samples, parameters, {"order": 1, "mode": "reflect"})


def all_cases(rng: Generator) -> Iterator[Case]:
    for cases in (resampling_cases, filter_cases, nan_cases, last_plane_cases, tie_cases):
        yield from cases(rng)


def main() -> None:
    if np.lib.NumpyVersion(scipy.__version__) < "1.18.0":
        sys.exit(f"SciPy {scipy.__version__} errs on short axes under 'reflect': use 1.18 or later")
    warnings.filterwarnings("ignore", "It is recommended to use mode")
    lines = [f"# SciPy {scipy.__version__}, written by {Path(__file__).name}"]
    lines += [case.line() for case in all_cases(np.random.default_rng(SEED))]
    path = Path(__file__).with_name("scipy_cases.txt")
    path.write_text("\n".join(lines) + "\n", encoding="ascii")
    print(f"Wrote {len(lines) - 1} cases to {path}")


if __name__ == "__main__":
    main()
