"""Zoom a Zarr array chunk by chunk, so that it need not fit in memory.

The result has the input's data type and chunk size. It needs Dask and Zarr.
"""

import argparse
import sys
from pathlib import Path

import dask.array
import zarr

import batten.dask


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("input", type=Path, metavar="IN.zarr", help="an array, not a group")
    parser.add_argument("output", type=Path, metavar="OUT.zarr", help="must not exist yet")
    parser.add_argument(
        "factors", type=float, nargs="+", metavar="FACTOR", help="one, or one an axis"
    )
    parser.add_argument(
        "--order", type=int, default=3, metavar="N", help="the spline's degree, 0 to 5 (default 3)"
    )
    return parser.parse_args()


def open_input(path: Path) -> dask.array.Array:
    if not path.exists():
        raise FileNotFoundError(f"{path} does not exist")
    try:
        return dask.array.from_zarr(zarr.open_array(path, mode="r"))
    except (OSError, ValueError) as error:
        raise ValueError(f"{path} is not a Zarr array: {error}") from error


def zoom_zarr(source: Path, target: Path, factors: list[float], order: int) -> None:
    array = open_input(source)
    if target.exists():
        raise FileExistsError(f"{target} already exists")
    zoom = factors[0] if len(factors) == 1 else factors
    # This only plans the work. Without keep_edge, rounding can fill the last plane with zeros, as
    # it does in SciPy.
    zoomed = batten.dask.zoom(array, zoom, order=order, keep_edge=True)
    zoomed.to_zarr(str(target))
    print(f"{array.shape} to {zoomed.shape}, {zoomed.dtype}, in {target}")


def main() -> None:
    arguments = parse_arguments()
    try:
        zoom_zarr(arguments.input, arguments.output, arguments.factors, arguments.order)
    except (OSError, ValueError) as error:  # batten.InvalidArgument is a ValueError.
        sys.exit(f"zoom_zarr.py: {error}")


if __name__ == "__main__":
    main()
