"""Register two volumes by gradient descent on a displacement field, and draw them before and after.

The moving volume is a phantom, and the fixed one is that phantom bent by a known field. It needs
PyTorch and Pillow, and runs on a GPU if there is one.
"""

import argparse
import sys
import time
from pathlib import Path

import torch
from PIL import Image, ImageDraw

import batten
from batten import ndimage

# Each is a centre, the half-lengths of the axes, and a brightness. The volume spans -1 to 1.
ELLIPSOIDS = [
    ((0.0, 0.0, 0.0), (0.8, 0.8, 0.7), 0.35),
    ((0.0, -0.1, -0.3), (0.45, 0.4, 0.16), 0.5),
    ((0.1, 0.0, 0.28), (0.4, 0.3, 0.14), -0.3),
    ((-0.1, 0.45, 0.0), (0.3, 0.15, 0.3), 0.6),
    ((0.0, -0.5, 0.2), (0.25, 0.12, 0.12), 0.4),
]
CONTROL_POINTS = 8  # Along each axis. A cubic spline through them gives the field.
SMOOTHNESS = 0.01  # The weight of the differences between neighbouring control points.
TILE = 256  # The side of each view in the picture.
FAST = {"mode": "nearest", "allow_float32": True}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64, help="voxels along each axis (default 64)")
    parser.add_argument("--steps", type=int, default=100, help="of the descent (default 100)")
    parser.add_argument(
        "--picture", type=Path, default=Path("registration.png"), help="default registration.png"
    )
    arguments = parser.parse_args()
    if arguments.size < CONTROL_POINTS or arguments.steps < 1:
        parser.error(f"--size must be at least {CONTROL_POINTS}, and --steps at least 1")
    return arguments


def make_volumes(size: int, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the moving volume and the fixed one."""
    line = torch.linspace(-1, 1, size, device=device)
    places = torch.stack(torch.meshgrid(line, line, line, indexing="ij"), -1)
    moving = torch.zeros(size, size, size, device=device)
    for centre, axes, brightness in ELLIPSOIDS:
        radius = ((places - line.new_tensor(centre)) / line.new_tensor(axes)).norm(dim=-1)
        moving += brightness * torch.sigmoid(12 * (1 - radius))
    bend = 0.05 * size * torch.sin(3 * places.roll(1, -1) + 1).movedim(-1, 0)
    return moving, ndimage.warp(moving, bend, **FAST)


def deform(moving: torch.Tensor, controls: torch.Tensor) -> torch.Tensor:
    """`controls` are displacements as shares of the volume's side."""
    size = moving.shape[0]
    field = ndimage.zoom(size * controls, size / CONTROL_POINTS, axes=(1, 2, 3), **FAST)
    return ndimage.warp(moving, field, order=1, **FAST)


def register(moving: torch.Tensor, fixed: torch.Tensor, steps: int) -> torch.Tensor:
    """Return the moving volume, deformed to match the fixed one."""
    controls = moving.new_zeros(3, *[CONTROL_POINTS] * 3, requires_grad=True)
    optimiser = torch.optim.Adam([controls], lr=0.005)
    for _ in range(steps):
        optimiser.zero_grad()
        roughness = sum(controls.diff(dim=axis).square().mean() for axis in (1, 2, 3))
        mismatch = (deform(moving, controls) - fixed).square().mean()
        (mismatch + SMOOTHNESS * roughness).backward()
        optimiser.step()
    return deform(moving, controls.detach())


def overlay(volume: torch.Tensor, fixed: torch.Tensor, axis: int) -> Image.Image:
    """The middle slices, in magenta and green. Where they agree, the picture is grey."""
    ours, theirs = (each.select(axis, each.shape[axis] // 2) for each in (volume, fixed))
    pixels = 255 * torch.stack([ours, theirs, ours], -1)
    tile = ndimage.zoom(pixels, TILE / len(pixels), torch.uint8, mode="nearest", axes=(0, 1))
    return Image.fromarray(tile.cpu().numpy())


def draw(rows: dict[str, torch.Tensor], fixed: torch.Tensor) -> Image.Image:
    picture = Image.new("RGB", (3 * TILE, len(rows) * TILE))
    for row, (title, volume) in enumerate(rows.items()):
        for axis in range(3):
            picture.paste(overlay(volume, fixed, axis), (axis * TILE, row * TILE))
        ImageDraw.Draw(picture).text((8, row * TILE + 6), title, font_size=16)
    return picture


def main() -> None:
    arguments = parse_arguments()
    device = "cuda" if batten.cuda_available() and torch.cuda.is_available() else "cpu"
    moving, fixed = make_volumes(arguments.size, device)
    start = time.perf_counter()
    rows = {"before": moving, "after": register(moving, fixed, arguments.steps)}
    before, after = (float((volume - fixed).square().mean().sqrt()) for volume in rows.values())
    print(f"{arguments.steps} steps on the {device} took {time.perf_counter() - start:.1f} s")
    print(f"the root mean square difference fell from {before:.4f} to {after:.4f}")
    try:
        draw(rows, fixed).save(arguments.picture)
    except (OSError, ValueError) as error:
        sys.exit(f"register_volumes.py: {error}")
    print(f"the picture is in {arguments.picture}")


if __name__ == "__main__":
    main()
