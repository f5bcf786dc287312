"""Times linear warps on the CPU beside OpenCV and SimpleITK, and prints a Markdown table.

Each library uses every core. Calls of the two take turns, so that a busy machine slows both alike,
and a time is the least of all turns.
"""

import functools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np
import SimpleITK
from side_by_side import TURN, noise

from batten import ndimage

TURNS = 40


class Row(NamedTuple):
    call: str
    input: Any
    peer: str
    theirs: Callable[[], Any]
    ours: Callable[[], Any]


def rotation(image: Any) -> Row:
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), 30, 1)
    options = {"reshape": False, "order": 1, "allow_float32": image.dtype == "float32"}
    theirs = functools.partial(cv2.warpAffine, image, matrix, (width, height))
    ours = functools.partial(ndimage.rotate, image, 30, **options)
    return Row("`rotate` 30 degrees", image, "OpenCV", theirs, ours)


def remapping(image: Any) -> Row:
    rows, columns = np.indices(image.shape, "float32")
    positions = np.stack([rows + 6 * np.sin(columns / 20), columns + 6 * np.sin(rows / 20)])
    theirs = functools.partial(cv2.remap, image, positions[1], positions[0], cv2.INTER_LINEAR)
    ours = functools.partial(ndimage.map_coordinates, image, positions, order=1, allow_float32=True)
    return Row("`map_coordinates` smooth", image, "OpenCV", theirs, ours)


def oblique_turn(volume: Any) -> Row:
    centre = np.array(volume.shape) / 2
    offset = centre - np.dot(TURN, centre)
    # ITK lists the axes from the fastest to the slowest.
    transform = SimpleITK.AffineTransform(np.flip(TURN).ravel(), offset[::-1])
    theirs = functools.partial(SimpleITK.Resample, SimpleITK.GetImageFromArray(volume), transform)
    ours = functools.partial(ndimage.affine_transform, volume, TURN, offset, order=1)
    return Row("`affine_transform` oblique turn", volume, "SimpleITK", theirs, ours)


def all_rows() -> Iterator[Row]:
    grey = noise(np, (2048, 2048), "float32")
    yield rotation(grey)
    yield rotation(noise(np, (1080, 1920, 3), "uint8"))
    yield remapping(grey)
    yield oblique_turn(noise(np, (160, 160, 160), "int16"))


def time_ms(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    print("| Call | Input | Peer | Its time, ms | batten, ms |")
    print("|---|---|---|---|---|")
    for row in all_rows():
        turns = [(time_ms(row.theirs), time_ms(row.ours)) for _ in range(TURNS)]
        theirs, ours = np.min(turns, axis=0)
        array = f"{'x'.join(map(str, row.input.shape))} {row.input.dtype}"
        times = f"{theirs:.3g} | {ours:.3g} ({theirs / ours:.2f}x)"
        print(f"| {row.call} | {array} | {row.peer} | {times} |")


if __name__ == "__main__":
    main()
