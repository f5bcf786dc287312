"""Where torch.compile stops reading batten's bytecode. Its later stages run the call on fake
tensors, and so meet the operators of _torch_ops.
"""

from typing import Any

import numpy as np
import torch

from batten._physical import Placement
from batten._sampling_operator import STREAMING, Sampling, fields_of
from batten._tracing import call_entry, framework_for

# The arguments that may be arrays in a graph. Any other is needed while the graph is built.
_ARRAYS = ("input", "values", "data", "points", "targets", "xi", *Sampling.movable)
_PLAIN = (bool, int, float, complex, str, torch.dtype)
_NUMPY_TYPES = (
    (np.float16, "float16"),
    (np.float32, "float32"),
    (np.float64, "float64"),
    (np.complex64, "complex64"),
    (np.complex128, "complex128"),
    (np.uint8, "uint8"),
    (np.int16, "int16"),
    (np.int32, "int32"),
)


def enter(entry: str, arguments: dict[str, Any]) -> Any:
    plain = _as_plain(arguments)
    if _gives_tensor(arguments) and _fits_graph(plain, may_be_array=False):
        return _in_graph(entry, plain)
    return _between_graphs(entry, arguments)


def _gives_tensor(arguments: dict[str, Any]) -> bool:
    """Every call of ndimage comes here, even one of NumPy arrays alone."""
    if "input" not in arguments:
        return True
    return framework_for(arguments["input"], *arguments["arguments"].values()) is not None


def _as_plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_plain(item) for key, item in value.items()}
    if isinstance(value, Placement):
        return fields_of(value)
    for kind, name in _NUMPY_TYPES:
        if value is kind:
            return name
    return value


def _fits_graph(value: Any, *, may_be_array: bool) -> bool:
    if isinstance(value, dict):
        if any(value.get(key) not in (None, False) for key in STREAMING):
            return False
        return all(_fits_graph(item, may_be_array=key in _ARRAYS) for key, item in value.items())
    if isinstance(value, (list, tuple)):
        return all(_fits_graph(item, may_be_array=may_be_array) for item in value)
    if isinstance(value, (torch.Tensor, np.ndarray)):
        return may_be_array
    return value is None or isinstance(value, _PLAIN)


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _in_graph(entry: str, arguments: dict[str, Any]) -> Any:
    return call_entry(entry, _specialised(arguments))


def _specialised(value: Any) -> Any:
    """Turn symbols into numbers, and the graph's own containers into plain ones."""
    if isinstance(value, dict):
        return {key: _specialised(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_specialised, value))
    if isinstance(value, torch.SymInt):
        return int(value)
    return float(value) if isinstance(value, torch.SymFloat) else value


_between_graphs = torch.compiler.disable(call_entry)
