"""Times a cubic zoom of a 2048^3 uint8 host volume through a GPU, within a budget of 4 GiB.

Beside it are the times to copy the input up and the output down, from ordinary and from page-locked
memory. The output exists beforehand, and times are taken as in side_by_side.py.
"""

import importlib
from typing import Any

import numpy as np
from side_by_side import median_ms

import batten

SIDE = 2048
FACTOR = 1.1
PIECE = 1 << 30


def main() -> None:
    cupy, cupyx = map(importlib.import_module, ("cupy", "cupyx"))
    wait = cupy.cuda.runtime.deviceSynchronize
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

    calls = {
        "zoom": lambda: batten.ndimage.zoom(
            volume, FACTOR, output, device="cuda", memory_budget=4 << 30
        ),
        "copies of ordinary memory": lambda: copy_both(lambda piece: piece),
        "copies of page-locked memory": lambda: copy_both(lambda piece: locked[: piece.size]),
    }
    for name, call in calls.items():
        print(f"{name}: {median_ms(call, wait):.0f} ms", flush=True)


if __name__ == "__main__":
    main()
