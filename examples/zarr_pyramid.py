"""Writes an OME-Zarr pyramid of a 2-D or 3-D Zarr array, a block at a time and with no seams.

    python examples/zarr_pyramid.py SOURCE.zarr PYRAMID.zarr [--levels 4] [--device cuda]

Each level is the one before, anti-aliased and halved, as if the whole array were resized at once.
"""

import argparse

import zarr

from batten import transform


def write_pyramid(source, path, levels, **streaming):
    """Write up to that many levels, of which level 0 is a copy. The path must be new."""
    group = zarr.open_group(path, mode="w-")
    datasets, above = [], source
    for level in range(levels):
        shape = tuple(max(1, n >> level) for n in source.shape)
        names = "zyx"[-source.ndim :]
        array = group.create_array(
            str(level),
            shape=shape,
            dtype=source.dtype,
            chunks=source.chunks,
            dimension_names=list(names),
        )
        above = transform.resize(above, shape, preserve_range=True, output=array, **streaming)
        scale = [n / m for n, m in zip(source.shape, shape, strict=True)]
        placement = [
            {"type": "scale", "scale": scale},
            {"type": "translation", "translation": [(factor - 1) / 2 for factor in scale]},
        ]
        datasets.append({"path": str(level), "coordinateTransformations": placement})
        print(f"level {level}: {shape}")
        if max(shape) == 1:
            break
    axes = [{"name": name, "type": "space"} for name in names]
    group.attrs["ome"] = {"version": "0.5", "multiscales": [{"axes": axes, "datasets": datasets}]}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source")
    parser.add_argument("pyramid")
    parser.add_argument("--levels", type=int, default=4)
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument("--budget", type=int, default=1024, help="in MiB")
    options = parser.parse_args()
    try:
        source = zarr.open_array(options.source, mode="r")
        if source.ndim not in (2, 3) or options.levels < 1:
            parser.error("the source must have 2 or 3 axes, and the pyramid at least one level")
        write_pyramid(
            source,
            options.pyramid,
            options.levels,
            device=options.device,
            memory_budget=options.budget << 20,
        )
    except (OSError, ValueError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
