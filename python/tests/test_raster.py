"""Raster queries, and the output of Weights.apply."""

import pickle
import tracemalloc

import numpy as np
import pytest

import batten
from batten import interpolate, spatial
from batten.interpolate import Raster
from places import PLACES

RANDOM = np.random.default_rng(0)
POINTS, VALUES = RANDOM.random((60, 2)), RANDOM.random((60, 3))
X, Y = RANDOM.uniform(-0.1, 1.1, 9), np.linspace(1, 0, 5, dtype=np.float32)
MESH = tuple(np.meshgrid(X, Y, indexing="ij"))


@pytest.fixture(params=["numpy", "cupy"])
def place(request):
    return PLACES[request.param]()


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic"])
def test_griddata_gives_the_bits_of_the_rasters_points(method, place):
    points, values = place.put(POINTS), place.put(VALUES)
    want = interpolate.griddata(points, values, tuple(map(place.put, MESH)), method)
    for raster in Raster((place.put(X), place.put(Y))), Raster([X.tolist(), Y]):
        got = interpolate.griddata(points, values, raster, method)
        np.testing.assert_array_equal(place.get(got), place.get(want), strict=True)
    on_line = [
        interpolate.griddata(points[:, 0], values, xi, method) for xi in (Raster([X]), place.put(X))
    ]
    np.testing.assert_array_equal(*map(place.get, on_line), strict=True)


@pytest.mark.parametrize(
    "make",
    [
        interpolate.LinearNDInterpolator,
        interpolate.NearestNDInterpolator,
        interpolate.CloughTocher2DInterpolator,
        lambda points, values: (
            lambda xi: interpolate.griddata(spatial.Delaunay(points), values, xi)
        ),
        lambda points, values: (
            lambda xi: pickle.loads(pickle.dumps(interpolate.Weights(points, xi))).apply(values)
        ),
        lambda _, values: interpolate.RegularGridInterpolator(
            (np.linspace(0, 1, 6), np.arange(10)), values.reshape(6, 10, 3), "cubic", False
        ),
        lambda _, values: (
            lambda xi: interpolate.interpn(
                (np.linspace(0, 1, 6), np.arange(30)), values.reshape(6, 30), xi, bounds_error=False
            )
        ),
    ],
)
def test_every_interpolator_takes_a_raster(make, place):
    at = make(place.put(POINTS), place.put(VALUES))
    got, want = at(Raster((X, Y))), at(tuple(map(place.put, MESH)))
    np.testing.assert_allclose(place.get(got), place.get(want), atol=1e-13, strict=True)


def test_a_rasters_coordinates_are_not_formed():
    axis = np.linspace(0, 1, 1000)
    tracemalloc.start()
    result = interpolate.griddata(POINTS, VALUES[:, 0], Raster((axis, axis)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * result.nbytes


def test_a_raster_takes_times():
    days = np.datetime64("2020-01-01") + np.array([0, 10, 0, 10], "timedelta64[D]")
    hours = np.array(["2020-01-03T12"], "datetime64[h]")
    got = interpolate.griddata((days, [0, 0, 1, 1]), [0, 10, 0, 10], Raster((hours, [0.5])))
    np.testing.assert_allclose(got, [[2.5]])


def test_gradients_pass_through_a_raster():
    torch = pytest.importorskip("torch")
    values = torch.tensor(VALUES, requires_grad=True)
    raster = Raster((torch.tensor(X), torch.tensor(Y)))
    interpolate.griddata(torch.tensor(POINTS), values, raster, fill_value=0).sum().backward()
    want = interpolate.Weights(POINTS, MESH).adjoint(np.ones((9, 5, 3)))
    np.testing.assert_allclose(values.grad, want)


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ((), "1-D array"),
        (MESH, "1-D array"),
        (X, "1-D array"),
        ((X,), "1 axes"),
        ((X, 1j * Y), "real"),
    ],
)
def test_a_bad_raster_is_refused_by_name(axes, cause):
    with pytest.raises((batten.InvalidArgument, TypeError), match=cause):
        interpolate.griddata(POINTS, VALUES, Raster(axes))


def test_weights_write_into_an_output(place):
    weights = interpolate.Weights(place.put(POINTS), Raster((X, Y)))
    values = place.put(VALUES)
    want = place.get(weights.apply(values))
    for dtype in (np.float64, np.float32):
        output = place.put(np.zeros((3, 5, 9), dtype)).T
        assert weights.apply(values, output=output) is output
        np.testing.assert_array_equal(place.get(output), want.astype(dtype))
        made = place.get(weights.apply(values, output=dtype))
        np.testing.assert_array_equal(made, want.astype(dtype), strict=True)
    with pytest.raises(RuntimeError, match="output has shape"):
        weights.apply(values, output=place.put(np.zeros(3)))
    with pytest.raises((ValueError, RuntimeError), match="complex"):
        weights.apply(1j * values, output=output)


def test_weights_may_overwrite_their_values():
    values = VALUES.copy()
    interpolate.Weights(POINTS, POINTS[::-1]).apply(values, output=values)
    np.testing.assert_allclose(values, VALUES[::-1])
