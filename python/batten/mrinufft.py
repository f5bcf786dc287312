"""A back end for mri-nufft. Importing this module registers it, with the name "batten".

The operator runs where its data lives, on NumPy, CuPy or PyTorch arrays, and returns the data's
kind of array.
"""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mrinufft._utils import proper_trajectory
from mrinufft.operators.base import FourierOperatorBase

from batten import _core, nufft
from batten._arguments import real_array
from batten._call import Call
from batten._libraries import to_numpy
from batten._nufft_arguments import complex_type, warn_of_unknown
from batten._operand import DType

__all__ = ["MRIBatten"]


class MRIBatten(FourierOperatorBase):  # type: ignore[misc]
    """Takes the arguments of mri-nufft's finufft back end.

    `n_trans` and finufft's tuning options have no effect, since batten sizes its own batches.
    """

    backend = "batten"
    available = True
    autograd_available = True

    def __init__(
        self,
        samples: Any,
        shape: Sequence[int],
        density: Any = False,
        n_coils: int = 1,
        n_batchs: int = 1,
        n_trans: int = 1,
        smaps: Any = None,
        squeeze_dims: bool = True,
        eps: float = 1e-6,
        **options: Any,
    ) -> None:
        for name in ("isign", "modeord", "spreadinterponly"):
            if options.pop(name, None):
                raise _core.InvalidArgument(f"{name} is set, but this back end does not take it")
        warn_of_unknown(options)
        super().__init__()
        self.shape, self.n_coils, self.n_batchs = shape, n_coils, n_batchs
        self.n_trans, self.squeeze_dims = n_trans, squeeze_dims
        self._eps = eps
        self._built: tuple[int, Any, nufft.Sense] | None = None
        self._is_conjugated = False
        self.update_samples(samples)
        self.dtype = self.samples.dtype
        is_array = hasattr(density, "shape")
        self.compute_density(np.ascontiguousarray(to_numpy(density)) if is_array else density)
        if hasattr(smaps, "shape"):
            self.smaps = smaps
        else:
            self.compute_smaps(smaps)

    @property
    def smaps(self) -> Any:
        """The coils' maps, as an array of any library, or None."""
        return self._smaps

    @smaps.setter
    def smaps(self, maps: Any) -> None:
        if maps is not None:
            is_shaped = tuple(maps.shape[-self.ndim :]) == self.shape
            if not is_shaped and math.prod(maps.shape) != self.n_coils * math.prod(self.shape):
                raise _core.InvalidArgument(
                    f"smaps has shape {tuple(maps.shape)}, but must have a map of the shape "
                    f"{self.shape} for each coil"
                )
            maps = maps.reshape(-1, *self.shape)
            self.n_coils = maps.shape[0]
        self._smaps = maps
        self._built = None

    @property
    def density(self) -> Any:
        """The samples' weights in `adj_op`, as an array of any library, or None."""
        return self._density

    @density.setter
    def density(self, weights: Any) -> None:
        FourierOperatorBase.density.fset(self, weights)
        self._built = None

    def update_samples(self, new_samples: Any, *, unsafe: bool = False) -> None:
        """Take other points. Without `unsafe`, mri-nufft first brings them to radians."""
        samples = to_numpy(new_samples)
        self._samples = samples if unsafe else proper_trajectory(samples, normalize="pi")
        self._built = None
        if self._density_method is not None:
            self.compute_density(self._density_method)

    def op(self, data: Any, ksp: Any = None) -> Any:
        """Return the samples of an image, which are written into `ksp` if that is given."""
        self.check_shape(image=data, ksp=ksp)
        if self._is_conjugated:
            return self._finish(self._run("forward", data.conj()).conj(), ksp, self.ksp_full_shape)
        return self._finish(self._run("forward", data), ksp, self.ksp_full_shape)

    def adj_op(self, coeffs: Any, img: Any = None) -> Any:
        """Return the image of the weighted samples, written into `img` if that is given."""
        self.check_shape(image=img, ksp=coeffs)
        return self._finish(self._run("adjoint", coeffs), img, self.img_full_shape)

    def data_consistency(self, image_data: Any, obs_data: Any) -> Any:
        """Return ``adj_op(op(image_data) - obs_data)``."""
        samples = self.op(image_data)
        samples -= obs_data.reshape(samples.shape)
        return self.adj_op(samples)

    @contextlib.contextmanager
    def grad_traj_plan(self) -> Iterator[None]:
        """Conjugate the matrix of `op`, as mri-nufft's gradient in the trajectory needs."""
        self._is_conjugated = True
        try:
            yield
        finally:
            self._is_conjugated = False

    @classmethod
    def pipe(
        cls,
        kspace_loc: Any,
        volume_shape: Sequence[int],
        max_iter: int = 10,
        osf: float = 2,
        normalize: bool = True,
    ) -> Any:
        """Return `nufft.density` of points in mri-nufft's form."""
        points = proper_trajectory(kspace_loc, normalize="pi").T
        return nufft.density(
            points, volume_shape, rounds=max_iter, upsampfac=osf, normalize=normalize
        )

    def _run(self, method: str, data: Any) -> Any:
        if getattr(data, "requires_grad", False):
            data = data.detach()  # mri-nufft has gradients of its own, in make_autograd.
        call = Call(data, "data")
        sense = self._sense_for(call)
        if call.input.dtype.kind != "c":
            data = data + 0j
        vector = sense.samples_shape if method == "adjoint" else sense.shape
        return getattr(sense, method)(data.reshape(-1, *vector))

    def _finish(self, result: Any, out: Any, shape: Sequence[int]) -> Any:
        result /= float(self.norm_factor)
        if out is not None:
            complex_type(Call(out, "the output").input.dtype, "the output")
            out[...] = result.reshape(out.shape)
            result = out
        result = result.reshape(shape)
        kept = [n for axis, n in enumerate(shape) if axis > 1 or n > 1 or not self.squeeze_dims]
        return result.reshape(kept)

    def _sense_for(self, call: Call) -> nufft.Sense:
        """Return the operator on a call's device, which is built again after any change."""
        if self._built is not None:
            device, density, sense = self._built
            if device == call.device and density is self.density:
                return sense
        self._built = None
        maps = None if self.smaps is None else _moved(call, self.smaps, self.cpx_dtype)
        weights = self.density
        if weights is not None:  # mri-nufft 1.5 gives real weights a complex type.
            weights = _moved(call, real_array("density", weights), self.dtype)
        points = _moved(call, self.samples.T, self.dtype)
        sense = nufft.Sense(
            points,
            self.shape,
            maps=maps,
            weights=weights,
            eps=self._eps,
            n_trans=self.n_batchs * self.n_coils,
        )
        self._built = call.device, self.density, sense
        return sense


def _moved(call: Call, array: Any, dtype: DType) -> Any:
    """Return an array on a call's device."""
    source = Call(array)
    if source.device == call.device and source.input.dtype == dtype:
        return array
    on_host = Call(to_numpy(array).astype(dtype, copy=False)).input
    return call.produce(on_host.shape, dtype, _core.copy, on_host)
