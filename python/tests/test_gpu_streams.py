"""Streams, graphs and lifetimes, with CuPy, PyTorch and JAX on a GPU."""

import gc
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import batten
from batten import image, interpolate, ndimage, nufft, spatial
from places import gpu_library

RNG = np.random.default_rng(0)
AXES = np.arange(30.0), np.arange(40.0)

SPIN = """extern "C" __global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {}
}"""


@pytest.fixture
def cp():
    cupy = gpu_library("cupy")
    yield cupy
    cupy.cuda.runtime.deviceSynchronize()


def occupy(cp, seconds=0.4):
    """Keep CuPy's current stream busy, and return an event for the end of that."""
    cp.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(seconds * 2e9),))
    return cp.cuda.get_current_stream().record()


def side_stream(cp):
    cp.cuda.runtime.deviceSynchronize()
    return cp.cuda.Stream(non_blocking=True)


class Arrays:
    def __init__(self, put):
        self.values = put(RNG.random((30, 40)))
        self.at = put(RNG.random((2, 9)) * 29)
        self.points = put(RNG.random((30, 2)) * 29)
        self.photos = [put(RNG.integers(0, 256, (20 + i, 31, 3), np.uint8)) for i in range(3)]
        self.strengths = put(RNG.random(9) + 0j)


def calls_that_do_not_wait(a):
    spline = ndimage.Spline(a.values)
    grid = interpolate.RegularGridInterpolator(AXES, a.values, "cubic", bounds_error=False)
    weights = interpolate.Weights(a.points, a.at.T)
    plan = nufft.Plan(1, (8, 6))
    plan.setpts(*a.at)
    return {
        "zoom": lambda: ndimage.zoom(a.values, 1.3),
        "a list of coordinates": lambda: ndimage.map_coordinates(a.values, list(a.at)),
        "a list as the input": lambda: ndimage.shift(list(a.at), 0.5),
        "a matrix and offset": lambda: ndimage.affine_transform(
            a.values, a.at[:, :2], a.at[:, 2], mode="mirror"
        ),
        "shifts": lambda: ndimage.shift(a.values, a.at[:, 0]),
        "a shift for each row": lambda: ndimage.shift(a.values, a.points[:, 0], batched=True),
        "Spline.sample": lambda: spline.sample(a.at),
        "Spline.gradient": lambda: spline.gradient(a.at),
        "grid": lambda: grid(a.at.T),
        "grid at a tuple": lambda: grid(tuple(a.at)),
        "interpn": lambda: interpolate.interpn(AXES, a.values, a.at.T, bounds_error=False),
        "Weights.apply": lambda: weights.apply(a.values),
        "resize": lambda: image.resize(a.photos, (7, 11)),
        "preprocess": lambda: image.preprocess(a.photos, 12, crop=8),
        "Plan.execute": lambda: plan.execute(a.strengths),
    }


def calls_that_wait(a):
    mesh, foreign, matrix = spatial.Delaunay(a.points), Foreign(a.at), Foreign(a.at[:, :2])
    surface = interpolate.LinearNDInterpolator(mesh, a.values)
    grid = interpolate.RegularGridInterpolator(AXES, a.values)
    return {
        "a matrix of an unknown library": lambda: ndimage.affine_transform(a.values, matrix),
        "cval on the GPU": lambda: ndimage.shift(a.values, 1, cval=a.at[0, 0]),
        "a list of numbers": lambda: ndimage.map_coordinates(a.values, [[1.0], [2.0]]),
        "a mapping": lambda: ndimage.geometric_transform(a.values, lambda index: index),
        "a budget": lambda: ndimage.zoom(a.values, 2, memory_budget=1 << 20),
        "Spline": lambda: ndimage.Spline(a.values),
        "Delaunay": lambda: spatial.Delaunay(a.points),
        "find_simplex": lambda: mesh.find_simplex(a.at.T),
        "griddata": lambda: interpolate.griddata(a.points, a.values, a.at.T),
        "an interpolator": lambda: surface(a.at.T),
        "bounds_error": lambda: grid(tuple(a.at)),
        "an attribute": lambda: grid.values,
        "an unknown library": lambda: ndimage.map_coordinates(a.values, foreign),
        "nufft1d1": lambda: nufft.nufft1d1(a.at[0], a.strengths, 8),
    }


@pytest.mark.parametrize("non_blocking", [True, False])
def test_a_cupy_graph_replays_after_its_objects_are_dropped(cp, non_blocking):
    arrays, stream = Arrays(cp.asarray), cp.cuda.Stream(non_blocking=non_blocking)
    calls = calls_that_do_not_wait(arrays)
    cp.cuda.runtime.deviceSynchronize()
    with stream:
        stream.begin_capture(cp.cuda.runtime.streamCaptureModeGlobal)
        results = {name: call() for name, call in calls.items()}
        del calls
        graph = stream.end_capture()
        batten.trim_memory()
        arrays.at *= 0.5
        others = [cp.full(n, 7.0) for n in (1, 18, 18, 64, 64, 1200)]
        again = calls_that_do_not_wait(Arrays(cp.asarray))
        for _ in range(2):
            graph.launch(stream)
        arrays.at *= 2
        again = calls_that_do_not_wait(arrays)
        arrays.at *= 0.5
        for name, call in again.items():
            assert_array_equal(results[name].get(), call().get(), name)
        assert all((other == 7).all() for other in others)


def test_a_torch_graph_replays():
    torch = gpu_library("torch")
    arrays = Arrays(lambda array: torch.from_numpy(array).cuda())
    calls, graph = calls_that_do_not_wait(arrays), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = {name: call() for name, call in calls.items()}
    for _ in range(2):
        arrays.at *= 0.5
        graph.replay()
        for name, call in calls.items():
            assert_array_equal(results[name].cpu(), call().cpu(), name)


def test_a_call_that_waits_refuses_a_capture_and_leaves_it_good(cp):
    calls = calls_that_wait(Arrays(cp.asarray))
    with side_stream(cp) as stream:
        for name, call in calls.items():
            stream.begin_capture(cp.cuda.runtime.streamCaptureModeGlobal)
            try:
                with pytest.raises(batten.InvalidArgument, match="capturing a CUDA graph") as kept:
                    call()
            finally:
                graph = stream.end_capture()
            for _ in range(2):  # The second fails if the error keeps scratch of the graph's.
                graph.launch(stream)
            del kept
            assert call() is not None, name


def test_the_default_stream_refuses_during_the_capture_of_a_blocking_one(cp):
    foreign = Foreign(cp.ones(4))
    with cp.cuda.Stream() as stream:
        stream.begin_capture()
        with pytest.raises(batten.InvalidArgument, match="capturing a CUDA graph"):
            ndimage.shift(foreign, 1)
        stream.end_capture()


def test_calls_and_their_objects_do_not_wait_for_a_side_stream(cp):
    a = Arrays(cp.asarray)
    calls = calls_that_do_not_wait(a) | {
        "Spline": lambda: ndimage.Spline(a.values).sample([[1.5], [2.5]]),
        "a new grid": lambda: interpolate.RegularGridInterpolator(AXES, a.values, "cubic", False)(
            (a.at[0], 2.5), "nearest"
        ),
    }
    want = {name: call().get() for name, call in calls.items()}
    with side_stream(cp):
        for call in calls.values():
            call()
        end = occupy(cp, 1)
        results = {name: call() for name, call in calls.items()}
        calls.clear()
        gc.collect()
        assert not end.done
        for name, result in results.items():
            assert_array_equal(result.get(), want[name], name)


def test_an_object_serves_any_stream_and_outlives_the_one_that_built_it(cp):
    a = Arrays(cp.asarray)
    want, late = ndimage.Spline(a.values).sample(a.at).get(), cp.zeros_like(a.values)
    builder, user = side_stream(cp), side_stream(cp)
    with builder:
        occupy(cp)
        late[...] = a.values
        spline = ndimage.Spline(late)
    del builder
    with user:
        occupy(cp, 0.6)
        got = spline.sample(a.at)
    del spline
    others = [ndimage.Spline(a.values * 0) for _ in range(4)]
    user.synchronize()
    assert_array_equal(got.get(), want)
    assert not others[0].sample(a.at).any()


def test_libraries_on_different_streams_are_ordered_without_a_wait(cp):
    torch = gpu_library("torch")
    a = Arrays(cp.asarray)
    want = ndimage.map_coordinates(a.values, a.at).get()
    values, at, output = torch.from_dlpack(a.values), cp.zeros_like(a.at), cp.zeros(9)
    with side_stream(cp), torch.cuda.stream(torch.cuda.Stream()):
        at[...], _ = a.at * 0, output + 0
        end = occupy(cp)
        at[...] = a.at
        ndimage.map_coordinates(values, at, output)
        got = output + 0
        assert not end.done
        assert_array_equal(got.get(), want)


def test_a_matrix_is_read_after_its_library_has_written_it(cp):
    torch = gpu_library("torch")
    a = Arrays(cp.asarray)
    turn, matrix = cp.asarray([[0.9, 0.1], [-0.1, 0.9]]), cp.zeros((2, 2))
    want = ndimage.affine_transform(a.values, turn).get()
    values, output = torch.from_dlpack(a.values), cp.zeros_like(a.values)
    with side_stream(cp), torch.cuda.stream(torch.cuda.Stream()):
        matrix[...] = turn * 0
        end = occupy(cp)
        matrix[...] = turn
        ndimage.affine_transform(values, matrix, output=output)
        assert not end.done
        assert_array_equal(output.get(), want)


def test_a_plan_keeps_its_stream_and_orders_it_with_the_current_one(cp):
    a, stream = Arrays(cp.asarray), side_stream(cp)
    alive = weakref.ref(stream)
    plan = nufft.Plan(1, (8, 6), gpu_stream=stream)
    del stream
    assert alive() is not None
    plan.setpts(*a.at)
    want, late = plan.execute(a.strengths).get(), cp.zeros_like(a.strengths)
    with side_stream(cp):
        occupy(cp)
        late[...] = a.strengths
        assert_array_equal(plan.execute(late).get(), want)


def test_a_one_call_nufft_waits_for_no_other_stream(cp):
    a = Arrays(cp.asarray)
    mine, other = side_stream(cp), side_stream(cp)

    def transforms():
        with mine:
            nufft.nufft2d1(*a.at, a.strengths, (12, 10))
            nufft.nufft1d3(a.at[0], a.strengths, a.at[1])

    transforms()
    for stream in (other, cp.cuda.Stream.null):
        with stream:
            end = occupy(cp)
        transforms()
        transforms()
        assert not end.done


def test_dropping_objects_does_not_deadlock_with_a_host_callback(cp):
    script = """if True:
        import cupy as cp, faulthandler, test_gpu_streams as t
        for stream in (cp.cuda.Stream(non_blocking=True), cp.cuda.Stream.null):
            with stream:
                calls = t.calls_that_do_not_wait(t.Arrays(cp.asarray))
                results = [call() for call in calls.values()]
                t.occupy(cp)
                stream.launch_host_func(lambda _: None, None)
                faulthandler.dump_traceback_later(10, exit=True)
                del calls, results
                t.batten.trim_memory()
    """
    path = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
    subprocess.run([sys.executable, "-c", path + script], check=True)


class Foreign:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


@pytest.mark.parametrize("protocol", ["from_dlpack", "asarray"])
def test_a_result_outlasts_the_work_of_a_consumer_that_has_dropped_it(cp, protocol):
    ones, twos = Foreign(cp.full((300, 300), 1.0)), Foreign(cp.full((300, 300), 2.0))
    ndimage.shift(ones, 0, order=0)
    with side_stream(cp):
        _ = ones.array + 0
        taken = getattr(cp, protocol)(ndimage.shift(ones, 0, order=0))
        end = occupy(cp)
        read = taken + 0
        del taken
        later = [ndimage.shift(twos, 0, order=0) for _ in range(3)]
        assert not end.done
        assert (read == 1).all()
    assert (cp.asarray(later[0]) == 2).all()


def test_a_jax_result_outlasts_jaxs_own_work():
    jax = gpu_library("jax")
    ones, large = jax.numpy.ones((300, 300)), jax.numpy.ones((8000, 8000))
    slow = jax.jit(lambda x, m: x + 0 * (m @ m @ m @ m)[0, 0])
    slow(ones, large).block_until_ready()
    twos = (ones + 1).block_until_ready()
    read = slow(ndimage.shift(ones, 0, order=0), large)
    ndimage.shift(twos, 0, order=0)
    assert (read == 1).all()
