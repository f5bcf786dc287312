"""Threads, processes and streams."""

import multiprocessing
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import batten
from batten import ndimage
from places import gpu_library

VOLUME = np.random.default_rng(0).random((40, 50, 60))


@pytest.fixture
def threads():
    yield batten.set_num_threads
    batten.set_num_threads(0)


def test_the_thread_count_can_be_set_and_does_not_change_the_bits(threads):
    threads(1)
    alone = ndimage.zoom(VOLUME, 1.3)
    threads(5)
    assert batten.get_num_threads() == 5
    assert_array_equal(ndimage.zoom(VOLUME, 1.3), alone)


def test_calls_from_several_threads(place):
    def turn(angle):
        return place.get(ndimage.rotate(place.put(VOLUME), angle))

    with ThreadPoolExecutor(4) as pool:
        for angle, got in enumerate(pool.map(turn, range(12))):
            assert_array_equal(got, turn(angle))


def test_the_gil_is_released(threads):
    """With switching off, this thread runs during the worker's calls only if they let it."""
    threads(1)
    stop = threading.Event()
    deadline = time.monotonic() + 20

    def work():
        while not stop.is_set() and time.monotonic() < deadline:
            ndimage.rotate(VOLUME, 10)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=work)
        worker.start()
        ran_meanwhile = time.monotonic() < deadline
        stop.set()
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker(threads):
    threads(4)
    want = ndimage.zoom(VOLUME, 1.3)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(ndimage.zoom, (VOLUME, 1.3)).get(60), want)


def test_importing_loads_no_driver_cufft_or_array_library():
    script = (
        "import batten, sys; batten.ndimage.zoom([1.0], 2); "
        "print(*sys.modules, open('/proc/self/maps').read())"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert not {"scipy", "cupy", "torch", "jax"} & set(loaded.split())
    assert "libcuda" not in loaded
    assert "libcufft" not in loaded


def test_work_is_ordered_on_cupys_current_stream():
    """Capture records only what is put on the stream, and fails if a call waits."""
    cupy = gpu_library("cupy")
    volume, output = cupy.asarray(VOLUME), cupy.zeros(VOLUME.shape)
    want = ndimage.shift(volume, 0.5, order=1).get()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        ndimage.shift(volume, 0.5, output, order=1)
        graph = stream.end_capture()
        assert not output.get().any()
        graph.launch(stream)
        assert_array_equal(output.get(), want)


def test_work_is_ordered_on_torchs_current_stream():
    torch = gpu_library("torch")
    volume = torch.from_numpy(VOLUME).cuda()
    want = ndimage.zoom(volume, 1.3)
    late = torch.zeros_like(volume)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        late.copy_(volume)
        got = ndimage.zoom(late, 1.3)
        assert not torch.cuda.current_stream().query()
        assert torch.equal(got, want)
