"""Times the 3-D NUFFT beside cufinufft on a GPU, or with --cpu beside finufft, as a Markdown table.

There are as many points as modes. On a GPU a time is that of `execute`, and the peer has its
fastest method and upsampling. On a CPU it includes planning. Times are taken as in side_by_side.py.
"""

import argparse
import functools
import importlib
import math
from collections.abc import Callable
from types import ModuleType
from typing import Any

from side_by_side import median_ms

import batten

GPU_ROWS = [
    *((side, eps, "complex64") for side in (128, 256) for eps in (1e-3, 1e-5)),
    (128, 1e-9, "complex128"),
]
CPU_ROWS = [(96, 1e-5, "complex64")]


def make_points(xp: ModuleType, side: int, radial: bool) -> Any:
    random = xp.random.default_rng(0)
    if not radial:
        return (2 * random.random((3, side**3)) - 1) * math.pi
    spokes = random.standard_normal((3, side * side, 1))
    spokes /= xp.linalg.norm(spokes, axis=0)
    return (spokes * xp.linspace(-math.pi, math.pi, side, endpoint=False)).reshape(3, -1)


def time_plan(
    make: Callable[..., Any], points: Any, data: Any, wait: Callable[[], None] | None
) -> float:
    def ready() -> Any:
        plan = make()
        plan.setpts(*points)
        return plan

    if wait is None:
        return median_ms(lambda: ready().execute(data), lambda: None)
    try:
        return median_ms(functools.partial(ready().execute, data), wait)
    except RuntimeError:  # The peer's method does not fit this card.
        return math.inf


def peer_settings(kind: int, eps: float, on_cpu: bool) -> list[dict[str, Any]]:
    if on_cpu:
        return [{}]
    factors = (2.0, 1.25) if eps >= 1e-3 else (2.0,)  # 1.25 misses finer tolerances.
    methods = (2, 3) if kind == 1 else (1, 2)
    return [{"gpu_method": method, "upsampfac": factor} for method in methods for factor in factors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="compare with finufft on the CPU")
    on_cpu = parser.parse_args().cpu
    xp = importlib.import_module("numpy" if on_cpu else "cupy")
    peer = importlib.import_module("finufft" if on_cpu else "cufinufft")
    wait = None if on_cpu else xp.cuda.runtime.deviceSynchronize
    print("| Modes | Type | eps | Points | Type 1: peer, ms | batten | Type 2: peer, ms | batten |")
    print("|---|---|---|---|---|---|---|---|")
    for side, eps, dtype in CPU_ROWS if on_cpu else GPU_ROWS:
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
                        *((peer, s) for s in peer_settings(kind, eps, on_cpu)),
                    ]
                ]
                ours, *theirs = (time_plan(make, points, data, wait) for make in makers)
                cells += [f"{min(theirs):.3g}", f"{ours:.3g} ({min(theirs) / ours:.1f}x)"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
