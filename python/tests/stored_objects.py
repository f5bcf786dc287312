"""One of each object that pickles, and a use of it.

Run with a release of batten, this writes the file that later versions must still load:

    python python/tests/stored_objects.py python/tests/data/release_COMMIT.pickle
"""

import pickle
import sys
from pathlib import Path

import numpy as np

from batten import interpolate, ndimage, spatial

RNG = np.random.default_rng(7)
POINTS, VALUES, QUERIES = RNG.random((25, 2)), RNG.random((25, 2)), RNG.uniform(-0.1, 1.1, (12, 2))
AXES = np.linspace(1, 0, 5), np.linspace(0, 1, 10) ** 2
IMAGE = VALUES.reshape(5, 10)
REGION = np.s_[1:4, 2:7]


def make(put=np.asarray):
    points, values = put(POINTS), put(VALUES)
    return {
        "Delaunay": spatial.Delaunay(points),
        "linear": interpolate.LinearNDInterpolator(points, values, -1, True, max_distance=0.3),
        "nearest": interpolate.NearestNDInterpolator(points, put(1j * VALUES), max_distance=0.1),
        "cubic": interpolate.CloughTocher2DInterpolator(points, values, extrapolate=True),
        "grid": interpolate.RegularGridInterpolator(AXES, put(IMAGE), "cubic", False, None),
        "Placement": ndimage.Placement((2.0, 0.5), 1.0, [[0, 1], [1, 0]]),
        "zoom": ndimage.Resampling.zoom(IMAGE.shape, 1.5, mode="reflect", grid_mode=True),
        "shift": ndimage.Resampling.shift(IMAGE.shape, (0.5, -1), order=1, cval=3),
        "affine": ndimage.Resampling.affine_transform(IMAGE.shape, [[1, 0.2], [0, 0.9]], 0.5),
        "filter": ndimage.Resampling.spline_filter(IMAGE.shape, 4),
        "Spline": ndimage.Spline(put(IMAGE.astype(np.float32)), mode="nearest"),
        "linear Spline": ndimage.Spline(put(1j * IMAGE), 1, cval=2j, axes=(1, 0)),
        "Weights": interpolate.Weights(points, put(QUERIES)),
        "natural": interpolate.NaturalNeighborInterpolator(points, values, extrapolate=True),
        "natural Weights": interpolate.Weights(points, put(QUERIES), "natural"),
        "KDTree": spatial.KDTree(points, boxsize=(1, 0)),
        "RBF": interpolate.RBFInterpolator(points, put(1j * VALUES), None, put(VALUES[:, 0])),
        "local RBF": interpolate.RBFInterpolator(points, values, 9, 0.1, "gaussian", 3, -1),
        "CubicSpline": interpolate.CubicSpline(AXES[1], put(IMAGE), 1),
        "PPoly": interpolate.PPoly(put(IMAGE[:, 1:]), AXES[1]),
        "BSpline": interpolate.make_interp_spline(AXES[1], put(1j * IMAGE.T), 4),
        "interp1d": interpolate.interp1d(AXES[0], put(IMAGE), axis=0, fill_value="extrapolate"),
        "surface": interpolate.RectBivariateSpline(AXES[0][::-1], AXES[1], put(IMAGE), ky=2),
    }


def use(thing, put=np.asarray):
    match thing:
        case spatial.Delaunay():
            return thing.find_simplex(put(QUERIES))
        case spatial.KDTree():
            return thing.query(put(QUERIES), 3)[0]
        case ndimage.Placement():
            return ndimage.resample(put(IMAGE), thing, ndimage.Placement(), order=1)
        case ndimage.Resampling():
            return thing.compute(thing.take(put(IMAGE), REGION), REGION)
        case ndimage.Spline():
            return thing.sample(put(5 * QUERIES.T))
        case interpolate.RectBivariateSpline():
            return thing.ev(*put(QUERIES.T))
        case interpolate.Weights():
            return thing.apply(put(VALUES))
    return thing(put(QUERIES))


if __name__ == "__main__":
    stored = {}
    for name, thing in make().items():
        try:
            stored[name] = pickle.dumps(thing, 4), use(thing).tolist()
        except TypeError:
            print(f"this release does not pickle {name}")
    Path(sys.argv[1]).write_bytes(pickle.dumps(stored, 4))
