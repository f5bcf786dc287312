"""A drop-in for torch.nn.functional.grid_sample. Importing this module imports PyTorch.

The rest of batten takes tensors as they are, with or without gradients.
"""

from typing import Any

import torch

from batten import _core, _torch_ops, ndimage
from batten._tracing import ndimage_function

__all__ = ["grid_sample"]

del _torch_ops  # Importing it has registered the operators that an exported program calls.

_ORDERS = {"nearest": 0, "bilinear": 1, "bicubic": 3}
_PADDINGS = ("zeros", "border", "reflection")
_KEYS = -0.75


def grid_sample(
    input: Any,
    grid: Any,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
    *,
    order: int | None = None,
) -> Any:
    """Return `input` at the positions in `grid`, with PyTorch's conventions and numbers.

    `input` is (N, C, H, W) or (N, C, D, H, W). The last axis of `grid` holds (x, y) or (x, y, z),
    from -1 to 1. Both gradients are the same on every run. Unlike PyTorch's, "bicubic" works in 3-D
    too. `order`, from 0 to 5, takes the interpolating B-spline of that degree in place of `mode`.

    >>> line = torch.tensor([[[[0.0, 2.0, 6.0]]]])
    >>> grid_sample(line, torch.tensor([[[[0.5, 0.0]]]]), align_corners=True)
    tensor([[[[4.]]]])
    """
    _check(input, grid, mode, padding_mode)
    input, grid = _autocast(input, grid)
    aligns = bool(align_corners)
    options: dict[str, Any] = {
        "order": _ORDERS[mode] if order is None else order,
        "mode": _mode_of(padding_mode, aligns),
        "allow_float32": True,
        "axes": tuple(range(2, input.ndim)),
        "keys": _KEYS if order is None and mode == "bicubic" else None,
        "batched": True,
    }
    if options["order"] == 0:
        indices = _nearest_indices(grid, input.shape[2:], padding_mode, aligns)
        return ndimage.map_coordinates(input, indices, **options)
    return ndimage_function("grid_sample")(
        input,
        grid=grid.movedim(-1, 1),
        align_corners=aligns,
        output=None,
        task=None,
        cval=0.0,
        prefilter=True,
        **options,
    )


def _check(input: Any, grid: Any, mode: str, padding_mode: str) -> None:
    if mode not in _ORDERS:
        raise _core.InvalidArgument(f"mode is {mode!r}, but must be nearest, bilinear or bicubic")
    if padding_mode not in _PADDINGS:
        raise _core.InvalidArgument(
            f"padding_mode is {padding_mode!r}, but must be zeros, border or reflection"
        )
    for name, tensor in (("input", input), ("grid", grid)):
        if not isinstance(tensor, torch.Tensor) or not tensor.is_floating_point():
            raise _core.InvalidType(f"{name} must be a tensor of real floating-point numbers")
    rank = input.ndim - 2
    if rank not in (2, 3) or 0 in input.shape[2:]:
        raise _core.InvalidArgument(
            f"input has shape {tuple(input.shape)}, but must be (N, C, H, W) or (N, C, D, H, W), "
            "with samples along each of the last axes"
        )
    if grid.ndim != input.ndim or grid.shape[0] != input.shape[0] or grid.shape[-1] != rank:
        raise _core.InvalidArgument(
            f"grid has shape {tuple(grid.shape)}, but must have the input's {input.shape[0]} "
            f"items, then {rank} axes, and then {rank} coordinates"
        )


def _autocast(input: Any, grid: Any) -> tuple[Any, Any]:
    """PyTorch's own runs in float32 on a CPU, and in the wider of the two types on a GPU."""
    if not torch.is_autocast_enabled(input.device.type) or input.dtype == torch.float64:
        return input, grid
    is_narrow = input.is_cuda and input.dtype == grid.dtype
    return (input, grid) if is_narrow else (input.float(), grid)


def _mode_of(padding_mode: str, aligns: bool) -> str:
    if padding_mode == "reflection":
        return "mirror" if aligns else "reflect"
    return "nearest" if padding_mode == "border" else "grid-constant"


def _nearest_indices(grid: Any, lengths: Any, padding_mode: str, aligns: bool) -> Any:
    """A half goes to the even side, so each step rounds as PyTorch's does."""
    units = grid.to(torch.promote_types(grid.dtype, torch.float32)).unbind(-1)
    indices = []
    for unit, length in zip(reversed(units), lengths, strict=True):
        x = (unit + 1) * ((length - 1) / 2) if aligns else (unit + 1) * (length / 2) - 0.5
        if (
            padding_mode == "reflection" and not aligns
        ):  # This one turns even indices into odd ones.
            rest = (x + 0.5).abs() % (2 * length)
            x = torch.minimum(rest, 2 * length - rest) - 0.5
        indices.append(x.round())
    return torch.stack(indices, 1)
