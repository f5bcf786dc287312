"""Calls on arrays that are not in memory: within a budget, on Dask, and on Zarr and HDF5."""

import tracemalloc

import numpy as np
import pytest

import batten
from batten import ndimage, transform
from batten.ndimage import Placement

VOLUME = np.random.default_rng(0).uniform(0, 200, (40, 52, 46)).round()
OBLIQUE = Placement(1.2, -1.1, ((1, 0, 0), (0, 0.8, -0.6), (0, 0.6, 0.8)))
CALLS = {
    "gaussian": (
        ndimage,
        "gaussian_filter",
        "f4",
        (1.5,),
        {"mode": ["wrap", "reflect", "constant"]},
    ),
    "resize": (transform, "resize", "u1", ((15, 20, 60), 3), {}),
    "resize to cval": (
        transform,
        "resize",
        "f8",
        ((15, 20, 20),),
        {"mode": "constant", "cval": -50},
    ),
    "resize of items": (transform, "resize", "i2", ((70, 20), 3, "edge"), {"axes": (1, 2)}),
    "rescale": (transform, "rescale", "f8", (0.5,), {"mode": "wrap"}),
    "local mean": (transform, "resize_local_mean", "u1", ((15, 20, 60),), {}),
    "block mean": (transform, "downscale_local_mean", "u1", (3,), {}),
    "argmax": (transform, "resize_argmax", "f4", ((77, 61),), {}),
    "labels": (ndimage, "zoom_to", "u1", ((60, 30, 69),), {"order": 1, "labels": "nearest"}),
    "itk": (
        ndimage,
        "resample",
        "i2",
        (Placement(), OBLIQUE, (30, 40, 30)),
        {"order": 1, "like": "itk"},
    ),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def assert_whole(got, call):
    module, name, dtype, arguments, options = call
    want = getattr(module, name)(VOLUME.astype(dtype), *arguments, **options)
    assert got.dtype == want.dtype
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-10)


@pytest.fixture(params=["zarr", "hdf5", "contiguous hdf5"])
def store(request, tmp_path):
    """store(name, shape, dtype) gives a new array."""
    if request.param == "zarr":
        zarr = pytest.importorskip("zarr")
        yield lambda name, shape, dtype: zarr.create_array(
            tmp_path / name, shape=shape, dtype=dtype, chunks=(24,) * len(shape)
        )
        return
    with pytest.importorskip("h5py").File(tmp_path / "arrays.h5", "w") as file:
        chunks = None if "contiguous" in request.param else True
        yield lambda name, shape, dtype: file.create_dataset(name, shape, dtype, chunks=chunks)


@each_call
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_budget_leaves_no_seams(call, device):
    if device == "cuda" and not batten.cuda_available():
        pytest.skip("there is no CUDA device, or no CUDA in this build")
    module, name, dtype, arguments, options = call
    got = getattr(module, name)(
        VOLUME.astype(dtype), *arguments, memory_budget=2_000_000, device=device, **options
    )
    assert_whole(got, call)


@each_call
def test_dask_leaves_no_seams(call):
    array = pytest.importorskip("dask.array")
    import batten.dask

    _, name, dtype, arguments, options = call
    lazy = getattr(batten.dask, name)(
        array.from_array(VOLUME.astype(dtype), 17), *arguments, **options
    )
    assert lazy.npartitions > 1
    assert lazy.compute().dtype == lazy.dtype
    assert_whole(lazy.compute(), call)


@each_call
def test_a_stored_array_may_be_the_input_and_the_output(call, store):
    module, name, dtype, arguments, options = call
    source = store("source", VOLUME.shape, dtype)
    source[...] = VOLUME.astype(dtype)
    function = getattr(module, name)
    result = function(source, *arguments, memory_budget=4_000_000, **options)
    assert_whole(result, call)
    target = store("target", result.shape, result.dtype)
    reports = []
    assert (
        function(
            VOLUME.astype(dtype),
            *arguments,
            output=target,
            memory_budget=4_000_000,
            progress=lambda *report: reports.append(report),
            **options,
        )
        is target
    )
    assert_whole(target[...], call)
    assert reports[-1] == (result.size, result.size)


def test_a_stored_array_is_never_held_whole(store):
    source, target = store("source", (96, 96, 96), "f8"), store("target", (96, 96, 96), "f8")
    source[...] = 1
    tracemalloc.start()
    ndimage.shift(source, 0.5, target, order=1, mode="nearest", memory_budget=3_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    assert (target[...] == 1).all()


def test_a_stored_call_refuses_what_would_lose_data(store):
    source = store("source", (30, 30), "f8")
    with pytest.raises(batten.InvalidArgument, match="in place"):
        ndimage.gaussian_filter(source, 1, output=source, memory_budget=10**6)
    with pytest.raises(batten.InvalidArgument, match="output has shape"):
        ndimage.zoom(source, 2, store("small", (30, 30), "f8"), memory_budget=10**6)
    with pytest.raises(batten.InvalidArgument, match="memory_budget is 10 bytes"):
        ndimage.zoom(source, 2, memory_budget=10)
    with pytest.raises(batten.Cancelled):
        ndimage.zoom(source, 2, progress=lambda *_: False)


def test_a_strong_reduction_fits_a_small_budget(store):
    volume = np.random.default_rng(0).random((96, 96, 96), np.float32)
    source = store("source", volume.shape, "f4")
    source[...] = volume
    for array in (source, volume):
        got = transform.downscale_local_mean(array, 16, memory_budget=1_000_000)
        np.testing.assert_allclose(got, transform.downscale_local_mean(volume, 16), rtol=1e-6)


def test_a_task_of_a_strong_reduction_reads_few_chunks():
    arrays = pytest.importorskip("dask.array")
    lazy = pytest.importorskip("batten.dask")
    volume = arrays.zeros((512,) * 3, dtype="u2", chunks=128)
    assert lazy.resize(volume, (32, 32, 512)).chunksize == (16, 16, 128)
    with pytest.raises(batten.InvalidArgument, match="no range"):
        lazy.resize(volume + 0j, (32,) * 3)
