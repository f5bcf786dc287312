"""Draws docs/leads.png from the tables in docs/performance.md. It needs Matplotlib."""

import importlib
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"

# A label, the start of a table's row, and the cells of the peer's time and of batten's.
BARS = [
    ("Cubic prefilter, 4096\u00b2 float64 (CuPy)", "| 4096^2 | 3 |", 3, 4),
    ("Cubic prefilter, 256\u00b3 float64 (CuPy)", "| 256^3 | 3 |", 3, 4),
    ("Cubic zoom, 4-D uint8 scan (CuPy)", "| `zoom` the scan | 208", 3, 4),
    ("Linear zoom, uint8 volume (CuPy)", "| `zoom` one volume | 208x208x224 uint8 | 1", 3, 4),
    ("Cubic rotate, 4096\u00b2 (CuPy)", "| `rotate` 30 degrees | 4096x4096 float32 | 3", 3, 4),
    ("Cubic warp, 256\u00b3 (CuPy)", "| `map_coordinates` smooth | 256x256x256 float32 | 3", 3, 4),
    ("Linear warp, 256\u00b3 (CuPy)", "| `map_coordinates` smooth | 256x256x256 float32 | 1", 3, 4),
    ("Linear griddata, 1M points (CuPy)", "| `griddata` linear | 1,000,000", 3, 4),
    ("Cubic griddata, 1M points (CuPy)", "| `griddata` cubic | 1,000,000", 3, 4),
    ("Bicubic resize, 64 x 1080p (CV-CUDA)", "| 64 | 1080x1920 | 224x224 | pillow bicubic", 5, 6),
    ("NUFFT type 1, 256\u00b3 (cuFINUFFT)", "| 256^3 | complex64 | 1e-05 | uniform", 4, 5),
    ("NUFFT type 2, 256\u00b3 (cuFINUFFT)", "| 256^3 | complex64 | 1e-05 | uniform", 6, 7),
]


def lead(lines, start, peer, own):
    cells = next(line for line in lines if line.startswith(start)).strip("|").split("|")
    theirs, ours = (float(re.search(r"[\d.]+", cells[i])[0]) for i in (peer, own))
    return theirs / ours


def main():
    lines = (DOCS / "performance.md").read_text(encoding="utf-8").splitlines()
    leads = [lead(lines, *where) for _, *where in BARS]
    figure, axes = importlib.import_module("matplotlib.pyplot").subplots(figsize=(8, 4.2))
    bars = axes.barh([bar[0] for bar in BARS], [x - 1 for x in leads], left=1, color="#2b6c8f")
    axes.bar_label(bars, [f"{x:.1f}x" for x in leads], padding=3)
    axes.set(xscale="log", xlim=(1, 100), xlabel="Times as fast, on an H100 with default options")
    axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "leads.png", dpi=100, bbox_inches="tight")


if __name__ == "__main__":
    main()
