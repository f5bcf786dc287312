"""Arrays as users hold them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import ndimage
from places import gpu_library

IMAGE = np.random.default_rng(0).integers(0, 1000, (20, 30)).astype(np.int32)
WANT = ndimage.zoom(IMAGE, 1.5, order=1)


def misaligned(array):
    held = np.frombuffer(bytearray(array.nbytes + 1), array.dtype, offset=1).reshape(array.shape)
    held[...] = array
    return held


def record_field(array):
    records = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


WRITABLE = {
    "fortran": np.asfortranarray,
    "flipped": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "misaligned": misaligned,
    "record field": record_field,
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "masked": np.ma.masked_array,
}
READABLE = WRITABLE | {
    "list": np.ndarray.tolist,
    "rows": list,
    "read-only": read_only,
    "buffer": memoryview,
}


class DlpackOnly:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


class CudaInterfaceOnly:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


@pytest.mark.parametrize("form", READABLE)
def test_any_form_of_input_gives_the_same_result(form):
    assert_array_equal(ndimage.zoom(READABLE[form](IMAGE), 1.5, order=1), WANT)
    at = IMAGE[:2] / 50
    assert_array_equal(
        ndimage.map_coordinates(IMAGE, READABLE[form](at)), ndimage.map_coordinates(IMAGE, at)
    )


@pytest.mark.parametrize("form", WRITABLE)
def test_any_form_of_output_is_filled_and_returned(form):
    output = WRITABLE[form](np.zeros_like(WANT))
    assert ndimage.zoom(IMAGE, 1.5, output, order=1) is output
    assert_array_equal(output, WANT)


def test_a_broadcast_input():
    rows = np.broadcast_to(IMAGE[0], IMAGE.shape)
    assert_array_equal(ndimage.rotate(rows, 20, order=1), ndimage.rotate(rows.copy(), 20, order=1))


def test_memory_mapped_files(tmp_path):
    np.save(tmp_path / "in.npy", IMAGE.astype(">i4"))
    output = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.int32, WANT.shape)
    ndimage.zoom(np.load(tmp_path / "in.npy", mmap_mode="r"), 1.5, output, order=1)
    output.flush()
    assert_array_equal(np.load(tmp_path / "out.npy"), WANT)


def test_the_output_may_be_the_input(place):
    image = place.put(IMAGE)
    assert ndimage.shift(image, 1.5, image, order=1) is image
    assert_array_equal(place.get(image), ndimage.shift(IMAGE, 1.5, order=1))


def test_empty_arrays(place):
    assert tuple(ndimage.zoom(place.put(np.ones((0, 4))), 2).shape) == (0, 8)


def test_small_parameters_may_live_on_either_side(place):
    matrix, offset = np.array([[1, 0.25], [0, 0.5]]), np.array([1.0, 2.0])
    want = ndimage.affine_transform(IMAGE, matrix, offset, order=1)
    for put_image, put in [
        (place.put, np.asarray),
        (np.asarray, place.put),
        (place.put, place.put),
    ]:
        got = ndimage.affine_transform(put_image(IMAGE), put(matrix), list(put(offset)), order=1)
        assert_array_equal(got if put_image is np.asarray else place.get(got), want)
    assert_array_equal(
        place.get(ndimage.zoom(place.put(IMAGE), place.put(np.array(1.5)), order=1)), WANT
    )


def test_coordinates_may_be_a_list_of_arrays_or_of_numbers(place):
    at = np.array([[1.5, 2.0], [3.0, 4.25]])
    want = ndimage.map_coordinates(IMAGE, at, order=1)
    for coordinates in (list(place.put(at)), at.tolist()):
        assert_array_equal(
            place.get(ndimage.map_coordinates(place.put(IMAGE), coordinates, order=1)), want
        )


def test_any_dlpack_array_as_input_or_output(place):
    output = place.put(np.zeros_like(WANT))
    ndimage.zoom(DlpackOnly(place.put(IMAGE)), 1.5, DlpackOnly(output), order=1)
    assert_array_equal(place.get(output), WANT)
    result = ndimage.zoom(DlpackOnly(place.put(IMAGE)), 1.5, order=1)
    assert_array_equal(
        gpu_library("cupy").from_dlpack(result).get() if place.on_gpu else result, WANT
    )


def test_any_cuda_interface_array_as_input_or_output():
    cupy = gpu_library("cupy")
    image = CudaInterfaceOnly(cupy.asarray(IMAGE[::-1].copy())[::-1])
    output = CudaInterfaceOnly(cupy.zeros(WANT.shape, WANT.dtype))
    assert ndimage.zoom(image, 1.5, output, order=1) is output
    assert_array_equal(output.array.get(), WANT)
    assert_array_equal(cupy.asarray(ndimage.zoom(image, 1.5, order=1)).get(), WANT)


def test_mixed_devices_are_refused():
    image = gpu_library("cupy").asarray(IMAGE)
    with pytest.raises(ValueError, match="coordinates is on the CPU and input is on CUDA device"):
        ndimage.map_coordinates(image, np.zeros((2, 3)))
    with pytest.raises(ValueError, match=r"output is on CUDA device \d+ and input is on the CPU"):
        ndimage.shift(IMAGE, 1, image)


def test_libraries_mix_on_one_device():
    output = gpu_library("torch").zeros(WANT.shape, device="cuda")
    ndimage.shift(gpu_library("cupy").asarray(WANT), 0, output, order=0)
    assert_array_equal(output.cpu().numpy(), WANT)


def test_tensors_that_batten_cannot_take_are_refused():
    torch = pytest.importorskip("torch")
    weights = torch.ones(3, requires_grad=True)
    with pytest.raises(batten.InvalidArgument, match="requires gradients"):
        ndimage.zoom([1.0], weights[:1])
    with torch.no_grad():
        assert ndimage.zoom(weights, 2, torch.float64).dtype is torch.float64
    with pytest.raises(batten.InvalidArgument, match="float8"):
        ndimage.zoom(torch.ones(3, dtype=torch.float8_e5m2), 2)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_bfloat16_tensor_gives_one(device):
    torch = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
    zoomed = ndimage.zoom(torch.tensor([1, 2], dtype=torch.bfloat16, device=device), 1.5, order=1)
    assert (zoomed.dtype, zoomed.tolist()) == (torch.bfloat16, [1, 1.5, 2])


def test_a_lazily_conjugated_tensor():
    waves = pytest.importorskip("torch").tensor([1 + 2j, 3 + 4j]).conj()
    assert_array_equal(ndimage.shift(waves, 0, order=0).numpy(), [1 - 2j, 3 - 4j])


@pytest.mark.parametrize("platform", ["cpu", "gpu"])
def test_jax_arrays_come_back_on_their_device(platform):
    jax = gpu_library("jax") if platform == "gpu" else pytest.importorskip("jax")
    image = jax.device_put(IMAGE, jax.devices(platform)[0])
    result = ndimage.zoom(image + 0, 1.5, order=1)
    assert isinstance(result, jax.Array)
    assert result.devices() == image.devices()
    assert_array_equal(result, WANT)
    assert_allclose(ndimage.spline_filter(image), ndimage.spline_filter(IMAGE), rtol=1e-6)
    with pytest.raises(batten.InvalidArgument, match="cannot be changed"):
        ndimage.shift(image, 1, image)
    assert jax.jit(lambda x: ndimage.zoom(x, 2))(image).devices() == image.devices()
