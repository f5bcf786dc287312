"""batten under JAX's jit, grad, jvp and vmap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import interpolate, ndimage, nufft, transform
from differentiable import AXES, CASES, IMAGE, POINTS, QUERIES, SITES
from places import gpu_library

jax = pytest.importorskip("jax")
jnp = jax.numpy
check_grads = pytest.importorskip("jax.test_util").check_grads
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture(params=["cpu", "gpu"], autouse=True)
def device(request):
    if request.param == "gpu":
        gpu_library("jax")
        if jax.default_backend() != "gpu":
            pytest.skip("this JAX has no CUDA plugin")
    with jax.enable_x64(), jax.default_device(jax.devices(request.param)[0]):
        yield


def gradient_of(call, count):
    return jax.grad(
        lambda *arrays: (jnp.abs(call(*arrays) - 0.25j) ** 2).sum(), tuple(range(count))
    )


@each_case
def test_jit_gives_the_same_bits_with_every_array_traced(case):
    arrays = [jnp.asarray(array) for array in (case.data, *case.positions, *case.fixed)]
    got, want = jax.jit(case.call)(*arrays), case.call(*arrays)
    assert (got.dtype, got.devices()) == (want.dtype, want.devices())
    assert_array_equal(got, want)


@each_case
def test_check_grads(case):
    call, (data, *positions) = case.bound(jnp.asarray)
    modes = ["fwd", "rev"] if case.has_position_tangents else ["rev"]
    check_grads(jax.jit(call), (data, *positions), 1, modes, eps=1e-7)
    check_grads(lambda x: call(jnp.asarray(x), *positions), (data,), 2)


@each_case
def test_vmap_of_gradients_is_a_loop_and_repeats_exactly(case):
    call, arrays = case.bound(jnp.asarray)
    gradient = gradient_of(call, len(arrays))
    stacks = [jnp.stack([array, array * 0.9]) for array in arrays]
    batched = jax.jit(jax.vmap(gradient))
    first = batched(*stacks)
    for got, want in zip(first, gradient(*(stack[1] for stack in stacks)), strict=True):
        assert_allclose(got[1], want, rtol=1e-9, atol=1e-9)
    for _ in range(9):
        jax.tree.map(assert_array_equal, batched(*stacks), first)


def test_without_64_bit_types_results_are_32_bit():
    with jax.enable_x64(False):
        image = jnp.asarray(IMAGE)
        for call in (
            ndimage.spline_filter,
            lambda x: interpolate.interpn(AXES, x, QUERIES[:2]),
            lambda x: ndimage.map_coordinates(x, POINTS),
        ):
            assert_array_equal(jax.jit(call)(image), call(image))
            (gradient,) = jax.jit(gradient_of(call, 1))(image)
            assert gradient.dtype == jnp.float32
            assert_allclose(gradient, gradient_of(call, 1)(image)[0], rtol=1e-5, atol=1e-5)
        narrow = image.astype(jnp.bfloat16)
        assert_array_equal(jax.jit(lambda x: ndimage.zoom(x, 2))(narrow), ndimage.zoom(narrow, 2))


def test_objects_run_inside_jit():
    sites, xi, x = jnp.asarray(SITES), jnp.asarray(QUERIES[:2]), jnp.asarray(POINTS[0])
    weights = interpolate.Weights(sites, xi)
    plan = nufft.Plan(2, (5,), eps=1e-12)
    plan.setpts(x)
    for call in (
        weights.apply,
        lambda v: interpolate.RegularGridInterpolator(AXES, v)(xi),
        lambda v: plan.execute(v[0] + 1j * v[1]),
    ):
        assert_array_equal(jax.jit(call)(jnp.asarray(IMAGE)), call(jnp.asarray(IMAGE)))
        check_grads(jax.jit(call), (jnp.asarray(IMAGE),), 1)


def test_calls_keep_their_order_with_xlas_own_work():
    def step(x, _):
        return ndimage.shift(x * 2, 1, order=0, mode="grid-wrap") / 2 + 1, None

    start = jnp.arange(1 << 20, dtype=jnp.float32)
    got, _ = jax.jit(lambda x: jax.lax.scan(step, x, length=20))(start)
    assert_array_equal(got, jnp.roll(start, 20) + 20)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.zoom(x, 2, np.uint8), "output is uint8"),
        (lambda x: ndimage.shift(x, 1, np.empty((4, 5))), "output is an array"),
        (lambda x: ndimage.rotate(x, x[0, 0]), "angle.*traced"),
        (
            lambda x: interpolate.interpn(AXES, x, x[:, :2], bounds_error=False),
            "xi requires gradients",
        ),
        (
            lambda x: jax.grad(lambda at: ndimage.map_coordinates(IMAGE, at).sum())(x[:2]),
            "second derivative",
        ),
    ],
)
def test_a_derivative_that_batten_lacks_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        jax.grad(lambda x: call(x).sum() * 1.0)(jnp.asarray(IMAGE))


def test_shard_map_sums_the_gradient_of_a_shared_array():
    mesh = jax.sharding.Mesh(np.array(jax.devices("cpu")[:2]), ("items",))
    lines, at = np.array([[0.0, 1, 2, 3], [0, 10, 20, 30]]), np.array([[1.5]])
    sample = jax.shard_map(
        lambda line, at: ndimage.map_coordinates(line[0], at, order=1),
        mesh=mesh,
        in_specs=(jax.P("items"), jax.P()),
        out_specs=jax.P("items"),
    )
    in_lines, in_at = jax.jit(jax.grad(lambda *arrays: sample(*arrays).sum(), (0, 1)))(lines, at)
    assert mesh.size == 2
    assert_array_equal(in_lines, [[0, 0.5, 0.5, 0]] * 2)
    assert_array_equal(in_at, [[11]])


def test_an_interpolator_takes_traced_queries():
    xi = jnp.asarray(QUERIES[:2])
    for interpolator in (
        interpolate.RegularGridInterpolator(AXES, jnp.asarray(IMAGE)),
        interpolate.LinearNDInterpolator(jnp.asarray(SITES), jnp.asarray(IMAGE)),
    ):
        assert_allclose(jax.jit(lambda at, f=interpolator: f(at))(xi), interpolator(xi))


def test_an_argmax_passes_no_gradient_on():
    def loss(logits):
        return (transform.resize_argmax(logits, (2,)) * logits[0]).sum()

    assert jax.grad(loss)(jnp.array([[0.0, 2.0], [1.0, 1.0]])).tolist() == [[1, 0], [0, 0]]
