"""SciPy's signatures, result types and exceptions."""

import ctypes
import doctest
import inspect

import numpy as np
import pytest
import scipy
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import ndimage

IMAGE = np.arange(12.0).reshape(3, 4)
WAVES = IMAGE + 1j


@pytest.mark.parametrize("name", [name for name in ndimage.__all__ if hasattr(scipy.ndimage, name)])
def test_signatures_are_scipys_with_keyword_only_extras(name):
    theirs = inspect.signature(getattr(scipy.ndimage, name)).parameters
    ours = inspect.signature(getattr(ndimage, name)).parameters
    assert list(ours)[: len(theirs)] == list(theirs)
    for key, parameter in ours.items():
        if key not in theirs:
            assert parameter.kind is parameter.KEYWORD_ONLY
        elif key != "extra_keywords":  # Its default was {} in older versions.
            assert (parameter.kind, parameter.default) == (theirs[key].kind, theirs[key].default)


@pytest.mark.parametrize(
    "module",
    [
        batten,
        batten._executors,
        batten._physical,
        batten._regions,
        batten._regular_grid,
        batten._sense,
        batten._spline,
        ndimage,
        batten.image,
        batten.interpolate,
        batten.nufft,
        batten.spatial,
    ],
)
def test_docstring_examples(module):
    results = doctest.testmod(module)
    assert results.attempted > 0
    assert results.failed == 0


def test_parameters_may_be_any_iterable():
    assert_array_equal(ndimage.zoom(IMAGE, map(float, (1, 2))), ndimage.zoom(IMAGE, (1, 2)))
    assert_array_equal(ndimage.shift(IMAGE, {0: 1, 1: 2}.values()), ndimage.shift(IMAGE, (1, 2)))
    assert_array_equal(ndimage.rotate(IMAGE, 30, iter((0, 1))), ndimage.rotate(IMAGE, 30))


@pytest.mark.parametrize(
    "angle", [*range(-405, 406, 45), np.float32(30), np.int16(75), np.int64(75)]
)
def test_the_last_bit_of_a_turn_decides_ties_as_in_scipy(angle):
    image = np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8)
    assert_array_equal(
        ndimage.rotate(image, angle, order=0), scipy.ndimage.rotate(image, angle, order=0)
    )
    want = scipy.ndimage.rotate(image, angle, output=float, order=1, mode="mirror")
    assert_allclose(
        ndimage.rotate(image, angle, output=float, order=1, mode="mirror"), want, atol=1e-10, rtol=0
    )


MISTAKES = {
    "order": lambda nd: nd.zoom(IMAGE, 2, order=6),
    "huge order": lambda nd: nd.zoom(IMAGE, 2, order=2**40),
    "fractional order": lambda nd: nd.shift(IMAGE, 2, order=2.5),
    "filter order": lambda nd: nd.spline_filter(IMAGE, 1),
    "mode": lambda nd: nd.shift(IMAGE, 1, mode="edge"),
    "mode type": lambda nd: nd.shift(IMAGE, 1, mode=None),
    "axis": lambda nd: nd.spline_filter1d(IMAGE, axis=2),
    "rank 0": lambda nd: nd.zoom(1.0, 2),
    "factor count": lambda nd: nd.zoom(IMAGE, [2]),
    "negative factor": lambda nd: nd.zoom(IMAGE, -1),
    "nan factor": lambda nd: nd.zoom(IMAGE, np.nan),
    "text factor": lambda nd: nd.zoom(IMAGE, ["2", None]),
    "shift count": lambda nd: nd.shift(IMAGE, [1, 2, 3]),
    "bare point": lambda nd: nd.map_coordinates(IMAGE, [1, 1]),
    "coordinate count": lambda nd: nd.map_coordinates(IMAGE, np.zeros((3, 2))),
    "complex coordinates": lambda nd: nd.map_coordinates(IMAGE, WAVES[:2]),
    "complex cval": lambda nd: nd.shift(IMAGE, 1, cval=1j),
    "output shape": lambda nd: nd.zoom(IMAGE, 2, np.empty((3, 4))),
    "real output array": lambda nd: nd.shift(WAVES, 1, np.empty((3, 4))),
    "real output name": lambda nd: nd.shift(WAVES, 1, "f8"),
    "complex output": lambda nd: nd.shift(IMAGE, 1, np.complex128),
    "text output": lambda nd: nd.shift(IMAGE, 1, "U3"),
    "read-only output": lambda nd: nd.shift(IMAGE, 1, np.broadcast_to(0.0, (3, 4))),
    "long double": lambda nd: nd.shift(IMAGE.astype(np.longdouble), 1, order=1),
    "matrix rows": lambda nd: nd.affine_transform(IMAGE, np.ones((3, 2))),
    "matrix rank": lambda nd: nd.affine_transform(IMAGE, 2.0),
    "bottom row": lambda nd: nd.affine_transform(IMAGE, np.ones((3, 3))),
    "offset count": lambda nd: nd.affine_transform(IMAGE, np.eye(2), [1]),
    "negative shape": lambda nd: nd.affine_transform(IMAGE, np.eye(2), output_shape=(-1, 2)),
    "empty shape": lambda nd: nd.geometric_transform(IMAGE, tuple, ()),
    "complex matrix": lambda nd: nd.affine_transform(IMAGE, [[1 + 1j, 0], [0, 1]]),
    "angle as text": lambda nd: nd.rotate(IMAGE, "30"),
    "rotate a line": lambda nd: nd.rotate(IMAGE[0], 10),
    "three axes": lambda nd: nd.rotate(IMAGE, 10, axes=(0, 1, 1)),
    "fractional axes": lambda nd: nd.rotate(IMAGE, 10, axes=(0, 1.5)),
    "missing axis": lambda nd: nd.rotate(IMAGE, 10, axes=(0, 2)),
    "mapping fails": lambda nd: nd.geometric_transform(IMAGE, lambda index: 1 / 0),
    "too much memory": lambda nd: nd.zoom(IMAGE, 1e7),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_raises_what_scipy_raises(mistake):
    with pytest.raises(Exception) as theirs:
        MISTAKES[mistake](scipy.ndimage)
    with pytest.raises(MemoryError if issubclass(theirs.type, MemoryError) else theirs.type):
        MISTAKES[mistake](ndimage)


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda: ndimage.shift(IMAGE, np.inf), "not finite"),
        (lambda: ndimage.zoom(IMAGE, 2, axes=()), "axes is empty"),
        (lambda: ndimage.zoom(IMAGE, 2, axes=(0, -2)), "twice"),
        (lambda: ndimage.zoom(IMAGE, 2, axes=2), "axis 2 is out of range"),
        (lambda: ndimage.zoom(np.ones((1,) * 9), 2), "above 8"),
        (lambda: ndimage.zoom(["a"], 2), "data type <U1"),
        (lambda: ndimage.geometric_transform(IMAGE, lambda index: (0,)), "returned 1 coordinates"),
        (lambda: batten.set_num_threads(-1), "threads is -1"),
    ],
)
def test_messages_name_the_cause(call, text):
    with pytest.raises(batten.InvalidArgument, match=text):
        call()


@pytest.mark.parametrize("output", [None, np.uint8, "f4", float, bool, np.dtype(">i2")])
def test_result_types_are_scipys(output):
    image = IMAGE.astype(">i4")
    assert ndimage.zoom(image, 2, output).dtype == scipy.ndimage.zoom(image, 2, output).dtype
    assert ndimage.spline_filter(image).dtype == np.float64


def test_a_real_output_type_is_promoted_for_complex_input_with_a_warning():
    with pytest.warns(UserWarning, match="promoting") as caught:
        assert ndimage.shift(WAVES, 1, np.float32).dtype == np.complex64
    assert caught[0].filename == __file__


def test_the_zoomed_shape_is_formed_in_the_factors_type():
    assert ndimage.zoom(np.ones(45), 0.7).shape == (31,)
    assert ndimage.zoom(np.ones(45), np.float32(0.7)).shape == (32,)


def test_only_a_factor_of_exactly_1_copies():
    line = np.array([1, 2, np.nan, 4])
    assert_array_equal(ndimage.zoom(line, 1, order=1), line)
    assert_array_equal(ndimage.zoom(line, 1.01, order=1), scipy.ndimage.zoom(line, 1.01, order=1))


def test_keep_edge_mends_the_last_plane(place):
    nines = place.put(np.full(30, 9.0))
    assert_allclose(place.get(ndimage.zoom(nines, 8 / 30)), [9] * 7 + [0])
    assert_allclose(place.get(ndimage.zoom(nines, 8 / 30, keep_edge=True)), [9] * 8)


def test_a_compiled_mapping():
    pointer = ctypes.POINTER

    @ctypes.CFUNCTYPE(
        ctypes.c_int,
        pointer(ctypes.c_long),
        pointer(ctypes.c_double),
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_void_p,
    )
    def move(index, position, _output_rank, input_rank, user_data):
        for axis in range(input_rank):
            position[axis] = index[axis] - ctypes.cast(user_data, pointer(ctypes.c_double))[0]
        return 1

    amount = ctypes.c_double(0.5)
    mapping = scipy.LowLevelCallable(move, ctypes.cast(ctypes.pointer(amount), ctypes.c_void_p))
    assert_allclose(
        ndimage.geometric_transform(IMAGE, mapping), scipy.ndimage.shift(IMAGE, 0.5), atol=1e-11
    )
