"""Seeded sweeps against live Pillow, OpenCV and torchvision. No byte may differ."""

import os
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from batten.image import preprocess, resize

Image = pytest.importorskip("PIL.Image")
cv2 = pytest.importorskip("cv2")
cv2.ipp.setUseIPP(False)

CASES = int(24 * float(os.environ.get("BATTEN_TEST_SWEEP", "1")))
PILLOW = "pillow13" if hasattr(Image.Resampling, "MKS2013") else "pillow"
PILLOW_FILTERS = [member.name.lower() for member in Image.Resampling]
OPENCV_FILTERS = ["nearest", "nearest_exact", "linear", "linear_exact", "cubic", "area", "lanczos4"]
IMAGENET = {"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)}


def generator(*labels):
    return np.random.default_rng(zlib.crc32(repr(labels).encode()))


def random_sizes(rng, case):
    """Return an input's and an output's (height, width), from each family in turn."""
    small, other = rng.integers(1, 60, (2, 2))
    families = [
        (small, other),
        (2 * small, small),
        (small * rng.integers(1, 20, 2), small),
        (small, (small[0], other[1])),
        (small, (other[0], small[1])),
        ((rng.integers(400, 900), small[1] % 4 + 1), other),
        ((1, 1), other),
        (rng.integers(1, 700, 2), rng.integers(1, 4, 2)),
        (rng.integers(1, 400, 2), rng.integers(1, 400, 2)),
        ((small[0] % 5 + 1, rng.integers(2000, 9000)), other % 7 + 1),
        ((rng.integers(2000, 9000), small[1] % 5 + 1), other % 7 + 1),
    ]
    return (tuple(map(int, size)) for size in families[case % len(families)])


def random_image(rng, size, dtype):
    shape = (*size, rng.integers(1, 5))
    low, high = {"uint8": (0, 255), "uint16": (0, 65535)}.get(dtype, (-(2**29), 2**29))
    if rng.random() < 0.3:
        values = rng.choice([low, high], shape)
    else:
        values = rng.uniform(low, high + 1, shape)
    if dtype == "float32" and rng.random() < 0.3:
        values = np.where(rng.random(shape) < 0.5, values, rng.choice([0.0, -0.0, 1e-44], shape))
        values.flat[rng.integers(values.size, size=3)] = np.nan, np.inf, -np.inf
    return values.astype(dtype)


def assert_same_bits(got, want, context=""):
    assert (got.shape, got.dtype) == (want.shape, want.dtype), context
    assert_array_equal(got, want, str(context))
    assert_array_equal(np.signbit(got) & (got == 0), np.signbit(want) & (want == 0), str(context))


def pillow_resize(pixels, size, name, alpha=False, **options):
    def one(array):
        resample = Image.Resampling[name.upper()]
        return np.asarray(Image.fromarray(array).resize(size[::-1], resample, **options))

    return one(pixels) if alpha else np.dstack([one(plane) for plane in np.moveaxis(pixels, 2, 0)])


def opencv_resize(pixels, size, name):
    resized = cv2.resize(pixels, size[::-1], interpolation=getattr(cv2, f"INTER_{name.upper()}"))
    return resized.reshape(*size, -1)


def random_box(rng, source, size):
    edges = np.sort(rng.uniform(0, source[::-1], (2, 2)), axis=0)
    for axis in range(2):
        if rng.random() < 0.4:  # A plain crop of the axis, if it is long enough.
            low = rng.integers(max(1, source[1 - axis] - size[1 - axis] + 1))
            edges[:, axis] = low, min(low + size[1 - axis], source[1 - axis])
    return tuple(edges.ravel().tolist())


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int32", "float32"])
@pytest.mark.parametrize("name", PILLOW_FILTERS)
def test_pillow(place, name, dtype):
    rng = generator(name, dtype)
    for case in range(CASES):
        source, size = random_sizes(rng, case)
        pixels = random_image(rng, source, dtype)
        options = {}
        if rng.random() < 0.4:
            options["box"] = random_box(rng, source, size)
        if dtype == "uint8" and rng.random() < 0.4:
            options["reducing_gap"] = rng.choice([1, 1.3, 2, 3])
        if dtype == "uint8" and pixels.shape[2] % 2 == 0:
            options["alpha"] = rng.random() < 0.7
        got = place.get(resize(place.put(pixels), size, filter=name, like=PILLOW, **options))
        assert_same_bits(got, pillow_resize(pixels, size, name, **options), (pixels.shape, options))


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float32"])
@pytest.mark.parametrize("name", OPENCV_FILTERS)
def test_opencv(place, name, dtype):
    rng = generator(name, dtype)
    for case in range(2 * CASES):
        source, size = random_sizes(rng, case)
        pixels = random_image(rng, source, dtype)
        got = place.get(resize(place.put(pixels), size, filter=name, like="opencv"))
        assert_same_bits(got, opencv_resize(pixels, size, name), pixels.shape)


@pytest.mark.parametrize("source", [(4096, 4096), (4200, 4200)])
def test_blocks_overflow_as_in_pillow(place, source):
    pixels = np.full((*source, 1), 200, np.uint8)
    got = place.get(resize(place.put(pixels), (1, 1), reducing_gap=1))
    assert_same_bits(got, pillow_resize(pixels, (1, 1), "bilinear", reducing_gap=1))


@pytest.fixture(scope="module", params=["astronaut", "chelsea", "coffee"])
def photograph(request):
    return getattr(pytest.importorskip("skimage.data"), request.param)()


@pytest.mark.parametrize("size", [(224, 224), (768, 512), (150, 400), (7, 3)])
def test_photographs(place, photograph, size):
    pixels = place.put(photograph)
    for name in PILLOW_FILTERS:
        got = place.get(resize(pixels, size, filter=name, like=PILLOW))
        assert_same_bits(got, pillow_resize(photograph, size, name), name)
    for name in OPENCV_FILTERS:
        got = place.get(resize(pixels, size, filter=name, like="opencv"))
        assert_same_bits(got, opencv_resize(photograph, size, name), name)


def torchvision_chain(picture, size, *, crop=None, max_size=None, v2=False, mean, std):
    torch = pytest.importorskip("torch")
    steps = pytest.importorskip("torchvision.transforms" + ".v2" * v2)
    chain = [steps.Resize(size, max_size=max_size)] + ([steps.CenterCrop(crop)] if crop else [])
    chain += [steps.ToImage(), steps.ToDtype(torch.float32, True)] if v2 else [steps.ToTensor()]
    return steps.Compose([*chain, steps.Normalize(mean, std)])(picture).numpy()


@pytest.mark.parametrize("v2", [False, True])
@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((768, 512), {}),
        (320, {}),
        (256, {"crop": 224}),
        (200, {"max_size": 230, "crop": (213, 101)}),
    ],
)
def test_torchvision(place, photograph, size, options, v2):
    want = torchvision_chain(Image.fromarray(photograph), size, v2=v2, **options, **IMAGENET)
    got = preprocess(place.put(photograph), size, like=PILLOW, v2=v2, **options, **IMAGENET)
    assert_same_bits(place.get(got), want)


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "CMYK", "I;16", "I", "F"])
def test_pil_images(mode):
    pixels = generator(mode).integers(0, 256, (31, 45, 4), np.uint8)
    picture = Image.fromarray(pixels).convert("L" if mode == "I;16" else mode).convert(mode)
    want = np.asarray(picture.resize((20, 17), Image.Resampling.BICUBIC))
    assert_same_bits(resize(picture, (17, 20), filter="bicubic", like=PILLOW), want)
    assert_same_bits(resize([picture] * 2, (17, 20), filter="bicubic", like=PILLOW)[1], want)


def test_a_palette_is_refused():
    with pytest.raises(ValueError, match=r"mode P.*convert"):
        resize(Image.new("P", (4, 4)), 2)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("channels", [5, 8, 13])
def test_more_than_four_channels_give_opencvs_bytes(place, dtype, channels):
    cv2 = pytest.importorskip("cv2")
    cv2.ipp.setUseIPP(False)
    bands = (255 * np.random.default_rng(channels).random((18, 30, channels))).astype(dtype)
    planes = np.ascontiguousarray(np.moveaxis(bands, 2, 0))
    for name in ("nearest", "linear", "linear_exact", "cubic", "area", "lanczos4"):
        for size in [(9, 15), (6, 10), (25, 41), *([] if name == "area" else [(11, 17)])]:
            want = cv2.resize(
                bands, size[::-1], interpolation=getattr(cv2, f"INTER_{name.upper()}")
            )
            options = {"like": "opencv", "filter": name}
            got = place.get(resize(place.put(bands), size, **options))
            assert got.tobytes() == want.tobytes(), (name, size)
            got = place.get(resize(place.put(planes), size, channels_first=True, **options))
            assert np.moveaxis(got, 0, 2).tobytes() == want.tobytes(), (name, size)
