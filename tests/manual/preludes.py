"""The names that the manual's Python samples use without defining, beside `np`.

docs/some_topic.md has the function some_topic. It runs in an empty folder, where it may make files.
"""

import platform

import numpy as np
import pytest
import scipy

from batten import ndimage


def _noise(*shape):
    return np.random.default_rng(shape).random(shape)


def _bytes(*shape):
    return (256 * _noise(*shape)).astype(np.uint8)


def readme():
    return {"volume": _bytes(20, 30, 40)}


def blocks():
    zarr = pytest.importorskip("zarr")
    np.save("stack.npy", _noise(20, 30, 40))
    zarr.save_array("stack.zarr", _noise(20, 30, 40))
    store = zarr.create_array({}, shape=(20_000,) * 3, chunks=(128,) * 3, dtype=np.uint8)
    return {"ndimage": ndimage, "store": store}


def curves():
    temperature = _noise(137, 20, 30)
    pressure = 1000 - np.cumsum(5 + temperature, 0)
    return {"levels": np.arange(137), "temperature": temperature, "pressure": pressure}


def embedding():
    return {"video": _bytes(2, 36, 64, 3)}


def image():
    photo = _bytes(300, 400, 3)
    return {"photo": photo, "photos": [photo, photo[:, :200]], "video": _bytes(2, 36, 64, 3)}


def migrating():
    x, y, strengths = _noise(3, 100)
    return {"photo": _bytes(75, 100, 3), "x": x, "y": y, "strengths": strengths + 0j}


def mri():
    maps = np.complex64(_noise(8, 64, 64))
    return {"points": 6 * _noise(2, 1000) - 3, "maps": maps, "image": maps[0]}


def nufft():
    x, y, z = _noise(3, 1000)
    return {"x": x, "y": y, "z": z, "coil_images": np.ones((8, 64, 64, 64), np.complex64)}


def pipelines():
    return {
        "volume": _noise(20, 30, 40),
        "photo": _bytes(75, 100, 3),
        "labels": _bytes(20, 30, 40) // 64,
        "logits": _noise(5, 10, 15, 20),
        "affine": np.diag([-2.0, 1.0, 1.0, 1.0]),
    }


def promises():
    if not scipy.__version__.startswith("1.18.") or platform.machine() != "x86_64":
        pytest.skip("the page shows the results of SciPy 1.18 on x86-64")
    return {}


def python():
    return {"volume": _bytes(20, 30, 40), "video": _bytes(2, 36, 64, 3)}


def regular_grid():
    return {
        "pressure": np.arange(4),
        "latitude": np.arange(5),
        "longitude": np.arange(6),
        "temperature": _noise(4, 5, 6),
        "track": _noise(100, 3),
        "x": np.arange(4),
        "y": np.arange(5),
        "heights": _noise(4, 5),
        "positions": _noise(10, 2),
    }


def neighbors():
    return scattered()


def scattered():
    x, y, depths = _noise(3, 100)
    grid_x, grid_y = np.mgrid[0:1:8j, 0:1:9j]
    return {
        "x": x,
        "y": y,
        "depths": depths,
        "grid_x": grid_x,
        "grid_y": grid_y,
        "points": _noise(100, 2),
        "queries": _noise(10, 2),
    }
