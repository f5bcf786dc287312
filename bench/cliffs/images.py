"""resize beside PyTorch's interpolate, which converts integers to float32 and back if it must."""

import functools
import importlib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import batten
from cliffs.case import Calls, Case, noise, sides

# For each of batten's filters, PyTorch's mode.
FILTERS = {
    ("pillow", "nearest"): "nearest-exact",
    ("pillow", "bilinear"): "bilinear",
    ("pillow", "bicubic"): "bicubic",
    ("opencv", "linear"): "bilinear",
    ("opencv", "cubic"): "bicubic",
    ("opencv", "area"): "area",
}
SIZES = [(223, 227), (1301, 1499)]


class Images(NamedTuple):
    shape: tuple[int, int, int, int]
    dtype: str
    layout: str = ""

    def __str__(self) -> str:
        return f"{sides(self.shape)} {self.dtype} {self.layout}".strip()

    def make(self) -> Any:
        count, height, width, channels = self.shape
        if self.layout == "planar":
            return noise((count, channels, height, width), self.dtype).transpose(0, 2, 3, 1)
        if self.layout == "transposed":
            return noise((count, width, height, channels), self.dtype).transpose(0, 2, 1, 3)
        if self.layout == "strided":
            return noise((count, height, 2 * width, channels), self.dtype)[:, :, ::2]
        return noise(self.shape, self.dtype)


IMAGES = [
    *(Images((16, 719, 1021, channels), "uint8") for channels in (1, 3, 4)),
    *(Images((16, 719, 1021, 3), "uint8", way) for way in ("planar", "transposed", "strided")),
    Images((16, 719, 1021, 1), "uint16"),
    Images((16, 719, 1021, 1), "float32"),
    Images((16, 719, 1021, 3), "float32"),
    Images((16, 719, 1021, 3), "float32", "planar"),
    Images((1, 719, 1021, 3), "uint8"),
    Images((1, 719, 1021, 3), "float32"),
]


def calls(images: Images, size: tuple[int, int], like: str, name: str) -> Calls:
    torch = importlib.import_module("torch")
    pixels = torch.from_dlpack(images.make())
    planes, mode = pixels.permute(0, 3, 1, 2), FILTERS[like, name]
    antialias = like == "pillow" and name != "nearest"
    peer = functools.partial(
        torch.nn.functional.interpolate, size=size, mode=mode, antialias=antialias
    )

    def theirs() -> Any:
        if images.dtype == "float32" or (images.dtype == "uint8" and name == "nearest"):
            return peer(planes)
        return peer(planes.float()).round_().clamp_(0, 255).to(pixels.dtype)

    return [functools.partial(batten.image.resize, pixels, size, like=like, filter=name), theirs]


def cases() -> Iterator[Case]:
    for images, size, (like, name) in itertools.product(IMAGES, SIZES, FILTERS):
        prepare = functools.partial(calls, images, size, like, name)
        yield Case(f"`resize` like {like}", f"{images} to {sides(size)}, {name}", prepare)
