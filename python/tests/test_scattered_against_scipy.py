"""Seeded random scattered data, held to the promises against live SciPy."""

import os

import numpy as np
import pytest
import scipy.interpolate
import scipy.spatial
from numpy.testing import assert_allclose, assert_array_equal

from batten import interpolate, spatial

CASES = int(40 * float(os.environ.get("BATTEN_TEST_SWEEP", "1")))


def unit_points(rng, count, dimensions):
    """Centred points of unit size, where SciPy is a fair oracle, on a scale that loses no bits."""
    kind = rng.integers(3)
    points = rng.random((count, dimensions)) - 0.5
    if kind == 1:
        points = 0.15 * rng.standard_normal((count, dimensions))
    if kind == 2:
        points = points[rng.integers(4, size=count)] + 0.03 * rng.standard_normal(points.shape)
    return on_steps(points)


def on_steps(array):
    return np.round(array * 2.0**28) / 2.0**28


def moved(rng, *arrays):
    """The same shapes in other units and at another origin, without rounding."""
    offset = rng.choice([0, 5e5, 5e6], arrays[0].shape[1])
    scale = 2.0 ** rng.choice([0, 10, -330, 330])
    return [(array + offset) * scale for array in arrays]


def random_values(rng, count):
    shape = (count, *[(), (), (3,), (2, 2)][rng.integers(4)])
    values = rng.uniform(-1, 1, shape)
    return values + 1j * rng.uniform(-1, 1, shape) if rng.random() < 0.3 else values


def rows(table):
    return set(map(tuple, np.sort(table, axis=1).tolist()))


@pytest.mark.parametrize(
    ("method", "dimensions"),
    [("nearest", d) for d in (1, 2, 3, 5, 8)]
    + [("linear", d) for d in (1, 2, 3)]
    + [("cubic", d) for d in (1, 2)],
)
def test_griddata(place, method, dimensions):
    for seed in range(CASES // 2):
        rng = np.random.default_rng([seed, dimensions])
        points = unit_points(rng, rng.choice([5, 30, 500]), dimensions)
        queries = on_steps(rng.uniform(-0.6, 0.6, (300, dimensions)))
        values = random_values(rng, len(points))
        options = {"rescale": rng.random() < 0.3}
        if method != "nearest" and rng.random() < 0.5:
            options["fill_value"] = 7.0
        if (method, dimensions) == ("cubic", 2):
            oracle = scipy.interpolate.CloughTocher2DInterpolator
            want = oracle(points, values, tol=1e-13, **options)(queries)
        else:
            want = scipy.interpolate.griddata(points, values, queries, method, **options)

        points, queries = moved(rng, points, queries)
        got = interpolate.griddata(*map(place.put, (points, values, queries)), method, **options)
        assert isinstance(got, place.kind)
        got = place.get(got)
        assert (got.shape, got.dtype) == (want.shape, want.dtype)
        tolerance = 1e-9 if method == "cubic" else 1e-11
        assert_allclose(got, want, 0, tolerance * abs(values).max(), err_msg=f"seed {seed}")


@pytest.mark.parametrize("dimensions", [2, 3])
def test_delaunay(place, dimensions):
    for seed in range(CASES // 4):
        rng = np.random.default_rng(seed)
        points = unit_points(rng, rng.choice([5, 60, 1500]), dimensions)
        queries = on_steps(rng.uniform(-0.6, 0.6, (10, 20, dimensions)))
        want = scipy.spatial.Delaunay(points)
        far_points, far_queries = moved(rng, points, queries)
        got = spatial.Delaunay(place.put(far_points))
        simplices = place.get(got.simplices)
        assert rows(simplices) == rows(want.simplices)
        assert rows(place.get(got.convex_hull)) == rows(want.convex_hull)
        assert_array_equal(simplices, spatial.Delaunay(far_points).simplices)
        assert_array_equal(place.get(got.points), far_points)
        assert (got.npoints, got.ndim, got.nsimplex) == (want.npoints, want.ndim, want.nsimplex)

        found, theirs = (
            place.get(got.find_simplex(place.put(far_queries))),
            want.find_simplex(queries),
        )
        assert (found.shape, found.dtype) == (theirs.shape, theirs.dtype)
        assert_array_equal(found < 0, theirs < 0)
        assert_array_equal(
            np.sort(simplices[found[found >= 0]]), np.sort(want.simplices[theirs[found >= 0]])
        )


def neighbour_lists(starts, indices):
    return [row.tolist() for row in np.split(indices, starts[1:-1])]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_delaunay_attributes(place, dimensions):
    points = unit_points(np.random.default_rng(1), 200, dimensions)
    want, got = scipy.spatial.Delaunay(points), spatial.Delaunay(place.put(points))
    for name in ("vertex_to_simplex", "transform", "min_bound", "max_bound"):
        assert isinstance(getattr(got, name), place.kind)
        assert getattr(got, name) is getattr(got, name)
        ours, theirs = place.get(getattr(got, name)), getattr(want, name)
        assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert_array_equal(place.get(got.min_bound), want.min_bound)
    assert_array_equal(place.get(got.max_bound), want.max_bound)

    homes = place.get(got.simplices)[place.get(got.vertex_to_simplex)]
    assert (homes == np.arange(len(points))[:, None]).any(axis=1).all()

    ours, theirs = [*map(place.get, got.vertex_neighbor_vertices)], want.vertex_neighbor_vertices
    assert [array.dtype for array in ours] == [array.dtype for array in theirs]
    assert neighbour_lists(*ours) == [*map(sorted, neighbour_lists(*theirs))]


@pytest.mark.parametrize("dimensions", [2, 3])
def test_transform_is_scipys_for_the_same_simplices(place, dimensions):
    rng = np.random.default_rng(0)
    points = rng.random((300, dimensions))
    points[:100, 0] = -1e-13 * rng.random(100)  # Slivers on both sides of the limit.
    got = spatial.Delaunay(place.put(points))
    want = scipy.spatial.Delaunay(points)
    want.simplices = place.get(got.simplices)  # SciPy computes its transform when first asked.
    is_nan = np.isnan(want.transform[:, 0, 0])
    assert is_nan.any() and not is_nan.all()
    size = np.abs(want.transform).max(axis=(1, 2), keepdims=True)
    assert_array_equal(np.isnan(place.get(got.transform)), np.isnan(want.transform))
    assert_allclose(place.get(got.transform) / size, want.transform / size, 0, 1e-11)


def test_a_repeated_point_has_no_neighbours_and_the_simplex_of_the_first(place):
    points = np.array([[0, 0], [1, 0], [0, 1], [1, 1.2], [1, 0], [0.4, 0.4], [0, 0]])
    want, got = scipy.spatial.Delaunay(points), spatial.Delaunay(place.put(points))
    ours = neighbour_lists(*map(place.get, got.vertex_neighbor_vertices))
    assert ours == [*map(sorted, neighbour_lists(*want.vertex_neighbor_vertices))]
    homes = place.get(got.vertex_to_simplex)
    assert_array_equal(homes[[4, 6]], homes[[1, 0]])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("cause", ["collinear", "coplanar"])
def test_points_that_span_nothing_but_for_rounding_are_refused(place, cause, dtype):
    s, t = np.random.default_rng(0).random((2, 50))
    exact = np.c_[t, 0.1 * t + 0.3] if cause == "collinear" else np.c_[s, t, 0.1 * t - 0.7 * s]
    with pytest.raises(scipy.spatial.QhullError):
        scipy.interpolate.griddata(exact, s, exact)
    points, values = place.put(exact.astype(dtype)), place.put(s)
    mesh = spatial.Delaunay(points)
    for call in (
        lambda: interpolate.griddata(points, values, points),
        lambda: interpolate.LinearNDInterpolator(mesh, values),
        lambda: interpolate.Weights(points, points),
    ):
        with pytest.raises(RuntimeError, match=f"{cause} to within rounding"):
            call()
    assert_array_equal(place.get(interpolate.griddata(points, values, points, "nearest")), s)


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_a_track_between_far_stations(place, method):
    rng = np.random.default_rng(0)
    t = np.linspace(-0.5, 0.5, 400)
    points = np.r_[np.c_[t, 0 * t], [[0.1, 0.5], [-0.2, -0.5]]]
    values, queries = np.sin(points @ [3, 2]), rng.uniform(-0.5, 0.5, (500, 2))
    if method == "cubic":
        want = scipy.interpolate.CloughTocher2DInterpolator(points, values, tol=1e-13)(queries)
    else:
        want = scipy.interpolate.griddata(points, values, queries)
    got = interpolate.griddata(*map(place.put, (points, values, queries)), method)
    assert_allclose(place.get(got), want, 0, 1e-9 if method == "cubic" else 1e-11)


@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
def test_nearest_norms_and_bounds(place, p):
    rng = np.random.default_rng(0)
    points, values, queries = rng.random((200, 3)), rng.random(200), rng.random((500, 3))
    options = {"p": p, "distance_upper_bound": 0.1}
    want = scipy.interpolate.NearestNDInterpolator(points, values)(queries, **options)
    nearest = interpolate.NearestNDInterpolator(place.put(points), place.put(values))
    assert_array_equal(place.get(nearest(place.put(queries), **options)), want)


def test_accepts_what_scipy_accepts_along_the_hull():
    rng = np.random.default_rng(0)
    points = rng.random((50, 2)) - 0.5
    theirs = scipy.spatial.Delaunay(points)
    ends = points[theirs.convex_hull]
    along = rng.random((400, len(ends), 1))
    on_hull = ends[:, 0] * along + ends[:, 1] * (1 - along)
    for tol, noise in [(None, 3e-15), (1e-6, 1e-7), (0.2, 0.02)]:
        queries = on_hull + noise * rng.standard_normal(on_hull.shape)
        accepted = theirs.find_simplex(queries, bruteforce=True, tol=tol) >= 0
        ours = spatial.Delaunay(points).find_simplex(queries, tol=tol and tol * 1.001) >= 0
        assert accepted.any() and not ours.all()
        # At the default tolerance, SciPy's own rounding decides a few.
        assert (accepted & ~ours).mean() <= (0.002 if tol is None else 0)
