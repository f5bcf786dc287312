"""Times the 3-D NUFFT beside cufinufft on a GPU, and prints a Markdown table.

There are as many points as modes. A time is that of `execute`, taken as in side_by_side.py, and the
peer has its fastest method and upsampling.
"""

import functools
import importlib
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

from side_by_side import median_ms

import batten

ROWS = [
    *((side, eps, "complex64") for side in (128, 256) for eps in (1e-3, 1e-5)),
    (128, 1e-9, "complex128"),
]


def make_points(xp: ModuleType, side: int, radial: bool) -> Any:
    random = xp.random.default_rng(0)
    if not radial:
        return (2 * random.random((3, side**3)) - 1) * math.pi
    spokes = random.standard_normal((3, side * side, 1))
    spokes /= xp.linalg.norm(spokes, axis=0)
    return (spokes * xp.linspace(-math.pi, math.pi, side, endpoint=False)).reshape(3, -1)


def time_plan(make: Callable[..., Any], points: Any, data: Any, wait: Callable[[], None]) -> float:
    try:
        plan = make()
        plan.setpts(*points)
        return median_ms(functools.partial(plan.execute, data), wait)
    except RuntimeError:  # The peer's method does not fit this card.
        return math.inf


def peer_settings(kind: int, eps: float) -> list[dict[str, Any]]:
    factors = (2.0, 1.25) if eps >= 1e-3 else (2.0,)  # 1.25 misses finer tolerances.
    methods = (2, 3) if kind == 1 else (1, 2)
    return [{"gpu_method": method, "upsampfac": factor} for method in methods for factor in factors]


def main() -> None:
    xp = importlib.import_module("cupy")
    peer = importlib.import_module("cufinufft")
    wait = xp.cuda.runtime.deviceSynchronize
    print("| Modes | Type | eps | Points | Type 1: peer, ms | batten | Type 2: peer, ms | batten |")
    print("|---|---|---|---|---|---|---|---|")
    for side, eps, dtype in ROWS:
        for radial in (False, True):
            values = xp.random.default_rng(1).standard_normal(side**3).astype(dtype)
            points = make_points(xp, side, radial).astype(values.real.dtype)
            cells = [f"{side}^3", dtype, f"{eps:.0e}", "radial" if radial else "uniform"]
            for kind, data in [(1, values), (2, values.reshape(side, side, side))]:
                makers = [
                    functools.partial(
                        module.Plan, kind, (side,) * 3, eps=eps, dtype=dtype, **options
                    )
                    for module, options in [
                        (batten.nufft, {}),
                        *((peer, s) for s in peer_settings(kind, eps)),
                    ]
                ]
                ours, *theirs = (time_plan(make, points, data, wait) for make in makers)
                cells += [f"{min(theirs):.3g}", f"{ours:.3g} ({min(theirs) / ours:.1f}x)"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
