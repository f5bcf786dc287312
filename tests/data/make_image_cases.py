"""Write image_cases.txt: image resizes, and a hash of what the real library returns for each.

Name the groups to rewrite, on x86-64: `make_image_cases.py pillow opencv torchvision`. The other
groups are kept, since no one environment has both versions of Pillow.

    pillow        needs Pillow 12.3
    pillow13      needs Pillow 13
    opencv        needs OpenCV 5
    torchvision   needs torchvision, Pillow 12.3 and OpenCV 5

A line "# group versions" begins a group. Each line after it is one case:

    type HxWxC pattern seed HxW hash name=value...

The first four make the input, as in `make_image`. The output's size follows. The hash is the CRC-32
of its little-endian bytes, with every NaN made 0x7fc00000. The rest are options, under batten's
names. A case with `chain` is a call of preprocess. If it has `edge` too, then torchvision chose the
size.
"""

import itertools
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int]

PATH = Path(__file__).with_name("image_cases.txt")
TYPES = {"u8": np.uint8, "u16": np.uint16, "i32": np.int32, "f32": np.float32}
PILLOW_FILTERS = ("nearest", "box", "bilinear", "hamming", "bicubic", "lanczos")
PILLOW13_FILTERS = (*PILLOW_FILTERS, "mks2013", "mks2021")
OPENCV_FILTERS = ("nearest", "nearest_exact", "linear", "linear_exact", "cubic", "area", "lanczos4")
GEOMETRIES = ("any", "shrink", "half", "whole", "one_axis", "tall", "tiny")
# The bits of +0, -0, the least and greatest magnitudes, the infinities and NaN.
SPECIALS = (
    0,
    0x80000000,
    1,
    0x80000001,
    0x7F7FFFFF,
    0xFF7FFFFF,
    0x7F800000,
    0xFF800000,
    0x7FC00000,
)
MEAN = (0.485, 0.456, 0.406, 0.5)
STD = (0.229, 0.224, 0.225, 0.3)


@dataclass
class Case:
    type: str
    shape: tuple[int, int, int]
    pattern: str
    seed: int
    size: Size
    options: dict[str, Any] = field(default_factory=dict)


def random_words(seed: int, count: int) -> Array:
    """The high halves of SplitMix64's outputs."""
    z = np.uint64(seed) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((z ^ (z >> np.uint64(31))) >> np.uint64(32)).astype(np.int64)


def float_samples(words: Array, pattern: str) -> Array:
    noise = ((words >> 8) - 2**23).astype(np.float32) / np.float32(2**15)
    specials = np.array(SPECIALS, np.uint32).view(np.float32)
    if pattern == "special":
        return np.where(words % 64 == 0, specials[(words >> 8) % len(specials)], noise)
    if pattern == "zeros":
        return specials[words % 2]
    if pattern == "underflow":
        return specials[np.where(words % 4 == 0, 1, 3)]
    return noise


def make_image(case: Case) -> Array:
    """tests/reference/image_test.cpp makes the same image."""
    words = random_words(case.seed, int(np.prod(case.shape))).reshape(case.shape)
    if case.type == "f32":
        return float_samples(words, case.pattern)
    # int32 leaves room for overshoot, which Pillow does not clamp.
    low, count = {"u8": (0, 2**8), "u16": (0, 2**16), "i32": (-(2**29), 2**30)}[case.type]
    steps = words % 2 * (count - 1) if case.pattern == "edges" else words % count
    return (low + steps).astype(TYPES[case.type])


def digest(result: Array) -> str:
    if result.dtype == np.float32:
        result = np.where(np.isnan(result), np.uint32(0x7FC00000), result.view(np.uint32))
    return f"{zlib.crc32(result.astype(result.dtype.newbyteorder('<')).tobytes()):08x}"


def to_pillow(pixels: Array, alpha: bool) -> Any:
    from PIL import Image

    height, width, channels = pixels.shape
    if channels == 1:
        return Image.fromarray(pixels[..., 0])
    mode = {2: "LA" if alpha else "La", 3: "RGB", 4: "RGBA" if alpha else "CMYK"}[channels]
    return Image.frombytes(mode, (width, height), pixels.tobytes())


def run_pillow(case: Case) -> Array:
    from PIL import Image

    def resize(pixels: Array) -> Array:
        resized = to_pillow(pixels, "alpha" in case.options).resize(
            case.size[::-1],
            Image.Resampling[case.options["filter"].upper()],
            case.options.get("box"),
            case.options.get("reducing_gap"),
        )
        return np.frombuffer(resized.tobytes(), pixels.dtype).reshape(*case.size, -1)

    image = make_image(case)
    if case.type == "u8":
        return resize(image)
    return np.concatenate([resize(plane) for plane in np.split(image, case.shape[2], 2)], 2)


def run_opencv(case: Case) -> Array:
    import cv2

    cv2.ipp.setUseIPP(False)
    cv2.setNumThreads(1)
    mode = getattr(cv2, "INTER_" + case.options["filter"].upper())
    resized = cv2.resize(make_image(case), case.size[::-1], interpolation=mode)
    return resized.reshape(*case.size, -1)


def floored_crop(pixels: Array, crop: Size) -> Array:
    """CropRounding::down, which torchvision does not have."""
    margin = max(crop)
    top, left = (margin + (n - m) // 2 for n, m in zip(pixels.shape[:2], crop, strict=True))
    padded = np.pad(pixels, ((margin, margin), (margin, margin), (0, 0)))
    return padded[top : top + crop[0], left : left + crop[1]]


def run_torchvision(case: Case) -> Array:
    """Also sets case.size, if the case leaves it to torchvision."""
    import torch
    from torchvision import transforms as v1
    from torchvision.transforms import v2

    options = case.options
    chain = v2 if options["chain"] == "v2" else v1
    alpha = "alpha" in options
    if options.get("like") == "opencv":
        image = to_pillow(run_opencv(case), alpha)
    else:
        mode = v1.InterpolationMode[options["filter"].upper()]
        resize = chain.Resize(options.get("edge", case.size), mode, options.get("max_size"))
        image = resize(to_pillow(make_image(case), alpha))
        case.size = image.size[::-1]
    if "down" in options:
        image = to_pillow(floored_crop(np.atleast_3d(image), options["crop"]), alpha)
    elif "crop" in options:
        image = chain.CenterCrop(options["crop"])(image)
    if chain is v2:
        tensor = v2.ToDtype(torch.float32, scale=True)(v2.ToImage()(image))
    else:
        tensor = v1.ToTensor()(image)
    if "swap_rb" in options:
        tensor = tensor[[2, 1, 0, 3][: case.shape[2]]]
    if "mean" in options:
        tensor = chain.Normalize(options["mean"], options["std"])(tensor)
    return tensor.numpy()


def draw_sizes(rng: Random, geometry: str) -> tuple[Size, Size]:
    """The input's size and the output's."""

    def pair(low: int, high: int) -> Size:
        return rng.randint(low, high), rng.randint(low, high)

    height, width = size = pair(2, 40)
    if geometry == "shrink":
        return pair(40, 150), size
    if geometry == "half":
        return (2 * height, 2 * width), size
    if geometry == "whole":
        # OpenCV does not see 49 as whole.
        return (height * rng.choice((1, 2, 3, 5, 49)), width * rng.randint(1, 4)), size
    if geometry == "one_axis":
        other = rng.randint(1, 90)
        return rng.choice(((height, other), (other, width))), size
    if geometry == "tall":
        narrow = rng.randint(2, 5)
        return (100 * narrow + rng.choice((0, 1, 1, 77)), narrow), (height, rng.randint(1, 7))
    if geometry == "tiny":
        return pair(1, 3), pair(1, 9)
    return pair(1, 90), pair(1, 90)


def draw_case(rng: Random, type: str, channels: int, filter: str, geometry: str) -> Case:
    source, size = draw_sizes(rng, geometry)
    patterns = ("noise", "special", "zeros", "underflow") if type == "f32" else ("noise", "edges")
    shape = (*source, channels)
    return Case(type, shape, rng.choice(patterns), rng.randrange(1000), size, {"filter": filter})


def draw_box(rng: Random, case: Case) -> tuple[float, ...]:
    """Along each axis it is everything, a plain crop, or has edges that float32 cannot hold."""

    def edges(n: int, m: int) -> tuple[float, float]:
        kind = rng.choice(("all", "crop", "crop", "any", "any"))
        if kind == "all":
            return 0, n
        if kind == "crop" and m <= n:
            low = rng.randint(0, n - m)
            return low, low + m
        return round(rng.uniform(0, 0.4 * n), 2), round(rng.uniform(0.6 * n, n), 2)

    (top, bottom), (left, right) = map(edges, case.shape[:2], case.size)
    return left, top, right, bottom


def pillow_cases(rng: Random, filters: tuple[str, ...]) -> Iterator[Case]:
    for filter, type in itertools.product(filters, TYPES):
        for channels, geometry in enumerate(rng.sample(GEOMETRIES, 4), 1):
            case = draw_case(rng, type, channels, filter, geometry)
            if rng.random() < 0.35:
                case.options["box"] = draw_box(rng, case)
            yield case
    for filter, (alpha, gap) in itertools.product(filters, ((1, 0), (0, 1), (1, 1))):
        for geometry in ("shrink", rng.choice(GEOMETRIES)):
            channels = rng.choice((2, 4)) if alpha else rng.randint(1, 4)
            case = draw_case(rng, "u8", channels, filter, geometry)
            if alpha:
                case.options["alpha"] = 1
            if gap:
                case.options["reducing_gap"] = rng.choice((1, 1.5, 2, 3))
            if rng.random() < 0.35:
                case.options["box"] = draw_box(rng, case)
            yield case
    # A copy, crops, very tall images that are cropped along one axis only, and the two sides of
    # Pillow 13's rule for the order of the passes.
    for type, shape, size, options in (
        ("u8", (9, 8, 4), (9, 8), {"alpha": 1}),
        ("u8", (9, 8, 4), (5, 4), {"alpha": 1, "box": (1, 2, 5, 7)}),
        ("f32", (30, 20, 1), (21, 14), {"box": (1, 2, 15, 23)}),
        ("f32", (501, 5, 1), (200, 3), {"box": (0, 7, 5, 207)}),
        ("f32", (501, 5, 1), (200, 3), {"box": (1, 0, 4, 501)}),
        ("u8", (40, 30, 3), (20, 20), {}),
        ("u8", (41, 30, 3), (20, 20), {}),
    ):
        pattern = "special" if type == "f32" else "noise"
        yield Case(
            type, shape, pattern, rng.randrange(1000), size, {"filter": "bicubic", **options}
        )


def opencv_cases(rng: Random) -> Iterator[Case]:
    types = ("u8", "u16", "f32")
    for filter, type in itertools.product(OPENCV_FILTERS, types):
        for index, geometry in enumerate(rng.sample(GEOMETRIES, len(GEOMETRIES))):
            yield draw_case(rng, type, index % 4 + 1, filter, geometry)
    # Halving has code of its own for each type and number of channels.
    for filter, type in itertools.product(("linear", "linear_exact", "area"), types):
        for channels in range(1, 5):
            case = draw_case(rng, type, channels, filter, "half")
            case.pattern = "noise"
            yield case
    for filter, pattern in itertools.product(
        ("linear", "cubic", "area", "lanczos4"), ("noise", "special", "zeros", "underflow")
    ):
        for geometry in ("any", "shrink"):
            case = draw_case(rng, "f32", rng.randint(1, 4), filter, geometry)
            case.pattern = pattern
            yield case
    for ratio in (48, 49):
        yield Case("f32", (3 * ratio, 8, 1), "noise", ratio, (3, 4), {"filter": "area"})
    # The two orders of cubic's vertical sum seldom give different bytes, so these are large.
    for shape, size in (((50, 9, 1), (9000, 15)), ((200, 200, 3), (333, 301))):
        for type in ("u8", "u16"):
            yield Case(type, shape, "noise", rng.randrange(1000), size, {"filter": "cubic"})


def torchvision_cases(rng: Random) -> Iterator[Case]:
    filters = (*PILLOW_FILTERS, "linear", "area")
    for chain, filter, channels in itertools.product(("v1", "v2"), filters, range(1, 5)):
        case = draw_case(rng, "u8", channels, filter, rng.choice(("shrink", "half")))
        options = case.options
        options["chain"] = chain
        if filter not in PILLOW_FILTERS:
            options["like"] = "opencv"
        elif rng.random() < 0.7:
            options["edge"] = rng.randint(20, 40)
            if rng.random() < 0.5:
                options["max_size"] = options["edge"] + rng.randint(1, 12)
        if channels % 2 == 0 and filter in PILLOW_FILTERS:
            options["alpha"] = 1
        if rng.random() < 0.85:
            options["crop"] = rng.randint(8, 40), rng.randint(8, 40)
            if rng.random() < 0.3:
                options["down"] = 1
        if channels >= 3 and rng.random() < 0.5:
            options["swap_rb"] = 1
        if count := rng.choice((0, 1, channels, channels)):
            options["mean"], options["std"] = MEAN[:count], STD[:count]
        yield case


def format_case(case: Case, result: Array) -> str:
    def join(value: Any, separator: str) -> str:
        return separator.join(map(str, value)) if isinstance(value, tuple) else str(value)

    fields = (case.type, case.shape, case.pattern, case.seed, case.size, digest(result))
    options = [f"{name}={join(value, ',')}" for name, value in case.options.items()]
    return " ".join([join(value, "x") for value in fields] + options)


def version_of(module: str, wanted: str = "") -> str:
    version = __import__(module).__version__
    if not version.startswith(wanted):
        sys.exit(f"{module} is {version}, but this group needs {wanted}x")
    return f"{module} {version}"


def make_group(name: str, seed: int = 1) -> list[str]:
    rng = Random(f"{name} {seed}")
    if name == "pillow":
        needs, cases, run = [("PIL", "12.3.")], pillow_cases(rng, PILLOW_FILTERS), run_pillow
    elif name == "pillow13":
        needs, cases, run = [("PIL", "13.")], pillow_cases(rng, PILLOW13_FILTERS), run_pillow
    elif name == "opencv":
        needs, cases, run = [("cv2", "5.")], opencv_cases(rng), run_opencv
    elif name == "torchvision":
        needs = [("torchvision", ""), ("PIL", "12.3."), ("cv2", "5.")]
        cases, run = torchvision_cases(rng), run_torchvision
    else:
        sys.exit(__doc__)
    heading = f"# {name} " + ", ".join(version_of(*need) for need in needs)
    return [heading, *(format_case(case, run(case)) for case in cases)]


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    groups: dict[str, list[str]] = {}
    for line in PATH.read_text().splitlines() if PATH.exists() else ():
        if line.startswith("#"):
            lines = groups[line.split()[1]] = []
        lines.append(line)
    groups.update({name: make_group(name) for name in sys.argv[1:]})
    PATH.write_text("".join(f"{line}\n" for name in sorted(groups) for line in groups[name]))


if __name__ == "__main__":
    main()
