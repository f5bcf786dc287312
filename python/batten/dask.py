"""The calls that can go a block at a time, on Dask arrays of NumPy or CuPy chunks.

They are lazy, take the parameters of batten.ndimage or batten.transform, and keep their promises:
each chunk of the result is computed from a block of the input with a long enough halo, at the
positions of the whole array. `output` is a data type. `chunks` is the result's chunking, in any
form that Dask takes, and by default has the input's chunk size, or less after a strong reduction
by any function but zoom and affine_transform.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from batten import _clipping, _core, ndimage, transform
from batten._arguments import AxesLike, Cval
from batten._call import is_array
from batten._regions import PlannedCall, Resampling, join, slices_of

try:
    import dask.array
    from dask.array.core import normalize_chunks
    from dask.base import tokenize
    from dask.core import flatten
    from dask.highlevelgraph import HighLevelGraph
except ImportError as error:
    raise ImportError("batten.dask needs Dask: pip install 'batten[dask]'") from error

__all__ = [
    "affine_transform",
    "downscale_local_mean",
    "gaussian_filter",
    "resample",
    "rescale",
    "resize",
    "resize_argmax",
    "resize_local_mean",
    "shift",
    "spline_filter",
    "zoom",
    "zoom_to",
]


def zoom(
    input: Any,
    zoom: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    chunks: Any = None,
    **extras: Any,
) -> Any:
    """Return `input` scaled by one factor, or by one an axis.

    >>> zoom(dask.array.arange(4.0, chunks=2), 1.75, order=1).compute()
    array([0. , 0.5, 1. , 1.5, 2. , 2.5, 3. ])
    """
    array = _as_dask(input)
    options = {"order": order, "mode": mode, "cval": cval, "prefilter": prefilter, **extras}
    return _apply("zoom", Resampling.zoom(array.shape, zoom, **options), array, output, chunks)


def shift(
    input: Any,
    shift: Any,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    chunks: Any = None,
    **extras: Any,
) -> Any:
    """Return `input` moved by one number, or by one an axis."""
    array = _as_dask(input)
    options = {"order": order, "mode": mode, "cval": cval, "prefilter": prefilter, **extras}
    return _apply("shift", Resampling.shift(array.shape, shift, **options), array, output, chunks)


def affine_transform(
    input: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Cval = 0.0,
    prefilter: bool = True,
    *,
    chunks: Any = None,
    **extras: Any,
) -> Any:
    """Return `input` at ``matrix @ index + offset`` for each output index."""
    array = _as_dask(input)
    options = {"order": order, "mode": mode, "cval": cval, "prefilter": prefilter, **extras}
    plan = Resampling.affine_transform(array.shape, matrix, offset, output_shape, **options)
    return _apply("affine_transform", plan, array, output, chunks)


def spline_filter(
    input: Any,
    order: int = 3,
    output: Any = None,
    mode: str = "mirror",
    *,
    chunks: Any = None,
    allow_float32: bool = False,
    axes: AxesLike = None,
) -> Any:
    """Return the coefficients of the spline through `input`, by default in float64."""
    array = _as_dask(input)
    plan = Resampling.spline_filter(
        array.shape, order, mode, allow_float32=allow_float32, axes=axes
    )
    return _apply("spline_filter", plan, array, output, chunks)


def zoom_to(input: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As ndimage.zoom_to."""
    return ndimage.zoom_to(_Lazy(input, chunks), *arguments, **options)


def resample(input: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As ndimage.resample."""
    return ndimage.resample(_Lazy(input, chunks), *arguments, **options)


def gaussian_filter(input: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As ndimage.gaussian_filter."""
    return ndimage.gaussian_filter(_Lazy(input, chunks), *arguments, **options)


def resize(image: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As transform.resize."""
    return transform.resize(_Lazy(image, chunks), *arguments, **options)


def rescale(image: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As transform.rescale."""
    return transform.rescale(_Lazy(image, chunks), *arguments, **options)


def resize_local_mean(image: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As transform.resize_local_mean."""
    return transform.resize_local_mean(_Lazy(image, chunks), *arguments, **options)


def downscale_local_mean(image: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As transform.downscale_local_mean."""
    return transform.downscale_local_mean(_Lazy(image, chunks), *arguments, **options)


def resize_argmax(logits: Any, *arguments: Any, chunks: Any = None, **options: Any) -> Any:
    """As transform.resize_argmax."""
    return transform.resize_argmax(_Lazy(logits, chunks), *arguments, **options)


class _Lazy:
    """In place of an input, it has a compiled function hand over its call. So does its `chunks`."""

    def __init__(self, input: Any, chunks: Any) -> None:
        self._array = _as_dask(input)
        self.shape, self.dtype, self.chunks = self._array.shape, self._array.dtype, chunks

    def _batten_take_call(self, name: str, arguments: dict[str, Any]) -> Any:
        _refuse_array(arguments["output"])
        for key in ("device", "memory_budget", "progress"):
            if arguments[key] is not None:
                raise TypeError(f"batten.dask's functions take no {key}")
        call = PlannedCall(name, self.shape, self.dtype, arguments)
        chunks = self._default_chunks(call) if self.chunks is None else self.chunks
        if call.lifted:
            chunks = ((1,), *normalize_chunks(chunks, call.shape, dtype=call.dtype))
            return _apply(name, call.plan, self._array, call.dtype, chunks)[0]
        result = _apply(name, call.plan, self._array, call.dtype, chunks)
        if not call.clips or result.size == 0:
            return result
        limits = call.scaled(dask.array, _clipping.range_of(dask.array, self._array, call.axes))
        if call.cval is not None:
            reached = _clipping.range_of(dask.array, result, call.axes)
            limits = _clipping.widened(dask.array, limits, reached, call.cval)
        return call.clip(dask.array, result, limits).rechunk(result.chunks)

    def _default_chunks(self, call: PlannedCall) -> Any:
        """A task of a reduction reads about two chunks along each axis."""
        if call.shape == self.shape:
            return None
        each = zip(self._array.chunksize, call.kept_shares(), strict=True)
        return tuple(max(1, round(size * min(1, 2 * share))) for size, share in each)[call.lifted :]


def _refuse_array(output: Any) -> None:
    if is_array(output):
        raise _core.InvalidArgument("output is an array, but must be a data type; use dask's store")


def _as_dask(input: Any) -> Any:
    array = dask.array.asarray(input)
    if np.isnan(array.shape).any():
        raise _core.InvalidArgument("input has chunks of unknown size; call compute_chunk_sizes()")
    return array


def _apply(label: str, plan: Resampling, array: Any, output: Any, chunks: Any) -> Any:
    _refuse_array(output)
    dtype = plan.result_type(array.dtype) if output is None else np.dtype(output)
    if array.dtype.kind == "c":
        dtype = np.promote_types(dtype, np.complex64)
    chunks = _chunks_for(plan.output_shape, dtype, array, chunks)
    name = f"{label}-{tokenize(plan._batten_state.stored(), array, dtype, chunks)}"
    edges = [np.cumsum((0, *lengths)) for lengths in array.chunks]
    source_name, source_graph = _chunk_tasks(array)
    tasks: dict[Any, Any] = {}
    for numbered in itertools.product(*(enumerate(slices_of(lengths)) for lengths in chunks)):
        index, region = zip(*numbered, strict=True)
        needed = zip(plan.input_region(region), edges, strict=True)
        cuts = [list(_cuts(parts, own)) for parts, own in needed]
        keys: list[Any] = []
        # Each piece is a task, so that it is cut where its chunk is, and only the piece travels.
        for cut in itertools.product(*cuts):
            source, within = zip(*cut, strict=True)
            keys.append((f"piece-{name}", *index, len(keys)))
            tasks[keys[-1]] = (functools.partial(_piece, within), (source_name, *source))
        lengths = [[part.stop - part.start for _, part in axis] for axis in cuts]
        tasks[(name, *index)] = (functools.partial(_compute, plan, region, lengths, dtype), keys)
    meta = np.empty_like(array._meta, dtype, shape=(0,) * len(chunks))
    if source_graph is None:
        graph = HighLevelGraph.from_collections(name, tasks, dependencies=[array])
        return dask.array.Array(graph, name, chunks, meta=meta)
    # Under query planning an array is an expression, and a persisted one is made from a graph.
    rebuild, _ = array.__dask_postpersist__()
    keys = [key for key in tasks if key[0] == name]
    return rebuild(source_graph | tasks, meta, chunks, keys, name)


def _chunk_tasks(array: Any) -> tuple[str, dict[Any, Any] | None]:
    """Return the name in the keys of an array's chunks, and under query planning its graph."""
    if not hasattr(array, "expr"):
        return array.name, None
    return next(flatten(array.__dask_keys__()))[0], dict(array.__dask_graph__())


def _piece(within: tuple[slice, ...], chunk: Any) -> Any:
    """A view would keep the whole chunk in memory for as long as the piece waits for its task."""
    piece = chunk[within]
    return piece.copy() if 2 * piece.size <= chunk.size else piece


def _chunks_for(shape: tuple[int, ...], dtype: Any, array: Any, chunks: Any) -> Any:
    if chunks is None and shape == array.shape:
        return array.chunks
    if chunks is None:
        sizes = tuple(max(1, *lengths) for lengths in array.chunks)
        chunks = sizes if len(shape) == array.ndim else "auto"
    return normalize_chunks(chunks, shape, dtype=dtype)


def _cuts(parts: Sequence[slice], edges: Any) -> Iterator[tuple[int, slice]]:
    """Yield each chunk of an axis that the slices meet, with the slice of it that they take."""
    for part in parts:
        first = min(int(np.searchsorted(edges, part.start, "right")), len(edges) - 1) - 1
        for i in range(first, max(first + 1, int(np.searchsorted(edges, part.stop)))):
            begin, end = int(edges[i]), int(edges[i + 1])
            yield i, slice(max(part.start, begin) - begin, min(part.stop, end) - begin)


def _compute(plan: Resampling, region: Any, lengths: Any, dtype: Any, pieces: list[Any]) -> Any:
    return plan.compute(join(pieces, lengths), region, dtype)
