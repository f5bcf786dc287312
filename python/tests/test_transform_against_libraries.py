"""The Gaussian filter, batten.transform and resize_argmax, beside SciPy and scikit-image."""

import os
import warnings

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage

import batten
from batten import adjoint, ndimage, transform
from places import PLACES

skimage = pytest.importorskip("skimage.transform")

SEEDS = range(round(40 * float(os.environ.get("BATTEN_TEST_SWEEP", "1"))))
MODES = ["reflect", "symmetric", "edge", "wrap", "constant"]


@pytest.fixture(params=["numpy", "cupy"])
def place(request):
    return PLACES[request.param]()


def random_image(random, dtypes=("f8", "f8", "f4", "f2", "u1", "u2", "i1", "i2")):
    rank = random.integers(1, 4)
    shape = random.integers(1, [0, 400, 70, 24][rank], rank)
    dtype = np.dtype(random.choice(dtypes))
    if dtype.kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def random_shape(random, image):
    return tuple(max(1, round(n * random.choice([0.1, 0.37, 0.5, 1, 1.6]))) for n in image.shape)


def assert_same(got, want, image):
    """scikit-image rounds a narrow float after each step."""
    assert (got.dtype, got.shape) == (want.dtype, want.shape)
    scale = max(
        1, np.abs(want.astype(float)).max(), np.abs(image).max() * (image.dtype.kind == "f")
    )
    each = {2: 2e-3, 4: 3e-5}.get(want.itemsize, 1e-11) if want.dtype.kind == "f" else 0
    np.testing.assert_allclose(got, want, rtol=0, atol=each * scale)


@pytest.mark.parametrize("seed", SEEDS)
def test_gaussian_filter_is_scipys_float64_result_converted_once(seed, place):
    random = np.random.default_rng(seed)
    image = random_image(random, ("f8", "f8", "f4", "u1", "i2"))
    axes = tuple(random.permutation(image.ndim)[: random.integers(1, image.ndim + 1)])
    options = {
        "sigma": random.choice([0, 0.4, 1.1, 3, 30], len(axes)),
        "order": list(random.choice([0, 0, 0, 1, 2, 3], len(axes))),
        "mode": list(
            random.choice(
                ["reflect", "constant", "nearest", "mirror", "wrap", "grid-wrap"], len(axes)
            )
        ),
        "cval": 0.75,
        "truncate": random.choice([4, 2.5]),
        "radius": random.choice([None, None, 2]),
        "axes": axes,
    }
    want = scipy_ndimage.gaussian_filter(image, output=float, **options)
    scale = max(np.abs(want).max(), np.abs(image.astype(float)).max())
    wide = place.get(ndimage.gaussian_filter(place.put(image), output=float, **options))
    np.testing.assert_allclose(wide, want, rtol=0, atol=1e-12 * scale)
    got = place.get(ndimage.gaussian_filter(place.put(image), **options))
    assert got.dtype == image.dtype
    if image.dtype.kind != "f":
        want = want.clip(np.iinfo(image.dtype).min, np.iinfo(image.dtype).max)
    np.testing.assert_allclose(
        got, want, rtol=1e-7, atol=1e-12 * scale + (image.dtype.kind != "f") / 2
    )


def test_gaussian_filter_takes_scipys_other_forms():
    image = np.random.default_rng(0).random((6, 7))
    for name, arguments, options in [
        ("gaussian_filter1d", (image, 1.5, 0, 1, None, "mirror"), {"radius": 3}),
        (
            "gaussian_filter",
            (image + 1j * image.T[:6, :1], [1, 2]),
            {"mode": "constant", "cval": 2j},
        ),
        ("gaussian_filter", (image, 1), {"axes": ()}),
        ("gaussian_filter", (image, 1), {"axes": -1}),
        ("gaussian_filter", (np.float64(3), 1), {}),
        ("gaussian_filter", (image.tolist(), np.float32(2)), {}),
    ]:
        want = getattr(scipy_ndimage, name)(*arguments, **options)
        np.testing.assert_allclose(getattr(ndimage, name)(*arguments, **options), want, atol=1e-13)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("orders", [(0, 1, None), (2, 3, 3, 4, 5)])
def test_resize(seed, orders, place):
    random = np.random.default_rng(seed)
    image = random_image(random)
    options = {
        "output_shape": random_shape(random, image),
        "order": random.choice(orders),
        "mode": random.choice(MODES),
        "cval": random.choice([0, 0, 0.5]),
        "clip": random.random() < 0.7,
        "preserve_range": random.random() < 0.5,
        "anti_aliasing": random.choice([None, None, False]),
        "anti_aliasing_sigma": random.choice([None, None, 0.8]),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        want = skimage.resize(image, **options)
        got = transform.resize(place.put(image), **options)
    assert_same(place.get(got), want, image)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_other_resizes(seed, place):
    random = np.random.default_rng(seed)
    image = random_image(random, ("f8", "u1", "i2"))
    channels = {"channel_axis": random.choice([None, 0, -1]) if image.ndim > 1 else None}
    common = {"preserve_range": random.random() < 0.5}
    spline = {
        "order": random.choice([0, 1, 1, 3]),
        "mode": random.choice(["reflect", "wrap", "constant"]),
    }
    for name, options in [
        ("rescale", {"scale": random.choice([0.3, 0.5, 1.5]), **common, **channels}),
        ("resize_local_mean", {"output_shape": random_shape(random, image), **common}),
        ("downscale_local_mean", {"factors": tuple(random.integers(1, 5, image.ndim)), "cval": 3}),
        (
            "pyramid_reduce",
            {"downscale": random.choice([2, 1.5, 3]), **common, **channels, **spline},
        ),
    ]:
        got = getattr(transform, name)(place.put(image), **options)
        assert_same(place.get(got), getattr(skimage, name)(image, **options), image)
    if 1 not in image.shape:
        shape = random_shape(random, image)
        got = transform.resize_local_mean(place.put(image), shape, grid_mode=False)
        assert_same(place.get(got), skimage.resize_local_mean(image, shape, grid_mode=False), image)
    layers = transform.pyramid_gaussian(place.put(image), **channels)
    for got, want in zip(layers, skimage.pyramid_gaussian(image, **channels), strict=True):
        assert_same(place.get(got), want, image)


def test_with_axes_each_item_is_clipped_to_its_own_range(place):
    steps = np.random.default_rng(0).integers(0, 2, (12, 3, 10)) * np.array([[1.0], [5], [-2]])
    want = np.stack([skimage.resize(steps[:, c], (30, 7), 3, "edge") for c in range(3)], 1)
    for shape in [(30, 7), (30, 3, 7)]:
        got = transform.resize(place.put(steps), shape, 3, "edge", axes=(0, 2))
        np.testing.assert_allclose(place.get(got), want, atol=1e-12)


def test_a_block_of_bools_is_filled_up_with_a_bool():
    mask = np.array([True, False, False])
    got, want = (each.downscale_local_mean(mask, 2, -500) for each in (transform, skimage))
    np.testing.assert_array_equal(got, want, strict=True)


def test_a_proxys_array_decides_the_results_type():
    class Scaled:
        shape, dtype = (2,), np.dtype("i2")

        def __array__(self, dtype=None, copy=None):
            return np.array([0.25, 0.75])

    assert transform.resize(Scaled(), (4,), order=0).tolist() == [0.25, 0.25, 0.75, 0.75]


def test_a_nan_does_not_count_in_the_range():
    image = np.random.default_rng(0).random((40, 40))
    image[3, 4] = np.nan
    for mode in MODES:
        np.testing.assert_allclose(
            transform.resize(image, (17, 13), mode=mode, cval=2),
            skimage.resize(image, (17, 13), mode=mode, cval=2),
        )


@pytest.mark.parametrize("shape", [(31,), (20, 9), (14, 5, 17)])
def test_resize_argmax(shape, place):
    logits = np.random.default_rng(0).normal(size=(300, *(7, 8, 9)[: len(shape)]))
    resized = [skimage.resize(one, shape, 1, "edge", anti_aliasing=False) for one in logits]
    got = place.get(transform.resize_argmax(place.put(logits), shape))
    assert got.dtype == np.uint16
    np.testing.assert_array_equal(got, np.argmax(resized, 0))
    assert transform.resize_argmax(place.put(logits[:256]), shape).dtype == np.uint8


def test_zoom_to_takes_the_whole_shape_or_that_of_its_axes():
    image = np.random.default_rng(0).random((4, 6, 3))
    want = scipy_ndimage.zoom(image, (2, 1.5, 1))
    np.testing.assert_allclose(ndimage.zoom_to(image, (8, 9, 3)), want, atol=1e-12)
    np.testing.assert_allclose(ndimage.zoom_to(image, (9, 8), axes=(1, 0)), want, atol=1e-12)


@pytest.mark.parametrize(
    ("module", "name", "arguments", "options"),
    [
        (ndimage, "gaussian_filter", ([1.2, 0.5], [1, 0]), {"mode": "nearest"}),
        (ndimage, "gaussian_filter1d", (2.0,), {"mode": "mirror"}),
        (ndimage, "zoom_to", ((9, 4),), {}),
        (transform, "resize", ((3, 11), 3), {"clip": False}),
        (transform, "rescale", (0.5,), {"channel_axis": 0}),
        (transform, "resize_local_mean", ((4, 9),), {}),
        (transform, "downscale_local_mean", ((2, 3),), {}),
        (transform, "pyramid_reduce", (), {}),
    ],
)
def test_an_adjoint_is_the_transpose(module, name, arguments, options):
    shape = (6, 7)
    columns = [
        getattr(module, name)(unit.reshape(shape), *arguments, **options) for unit in np.eye(42)
    ]
    values = np.random.default_rng(0).random(columns[0].shape)
    got = getattr(adjoint, name)(values, shape, *arguments, **options)
    np.testing.assert_allclose(
        got.ravel(), [np.vdot(column, values) for column in columns], atol=1e-12
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.gaussian_filter(x, -1), "sigma.*negative"),
        (lambda x: ndimage.gaussian_filter(x, 1e15), "sigma is 1e"),
        (lambda x: ndimage.gaussian_filter(x, [1, 2, 3]), "sigma has 3 values"),
        (lambda x: ndimage.gaussian_filter(x, 1, radius=-1), "radius"),
        (lambda x: ndimage.gaussian_filter(x, 1, mode="edge"), "mode is 'edge'"),
        (lambda x: ndimage.gaussian_filter(x, 1, axes=(0, 0)), "axes"),
        (lambda x: transform.resize(x, (2, 2), mode="nearest"), "mode is 'nearest'"),
        (lambda x: transform.resize(x, (2, 2), anti_aliasing_sigma=-1), "negative"),
        (lambda x: transform.resize(x, 10), "output_shape"),
        (lambda x: adjoint.gaussian_filter(x, 5, 1), "input_shape"),
        (lambda x: transform.resize(x, (2, -2)), "output_shape"),
        (lambda x: transform.resize(x[None], (2,)), "output_shape"),
        (lambda x: transform.resize(x, (2, 2), axes=0), "output_shape"),
        (lambda x: transform.resize(x > 0, (2, 2), order=1), "bool"),
        (lambda x: transform.resize(x + 0j, (2, 2)), "no range"),
        (lambda x: transform.rescale(x, np.nan), "scale"),
        (lambda x: transform.downscale_local_mean(x, 0), "from 1 to"),
        (lambda x: transform.pyramid_reduce(x, 1), "downscale"),
        (lambda x: transform.resize_argmax(x, (2, 2)), "axes after its classes"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call(np.ones((4, 5)))
