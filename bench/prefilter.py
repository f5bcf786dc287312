"""Times spline_filter on a GPU beside CuPy and SciPy, and prints a Markdown table.

The output has the input's type. Times are taken as in side_by_side.py, but SciPy runs once, on the
host and in float64. The last column is batten's greatest distance from that result, as a share of
its largest value: in float64, and with allow_float32.
"""

import functools
import importlib
import itertools
import time
from typing import Any

from side_by_side import median_ms

import batten

cupy: Any = importlib.import_module("cupy")
scipy_ndimage: Any = importlib.import_module("scipy.ndimage")

ROWS = [
    *itertools.product([(512,) * 2, (4096,) * 2, (256,) * 3, (48,) * 4], (2, 3, 4, 5)),
    ((512,) * 3, 3),
]


def cells(shape: tuple[int, ...], order: int) -> list[str]:
    narrow = cupy.random.default_rng(0).random(shape, "float32")
    wide = narrow.astype("float64")
    on_host = wide.get()
    start = time.perf_counter()
    want = scipy_ndimage.spline_filter(on_host, order)
    scipy_ms = 1e3 * (time.perf_counter() - start)
    want = cupy.asarray(want)

    def timed(module: Any, array: Any, **extras: bool) -> float:
        call = functools.partial(module.spline_filter, array, order, array.dtype, **extras)
        return median_ms(call, cupy.cuda.runtime.deviceSynchronize)

    def error(array: Any, allow_float32: bool = False) -> str:
        got = batten.ndimage.spline_filter(array, order, array.dtype, allow_float32=allow_float32)
        return f"{float(abs(got - want).max() / abs(want).max()):.0e}"

    row = [f"{shape[0]}^{len(shape)}", str(order), f"{scipy_ms:.0f}"]
    for array, variants in [(wide, [False]), (narrow, [False, True])]:
        theirs = timed(importlib.import_module("cupyx.scipy.ndimage"), array)
        ours = [timed(batten.ndimage, array, allow_float32=allowed) for allowed in variants]
        row += [f"{theirs:.3g}", *(f"{ms:.3g} ({theirs / ms:.1f}x)" for ms in ours)]
    return [*row, f"{error(wide)}, {error(narrow, allow_float32=True)}"]


def main() -> None:
    titles = ["Shape", "Order", "SciPy", "float64: CuPy", "batten", "float32: CuPy", "batten"]
    titles += ["`allow_float32`", "Errors"]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for shape, order in ROWS:
        print(f"| {' | '.join(cells(shape, order))} |", flush=True)


if __name__ == "__main__":
    main()
