"""The forms of batten.image's arguments and results, and its errors."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import batten
from batten.image import preprocess, resize

RNG = np.random.default_rng(0)
IMAGES = [RNG.integers(0, 256, (*size, 3), np.uint8) for size in [(30, 50), (64, 20), (9, 9)]]
IMAGE = IMAGES[0]


def test_a_result_has_the_rank_and_kind_of_its_input(place):
    for pixels, shape in [(IMAGE[..., 0], (5, 7)), (IMAGE, (5, 7, 3)), (IMAGE[None], (1, 5, 7, 3))]:
        result = resize(place.put(pixels), (5, 7))
        assert isinstance(result, place.kind)
        assert tuple(result.shape) == shape
    assert tuple(preprocess(place.put(IMAGE[..., 0]), (5, 7)).shape) == (1, 5, 7)


@pytest.mark.parametrize("like", ["pillow", "pillow13", "opencv"])
def test_a_list_gives_an_array_if_sizes_must_agree(place, like):
    listed = [place.put(image) for image in IMAGES]
    for function, size, options in [(resize, (8, 11), {}), (preprocess, 16, {"crop": 12})]:
        want = [function(image, size, like=like, **options) for image in IMAGES]
        assert_array_equal(place.get(function(listed, size, like=like, **options)), want)


@pytest.mark.parametrize("function", [resize, preprocess])
def test_a_list_gives_a_list_otherwise(place, function):
    results = function([place.put(image) for image in IMAGES], 16, max_size=40)
    assert isinstance(results, list)
    for got, image in zip(results, IMAGES, strict=True):
        assert_array_equal(place.get(got), function(image, 16, max_size=40))


def test_sizes_may_be_any_integers():
    for size in (16, [16], np.int64(16), np.array([16, 26])):
        assert resize(IMAGE, size).shape == (16, 26, 3)


def test_views_are_read_where_they_lie(place):
    planar = place.put(np.moveaxis(IMAGE, 2, 0)).swapaxes(0, 2).swapaxes(0, 1)
    assert_array_equal(place.get(resize(planar, (9, 7))), resize(IMAGE, (9, 7)))
    window = place.put(IMAGE)[3:25, 1:44]
    assert_array_equal(place.get(resize(window, 9)), resize(IMAGE[3:25, 1:44].copy(), 9))


def test_output_is_a_type_or_an_array(place):
    want = preprocess(IMAGE, (4, 6), mean=0.4, std=[0.2, 0.3, 0.25])
    half = preprocess(place.put(IMAGE), (4, 6), mean=0.4, std=[0.2, 0.3, 0.25], output="float16")
    assert_array_equal(place.get(half), want.astype("float16"), strict=True)
    batch = place.put(np.zeros((3, 4, 6, 3), np.uint8))
    assert resize([place.put(image) for image in IMAGES], (4, 6), output=batch) is batch
    assert_array_equal(place.get(batch), resize(IMAGES, (4, 6)))


def test_swap_rb_comes_before_the_mean():
    options = {"mean": np.array([0.1, 0.2, 0.3]), "like": "opencv"}
    got = preprocess(IMAGE, 12, swap_rb=True, **options)
    assert_array_equal(got, preprocess(IMAGE[..., ::-1], 12, **options))


@pytest.mark.parametrize(("rounding", "offsets"), [("even", [0, 2, 2, 4]), ("down", [0, 1, 2, 3])])
def test_crop_offsets(rounding, offsets):
    line = np.arange(8, dtype=np.uint8)[None]
    for crop, offset in zip([7, 5, 3, 1], offsets, strict=True):
        assert (
            preprocess(line, (1, 8), crop=(1, crop), crop_rounding=rounding, scale=1).flat[0]
            == offset
        )


@pytest.mark.parametrize(
    ("images", "size", "options", "text"),
    [
        (IMAGE[:0], 4, {}, "is empty"),
        ([], 4, {}, "list of images is empty"),
        ([IMAGE, IMAGE[..., :2]], (4, 4), {}, "same channels"),
        ([IMAGE, IMAGE.astype("float32")], 4, {}, "one type"),
        ([IMAGE[None]], 4, {}, "image 0 of the list"),
        (np.moveaxis(IMAGE, 2, 0), 4, {}, "1 to 4 channels"),
        (IMAGE.astype("int32"), 4, {"like": "opencv"}, "takes uint8, uint16"),
        (IMAGE, 0, {}, "size is 0"),
        (IMAGE, (4, 4, 3), {}, r"one number or \(height, width\)"),
        (IMAGE, 10**30, {}, "no image can have"),
        (IMAGE, (4, 4), {"max_size": 9}, "max_size is set"),
        (IMAGE, 4, {"like": "vips"}, "pillow, pillow13, opencv, torch"),
        (IMAGE, 4, {"filter": "sharp"}, "nearest, box, bilinear, hamming, bicubic, lanczos$"),
        (IMAGE, 4, {"filter": 2, "like": "opencv"}, "linear_exact, cubic, area, lanczos4$"),
        (IMAGE, 4, {"output": "float64"}, "output is float64"),
        ([IMAGE], 4, {"output": [IMAGE]}, "output is a list"),
    ],
)
@pytest.mark.parametrize("function", [resize, preprocess])
def test_errors_name_their_cause(function, images, size, options, text):
    with pytest.raises(batten.InvalidArgument, match=text):
        function(images, size, **options)


@pytest.mark.parametrize(
    ("function", "options", "text"),
    [
        (resize, {"box": (0, 0, 51, 30)}, "outside the image"),
        (resize, {"box": (0, 0, 5)}, "left, top, right, bottom"),
        (preprocess, {"mean": (0, 0)}, "mean has 2 values"),
        (preprocess, {"mean": [0] * 9}, "mean has 9 values"),
        (preprocess, {"std": 0}, "must not be zero"),
        (preprocess, {"crop": -2}, "crop is"),
        (preprocess, {"crop_rounding": "up"}, "even or down"),
    ],
)
def test_errors_in_options(function, options, text):
    with pytest.raises(batten.InvalidArgument, match=text):
        function(IMAGE, (4, 4), **options)


def test_a_size_must_be_whole():
    with pytest.raises(TypeError, match="must hold integers"):
        resize(IMAGE, (4.5, 3))
