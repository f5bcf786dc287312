"""like="torch", beside PyTorch's interpolate on a CPU."""

import numpy as np
import pytest

import batten
from batten import image
from places import PLACES

torch = pytest.importorskip("torch")


def interpolate(planes, size, mode):
    options = {} if mode == "nearest" else {"antialias": True}
    return torch.nn.functional.interpolate(
        torch.from_numpy(planes)[None], size, mode=mode, **options
    )[0].numpy()


@pytest.mark.parametrize("place", ["numpy", "cupy"])
@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize("seed", range(20))
def test_resize_gives_pytorchs_bytes(seed, mode, place):
    random, place = np.random.default_rng(seed), PLACES[place]()
    planes = random.integers(0, 256, (random.integers(1, 6), *random.integers(1, 200, 2)), np.uint8)
    size = tuple(
        int(random.choice([n, 2 * n, 2, random.integers(2, 300)])) for n in planes.shape[1:]
    )
    options = {"like": "torch", "filter": mode, "channels_first": True}
    got = place.get(image.resize(place.put(planes), size, **options))
    np.testing.assert_array_equal(got, interpolate(planes, size, mode))
    floats = planes.astype(np.float32) / 255
    got = place.get(image.resize(place.put(floats), size, **options))
    np.testing.assert_allclose(got, interpolate(floats, size, mode), atol=1e-4)


def test_preprocess_crops_pytorchs_bytes():
    planes = np.random.default_rng(0).integers(0, 256, (3, 90, 120), np.uint8)
    got = image.preprocess(
        planes, (30, 40), crop=(20, 20), like="torch", filter="bicubic", channels_first=True
    )
    np.testing.assert_array_equal(
        got, interpolate(planes, (30, 40), "bicubic")[:, 5:25, 10:30] / np.float32(255)
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"filter": "lanczos"}, "nearest, bilinear, bicubic"),
        ({"box": (0, 0, 2, 2)}, "PyTorch has none"),
    ],
)
def test_what_pytorch_lacks_is_refused(options, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        image.resize(np.zeros((8, 8), np.uint8), (4, 4), like="torch", **options)
