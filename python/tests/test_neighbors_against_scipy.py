"""KDTree, RBFInterpolator, natural neighbours and griddata above 3-D, beside SciPy."""

import os

import numpy as np
import pytest
import scipy.interpolate
import scipy.spatial

import batten
from batten import interpolate, spatial
from places import PLACES

SEEDS = range(round(16 * float(os.environ.get("BATTEN_TEST_SWEEP", "1"))))
KERNELS = [
    *("linear", "thin_plate_spline", "cubic", "quintic", "multiquadric"),
    *("inverse_multiquadric", "inverse_quadratic", "gaussian"),
]
SQUARE = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])


@pytest.fixture(params=["numpy", "cupy"])
def place(request):
    return PLACES[request.param]()


@pytest.mark.parametrize("seed", SEEDS)
def test_kd_tree(seed, place):
    random = np.random.default_rng(seed)
    m, p = 1 + seed % 8, random.choice([1, 1.5, 2, 2, 3, np.inf])
    points, queries = random.random((300, m)), random.uniform(-0.5, 1.5, (4, 9, m))
    box = [None, 1, random.choice([0, 1.5], m)][seed % 3]
    ours, theirs = (
        spatial.KDTree(place.put(points), boxsize=box),
        scipy.spatial.KDTree(points, boxsize=box),
    )
    for k, bound in [(1, np.inf), (6, 0.4), (40, np.inf), ([3, 1, 305], np.inf)]:
        got = ours.query(place.put(queries), k, p=p, distance_upper_bound=bound)
        distances, indices = theirs.query(queries, k, p=p, distance_upper_bound=bound)
        np.testing.assert_array_max_ulp(place.get(got[0]), distances, 4)
        np.testing.assert_array_equal(place.get(got[1]), indices, strict=True)
    radii = random.uniform(0, 0.7, 9)
    want = theirs.query_ball_point(queries, radii, p)
    assert ours.query_ball_point(place.put(queries), place.put(radii), p).tolist() == want.tolist()
    offsets, indices = map(place.get, ours.query_radius(place.put(queries), radii, p))
    assert indices.tolist() == [index for row in want.flat for index in row]
    lengths = place.get(ours.query_ball_point(place.put(queries), radii, p, return_length=True))
    np.testing.assert_array_equal(lengths.ravel(), np.diff(offsets))
    assert ours.query_ball_tree(ours, 0.2, p) == theirs.query_ball_tree(theirs, 0.2, p)
    assert ours.query_pairs(0.3, p) == theirs.query_pairs(0.3, p)
    assert place.get(ours.query_pairs(0.3, p, output_type="ndarray")).tolist() == sorted(
        map(list, theirs.query_pairs(0.3, p))
    )


@pytest.mark.parametrize("radius", [0.1, 0.2, 0.1 * 2**0.5, 0.3, 0.5])
def test_a_radius_that_just_reaches_a_lattice_agrees(radius, place):
    points = 0.1 * np.indices((7, 7)).reshape(2, -1).T
    got = spatial.KDTree(place.put(points)).query_ball_point(points.tolist(), radius)
    want = [np.flatnonzero(((points - at) ** 2).sum(1) <= radius**2).tolist() for at in points]
    assert got.tolist() == want


def test_one_query_gives_scipys_scalars():
    for name in ("query", "query_ball_point"):
        got, want = (getattr(m.KDTree(SQUARE), name)([0.1, 0], 1) for m in (spatial, scipy.spatial))
        assert (type(got), list(map(type, got))) == (type(want), list(map(type, want)))
        assert sorted(got) == sorted(want)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("neighbors", [None, 25])
def test_rbf(seed, neighbors, place):
    random = np.random.default_rng(seed)
    m = random.integers(2, 4)
    y, x = random.random((70, m)), random.random((30, m))
    d = random.normal(size=(70, 2)) * random.choice([1, 1j]) if seed % 3 else random.normal(size=70)
    smoothing = [0.0, 0.1, random.random(70)][random.integers(3)]
    options = (KERNELS[seed % 8], 10.0, random.choice([None, 2]))
    want = scipy.interpolate.RBFInterpolator(y, d, neighbors, smoothing, *options)(x)
    fit = interpolate.RBFInterpolator(place.put(y), place.put(d), neighbors, smoothing, *options)
    scale = max(np.abs(d).max(), np.abs(want).max())
    np.testing.assert_allclose(
        place.get(fit(place.put(x))), want, rtol=0, atol=1e-8 * scale, strict=True
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_linear_above_3d(seed, place):
    random = np.random.default_rng(seed)
    m = 4 + seed % 5
    points = random.random((max(16, 2 ** (11 - m)), m)) * random.uniform(0.5, 2, m)
    values = random.normal(size=(len(points), 2))
    xi = np.r_[random.dirichlet(np.full(len(points), 0.3), 30) @ points, random.random((20, m))]
    got = interpolate.LinearNDInterpolator(place.put(points), place.put(values))(place.put(xi))
    want = scipy.interpolate.griddata(points, values, xi)
    np.testing.assert_allclose(place.get(got), want, rtol=0, atol=1e-10 * np.abs(values).max())

    at_points = interpolate.griddata(place.put(points), place.put(values), place.put(points))
    np.testing.assert_array_equal(place.get(at_points), values)

    faces = scipy.spatial.ConvexHull(points).simplices[:20]
    shares = random.dirichlet(np.ones(m), len(faces))[..., None]
    on_hull = interpolate.Weights(place.put(points), place.put((shares * points[faces]).sum(1)))
    np.testing.assert_allclose(
        place.get(on_hull.apply(place.put(values))), (shares * values[faces]).sum(1), atol=1e-10
    )


def test_natural_neighbours_reproduce_planes_and_keep_the_range(place):
    random = np.random.default_rng(0)
    along = np.linspace(0, 1, 400)[:, None]
    points = np.concatenate([a + along * (b - a) for a, b in random.random((6, 2, 2))]).round(5)
    values = np.c_[points @ [2, -3], random.choice([-1, 1], len(points))]
    xi = random.random((3000, 2))
    got = place.get(
        interpolate.griddata(place.put(points), place.put(values), place.put(xi), "natural")
    )
    inside = scipy.spatial.Delaunay(points).find_simplex(xi) >= 0
    np.testing.assert_array_equal(np.isfinite(got[:, 0]), inside)
    np.testing.assert_allclose(got[inside, 0], xi[inside] @ [2, -3], rtol=0, atol=1e-12)
    assert np.abs(got[inside, 1]).max() <= 1 + 1e-14
    matrix = interpolate.Weights(place.put(points), place.put(xi), "natural").to_sparse()
    np.testing.assert_allclose((matrix @ values)[inside], got[inside], atol=1e-14)


def test_natural_neighbours_have_gradients():
    torch = pytest.importorskip("torch")
    values = torch.arange(4.0, dtype=torch.float64, requires_grad=True)
    interpolate.griddata(SQUARE, values, [[0.5, 0.5]], "natural").sum().backward()
    np.testing.assert_allclose(values.grad, 0.25)


def test_a_singular_system_is_a_linalg_error(place):
    points = place.put(SQUARE[[0, 1, 2, 3, 1]])
    with pytest.raises(np.linalg.LinAlgError, match="point 4 repeats point 1"):
        interpolate.RBFInterpolator(points, points)
    with pytest.raises(np.linalg.LinAlgError, match="query 1 is singular"):
        interpolate.RBFInterpolator(points, points, 3)([[0, 0.9], [1, 0]])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: spatial.KDTree([0, 1]), r"shape \(n, m\)"),
        (lambda: spatial.KDTree(SQUARE, boxsize=1), "outside the periodic box"),
        (lambda: spatial.KDTree(SQUARE).query([0, 0], 0), "k is 0"),
        (lambda: spatial.KDTree(SQUARE).query([0, 0], 1.5), "k is 1.5"),
        (lambda: spatial.KDTree(SQUARE).query([0, 0], []), r"k is \[\]"),
        (lambda: spatial.KDTree(SQUARE).query([0, 0, 0]), "length 2"),
        (lambda: spatial.KDTree(SQUARE).query_ball_point([0, 0], -1), "radius"),
        (lambda: spatial.KDTree(SQUARE).query_ball_point(SQUARE, [1, 2]), "radius has shape"),
        (lambda: interpolate.RBFInterpolator(SQUARE, SQUARE, kernel="quintic"), "too few points"),
        (lambda: interpolate.RBFInterpolator(SQUARE, SQUARE, np.nan), "neighbors"),
        (lambda: interpolate.RBFInterpolator(SQUARE, SQUARE)([0, 0]), "2-dimensional"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call()
