"""Calls that PyTorch and JAX can differentiate, as functions of their data and positions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from batten import adjoint, interpolate, ndimage, nufft, transform
from batten.ndimage import Placement

RANDOM = np.random.default_rng(1)


class Case(NamedTuple):
    """call(data, *positions, *fixed), which has no derivative in the fixed arrays."""

    call: Callable
    data: np.ndarray
    positions: tuple = ()
    fixed: tuple = ()
    has_position_tangents: bool = True

    def bound(self, put):
        """Return a function of the data and the positions, and those, all placed by put(array)."""
        fixed = [put(array) for array in self.fixed]
        arrays = tuple(put(array) for array in (self.data, *self.positions))
        return lambda *moving: self.call(*moving, *fixed), arrays


def uniform(low, high, *shape):
    return RANDOM.uniform(low, high, shape)


def complex_noise(*shape):
    return uniform(-1, 1, *shape) + 1j * uniform(-1, 1, *shape)


def near_identity(*shape, spread=0.2):
    return np.eye(*shape[-2:]) + uniform(-spread, spread, *shape)


IMAGE = uniform(-1, 1, 4, 5)
ITEMS = uniform(-1, 1, 2, 2, 4, 3)
POINTS = uniform(-1, 5, 2, 6)
EACH = {"batched": True, "axes": (2, 3), "mode": "reflect"}
SCAN = Placement((2.0, 1.5), -0.5, ((0.8, -0.6), (0.6, 0.8)))
AXES = ((0.0, 1.0, 3.0, 3.5), (2.0, 1.0, 0.5, 0.0, -1.0))
QUERIES = np.array([[0.3, 1.7], [2.2, -0.4], [9.0, 0.0]])
SITES = np.array([[0.0, 0.0], [4.0, -1.0], [3.0, 3.0], [-1.0, 2.5]])
EPS = {"eps": 1e-13}


def angles(count, rank):
    return tuple(uniform(-3, 3, count) for _ in range(rank))


SAMPLING = {
    "spline_filter": Case(ndimage.spline_filter, IMAGE),
    "spline_filter1d": Case(lambda x: ndimage.spline_filter1d(x, 5, 0, mode="reflect"), IMAGE),
    "zoom": Case(lambda x: ndimage.zoom(x, (1.5, 0.8), mode="grid-constant", cval=2.0), IMAGE),
    "gaussian_filter": Case(
        lambda x: ndimage.gaussian_filter(x, (0.8, 2), (1, 0), mode="constant", cval=2.0), IMAGE
    ),
    "zoom_to": Case(lambda x: ndimage.zoom_to(x, (7,), axes=1), IMAGE),
    "resize": Case(lambda x: transform.resize(x, (2, 7)), IMAGE),
    "resize_local_mean": Case(lambda x: transform.resize_local_mean(x, (3, 3)), IMAGE),
    "downscale_local_mean": Case(lambda x: transform.downscale_local_mean(x, 2, 1.0), IMAGE),
    "like itk": Case(
        lambda x: ndimage.resample(
            x, Placement(), Placement(0.7, -0.7), (7, 8), cval=1.0, like="itk"
        ),
        IMAGE,
    ),
    "rotate": Case(lambda x: ndimage.rotate(x, 25.0, order=1, cval=-1.0), IMAGE),
    "resample": Case(
        lambda x: ndimage.resample(x, SCAN, Placement(), (3, 4), mode="nearest"), IMAGE
    ),
    "constant matrix": Case(
        lambda x, offset: ndimage.affine_transform(x, [[0.9, 0.2], [0.1, 0.7]], offset, (3, 6)),
        IMAGE,
        (uniform(0.1, 0.3, 2),),
    ),
    "map_coordinates": Case(
        lambda x, at: ndimage.map_coordinates(x, at, mode="grid-constant", cval=0.5),
        IMAGE,
        (POINTS,),
    ),
    "a list of complex coordinates": Case(
        lambda x, rows, columns: ndimage.map_coordinates(
            x, [rows, columns], order=1, mode="mirror"
        ),
        complex_noise(4, 5),
        tuple(POINTS),
    ),
    "warp": Case(
        lambda x, by: ndimage.warp(x, by, SCAN, order=2, **EACH),
        ITEMS,
        (uniform(-1, 1, 2, 2, 2, 3),),
    ),
    "one shift": Case(
        lambda x, by: ndimage.shift(x, by, mode="grid-wrap"), IMAGE, (uniform(0, 1),)
    ),
    "a shift each": Case(lambda x, by: ndimage.shift(x, by, **EACH), ITEMS, (uniform(-1, 1, 2),)),
    "diagonal": Case(
        lambda x, scale, offset: ndimage.affine_transform(x, scale, offset, mode="mirror"),
        IMAGE,
        (uniform(0.5, 1, 2), uniform(0, 1, 2)),
    ),
    "a matrix each": Case(
        lambda x, m: ndimage.affine_transform(x, m, keys=-0.75, **EACH),
        ITEMS,
        (near_identity(2, 2, 3),),
    ),
    "projective_transform": Case(
        lambda x, m: ndimage.projective_transform(x, m, (3, 3), mode="nearest"),
        IMAGE,
        (near_identity(3, 3, spread=0.05),),
    ),
    "adjoint": Case(
        lambda y, m: adjoint.affine_transform(y, (3, 4), m, mode="mirror"),
        IMAGE,
        (near_identity(2, 3),),
        has_position_tangents=False,
    ),
}

INTERPOLATION = {
    "griddata": Case(
        lambda v, sites, xi: interpolate.griddata(sites, v, xi, fill_value=1.0),
        IMAGE,
        fixed=(SITES, QUERIES),
    ),
    "nearest griddata": Case(
        lambda v, x, y, xi: interpolate.griddata((x, y), v, xi, "nearest"),
        IMAGE,
        fixed=(*SITES.T, QUERIES),
    ),
    "interpn": Case(
        lambda v, xi: interpolate.interpn(AXES, v, xi, bounds_error=False, fill_value=2.0),
        IMAGE,
        fixed=(QUERIES,),
    ),
    "nearest interpn": Case(
        lambda v, xi: interpolate.interpn(AXES, v, xi, "nearest", False, None),
        complex_noise(4, 5, 2),
        fixed=(QUERIES,),
    ),
}

TRANSFORMS = {
    "type 1": Case(
        lambda c, x, y: nufft.nufft2d1(x, y, c, (3, 4), **EPS), complex_noise(2, 5), angles(5, 2)
    ),
    "type 2": Case(
        lambda f, x: nufft.nufft1d2(x, f, modeord=1, **EPS), complex_noise(5), angles(4, 1)
    ),
    "spreading alone": Case(
        lambda c, x: nufft.nufft1d1(x, c, 5, spreadinterponly=1), complex_noise(4), (), angles(4, 1)
    ),
    "type 3": Case(
        lambda c, x, s: nufft.nufft1d3(x, c, s, isign=-1, **EPS),
        complex_noise(4),
        angles(4, 1) + angles(3, 1),
    ),
}

CASES = SAMPLING | INTERPOLATION | TRANSFORMS
