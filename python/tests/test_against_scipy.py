"""Seeded random calls, held to the promises against live SciPy."""

import os
import warnings

import numpy as np
import pytest
import scipy
import scipy.ndimage

from batten import ndimage

CASES = int(300 * float(os.environ.get("BATTEN_TEST_SWEEP", "1")))
SCIPY = tuple(int(part) for part in scipy.__version__.split(".")[:2])
MODES = [
    "constant",
    "grid-constant",
    "nearest",
    "mirror",
    "reflect",
    "grid-mirror",
    "wrap",
    "grid-wrap",
]
REAL_TYPES = [
    "?",
    "i1",
    "u1",
    "u1",
    "i2",
    "u2",
    "i4",
    "u4",
    "i8",
    "u8",
    "f2",
    "f4",
    "f4",
    "f8",
    "f8",
]
GAINS = [1, 1, 2, 3, 4.8, 7.5]


class Case:
    """A random input and options. A function below adds its own parameters."""

    def __init__(self, seed, lowest_rank, lowest_order):
        self.rng = np.random.default_rng(seed)
        self.order = max(lowest_order, self.pick([0, 1, 1, 2, 3, 3, 4, 5]))
        self.mode = self.pick(MODES)
        self.prefilter = self.pick([True] * 5 + [False])
        self.allow_float32 = self.pick([False, False, True])
        self.cval = self.pick([0.0, 2.5, -7.0, 300.0])
        pads = self.order > 1 and self.mode in ("nearest", "grid-constant")
        highest = 8 if self.order <= 1 else 3 if pads else 4
        self.rank = min(max(self.pick([1, 2, 2, 3, 3, 4, 6, 8]), lowest_rank), highest)
        longest = self.pick({1: [9, 900], 2: [9, 40, 170], 3: [6, 22], 4: [6]}.get(self.rank, [3]))
        self.shape = tuple(int(n) for n in self.rng.integers(1, longest + 1, self.rank))
        self.input = self._values(self.pick([*REAL_TYPES, "c8", "c16"]))
        is_complex = self.input.dtype.kind == "c"
        self.output = np.dtype(
            self.pick([self.input.dtype, self.pick(["c8", "c16"] if is_complex else REAL_TYPES)])
        )
        self.cval += 3j if is_complex else 0
        self.positions_are_exact = True

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def positions(self, length, size=()):
        near = self.rng.uniform(-1.5, length + 0.5, size)
        x = np.where(
            self.rng.random(size) < 0.8,
            near,
            self.rng.uniform(-3 * length - 20, 4 * length + 20, size),
        )
        return np.where(self.rng.random(size) < 0.4, np.round(2 * x) / 2, x)

    def _values(self, dtype):
        values = self.rng.uniform(-0.5, 1, (2, *self.shape)) * self.pick([4, 300, 300, 6e4])
        if np.dtype(dtype).kind == "c":
            return (values[0] + 1j * values[1]).astype(dtype)
        return converted(values[0], np.dtype(dtype))

    def scipy_is_wrong(self):
        """Before 1.18, SciPy's prefilter is off on short axes under half-sample symmetry."""
        half_sample = self.mode in ("reflect", "grid-mirror", "nearest")
        return SCIPY < (1, 18) and self.order > 1 and half_sample and min(self.shape) < 48

    def __repr__(self):
        return repr(
            {k: v for k, v in vars(self).items() if k not in ("rng", "input")}
            | {"input": self.input.dtype}
        )


def converted(values, dtype):
    """Round float64 values into a type as batten promises to."""
    if dtype.kind == "b":
        return values >= 0.5
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            return values.astype(dtype)
    limits = np.iinfo(dtype)
    return np.clip(
        np.trunc(values + np.copysign(0.5, values)), limits.min, min(limits.max, 2**62)
    ).astype(dtype)


def assert_promise(case, got, want, scale):
    """`want` is SciPy's float64 result. Conversion keeps order, so its two bounds decide."""
    gain = GAINS[case.order] ** case.rank
    is_integer = got.dtype.kind != "f"
    if case.allow_float32:
        slack = max(2e-5, 2e-7 * gain) * scale + is_integer
    elif is_integer:
        slack = 0 if case.order <= 1 and case.positions_are_exact else 1e-9 * scale
    else:
        slack = max(1e-12, 5e-16 * gain) * scale
    wrong = ~(
        (converted(want - slack, got.dtype) <= got) & (got <= converted(want + slack, got.dtype))
    )
    assert not wrong.any(), f"{got[wrong][:3]} for {want[wrong][:3]} in {case}"


def scipys_result(name, wide, options):
    if wide.dtype.kind == "c" and options.get("grid_mode"):  # SciPy drops it for complex input.
        real, imag = (
            scipys_result(name, part(wide), options | {"cval": part(options["cval"])})
            for part in (np.real, np.imag)
        )
        return real + 1j * imag
    return getattr(scipy.ndimage, name)(wide, output=wide.dtype, **options)


def scrambled(case, place, array):
    """The same values, with the axes in another order in memory and gaps along one."""
    if case.pick([True, False]) or array.size == 0:
        return place.put(array)
    order = [int(axis) for axis in case.rng.permutation(array.ndim)]
    held = place.put(np.repeat(array.transpose(order), 2, axis=-1).copy())[..., ::2]
    back = [int(axis) for axis in np.argsort(order)]
    return held.permute(back) if hasattr(held, "permute") else held.transpose(back)


def spline_filter(case):
    case.prefilter = case.cval = None
    return {}


def spline_filter1d(case):
    return spline_filter(case) | {"axis": int(case.rng.integers(-case.rank, case.rank))}


def zoom(case):
    def factor(n):
        ties = (2 * n - 1) / n
        return case.pick(
            [1, 0.5, 1.5, np.float32(0.7), case.rng.uniform(0.3, 1.6)] + [2, ties] * (case.rank < 4)
        )

    return {"zoom": [factor(n) for n in case.shape], "grid_mode": case.pick([True, False])}


def shift(case):
    return {
        "shift": [
            case.pick([0, 0.5, case.rng.uniform(-3, 3), float(case.positions(n))])
            for n in case.shape
        ]
    }


def map_coordinates(case):
    points = tuple(case.rng.integers(1, 9, case.pick([1, 2, 3])))
    table = np.stack([case.positions(n, points) for n in case.shape])
    return {"coordinates": table.astype(case.pick(["f8", "f4", "i4"]))}


def affine_transform(case):
    rank = case.rank
    offset = np.array([case.positions(n) / 2 for n in case.shape])
    matrix = np.round(4 * case.rng.uniform(-1, 1, (rank, rank)), case.pick([0, 9])) / 4
    homogeneous = np.block([[matrix, offset[:, None]], [np.zeros(rank), 1]])
    diagonal = np.where(matrix[0] == 0, 1, 2 * matrix[0])  # SciPy crashes on a zero.
    return {
        "matrix": case.pick([matrix, diagonal, homogeneous, homogeneous[:-1]]),
        "offset": offset,
    }


def rotate(case):
    angle = case.pick([90, 180, -90, case.rng.uniform(-360, 360), case.rng.uniform(-360, 360)])
    axes = [int(axis) for axis in case.rng.permutation(case.rank)[:2]]
    if angle % 90 != 0:
        # Positions differ by a few ulp. Odd sides keep the centre off a tie and off the edge.
        case.positions_are_exact = False
        for axis in axes:
            n = case.shape[axis]
            case.input = np.take(case.input, np.arange(max(n | 1, 3)) % n, axis)
        case.shape = case.input.shape
    return {"angle": angle, "axes": axes, "reshape": case.pick([True, False])}


def geometric_transform(case):
    def mapping(index, scale, *, bend):
        return tuple(
            scale * index[r % len(index)] + bend * index[-1] ** 2 for r in range(case.rank)
        )

    shape = tuple(int(n) for n in case.rng.integers(1, 7, case.pick([1, 2, 3])))
    return {
        "mapping": mapping,
        "output_shape": shape,
        "extra_arguments": (0.75,),
        "extra_keywords": {"bend": -0.05},
    }


@pytest.mark.parametrize(
    "parameters",
    [
        spline_filter,
        spline_filter1d,
        zoom,
        shift,
        map_coordinates,
        affine_transform,
        rotate,
        geometric_transform,
    ],
)
def test_promises_hold(parameters, place):
    name = parameters.__name__
    compared = 0
    for seed in range(CASES):
        case = Case(seed, 2 if name == "rotate" else 1, 2 if name == "spline_filter" else 0)
        if case.scipy_is_wrong():
            continue
        options = parameters(case) | {"order": case.order, "mode": case.mode}
        if case.prefilter is not None:
            options |= {"prefilter": case.prefilter, "cval": case.cval}
        # SciPy computes in float64 anyway. Giving it that type steers clear of its casts.
        wide = case.input.astype(np.result_type(case.input, np.float64))
        placed = {
            k: scrambled(case, place, v) if isinstance(v, np.ndarray) else v
            for k, v in options.items()
        }
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "It is recommended|The behavior of affine_transform")
            want = scipys_result(name, wide, options)
            result = getattr(ndimage, name)(
                scrambled(case, place, case.input),
                output=case.output,
                allow_float32=case.allow_float32,
                **placed,
            )
        assert isinstance(result, place.kind)
        got = place.get(result)
        assert (got.shape, got.dtype) == (want.shape, case.output), case
        padding = abs(case.cval or 0) if case.mode == "grid-constant" else 0
        scale = max(np.abs(wide).max(), np.abs(want).max(initial=0), padding)
        for part in (np.real, np.imag) if got.dtype.kind == "c" else (np.asarray,):
            assert_promise(case, part(got), part(want), scale)
        compared += 1
    assert compared > CASES // 2


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4"])
@pytest.mark.parametrize("order", [0, 1])
@pytest.mark.parametrize(
    ("side", "to", "grid_mode"), [(64, 128, True), (64, 96, True), (21, 121, False)]
)
def test_integers_equal_scipys_own_on_ties(place, dtype, order, side, to, grid_mode):
    limits = np.iinfo(dtype)
    image = np.random.default_rng(0).integers(
        limits.min, limits.max, (side, side), dtype, endpoint=True
    )
    options = {"order": order, "mode": "nearest", "grid_mode": grid_mode}
    got = place.get(ndimage.zoom(place.put(image), to / side, **options))
    np.testing.assert_array_equal(got, scipy.ndimage.zoom(image, to / side, **options))


@pytest.mark.parametrize("order", [1, 3])
def test_float32_error_does_not_grow_with_the_array(place, order):
    line = np.random.default_rng(0).random(1_000_003, np.float32)
    got = place.get(
        ndimage.zoom(place.put(line), 1.1, order=order, mode="mirror", allow_float32=True)
    )
    want = scipy.ndimage.zoom(line, 1.1, np.float64, order=order, mode="mirror")
    assert np.abs(got - want).max() <= 2e-5


def test_axes_equal_one_call_a_slice(place):
    batch = np.random.default_rng(0).random((2, 9, 11, 3))
    at = np.random.default_rng(1).uniform(-1, 10, (2, 4, 5))
    matrix = [[0.9, 0.2], [-0.1, 1.0]]
    for name, argument in [
        ("zoom", (1.5, 0.7)),
        ("shift", 0.3),
        ("map_coordinates", at),
        ("affine_transform", matrix),
        ("spline_filter", 3),
    ]:
        placed = place.put(argument) if argument is at else argument
        got = place.get(getattr(ndimage, name)(place.put(batch), placed, axes=(1, -2)))
        want = getattr(scipy.ndimage, name)(batch[1, ..., 2], argument)
        np.testing.assert_allclose(got[1, ..., 2], want, rtol=0, atol=1e-12 * np.abs(want).max())
