"""A NUFFT plan's `execute` beside cuFINUFFT's, with each of its methods that runs."""

import contextlib
import functools
import importlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import batten
from cliffs.case import Calls, Case, cupy, noise, sides


class Job(NamedTuple):
    modes: tuple[int, ...]
    eps: float = 1e-5
    density: float = 1  # Points for each mode.
    batch: int = 1
    clustered: bool = False

    @property
    def dtype(self) -> str:
        return "complex64" if self.eps >= 1e-6 else "complex128"

    @property
    def points(self) -> int:
        return round(self.density * math.prod(self.modes))

    def __str__(self) -> str:
        points = f"{self.points:,}{' clustered' if self.clustered else ''} points"
        return f"{sides(self.modes)}, {points}, eps {self.eps:.0e}, batch of {self.batch}"


JOBS = [
    *(Job(modes) for modes in [(10_007,), (256, 256), (1021, 1031), (32, 32, 32), (101, 103, 107)]),
    *(
        Job(modes, **change)
        for modes in [(1 << 20,), (1024, 1024), (96, 96, 96)]
        for change in list[dict[str, Any]](
            [
                *({"eps": eps} for eps in (1e-2, 1e-4, 1e-6, 1e-8, 1e-12)),
                *({"density": density} for density in (0.01, 10)),
                {"clustered": True},
            ]
        )
    ),
    Job((2048, 2048)),
    Job((320, 320), density=2, batch=16),
    Job((64, 64, 64), batch=8),
]


def calls(kind: int, job: Job) -> Calls:
    real, rank = "float32" if job.dtype == "complex64" else "float64", len(job.modes)
    points = (2 * cupy.random.random((rank, job.points), real) - 1) * math.pi
    if job.clustered:
        points /= 16
    targets = [noise([job.points], real) * (side / 256) - side / 2 for side in job.modes]
    named = dict(zip("stu", targets, strict=False)) if kind == 3 else {}
    data = noise((job.batch, *(job.modes if kind == 2 else [job.points])), job.dtype)

    def call(module: Any, **options: int) -> Any:
        modes = rank if kind == 3 else job.modes
        plan = module.Plan(kind, modes, job.batch, job.eps, dtype=job.dtype, **options)
        plan.setpts(*points, **named)
        plan.execute(data)
        return functools.partial(plan.execute, data)

    found = [call(batten.nufft)]
    for method in (1, 2) if kind == 2 else (1, 2, 3):
        with contextlib.suppress(RuntimeError):  # The method does not fit the card or the rank.
            found.append(call(importlib.import_module("cufinufft"), gpu_method=method))
    return found


def cases() -> Iterator[Case]:
    for job, kind in itertools.product(JOBS, (1, 2, 3)):
        if kind < 3 or job == Job(job.modes):
            yield Case(f"NUFFT type {kind}", str(job), functools.partial(calls, kind, job))
