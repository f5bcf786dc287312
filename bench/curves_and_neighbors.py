"""Times curves and searches for neighbours, fit and call together, and prints a Markdown table.

The peer is CuPy on a GPU, or with --cpu SciPy, on smaller arrays. A row has no peer where that
library lacks the call, or takes minutes. Times are taken as in side_by_side.py.
"""

import argparse
import functools
import importlib
from collections.abc import Callable, Iterator
from types import ModuleType, SimpleNamespace
from typing import Any

from side_by_side import median_ms

import batten

Row = tuple[str, bool, Callable[[Any], Any]]
"""A title, whether the peer takes part, and the job for a module of interpolate and spatial."""


def knots(xp: ModuleType, count: int, queries: int) -> tuple[Any, Any]:
    x = xp.cumsum(xp.random.random(count) + 0.1)
    return x, xp.linspace(float(x[1]), float(x[-2]), queries)


def curves(xp: ModuleType, scale: int, on_cpu: bool) -> Iterator[Row]:
    (x, at), y = knots(xp, 137, 200), xp.random.random((137, 25_000 * scale))
    title = f"{y.shape[1]:,} columns of 137 to 200"
    yield f"`interp1d`, {title}", True, lambda m: m.interpolate.interp1d(x, y, axis=0)(at)
    yield f"`PchipInterpolator`, {title}", True, lambda m: m.interpolate.PchipInterpolator(x, y)(at)
    yield f"`CubicSpline`, {title}", on_cpu, lambda m: m.interpolate.CubicSpline(x, y)(at)
    rows = y.T.copy()
    yield "The same along rows", on_cpu, lambda m: m.interpolate.CubicSpline(x, rows, axis=1)(at)
    levels = x[:, None] + 0.05 * xp.random.random(y.shape)
    yield f"`interp_columns`, {title}", False, lambda m: m.interpolate.interp_columns(levels, y, at)
    (x, at), y = knots(xp, 100_000 * scale, 1_000_000 * scale), xp.random.random(100_000 * scale)
    title = f"one line of {x.size:,} to {at.size:,}"
    yield f"`PchipInterpolator`, {title}", True, lambda m: m.interpolate.PchipInterpolator(x, y)(at)
    yield f"`CubicSpline`, {title}", on_cpu, lambda m: m.interpolate.CubicSpline(x, y)(at)
    (x, at), y = knots(xp, 200 * scale, 800 * scale), xp.random.random((200 * scale,) * 2)
    title = f"`RectBivariateSpline`, {x.size}^2 to {at.size}^2"
    yield title, on_cpu, lambda m: m.interpolate.RectBivariateSpline(x, x, y)(at, at)


def neighbors(xp: ModuleType, scale: int, on_cpu: bool) -> Iterator[Row]:
    count = 100_000 * scale
    points, at = xp.random.random((2, count, 3))
    threads = {"workers": -1} if on_cpu else {}
    title = f"`KDTree` of {count:,} in 3-D, 8 nearest to as many"
    yield title, True, lambda m: m.spatial.KDTree(points).query(at, 8, **threads)
    (points, at), values, few = (
        xp.random.random((2, count, 2)),
        xp.random.random(count),
        500 * scale,
    )
    title = f"`RBFInterpolator`, {few:,} to {count:,}"
    yield title, True, lambda m: m.interpolate.RBFInterpolator(points[:few], values[:few])(at)
    title = f"The same with 30 `neighbors`, {count:,} to as many"
    yield title, on_cpu, lambda m: m.interpolate.RBFInterpolator(points, values, 30)(at)
    title = f"`griddata` natural, {count:,} to as many"
    yield title, False, lambda m: m.interpolate.griddata(points, values, at, "natural")
    few = count // 10
    points, at = xp.random.random((2, few, 4))
    title = f"`griddata` linear in 4-D, {few:,} to as many"
    yield title, on_cpu, lambda m: m.interpolate.griddata(points, values[:few], at)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="compare with SciPy on the CPU")
    on_cpu = parser.parse_args().cpu
    xp = importlib.import_module("numpy" if on_cpu else "cupy")
    package = "scipy" if on_cpu else "cupyx.scipy"
    peer = SimpleNamespace(
        **{
            name: importlib.import_module(f"{package}.{name}")
            for name in ("interpolate", "spatial")
        }
    )
    wait = (lambda: None) if on_cpu else xp.cuda.runtime.deviceSynchronize
    xp.random.seed(0)
    print(f"| Job | {'SciPy' if on_cpu else 'CuPy'}, ms | batten, ms |\n|---|---|---|")
    for rows in (curves, neighbors):
        for title, has_peer, job in rows(xp, 1 if on_cpu else 10, on_cpu):
            ours = median_ms(functools.partial(job, batten), wait)
            if has_peer:
                theirs = median_ms(functools.partial(job, peer), wait)
                print(f"| {title} | {theirs:.4g} | {ours:.3g} ({theirs / ours:.1f}x) |", flush=True)
            else:
                print(f"| {title} | | {ours:.3g} |", flush=True)


if __name__ == "__main__":
    main()
