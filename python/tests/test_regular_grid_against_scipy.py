"""RegularGridInterpolator and interpn beside SciPy's, whose legacy splines are accurate."""

import os
import pickle

import numpy as np
import pytest
import scipy.interpolate
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten.interpolate import RegularGridInterpolator, interpn

CASES = int(12 * float(os.environ.get("BATTEN_TEST_SWEEP", "1")))
FEWEST = {"nearest": 1, "linear": 1, "slinear": 2, "cubic": 4, "quintic": 6, "pchip": 4}
AXES = ([0, 1, 3, 4, 7, 9], [5.0, 2.0, 1.0, 0.5, 0.0, -2.0])
VALUES = np.random.default_rng(0).random((6, 6))


@pytest.mark.parametrize("method", FEWEST)
def test_random_grids(place, method):
    theirs = f"{method}_legacy" if method in ("slinear", "cubic", "quintic") else method
    for seed in range(CASES):
        rng = np.random.default_rng(seed)
        shape = FEWEST[method] + rng.integers(0, 6, rng.integers(1, 5))
        axes = [np.cumsum(rng.uniform(0.2, 2, n)) * rng.choice([1, -1]) for n in shape]
        values = rng.random((*shape, *[(), (2,), (3, 2)][seed % 3]))
        if method != "pchip" and seed % 4 == 1:
            values = values + 1j * rng.random(values.shape)
        xi = np.stack(
            [
                rng.choice(x, (4, 5)) + rng.choice([0, 0.2], (4, 5)) * rng.normal(size=(4, 5))
                for x in axes
            ],
            -1,
        )
        options = {"bounds_error": False, "fill_value": [np.nan, None, 2][seed // 2 % 3]}
        want = scipy.interpolate.interpn(axes, values, xi, theirs, **options)
        got = interpn(
            [place.put(x) for x in axes], place.put(values), place.put(xi), method, **options
        )
        assert isinstance(got, place.kind)
        assert_allclose(place.get(got), want, rtol=1e-10, atol=1e-10, strict=True)


@pytest.mark.parametrize("method", ["slinear", "cubic", "quintic"])
@pytest.mark.parametrize("nu", [(1, 0), (1, 2), (0, 7)])
def test_derivatives(place, method, nu):
    solver = pytest.importorskip("scipy.sparse.linalg").spsolve
    xi = np.array([[0.5, 0.7], [9, -2], [3, 1]])
    want = scipy.interpolate.RegularGridInterpolator(AXES, VALUES, method, solver=solver)(xi, nu=nu)
    ours = RegularGridInterpolator(AXES, place.put(VALUES), method, solver=solver)
    assert_allclose(place.get(ours(place.put(xi), nu=nu)), want, atol=1e-10)


def test_forms_of_xi_and_of_the_method():
    ours = RegularGridInterpolator(AXES, VALUES)
    theirs = scipy.interpolate.RegularGridInterpolator(AXES, VALUES)
    for xi in [(1.5, 0.2), [1.5, 0.2], ([[1], [2]], [0, 1, 2]), np.empty((0, 2))]:
        assert_allclose(ours(xi), theirs(xi), atol=1e-14, strict=True)
        assert_array_equal(ours(xi, "nearest"), theirs(xi, "nearest"))
    want = scipy.interpolate.interpn(
        [np.sort(x) for x in AXES], VALUES[:, ::-1], [2.0, 3.0], "splinef2d"
    )
    assert_allclose(interpn(AXES, VALUES, [2.0, 3.0], "splinef2d"), want, atol=1e-12)


def test_nearest_keeps_float32():
    for method, dtype in [("nearest", np.float32), ("linear", np.float64)]:
        assert interpn(AXES, VALUES.astype("float32"), [1, 1], method).dtype == dtype


def test_it_owns_its_values_and_pickles():
    values = VALUES.copy()
    ours = RegularGridInterpolator(AXES, values, "cubic", False, None)
    values[:] = 0
    assert_allclose(ours([1, 2], "pchip"), [VALUES[1, 1]])
    assert_array_equal(pickle.loads(pickle.dumps(ours))([10, 2]), ours([10, 2]))


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((([0, 2, 1, 3, 4, 5], AXES[1]), VALUES, [1, 1]), "strictly ascending or descending"),
        ((([0, 1, 2], [0, 1]), np.ones((3, 2)), [1, 1], "cubic"), "3 points in dimension 0"),
        ((AXES, VALUES, [1, 6]), "out of bounds in dimension 1"),
        ((AXES, VALUES, [1, 1], "spline"), "must be one of"),
        ((AXES, VALUES + 0j, [1, 1], "pchip"), "real values"),
        ((AXES, VALUES, [1, 1], "linear", False, 1j), "fill_value"),
        ((AXES, VALUES, [1, 1], "splinef2d", False, None), "extrapolation"),
    ],
)
def test_errors_name_their_cause(arguments, text):
    with pytest.raises(batten.InvalidArgument, match=text):
        interpn(*arguments)
