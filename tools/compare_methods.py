"""Draws docs/methods.png: each method for scattered data, on one survey. It needs Matplotlib."""

import importlib
from pathlib import Path

import numpy as np

from batten import interpolate

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "methods.png"


def seabed(x, y):
    return np.sin(5 * x) * np.cos(4 * y) + 1.5 * np.exp(-30 * ((x - 0.6) ** 2 + (y - 0.4) ** 2))


def survey():
    """Return the points and the noisy values of some crossing tracks, and of scattered stations."""
    random = np.random.default_rng(1)
    along = np.linspace(0, 1, 90)[:, None]
    ends = random.uniform(0.02, 0.98, (8, 2, 2))
    tracks = [a + along * (b - a) + random.normal(0, 0.001, (90, 2)) for a, b in ends]
    points = np.concatenate([*tracks, random.random((60, 2)), [[0, 0], [0, 1], [1, 0], [1, 1]]])
    return points, seabed(*points.T) + random.normal(0, 0.05, len(points))


def main():
    pyplot = importlib.import_module("matplotlib.pyplot")
    points, values = survey()
    axis = np.linspace(0, 1, 300)
    nodes, truth = interpolate.Raster((axis, axis)), seabed(axis[:, None], axis)
    maps = {"The true surface, and the samples": truth}
    for method in ("nearest", "linear", "cubic", "natural"):
        maps[method] = interpolate.griddata(points, values, nodes, method)
    for title, options in {
        "RBF": {},
        "RBF, 30 neighbours": {"neighbors": 30},
        "RBF, smoothing 0.003": {"smoothing": 0.003},
    }.items():
        maps[title] = interpolate.RBFInterpolator(points, values, **options)(nodes)

    figure, panels = pyplot.subplots(2, 4, figsize=(11, 6.1), layout="constrained")
    for panel, (title, heights) in zip(panels.flat, maps.items(), strict=True):
        panel.contourf(axis, axis, heights.T, np.linspace(-1.2, 1.8, 16), extend="both")
        error = np.sqrt(np.mean((heights - truth) ** 2))
        panel.set_title(title + ("\n" if heights is truth else f"\nRMS error {error:.2f}"), size=10)
        panel.set(aspect=1, xticks=[], yticks=[])
    panels[0, 0].plot(*points.T, "k.", markersize=1.5)
    figure.savefig(PICTURE, dpi=90)


if __name__ == "__main__":
    main()
