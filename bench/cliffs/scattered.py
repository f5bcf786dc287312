"""Scattered data and regular grids beside CuPy. A call builds the interpolator and evaluates it."""

import functools
import importlib
import itertools
from collections.abc import Iterator
from typing import Any

from scattered import CLASSES

from cliffs.case import Calls, Case, cupy, sides

# Points, queries and fields.
JOBS = [
    (1_009, 10_007, 1),
    (10_007, 1_000_003, 1),
    (100_003, 101, 1),
    (100_003, 1_000_003, 1),
    (100_003, 1_000_003, 3),
]
GRIDS = [(1_000_003,), (1021, 1031), (67, 71, 73), (19, 23, 29, 31)]


def both(name: str, arguments: tuple[Any, ...], queries: Any) -> Calls:
    def call(package: str) -> Any:
        return getattr(importlib.import_module(f"{package}.interpolate"), name)(*arguments)(queries)

    return [functools.partial(call, package) for package in ("batten", "cupyx.scipy")]


def scattered_calls(method: str, rank: int, points: int, queries: int, fields: int) -> Calls:
    values = cupy.random.random((points, fields) if fields > 1 else points)
    arguments = cupy.random.random((points, rank)), values
    return both(CLASSES[method], arguments, cupy.random.random((queries, rank)))


def grid_calls(method: str, shape: tuple[int, ...], queries: int) -> Calls:
    axes = [cupy.linspace(0, 1, side) ** 1.2 for side in shape]
    arguments = axes, cupy.random.random(shape), method
    return both("RegularGridInterpolator", arguments, cupy.random.random((queries, len(shape))))


def cases() -> Iterator[Case]:
    methods = [*((method, 2) for method in CLASSES), ("nearest", 3)]
    for (method, rank), job in itertools.product(methods, JOBS):
        detail = "{}, {}-D, {:,} points, {:,} queries, fields: {}".format(method, rank, *job)
        yield Case("`griddata`", detail, functools.partial(scattered_calls, method, rank, *job))
    for method, shape, queries in itertools.product(("nearest", "linear"), GRIDS, (101, 1_000_003)):
        prepare = functools.partial(grid_calls, method, shape, queries)
        yield Case("Regular grids", f"{method}, {sides(shape)}, {queries:,} queries", prepare)
