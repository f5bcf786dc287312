"""Labels, ITK's edges, NIfTI placements and local holes, beside the tools that define them."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage

import batten
from batten import ndimage
from batten.ndimage import Placement
from places import PLACES

SEEDS = range(round(10 * float(os.environ.get("BATTEN_TEST_SWEEP", "1"))))
CENTRED = {"order": 1, "mode": "nearest", "grid_mode": True}


@pytest.fixture(params=["numpy", "cupy"])
def place(request):
    return PLACES[request.param]()


def random_labels(seed):
    """Factors of 2, 1.5 and 0.5 make many ties."""
    random = np.random.default_rng(seed)
    labels = random.integers(-1, 5, 2 * random.integers(2, 9, random.integers(2, 4)), np.int16)
    return labels, tuple(round(n * random.choice([0.5, 1, 1.37, 1.5, 2])) for n in labels.shape)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("rule", ["nearest", "lowest"])
def test_labels_are_batchgenerators(seed, rule, place):
    utils = pytest.importorskip("batchgenerators.augmentations.utils")
    labels, shape = random_labels(seed)
    want = utils.resize_segmentation(labels, shape, 1, seg_tiebreak=rule)
    got = place.get(ndimage.zoom_to(place.put(labels), shape, labels=rule, **CENTRED))
    np.testing.assert_array_equal(got, want, strict=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_rule_is_a_vote_among_scipys_masks(seed, place):
    labels, shape = random_labels(seed)
    factors = np.divide(shape, labels.shape)
    each = np.unique(labels)
    scores = np.array([scipy_ndimage.zoom(1.0 * (labels == c), factors, **CENTRED) for c in each])
    nearest = scipy_ndimage.zoom(labels, factors, **CENTRED | {"order": 0})
    is_best = np.take_along_axis(scores, each.searchsorted(nearest)[None], 0)[0] == scores.max(0)
    highest = each[::-1][(scores[::-1] >= 0.5).argmax(0)]
    for rule, want in {
        "lowest": each[scores.argmax(0)],
        "nearest": np.where(is_best, nearest, each[scores.argmax(0)]),
        "majority": np.where(scores.max(0) >= 0.5, highest, 0),
    }.items():
        got = ndimage.zoom(place.put(labels), factors, labels=rule, **CENTRED)
        np.testing.assert_array_equal(place.get(got), want)


def test_every_function_that_samples_takes_labels():
    labels = np.random.default_rng(0).integers(0, 3, (7, 8)) * 10
    at = np.random.default_rng(1).uniform(0, 6, (2, 5, 4))
    for call in [
        lambda x, **k: ndimage.shift(x, 0.3, **k),
        lambda x, **k: ndimage.rotate(x, 20, **k),
        lambda x, **k: ndimage.affine_transform(x, [[0.7, 0.2], [0.1, 0.8]], 0.013, **k),
        lambda x, **k: ndimage.projective_transform(x, np.eye(3) + 0.013, **k),
        lambda x, **k: ndimage.map_coordinates(x, at, **k),
        lambda x, **k: ndimage.geometric_transform(
            x, lambda i: (i[0] * 0.7 + 0.01, i[1] * 0.9), **k
        ),
        lambda x, **k: ndimage.resample(x, Placement(), Placement(0.83, 0.01), **k),
        lambda x, **k: ndimage.warp(x, at / 3, **k),
        lambda x, **k: ndimage.Spline(x, **k).sample(at),
    ]:
        scores = [call(1.0 * (labels == c), order=1, mode="mirror") for c in (0, 10, 20)]
        got = call(labels, order=1, mode="mirror", labels="lowest")
        is_clear = np.diff(np.sort(scores, 0), axis=0)[-1] > 1e-9
        np.testing.assert_array_equal(got[is_clear], 10 * np.argmax(scores, 0)[is_clear])


def itk_resample(array, source, target, shape, interpolator, cval, field=None):
    """SimpleITK lists the axes of an array from the last to the first."""
    itk = pytest.importorskip("SimpleITK")

    def placed(values, placement, is_vector=False):
        image = itk.GetImageFromArray(np.ascontiguousarray(values.T), isVector=is_vector)
        affine = Placement.from_affine(placement.to_affine())
        image.SetSpacing(affine.spacing)
        image.SetOrigin(affine.origin)
        image.SetDirection(np.ravel(affine.direction))
        return image

    moved = (
        itk.Transform()
        if field is None
        else itk.DisplacementFieldTransform(placed(field, target, True))
    )
    result = itk.Resample(
        placed(array, source),
        placed(np.zeros(shape), target),
        moved,
        getattr(itk, interpolator),
        cval,
    )
    return itk.GetArrayFromImage(result).T


def assert_like_itk(got, want, exact, scale):
    """`exact` is the result before any truncation."""
    assert got.dtype == want.dtype
    if got.dtype.kind == "f":
        np.testing.assert_allclose(
            got, want, rtol=0, atol=max(1e-8, np.finfo(got.dtype).eps) * scale
        )
    else:
        is_clear = np.abs(exact - exact.round()) > 1e-8 * scale
        np.testing.assert_array_equal(got[is_clear], want[is_clear])
        assert np.abs(got.astype(int) - want).max() <= 1


INTERPOLATORS = {
    0: "sitkNearestNeighbor",
    1: "sitkLinear",
    2: "sitkBSpline2",
    3: "sitkBSpline",
    5: "sitkBSpline5",
}


def random_grids(random):
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0] if random.random() < 0.6 else None
    source = Placement(random.uniform(0.7, 2, 3), random.uniform(-5, 5, 3), turn)
    shape = tuple(random.integers(5, 14, 3))
    target, extents = ndimage.upright_grid(source, shape, random.uniform(0.8, 1.7, 3))
    # Grids with one centre put points on halves, where order 0 may take either side.
    return source, shape, Placement(target.spacing, np.add(target.origin, 0.013)), extents


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("dtype", ["f8", "i2", "u1"])
def test_resample_and_warp_like_itk(seed, dtype, place):
    random = np.random.default_rng(seed)
    source, shape, target, extents = random_grids(random)
    scan = random.uniform(0 if dtype == "u1" else -255, 255, shape).astype(dtype)
    field = random.uniform(-1, 1, (3, *extents))
    for order, interpolator in INTERPOLATORS.items():
        options = {"order": order, "cval": 9, "like": "itk"}
        for call, moved in [
            (lambda x, **k: ndimage.resample(x, source, target, extents, **k), None),
            (lambda x, **k: ndimage.warp(x, place.put(field), source, target, **k), field),
        ]:
            want = itk_resample(scan, source, target, extents, interpolator, 9, moved)
            exact = place.get(call(place.put(scan), output=float, **options))
            assert_like_itk(place.get(call(place.put(scan), **options)), want, exact, 255)


@pytest.mark.parametrize("seed", SEEDS)
def test_labels_like_itk(seed, place):
    random = np.random.default_rng(seed)
    source, shape, target, extents = random_grids(random)
    labels = random.integers(0, 6, shape, np.uint8)
    options = {"order": 1, "like": "itk"}
    got = ndimage.resample(
        place.put(labels), source, target, extents, cval=7, labels="lowest", **options
    )
    scores = np.sort(
        [
            ndimage.resample(1.0 * (labels == c), source, target, extents, **options)
            for c in range(6)
        ],
        0,
    )
    is_clear = (scores[-1] - scores[-2] > 1e-9) | (scores[-1] == 0)
    want = itk_resample(labels, source, target, extents, "sitkLabelLinear", 7)
    np.testing.assert_array_equal(place.get(got)[is_clear], want[is_clear])


@pytest.mark.parametrize(
    "name", ["anatomical.nii", "reoriented_anat_moved.nii", "example4d.nii.gz", "standard.nii.gz"]
)
def test_nifti_files_go_upright_as_in_itk(name):
    """They hold big-endian integers, flipped and oblique axes, and a fourth axis."""
    nibabel = pytest.importorskip("nibabel")
    image = nibabel.load(Path(nibabel.__file__).parent / "tests" / "data" / name)
    scan = np.asanyarray(image.dataobj)
    source = Placement.from_affine(image.affine)
    np.testing.assert_allclose(source.to_affine(), image.affine, atol=1e-12)
    target, extents = ndimage.upright_grid(source, scan.shape[:3], 1.7)
    corners = np.array([[*corner, 1] for corner in np.ndindex(2, 2, 2)]) * [*scan.shape[:3], 1] - [
        0.5,
        0.5,
        0.5,
        0,
    ]
    indices = (np.linalg.solve(target.to_affine(), image.affine) @ corners.T)[:3].T
    assert (indices > -0.501).all() and (indices < np.array(extents) - 0.499).all()
    for order in (1, 3):
        options = {"order": order, "like": "itk", "axes": (0, 1, 2)}
        got, exact = (
            ndimage.resample(
                scan, source, target, extents + scan.shape[3:], output, **options
            ).reshape(*extents, -1)[..., 0]
            for output in (None, float)
        )
        first = scan.reshape(*scan.shape[:3], -1)[..., 0].astype(scan.dtype.newbyteorder("="))
        want = itk_resample(first, source, target, extents, INTERPOLATORS[order], 0)
        assert_like_itk(got.astype(want.dtype), want, exact, np.abs(first).max())


@pytest.mark.parametrize("order", [1, 3, 5])
@pytest.mark.parametrize("mode", ["constant", "nearest", "mirror", "grid-wrap"])
def test_holes_stay_local(order, mode, place):
    whole = np.random.default_rng(0).random((150, 160))
    holed = whole.copy()
    holed[70:74, 80], holed[75, 82] = np.nan, np.inf
    options = {"order": order, "mode": mode, "angle": 31, "reshape": False}
    got = place.get(ndimage.rotate(place.put(holed), nan_policy="local", **options))
    touched = np.isnan(
        scipy_ndimage.rotate(np.where(np.isfinite(holed), 0, np.nan), prefilter=False, **options)
    )
    np.testing.assert_array_equal(np.isnan(got), touched)
    assert np.isfinite(got[~touched]).all()
    is_far = scipy_ndimage.distance_transform_edt(~touched) > 48
    np.testing.assert_allclose(
        got[is_far], scipy_ndimage.rotate(whole, **options)[is_far], atol=1e-11
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.zoom(1.0 * x, 2, order=1, labels="lowest"), "must be integers"),
        (lambda x: ndimage.zoom(x, 2, labels="lowest"), "labels need order 1"),
        (lambda x: ndimage.zoom(x, 2, order=1, labels="highest"), "labels is 'highest'"),
        (lambda x: ndimage.zoom(x, 2, order=1, labels=True), "labels is True"),
        (lambda x: ndimage.zoom(x, 2, nan_policy="omit"), "nan_policy is 'omit'"),
        (
            lambda x: ndimage.zoom(1.0 * x, 2, nan_policy="local", memory_budget=10**8),
            "a block at a time",
        ),
        (lambda x: ndimage.resample(x, Placement(), Placement(), like="vtk"), "like is 'vtk'"),
        (lambda x: Placement.from_affine(np.diag([1, 0, 1, 1])), "affine is singular"),
        (lambda x: Placement.from_affine(x), "affine"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call(np.ones((4, 5), int))
