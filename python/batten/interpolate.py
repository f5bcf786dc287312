"""scipy.interpolate's scattered data, with SciPy's signatures and an exact mesh.

Calls run where the points live, and return their kind of array. RegularGridInterpolator and
interpn are for grids, and describe themselves. Elsewhere these parameters mean the same:

points
    An array of shape (n, dimensions), or a tuple of one array a coordinate. Of equal points, the
    first counts. A `batten.spatial.Delaunay` shares its mesh.
values
    An array of shape (n, ...), real or complex.
xi
    An array of shape (..., dimensions), or a tuple of one array a coordinate, which broadcast.
fill_value
    The result at a query that is outside the hull, past `max_distance`, or not finite.
rescale
    Divides each axis by the points' extent along it. Distances are then in those units.
simplex_tolerance
    Multiplies the 100 eps by which a barycentric weight may be negative outside the hull.
extrapolate
    Not in SciPy. Gives a query outside the hull the value at the closest point of the hull.
max_distance
    Not in SciPy. A query that is farther than this from every point gets `fill_value`.
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from batten import _core
from batten._libraries import to_numpy
from batten._operand import DType
from batten._points import (
    FLOAT64,
    INT32,
    Kept,
    as_numbers,
    keep,
    own_copy,
    read_points,
    read_queries,
    take,
)
from batten._regular_grid import RegularGridInterpolator, interpn
from batten.spatial import Delaunay

__all__ = [
    "CloughTocher2DInterpolator",
    "LinearNDInterpolator",
    "NearestNDInterpolator",
    "RegularGridInterpolator",
    "Weights",
    "griddata",
    "interpn",
]


@dataclass(frozen=True, slots=True)
class _Options:
    method: str
    rescale: bool = False
    extrapolate: bool = False
    max_distance: float = math.inf
    simplex_tolerance: float = 1.0
    p: float = 2.0

    def compiled(self, fill: complex = math.nan) -> _core.GriddataOptions:
        return _core.GriddataOptions(
            str(self.method),
            fill,
            bool(self.rescale),
            bool(self.extrapolate),
            float(self.max_distance),
            float(self.p),
            float(self.simplex_tolerance),
        )


def griddata(
    points: Any,
    values: Any,
    xi: Any,
    method: str = "linear",
    fill_value: complex = math.nan,
    rescale: bool = False,
    simplex_tolerance: float = 1.0,
    *,
    extrapolate: bool = False,
    max_distance: float = math.inf,
) -> Any:
    """Return the values at `xi`, from the values at `points`.

    `method` is "nearest" (1-D to 8-D), "linear" (1-D to 3-D) or "cubic" (1-D and 2-D).

    >>> griddata([[0, 0], [2, 0], [0, 2]], [1, 3, 5], [[0.5, 0.5], [2, 2]])
    array([2.5, nan])
    """
    options = _Options(method, rescale, extrapolate, max_distance, simplex_tolerance)
    if _is_mesh(points):
        return _Interpolator(points, values, fill_value, options)._at(xi, options)
    call, sites = read_points(points)
    fields = take(call, "values", values)
    queries = read_queries(call, xi, sites.shape)
    compiled = options.compiled(_fill(fill_value, fields.dtype, method))
    shape = _core.griddata_shape(sites.shape, fields.shape, queries.shape)
    arguments = (sites, fields, queries, compiled)
    return call.produce(shape, _result_type(fields.dtype, method), _core.griddata, *arguments)


class _Interpolator:
    def __init__(self, points: Any, values: Any, fill_value: Any, options: _Options) -> None:
        self._options = options
        self._kept = _prepare(points, options)
        call = self._kept.call.again()
        fields = take(call, "values", values)
        self._dtype = _result_type(fields.dtype, options.method)
        self._shape = fields.shape
        self.fill_value = fill_value
        compiled = options.compiled(_fill(fill_value, self._dtype, options.method))
        self._interpolant = call.build(
            _core.make_interpolant, self._kept.geometry, fields, compiled
        )
        self._values = own_copy(call, fields, self._dtype)

    @property
    def points(self) -> Any:
        return self._kept.points

    @property
    def values(self) -> Any:
        """A copy. To interpolate other values, share a Delaunay or use Weights."""
        return self._values

    @functools.cached_property
    def tri(self) -> Delaunay:
        """The mesh, which other interpolators can share."""
        if self._options.method == "nearest" or self._options.rescale:
            raise AttributeError("there is no tri for the nearest method, or with rescale")
        mesh = Delaunay.__new__(Delaunay)
        mesh._adopt(self._kept)
        return mesh

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._options
        extras: dict[str, Any] = {
            "fill_value": self.fill_value,
            "rescale": options.rescale,
            "max_distance": options.max_distance,
        }
        if options.method != "nearest":
            extras["extrapolate"] = options.extrapolate
        return functools.partial(type(self), **extras), (self.points, self.values)

    def _at(self, xi: Any, options: _Options) -> Any:
        call = self._kept.call.again()
        queries = read_queries(call, xi, call.input.shape)
        compiled = options.compiled(_fill(self.fill_value, self._dtype, options.method))
        shape = _core.griddata_shape(call.input.shape, self._shape, queries.shape)
        arguments = (self._interpolant, queries, compiled)
        return call.produce(shape, self._dtype, _core.evaluate, *arguments)


class LinearNDInterpolator(_Interpolator):
    """Linear interpolation over the Delaunay mesh, in 2-D or 3-D.

    >>> plane = LinearNDInterpolator([[0, 0], [2, 0], [0, 2]], [1, 3, 5], extrapolate=True)
    >>> plane([0.5, 2], [0.5, 2])
    array([2.5, 4. ])
    """

    def __init__(
        self,
        points: Any,
        values: Any,
        fill_value: complex = math.nan,
        rescale: bool = False,
        *,
        extrapolate: bool = False,
        max_distance: float = math.inf,
    ) -> None:
        options = _Options("linear", rescale, extrapolate, max_distance)
        super().__init__(points, values, fill_value, options)

    def __call__(self, *xi: Any, simplex_tolerance: float = 1.0) -> Any:
        return self._at(xi, replace(self._options, simplex_tolerance=simplex_tolerance))


class CloughTocher2DInterpolator(_Interpolator):
    """Smooth cubic interpolation over the Delaunay mesh, in 2-D.

    The gradients are always solved to full precision, so `tol` and `maxiter` have no effect.

    >>> CloughTocher2DInterpolator([[0, 0], [2, 0], [0, 2]], [1, 3, 5])(0.5, 0.5).round(12)
    np.float64(2.5)
    """

    def __init__(
        self,
        points: Any,
        values: Any,
        fill_value: complex = math.nan,
        tol: float = 1e-6,
        maxiter: int = 400,
        rescale: bool = False,
        *,
        extrapolate: bool = False,
        max_distance: float = math.inf,
    ) -> None:
        options = _Options("cubic", rescale, extrapolate, max_distance)
        super().__init__(points, values, fill_value, options)

    def __call__(self, *xi: Any, simplex_tolerance: float = 1.0) -> Any:
        return self._at(xi, replace(self._options, simplex_tolerance=simplex_tolerance))


class NearestNDInterpolator(_Interpolator):
    """The value at the nearest point, in 2-D to 8-D. A tie takes the lowest index.

    `tree_options` has no effect, except that a periodic `boxsize` is refused.

    >>> NearestNDInterpolator([[0, 0], [2, 0]], [1, 3])([[0.9, 5], [1.5, 0]])
    array([1., 3.])
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        rescale: bool = False,
        tree_options: Mapping[str, Any] | None = None,
        *,
        fill_value: complex = math.nan,
        max_distance: float = math.inf,
    ) -> None:
        _check_tree_options(**(tree_options or {}))
        super().__init__(x, y, fill_value, _Options("nearest", rescale, False, max_distance))

    def __call__(
        self,
        *xi: Any,
        p: float = 2.0,
        distance_upper_bound: float = math.inf,
        eps: float = 0.0,
        workers: int = 1,
        k: int = 1,
    ) -> Any:
        """Return the values of the nearest points, in the Minkowski norm `p`.

        A point must be strictly nearer than `distance_upper_bound`. The search is always exact and
        threaded, so `eps` and `workers` have no effect.
        """
        if k != 1:
            raise _core.InvalidArgument(f"k is {k}, but must be 1")
        if not distance_upper_bound > 0:
            raise _core.InvalidArgument(
                f"distance_upper_bound is {distance_upper_bound}, but must be positive"
            )
        reach = self._options.max_distance
        if distance_upper_bound < math.inf:
            reach = min(reach, math.nextafter(distance_upper_bound, 0))
        return self._at(xi, replace(self._options, p=p, max_distance=reach))


class Weights:
    """The share of each point in each query: located once, to be applied to many fields.

    Not in SciPy. `method` is "linear" or "nearest".

    >>> weights = Weights([[0, 0], [2, 0], [0, 2]], [[0.5, 0.5], [2, 2]])
    >>> weights.apply([1, 3, 5])
    array([2.5, nan])
    """

    def __init__(
        self,
        points: Any,
        xi: Any,
        method: str = "linear",
        *,
        rescale: bool = False,
        simplex_tolerance: float = 1.0,
        extrapolate: bool = False,
        max_distance: float = math.inf,
    ) -> None:
        options = _Options(method, rescale, extrapolate, max_distance, simplex_tolerance)
        kept = _prepare(points, options, allow_line=True)
        call = self._call = kept.call.again()
        queries = read_queries(call, xi, call.input.shape)
        self._method = method
        self._queries = queries.shape
        self._table = call.build(_core.make_weights, kept.geometry, queries, options.compiled())
        self.shape = _core.query_shape(call.input.shape, queries.shape)

    @functools.cached_property
    def indices(self) -> Any:
        """A row for each query, of the points that it draws on, or of -1 if it gets the fill."""
        return own_copy(self._call.again(), self._table.indices, INT32)

    @functools.cached_property
    def weights(self) -> Any:
        """The weights of those points."""
        return own_copy(self._call.again(), self._table.weights, FLOAT64)

    def apply(self, values: Any, *, fill_value: complex = math.nan) -> Any:
        """Return what griddata would for these values."""
        call = self._call.again()
        fields = take(call, "values", values)
        shape = _core.griddata_shape(call.input.shape, fields.shape, self._queries)
        dtype = _result_type(fields.dtype, self._method)
        fill = _fill(fill_value, dtype, self._method)
        return call.produce(shape, dtype, _core.apply_weights, self._table, fields, fill)

    def to_sparse(self) -> Any:
        """Return the (queries, points) matrix as a scipy.sparse.csr_array, which needs SciPy.

        It stores no zeros, and the row of a query that gets the fill is empty.
        """
        from scipy import sparse

        indices, weights = to_numpy(self.indices), to_numpy(self.weights)
        rows, columns = np.nonzero(weights)
        entries = (weights[rows, columns], (rows, indices[rows, columns]))
        return sparse.csr_array(entries, shape=(len(indices), self._call.input.shape[0]))


def _is_mesh(points: Any) -> bool:
    """Tell batten's or another library's Delaunay from an array."""
    return hasattr(points, "find_simplex")


def _prepare(points: Any, options: _Options, *, allow_line: bool = False) -> Kept:
    if _is_mesh(points):
        if options.rescale:
            raise _core.InvalidArgument("rescale is set, but a Delaunay cannot be rescaled")
        if isinstance(points, Delaunay):
            return points._kept
        points = points.points
    call, sites = read_points(points)
    if len(sites.shape) == 1 and not allow_line:
        raise _core.InvalidArgument("points must be at least 2-D; griddata takes 1-D ones")
    return keep(call, sites, call.build(_core.make_geometry, sites, options.compiled()))


def _result_type(values: DType, method: str) -> DType:
    if values.kind != "c":
        return FLOAT64
    return values if method == "nearest" else np.dtype(np.complex128)


def _fill(fill_value: Any, dtype: DType, method: str) -> complex:
    number = to_numpy(as_numbers(math.nan if fill_value is np.ma.masked else fill_value))
    if number.ndim == 0 and number.dtype.kind in ("biufc" if dtype.kind == "c" else "biuf"):
        return complex(number)
    if method == "nearest":
        return math.nan  # SciPy never looks at it.
    raise TypeError(f"fill_value is {fill_value!r}, but must be one number that fits {dtype}")


def _check_tree_options(
    *,
    leafsize: int = 10,
    compact_nodes: bool = True,
    copy_data: bool = False,
    balanced_tree: bool = True,
    boxsize: Any = None,
) -> None:
    if boxsize is not None:
        raise NotImplementedError("tree_options has a boxsize, but batten has no periodic search")
