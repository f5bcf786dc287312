"""Prints the host time of calls on a tiny GPU array, in microseconds, as a Markdown table.

Each cell is the median and, in brackets, the least of many runs. Another program on the same core
slows a run by half or more, so the calls take turns.
"""

import functools
import statistics
import timeit
from typing import Any

import cupy
import torch

from batten import ndimage

# None stands for an array of coordinates.
ARGUMENTS = {
    "zoom": 2,
    "shift": 0.5,
    "rotate": 30,
    "affine_transform": [[1, 0.1], [0, 1]],
    "map_coordinates": None,
    "spline_filter": 3,
}
CALLS_A_RUN = 100  # Few enough that the launch queue never fills.


def report(library: str, image: Any, points: Any) -> None:
    times: dict[str, list[float]] = {name: [] for name in ARGUMENTS}
    for _ in range(300):
        for name, argument in ARGUMENTS.items():
            call = functools.partial(getattr(ndimage, name), image, argument or points)
            seconds = timeit.timeit(call, cupy.cuda.runtime.deviceSynchronize, number=CALLS_A_RUN)
            times[name].append(1e6 * seconds / CALLS_A_RUN)
    cells = (f"{statistics.median(runs):.1f} ({min(runs):.1f})" for runs in times.values())
    print(f"| {library} | {' | '.join(cells)} |")


if __name__ == "__main__":
    print(f"| Array | {' | '.join(f'`{name}`' for name in ARGUMENTS)} |")
    print("|---" * (len(ARGUMENTS) + 1) + "|")
    report("CuPy", cupy.ones((8, 8), "float32"), cupy.ones((2, 8), "float32"))
    report("PyTorch", torch.ones(8, 8, device="cuda"), torch.ones(2, 8, device="cuda"))
