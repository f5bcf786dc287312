"""batten.torch.grid_sample against PyTorch's own."""

import itertools

import pytest

import batten
from batten import ndimage
from places import gpu_library

torch = pytest.importorskip("torch")
close = torch.testing.assert_close
theirs = torch.nn.functional.grid_sample

PADDINGS = ["zeros", "border", "reflection"]


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda":
        gpu_library("torch")
    torch.manual_seed(0)
    return request.param


def values_and_gradients(sample, image, grid, *options, **keywords):
    image, grid = image.clone().requires_grad_(), grid.clone().requires_grad_()
    result = sample(image, grid, *options, **keywords)
    upstream = torch.arange(result.numel(), device=result.device).reshape(result.shape).cos()
    return result, *torch.autograd.grad(result, (image, grid), upstream.to(result.dtype))


def noise(device, *shape):
    return torch.rand(shape, dtype=torch.float64, device=device) * 2 - 1


@pytest.mark.parametrize("lengths", [(5, 9), (4, 8), (1, 2), (3, 5, 4)])
@pytest.mark.parametrize("kind", ["anywhere", "on kinks and halves"])
def test_values_and_both_gradients_are_pytorchs(lengths, kind, device):
    rank = len(lengths)
    image = noise(device, 2, 3, *lengths)
    grid = 4 * noise(device, 2, *(12, 11, 3)[:rank], rank)
    if kind != "anywhere":
        grid = (grid * 8).round() / 8
    modes = ["nearest", "bilinear", "bicubic"][: 5 - rank]
    for options in itertools.product(modes, PADDINGS, [False, True]):
        got = values_and_gradients(batten.torch.grid_sample, image, grid, *options)
        want = values_and_gradients(theirs, image, grid, *options)
        close(got, want, rtol=0, atol=1e-10, msg=lambda text, options=options: f"{options}: {text}")


def test_float32_and_autocast_give_pytorchs_types(device):
    image, grid = noise(device, 2, 3, 6, 7).float(), noise(device, 2, 4, 5, 2).float()
    options = {"align_corners": False}
    close(
        values_and_gradients(batten.torch.grid_sample, image, grid),
        values_and_gradients(theirs, image, grid, **options),
        rtol=0,
        atol=2e-5,
    )
    with torch.autocast(device):
        narrow = image.to(torch.get_autocast_dtype(device))
        for positions in (grid, grid.to(narrow.dtype)):
            got, want = (
                batten.torch.grid_sample(narrow, positions),
                theirs(narrow, positions, **options),
            )
            close(got, want, rtol=0, atol=0.01)


@pytest.mark.parametrize("order", range(6))
def test_an_order_is_the_interpolating_b_spline(order, device):
    image, grid = noise(device, 1, 2, 5, 6, 7), noise(device, 1, 2, 2, 3, 3)
    at = (grid[0].flip(-1).movedim(-1, 0) + 1) * torch.tensor([2, 2.5, 3], device=device)[
        :, None, None, None
    ]
    want = ndimage.map_coordinates(image, at, order=order, mode="mirror", axes=(2, 3, 4))

    def sample(image, grid):
        return batten.torch.grid_sample(image, grid, "bilinear", "reflection", True, order=order)

    close(sample(image, grid), want)
    arrays = image.requires_grad_(), grid.requires_grad_()
    assert torch.autograd.gradcheck(sample, arrays, check_forward_ad=True, fast_mode=True)


def test_it_is_deterministic_and_compiles(device):
    image, grid = noise(device, 2, 4, 16, 16).float(), noise(device, 2, 64, 64, 2).float()
    torch.use_deterministic_algorithms(True)
    try:
        runs = [values_and_gradients(batten.torch.grid_sample, image, grid) for _ in range(10)]
    finally:
        torch.use_deterministic_algorithms(False)
    torch.compiler.reset()
    compiled = torch.compile(batten.torch.grid_sample, fullgraph=True, backend="aot_eager")
    for run in [*runs, values_and_gradients(compiled, image, grid)]:
        close(run, runs[0], rtol=0, atol=0)
    close(
        torch.func.vmap(batten.torch.grid_sample, (None, 0))(image, torch.stack([-grid, grid]))[1],
        runs[0][0],
    )


@pytest.mark.parametrize(
    ("shapes", "options", "cause"),
    [
        (((1, 1, 3), (1, 2, 1)), (), "input has shape"),
        (((1, 1, 3, 3), (2, 2, 2, 2)), (), "grid has shape"),
        (((1, 1, 3, 3), (1, 2, 2, 3)), (), "grid has shape"),
        (((1, 1, 3, 3), (1, 2, 2, 2)), ("linear",), "mode is 'linear'"),
        (((1, 1, 3, 3), (1, 2, 2, 2)), ("bilinear", "wrap"), "padding_mode is 'wrap'"),
    ],
)
def test_mistakes_are_named(shapes, options, cause):
    with pytest.raises(batten.InvalidArgument, match=cause):
        batten.torch.grid_sample(*map(torch.zeros, shapes), *options)
