"""scipy.spatial's KDTree, and its Delaunay, exact and in 2-D and 3-D."""

from typing import Any, NamedTuple

import numpy as np

from batten import _core
from batten._arguments import real_only
from batten._call import Call
from batten._kd_tree import KDTree, NeighborLists, cKDTree
from batten._objects import derived
from batten._operand import DType, Operand
from batten._points import FLOAT64, INT32, Geometry, read_points, take
from batten._scalars import flag, real

__all__ = ["ClosestSimplex", "Delaunay", "KDTree", "NeighborLists", "cKDTree"]

_SIMPLICES, _NEIGHBORS, _CONVEX_HULL, _DUPLICATES = range(4)
_VERTEX_TO_SIMPLEX, _VERTEX_NEIGHBOR_STARTS, _VERTEX_NEIGHBORS = range(4, 7)
_TRANSFORM, _MIN_BOUND, _MAX_BOUND = range(7, 10)


class ClosestSimplex(NamedTuple):
    simplices: Any
    points: Any
    distances: Any


class Delaunay:
    """The Delaunay mesh of points in 2-D or 3-D, built where they live.

    Only repeated points are left out. Where several meshes are possible, the coordinates alone
    choose one, and the CPU and any GPU give the same arrays. Every simplex has a positive area or
    volume. `qhull_options` has no effect.

    >>> mesh = Delaunay([[0, 0], [2, 0], [0, 2], [3, 3]])
    >>> mesh.simplices
    array([[0, 1, 2],
           [2, 1, 3]], dtype=int32)
    """

    def __init__(
        self,
        points: Any,
        furthest_site: bool = False,
        incremental: bool = False,
        qhull_options: str | None = None,
    ) -> None:
        if flag("furthest_site", furthest_site) or flag("incremental", incremental):
            raise NotImplementedError("batten has no furthest_site or incremental meshes")
        if np.ma.isMaskedArray(points):
            raise _core.InvalidArgument("points is a masked array, whose mask would be ignored")
        call, array, units = read_points(list(points) if isinstance(points, tuple) else points)
        self._adopt(Geometry(call, array, units, None, False))

    @classmethod
    def _of(cls, geometry: Geometry) -> "Delaunay":
        mesh = cls.__new__(cls)
        mesh._adopt(geometry)
        return mesh

    def _adopt(self, geometry: Geometry) -> None:
        self._batten_state = geometry
        self.npoints, self.ndim = geometry.points.shape
        self.nsimplex = geometry.compiled.table_shape(_SIMPLICES)[0]
        # Every use of a mesh reads these, perhaps on a stream or in a graph that must not wait.
        _ = self.points, self.simplices, self.neighbors

    @derived
    def points(self) -> Any:
        """A copy."""
        return self._batten_state.points_array()

    @derived
    def simplices(self) -> Any:
        """The points' indices, a row for each simplex."""
        return self._table(_SIMPLICES)

    @derived
    def neighbors(self) -> Any:
        """For each vertex of each simplex, the simplex opposite, or -1 at the hull."""
        return self._table(_NEIGHBORS)

    @derived
    def convex_hull(self) -> Any:
        """The points' indices, a row for each edge or triangle of the hull."""
        return self._table(_CONVEX_HULL)

    @derived
    def coplanar(self) -> Any:
        """A row for each repeated point: its index, a simplex at it, and the index of the first."""
        return self._table(_DUPLICATES)

    @derived
    def vertex_to_simplex(self) -> Any:
        """For each point, the first simplex that has it. A repeated point gets its original's."""
        return self._table(_VERTEX_TO_SIMPLEX)

    @derived
    def vertex_neighbor_vertices(self) -> tuple[Any, Any]:
        """A pair (indptr, indices). Point k's neighbours are ``indices[indptr[k]:indptr[k + 1]]``.

        They ascend. A repeated point has none.

        >>> Delaunay([[0, 0], [2, 0], [0, 2]]).vertex_neighbor_vertices
        (array([0, 2, 4, 6], dtype=int32), array([1, 2, 0, 2, 0, 1], dtype=int32))
        """
        return self._table(_VERTEX_NEIGHBOR_STARTS), self._table(_VERTEX_NEIGHBORS)

    @derived
    def transform(self) -> Any:
        """For each simplex, the affine map to barycentric weights, or NaNs if it is nearly flat.

        With ``t = transform[i]``, the weights of x but the last are ``t[:-1] @ (x - t[-1])``.
        """
        return self._table(_TRANSFORM, FLOAT64)

    @derived
    def min_bound(self) -> Any:
        """The points' least coordinate along each axis."""
        return self._table(_MIN_BOUND, FLOAT64)

    @derived
    def max_bound(self) -> Any:
        """The points' greatest coordinate along each axis."""
        return self._table(_MAX_BOUND, FLOAT64)

    def find_simplex(self, xi: Any, bruteforce: bool = False, tol: float | None = None) -> Any:
        """Return a simplex that holds each query, or -1.

        Outside the hull, a simplex counts if no barycentric weight is below ``-tol``. The search is
        exact, so `bruteforce` changes nothing.

        >>> Delaunay([[0, 0], [2, 0], [0, 2], [3, 3]]).find_simplex([[2, 2], [3, 0]])
        array([ 1, -1], dtype=int32)
        """
        call = self._batten_state.call()
        queries = self._queries(call, xi)
        shape = _core.query_shape(self._batten_state.points.shape, queries.shape)
        tolerance = _core.SIMPLEX_TOLERANCE if tol is None else real("tol", tol)
        mesh = self._batten_state.compiled
        return call.produce(shape, INT32, _core.find_simplex, mesh, queries, tolerance)

    def closest_simplex(self, xi: Any) -> ClosestSimplex:
        """Return the closest simplex to each query, its closest point, and the distance.

        Not in SciPy. A query inside the hull is its own closest point. One that is not finite gets
        -1 and NaNs.

        >>> Delaunay([[0, 0], [2, 0], [0, 2]]).closest_simplex([1, -3]).points
        array([1., 0.])
        """
        call = self._batten_state.call()
        queries = self._queries(call, xi)
        shape = _core.query_shape(self._batten_state.points.shape, queries.shape)
        outputs = (
            call.empty(shape, INT32),
            call.empty(queries.shape, FLOAT64),
            call.empty(shape, FLOAT64),
        )
        call.execute(_core.closest_simplex, (self._batten_state.compiled, queries, *outputs))
        return ClosestSimplex(*map(call.result, outputs))

    def _queries(self, call: Call, xi: Any) -> Operand:
        return real_only("xi", take(call, "xi", xi, *self._batten_state.units[:1]))

    def _table(self, table: int, dtype: DType = INT32) -> Any:
        mesh, call = self._batten_state.compiled, self._batten_state.call()
        return call.produce(mesh.table_shape(table), dtype, _core.write_table, mesh, table)
