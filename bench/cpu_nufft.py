"""Times the CPU's NUFFT beside the faster of ducc0 and FINUFFT, and prints a Markdown table.

A time is that of one whole call, with its planning. Each library uses every core. The libraries
take turns, so that a busy machine slows all alike.
"""

import functools
import os
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import ducc0
import finufft
import numpy as np

import batten

TURNS = 4
CALLS_IN_A_TURN = 4
SPOKE = 256


class Row(NamedTuple):
    modes: tuple[int, ...]
    dtype: str
    eps: float
    points: int
    radial: bool = False


ROWS = [
    Row((1 << 20,), "complex128", 1e-9, 1 << 20),
    Row((1000,), "complex128", 1e-9, 1 << 20),
    Row((1024, 1024), "complex64", 1e-4, 1 << 20),
    Row((320, 320), "complex64", 1e-4, 1 << 18, radial=True),
    Row((512, 512), "complex128", 1e-12, 1 << 18),
    Row((157, 151, 61), "complex64", 1e-3, 1 << 20),
    Row((96, 96, 96), "complex64", 1e-5, 96**3),
    Row((96, 96, 96), "complex64", 1e-5, 96**3, radial=True),
    Row((128, 128, 128), "complex64", 1e-5, 1 << 15),
    Row((64, 64, 64), "complex128", 1e-9, 1 << 18),
]


def make_points(row: Row) -> Any:
    random = np.random.default_rng(0)
    rank = len(row.modes)
    if not row.radial:
        return random.uniform(-np.pi, np.pi, (rank, row.points))
    spokes = random.standard_normal((rank, row.points // SPOKE, 1))
    spokes /= np.linalg.norm(spokes, axis=0)
    return (spokes * np.linspace(-np.pi, np.pi, SPOKE, endpoint=False)).reshape(rank, -1)


def calls_of(row: Row, kind: int) -> list[Callable[[], Any]]:
    """Return ducc0's call, FINUFFT's and batten's."""
    shape = (row.points,) if kind == 1 else row.modes
    data = np.random.default_rng(1).standard_normal(shape).astype(row.dtype)
    points = make_points(row).astype(data.real.dtype)
    options = {
        "coord": points.T.copy(),
        "epsilon": row.eps,
        "nthreads": len(os.sched_getaffinity(0)),
    }

    def ducc() -> Any:
        if kind == 2:
            return ducc0.nufft.u2nu(grid=data, forward=True, **options)
        modes = np.empty(row.modes, row.dtype)
        return ducc0.nufft.nu2u(points=data, forward=False, out=modes, **options)

    arguments = (*points, data, row.modes) if kind == 1 else (*points, data)
    functions = [
        getattr(module, f"nufft{len(row.modes)}d{kind}") for module in (finufft, batten.nufft)
    ]
    return [ducc, *(functools.partial(function, *arguments, eps=row.eps) for function in functions)]


def least_ms(calls: list[Callable[[], Any]]) -> list[float]:
    """A turn has several calls, since FINUFFT's idle threads slow the call that follows its own."""
    turns = [
        [min(timeit.repeat(call, number=1, repeat=CALLS_IN_A_TURN)) for call in calls]
        for _ in range(TURNS)
    ]
    return [1e3 * min(times) for times in zip(*turns, strict=True)]


def main() -> None:
    print("| Modes | Type | eps | Points | Type 1: peer, ms | batten | Type 2: peer, ms | batten |")
    print("|---|---|---|---|---|---|---|---|")
    for row in ROWS:
        points = f"{row.points:,}{' radial' if row.radial else ''}"
        cells = ["x".join(map(str, row.modes)), row.dtype, f"{row.eps:.0e}", points]
        for kind in (1, 2):
            *theirs, ours = least_ms(calls_of(row, kind))
            best, peer = min(zip(theirs, ("ducc0", "FINUFFT"), strict=True))
            cells += [f"{best:.3g} ({peer})", f"{ours:.3g} ({best / ours:.1f}x)"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
