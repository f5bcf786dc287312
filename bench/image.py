"""Times image resizing beside other libraries, and prints a Markdown table.

On a GPU the peers are PyTorch and, if it is installed, CV-CUDA, each with the share of its bytes
that differ from Pillow's or OpenCV's. With --cpu they are Pillow and OpenCV themselves. Times are
taken as in side_by_side.py.
"""

import argparse
import functools
import importlib
import importlib.util
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from side_by_side import median_ms

from batten.image import resize


class Row(NamedTuple):
    images: int
    source: tuple[int, int]
    size: tuple[int, int]
    like: str
    filter: str

    def cells(self) -> list[str]:
        sides = ["x".join(map(str, sides)) for sides in (self.source, self.size)]
        return [str(self.images), *sides, f"{self.like} {self.filter}"]


FILTERS = [("pillow", "bilinear"), ("pillow", "bicubic"), ("opencv", "linear"), ("opencv", "area")]
GPU_SIZES = [
    (64, (1080, 1920), (224, 224)),
    (256, (375, 500), (768, 512)),
    (8, (2160, 3840), (1080, 1920)),
    (1, (1080, 1920), (224, 224)),
]
CPU_SIZES = [(1, (1080, 1920), (256, 455)), (1, (375, 500), (768, 512))]


def library_call(row: Row, pixels: Any) -> Callable[[], Any]:
    """Return the call of the library that batten follows."""
    if row.like == "pillow":
        pillow = importlib.import_module("PIL.Image")
        resample = pillow.Resampling[row.filter.upper()]
        return functools.partial(pillow.fromarray(pixels).resize, row.size[::-1], resample)
    cv2 = importlib.import_module("cv2")
    mode = getattr(cv2, f"INTER_{row.filter.upper()}")
    return functools.partial(cv2.resize, pixels, row.size[::-1], interpolation=mode)


def torch_call(row: Row, images: Any) -> Callable[[], Any]:
    torch = importlib.import_module("torch")
    planes = torch.from_dlpack(images).permute(0, 3, 1, 2)
    mode = "bilinear" if row.filter == "linear" else row.filter

    def call() -> Any:
        resized = torch.nn.functional.interpolate(
            planes.float(), row.size, mode=mode, antialias=row.like == "pillow"
        )
        return resized.round_().clamp_(0, 255).byte().permute(0, 2, 3, 1)

    return call


def cvcuda_call(row: Row, images: Any) -> Callable[[], Any]:
    cvcuda = importlib.import_module("cvcuda")
    tensor, shape = cvcuda.as_tensor(images, "NHWC"), (row.images, *row.size, 3)
    mode = getattr(cvcuda.Interp, row.filter.removeprefix("bi").upper())
    if row.like == "pillow":
        return lambda: cvcuda.pillowresize(tensor, shape, cvcuda.Format.RGB8, mode).cuda()
    return lambda: cvcuda.resize(tensor, shape, mode).cuda()


def gpu_cells(row: Row, pixels: Any) -> list[str]:
    cupy = importlib.import_module("cupy")
    importlib.import_module("cv2").ipp.setUseIPP(False)
    images = cupy.tile(cupy.asarray(pixels), (row.images, 1, 1, 1))
    want = np.asarray(library_call(row, pixels)())

    def cell(call: Callable[[], Any]) -> str:
        time = median_ms(call, cupy.cuda.runtime.deviceSynchronize)
        return f"{time:.3g} ({(cupy.from_dlpack(call())[0].get() != want).mean():.1%})"

    return [
        cell(torch_call(row, images)),
        cell(cvcuda_call(row, images)) if importlib.util.find_spec("cvcuda") else "",
        cell(lambda: resize(images, row.size, like=row.like, filter=row.filter)),
    ]


def cpu_cells(row: Row, pixels: Any) -> list[str]:
    theirs = median_ms(library_call(row, pixels), lambda: None)
    ours = median_ms(
        lambda: resize(pixels, row.size, like=row.like, filter=row.filter), lambda: None
    )
    return [f"{theirs:.3g}", f"{ours:.3g} ({theirs / ours:.1f}x)"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="compare with Pillow and OpenCV")
    on_cpu = parser.parse_args().cpu
    peers = ["The library, ms"] if on_cpu else ["PyTorch, ms", "CV-CUDA, ms"]
    titles = ["Images", "From", "To", "Like", *peers, "batten, ms"]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for sizes in CPU_SIZES if on_cpu else GPU_SIZES:
        pixels = np.random.default_rng(0).integers(0, 256, (*sizes[1], 3), np.uint8)
        for row in (Row(*sizes, *named) for named in FILTERS):
            cells = (cpu_cells if on_cpu else gpu_cells)(row, pixels)
            print(f"| {' | '.join(row.cells() + cells)} |", flush=True)


if __name__ == "__main__":
    main()
