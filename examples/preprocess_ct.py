"""Resamples a CT volume and its labels as nnU-Net does, and takes logits back to the original grid.

    python examples/preprocess_ct.py [--spacing Z Y X] [--target Z Y X] [--device cuda]

The scan is a phantom. Arrays are (channels, z, y, x), and stay on the device from start to end.
"""

import argparse
import time

import numpy as np

from batten import ndimage, transform

CENTRED = {"mode": "nearest", "grid_mode": True}


def coarse_axis(*spacings):
    """Return the axis that nnU-Net resamples apart from the others, or None."""
    for spacing in spacings:
        if max(spacing) > 3 * min(spacing):
            is_alone = list(spacing).count(max(spacing)) == 1
            return 1 + int(np.argmax(spacing)) if is_alone else None
    return None


def in_two_steps(resample, array, shape, coarse):
    """Resample all three axes at once, or else each slice, and then take the nearest slices."""
    axes = [axis for axis in (1, 2, 3) if axis != coarse]
    array = resample(array, [shape[axis - 1] for axis in axes], axes)
    if coarse is None:
        return array
    return ndimage.zoom_to(array, [shape[coarse - 1]], order=0, axes=coarse, **CENTRED)


def resample_image(image, shape, coarse, order=3):
    """Each channel, or each of its slices, is clipped to its own range."""

    def resample(array, extents, axes):
        return transform.resize(array, extents, order, "edge", anti_aliasing=False, axes=axes)

    return in_two_steps(resample, image, shape, coarse)


def resample_labels(labels, shape, coarse):
    def resample(array, extents, axes):
        return ndimage.zoom_to(array, extents, order=1, labels="nearest", axes=axes, **CENTRED)

    return in_two_steps(resample, labels, shape, coarse)


def labels_from_logits(logits, shape, coarse):
    if coarse is None:
        return transform.resize_argmax(logits, shape)
    # An axis that keeps its length is not blended, and taking slices commutes with the argmax.
    kept = [logits.shape[axis] if axis == coarse else shape[axis - 1] for axis in (1, 2, 3)]
    return ndimage.zoom_to(transform.resize_argmax(logits, kept), shape, order=0, **CENTRED)


def phantom(shape):
    """Return a body with two organs, in Hounsfield units, and its labels."""
    z, y, x = np.ogrid[tuple(slice(-1, 1, n * 1j) for n in shape)]
    labels = np.zeros(shape, np.uint8)
    for label, (centre, radius) in enumerate([(0, 0.9), (-0.35, 0.3), (0.4, 0.2)], 1):
        labels[z**2 + y**2 + (x - centre) ** 2 < radius**2] = label
    noise = np.random.default_rng(0).normal(0, 15, shape)
    return (np.array([-1000, 40, 120, 700])[labels] + noise).astype(np.float32)[None], labels[None]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--shape", type=int, nargs=3, default=(48, 256, 256))
    parser.add_argument("--spacing", type=float, nargs=3, default=(5.0, 0.8, 0.8))
    parser.add_argument("--target", type=float, nargs=3, default=(2.5, 1.0, 1.0))
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu", help="cuda needs CuPy")
    options = parser.parse_args()
    xp = __import__("cupy") if options.device == "cuda" else np
    image, labels = map(xp.asarray, phantom(options.shape))
    each = zip(options.shape, options.spacing, options.target, strict=True)
    shape = [round(n * old / new) for n, old, new in each]
    coarse = coarse_axis(options.spacing, options.target)

    start = time.perf_counter()
    network_input = resample_image(image, shape, coarse)
    network_labels = resample_labels(labels, shape, coarse)
    # These are what a perfect network would give.
    logits = (network_labels == xp.arange(4).reshape(4, 1, 1, 1)).astype(xp.float32)
    agreement = float((labels_from_logits(logits, options.shape, coarse) == labels[0]).mean())
    seconds = time.perf_counter() - start

    print(f"{image.shape[1:]} to {network_input.shape[1:]} and back in {seconds:.2f} s")
    print("all axes at once" if coarse is None else f"axis {coarse - 1} apart from the others")
    print(f"{agreement:.2%} of the labels come back as they were")


if __name__ == "__main__":
    main()
