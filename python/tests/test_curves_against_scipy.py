"""The classes of one variable, interp_columns and the rasters, beside SciPy."""

import copy
import os
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import interpolate as theirs

import batten
from batten import interpolate as ours
from places import PLACES

SEEDS = range(round(25 * float(os.environ.get("BATTEN_TEST_SWEEP", "1"))))


@pytest.fixture(params=["numpy", "cupy"])
def place(request):
    return PLACES[request.param]()


def samples(random, fewest, *, is_complex=False):
    """Return x, y, its axis, and queries at the points, between them and beyond."""
    x = np.cumsum(random.uniform(0.3, 1.5, fewest + random.choice([0, 1, 2, 9, 700])))
    lines = list(random.integers(1, 4, random.integers(0, 3)))
    axis = int(random.integers(0, len(lines) + 1))
    shape = (*lines[:axis], len(x), *lines[axis:])
    y = random.normal(size=shape) + (1j * random.normal(size=shape) if is_complex else 0)
    queries = np.r_[random.choice(x, 4), x[0], x[-1], random.uniform(x[0] - 1, x[-1] + 1, 12)]
    return x, y, axis, queries.reshape(random.choice([1, 3]), -1)


def closed(y, axis):
    np.moveaxis(y, axis, 0)[-1] = np.moveaxis(y, axis, 0)[0]
    return y


def assert_same(got, want, tolerance=1e-10):
    want = np.asarray(want)
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    scale = max(1, np.abs(want[np.isfinite(want)]).max(initial=0))
    np.testing.assert_allclose(got, want, rtol=0, atol=tolerance * scale)


def by_parts(curve, use):
    """SciPy integrates only real B-splines."""
    if not isinstance(curve, theirs.BSpline) or curve.c.dtype.kind != "c":
        return use(curve)
    real, imag = (
        use(
            theirs.BSpline.construct_fast(curve.t, c.copy(), curve.k, curve.extrapolate, curve.axis)
        )
        for c in (curve.c.real, curve.c.imag)
    )
    return real + 1j * imag


def assert_same_curve(got, want, queries, place):
    at = place.put(queries)
    for nu in range(3):
        assert_same(place.get(got(at, nu)), want(queries, nu))
    for extrapolate in (True, False):
        assert_same(place.get(got(at, extrapolate=extrapolate)), want(queries, 0, extrapolate))
    assert_same(place.get(got.c), want.c)
    area = by_parts(want, lambda part: part.antiderivative()(queries))
    assert_same(place.get(got.antiderivative()(at)), area)
    a, b = queries.flat[-2:]
    assert_same(place.get(got.integrate(a, b)), by_parts(want, lambda part: part.integrate(a, b)))
    assert (got.axis, got.extrapolate) == (want.axis, want.extrapolate)


@pytest.mark.parametrize("seed", SEEDS)
def test_cubic_spline(seed, place):
    random = np.random.default_rng(seed)
    x, y, axis, queries = samples(random, 2, is_complex=seed % 4 == 0)
    slope = random.normal(size=np.delete(y.shape, axis))
    ends = ["not-a-knot", "clamped", "natural", (1, slope), (2, slope)]
    for bc_type in ("not-a-knot", [ends[i] for i in random.integers(0, 5, 2)], "periodic"):
        y = closed(y, axis) if bc_type == "periodic" else y
        got = ours.CubicSpline(place.put(x), place.put(y), axis, bc_type)
        assert_same_curve(got, theirs.CubicSpline(x, y, axis, bc_type), queries, place)


@pytest.mark.parametrize("seed", SEEDS)
def test_local_cubics(seed, place):
    random = np.random.default_rng(seed)
    x, y, axis, queries = samples(random, 2)
    y = y.round() if seed % 2 else y
    for name, options in [
        ("PchipInterpolator", {}),
        ("Akima1DInterpolator", {}),
        ("Akima1DInterpolator", {"method": "makima", "extrapolate": True}),
    ]:
        got = getattr(ours, name)(x, place.put(y), axis, **options)
        assert_same_curve(got, getattr(theirs, name)(x, y, axis, **options), queries, place)
    got = ours.CubicHermiteSpline(x, place.put(y), place.put(1j * y**2), axis)
    assert_same_curve(got, theirs.CubicHermiteSpline(x, y, 1j * y**2, axis), queries, place)


@pytest.mark.parametrize("seed", SEEDS)
def test_ppoly_and_its_roots(seed, place):
    random = np.random.default_rng(seed)
    x = np.cumsum(random.uniform(0.3, 1.5, random.integers(2, 9))) * random.choice([1, -1])
    c = random.normal(size=(2, random.integers(1, 8), len(x) - 1))
    got, want = ours.PPoly(place.put(c), x, axis=1), theirs.PPoly(c, x, axis=1)
    assert_same_curve(got, want, np.r_[x, random.uniform(x.min() - 1, x.max() + 1, 9)], place)
    assert_same(place.get(got.derivative(2).c), want.derivative(2).c)
    assert_same(place.get(got.x), x)
    for options in ((0.3, True, False), (0, False, True)):
        for own, line in zip(got.solve(*options), c, strict=True):
            other = theirs.PPoly(line, x).solve(*options)  # Its lines disturb one another's roots.
            assert_same(np.sort(place.get(own)), np.sort(other), 1e-9)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("k", range(6))
def test_make_interp_spline(seed, k, place):
    random = np.random.default_rng(seed)
    x, y, axis, queries = samples(random, k + 2, is_complex=seed % 4 == 0)
    lines = np.delete(y.shape, axis)
    ends = [
        [(nu + 1, random.normal(size=lines)) for nu in range(n)] for n in (k // 2, (k - 1) // 2)
    ]
    for bc_type in [None, [end or None for end in ends], "periodic"][: 3 if k > 1 else 1]:
        y = closed(y.real, axis) if bc_type == "periodic" else y
        got = ours.make_interp_spline(x, place.put(y), k, bc_type=bc_type, axis=axis)
        want = theirs.make_interp_spline(x, y, k, bc_type=bc_type, axis=axis)
        assert_same(place.get(got.t), want.t)
        if k == 0:  # SciPy cannot evaluate the antiderivative beyond the last, empty piece.
            assert_same(place.get(got(place.put(queries))), want(queries))
        else:
            assert_same_curve(got, want, queries, place)


KINDS = ["linear", "nearest", "nearest-up", "previous", "next", "zero", "slinear", "cubic", 2, 5]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_interp1d(seed, kind, place):
    random = np.random.default_rng(seed)
    x, y, axis, queries = samples(random, 6)
    queries.flat[0] = x[1] / 2 + x[2] / 2
    order = random.permutation(len(x))
    x, y = x[order], y.take(order, axis)
    each = random.normal(size=np.delete(y.shape, axis))
    for fill in (7, "extrapolate", (each, -1)):
        options = {"kind": kind, "axis": axis, "bounds_error": False, "fill_value": fill}
        got, want = (
            ours.interp1d(place.put(x), place.put(y), **options),
            theirs.interp1d(x, y, **options),
        )
        assert_same(place.get(got(place.put(queries))), want(queries))
    assert_same(place.get(got.x), want.x)
    assert_same(place.get(got.y), want.y)


@pytest.mark.parametrize("kind", ["linear", "nearest", "cubic"])
@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_interp1d_has_scipys_result_types(kind, dtype):
    x = np.arange(5, dtype=dtype)
    assert_same(ours.interp1d(x, x**2, kind)(x), theirs.interp1d(x, x**2, kind)(x))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("method", ["linear", "pchip", "cubic"])
def test_interp_columns_is_scipy_on_each_line(seed, method, place):
    random = np.random.default_rng(seed)
    x = np.cumsum(random.uniform(0.3, 1.5, (3, random.integers(2, 30))), 1) * [[1], [-1], [1]]
    y = random.normal(size=x.shape) * (1 if method == "pchip" else 1 + 2j)
    xi = random.uniform(0, 1.2, (3, 40)) * x[:, -1:] if seed % 2 else random.uniform(-9, 9, 40)
    got = place.get(ours.interp_columns(*map(place.put, (x, y, xi)), 1, method, fill_value=5))
    fit = {"pchip": theirs.PchipInterpolator, "cubic": theirs.CubicSpline}.get(
        method, lambda *line: theirs.make_interp_spline(*line, 1)
    )
    for points, values, at, own in zip(x, y, np.broadcast_to(xi, got.shape), got, strict=True):
        want = fit(np.sort(points), values[points.argsort()])(at, extrapolate=False)
        assert_same(own, np.where(np.isnan(want), 5, want))


@pytest.mark.parametrize("seed", SEEDS)
def test_rect_bivariate_spline(seed, place):
    random = np.random.default_rng(seed)
    kx, ky = seed % 5 + 1, seed // 5 % 5 + 1
    x, y = (np.cumsum(random.uniform(0.3, 1.5, random.integers(6, 20))) for _ in range(2))
    z = random.normal(size=(len(x), len(y)))
    got = ours.RectBivariateSpline(x, y, place.put(z), kx=kx, ky=ky)
    want = theirs.RectBivariateSpline(x, y, z, kx=kx, ky=ky)
    at = np.sort(random.uniform(-1, 22, (2, 9)))
    orders = {"dx": random.integers(kx), "dy": random.integers(ky)}
    assert_same(place.get(got(*map(place.put, at), **orders)), want(*at, **orders))
    pairs = at[0][:, None], at[1]
    assert_same(place.get(got.ev(*map(place.put, pairs), **orders)), want.ev(*pairs, **orders))
    for own, other in zip(got.tck, want.tck, strict=True):
        assert_same(place.get(own), other)
    assert got.integral(0, 3, 2, 40) == pytest.approx(want.integral(0, 3, 2, 40), abs=1e-10)


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "quintic", "pchip"])
@pytest.mark.parametrize("fill", [None, 3])
def test_on_grid_is_the_call_on_the_outer_product(method, fill, place):
    random = np.random.default_rng(0)
    axes = [np.cumsum(random.uniform(0.3, 1.5, n)) for n in (6, 9, 7)]
    values = random.normal(size=(6, 9, 7, 2)).astype("f4")
    grid = ours.RegularGridInterpolator(axes, place.put(values), method, False, fill)
    at = [random.uniform(0, 7, n) for n in (11, 3, 8)]
    want = place.get(grid(place.put(np.stack(np.meshgrid(*at, indexing="ij"), -1))))
    assert_same(place.get(grid.on_grid([place.put(at[0]), *at[1:]])), want)


def test_akimas_threshold_is_each_lines_own():
    x, y = np.arange(8.0), np.random.default_rng(0).random(8)
    both = ours.Akima1DInterpolator(x, np.stack([y, 1e12 * y], 1))(x[:-1] + 0.3)
    assert_same(both[:, 0], theirs.Akima1DInterpolator(x, y)(x[:-1] + 0.3))


X = np.array([0, 1, 2.5, 3, 5])
Y = np.array([[1, 2, 0, 4, 1], [0, 1, 3, 1, 0.0]])


@pytest.mark.parametrize(
    "make",
    [
        lambda y: ours.CubicSpline(X, y, 1, "periodic"),
        lambda y: ours.PchipInterpolator(X, y, 1).antiderivative(),
        lambda y: ours.PPoly(y, -np.r_[X, 6] + 5),
        lambda y: ours.make_interp_spline(X, y, 2, axis=1),
        lambda y: ours.interp1d(X, y, "next", bounds_error=False, fill_value=[1, 2]),
        lambda y: ours.interp1d([2], y[:, :1], fill_value="extrapolate"),
        lambda y: ours.RectBivariateSpline([0, 1], X, y, kx=1).partial_derivative(0, 1),
    ],
)
def test_copies_and_pickles_give_the_same_bits(make, place):
    curve, at = make(place.put(Y)), place.put(np.array([-1, 0.7, 4]))
    arguments = (at, at) if hasattr(curve, "func") else (at,)
    for other in (copy.deepcopy(curve), pickle.loads(pickle.dumps(curve))):
        np.testing.assert_array_equal(place.get(other(*arguments)), place.get(curve(*arguments)))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ours.CubicSpline(X[::-1], Y[0]), "strictly increasing"),
        (lambda: ours.CubicSpline(X + np.inf, Y[0]), "finite"),
        (lambda: ours.CubicSpline(X[:1], Y[0, :1]), "at least 2"),
        (lambda: ours.CubicSpline(X, Y), "doesn't match"),
        (lambda: ours.CubicSpline(X, Y + np.array([[0], [1]]) * X, 1, "periodic"), "line 1 differ"),
        (lambda: ours.CubicSpline(X, Y[0], bc_type="free"), "bc_type"),
        (lambda: ours.PchipInterpolator(X, Y * [[1], [np.nan]], 1), "line 1"),
        (lambda: ours.make_interp_spline(X, Y[0], 5), "at least 6"),
        (lambda: ours.BSpline([0, 2, 1, 3], [1, 1], 1), "non-decreasing"),
        (lambda: ours.interp1d(X, Y)(6), r"\(6\) is above"),
        (lambda: ours.interp1d(X, Y, fill_value=[1, 2, 3]), "fill_value"),
        (lambda: ours.interp_columns(Y, Y, [1], 1), "line 0 is not"),
        (lambda: ours.RectBivariateSpline(X, X, Y), "z has shape"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call()


def exact_spline(x, y, k, queries):
    """The not-a-knot spline in rational arithmetic, on the knots that float64 gives it."""
    t = list(map(Fraction, theirs.make_interp_spline(x, y, k).t))

    def basis(at):
        piece = min(max(i for i in range(len(t)) if t[i] <= at), len(x) - 1)
        row = [Fraction(i == piece) for i in range(len(t) - 1)]
        for d in range(1, k + 1):
            rises = [b and b * (at - t[i]) / (t[i + d] - t[i]) for i, b in enumerate(row)]
            row = [rises[i] + row[i + 1] - rises[i + 1] for i in range(len(row) - 1)]
        return row

    rows = np.array([[*basis(Fraction(a)), Fraction(b)] for a, b in zip(x, y, strict=True)])
    for i in range(len(x)):
        pivot = rows[i] / rows[i, i]
        rows -= np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return np.array([float(np.dot(basis(Fraction(at)), rows[:, -1])) for at in queries])


@pytest.mark.parametrize("spacing", ["graded", "random", "pairs"])
@pytest.mark.parametrize(
    ("name", "k"), [("CubicSpline", 3), *(("make_interp_spline", k) for k in (2, 3, 4, 5))]
)
def test_badly_spaced_knots_cost_at_most_ten_times_scipys_error(name, k, spacing, place):
    """One fit's rounding is luck, so each library's error is its worst over some lines."""
    random = np.random.default_rng(k)
    gaps = {
        "graded": 4.0 ** np.arange(14),
        "random": 10 ** random.uniform(-6, 0, 14),
        "pairs": np.resize([1, 1e-7], 14),
    }[spacing]
    x, y = np.cumsum(gaps), random.normal(size=(14, 4))
    queries = np.r_[x, (x[1:] + x[:-1]) / 2]
    want = np.transpose([exact_spline(x, line, k, queries) for line in y.T])
    degree = {} if name == "CubicSpline" else {"k": k}
    got = place.get(getattr(ours, name)(x, place.put(y), **degree)(place.put(queries)))
    error = np.abs(getattr(theirs, name)(x, y, **degree)(queries) - want).max()
    assert np.abs(got - want).max() <= 10 * error
