"""Batches, projective maps, Keys' cubic, a cval for each channel, and bfloat16."""

import pickle
import sys

import numpy as np
import pytest
import scipy.ndimage
import skimage.transform
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import ndimage

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]
SKIMAGE_MODES = {
    "constant": "grid-constant",
    "edge": "nearest",
    "symmetric": "reflect",
    "reflect": "mirror",
    "wrap": "grid-wrap",
}
RNG = np.random.default_rng(0)
IMAGES = RNG.integers(0, 256, (4, 19, 23), dtype=np.uint8)
# Quarters put many results on a tie.
MATRICES = np.eye(2) + RNG.integers(-2, 3, (4, 2, 2)) / 4
OFFSETS = RNG.integers(-12, 12, (4, 2)) / 4
TABLES = RNG.integers(-20, 110, (4, 2, 6, 7)) / 4
PICTURE = RNG.random((19, 23))
HOMOGRAPHY = np.array([[0.91, 0.23, -2.17], [-0.19, 1.07, 1.31], [0.004, -0.007, 1]])


def assert_like_scipy(got, want, order):
    """Integers are SciPy's up to order 1. Above, the tests use floats."""
    assert got.dtype == want.dtype
    assert_allclose(got, want, rtol=0, atol=0 if order <= 1 else 1e-9)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", range(6))
def test_a_batched_call_is_scipy_on_each_item(place, order, mode):
    images = IMAGES if order <= 1 else IMAGES.astype(float)
    options = {"order": order, "mode": mode, "cval": 7}
    homogeneous = np.concatenate([MATRICES, OFFSETS[..., None]], axis=2)
    for name, parameters in [
        ("affine_transform", (MATRICES, OFFSETS)),
        ("affine_transform", (homogeneous,)),
        ("affine_transform", (MATRICES[:, 0] + 1, OFFSETS)),
        ("shift", (OFFSETS,)),
        ("map_coordinates", (TABLES,)),
    ]:
        scipys = getattr(scipy.ndimage, name)
        want = np.stack(
            [scipys(*item, **options) for item in zip(images, *parameters, strict=True)]
        )
        arrays = map(place.put, (images, *parameters))
        got = getattr(ndimage, name)(*arrays, batched=True, **options)
        assert isinstance(got, place.kind)
        assert_like_scipy(place.get(got), want, order)


def test_a_batched_warp_keeps_its_channels(place):
    images = np.stack([IMAGES, 255 - IMAGES], axis=1)
    field = TABLES / 4
    got = ndimage.warp(place.put(images), place.put(field), order=1, axes=(2, 3), batched=True)
    want = [
        [scipy.ndimage.map_coordinates(plane, np.indices((6, 7)) + by, order=1) for plane in item]
        for item, by in zip(images, field, strict=True)
    ]
    assert_array_equal(place.get(got), want)


def test_a_batch_may_take_lists_and_one_offset(place):
    got = ndimage.affine_transform(
        place.put(IMAGES), MATRICES.tolist(), 0.5, (4, 5, 6), order=1, batched=True
    )
    want = [
        scipy.ndimage.affine_transform(image, matrix, 0.5, (5, 6), order=1)
        for image, matrix in zip(IMAGES, MATRICES, strict=True)
    ]
    assert_array_equal(place.get(got), want)


@pytest.mark.parametrize("mode", SKIMAGE_MODES)
@pytest.mark.parametrize("order", [0, 1, 3])
def test_a_projective_transform_is_scikit_images_warp(place, order, mode):
    swap = [1, 0, 2]
    want = skimage.transform.warp(
        PICTURE,
        HOMOGRAPHY[swap][:, swap],
        output_shape=(25, 21),
        order=order,
        mode=mode,
        cval=0.25,
        clip=False,
    )
    got = ndimage.projective_transform(
        place.put(PICTURE),
        place.put(HOMOGRAPHY),
        (25, 21),
        order=order,
        mode=SKIMAGE_MODES[mode],
        cval=0.25,
        keys=-0.5 if order == 3 else None,
    )
    assert_allclose(place.get(got), want, rtol=0, atol=1e-12)


def test_keys_cubic_is_the_same_in_every_function(place):
    picture, grid = place.put(PICTURE), np.indices(PICTURE.shape, float)
    options = {"mode": "mirror", "keys": -0.75}

    def at(positions):
        return place.get(ndimage.map_coordinates(picture, place.put(positions), **options))

    fine = np.indices((37, 45)) / 2
    for got, want in [
        (ndimage.shift(picture, 0.3, **options), at(grid - 0.3)),
        (ndimage.zoom(picture, (37 / 19, 45 / 23), **options), at(fine)),
        (ndimage.affine_transform(picture, [0.5, 0.5], 0, (37, 45), **options), at(fine)),
        (ndimage.rotate(picture, 180, **options), PICTURE[::-1, ::-1]),
        (ndimage.warp(picture, place.put(grid / 9), **options), at(grid + grid / 9)),
        (ndimage.Spline(picture, **options).sample(place.put(fine)), at(fine)),
    ]:
        assert_allclose(place.get(got), want, rtol=0, atol=1e-12)


@pytest.mark.parametrize("mode", ["constant", "grid-constant"])
@pytest.mark.parametrize("order", [0, 1, 3])
def test_each_channel_has_its_own_cval(place, order, mode):
    image = np.moveaxis(IMAGES if order <= 1 else IMAGES.astype(float), 0, -1).copy()
    cvals = [124, 116, 104, 0]
    for name, argument, axes in [("rotate", 25, (1, 0)), ("shift", (2.5, -4), (0, 1))]:
        want = [
            getattr(scipy.ndimage, name)(image[..., c], argument, order=order, mode=mode, cval=cval)
            for c, cval in enumerate(cvals)
        ]
        got = getattr(ndimage, name)(
            place.put(image), argument, order=order, mode=mode, cval=cvals, axes=axes
        )
        assert_like_scipy(place.get(got), np.stack(want, axis=-1), order)


@pytest.mark.parametrize("allow_float32", [False, True])
def test_a_value_comes_with_its_gradient(place, allow_float32):
    spline = ndimage.Spline(place.put(IMAGES[0]), mode="mirror", allow_float32=allow_float32)
    points = place.put(TABLES[0])
    values, gradient = map(place.get, spline.sample_with_gradient(points))
    assert values.dtype == gradient.dtype == (np.float32 if allow_float32 else np.float64)
    assert_allclose(values, place.get(spline.sample(points, values.dtype)), atol=1e-4)
    assert_array_equal(gradient, place.get(spline.gradient(points, values.dtype)))


def test_a_pickled_spline_keeps_keys_and_cvals():
    spline = ndimage.Spline(IMAGES, cval=[1, 2, 3, 4], axes=(1, 2), keys=-0.75)
    assert_array_equal(
        pickle.loads(pickle.dumps(spline)).sample(TABLES[0]), spline.sample(TABLES[0])
    )


def test_bfloat16_is_rounded_once():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    picture = PICTURE.astype(bfloat16)
    want = scipy.ndimage.rotate(picture.astype(float), 30)
    got = ndimage.rotate(picture, 30)
    assert got.dtype == bfloat16
    half_an_ulp = 2.0 ** (np.frexp(want)[1] - 9)
    assert (abs(got.astype(float) - want) <= half_an_ulp + 1e-12).all()
    photo = np.moveaxis(IMAGES[:3], 0, -1)
    assert_array_equal(
        batten.image.preprocess(photo, (8, 8), output=bfloat16),
        batten.image.preprocess(photo, (8, 8)).astype(bfloat16),
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ndimage.affine_transform(IMAGES, MATRICES[:3], batched=True), "4 items"),
        (lambda: ndimage.affine_transform(IMAGES, MATRICES, OFFSETS[:3], batched=True), "4 items"),
        (lambda: ndimage.shift(IMAGES, OFFSETS[:3], batched=True), "4 items"),
        (lambda: ndimage.map_coordinates(IMAGES, TABLES[:3], batched=True), "4 items"),
        (lambda: ndimage.warp(IMAGES, TABLES[:3], batched=True), "4 items"),
        (lambda: ndimage.affine_transform(IMAGES, np.ones((4, 4, 2)), batched=True), r"\(4, 2\)"),
        (lambda: ndimage.affine_transform(IMAGES, MATRICES * np.nan, batched=True), "not finite"),
        (lambda: ndimage.projective_transform(PICTURE, np.eye(2)), r"needs shape \(3, 3\)"),
        (lambda: ndimage.zoom(PICTURE, 2, order=1, keys=-0.5), "needs order 3"),
        (lambda: ndimage.rotate(IMAGES, 5, cval=[1, 2]), "23 channels"),
        (lambda: ndimage.shift(IMAGES, 1, cval=[1, 2, 3, 4j], axes=(1, 2)), "real numbers"),
        (lambda: ndimage.shift(IMAGES, 1, cval=[[1, 2, 3, 4]], axes=(1, 2)), "flat sequence"),
        (lambda: ndimage.zoom(PICTURE, 2, keys=True), "such as -0.5"),
        (lambda: ndimage.zoom(PICTURE, 2, keys=np.complex64(1j)), "not a real number"),
        (lambda: ndimage.projective_transform(IMAGES, np.ones((4, 3, 3))), "set batched"),
        (lambda: ndimage.affine_transform(IMAGES, MATRICES, 0, (5, 6), batched=True), "the items"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call()


def test_any_sequence_gives_a_cval_for_each_channel():
    outside = ndimage.shift(IMAGES, 99, order=0, cval=range(4), axes=(1, 2))
    assert outside[:, 0, 0].tolist() == [0, 1, 2, 3]


def test_an_index_is_a_number():
    class One:
        def __index__(self):
            return 1

    assert ndimage.shift([1.0, 2.0], One(), order=0).tolist() == [0, 1]


@pytest.mark.parametrize("output", [None, np.float32, np.dtype("u1"), np.empty_like(PICTURE)])
def test_a_plain_call_enters_python_code_once(output, monkeypatch):
    # Other tests load torch.compile, and a call must then ask whether it is being compiled.
    monkeypatch.delitem(sys.modules, "torch._dynamo", raising=False)
    entered = []

    def record(frame, event, _):
        if event == "call":
            entered.append(frame.f_code.co_name)

    matrix = MATRICES[0]
    ndimage.affine_transform(PICTURE, matrix, (1, 2), output=output)  # It may fill caches.
    sys.setprofile(record)
    try:
        ndimage.affine_transform(PICTURE, matrix, (1, 2), output=output)
    finally:
        sys.setprofile(None)
    assert entered == ["affine_transform"]
