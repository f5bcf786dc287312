"""Times cubic zooms of uint8 host arrays through a GPU, beside the copies alone.

One is the 4-D scan, which fits the device. The other is a 2048^3 volume, within a budget of 4 GiB.
The output exists beforehand, and times are taken as in side_by_side.py.
"""

import importlib
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from side_by_side import SCAN_FACTORS, median_ms, noise

import batten

SIDE = 2048
FACTOR = 1.1
PIECE = 1 << 30


def scan_calls(cupy: ModuleType, cupyx: ModuleType) -> dict[str, Callable[[], Any]]:
    scan = noise(cupy, (208, 208, 224, 21), "uint8")
    zoomed = batten.ndimage.zoom(scan, SCAN_FACTORS)
    source, target = scan.get(), zoomed.get()
    locked_source = scan.get(out=cupyx.empty_like_pinned(source))
    locked_target = cupyx.empty_like_pinned(target)
    return {
        "zoom in page-locked memory": lambda: batten.ndimage.zoom(
            locked_source, SCAN_FACTORS, locked_target, device="cuda"
        ),
        "zoom in ordinary memory": lambda: batten.ndimage.zoom(
            source, SCAN_FACTORS, target, device="cuda"
        ),
        "copies of page-locked memory": lambda: (
            scan.set(locked_source),
            zoomed.get(out=locked_target),
        ),
        "copies of ordinary memory": lambda: (scan.set(source), zoomed.get(out=target)),
    }


def volume_calls(cupy: ModuleType, cupyx: ModuleType) -> dict[str, Callable[[], Any]]:
    volume = np.empty((SIDE,) * 3, np.uint8)
    volume[:] = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE), np.uint8)
    output = np.ones((round(SIDE * FACTOR),) * 3, np.uint8)
    on_device, locked = cupy.empty(PIECE, np.uint8), cupyx.empty_pinned(PIECE, np.uint8)

    def copy_both(piece_of: Any) -> None:
        for array, is_input in [(volume.ravel(), True), (output.ravel(), False)]:
            for start in range(0, array.size, PIECE):
                host = piece_of(array[start : start + PIECE])
                device = on_device[: host.size]
                device.set(host) if is_input else device.get(out=host)

    return {
        "zoom in ordinary memory": lambda: batten.ndimage.zoom(
            volume, FACTOR, output, device="cuda", memory_budget=4 << 30
        ),
        "copies of ordinary memory": lambda: copy_both(lambda piece: piece),
        "copies of page-locked memory": lambda: copy_both(lambda piece: locked[: piece.size]),
    }


def main() -> None:
    cupy, cupyx = map(importlib.import_module, ("cupy", "cupyx"))
    wait = cupy.cuda.runtime.deviceSynchronize
    for array, calls in [("scan", scan_calls), ("volume", volume_calls)]:
        for name, call in calls(cupy, cupyx).items():
            print(f"{array}, {name}: {median_ms(call, wait):.4g} ms", flush=True)


if __name__ == "__main__":
    main()
