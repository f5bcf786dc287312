"""scipy.interpolate's curves, grids and scattered data, with SciPy's signatures.

The names for curves and grids describe themselves. Calls on scattered data use an exact mesh, run
where the points live, and return their kind of array. PyTorch and JAX can differentiate their
linear, nearest and natural methods in the values. These parameters mean the same in all of them:

points
    An array of shape (n, dimensions), or a tuple of one array a coordinate. Of equal points, the
    first counts. A `batten.spatial.Delaunay` shares its mesh.
values
    An array of shape (n, ...), real or complex.
xi
    An array of shape (..., dimensions), or a tuple of one array a coordinate, which broadcast,
    or a `Raster`.
fill_value
    The result at a query that is outside the hull, past `max_distance`, or not finite.
rescale
    Divides each axis by the points' extent along it. Distances are then in those units.
simplex_tolerance
    Multiplies the 100 eps by which a barycentric weight may be negative outside the hull.
extrapolate
    Not in SciPy. Gives a query outside the hull the value at the closest point of the hull.
    The linear method does so in up to 3-D.
max_distance
    Not in SciPy. A query that is farther than this from every point gets `fill_value`.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from batten import _core
from batten._bsplines import BSpline, RectBivariateSpline, make_interp_spline
from batten._call import Call
from batten._interp1d import interp1d, interp_columns
from batten._libraries import to_numpy
from batten._objects import Built, Home, Named, cached, derived, keep_copy, on_host
from batten._operand import DType, Operand, Shape
from batten._piecewise import (
    Akima1DInterpolator,
    CubicHermiteSpline,
    CubicSpline,
    PchipInterpolator,
    PPoly,
)
from batten._points import (
    FLOAT64,
    INT32,
    Geometry,
    Raster,
    arrays_of,
    as_coordinates,
    as_numbers,
    read_array_or_raster,
    read_points,
    take,
)
from batten._rbf import RBFInterpolator
from batten._regular_grid import RegularGridInterpolator, interpn
from batten._scalars import choice, converted, flag, real
from batten._tracing import enter, framework_for, is_followed, snapshot
from batten.spatial import Delaunay

__all__ = [
    "Akima1DInterpolator",
    "BSpline",
    "CloughTocher2DInterpolator",
    "CubicHermiteSpline",
    "CubicSpline",
    "LinearNDInterpolator",
    "NaturalNeighborInterpolator",
    "NearestNDInterpolator",
    "PPoly",
    "PchipInterpolator",
    "RBFInterpolator",
    "Raster",
    "RectBivariateSpline",
    "RegularGridInterpolator",
    "Weights",
    "griddata",
    "interp1d",
    "interp_columns",
    "interpn",
    "make_interp_spline",
]


@dataclass(frozen=True, slots=True)
class _Options:
    method: str
    rescale: bool = False
    extrapolate: bool = False
    max_distance: float = math.inf
    simplex_tolerance: float = 1.0
    p: float = 2.0

    def __post_init__(self) -> None:
        for name, convert in _CONVERSIONS.items():
            object.__setattr__(self, name, convert(name, getattr(self, name)))

    def compiled(self, fill: complex = math.nan) -> _core.GriddataOptions:
        return _core.GriddataOptions(
            self.method,
            fill,
            self.rescale,
            self.extrapolate,
            self.max_distance,
            self.p,
            self.simplex_tolerance,
        )


_CONVERSIONS: dict[str, Callable[[str, Any], Any]] = {
    "method": choice,
    "rescale": flag,
    "extrapolate": flag,
    "max_distance": real,
    "simplex_tolerance": real,
    "p": real,
}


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

    `method` is "nearest" or "linear" (1-D to 8-D), "cubic" (1-D and 2-D), or "natural" (2-D), which
    is not in SciPy.

    >>> griddata([[0, 0], [2, 0], [0, 2]], [1, 3, 5], [[0.5, 0.5], [2, 2]])
    array([2.5, nan])
    """
    if is_followed(method, points, values, arrays_of(xi)):
        given = (method, rescale, extrapolate, max_distance, simplex_tolerance)
        return _enter_griddata(
            points, values, xi, fill_value, dict(zip(_CONVERSIONS, given, strict=False))
        )
    options = _Options(method, rescale, extrapolate, max_distance, simplex_tolerance)
    if _is_mesh(points):
        return _Interpolator(points, values, fill_value, options)._at(xi)
    call, sites, units = read_points(points)
    fields = take(call, "values", values)
    queries, each = read_array_or_raster(call, xi, sites.shape, units)
    compiled = options.compiled(_fill(fill_value, fields.dtype, options.method))
    shape = _core.griddata_shape(sites.shape, fields.shape, each)
    arguments = (sites, fields, queries, compiled)
    return call.produce(
        shape, _result_type(fields.dtype, options.method), _core.griddata, *arguments
    )


def _enter_griddata(points: Any, values: Any, xi: Any, fill_value: Any, options: Any) -> Any:
    return enter(
        "_interpolation_operators.griddata",
        points=points,
        values=values,
        xi=as_coordinates(xi),
        fill_value=fill_value,
        options=options,
    )


class _Interpolant(Built):
    """Values on a geometry."""

    def __init__(self, call: Call, geometry: Geometry, values: Operand, options: _Options) -> None:
        self.geometry = geometry
        self.options = options
        self.compiled = call.execute(
            _core.make_interpolant, (geometry.compiled, values, options.compiled())
        )
        self.values = keep_copy(call, values, _result_type(values.dtype, options.method))

    def stored(self) -> tuple[Any, ...]:
        return self.geometry, self.geometry.home.to_numpy(self.values), asdict(self.options)

    @classmethod
    def restore(cls, *stored: Any) -> "_Interpolant":
        geometry, values, options = stored
        return cls(geometry.call(), geometry, on_host(values), _Options(**options))


class _Interpolator:
    _batten_traced: tuple[Any, Any, _Options] | None = None
    """In place of a state, the points, values and options of one that a framework follows."""

    def __init__(self, points: Any, values: Any, fill_value: Any, options: _Options) -> None:
        self.fill_value = fill_value
        if _is_mesh(points):
            vars(self)["tri"] = points
        if is_followed(options.method, values, points, counts_compile=False):
            self._batten_traced = (snapshot(points), snapshot(values), options)
            return
        geometry = _prepare(points, options)
        call = geometry.call()
        fields = take(call, "values", values)
        _fill(fill_value, fields.dtype, options.method)
        self._batten_state = _Interpolant(call, geometry, fields, options)

    @property
    @cached
    def points(self) -> Any:
        """A copy."""
        if self._batten_traced:
            given = self._batten_traced[0]
            return given.points if _is_mesh(given) else snapshot(given)
        return self._batten_state.geometry.points_array()

    @property
    def values(self) -> Any:
        """A copy. To interpolate other values, share a Delaunay or use Weights."""
        return snapshot(self._batten_traced[1]) if self._batten_traced else self._batten_values()

    @cached
    def _batten_values(self) -> Any:
        return self._batten_state.geometry.home.to_array(self._batten_state.values)

    @derived
    def tri(self) -> Delaunay:
        """The mesh, which other interpolators can share. One that was given is the very object."""
        options = self._batten_options()
        if options.method == "nearest" or options.rescale:
            raise AttributeError("there is no tri for the nearest method, or with rescale")
        if self.points.shape[-1] > 3:
            raise AttributeError(
                "there is no tri above 3-D, where each query finds its own simplex"
            )
        if self._batten_traced:
            return Delaunay._of(_prepare(self._batten_traced[0], options))
        return Delaunay._of(self._batten_state.geometry)

    def _batten_options(self) -> _Options:
        return self._batten_traced[2] if self._batten_traced else self._batten_state.options

    def _at(self, xi: Any, **changes: Any) -> Any:
        xi = xi[0] if isinstance(xi, tuple) and len(xi) == 1 and isinstance(xi[0], Raster) else xi
        if self._batten_traced or self._batten_state.geometry.home.is_followed(arrays_of(xi)):
            points, given, first = self._batten_traced or (
                self.points,
                self._batten_values(),
                self._batten_options(),
            )
            is_followed(first.method, given, arrays_of(xi))  # It refuses the cubic method.
            settings = {name: changes.get(name, getattr(first, name)) for name in _CONVERSIONS}
            return _enter_griddata(points, given, xi, self.fill_value, settings)
        interpolant = self._batten_state
        geometry, values = interpolant.geometry, interpolant.values
        options = replace(interpolant.options, **changes)
        call = geometry.call()
        queries, each = read_array_or_raster(call, xi, geometry.points.shape, geometry.units)
        compiled = options.compiled(_fill(self.fill_value, values.dtype, options.method))
        shape = _core.griddata_shape(geometry.points.shape, values.shape, each)
        arguments = (interpolant.compiled, queries, compiled)
        return call.produce(shape, values.dtype, _core.evaluate, *arguments)


class _WeightedInterpolator(_Interpolator):
    """One whose results are weighted means of the values."""

    _batten_method: str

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
        options = _Options(self._batten_method, rescale, extrapolate, max_distance)
        super().__init__(points, values, fill_value, options)

    def __call__(self, *xi: Any, simplex_tolerance: float = 1.0) -> Any:
        return self._at(xi, simplex_tolerance=simplex_tolerance)


class LinearNDInterpolator(_WeightedInterpolator):
    """Linear interpolation in the Delaunay simplices, in 2-D to 8-D.

    >>> plane = LinearNDInterpolator([[0, 0], [2, 0], [0, 2]], [1, 3, 5], extrapolate=True)
    >>> plane([0.5, 2], [0.5, 2])
    array([2.5, 4. ])
    """

    _batten_method = "linear"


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
        return self._at(xi, simplex_tolerance=simplex_tolerance)


class NaturalNeighborInterpolator(_WeightedInterpolator):
    """Sibson's natural neighbours, in 2-D: smooth but at the points, and within the values' range.

    Not in SciPy.

    >>> NaturalNeighborInterpolator([[0, 0], [2, 0], [0, 2], [2, 2]], [0, 0, 0, 4])(1, 1)
    array(1.)
    """

    _batten_method = "natural"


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
        converted(
            "tree_options",
            tree_options,
            lambda given: _check_tree_options(**(given or {})),
            "a dictionary of cKDTree's options",
        )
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
        if real("k", k) != 1:
            raise _core.InvalidType(f"k is {k}, but must be 1")
        distance_upper_bound = real("distance_upper_bound", distance_upper_bound)
        if not distance_upper_bound > 0:
            raise _core.InvalidArgument(
                f"distance_upper_bound is {distance_upper_bound}, but must be positive"
            )
        reach = self._batten_options().max_distance
        if distance_upper_bound < math.inf:
            reach = min(reach, math.nextafter(distance_upper_bound, 0))
        return self._at(xi, p=p, max_distance=reach)


class Weights:
    """The share of each point in each query: located once, to be applied to many fields.

    Not in SciPy. `method` is "linear", "nearest" or "natural".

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
        table = self._batten_state = _locate(points, xi, options)
        self.shape = _core.query_shape(table.points, table.queries)

    @derived
    def indices(self) -> Any:
        """A row for each query, of the points that it draws on, or of -1 if it gets the fill.

        The natural method's rows differ in length, so they lie one after another in a 1-D array.
        """
        return self._batten_state.home.to_array(self._batten_state.compiled.indices)

    @derived
    def weights(self) -> Any:
        """The weights of those points."""
        return self._batten_state.home.to_array(self._batten_state.compiled.weights)

    @derived
    def offsets(self) -> Any:
        """Where each such row starts, and the last one ends. For other methods it is empty."""
        return self._batten_state.home.to_array(self._batten_state.compiled.offsets)

    def apply(self, values: Any, *, fill_value: complex = math.nan, output: Any = None) -> Any:
        """Return what griddata would for these values.

        `output` is an array to write and return, or the data type of a new one.
        """
        table = self._batten_state
        if framework_for(table.home.empty, values) is not None:
            return enter(
                "_interpolation_operators.apply_weights",
                token=table.token,
                values=values,
                fill_value=fill_value,
                output=output,
            )
        call = table.home.call()
        call.input = take(call, "values", values)
        return table.apply(call, fill_value, output)

    def adjoint(self, values: Any) -> Any:
        """Return the transpose of `apply`: from values at the queries to values at the points.

        A query that gets the fill adds nothing. The same call gives the same bits on every run.

        >>> Weights([[0, 0], [2, 0], [0, 2]], [[0.5, 0.5], [2, 2]]).adjoint([4, 9])
        array([2., 1., 1.])
        """
        table = self._batten_state
        if framework_for(table.home.empty, values) is not None:
            return enter(
                "_interpolation_operators.transpose_weights", token=table.token, values=values
            )
        call = table.home.call()
        return table.transpose(call, take(call, "values", values))

    def to_sparse(self) -> Any:
        """Return the (queries, points) matrix as a scipy.sparse.csr_array, which needs SciPy.

        It stores no zeros, and the row of a query that gets the fill is empty.
        """
        from scipy import sparse

        indices, weights, offsets = self._batten_state.to_numpy()
        lengths = _row_lengths(indices, offsets)
        kept = weights.ravel() != 0
        rows = np.repeat(np.arange(len(lengths)), lengths)
        entries = (weights.ravel()[kept], (rows[kept], indices.ravel()[kept]))
        return sparse.csr_array(entries, shape=(len(lengths), self._batten_state.points[0]))


@dataclass(frozen=True)
class _WeightTable(Built, Named):
    """`points` and `queries` are the shapes of those arrays."""

    home: Home
    compiled: _core.WeightTable
    points: Shape
    queries: Shape
    method: str

    def __post_init__(self) -> None:
        Named.__init__(self)

    def apply(self, call: Call, fill_value: Any, output: Any) -> Any:
        """The call's input holds the values."""
        shape = _core.griddata_shape(self.points, call.input.shape, self.queries)
        dtype = _result_type(call.input.dtype, self.method)
        arguments = (self.compiled, _fill(fill_value, dtype, self.method))
        return call.run(_core.apply_weights, output, shape, dtype, arguments)

    def transpose(self, call: Call, values: Operand, dtype: DType | None = None) -> Any:
        dtype = _result_type(values.dtype, self.method) if dtype is None else dtype
        return call.produce(
            self.transposed_shape(values.shape), dtype, _core.apply_adjoint, self.compiled, values
        )

    def transposed_shape(self, values: Shape) -> Shape:
        return (self.points[0], *values[len(_core.query_shape(self.points, self.queries)) :])

    def to_numpy(self) -> tuple[Any, ...]:
        """Return the indices, the weights and the offsets."""
        table = self.compiled
        return tuple(map(self.home.to_numpy, (table.indices, table.weights, table.offsets)))

    def stored(self) -> tuple[Any, ...]:
        indices, weights, offsets = self.to_numpy()
        return self.home, indices, weights, self.points, self.queries, self.method, offsets

    @classmethod
    def restore(cls, *stored: Any) -> "_WeightTable":
        """A pickle may lack the offsets."""
        home, indices, weights, points, queries, method, *rest = stored
        offsets = rest[0] if rest else np.empty(0, np.int64)
        shape = _core.query_shape(points, queries)
        if not _are_sound_rows(indices, offsets, points[0], math.prod(shape)):
            raise _core.InvalidArgument("the stored weights are damaged")
        arguments = (points[0], shape, *map(on_host, (indices, weights, offsets)))
        return cls(
            home, home.call().execute(_core.restore_weights, arguments), points, queries, method
        )


def _row_lengths(indices: Any, offsets: Any) -> Any:
    return np.diff(offsets) if offsets.size else np.full(len(indices), indices.shape[1])


def _are_sound_rows(indices: Any, offsets: Any, point_count: int, query_count: int) -> bool:
    """Tell whether each query has a row, of points or else of -1."""
    if indices.dtype != INT32 or indices.ndim != (1 if offsets.size else 2):
        return False
    if offsets.size and (offsets.dtype != np.int64 or offsets.ndim != 1 or offsets[0] != 0):
        return False
    lengths, entries = _row_lengths(indices, offsets), indices.ravel()
    if len(lengths) != query_count or (lengths < 1).any() or lengths.sum() != indices.size:
        return False
    gets_fill = np.repeat(entries[np.cumsum(lengths) - lengths] == -1, lengths)
    return bool(np.where(gets_fill, entries == -1, (entries >= 0) & (entries < point_count)).all())


def _locate(points: Any, xi: Any, options: _Options) -> _WeightTable:
    geometry = _prepare(points, options, allow_line=True)
    call, sites = geometry.call(), geometry.points.shape
    queries, each = read_array_or_raster(call, xi, sites, geometry.units)
    compiled = call.execute(_core.make_weights, (geometry.compiled, queries, options.compiled()))
    return _WeightTable(geometry.home, compiled, sites, each, options.method)


def _is_mesh(points: Any) -> bool:
    """Tell batten's or another library's Delaunay from an array."""
    return hasattr(points, "find_simplex")


def _prepare(points: Any, options: _Options, *, allow_line: bool = False) -> Geometry:
    if not _is_mesh(points):
        call, sites, units = read_points(points)
        if len(sites.shape) == 1 and not allow_line:
            raise _core.InvalidArgument("points must be at least 2-D; griddata takes 1-D ones")
        return Geometry(call, sites, units, options.method, options.rescale)
    if options.rescale:
        raise _core.InvalidArgument("rescale is set, but a Delaunay cannot be rescaled")
    if isinstance(points, Delaunay):
        return points._batten_state
    geometry = _prepare(points.points, options)
    has_mesh = options.method != "nearest" and geometry.points.shape[-1] <= 3
    if has_mesh and not _has_same_simplices(points, Delaunay._of(geometry)):
        warnings.warn(
            "batten triangulates the points of another library's mesh itself, and its mesh differs "
            "from the given one, as it may on a lattice; so results between the points differ too",
            stacklevel=4,
        )
    return geometry


def _has_same_simplices(a: Any, b: Any) -> bool:
    def in_order(mesh: Any) -> Any:
        rows = np.sort(to_numpy(mesh.simplices), axis=1)
        return rows[np.lexsort(rows.T)]

    return np.array_equal(in_order(a), in_order(b))


def _result_type(values: DType, method: str) -> DType:
    if values.kind != "c":
        return FLOAT64
    return values if method == "nearest" else np.dtype(np.complex128)


def _fill(fill_value: Any, dtype: DType, method: str) -> complex:
    if type(fill_value) is float:
        return fill_value
    if fill_value is None or fill_value is np.ma.masked:
        return math.nan
    number = converted("fill_value", as_numbers("fill_value", fill_value), to_numpy, "a number")
    if number.ndim == 0 and number.dtype.kind in ("biufc" if dtype.kind == "c" else "biuf"):
        return complex(number)
    if method == "nearest":
        return math.nan  # SciPy never looks at it.
    raise _core.InvalidType(
        f"fill_value is {fill_value!r}, but must be one number that fits {dtype}"
    )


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
