"""The Python examples, run as a user runs them."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage

pytest.importorskip("dask.array")
zarr = pytest.importorskip("zarr")

ZOOM_ZARR = Path(__file__).resolve().parents[2] / "examples" / "zoom_zarr.py"
VOLUME = np.random.default_rng(0).random((12, 21, 18))


def zoom_zarr(*arguments):
    """Keeps the working directory, since PYTHONPATH may be relative to it."""
    command = [sys.executable, ZOOM_ZARR, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def assert_refused(result, message):
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.zarr"
    array = zarr.open_array(path, mode="w", shape=VOLUME.shape, chunks=(5, 8, 8), dtype="f8")
    array[...] = VOLUME
    return path


@pytest.mark.parametrize(
    ("words", "zoom", "order"), [([1.5], 1.5, 3), ([2, 0.5, 1.3, "--order", 1], (2, 0.5, 1.3), 1)]
)
def test_zoom_zarr_agrees_with_scipy(source, tmp_path, words, zoom, order):
    result = zoom_zarr(source, tmp_path / "out.zarr", *words)
    assert result.returncode == 0, result.stderr
    got = zarr.open_array(tmp_path / "out.zarr", mode="r")[...]
    # Inside the array "mirror" equals the default mode, and it too keeps the last plane.
    want = scipy.ndimage.zoom(VOLUME, zoom, order=order, mode="mirror")
    np.testing.assert_allclose(got, want, rtol=0, atol=1e-11)


def test_zoom_zarr_refuses_a_missing_input(tmp_path):
    assert_refused(zoom_zarr(tmp_path / "in.zarr", tmp_path / "out.zarr", 2), "does not exist")
    assert not any(tmp_path.iterdir())


def test_zoom_zarr_leaves_an_existing_output_alone(source):
    assert_refused(zoom_zarr(source, source, 2), "already exists")
    np.testing.assert_array_equal(zarr.open_array(source, mode="r")[...], VOLUME)


def test_zoom_zarr_refuses_the_wrong_number_of_factors(source, tmp_path):
    assert_refused(zoom_zarr(source, tmp_path / "out.zarr", 2, 2), "zoom_zarr.py: zoom")
    assert not (tmp_path / "out.zarr").exists()
