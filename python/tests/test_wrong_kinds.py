"""An argument of the wrong kind gets an error that names it, of every type that callers catch."""

import numpy as np
import pytest

import batten
from batten import image, interpolate, ndimage, nufft, spatial

GRID, POINTS, LINE = np.ones((4, 5)), np.random.default_rng(0).random((6, 2)), np.ones(6)
AXES = np.arange(4), np.arange(5)
SAMPLING = {"input": GRID, "output": None, "order": 1, "mode": "mirror", "cval": 0}

# Each function has working values for the arguments that are spoilt in turn.
CALLS = [
    (ndimage.zoom, SAMPLING | {"zoom": 2, "axes": None, "memory_budget": None}),
    (ndimage.shift, SAMPLING | {"shift": 1}),
    (ndimage.rotate, SAMPLING | {"angle": 1, "axes": (0, 1)}),
    (ndimage.affine_transform, SAMPLING | {"matrix": [1, 1], "offset": 0, "output_shape": None}),
    (ndimage.map_coordinates, SAMPLING | {"coordinates": POINTS.T}),
    (ndimage.spline_filter1d, {"input": GRID, "order": 2, "axis": 0}),
    (ndimage.warp, {"input": LINE, "displacement": LINE[None], "source": None}),
    (spatial.Delaunay, {"points": POINTS}),
    (spatial.Delaunay(POINTS).find_simplex, {"xi": POINTS, "tol": 0}),
    (
        interpolate.griddata,
        {"points": POINTS, "values": LINE, "xi": POINTS, "fill_value": 0, "max_distance": 1},
    ),
    (interpolate.interpn, {"points": AXES, "values": GRID, "xi": POINTS, "fill_value": 0}),
    (interpolate.RegularGridInterpolator(AXES, GRID), {"xi": POINTS, "nu": (0, 1)}),
    (image.resize, {"images": np.float32(GRID), "size": 2, "max_size": 9, "reducing_gap": None}),
    (image.preprocess, {"images": np.float32(GRID), "size": 2, "crop": 1, "mean": 0, "scale": 1}),
    (nufft.nufft2d1, {"x": LINE, "y": LINE, "c": LINE + 0j, "n_modes": 4, "eps": 0.1, "isign": 1}),
    (nufft.Sense, {"points": POINTS.T, "shape": (4, 5), "maps": None, "weights": LINE, "eps": 0.1}),
    (nufft.density, {"points": POINTS.T, "shape": (4, 5), "rounds": 1, "upsampfac": 2}),
]


@pytest.mark.parametrize("wrong", [{"red": 1}, "abc", object()], ids=lambda w: type(w).__name__)
@pytest.mark.parametrize(("function", "arguments"), CALLS)
def test_the_error_names_the_argument(function, arguments, wrong):
    function(**arguments)
    for name in arguments:
        with pytest.raises(batten.InvalidArgument, match=rf"\b{name}\b") as caught:
            function(**arguments | {name: wrong})
        assert isinstance(caught.value, TypeError) or (name, wrong) == ("mode", "abc"), name


def test_a_filter_does_not_offer_a_cval_for_each_channel():
    with pytest.raises(batten.InvalidArgument, match=r"must be one number$"):
        ndimage.gaussian_filter(GRID, 1, mode="constant", cval=[1] * 5, axes=(0,))
