"""finufft's interface, and the direct sum."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from batten import nufft
from places import gpu_library

RNG = np.random.default_rng(0)
MODES = {1: (90,), 2: (12, 15), 3: (7, 8, 9)}
X = RNG.uniform(-np.pi, np.pi, 50)


def noise(shape, dtype="c16"):
    return (RNG.standard_normal(shape) + 1j * RNG.standard_normal(shape)).astype(dtype)


def frequencies(modes, modeord):
    axes = [np.arange(n) - n // 2 for n in modes]
    axes = [np.fft.ifftshift(axis) for axis in axes] if modeord else axes
    return np.stack(np.meshgrid(*axes, indexing="ij")).reshape(len(modes), -1)


def error(got, want):
    return np.linalg.norm(got.reshape(want.shape) - want) / np.linalg.norm(want)


@pytest.mark.parametrize(("dtype", "eps"), [("c8", 1e-3), ("c8", 1e-6), ("c16", 1e-12)])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_the_one_call_functions_give_the_direct_sum(place, rank, dtype, eps):
    modes, isign, modeord = MODES[rank], RNG.choice([-1, 1]), RNG.integers(2)
    x = RNG.uniform(-9, 9, (rank, 100)).astype("f4" if eps == 1e-3 else "f8")
    t = RNG.uniform(1, 5, (rank, 70))
    c, f = noise((2, 100), dtype), noise((2, *modes), dtype)
    to_modes = np.exp(1j * isign * x.T.astype("f8") @ frequencies(modes, modeord))
    to_targets = np.exp(1j * isign * x.T.astype("f8") @ t)

    def run(kind, *arrays, **extras):
        function = getattr(nufft, f"nufft{rank}d{kind}")
        result = function(*map(place.put, arrays), eps=eps, isign=isign, modeord=modeord, **extras)
        assert isinstance(result, place.kind)
        assert place.get(result).dtype == dtype
        return place.get(result)

    assert error(run(1, *x, c, n_modes=modes), c @ to_modes) <= 2 * eps
    assert error(run(2, *x, f), f.reshape(2, -1) @ to_modes.T) <= 2 * eps
    assert error(run(3, *x, c, *t), c @ to_targets) <= 2 * eps


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_a_plan_runs_both_ways_with_finuffts_default_signs(place, kind):
    k = np.arange(-4, 5.0)
    matrix = np.exp(1j * np.outer(k, X))
    matrix = matrix.conj().T if kind == 2 else matrix
    plan = nufft.Plan(kind, 1 if kind == 3 else (9,), eps=1e-10)
    points = place.put(X)
    plan.setpts(points, s=place.put(k) if kind == 3 else None)
    points[:] = 0
    u, v = noise(matrix.shape[1]), noise(matrix.shape[0])
    out = place.put(v)
    assert plan.execute(place.put(u), out) is out
    assert error(place.get(out), matrix @ u) <= 2e-10
    assert error(place.get(plan.execute_adjoint(place.put(v))), matrix.conj().T @ v) <= 2e-10


@pytest.mark.parametrize("upsampfac", [1.25, 2, 3])
@pytest.mark.parametrize("grid", [(50,), (33, 40), (32, 35, 36)])
def test_spreadinterponly_is_finuffts(place, grid, upsampfac):
    finufft = pytest.importorskip("finufft")
    x = RNG.uniform(-np.pi, np.pi, (len(grid), 60))
    x[:, 0] = 0  # It is half a kernel from two cells, and only one of them counts.
    for digits in range(1, 9 if upsampfac < 2 else 14):
        for kind, data in [(1, noise((2, 60))), (2, noise((2, *grid)))]:
            name, eps = f"nufft{len(grid)}d{kind}", 10.0**-digits
            options = {"eps": eps, "spreadinterponly": 1, "upsampfac": upsampfac}
            options |= {"n_modes": grid} if kind == 1 else {}
            got = getattr(nufft, name)(*place.put(x), place.put(data), **options)
            assert error(place.get(got), getattr(finufft, name)(*x, data, **options)) <= eps


def test_shapes_and_cufinuffts_names():
    c = noise(50)
    want = nufft.nufft2d1(X, X, c, (6, 6))
    assert_array_equal(nufft.nufft2d1(X, X, c, 6), want)
    assert_array_equal(nufft.nufft2d1(X, X, c, out=np.empty((6, 6), complex)), want)
    assert_array_equal(
        nufft.nufft2d1(X, X, data=c, n_modes=(6, 6), gpu_method=2, upsampfac=1.25), want
    )
    assert nufft.nufft2d1(X, X, c[None], 6).shape == (1, 6, 6)
    assert_array_equal(nufft.nufft2d1(X, X, c, out=np.empty((1, 6, 6), complex)), [want])
    assert_array_equal(nufft.nufft2d1(X, X, c[None], out=np.empty((6, 6), complex)), want)
    nufft.Plan(1, 6).setpts(X, np.empty(0), np.empty(0))
    assert nufft.Plan(1, n_modes=(6, 6)).dtype == np.complex128
    assert nufft.Plan(1, 6, eps=1e-9, dtype="complex64").eps == 1e-6
    with pytest.warns(UserWarning, match="modord"):
        nufft.Plan(1, 6, modord=1)


def ready_plan(**options):
    plan = nufft.Plan(1, (6,), **options)
    plan.setpts(X)
    return plan


@pytest.mark.parametrize(
    ("call", "kind", "text"),
    [
        (lambda: nufft.Plan(4, (6,)), ValueError, "1, 2 or 3"),
        (lambda: nufft.Plan(1, (6,), eps=0), ValueError, "positive"),
        (lambda: nufft.Plan(1, (6,), dtype="f4"), TypeError, "complex64"),
        (lambda: nufft.Plan(3, (6, 6)), ValueError, "dimension"),
        (lambda: nufft.Plan(1, (6,), spreadinterponly=1, upsampfac=1), ValueError, "above 1"),
        (lambda: nufft.Plan(3, 1, spreadinterponly=1), ValueError, "types 1 and 2"),
        (lambda: nufft.Plan(1, (6,)).execute(noise(50)), RuntimeError, "no points"),
        (lambda: nufft.Plan(1, (6, 6)).setpts(X), ValueError, "2 coordinates"),
        (lambda: ready_plan().execute(noise(49)), ValueError, "lengths"),
        (lambda: ready_plan().execute(noise(50, "c8")), TypeError, "complex64"),
        (lambda: ready_plan(n_trans=2).execute(noise(50)), ValueError, "n_trans"),
        (lambda: nufft.nufft1d1(X, X, 6), TypeError, "complex"),
        (lambda: nufft.nufft1d1(X, noise(50)), ValueError, "n_modes"),
        (lambda: nufft.nufft2d3(X, X, noise(50), X * 1e5, X * 1e5), MemoryError, "type-3"),
    ],
)
def test_errors_name_the_cause(call, kind, text):
    with pytest.raises(kind, match=text):
        call()


def test_threads_may_share_a_plan():
    plan, data = ready_plan(), noise((8, 50))
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(plan.execute, data)), [plan.execute(c) for c in data])


@pytest.mark.parametrize("kind", [1, 2])
def test_a_cuda_graph_can_capture_execute(kind):
    cupy = gpu_library("cupy")
    plan = nufft.Plan(kind, (16, 16, 16), dtype="complex64")
    plan.setpts(*cupy.asarray(RNG.standard_normal((3, 4096)) ** 3))
    data = cupy.asarray(noise(4096 if kind == 1 else (16, 16, 16), "c8"))
    want = plan.execute(data)
    out = cupy.zeros_like(want)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        plan.execute(data, out)
        graph = stream.end_capture()
        data *= 2
        graph.launch(stream)
        del plan
        gc.collect()
        assert_allclose(out.get(), 2 * want.get(), rtol=0)
