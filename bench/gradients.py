"""Times a forward and a backward pass beside PyTorch's own, and prints a Markdown table.

Data is float32, and batten runs with allow_float32. It needs a GPU, unless given --cpu.
"""

import argparse
import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
from side_by_side import median_ms

from batten import ndimage
from batten.torch import grid_sample

functional = torch.nn.functional


class Row(NamedTuple):
    """Each function takes the arrays, and all of those get gradients."""

    name: str
    theirs: Callable[..., Any]
    ours: Callable[..., Any]
    arrays: tuple[Any, ...]


def wavy_grid(items: int, *lengths: int) -> Any:
    """An identity grid, moved by waves of 6 samples."""
    lines = [torch.linspace(-1, 1, length) for length in lengths]
    grid = torch.stack(torch.meshgrid(*lines, indexing="ij")[::-1], -1)
    step = 2 / (lengths[0] - 1)
    wavy = grid + 6 * step * torch.sin((grid.roll(1, -1) + 1) / (20 * step))
    return wavy.clamp(-1, 1).expand(items, *grid.shape).contiguous()


def grid_sample_row(name: str, shape: tuple[int, ...], grid: Any, mode: str = "bilinear") -> Row:
    theirs, ours = (
        functools.partial(sample, mode=mode, align_corners=True)
        for sample in (functional.grid_sample, grid_sample)
    )
    label = f"`grid_sample` {'x'.join(map(str, shape))}, {mode}, {name}"
    return Row(label, theirs, ours, (torch.rand(shape), grid))


def affine_row(shape: tuple[int, ...]) -> Row:
    """PyTorch's matrices are in units of half a side, and list the axes from the last."""
    rank = len(shape) - 2
    centre = (shape[-1] - 1) / 2

    def theirs(images: Any, matrices: Any) -> Any:
        grid = functional.affine_grid(matrices, shape, align_corners=True)
        return functional.grid_sample(images, grid, align_corners=True)

    def ours(images: Any, matrices: Any) -> Any:
        linear = matrices[..., :rank].flip(1, 2)
        offset = centre * (matrices[..., rank].flip(1) + 1 - linear.sum(2))
        return ndimage.affine_transform(
            images,
            linear,
            offset,
            order=1,
            mode="grid-constant",
            allow_float32=True,
            axes=range(2, len(shape)),
            batched=True,
        )

    matrices = torch.eye(rank, rank + 1) + 0.1 * torch.randn(shape[0], rank, rank + 1)
    label = f"`affine_transform` {'x'.join(map(str, shape))}, linear, a matrix each"
    return Row(label, theirs, ours, (torch.rand(shape), matrices))


def zoom_row(shape: tuple[int, ...], factor: float, mode: str) -> Row:
    def theirs(images: Any) -> Any:
        return functional.interpolate(images, scale_factor=factor, mode=mode)

    def ours(images: Any) -> Any:
        order, keys = (3, -0.75) if mode == "bicubic" else (1, None)
        return ndimage.zoom(
            images,
            factor,
            None,
            order,
            "nearest",
            grid_mode=True,
            allow_float32=True,
            axes=range(2, len(shape)),
            keys=keys,
        )

    return Row(
        f"`zoom` {'x'.join(map(str, shape))} by {factor}, {mode}",
        theirs,
        ours,
        (torch.rand(shape),),
    )


def rows(side: int) -> Iterator[Row]:
    cube, half = (side,) * 3, (side // 2,) * 3
    images = (side // 4, 3, side, side)
    yield grid_sample_row("smooth", (1, 1, *cube), wavy_grid(1, *cube))
    yield grid_sample_row("random", (1, 1, *cube), 2 * torch.rand(1, *cube, 3) - 1)
    yield grid_sample_row("smooth", (1, 32, *half), wavy_grid(1, *half))
    yield grid_sample_row("smooth", images, wavy_grid(images[0], side, side))
    yield grid_sample_row("smooth", images, wavy_grid(images[0], side, side), "bicubic")
    yield grid_sample_row("smooth", (8, 3, 32, 32), wavy_grid(8, 32, 32))
    yield affine_row(images)
    yield affine_row((8, 1, *half))
    yield zoom_row((1, 1, *cube), 1.5, "trilinear")
    yield zoom_row(images, 2, "bilinear")
    yield zoom_row(images, 2, "bicubic")


def both_passes_ms(function: Callable[..., Any], arrays: tuple[Any, ...]) -> float:
    arrays = tuple(array.requires_grad_() for array in arrays)
    upstream = torch.rand_like(function(*arrays))
    wait = torch.cuda.synchronize if upstream.is_cuda else lambda: None
    return median_ms(lambda: torch.autograd.grad(function(*arrays), arrays, upstream), wait)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="run on the CPU, at half the side")
    on_cpu = parser.parse_args().cpu
    torch.manual_seed(0)
    print("| Call, with every gradient | PyTorch, ms | batten, ms | Lead |\n|---|---|---|---|")
    with torch.device("cpu" if on_cpu else "cuda"):
        cases = list(rows(128 if on_cpu else 256))
    for row in cases:
        theirs, ours = (both_passes_ms(each, row.arrays) for each in (row.theirs, row.ours))
        print(f"| {row.name} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
