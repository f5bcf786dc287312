"""Objects copy, pickle and answer as SciPy's do."""

import copy
import pickle
import pickletools
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.interpolate
import scipy.spatial
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import interpolate, ndimage, nufft, spatial
from stored_objects import AXES, IMAGE, POINTS, QUERIES, VALUES, make, use

COPIERS = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
}
RELEASES = sorted((Path(__file__).parent / "data").glob("release_*.pickle"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_what_a_release_pickled_still_loads(release):
    stored = pickle.loads(release.read_bytes())
    assert len(stored) >= 10
    for name, (pickled, want) in stored.items():
        assert_allclose(use(pickle.loads(pickled)), want, rtol=0, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_gives_the_same_bits_on_the_same_device(place, copier):
    for name, thing in make(place.put).items():
        got = use(COPIERS[copier](thing), place.put)
        assert isinstance(got, place.kind), name
        assert_array_equal(place.get(got), place.get(use(thing, place.put)), name)


def test_a_pickle_holds_nothing_compiled_and_nothing_derived():
    things = make()
    before = {name: len(pickle.dumps(thing)) for name, thing in things.items()}
    _ = things["cubic"].tri, things["cubic"].values, things["Delaunay"].convex_hull
    _ = things["Weights"].indices, things["grid"].values, things["grid"](QUERIES, "linear")
    for name, thing in things.items():
        pickled = pickle.dumps(thing)
        assert len(pickled) < before[name] + 100, name
        assert not any(word == "batten._core" for _, word, _ in pickletools.genops(pickled)), name


class Labelled:
    """Its constructor is not its base's, and it has state in a slot and in its dictionary."""

    def __init__(self, label, *arguments):
        super().__init__(*arguments)
        self.label = label
        self.history = [label]
        self._grid = self._cache = self._spline = self._geometry = None  # Names that are its own.


class LabelledMesh(Labelled, spatial.Delaunay):
    __slots__ = ("label",)


class LabelledSurface(Labelled, interpolate.CloughTocher2DInterpolator):
    __slots__ = ("label",)


class LabelledGrid(Labelled, interpolate.RegularGridInterpolator):
    __slots__ = ("label",)


class LabelledSpline(Labelled, ndimage.Spline):
    __slots__ = ("label",)


class LabelledWeights(Labelled, interpolate.Weights):
    __slots__ = ("label",)


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (LabelledMesh, (POINTS,)),
        (LabelledSurface, (POINTS, VALUES)),
        (LabelledGrid, (AXES, IMAGE, "linear", False)),
        (LabelledSpline, (IMAGE,)),
        (LabelledWeights, (POINTS, QUERIES)),
    ],
)
def test_a_copy_keeps_a_subclasss_state(copier, kind, arguments):
    thing = kind("depth", *arguments)
    again = COPIERS[copier](thing)
    assert (type(again), again.label, again.history) == (kind, "depth", ["depth"])
    assert (again.history is thing.history) == (copier == "copy")
    assert_array_equal(use(again), use(thing))


class Locked(interpolate.LinearNDInterpolator):
    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}


class NamedPlan(ndimage.Resampling):
    __slots__ = ("name",)


def test_a_subclass_may_choose_its_own_state():
    surface = Locked(POINTS, VALUES)
    surface.lock, surface.fill_value = threading.Lock(), 5
    assert_array_equal(COPIERS["pickle"](surface)(QUERIES), surface(QUERIES))
    plan = NamedPlan.zoom(IMAGE.shape, 2)
    plan.name = "double"
    again = COPIERS["pickle"](plan)
    assert (type(again), again.name) == (NamedPlan, "double")


def test_damaged_weights_are_refused():
    restore, (home, indices, *rest) = make()["Weights"]._batten_state.__reduce__()
    for wrong in (indices + 25, indices[1:], np.where(indices == indices.max(), -1, indices)):
        with pytest.raises(batten.InvalidArgument, match="damaged"):
            restore(home, wrong, *rest)


def test_changing_an_objects_arrays_changes_neither_it_nor_its_pickle():
    torch = pytest.importorskip("torch")
    things = make(torch.tensor)
    want = {name: use(thing, torch.tensor) for name, thing in things.items()}
    for thing in things.values():
        for name in ("points", "values", "indices", "weights"):
            if hasattr(thing, name):
                getattr(thing, name)[...] = 0
    for name, thing in things.items():
        assert_array_equal(use(thing, torch.tensor), want[name], name)
        assert_array_equal(use(COPIERS["pickle"](thing), torch.tensor), want[name], name)
    assert things["grid"]([[0.3, 0.3]], "nearest") != 0
    assert things["Weights"].to_sparse().sum() > 0


@pytest.mark.parametrize(
    "xi", [(0.5, 0.25), [0.5, 0.25], [[0.5, 0.25]], ([0.5], 0.25), np.full(4, 0.5), np.ones((0, 2))]
)
@pytest.mark.parametrize("fields", [(), (1,), (3, 2)])
def test_results_have_scipys_shapes(xi, fields):
    def shapes(module):
        grid, values = np.ones(IMAGE.shape + fields), np.ones((len(POINTS), *fields))
        results = [module.RegularGridInterpolator(AXES, grid)(xi)]
        results += [module.interpn(AXES, grid, xi, way) for way in ("linear", "nearest", "pchip")]
        results += [module.griddata(POINTS, values, xi, way) for way in ("linear", "nearest")]
        return [np.shape(result) for result in results]

    if np.size(xi[0:1]) == 0:
        assert interpolate.interpn(AXES, np.ones(IMAGE.shape + fields), xi).shape == (0, *fields)
    else:
        assert shapes(interpolate) == shapes(scipy.interpolate)


def test_a_given_mesh_is_tri():
    for mesh in (spatial.Delaunay(POINTS), scipy.spatial.Delaunay(POINTS)):
        assert interpolate.LinearNDInterpolator(mesh, VALUES).tri is mesh
    mesh = spatial.Delaunay(POINTS)
    one, other = COPIERS["pickle"]([interpolate.LinearNDInterpolator(mesh, v) for v in VALUES.T])
    assert one.tri is other.tri


@pytest.mark.filterwarnings("error")
def test_a_scipy_mesh_warns_exactly_if_battens_differs():
    interpolate.CloughTocher2DInterpolator(scipy.spatial.Delaunay(POINTS), VALUES)
    lattice = scipy.spatial.Delaunay(np.argwhere(np.ones((5, 5))))
    interpolate.NearestNDInterpolator(lattice, VALUES)
    for call in (interpolate.LinearNDInterpolator, interpolate.Weights):
        with pytest.warns(UserWarning, match="mesh differs"):
            call(lattice, VALUES)


DAYS = np.array(["2030-01-01", "2030-01-03", "2030-01-07"], "M8[D]")


@pytest.mark.parametrize("unit", ["D", "h", "s", "ns"])
@pytest.mark.parametrize("asked", ["h", "m", "ns"])
@pytest.mark.parametrize("start", [np.datetime64(0, "D"), DAYS[0]])
def test_times_are_coordinates_in_any_units(unit, asked, start):
    kind = "M8" if start != DAYS[0] else "m8"
    times = DAYS if kind == "M8" else DAYS - start
    axis = times.astype(f"{kind}[{unit}]")
    when = np.append(times[0] + np.array([0, 36, 144, 145], "m8[h]"), times.dtype.type("NaT", "D"))
    when = when.astype(f"{kind}[{asked}]")
    hours, want = np.array([0.0, 48, 144]), [0, 36, 144, np.nan, np.nan]
    table = np.c_[hours, hours]

    assert_allclose(interpolate.interpn([axis], hours, when, bounds_error=False), want)
    assert_allclose(interpolate.griddata(axis, hours, when), want)
    grid = interpolate.RegularGridInterpolator((axis, [0, 1]), table, bounds_error=False)
    assert_allclose(COPIERS["pickle"](grid)((when, 0.5)), want)
    assert_allclose(grid([(time, 0.5) for time in when]), want)
    corners = np.repeat(axis, 2), np.tile([0, 1], 3)
    plane = interpolate.LinearNDInterpolator(corners, table.ravel(), rescale=True)
    assert_allclose(plane(when, 0.5), want, atol=1e-9)


def test_times_go_with_values_of_any_library(place):
    got = interpolate.interpn(
        [DAYS], place.put(np.array([0.0, 2, 6])), DAYS[:2] + np.timedelta64(1, "D")
    )
    assert_array_equal(place.get(got), [1, 3])


def test_months_and_times_beyond_the_axes_unit():
    months = np.array(["2031-01", "2031-02", "2031-03"], "M8[M]")
    assert interpolate.interpn([months], [0, 1, 2], np.array(["2031-02-15"], "M8[D]")) == 1.5
    far = DAYS[:1].astype("M8[s]") + np.timedelta64(2**64 // 10**9 + 10, "s")
    assert np.isnan(interpolate.interpn([DAYS.astype("M8[ns]")], [0, 1, 2], far, "linear", False))
    with pytest.raises(TypeError, match="xi is timedelta64"):
        interpolate.interpn([DAYS], [0, 1, 2], DAYS - DAYS[0])


@pytest.mark.parametrize("batch", [(2, 3), (1, 2, 1), (0, 2)])
def test_the_nufft_takes_any_leading_axes(place, batch):
    rng = np.random.default_rng(0)
    x, y, s = (place.put(rng.uniform(-3, 3, n)) for n in (9, 9, 4))
    plan = nufft.Plan(1, (4, 5), n_trans=max(1, int(np.prod(batch))))
    plan.setpts(x, y)
    calls = [
        ((9,), lambda c: nufft.nufft2d1(x, y, c, (4, 5))),
        ((4, 5), lambda f: nufft.nufft2d2(x, y, f)),
        ((9,), lambda c: nufft.nufft1d3(x, c, s)),
    ]
    for shape, call in calls:
        data = rng.random(batch + shape) + 0j
        got = place.get(call(place.put(data)))
        assert got.shape[: len(batch)] == batch
        for index in np.ndindex(batch):
            assert_array_equal(got[index], place.get(call(place.put(data[index]))))
    if 0 not in batch:
        assert plan.execute(place.put(np.ones((*batch, 9), complex))).shape == (*batch, 4, 5)


def test_float32_points_along_a_line_are_refused_in_every_form():
    x = np.linspace(0, 1, 50, dtype=np.float32)
    y = np.float32(0.1) * x + np.float32(0.3)
    for points in ((x, y), np.c_[x, y], COPIERS["pickle"](spatial.Delaunay(np.c_[x, y]))):
        with pytest.raises(batten.InvalidArgument, match="collinear to within rounding"):
            interpolate.LinearNDInterpolator(points, x)
