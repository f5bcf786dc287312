"""SciPy's forms, types and exceptions for scattered data, and what batten adds."""

import gc
import inspect
import pickle

import numpy as np
import pytest
import scipy.interpolate
import scipy.spatial
from numpy.testing import assert_allclose, assert_array_equal

from batten import interpolate, spatial
from places import gpu_library

RNG = np.random.default_rng(0)
POINTS, VALUES, QUERIES = RNG.random((40, 2)), RNG.random(40), RNG.random((25, 2))
TRIANGLE = [[0, 0], [2, 0], [0, 2]]
METHODS = ["nearest", "linear", "cubic"]
CLASSES = ["NearestNDInterpolator", "LinearNDInterpolator", "CloughTocher2DInterpolator"]


@pytest.mark.parametrize(
    "xi",
    [
        [0.5, 0.5],
        [0.5, 0.5, 0.4, 0.6],
        (0.5, 0.5),
        (QUERIES[:, :1], QUERIES[:4, 1]),
        (QUERIES[:, 0], 0.5),
        ([0.3, 0.4], np.float32(0.5)),
        np.empty((0, 2)),
        [],
        QUERIES.reshape(5, 5, 2).astype(">f4")[::-1],
    ],
)
@pytest.mark.parametrize("method", METHODS)
def test_forms_of_xi(xi, method):
    values = np.outer(POINTS.sum(axis=1), [1, 2, 3])
    want = scipy.interpolate.griddata(POINTS, values, xi, method)
    for points in (POINTS, POINTS.tolist(), tuple(POINTS.T), np.asfortranarray(POINTS)):
        got = interpolate.griddata(points, values, xi, method)
        assert got.shape == want.shape
        assert_allclose(got, want, atol=1e-5)


@pytest.mark.parametrize("xi", [0.5, [0.5], QUERIES[:, :1], QUERIES, (QUERIES[:, 0],)])
def test_forms_on_a_line(xi):
    for points in (POINTS[:, 0], POINTS[:, :1], (POINTS[:, 0],)):
        want = scipy.interpolate.griddata(points, VALUES, xi)
        got = interpolate.griddata(points, VALUES, xi)
        assert got.shape == want.shape
        assert_allclose(got, want)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f4", "c8", "c16"])
@pytest.mark.parametrize("method", METHODS)
def test_result_types_and_fills(dtype, method):
    arguments = (TRIANGLE, np.ones(3, dtype), [[0, 0], [9, 9]], method)
    got, want = interpolate.griddata(*arguments), scipy.interpolate.griddata(*arguments)
    assert got.dtype == want.dtype
    assert_array_equal([got.real, got.imag], [want.real, want.imag])


def test_objects_long_doubles_and_a_masked_fill():
    for dtype in (object, np.longdouble):
        points, xi = np.array(TRIANGLE, dtype), np.array([[1, 0], [0, 1], [9, 9]], dtype)
        got = interpolate.griddata(points, [1, 3, None], xi, fill_value=np.ma.masked)
        assert_array_equal(got, [2, np.nan, np.nan])


def test_an_interpolators_mesh_can_be_shared():
    mesh = interpolate.LinearNDInterpolator(POINTS, VALUES).tri
    assert_array_equal(mesh.simplices, spatial.Delaunay(POINTS).simplices)
    assert_array_equal(interpolate.CloughTocher2DInterpolator(mesh, VALUES)(POINTS), VALUES)


def test_tuples_of_arrays_stay_on_their_device(place):
    x, y = place.put(QUERIES[:, :1]), place.put(QUERIES[:, 1].astype("f4"))
    points = tuple(place.put(axis) for axis in POINTS.T)
    for xi, on_host in [
        ((x, y), (QUERIES[:, :1], place.get(y))),
        ((x, 0.5), (QUERIES[:, :1], 0.5)),
    ]:
        got = interpolate.griddata(points, VALUES.tolist(), xi)
        assert isinstance(got, place.kind)
        assert_array_equal(place.get(got), interpolate.griddata(POINTS, VALUES, on_host))


@pytest.mark.parametrize(
    "pair",
    [
        (interpolate.griddata, scipy.interpolate.griddata),
        (interpolate.NearestNDInterpolator, scipy.interpolate.NearestNDInterpolator),
    ],
)
def test_signatures_are_scipys_with_keyword_only_extras(pair):
    ours, theirs = (inspect.signature(f).parameters for f in pair)
    positional = [key for key, p in ours.items() if p.kind is not p.KEYWORD_ONLY]
    assert positional[: len(theirs)] == list(theirs)
    assert set(positional[len(theirs) :]) <= {"simplex_tolerance"}  # New in SciPy 1.18.


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: interpolate.griddata(POINTS, VALUES, QUERIES, "quintic"), ValueError, "cubic"),
        (lambda: interpolate.griddata(POINTS, VALUES[1:], QUERIES), ValueError, "number of points"),
        (lambda: interpolate.griddata(POINTS, VALUES, [1, 2, 3]), ValueError, "2 dimensions"),
        (
            lambda: interpolate.griddata(POINTS, VALUES, ([1, 2], [1, 2, 3])),
            ValueError,
            "broadcast",
        ),
        (lambda: interpolate.griddata(POINTS, VALUES, QUERIES, fill_value=1j), TypeError, "fill"),
        (
            lambda: interpolate.griddata(POINTS, POINTS, QUERIES, fill_value=[1, 2]),
            TypeError,
            "fill",
        ),
        (
            lambda: interpolate.griddata(np.eye(5, 4), range(5), np.eye(4), extrapolate=True),
            ValueError,
            "at most 3",
        ),
        (lambda: interpolate.griddata(1.0, [1], [1]), ValueError, "shape"),
        (lambda: interpolate.LinearNDInterpolator([0, 1], [0, 1]), ValueError, "at least 2-D"),
        (
            lambda: interpolate.LinearNDInterpolator(
                spatial.Delaunay(POINTS), VALUES, rescale=True
            ),
            ValueError,
            "rescale",
        ),
        (
            lambda: interpolate.LinearNDInterpolator(POINTS, VALUES)(QUERIES, simplex_tolerance=0),
            ValueError,
            "positive",
        ),
        (lambda: interpolate.NearestNDInterpolator(POINTS, VALUES)(QUERIES, q=1), TypeError, "q"),
        (
            lambda: interpolate.NearestNDInterpolator(POINTS, VALUES, tree_options={"a": 1}),
            TypeError,
            "a",
        ),
        (
            lambda: interpolate.NearestNDInterpolator(POINTS, VALUES, tree_options={"boxsize": 1}),
            NotImplementedError,
            "periodic",
        ),
        (lambda: spatial.Delaunay([[0, 0], [1, 1], [2, 2]]), RuntimeError, "collinear"),
        (lambda: spatial.Delaunay([[0, 0], [1, 1], [2, np.nan]]), ValueError, "not finite"),
        (lambda: spatial.Delaunay(POINTS, incremental=True), NotImplementedError, "incremental"),
    ],
)
def test_errors_name_the_cause(call, error, text):
    with pytest.raises(error, match=text):
        call()


def test_the_distance_bound_is_strict_and_max_distance_is_not():
    nearest = interpolate.NearestNDInterpolator(TRIANGLE, [1, 3, 5])
    assert_array_equal(nearest([[5, 4], [5, 3.9]], distance_upper_bound=5), [np.nan, 3])
    got = interpolate.griddata(
        TRIANGLE, [1, 3, 5], [[5, 4], [5, 4.1]], "nearest", -1, max_distance=5
    )
    assert_array_equal(got, [3, -1])


@pytest.mark.parametrize("name", CLASSES)
def test_classes_share_a_mesh_own_their_data_and_pickle(place, name):
    make = getattr(interpolate, name)
    points, values, queries = map(place.put, (POINTS, VALUES, QUERIES))
    mesh = spatial.Delaunay(points)
    interpolators = [make(points, values, max_distance=0.1), make(mesh, values, max_distance=0.1)]
    interpolators.append(pickle.loads(pickle.dumps(interpolators[0])))
    points[:] = values[:1] = 0
    del mesh
    gc.collect()
    want = make(scipy.spatial.Delaunay(POINTS), VALUES, max_distance=0.1)(QUERIES)
    for interpolator in interpolators:
        assert_array_equal(place.get(interpolator(queries)), want)
    with pytest.raises(AttributeError):
        interpolators[0].values = values


def test_duplicates_and_closest_simplex(place):
    mesh = spatial.Delaunay(place.put(np.array([*TRIANGLE, [2, 0]])))
    assert_array_equal(place.get(mesh.coplanar), [[3, 0, 1]])
    assert_array_equal(place.get(mesh.neighbors), [[-1, -1, -1]])
    simplices, points, distances = map(place.get, mesh.closest_simplex([[5, -4], [0.5, 1]]))
    assert_array_equal(simplices, [0, 0])
    assert_array_equal(points, [[2, 0], [0.5, 1]])
    assert_array_equal(distances, [5, 0])


@pytest.mark.parametrize("method", ["nearest", "linear"])
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_weights(place, method, dimensions):
    points, fields = RNG.random((30, dimensions)), RNG.random((30, 4))
    queries = RNG.uniform(-0.1, 1.1, (6, 7, dimensions))
    want = interpolate.griddata(points, fields, queries, method, 0)
    weights = interpolate.Weights(place.put(points), place.put(queries), method)
    assert_array_equal(place.get(weights.apply(place.put(fields), fill_value=0)), want)
    assert_allclose(weights.to_sparse() @ fields, want.reshape(42, 4), atol=1e-15)


def test_weights_take_their_options_by_name():
    with pytest.raises(TypeError, match="positional"):
        interpolate.Weights(POINTS, QUERIES, "linear", np.nan)  # griddata's fill_value.
    with pytest.raises(TypeError, match="positional"):
        interpolate.Weights(POINTS, QUERIES, "nearest").apply(VALUES, np.empty(len(QUERIES)))


def test_mixed_devices_are_refused():
    cupy = gpu_library("cupy")
    with pytest.raises(ValueError, match="xi is on the CPU and points is on CUDA"):
        interpolate.griddata(cupy.asarray(POINTS), cupy.asarray(VALUES), QUERIES)


def test_objects_follow_the_current_stream_and_outlive_it():
    cupy = gpu_library("cupy")
    want = interpolate.griddata(POINTS, VALUES, QUERIES)
    with cupy.cuda.Stream(non_blocking=True):
        cupy.sort(cupy.random.random(1 << 24))
        weights = interpolate.Weights(cupy.asarray(POINTS) + 0, cupy.asarray(QUERIES) + 0)
    gc.collect()
    with cupy.cuda.Stream(non_blocking=True):
        cupy.sort(cupy.random.random(1 << 24))
        got = weights.apply(cupy.asarray(VALUES) + 0)
        del weights
        assert_array_equal(got.get(), want)


def test_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    got = interpolate.LinearNDInterpolator(jnp.array(TRIANGLE), jnp.array([1, 3, 5]))(
        jnp.ones(1) / 2, 0.5
    )
    assert isinstance(got, jnp.ndarray)
    assert got.tolist() == [2.5]
