"""The array libraries and devices that the tests run on."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

import batten


class Place(NamedTuple):
    put: Callable
    get: Callable
    kind: type
    on_gpu: bool


def gpu_library(name):
    if not batten.cuda_available():
        pytest.skip("there is no CUDA device, or no CUDA in this build")
    return pytest.importorskip(name)


def _numpy():
    return Place(np.array, np.asarray, np.ndarray, False)


def _cupy():
    cupy = gpu_library("cupy")
    return Place(cupy.asarray, cupy.asnumpy, cupy.ndarray, True)


def _torch(device):
    torch = gpu_library("torch") if device == "cuda" else pytest.importorskip("torch")
    return Place(
        lambda array: torch.from_numpy(np.array(array)).to(device),
        lambda tensor: tensor.cpu().numpy(),
        torch.Tensor,
        device == "cuda",
    )


PLACES = {
    "numpy": _numpy,
    "cupy": _cupy,
    "torch-cpu": functools.partial(_torch, "cpu"),
    "torch-cuda": functools.partial(_torch, "cuda"),
}
