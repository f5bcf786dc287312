"""examples/preprocess_ct.py beside nnU-Net's steps, and examples/zarr_pyramid.py."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
skimage = pytest.importorskip("skimage.transform")


def like_nnunet(resize, array, shape, coarse):
    """Each channel at once, or a slice at a time and then the nearest slices."""
    if coarse is None:
        return np.array([resize(channel, shape) for channel in array])
    slices = np.array([[resize(one, shape[1:]) for one in channel] for channel in array])
    return slices[:, ((np.arange(shape[0]) + 0.5) * (array.shape[1] / shape[0])).astype(int)]


@pytest.mark.parametrize("coarse", [None, 1])
def test_the_ct_steps_are_nnunets(coarse):
    utils = pytest.importorskip("batchgenerators.augmentations.utils")
    steps = runpy.run_path(str(EXAMPLES / "preprocess_ct.py"))
    (image, labels), shape = steps["phantom"]((9, 30, 28)), (13, 21, 42)
    logits = np.random.default_rng(0).normal(size=(5, *labels.shape[1:]))

    def spline(order):
        return lambda x, to: skimage.resize(x.astype(float), to, order, "edge", anti_aliasing=False)

    np.testing.assert_allclose(
        steps["resample_image"](image, shape, coarse),
        like_nnunet(spline(3), image, shape, coarse),
        atol=1e-4,
    )
    np.testing.assert_array_equal(
        steps["resample_labels"](labels, shape, coarse),
        like_nnunet(lambda x, to: utils.resize_segmentation(x, to, 1), labels, shape, coarse),
    )
    np.testing.assert_array_equal(
        steps["labels_from_logits"](logits, shape, coarse),
        like_nnunet(spline(1), logits, shape, coarse).argmax(0),
    )


def test_the_ct_example_runs():
    command = [sys.executable, EXAMPLES / "preprocess_ct.py", "--shape", "12", "40", "40"]
    assert (
        "axis 0 apart" in subprocess.run(command, check=True, capture_output=True, text=True).stdout
    )


def test_a_pyramid_is_the_whole_arrays_and_overwrites_nothing(tmp_path):
    zarr = pytest.importorskip("zarr")
    level = np.random.default_rng(0).integers(0, 60000, (301, 420), np.uint16)
    zarr.create_array(tmp_path / "source", data=level, chunks=(64, 64))
    command = [
        sys.executable,
        EXAMPLES / "zarr_pyramid.py",
        tmp_path / "source",
        tmp_path / "pyramid",
        "--budget",
        "1",
    ]
    subprocess.run(command, check=True)
    again = subprocess.run(command, check=False, capture_output=True, text=True)
    assert again.returncode == 1 and "Traceback" not in again.stderr
    pyramid = zarr.open_group(tmp_path / "pyramid", mode="r")
    for number, dataset in enumerate(pyramid.attrs["ome"]["multiscales"][0]["datasets"]):
        want = skimage.resize(level, (301 >> number, 420 >> number), preserve_range=True)
        level = pyramid[dataset["path"]][...]
        np.testing.assert_allclose(level, want, rtol=0, atol=0.5 + 1e-6)
    assert number == 3
