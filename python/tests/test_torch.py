"""batten under PyTorch's autograd, torch.func, torch.compile and CUDA graphs."""

import gc
import subprocess
import sys

import numpy as np
import pytest

import batten
from batten import adjoint, interpolate, ndimage, nufft, transform
from differentiable import AXES, CASES, IMAGE, POINTS, QUERIES, SAMPLING, SITES
from places import gpu_library

torch = pytest.importorskip("torch")
close = torch.testing.assert_close
each_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@pytest.fixture(params=["cpu", "cuda"])
def put(request):
    if request.param == "cuda":
        gpu_library("torch")
    return lambda array: torch.tensor(np.array(array), device=request.param)


def tracked(arrays):
    return tuple(array.clone().requires_grad_() for array in arrays)


def loss_of(call):
    def loss(*arrays):
        result = call(*arrays)
        weights = torch.arange(result.numel(), device=result.device).reshape(result.shape).sin()
        return (weights * (result - 0.25j).abs() ** 2).sum()

    return loss


def gradients(call, arrays):
    arrays = tracked(arrays)
    return torch.autograd.grad(loss_of(call)(*arrays), arrays)


def test_importing_batten_imports_neither_framework():
    script = "import batten, sys; assert not {'torch', 'jax'} & set(sys.modules); batten.torch"
    subprocess.run([sys.executable, "-c", script], check=True)


@each_case
def test_gradcheck(case, put):
    call, arrays = case.bound(put)
    close(call(*tracked(arrays)), call(*arrays), rtol=0, atol=0)
    assert torch.autograd.gradcheck(
        call, tracked(arrays), check_forward_ad=case.has_position_tangents, fast_mode=True
    )


@each_case
def test_gradgradcheck_in_the_data(case, put):
    call, (data, *positions) = case.bound(put)
    assert torch.autograd.gradgradcheck(
        lambda x: call(x, *positions), tracked([data]), check_fwd_over_rev=True, fast_mode=True
    )


@each_case
def test_func_grad_and_jvp_agree_with_autograd(case, put):
    call, arrays = case.bound(put)
    want = gradients(call, arrays)
    close(torch.func.grad(loss_of(call), tuple(range(len(arrays))))(*arrays), want)
    if case.has_position_tangents:
        _, slope = torch.func.jvp(loss_of(call), arrays, want)
        close(slope, sum((each.abs() ** 2).sum() for each in want))


@each_case
@pytest.mark.parametrize("batched", ["data", "positions", "all"])
def test_vmap_of_values_and_gradients_is_a_loop(case, batched, put):
    call, arrays = case.bound(put)
    axes = (
        (None if batched == "positions" and len(arrays) > 1 else -1),
        *[None if batched == "data" else 0] * (len(arrays) - 1),
    )
    members = [
        [array if axis is None else array * scale for array, axis in zip(arrays, axes, strict=True)]
        for scale in (1, 0.9, 1.05)
    ]
    stacks = [
        each[0] if axis is None else torch.stack(each, axis)
        for each, axis in zip(zip(*members, strict=True), axes, strict=True)
    ]
    close(torch.func.vmap(call, axes)(*stacks), torch.stack([call(*member) for member in members]))
    grad = torch.func.grad(loss_of(call), tuple(range(len(arrays))))
    want = zip(*(gradients(call, member) for member in members), strict=True)
    close(torch.func.vmap(grad, axes)(*stacks), tuple(map(torch.stack, want)))


@each_case
def test_compile_takes_the_whole_graph(case, put):
    call, arrays = case.bound(put)
    torch.compiler.reset()
    compiled = torch.compile(call, fullgraph=True, backend="aot_eager")
    close(compiled(*arrays), call(*arrays), rtol=0, atol=0)
    close(gradients(compiled, arrays), gradients(call, arrays))


@pytest.mark.parametrize(
    "call",
    [
        lambda x, at: ndimage.zoom(IMAGE, 2),
        lambda x, at: ndimage.map_coordinates(IMAGE, at),
        lambda x, at: ndimage.zoom(x, 2, memory_budget=10**8),
        lambda x, at: ndimage.zoom(x, 2, device="cpu"),
        lambda x, at: interpolate.interpn(AXES, IMAGE, at.T, bounds_error=False),
        lambda x, at: interpolate.griddata(SITES, x, QUERIES),
        lambda x, at, weights=interpolate.Weights(SITES, QUERIES): weights.apply(x),  # noqa: B008
        lambda x, at: nufft.nufft1d2(at[0], IMAGE[0] + 0j),
    ],
)
def test_compile_keeps_the_result_of_a_call_with_numpy_arrays_or_a_budget(call):
    arrays = torch.tensor(IMAGE), torch.tensor(POINTS)
    torch.compiler.reset()
    got, want = torch.compile(call, backend="aot_eager")(*arrays), call(*arrays)
    assert type(got) is type(want)
    np.testing.assert_array_equal(got, want)


INTERPOLATORS = {
    "regular grid": lambda x: interpolate.RegularGridInterpolator(tuple(map(np.array, AXES)), x),
    "scattered": lambda x: interpolate.LinearNDInterpolator(SITES, x),
}


@pytest.mark.parametrize("make", INTERPOLATORS.values(), ids=INTERPOLATORS)
def test_compile_takes_an_interpolator_with_numpy_points(make):
    def call(x):
        return make(x)(QUERIES[:2])

    arrays = (torch.tensor(IMAGE),)
    torch.compiler.reset()
    close(gradients(torch.compile(call, backend="aot_eager"), arrays), gradients(call, arrays))


@pytest.mark.parametrize("make", INTERPOLATORS.values(), ids=INTERPOLATORS)
def test_values_that_were_first_read_without_gradients_have_them_later(make):
    interpolator = make(torch.tensor(IMAGE, requires_grad=True))
    with torch.no_grad():
        assert not interpolator.values.requires_grad
    assert interpolator.values.requires_grad


@pytest.mark.parametrize("options", [{"order": 3}, {"mode": "constant", "cval": -9.0}], ids=str)
def test_a_resize_that_clips_has_the_gradient_of_what_it_returns(options, put):
    def call(x):
        return transform.resize(x, (11, 13), **options)

    close(call(*tracked([put(IMAGE)])), call(put(IMAGE)))
    assert torch.autograd.gradcheck(call, tracked([put(IMAGE)]))


def test_vmap_nests(put):
    def call(x):
        return ndimage.zoom(x, 2)

    images = put(np.arange(120.0).reshape(2, 3, 4, 5) ** 0.5)
    want = torch.stack([torch.stack([call(x) for x in row]) for row in images])
    close(torch.func.vmap(torch.func.vmap(call))(images), want)


def test_inductor_compiles_a_step_for_changing_shapes_and_numbers(put):
    def step(x, at, factor):
        return ndimage.map_coordinates(ndimage.zoom(x.sin(), factor), at * 0.9, order=1) + 1

    torch.compiler.reset()
    compiled = torch.compile(step, fullgraph=True)
    for image, factor in [(IMAGE, 1.5), (IMAGE[1:], 2.0)]:
        arrays = put(image), put(POINTS)
        close(
            gradients(lambda *a, f=factor: compiled(*a, f), arrays),
            gradients(lambda *a, f=factor: step(*a, f), arrays),
        )


def test_a_call_that_no_graph_can_hold_runs_between_graphs(put):
    def step(x, output):
        ndimage.shift(x.detach(), 1, output, order=0)
        return ndimage.zoom(x, np.array([2, 1]), order=1)

    torch.compiler.reset()
    compiled, output = torch.compile(step, backend="aot_eager"), put(IMAGE)
    close(
        gradients(lambda x: compiled(x, output), [put(IMAGE)]),
        gradients(lambda x: step(x, put(IMAGE)), [put(IMAGE)]),
    )
    close(output, ndimage.shift(put(IMAGE), 1, order=0))


@each_case
def test_opcheck(case, put):
    from torch.fx.experimental.proxy_tensor import make_fx

    call, arrays = case.bound(put)
    graph = make_fx(lambda *each: call(*each), tracing_mode="real")(*arrays)
    checked = []

    class Checker(torch.fx.Interpreter):
        def call_function(self, target, args, kwargs):
            if getattr(target, "namespace", None) == "batten":
                text, tensors = args
                count = len(tensors) - len(case.fixed)
                checked.append(
                    torch.library.opcheck(
                        target, (text, [*tracked(tensors[:count]), *tensors[count:]])
                    )
                )
            return super().call_function(target, args, kwargs)

    close(Checker(graph).run(*arrays), call(*arrays))
    assert len(checked) == 1


@each_case
def test_ten_backward_passes_give_the_same_bits(case, put):
    call, arrays = case.bound(put)
    first = gradients(call, arrays)
    for _ in range(9):
        close(gradients(call, arrays), first, rtol=0, atol=0)


def test_autocast_keeps_each_arrays_own_type(put):
    image, at = tracked([put(IMAGE).float(), put(POINTS).float()])
    with torch.autocast(image.device.type, torch.bfloat16):
        result = ndimage.map_coordinates(
            image @ torch.eye(5, device=image.device), at, allow_float32=True
        )
    assert result.dtype == torch.bfloat16
    got = torch.autograd.grad(result.sum(), (image, at))
    close(
        got,
        torch.autograd.grad(ndimage.map_coordinates(image, at).sum(), (image, at)),
        rtol=0.03,
        atol=0.03,
    )


@pytest.mark.parametrize("case", SAMPLING.values(), ids=SAMPLING)
def test_a_cuda_graph_replays_both_passes(case):
    gpu_library("torch")
    call, arrays = case.bound(lambda array: torch.tensor(np.array(array), device="cuda"))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = gradients(call, arrays)
    for array in arrays:
        array.mul_(0.9)
    graph.replay()
    close(replayed, gradients(call, arrays))


def test_a_matrix_on_the_cpu_gets_its_gradient_there(put):
    (matrix,) = tracked([torch.eye(2, 3) * 0.9])
    ndimage.affine_transform(put(IMAGE), matrix).sum().backward()
    want = torch.func.grad(lambda m: ndimage.affine_transform(IMAGE, m).sum())(matrix.detach())
    close(matrix.grad, want)


def test_a_constant_is_read_when_the_call_is_made():
    (image,), at = tracked([torch.tensor(IMAGE)]), POINTS.copy()
    result = ndimage.map_coordinates(image, at)
    at += 1
    result.sum().backward()
    close(image.grad.numpy(), adjoint.map_coordinates(np.ones(6), IMAGE.shape, POINTS))


def test_objects_are_differentiable_in_their_values(put):
    sites, xi, at = put(SITES), put(QUERIES[:2]), put(POINTS)
    weights = interpolate.Weights(sites, xi)
    for call, data in [
        (weights.apply, IMAGE),
        (weights.adjoint, IMAGE[:2]),
        (lambda v: interpolate.LinearNDInterpolator(sites, v)(xi), IMAGE),
        (lambda v: interpolate.NearestNDInterpolator(sites, v)(xi, p=1), IMAGE),
        (lambda v: interpolate.RegularGridInterpolator(AXES, v)(xi[0], nu=(1, 0)), IMAGE),
        (lambda v: ndimage.Spline(v, mode="mirror").sample(at), IMAGE),
        (ndimage.Spline(put(IMAGE), mode="mirror").sample, POINTS),
    ]:
        close(call(*tracked([put(data)])), call(put(data)), rtol=0, atol=0)
        assert torch.autograd.gradcheck(call, tracked([put(data)]), fast_mode=True)
    torch.compiler.reset()
    compiled = torch.compile(weights.apply, fullgraph=True, backend="aot_eager")
    close(gradients(compiled, [put(IMAGE)]), gradients(weights.apply, [put(IMAGE)]))


def test_objects_that_were_built_before_work_inside_func(put):
    image, xi, at = put(IMAGE), put(QUERIES[:2]), put(POINTS)
    spline = ndimage.Spline(image, mode="mirror")
    want = torch.func.grad(lambda x: ndimage.map_coordinates(image, x, mode="mirror").sum())(at)
    with torch.inference_mode():
        torch.func.vmap(spline.sample)(at[None])
    close(torch.func.grad(lambda x: spline.sample(x).sum())(at), want)
    close(torch.autograd.grad(spline.sample(at.requires_grad_()).sum(), at)[0], want)
    for interpolator in (
        interpolate.RegularGridInterpolator(AXES, image),
        interpolate.LinearNDInterpolator(put(SITES), image),
    ):
        values = interpolator(xi)
        close(torch.func.grad(lambda w, f=interpolator: (w * f(xi)).sum())(values), values)
        close(torch.func.vmap(interpolator)(xi[:, None])[:, 0], values)


def test_a_long_list_of_tensors_has_gradients():
    rows = tracked(torch.tensor(np.tile(IMAGE, (3, 1))).unbind())
    got = torch.autograd.grad(ndimage.zoom(list(rows), 2).sum(), rows)
    close(torch.stack(got).numpy(), adjoint.zoom(np.ones((24, 10)), (12, 5), 2))


def test_a_backward_pass_uses_the_points_of_its_forward_pass(put):
    x, c = put(POINTS[0]), put(POINTS[1] + 1j)
    want = gradients(lambda x, c: nufft.nufft1d1(x, c, 5, eps=1e-12), [x, c])
    plan = nufft.Plan(1, (5,), eps=1e-12)

    def with_a_plan_that_moves_on(x, c):
        plan.setpts(x)
        result = plan.execute(c)
        plan.setpts(x.detach() + 1)
        gc.collect()
        return result

    close(gradients(with_a_plan_that_moves_on, [x, c]), want)
    torch.compiler.reset()
    compiled = torch.compile(plan.execute_adjoint, fullgraph=True, backend="aot_eager")
    close(gradients(compiled, [c[:5]]), gradients(plan.execute_adjoint, [c[:5]]))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.zoom(x, 2, np.uint8), "output is uint8"),
        (lambda x: ndimage.map_coordinates(x.detach().int(), x[:2]), "output is int32"),
        (lambda x: ndimage.shift(x, 1, torch.empty(4, 5)), "output is an array"),
        (
            lambda x: ndimage.map_coordinates(x.detach().int(), x[:2], float, 1, labels="lowest"),
            "labels have none",
        ),
        (lambda x: ndimage.shift(x.detach(), 1, x), "output requires gradients"),
        (lambda x: ndimage.shift(x, 1, nan_policy="local"), "nan_policy"),
        (lambda x: ndimage.shift(x, 1, memory_budget=1 << 20), "memory_budget"),
        (lambda x: ndimage.shift(x, 1, cval=x[0, 0]), "cval.*requires gradients"),
        (lambda x: ndimage.shift(x.detach(), 1, cval=x[0, 0]), "cval.*requires gradients"),
        (lambda x: ndimage.rotate(x.detach(), x[0, 0]), "angle.*requires gradients"),
        (lambda x: ndimage.zoom(x, x[0, :2].abs()), "zoom.*requires gradients"),
        (
            lambda x: ndimage.warp(x, x.expand(2, 4, 5), ndimage.Placement(origin=x[0, :2])),
            "source.*requires gradients",
        ),
        (
            lambda x: ndimage.geometric_transform(x, lambda index: index),
            "input.*requires gradients",
        ),
        (lambda x: interpolate.griddata(SITES, x, QUERIES, "cubic"), "method is 'cubic'"),
        (lambda x: interpolate.griddata(x[:, :2], IMAGE, QUERIES), "points requires gradients"),
        (
            lambda x: interpolate.interpn(AXES, x, x[:, :2], bounds_error=False),
            "xi requires gradients",
        ),
        (lambda x: nufft.nufft1d2(x[0], x[1] + 0j, out=np.empty(5, complex)), "out is given"),
    ],
)
def test_a_gradient_that_batten_lacks_is_refused_by_name(call, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        call(torch.tensor(IMAGE, requires_grad=True))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: ndimage.zoom(x, 2, np.uint8), "output is uint8"),
        (
            lambda x: interpolate.interpn(AXES, x, x[:, :2], bounds_error=False),
            "xi requires gradients",
        ),
        (lambda x: adjoint.map_coordinates(x[0], (3, 3), x[:2]), "reverse mode only"),
    ],
)
def test_a_tangent_that_batten_lacks_is_refused_by_name(call, cause):
    image = torch.tensor(IMAGE)
    with pytest.raises(batten.InvalidArgument, match=cause):
        torch.func.jvp(call, (image,), (image,))
    forward_ad = torch.autograd.forward_ad
    with forward_ad.dual_level(), pytest.raises(batten.InvalidArgument, match=cause):
        call(forward_ad.make_dual(image, image))


def test_a_call_on_constants_runs_inside_func_grad():
    image = torch.tensor(IMAGE)
    close(
        torch.func.grad(lambda x: (x * ndimage.shift(image, 1)).sum())(image),
        ndimage.shift(image, 1),
    )


def test_a_second_derivative_in_the_positions_is_refused():
    (at,) = tracked([torch.tensor(POINTS)])
    (gradient,) = torch.autograd.grad(
        ndimage.map_coordinates(IMAGE, at).sum(), at, create_graph=True
    )
    with pytest.raises(batten.InvalidArgument, match=r"second derivative.*coordinates"):
        gradient.sum().backward()
    with pytest.raises(batten.InvalidArgument, match=r"second derivative.*coordinates"):
        torch.func.hessian(lambda at: ndimage.map_coordinates(IMAGE, at).sum())(at.detach())


def test_integers_pass_through_vmap():
    labels = torch.arange(24).reshape(2, 3, 4)
    close(
        torch.func.vmap(lambda x: ndimage.zoom(x, 2, order=0))(labels),
        ndimage.zoom(labels, 2, order=0, axes=(1, 2)),
    )
