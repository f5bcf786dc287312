"""Spline, resample and warp."""

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten.ndimage import Placement, Spline, map_coordinates, resample, warp

RNG = np.random.default_rng(0)
VOLUME = RNG.random((9, 12, 11))
POINTS = RNG.uniform(-5, 15, (3, 4, 5))
TURN = np.linalg.qr(RNG.normal(size=(3, 3)))[0]
SOURCE = Placement((2.5, 0.7, 0.8), (-10, 4, 1), TURN)
TARGET = Placement(1.1, (-8, 6, 2))


def test_a_spline_samples_and_differentiates(place):
    volume, points = place.put(VOLUME), place.put(POINTS)
    spline = Spline(volume, mode="mirror")
    want = place.get(map_coordinates(volume, points, mode="mirror"))
    volume[...] = 0
    assert_array_equal(place.get(spline.sample(points)), want)

    def at(step):
        return scipy.ndimage.map_coordinates(VOLUME, POINTS + step[:, None, None], mode="mirror")

    slopes = [(at(step) - at(-step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert isinstance(spline.gradient(points), place.kind)
    assert_allclose(place.get(spline.gradient(points)), slopes, atol=1e-8)


def test_resample_and_warp_agree_with_map_coordinates(place):
    def expected(displacement):
        points = 1.1 * np.indices((5, 6, 7)).T + TARGET.origin + np.transpose(displacement)
        positions = (points - SOURCE.origin) @ TURN / SOURCE.spacing
        return scipy.ndimage.map_coordinates(VOLUME, positions.T, mode="reflect")

    got = resample(place.put(VOLUME), SOURCE, TARGET, (5, 6, 7), mode="reflect")
    assert_allclose(place.get(got), expected(0), atol=1e-12)
    field = RNG.normal(size=(3, 5, 6, 7))
    got = warp(place.put(VOLUME), place.put(field), SOURCE, TARGET, mode="reflect")
    assert_allclose(place.get(got), expected(field), atol=1e-12)


def test_errors_name_their_cause():
    with pytest.raises(batten.InvalidArgument, match="direction has shape"):
        resample(VOLUME, Placement(direction=TURN.ravel()), TARGET)
    with pytest.raises(batten.InvalidArgument, match="displacement has shape"):
        warp(VOLUME, np.zeros((9, 12, 11, 3)))
    with pytest.raises(TypeError, match="must be a Placement"):
        resample(VOLUME, (1, 1, 1), TARGET)
