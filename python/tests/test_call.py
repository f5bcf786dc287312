"""The compiled steps of a call: what they keep alive, and what they ask of an array library."""

import sys
import weakref
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import batten
from batten import ndimage
from batten._call import Call

IMAGE = np.arange(30.0).reshape(5, 6)
MATRIX = np.array([[1, 0.25], [-0.5, 0.75]])


@pytest.fixture
def cupy(monkeypatch):
    """A stand-in with two devices, whose arrays have no memory and whose streams are 10 and 11."""
    state = SimpleNamespace(device=0, is_full=False)

    class Array:
        def __init__(self, shape, dtype):
            if state.is_full:
                raise MemoryError
            self.shape, self.dtype = shape, np.dtype(dtype)
            self.strides = np.empty(shape, dtype).strides
            self.data = SimpleNamespace(ptr=4096, device_id=state.device)

    state.ndarray = Array
    state.cuda = SimpleNamespace(get_current_stream=lambda device: SimpleNamespace(ptr=10 + device))
    monkeypatch.setitem(sys.modules, "cupy", state)
    return state


def test_a_cupy_array_gives_its_layout_and_stream(cupy):
    array = cupy.ndarray((2, 3), "float32")
    call = Call(array)
    read = call.input
    assert (read.data, read.shape, read.strides, read.on_device) == (4096, (2, 3), (12, 4), True)
    assert (read.dtype, read.owner) == (array.dtype, array)
    assert (call.device, call._stream) == (0, 10)
    given = Call(array, "data", 7)
    assert (given._stream, given.again()._stream) == (7, 10)


def test_a_cupy_result_is_made_by_cupy(cupy):
    call = Call(cupy.ndarray((2,), "float32"))
    result = call.result(call.empty((3,), IMAGE.dtype))
    assert (type(result), result.shape, result.dtype) == (cupy.ndarray, (3,), IMAGE.dtype)
    cupy.is_full = True
    with pytest.raises(MemoryError):
        call.empty((3,), IMAGE.dtype)


def test_arrays_on_two_devices_are_refused(cupy):
    image = cupy.ndarray((5, 6), "float32")
    cupy.device = 1
    for coordinates, place in [
        (cupy.ndarray((2, 1), "float32"), "CUDA device 1"),
        (MATRIX, "the CPU"),
    ]:
        with pytest.raises(
            batten.InvalidArgument,
            match=f"coordinates is on {place} and input is on CUDA device 0, but",
        ):
            ndimage.map_coordinates(image, coordinates)


@pytest.mark.parametrize("output", [None, "float32", np.empty(2)])
def test_a_call_keeps_no_array(place, output):
    image, at = place.put(IMAGE), place.put(MATRIX)
    given = place.put(output) if isinstance(output, np.ndarray) else output
    result = ndimage.map_coordinates(image, at, given)
    references = [weakref.ref(array) for array in (image, at, result)]
    del image, at, given, result
    assert all(reference() is None for reference in references)


def test_reading_an_array_may_make_another_call():
    class Lazy:
        def __array__(self, dtype=None, copy=None):
            return ndimage.shift(IMAGE, 1)

    assert_array_equal(ndimage.zoom(Lazy(), 2), ndimage.zoom(ndimage.shift(IMAGE, 1), 2))


@pytest.mark.parametrize("factor", [2, 0.5, 0.7, 1.3, np.float32(0.7), np.int8(3), Fraction(3, 2)])
def test_a_zoomed_extent_is_rounded_in_the_type_of_the_factor(factor):
    for extent in (1, 3, 5, 15, 35):
        assert ndimage.zoom(np.ones(extent), factor).shape == (round(extent * factor),)


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "int64"])
@pytest.mark.parametrize("form", [lambda m: m, lambda m: m.T, lambda m: m[0], lambda m: m[:, 0]])
def test_a_matrix_may_have_any_type_and_layout(place, dtype, form):
    matrix = (4 * MATRIX).astype(dtype)
    assert_array_equal(
        ndimage.affine_transform(IMAGE, form(place.put(matrix)), order=1, mode="mirror"),
        ndimage.affine_transform(IMAGE, form(matrix).tolist(), order=1, mode="mirror"),
    )


@pytest.mark.parametrize("shape", [(), (0,), (2, 2, 2), (10, 10), (1,) * 9])
def test_a_matrix_of_the_wrong_shape_is_refused_alike(place, shape):
    messages = []
    for put in (np.array, place.put):
        with pytest.raises(batten.InvalidArgument) as caught:
            ndimage.affine_transform(IMAGE, put(np.ones(shape)))
        messages.append(str(caught.value))
    assert messages[0] == messages[1]
