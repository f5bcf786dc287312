"""Times linear zooms of float32 beside PyTorch's compiled `interpolate`, as a Markdown table.

Times are taken as in side_by_side.py.
"""

import functools
import importlib

from side_by_side import median_ms, noise

import batten

ROWS = [((4096,) * 2, 2), ((256,) * 3, 2), ((512,) * 3, 0.5)]


def main() -> None:
    cupy, torch = map(importlib.import_module, ("cupy", "torch"))
    wait = cupy.cuda.runtime.deviceSynchronize
    print("| Input | Factor | `torch.compile`, ms | batten, ms | With `allow_float32` |")
    print("|---|---|---|---|---|")
    for shape, factor in ROWS:
        array = noise(cupy, shape, "float32")
        interpolate = functools.partial(
            torch.nn.functional.interpolate,
            size=[round(length * factor) for length in shape],
            mode="bilinear" if len(shape) == 2 else "trilinear",
            align_corners=True,
        )
        compiled = torch.compile(interpolate, dynamic=False)
        theirs = median_ms(functools.partial(compiled, torch.from_dlpack(array)[None, None]), wait)
        zoom = functools.partial(batten.ndimage.zoom, array, factor, order=1, mode="mirror")
        ours = [
            median_ms(functools.partial(zoom, allow_float32=fast), wait) for fast in (False, True)
        ]
        leads = " | ".join(f"{ms:.3g} ({theirs / ms:.2f}x)" for ms in ours)
        print(f"| {'x'.join(map(str, shape))} | {factor} | {theirs:.3g} | {leads} |", flush=True)


if __name__ == "__main__":
    main()
