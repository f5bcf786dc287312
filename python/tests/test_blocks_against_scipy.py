"""Regions, streamed calls and Dask arrays keep the promises of a whole call."""

import doctest
import os
import pickle
import signal

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import ndimage
from places import gpu_library

CASES = int(8 * float(os.environ.get("BATTEN_TEST_SWEEP", "1")))
MODES = [
    "constant",
    "grid-constant",
    "nearest",
    "mirror",
    "reflect",
    "grid-mirror",
    "wrap",
    "grid-wrap",
]
IMAGE = np.random.default_rng(0).integers(0, 256, (230, 170), np.uint8)


def random_call(seed, mode):
    """Return a function's name, its arguments after the input, and its options."""
    rng = np.random.default_rng([seed, MODES.index(mode)])
    options = {"order": int(rng.integers(0, 6)), "mode": mode, "cval": 9}
    if seed % 4 == 3:
        return "spline_filter", (), {"order": int(rng.integers(2, 6)), "mode": mode}
    matrix = rng.uniform(-1.2, 1.2, (2, 2) if seed % 8 == 2 else 2)
    return [
        ("zoom", (rng.uniform(0.4, 1.8, 2),), options),
        ("shift", (rng.integers(-600, 600, 2) / rng.choice([2, 7]),), options),
        ("affine_transform", (matrix, rng.uniform(-50, 250, 2), (150, 200)), options),
    ][seed % 4]


def output_for(options):
    """Integers are identical at low orders, and else floats are close."""
    return np.uint8 if options["order"] < 2 else np.float64


def assert_like_scipy(got, name, arguments, options):
    want = getattr(scipy.ndimage, name)(IMAGE, *arguments, output=output_for(options), **options)
    assert_allclose(got, want, rtol=0, atol=1e-12 * max(255, np.abs(want).max()), strict=True)


def random_chunks(rng, shape):
    return tuple(tuple(np.diff([0, *np.unique(rng.integers(1, n, 3)), n]).tolist()) for n in shape)


@pytest.fixture(scope="module")
def dask_array():
    return pytest.importorskip("dask.array")


@pytest.fixture(scope="module")
def lazy(dask_array):
    return pytest.importorskip("batten.dask")


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not batten.cuda_available():
        pytest.skip("there is no CUDA device, or no CUDA in this build")
    return request.param


@pytest.mark.parametrize("mode", MODES)
def test_regions(place, mode):
    for seed in range(CASES):
        name, arguments, options = random_call(seed, mode)
        plan = getattr(ndimage.Resampling, name)(IMAGE.shape, *arguments, **options)
        plan = pickle.loads(pickle.dumps(plan))
        got = np.empty(plan.output_shape, output_for(options))
        for rows in (slice(20), slice(20, 71), slice(71, None)):
            for region in ((rows, slice(33)), (rows, slice(33, None))):
                block = plan.take(place.put(IMAGE), region)
                got[region] = place.get(plan.compute(block, region, got.dtype))
        assert_like_scipy(got, name, arguments, options)


@pytest.mark.parametrize("mode", MODES)
def test_streams(device, mode):
    for seed in range(CASES):
        name, arguments, options = random_call(seed, mode)
        extras = {"output": output_for(options), "device": device, "memory_budget": 450_000}
        assert_like_scipy(
            getattr(ndimage, name)(IMAGE, *arguments, **options, **extras), name, arguments, options
        )


@pytest.mark.parametrize("library", ["numpy", "cupy"])
@pytest.mark.parametrize("mode", MODES)
def test_dask(dask_array, lazy, library, mode):
    xp = np if library == "numpy" else gpu_library(library)
    for seed in range(CASES):
        name, arguments, options = random_call(seed, mode)
        rng = np.random.default_rng(seed)
        array = dask_array.from_array(
            xp.asarray(IMAGE), random_chunks(rng, IMAGE.shape), asarray=False
        )
        extras = {"output": output_for(options), "chunks": [None, (37, 90)][seed // 4 % 2]}
        got = getattr(lazy, name)(array, *arguments, **options, **extras).compute()
        assert isinstance(got, xp.ndarray)
        assert_like_scipy(got if xp is np else got.get(), name, arguments, options)


def test_dask_on_a_cluster(dask_array, lazy):
    distributed = pytest.importorskip("dask.distributed")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        distributed.LocalCluster(processes=True, **settings) as cluster,
        distributed.Client(cluster),
    ):
        for seed in range(4):
            name, arguments, options = random_call(seed, "grid-wrap")
            array = dask_array.from_array(IMAGE, (80, 60))
            result = getattr(lazy, name)(array, *arguments, output=output_for(options), **options)
            assert_like_scipy(result.compute(), name, arguments, options)


def test_dask_is_lazy_and_reads_only_what_it_needs(dask_array, lazy):
    read = []

    def chunk(block_id):
        read.append(block_id)
        return np.ones(100)

    array = dask_array.map_blocks(chunk, chunks=((100,) * 10,), meta=np.empty(0))
    moved = lazy.shift(array, 0.5, mode="grid-wrap")
    assert read == []
    assert_allclose(moved[:100].compute(scheduler="sync"), 1)
    assert sorted(read) == [(0,), (1,), (9,)]
    assert (
        lazy.shift(array, 0.5, mode="grid-wrap").name == moved.name != lazy.shift(array, 0.5).name
    )
    assert lazy.zoom(array[:0], 2).compute().shape == (0,)
    assert doctest.testmod(lazy) == (0, 1)


def test_a_memory_map_streams_with_a_bar(device, tmp_path, capsys):
    np.save(tmp_path / "in.npy", IMAGE)
    output = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.uint8, (460, 340))
    source = np.load(tmp_path / "in.npy", mmap_mode="r")
    ndimage.zoom(source, 2, output, order=1, device=device, memory_budget=200_000, progress=True)
    assert_array_equal(output, scipy.ndimage.zoom(IMAGE, 2, order=1))
    assert capsys.readouterr().err.endswith("] 100%\n")


@pytest.fixture
def interruptible():
    """A shell makes its background jobs ignore Ctrl-C."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_a_stopped_call_leaves_its_input(device, interruptible):
    def interrupt(done, total):
        if done > 0:
            signal.raise_signal(signal.SIGINT)

    array = IMAGE.copy()
    options = {"output": array, "device": device, "memory_budget": 300_000}
    with pytest.raises(KeyboardInterrupt):
        ndimage.shift(array, 5.5, progress=interrupt, **options)
    with pytest.raises(batten.Cancelled):
        ndimage.shift(array, 5.5, progress=lambda done, total: done == 0, **options)
    assert_array_equal(array, IMAGE)


def test_a_plan_keeps_its_own_arguments():
    factors = [2.0]
    plan = ndimage.Resampling.zoom((40,), factors)
    factors[0] = 3.0
    assert pickle.loads(pickle.dumps(plan)).output_shape == (80,)


def test_errors_name_their_cause():
    with pytest.raises(batten.InvalidArgument, match=r"must be at least \d+"):
        ndimage.zoom(IMAGE, 2, memory_budget=100)
    with pytest.raises(batten.InvalidArgument, match="cpu, cuda or cuda:N"):
        ndimage.zoom(IMAGE, 2, device="gpu")
    with pytest.raises(TypeError, match=r"use Resampling\.zoom"):
        ndimage.Resampling()
    plan = ndimage.Resampling.zoom(IMAGE.shape, 2)
    with pytest.raises(batten.InvalidArgument, match="outside the output"):
        plan.input_region((slice(400, 461), slice(None)))
    with pytest.raises(batten.InvalidArgument, match="2 slices with no step"):
        plan.input_region((slice(0, 9, 2), slice(None)))
    with pytest.raises(batten.InvalidArgument, match="that region needs"):
        plan.compute(IMAGE, (slice(9), slice(9)))
