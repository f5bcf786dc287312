"""Prints the host time of calls on a tiny GPU array, in microseconds."""

import functools
import timeit
from typing import Any

import cupy
import torch

from batten import ndimage


def report(library: str, image: Any, points: Any) -> None:
    calls = {
        "zoom": 2,
        "shift": 0.5,
        "rotate": 30,
        "affine_transform": [[1, 0.1], [0, 1]],
        "map_coordinates": points,
        "spline_filter": 3,
    }
    for name, argument in calls.items():
        call = functools.partial(getattr(ndimage, name), image, argument)
        # Few enough calls at a time that the launch queue never fills.
        seconds = timeit.repeat(call, cupy.cuda.runtime.deviceSynchronize, repeat=21, number=100)
        print(f"{library:8}{name:18}{sorted(seconds)[10] * 1e4:6.1f}")


if __name__ == "__main__":
    report("CuPy", cupy.ones((8, 8), "float32"), cupy.ones((2, 8), "float32"))
    report("PyTorch", torch.ones(8, 8, device="cuda"), torch.ones(2, 8, device="cuda"))
