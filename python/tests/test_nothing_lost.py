"""What another library's array carries is kept or refused, and what is asked for is written."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import zarr
from numpy.testing import assert_allclose, assert_array_equal

import batten
from batten import image, interpolate, ndimage

IMAGE = np.random.default_rng(0).random((6, 8))
FAR = 2.0**30  # Float32 has no fractions here.


def test_coordinates_keep_float64_beside_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    x, y = FAR + np.array([0, 1, 0, 1]), np.array([0.0, 0, 1, 1])
    values, at = jnp.asarray([0.0, 1, 0, 1]), (FAR + np.array([0.25]), jnp.asarray([0.5]))
    surface = interpolate.LinearNDInterpolator((x, jnp.asarray(y)), values)
    weights = interpolate.Weights((x, jnp.asarray(y)), (at[0] + 2.0**-22, at[1] + 0.4))
    assert_allclose(surface(*at), [0.25])
    assert_allclose(surface.tri.find_simplex([FAR + 1.5, 0.5]), -1)
    assert_allclose(weights.to_sparse() @ (x - FAR), [0.25 + 2.0**-22], rtol=1e-12)
    assert_allclose(interpolate.interpn((x[:2], [0, 1]), values.reshape(2, 2).T, at), [0.25])
    wrapped = ndimage.map_coordinates(jnp.eye(2), [at[1] * 0, at[0]], order=1, mode="grid-wrap")
    assert_allclose(wrapped, [0.75])


def test_a_list_of_tensors_is_stacked_in_a_type_that_holds_them_all():
    torch = pytest.importorskip("torch")
    coordinates = [torch.zeros(1), torch.tensor([2**30 + 1])]
    assert ndimage.map_coordinates(torch.eye(2), coordinates, order=0, mode="grid-wrap") == 0


def uses_of(torch):
    """Each takes a tensor of one element, in which it has no derivative."""
    picture, eye = torch.tensor(IMAGE), torch.eye(2, dtype=torch.float64)
    corners = [[0, 0], [1, 0], [0, 1]]
    return [
        lambda t: ndimage.shift(picture, 1, cval=t),
        lambda t: ndimage.rotate(picture, t),
        lambda t: ndimage.zoom(picture, [1, t]),
        lambda t: ndimage.resample(picture, ndimage.Placement(t), ndimage.Placement()),
        lambda t: ndimage.geometric_transform(eye, lambda index: (index[0] + t, index[1])),
        lambda t: ndimage.Spline(picture, cval=t),
        lambda t: interpolate.griddata(corners, [1, 2, 3], [[2, 2]], fill_value=t),
        lambda t: interpolate.griddata(corners, [1, 2, 3], [[2, 2]], max_distance=t),
        lambda t: interpolate.interpn([[0, 1]], [1, 2], [3], "linear", False, t),
        lambda t: interpolate.interpn([torch.arange(2) * t], [1, 2], [0]),
        lambda t: image.preprocess(picture.float(), (2, 2), mean=t),
        lambda t: image.preprocess(picture.float(), (2, 2), scale=t),
    ]


def test_a_gradient_or_a_tangent_is_carried_out_of_any_list():
    torch = pytest.importorskip("torch")
    picture, eye = torch.tensor(IMAGE), torch.eye(2, dtype=torch.float64)
    number = torch.tensor(0.53, dtype=torch.float64, requires_grad=True)
    for use in [
        lambda t: ndimage.shift(picture * t, 0.5),
        lambda t: ndimage.shift(picture, t),
        lambda t: ndimage.affine_transform(picture, eye * t),
        lambda t: ndimage.affine_transform(picture, [[1, t], [0, 1]]),
        lambda t: ndimage.map_coordinates(picture, [t[None], t[None]]),
        lambda t: ndimage.map_coordinates(picture, [[1.0], [t]]),
    ]:
        assert torch.autograd.gradcheck(use, number, check_forward_ad=True)


def test_a_gradient_or_a_tangent_is_never_dropped():
    torch = pytest.importorskip("torch")
    forward_ad = torch.autograd.forward_ad
    for use in uses_of(torch):
        use(torch.tensor(0.5))
        with pytest.raises(RuntimeError, match="grad"):
            use(torch.tensor(0.5, requires_grad=True))
        with forward_ad.dual_level():
            use(torch.tensor(0.5))
            with pytest.raises(batten.InvalidArgument, match=r"tangent|gradients"):
                use(forward_ad.make_dual(torch.tensor(0.5), torch.tensor(1.0)))


@pytest.mark.filterwarnings("ignore")
def test_a_traced_tensor_is_followed_or_refused():
    torch = pytest.importorskip("torch")
    from torch.fx.experimental.proxy_tensor import make_fx

    def move(tensor):
        return ndimage.shift(tensor, 0.5)

    def resize(tensor):
        return image.resize(tensor, (2, 2))

    tensor = torch.tensor(IMAGE).float()
    jit = [lambda f: torch.jit.trace(f, tensor)] if hasattr(torch.jit, "trace") else []
    for trace in (
        *jit,
        lambda f: make_fx(f)(tensor),
        lambda f: make_fx(f, tracing_mode="fake")(tensor),
        lambda f: lambda other: torch.func.vmap(f)(other[None])[0],
        lambda f: lambda other: torch.func.jvp(f, (tensor,), (other,))[1],
    ):
        assert torch.equal(trace(move)(1 - tensor), move(1 - tensor))
        with pytest.raises(batten.InvalidArgument, match=r"traced|torch\.func"):
            trace(resize)(tensor)
    assert torch.equal(move(torch.nn.Parameter(tensor, requires_grad=False)), move(tensor))


def test_a_jax_tracer_is_refused_where_there_is_no_derivative():
    jax = pytest.importorskip("jax")
    with pytest.raises(batten.InvalidArgument, match=r"cval.*jax\.grad"):
        jax.grad(lambda x: ndimage.shift(IMAGE, 1, cval=x).sum())(1.0)


def test_jax_results_keep_their_device_and_a_sharded_array_is_refused():
    pytest.importorskip("jax")
    script = """if True:
        import jax, numpy as np, pytest
        from batten import interpolate, ndimage
        from jax.sharding import Mesh, NamedSharding, PartitionSpec
        devices = jax.devices("cpu")
        ones = jax.device_put(np.ones((4, 4)), devices[1])
        grid = interpolate.RegularGridInterpolator([range(4)] * 2, ones)
        spline = ndimage.Spline(ones)
        for result in (ndimage.zoom(ones, 2), spline.sample([[1], [1]]), grid([1, 1])):
            assert result.devices() == {devices[1]}
        for spec in (PartitionSpec("x"), PartitionSpec()):
            with pytest.raises(ValueError, match="sharded over 2 devices"):
                ndimage.zoom(jax.device_put(ones, NamedSharding(Mesh(devices, "x"), spec)), 2)
    """
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | flags, check=True)


class Wrapper:
    """It has whatever attributes its array has."""

    def __init__(self, array):
        self._array = array

    def __getattr__(self, name):
        return getattr(self._array, name)


class ArrayOnly:
    def __init__(self, array, copies=False):
        self._get = array.copy if copies else array.view

    def __array__(self, dtype=None, copy=None):
        return self._get()


class DlpackOnly:
    def __init__(self, array, copies=False):
        self._get = array.copy if copies else array.view

    def __dlpack__(self, **options):
        return self._get().__dlpack__(**options)

    def __dlpack_device__(self):
        return 1, 0


def test_an_output_is_written_in_place_or_refused():
    want = ndimage.shift(IMAGE, 1)
    for kind in (ArrayOnly, DlpackOnly):
        output = np.zeros_like(want)
        with pytest.raises(TypeError, match=f"output is a {kind.__name__}.*in place"):
            ndimage.shift(IMAGE, 1, kind(output, copies=True))
        ndimage.shift(IMAGE, 1, kind(output))
        assert_array_equal(output, want)
    with pytest.raises(ValueError, match="in place"):
        ndimage.shift(IMAGE, 1, zarr.zeros(want.shape))


def test_a_wrappers_library_is_that_of_each_instance():
    for kind in (DlpackOnly, ArrayOnly, DlpackOnly):
        assert_array_equal(ndimage.shift(Wrapper(kind(IMAGE)), 1), ndimage.shift(IMAGE, 1))


def test_take_works_on_any_array(place):
    plan, corner = ndimage.Resampling.shift((40, 50), 1.5, order=1, mode="grid-wrap"), np.s_[:3, :4]
    whole = np.arange(2000.0, dtype=np.float32).reshape(40, 50)
    want = plan.take(whole, corner)
    assert_array_equal(
        plan.compute(want, corner), ndimage.shift(whole, 1.5, order=1, mode="grid-wrap")[corner]
    )
    assert_array_equal(place.get(plan.take(place.put(whole), corner)), want)
    for array in (
        whole.tolist(),
        memoryview(whole),
        whole.astype(">f4"),
        zarr.array(whole),
        DlpackOnly(whole),
    ):
        assert_array_equal(plan.take(array, corner), want)
    assert_array_equal(plan.take(pytest.importorskip("jax.numpy").asarray(whole), corner), want)


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_order_0_keeps_64_bits(place, dtype):
    labels = np.iinfo(dtype).max - np.arange(12, dtype=dtype).reshape(3, 4)
    assert_array_equal(place.get(ndimage.rotate(place.put(labels), 90, order=0)), np.rot90(labels))


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "u1", np.longdouble])
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_a_few_queries_do_not_convert_a_whole_file(tmp_path, dtype, method):
    shape = (120, 100, 90)
    values = np.memmap(tmp_path / "cube", dtype, "w+", offset=2, shape=shape)
    values[:] = np.random.default_rng(0).integers(0, 200, shape)
    axes = [np.arange(120.0) ** 2, -np.arange(100.0), np.arange(90.0)]
    xi = [[5, -3.5, 7.25], [119**2, 0, 4], [-3, -99.5, 100], [np.nan, 0, 0]]
    tracemalloc.start()
    got = interpolate.interpn(axes, values, xi, method, False, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.size / 4
    assert_array_equal(
        got, interpolate.interpn(axes, values.astype(float), xi, method, False, None)
    )
