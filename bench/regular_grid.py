"""Times RegularGridInterpolator's calls beside CuPy's, and prints a Markdown table.

There are 256^3 random points in a grid of 256^3 values with uneven axes. The fit is timed apart
from the calls, and times are taken as in side_by_side.py.
"""

import functools
import importlib
from typing import Any

from side_by_side import median_ms

import batten

SIDE = 256


def peer_call(axes: list[Any], values: Any, xi: Any, method: str) -> Any:
    peer = importlib.import_module("cupyx.scipy.interpolate")
    if method != "cubic":
        return functools.partial(peer.RegularGridInterpolator(axes, values, method), xi)
    # Its fit solves one sparse system of 256^3 unknowns. So this is just the spline that its call
    # evaluates, with the right knots and arbitrary coefficients, and without its checks of xi.
    knots = tuple(axis[[0] * 4 + list(range(2, SIDE - 2)) + [-1] * 4] for axis in axes)
    return functools.partial(peer.NdBSpline(knots, values, 3), xi)


def main() -> None:
    cupy = importlib.import_module("cupy")
    wait = cupy.cuda.runtime.deviceSynchronize
    random = cupy.random.default_rng(0)
    axes = [cupy.linspace(0, 1, SIDE) ** 1.2] * 3
    values, xi = random.random((SIDE,) * 3), random.random((SIDE**3, 3))
    print("| Method | CuPy, ms | batten, ms | batten's fit, ms |\n|---|---|---|---|")
    for method in ("nearest", "linear", "cubic"):
        fit = functools.partial(batten.interpolate.RegularGridInterpolator, axes, values, method)
        ours = median_ms(functools.partial(fit(), xi), wait)
        theirs = median_ms(peer_call(axes, values, xi, method), wait)
        fitting = median_ms(fit, wait)
        print(f"| {method} | {theirs:.3g} | {ours:.3g} ({theirs / ours:.1f}x) | {fitting:.3g} |")


if __name__ == "__main__":
    main()
