"""Times scattered data beside CuPy on a GPU, or with --cpu beside SciPy, as a Markdown table.

Points are uniform in the unit box, and queries are a grid over it. A griddata row builds the
interpolator and evaluates it. Times are taken as in side_by_side.py, but SciPy runs once.
"""

import argparse
import functools
import importlib
import timeit
from collections.abc import Callable
from types import ModuleType
from typing import Any

from side_by_side import median_ms

CLASSES = {
    "nearest": "NearestNDInterpolator",
    "linear": "LinearNDInterpolator",
    "cubic": "CloughTocher2DInterpolator",
}

# The method, or None for the mesh alone; the dimensions; the points; the grid's side.
GPU_ROWS = [
    (None, 2, 10_000, 0),
    (None, 2, 100_000, 0),
    (None, 2, 1_000_000, 0),
    (None, 2, 10_000_000, 0),
    (None, 3, 200_000, 0),
    *((method, 2, 1_000_000, 2048) for method in CLASSES),
    ("linear", 3, 200_000, 128),
]
CPU_ROWS = [
    (None, 2, 300_000, 0),
    (None, 3, 50_000, 0),
    *((method, 2, 300_000, 1024) for method in CLASSES),
    ("linear", 3, 50_000, 64),
]


def job(
    xp: ModuleType, method: str | None, rank: int, count: int, side: int
) -> Callable[[str], Any]:
    """Return a function that does the row's work with the package of a given name."""
    points = xp.random.default_rng(0).random((count, rank))
    if method is None:
        return lambda package: importlib.import_module(f"{package}.spatial").Delaunay(points)
    values = xp.sin(5 * points.sum(axis=1))
    queries = xp.ascontiguousarray(xp.indices((side,) * rank).reshape(rank, -1).T / (side - 1))

    def run(package: str) -> Any:
        module = importlib.import_module(f"{package}.interpolate")
        return getattr(module, CLASSES[method])(points, values)(queries)

    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="compare with SciPy on the CPU")
    on_cpu = parser.parse_args().cpu
    xp = importlib.import_module("numpy" if on_cpu else "cupy")
    wait = (lambda: None) if on_cpu else xp.cuda.runtime.deviceSynchronize
    peer = "scipy" if on_cpu else "cupyx.scipy"
    print(f"| Call | Points | Queries | {'SciPy' if on_cpu else 'CuPy'}, ms | batten, ms |")
    print("|---|---|---|---|---|")
    for method, rank, count, side in CPU_ROWS if on_cpu else GPU_ROWS:
        run = job(xp, method, rank, count, side)
        ours = median_ms(functools.partial(run, "batten"), wait)
        times = f"| {ours:.3g}"
        if on_cpu or rank == 2:
            call = functools.partial(run, peer)
            theirs = 1e3 * timeit.timeit(call, number=1) if on_cpu else median_ms(call, wait)
            times = f"{theirs:.5g} | {ours:.3g} ({theirs / ours:.1f}x)"
        name = "`Delaunay`" if method is None else f"`griddata` {method}"
        print(
            f"| {name} | {count:,} in {rank}-D | {f'{side}^{rank}' if side else ''} | {times} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
