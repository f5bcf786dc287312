"""Times the steps of imaging pipelines beside their peers, and prints a Markdown table.

It needs a GPU with CuPy and PyTorch. With --cpu it needs scikit-image and batchgenerators instead.
"""

import argparse
import importlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from side_by_side import median_ms, noise

from batten import ndimage, transform

CENTRED: dict[str, Any] = {"order": 1, "mode": "nearest", "grid_mode": True}


class Row(NamedTuple):
    """With `narrows`, batten is also timed with allow_float32."""

    name: str
    peer: str
    theirs: Callable[[], Any]
    ours: Callable[..., Any]
    narrows: bool = True


def blocky_labels(side: int) -> Any:
    """30 labels, in cubes of about 5 voxels."""
    cells = np.arange(side) * 37 // 200
    return np.random.default_rng(0).integers(0, 30, (37,) * 3, np.uint8)[np.ix_(*[cells] * 3)]


def gaussian_row(peer: str, module: Any, array: Any, sigma: float) -> Row:
    return Row(
        f"`gaussian_filter` of {len(array)}^{array.ndim}, sigma {sigma}",
        peer,
        partial(module.gaussian_filter, array, sigma),
        partial(ndimage.gaussian_filter, array, sigma),
    )


def gpu_rows() -> Iterator[Row]:
    cupy, peer, torch = map(importlib.import_module, ("cupy", "cupyx.scipy.ndimage", "torch"))
    cube = noise(cupy, (512,) * 3, "float32")
    for sigma in (0.85, 4):
        yield gaussian_row("CuPy", peer, cube, sigma)
    yield gaussian_row("CuPy", peer, noise(cupy, (8192,) * 2, "float32"), 2)

    def smooth_and_zoom(side: int) -> Any:
        smooth = peer.gaussian_filter(cube, (512 / side - 1) / 2, mode="mirror")
        return peer.zoom(smooth, side / 512, order=1, mode="mirror", grid_mode=True)

    for side in (190, 64):
        ours = partial(transform.resize, cube, (side,) * 3)
        yield Row(f"`resize` of 512^3 to {side}^3", "CuPy", partial(smooth_and_zoom, side), ours)

    def argmax(scores: Any, shape: tuple[int, ...]) -> Any:
        return torch.nn.functional.interpolate(scores[None], shape, mode="trilinear")[0].argmax(0)

    labels = torch.from_numpy(blocky_labels(200)).cuda()
    classes = torch.arange(30, device="cuda").reshape(30, 1, 1, 1)
    yield Row(
        "30 labels, 200^3 to 274^3",
        "PyTorch",
        lambda: argmax((labels == classes).float(), (274,) * 3),
        partial(ndimage.zoom_to, labels, (274,) * 3, labels="lowest", **CENTRED),
        narrows=False,
    )
    arguments = (torch.randn(30, 128, 160, 160, device="cuda"), (256, 320, 320))
    yield Row(
        "`resize_argmax` of 30x128x160x160, by 2",
        "PyTorch",
        partial(argmax, *arguments),
        partial(transform.resize_argmax, *arguments),
    )


def cpu_rows() -> Iterator[Row]:
    names = ("scipy.ndimage", "skimage.transform", "batchgenerators.augmentations.utils")
    scipy, skimage, batchgenerators = map(importlib.import_module, names)
    cube = noise(np, (256,) * 3, "float32")
    yield gaussian_row("SciPy", scipy, cube, 0.85)
    yield Row(
        "`resize` of 256^3 to 95^3",
        "scikit-image",
        partial(skimage.resize, cube, (95,) * 3),
        partial(transform.resize, cube, (95,) * 3),
    )
    arguments = (blocky_labels(100), (137,) * 3)
    yield Row(
        "30 labels, 100^3 to 137^3",
        "batchgenerators",
        partial(batchgenerators.resize_segmentation, *arguments, 1, seg_tiebreak="nearest"),
        partial(ndimage.zoom_to, *arguments, labels="nearest", **CENTRED),
        narrows=False,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="run on the CPU")
    on_cpu = parser.parse_args().cpu
    wait = (lambda: None) if on_cpu else importlib.import_module("torch").cuda.synchronize
    print("| Call | Peer | Its time, ms | batten, ms | With `allow_float32` |")
    print("|---|---|---|---|---|")
    for row in cpu_rows() if on_cpu else gpu_rows():
        theirs = median_ms(row.theirs, wait)
        calls: list[Callable[[], Any]] = [row.ours, partial(row.ours, allow_float32=True)]
        calls = calls if row.narrows else calls[:1]
        cells = [f"{ms:.3g} ({theirs / ms:.1f}x)" for ms in (median_ms(c, wait) for c in calls)]
        ours = " | ".join([*cells, ""][:2])
        print(f"| {row.name} | {row.peer} | {theirs:.4g} | {ours} |", flush=True)


if __name__ == "__main__":
    main()
