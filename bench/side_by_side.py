"""Times batten beside CuPy on a GPU, or with --cpu beside SciPy, and prints a Markdown table.

Both run in this process on the same arrays. A time is the median of whole calls, with the result's
allocation and a wait for the device, after a warm-up.
"""

import argparse
import functools
import importlib
import statistics
import time
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

import batten

SCAN_FACTORS = (0.97212501, 1.37501857, 1.15326139, 1)
TURN = [[0.9024, -0.3515, 0.2493], [0.4101, 0.8780, -0.2467], [-0.1322, 0.3248, 0.9366]]


class Row(NamedTuple):
    function: str
    detail: str
    input: Any
    arguments: tuple[Any, ...]
    options: dict[str, Any]


def noise(xp: ModuleType, shape: tuple[int, ...], dtype: str) -> Any:
    return (256 * xp.random.default_rng(0).random(shape, "float32")).astype(dtype)


def wavy_positions(xp: ModuleType, side: int) -> Any:
    """Each point of a cube, moved by a wave of 6 voxels."""
    grid = xp.indices((side,) * 3, "float32")
    return xp.clip(grid + 6 * xp.sin(grid[[1, 2, 0]] / 20), 0, side - 1)


def gpu_rows(xp: ModuleType) -> Iterator[Row]:
    scan = noise(xp, (208, 208, 224, 21), "uint8")
    yield Row("zoom", "the scan", scan, (SCAN_FACTORS,), {"order": 3})
    image, cube = noise(xp, (4096,) * 2, "float32"), noise(xp, (256,) * 3, "float32")
    wavy, scattered = wavy_positions(xp, 256), noise(xp, (3, *cube.shape), "float32") * (255 / 256)
    offset = tuple(128 - np.dot(TURN, [128] * 3))
    for order in (1, 3):
        options: dict[str, Any] = {"order": order}
        yield Row("zoom", "one volume", scan[..., 0].copy(), (SCAN_FACTORS[:3],), options)
        mirrored = options | {"mode": "mirror"}
        yield Row("zoom", "x2, mirror", image, (2,), mirrored)
        yield Row("zoom", "x2, mirror", cube, (2,), mirrored)
        yield Row("zoom", "x0.5, mirror", noise(xp, (512,) * 3, "float32"), (0.5,), mirrored)
        yield Row("shift", "", cube, (2.3,), options)
        yield Row("rotate", "30 degrees", image, (30,), options | {"reshape": False})
        yield Row("affine_transform", "oblique turn", cube, (xp.asarray(TURN), offset), options)
        yield Row("map_coordinates", "smooth", cube, (wavy,), options)
        yield Row("map_coordinates", "random", cube, (scattered,), options)
    yield Row("map_coordinates", "smooth", cube, (wavy,), {"order": 5})
    yield Row("map_coordinates", "random", cube, (scattered,), {"order": 5})


def cpu_rows(xp: ModuleType) -> Iterator[Row]:
    yield Row("spline_filter", "", noise(xp, (256,) * 3, "float64"), (), {"order": 3})
    volume, cube = noise(xp, (208, 208, 224), "uint8"), noise(xp, (128,) * 3, "float32")
    for order in (1, 3):
        options = {"order": order}
        yield Row("zoom", "one volume", volume, (SCAN_FACTORS[:3],), options)
        yield Row("rotate", "30 degrees", noise(xp, (2048,) * 2, "float32"), (30,), options)
        yield Row("map_coordinates", "smooth", cube, (wavy_positions(xp, 128),), options)


def median_ms(call: Callable[[], Any], wait: Callable[[], None], seconds: float = 0.1) -> float:
    times: list[float] = []
    while len(times) < 4 or (sum(times[1:]) < seconds and len(times) < 200):
        wait()
        start = time.perf_counter()
        call()
        wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[1:])


def table_line(row: Row, peer: ModuleType, wait: Callable[[], None]) -> str:
    def timed(library: ModuleType, **extras: bool) -> float:
        function = getattr(library, row.function)
        return median_ms(
            functools.partial(function, row.input, *row.arguments, **row.options, **extras), wait
        )

    theirs = timed(peer)
    ours = [timed(batten.ndimage)]
    if row.input.dtype == "float32":
        ours.append(timed(batten.ndimage, allow_float32=True))
    leads = [f"{ms:.3g} ({theirs / ms:.1f}x)" for ms in ours] + [""] * (2 - len(ours))
    call = f"`{row.function}` {row.detail}".strip()
    array = f"{'x'.join(map(str, row.input.shape))} {row.input.dtype}"
    return f"| {call} | {array} | {row.options['order']} | {theirs:.4g} | {' | '.join(leads)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="compare with SciPy on the CPU")
    on_cpu = parser.parse_args().cpu
    xp = importlib.import_module("numpy" if on_cpu else "cupy")
    peer = importlib.import_module("scipy.ndimage" if on_cpu else "cupyx.scipy.ndimage")
    wait = (lambda: None) if on_cpu else xp.cuda.runtime.deviceSynchronize
    name = "SciPy" if on_cpu else "CuPy"
    print(f"| Call | Input | Order | {name}, ms | batten, ms | With `allow_float32` |")
    print("|---|---|---|---|---|---|")
    for row in (cpu_rows if on_cpu else gpu_rows)(xp):
        print(table_line(row, peer, wait), flush=True)


if __name__ == "__main__":
    main()
