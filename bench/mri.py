"""Times MRI's operators on a GPU, and prints a Markdown table.

The points are on spokes of twice the image's side, and eps is 1e-4 in complex64. Times are taken as
in side_by_side.py. cufinufft has its fastest method. The normal operator's peer is the Toeplitz
embedding, written with CuPy's FFTs.
"""

import functools
import importlib
import math
from collections.abc import Callable, Iterator
from typing import Any

from side_by_side import median_ms

from batten import nufft

cupy = importlib.import_module("cupy")
cufinufft = importlib.import_module("cufinufft")

EPS = 1e-4
SCANS = [((320, 320), 312, 32), ((192, 192, 192), 20_833, 8)]  # The image, spokes and coils.
Call = Callable[[], Any]


def noise(*shape: int) -> Any:
    return cupy.random.standard_normal((*shape, 2), "float32").view("complex64")[..., 0]


def make_spokes(shape: tuple[int, ...], count: int) -> Any:
    directions = cupy.random.standard_normal((len(shape), count, 1))
    directions /= cupy.linalg.norm(directions, axis=0)
    radii = cupy.linspace(-math.pi, math.pi, 2 * shape[0], endpoint=False)
    return (directions * radii).reshape(len(shape), -1).astype("float32")


def planned(module: Any, kind: int, points: Any, maps: Any, data: Any, **options: int) -> Call:
    plan = module.Plan(kind, maps.shape[1:], len(maps), EPS, dtype="complex64", **options)
    plan.setpts(*points)
    return functools.partial(plan.execute, data)


def cupy_toeplitz(points: Any, maps: Any, image: Any) -> Call:
    plan = nufft.Plan(1, [2 * n for n in image.shape], eps=EPS, dtype="complex64", modeord=1)
    plan.setpts(*points)
    response = cupy.fft.fftn(plan.execute(cupy.ones(points.shape[1], "complex64"))).real.copy()
    axes, corner = tuple(range(1, maps.ndim)), (..., *map(slice, image.shape))
    conjugates = maps.conj()

    def normal() -> Any:
        spectra = cupy.fft.fftn(maps * image, response.shape, axes)
        spectra *= response
        return (conjugates * cupy.fft.ifftn(spectra, axes=axes, norm="forward")[corner]).sum(0)

    return normal


def rows(points: Any, maps: Any) -> Iterator[tuple[str, Call, list[Call]]]:
    """Give each row's name, batten's call and any peers'."""
    image, samples = maps[0], noise(len(maps), points.shape[1])
    for kind, data, methods in [(1, samples, (1, 2, 3)), (2, maps, (1, 2))]:
        peers = [planned(cufinufft, kind, points, maps, data, gpu_method=m) for m in methods]
        yield f"Type {kind} of all coils", planned(nufft, kind, points, maps, data), peers
    weigh = functools.partial(nufft.density, points, image.shape)
    make = functools.partial(nufft.Sense, points, image.shape, maps=maps, weights=weigh(), eps=EPS)
    sense = make()
    yield "`forward`", functools.partial(sense.forward, image), []
    yield "`adjoint`", functools.partial(sense.adjoint, samples), []
    yield "`normal`", functools.partial(sense.normal, image), []
    normal = functools.partial(make(toeplitz=True).normal, image)
    yield "`normal` with `toeplitz`", normal, [cupy_toeplitz(points, maps, image)]
    yield "Constructing with `toeplitz`", functools.partial(make, toeplitz=True), []
    yield "`density`", weigh, []


def main() -> None:
    cupy.random.seed(0)
    time = functools.partial(median_ms, wait=cupy.cuda.runtime.deviceSynchronize)
    table: dict[str, list[str]] = {}
    header = "| Call |"
    for shape, spokes, coils in SCANS:
        header += f" {coils} coils of {shape[0]}^{len(shape)}: peer, ms | batten |"
        for name, call, peers in rows(make_spokes(shape, spokes), noise(coils, *shape)):
            ours, theirs = time(call), min(map(time, peers), default=None)
            cells = ["", f"{ours:.3g}"]
            if theirs is not None:
                cells = [f"{theirs:.3g}", f"{ours:.3g} ({theirs / ours:.1f}x)"]
            table.setdefault(name, []).extend(cells)
    print(header, "|---" * (1 + 2 * len(SCANS)) + "|", sep="\n")
    for name, cells in table.items():
        print(f"| {' | '.join([name, *cells])} |")


if __name__ == "__main__":
    main()
