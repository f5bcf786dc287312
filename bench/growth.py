"""Runs each subject on a GPU at its usual size and at ten times that, and prints a Markdown table.

Memory is what batten's pool took from the device, which it does in large pieces, beside the input
and the result. Times are taken as in side_by_side.py.
"""

import functools
import importlib
import math
from collections.abc import Callable
from typing import Any

from side_by_side import SCAN_FACTORS, TURN, median_ms, wavy_positions

import batten
from batten import image, interpolate, ndimage, nufft, spatial

cupy: Any = importlib.import_module("cupy")
Call = Callable[[], Any]


def uniform(*shape: int) -> Any:
    return cupy.random.random(shape, "float32")


def cube(scale: int) -> Any:
    return uniform(*[round(256 * scale ** (1 / 3))] * 3)


def zoom(scale: int) -> Call:
    scan = cupy.random.randint(0, 256, (208 * scale, 208, 224, 21), "uint8")
    return functools.partial(ndimage.zoom, scan, SCAN_FACTORS)


def smooth_warp(scale: int) -> Call:
    volume = cube(scale)
    return functools.partial(ndimage.map_coordinates, volume, wavy_positions(cupy, len(volume)))


def random_warp(scale: int) -> Call:
    volume = cube(scale)
    return functools.partial(ndimage.map_coordinates, volume, uniform(3, volume.size) * len(volume))


def resize(scale: int) -> Call:
    images = cupy.random.randint(0, 256, (64 * scale, 1080, 1920, 3), "uint8")
    return functools.partial(image.resize, images, (224, 224), filter="bicubic")


def griddata(scale: int) -> Call:
    points, queries = (cupy.random.random((count * scale, 2)) for count in (10**6, 2048**2))
    return functools.partial(interpolate.griddata, points, points[:, 0], queries, "cubic")


def mesh(scale: int) -> Call:
    return functools.partial(spatial.Delaunay, cupy.random.random((200_000 * scale, 3)))


def type1(scale: int) -> Call:
    side = round(128 * scale ** (1 / 3))
    points, strengths = 2 * math.pi * uniform(3, side**3), uniform(side**3).astype("complex64")
    plan = functools.cache(lambda: nufft.Plan(1, (side,) * 3, eps=1e-5, dtype="complex64"))

    def call() -> Any:
        plan().setpts(*points)
        return plan().execute(strengths)

    return call


JOBS: dict[str, Callable[[int], Call]] = {
    "`zoom` the scan": zoom,
    "`spline_filter` 256^3": lambda scale: functools.partial(ndimage.spline_filter, cube(scale)),
    "`affine_transform` 256^3": lambda s: functools.partial(
        ndimage.affine_transform, cube(s), TURN
    ),
    "`map_coordinates` 256^3, smooth": smooth_warp,
    "`map_coordinates` 256^3, random": random_warp,
    "`resize` 64 1080p images": resize,
    "`griddata` cubic, 1M points to 4M": griddata,
    "`Delaunay` of 200,000 in 3-D": mesh,
    "NUFFT type 1, 128^3, with `setpts`": type1,
}


def free_bytes() -> int:
    cupy.cuda.runtime.deviceSynchronize()
    cupy.get_default_memory_pool().free_all_blocks()
    return int(cupy.cuda.runtime.memGetInfo()[0])


def measure(call: Call) -> tuple[float, float]:
    """Return a call's milliseconds and megabytes."""
    batten.trim_memory()
    before = free_bytes()
    time = median_ms(call, cupy.cuda.runtime.deviceSynchronize)
    return time, (before - free_bytes()) / 1e6


def main() -> None:
    print("| Call | ms | Ten times the size | MB | Ten times the size |\n|---|---|---|---|---|")
    for name, job in JOBS.items():
        job(1)()  # Kernels and cuFFT take memory when they first load.
        (time, memory), (more_time, more_memory) = (measure(job(scale)) for scale in (1, 10))
        times = f"{time:.3g} | {more_time:.3g} ({more_time / time:.1f}x)"
        print(f"| {name} | {times} | {memory:.0f} | {more_memory:.0f} |", flush=True)


if __name__ == "__main__":
    main()
