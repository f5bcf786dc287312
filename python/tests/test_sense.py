"""Sense and density, beside the dense matrix, and mri-nufft's back end beside its finufft one."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import nufft
from places import gpu_library
from test_nufft import MODES, RNG, error, frequencies, noise

SHAPE = (4, 3)
POINTS = RNG.uniform(-np.pi, np.pi, (2, 5))
MAPS, WEIGHTS = noise((2, *SHAPE)), RNG.random(5)
each_call = pytest.mark.parametrize(
    ("name", "shape"), [("forward", SHAPE), ("adjoint", (2, 5)), ("normal", SHAPE)]
)


def small_sense(put=np.array, **options):
    return nufft.Sense(put(POINTS), SHAPE, maps=put(MAPS), weights=put(WEIGHTS), **options)


@pytest.mark.parametrize("toeplitz", [False, True])
@pytest.mark.parametrize(("dtype", "eps"), [("c8", 1e-3), ("c8", 1e-6), ("c16", 1e-12)])
@pytest.mark.parametrize("shape", MODES.values())
def test_each_call_is_the_dense_matrix(place, shape, dtype, eps, toeplitz):
    x, weights = RNG.uniform(-np.pi, np.pi, (len(shape), 300)), RNG.random(300)
    maps, images, samples = (noise(s, dtype) for s in [(3, *shape), (2, *shape), (2, 3, 300)])
    waves = np.exp(-1j * x.T @ frequencies(shape, 0))
    matrix = (waves * maps.reshape(3, 1, -1)).reshape(900, -1)
    back = matrix.conj() * np.tile(weights, 3)[:, None]
    given = [place.put(array) for array in (x, maps, weights)]
    options = {"maps": given[1], "weights": given[2], "eps": eps, "toeplitz": toeplitz}
    sense = nufft.Sense(given[0], shape, **options)
    for array in given:
        array[...] = 0

    forward = images.reshape(2, -1) @ matrix.T
    for call, data, like, want, bound in [
        (sense.forward, images, samples, forward, 2),
        (sense.adjoint, samples, images, samples.reshape(2, -1) @ back, 2),
        (sense.normal, images, images, forward @ back, 4),
    ]:
        got, out = call(place.put(data)), place.put(like)
        assert isinstance(got, place.kind)
        assert (place.get(got).shape, place.get(got).dtype) == (like.shape, dtype)
        assert error(place.get(got), want) <= bound * eps
        assert call(place.put(data), out) is out
        assert_array_equal(place.get(out), place.get(got))


def test_points_that_are_many_turns_away_cost_the_toeplitz_form_no_digits():
    x, image = RNG.uniform(-1e6, 1e6, 300), noise(257)
    want = nufft.Sense(x, 257, eps=1e-14).normal(image)
    assert error(nufft.Sense(x, 257, eps=1e-12, toeplitz=True).normal(image), want) <= 4e-12


def test_without_maps_the_points_set_the_precision():
    image = noise(SHAPE)
    assert_array_equal(nufft.Sense(POINTS, SHAPE).forward(image), nufft.nufft2d2(*POINTS, image))
    assert nufft.Sense(np.float32(POINTS), SHAPE).forward(image).dtype == np.complex64
    assert nufft.Sense(tuple(POINTS), SHAPE, dtype="complex64", eps=1e-9).eps == 1e-6
    assert nufft.Sense(POINTS[0], 4).samples_shape == (5,)
    assert nufft.density(np.float32(POINTS), SHAPE).dtype == np.float32


def test_errors_name_the_cause_and_the_operator_still_works():
    sense, image = small_sense(toeplitz=True), noise(SHAPE)
    want = sense.normal(image)
    for call, text in [
        (lambda: nufft.Sense(POINTS.T, SHAPE), "a row for each axis"),
        (lambda: nufft.Sense(POINTS, SHAPE, maps=MAPS[0]), "maps has shape"),
        (lambda: nufft.Sense(POINTS, SHAPE, maps=MAPS.real), "maps is float64"),
        (lambda: nufft.Sense(POINTS, SHAPE, weights=WEIGHTS[1:]), "weights has shape"),
        (lambda: nufft.Sense(POINTS, SHAPE, weights=-WEIGHTS), "not negative"),
        (lambda: nufft.density(POINTS * np.nan, SHAPE), "not finite"),
        (lambda: sense.set_weights(WEIGHTS * np.inf), "inf at index 0"),
        (lambda: sense.set_maps(MAPS[:1]), "maps has shape"),
        (lambda: sense.forward(image.real), "float64"),
        (lambda: sense.adjoint(image), "lengths"),
    ]:
        with pytest.raises(batten.InvalidArgument, match=text):
            call()
    assert_array_equal(sense.normal(image), want)
    sense.set_maps(2 * MAPS)
    sense.set_weights(2 * WEIGHTS)
    assert_array_equal(sense.normal(image), 8 * want)


@pytest.mark.parametrize("toeplitz", [False, True])
def test_a_cuda_graph_can_capture_normal(toeplitz):
    cupy = gpu_library("cupy")
    sense, image = small_sense(cupy.asarray, toeplitz=toeplitz), cupy.asarray(noise(SHAPE))
    want, out = sense.normal(image), cupy.zeros_like(image)
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        sense.normal(image, out)
        graph = stream.end_capture()
        image *= 2
        graph.launch(stream)
        assert_array_equal(out.get(), 2 * want.get())


@each_call
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_pytorch_differentiates_maps_and_compiles_each_call(name, shape, device):
    torch = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
    sense = small_sense(lambda array: torch.tensor(array, device=device), eps=1e-13, toeplitz=True)
    call, data = getattr(sense, name), torch.tensor(noise((2, *shape)), device=device)
    assert torch.equal(torch.vmap(call)(data), call(data))
    assert torch.equal(torch.compile(call, backend="aot_eager", fullgraph=True)(data), call(data))
    assert torch.autograd.gradcheck(call, data.requires_grad_(), check_forward_ad=True)
    assert torch.autograd.gradgradcheck(call, data)


def test_pytorch_is_refused_a_gradient_that_would_be_wrong():
    torch = pytest.importorskip("torch")
    with pytest.raises(batten.InvalidArgument, match="maps requires gradients"):
        nufft.Sense(POINTS, SHAPE, maps=torch.tensor(MAPS, requires_grad=True))
    x = torch.zeros(1, requires_grad=True)
    with pytest.raises(batten.InvalidArgument, match="points requires gradients"):
        nufft.nufft1d1(x, torch.ones(1) + 0j, 4, spreadinterponly=1)
    sense = small_sense()
    loss = sense.normal(torch.tensor(MAPS[0], requires_grad=True)).abs().sum()
    sense.set_maps(2 * MAPS)
    with pytest.raises(batten.InvalidArgument, match="has changed"):
        loss.backward()


@each_call
def test_jax_differentiates_each_call(name, shape):
    jax = pytest.importorskip("jax")
    with jax.enable_x64():
        call = getattr(small_sense(jax.numpy.asarray, eps=1e-13), name)
        check_grads = pytest.importorskip("jax.test_util").check_grads
        check_grads(jax.jit(call), (jax.numpy.asarray(noise(shape)),), 1)


def test_a_jitted_call_fails_after_set_maps_until_it_is_traced_again():
    jax = pytest.importorskip("jax")
    with jax.enable_x64():
        sense, image = small_sense(jax.numpy.asarray), jax.numpy.asarray(MAPS[0])
        forward = jax.jit(sense.forward)
        forward(image).block_until_ready()  # JAX may trace a process's first such call twice.
        before = np.asarray(forward(image))
        sense.set_maps(jax.numpy.asarray(2 * MAPS))
        with pytest.raises(Exception, match="trace a compiled function again"):
            forward(image).block_until_ready()
        jax.clear_caches()
        assert_allclose(forward(image), 2 * before)


@pytest.fixture
def get_operator():
    """mri-nufft warns each time that it rescales points, and of an option that it passes on."""
    warnings.filterwarnings("ignore", "Samples will be rescaled|FINUFFT opts")
    pytest.importorskip("finufft")
    module = pytest.importorskip("mrinufft")
    pytest.importorskip("batten.mrinufft")
    return module.get_operator


@pytest.mark.parametrize("options", [{}, {"max_iter": 3, "osf": 1.5, "normalize": False}])
@pytest.mark.parametrize("shape", [(40, 33), (20, 24, 21)])
def test_density_is_mri_nuffts(place, get_operator, shape, options):
    x = RNG.uniform(-1, 1, (len(shape), 3000)) ** 3 * np.pi
    want = get_operator("finufft").pipe(x.T, shape, **options).real
    assert_allclose(get_operator("batten").pipe(x.T, shape, **options), want, rtol=1e-5)
    if not options:
        assert_allclose(place.get(nufft.density(place.put(x), shape)), want, rtol=1e-5)


@pytest.mark.filterwarnings("ignore:Lipschitz")
@pytest.mark.parametrize("squeeze_dims", [False, True])
@pytest.mark.parametrize(
    ("batch", "coils", "has_maps"), [(1, 1, 0), (2, 3, 0), (1, 3, 1), (2, 3, 1)]
)
def test_mri_nufft_runs_on_batten(place, get_operator, batch, coils, has_maps, squeeze_dims):
    shape, samples = (16, 18), RNG.uniform(-np.pi, np.pi, (400, 2))
    maps = noise((coils, *shape)) if has_maps else None
    options = {"n_batchs": batch, "n_coils": coils, "squeeze_dims": squeeze_dims, "density": True}
    theirs = get_operator("finufft")(samples, shape, smaps=maps, **options)
    ours = get_operator("batten")(samples, shape, smaps=maps, **options)
    image, data = noise(theirs.img_full_shape), noise(theirs.ksp_full_shape)

    def compare():
        normal = theirs.adj_op(theirs.op(image))
        for got, want in [
            (ours.op(place.put(image)), theirs.op(image)),
            (ours.op(place.put(image.real)), theirs.op(image.real)),
            (ours.adj_op(place.put(data)), theirs.adj_op(data)),
            (ours.data_consistency(*map(place.put, (image, data))), normal - theirs.adj_op(data)),
        ]:
            assert isinstance(got, place.kind)
            assert tuple(got.shape) == want.shape
            assert error(place.get(got), want) <= 1e-5

    compare()
    assert_allclose(ours.get_lipschitz_cst(30), theirs.get_lipschitz_cst(30), rtol=0.2)
    ours.samples = theirs.samples = samples / 2
    compare()
    ours.density *= 2
    theirs.density *= 2
    compare()


def test_the_back_end_refuses_what_it_would_get_wrong(get_operator):
    def make(**options):
        return get_operator("batten")(POINTS.T, SHAPE, **options)

    assert make(smaps=MAPS.reshape(2, -1), n_coils=2).smaps.shape == MAPS.shape
    for call, text in [
        (lambda: make(modeord=1), "modeord"),
        (lambda: make(smaps=MAPS[..., 1:]), "smaps has shape"),
        (lambda: make(density=1j * WEIGHTS).adj_op(noise(5)), "density"),
        (lambda: make().op(MAPS[0], np.zeros((1, 5))), "output is float64"),
    ]:
        with pytest.raises(batten.InvalidArgument, match=text):
            call()
