"""scipy.spatial's KDTree."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from batten import _core
from batten._arguments import real_only
from batten._call import Call
from batten._libraries import to_numpy
from batten._objects import Built, Home, derived, keep_copy, on_host
from batten._operand import Operand, Shape, broadcast_to, restrided
from batten._points import FLOAT64, as_numbers, number_or_array, take, waiting
from batten._scalars import converted, flag, integer, integers, real, wrong_kind

INT64 = np.dtype(np.int64)


class NeighborLists(NamedTuple):
    """In row-major order, query i has ``indices[offsets[i]:offsets[i + 1]]``, which ascend."""

    offsets: Any
    indices: Any


class _Tree(Built):
    def __init__(self, call: Call, points: Operand, box: tuple[float, ...]) -> None:
        self.compiled = waiting(call).execute(_core.build_tree, (points, box))
        self.home = Home.of(call)
        self.points = keep_copy(call, points, FLOAT64)
        self.box = box

    def stored(self) -> tuple[Any, ...]:
        return self.home, self.home.to_numpy(self.points), self.box

    @classmethod
    def restore(cls, *stored: Any) -> "_Tree":
        home, points, box = stored
        return cls(home.call(), on_host(points), box)


class KDTree:
    """Points of shape (n, m), for m up to 8, in a tree that is built and searched where they live.

    It keeps repeated points. Searches are exact and threaded, so `workers` and the options
    that tune SciPy's tree have no effect. `boxsize` gives each axis's period, or 0 for none.

    >>> KDTree([[0, 0], [3, 4], [0, 0]]).query([0, 0], k=3)
    (array([0., 0., 5.]), array([0, 2, 1]))
    """

    def __init__(
        self,
        data: Any,
        leafsize: int = 10,
        compact_nodes: bool = True,
        copy_data: bool = False,
        balanced_tree: bool = True,
        boxsize: Any = None,
    ) -> None:
        self._batten_leafsize = integer("leafsize", leafsize)
        if self._batten_leafsize < 1:
            raise _core.InvalidArgument(f"leafsize is {leafsize}, but must be at least 1")
        call = Call(as_numbers("data", data), "data")
        points = real_only("data", call.input)
        if len(points.shape) != 2:
            raise _core.InvalidArgument(
                f"data has shape {points.shape}, but must have shape (n, m)"
            )
        box = () if boxsize is None else converted("boxsize", boxsize, _sides, "one or m numbers")
        self._batten_state = _Tree(call, points, box)

    @property
    def n(self) -> int:
        """The number of points."""
        return self._batten_state.points.shape[0]

    @property
    def m(self) -> int:
        """The number of coordinates of a point."""
        return self._batten_state.points.shape[1]

    @property
    def leafsize(self) -> int:
        """The argument of that name, which has no effect here."""
        return self._batten_leafsize

    @derived
    def data(self) -> Any:
        """A copy."""
        return self._batten_state.home.to_array(self._batten_state.points)

    @derived
    def mins(self) -> Any:
        """The points' least coordinate along each axis."""
        return self._corner(np.min)

    @derived
    def maxes(self) -> Any:
        """The points' greatest coordinate along each axis."""
        return self._corner(np.max)

    @property
    def boxsize(self) -> Any:
        """The period along each axis, or None."""
        box = self._batten_state.box
        return np.broadcast_to(box, self.m) if box else None

    def query(
        self,
        x: Any,
        k: Any = 1,
        eps: float = 0.0,
        p: float = 2.0,
        distance_upper_bound: float = math.inf,
        workers: int = 1,
    ) -> tuple[Any, Any]:
        """Return the distances and the indices of the `k` nearest points, or of a list of ranks.

        Of equals, the lowest index comes first. A neighbour that is missing, or is not strictly
        within `distance_upper_bound`, has an infinite distance and the index n.
        """
        call, queries = self._read(x, eps)
        is_list = len(getattr(k, "shape", ())) > 0 or isinstance(k, (list, tuple, range))
        ranks = (
            integers("k", k)
            if is_list
            else (integer("k", int(k) if isinstance(k, float) and k.is_integer() else k),)
        )
        if min(ranks, default=0) < 1:
            raise wrong_kind("k", k, "at least 1, or a list of such ranks")
        # Every rank past the points is missing, so the first of them stands for all.
        columns = [min(rank, self.n + 1) - 1 for rank in ranks]
        each = queries.shape[:-1]
        width = max(columns) + 1 if is_list else ranks[0]
        is_flat = not is_list and width == 1
        allocate = call.scratch if is_list or is_flat else call.empty
        found = [allocate((*each, width), dtype) for dtype in (FLOAT64, INT64)]
        options = (real("p", p), real("distance_upper_bound", distance_upper_bound))
        call.execute(_core.query_nearest, (self._batten_state.compiled, queries, *options, *found))
        if is_list or is_flat:
            found = [_take_columns(call, array, columns, is_flat) for array in found]
        distances, indices = map(call.result, found)
        if isinstance(distances, np.ndarray) and distances.ndim == 0:
            return float(distances), indices[()]
        return distances, indices

    def query_radius(self, x: Any, r: Any, p: float = 2.0) -> NeighborLists:
        """Return what query_ball_point does, as two arrays that stay where the points live.

        Not in SciPy.

        >>> KDTree([[0], [1], [2]]).query_radius([[0], [9], [1]], 1)
        NeighborLists(offsets=array([0, 2, 2, 5]), indices=array([0, 1, 0, 1, 2]))
        """
        call, queries = self._read(x, 0)
        lists = call.execute(_core.list_within, self._ball(call, queries, r, p))
        return NeighborLists(*(_as_result(call, kept) for kept in lists))

    def query_ball_point(
        self,
        x: Any,
        r: Any,
        p: float = 2.0,
        eps: float = 0.0,
        workers: int = 1,
        return_sorted: bool | None = None,
        return_length: bool = False,
    ) -> Any:
        """Return the ascending list of the points within `r` of each query, or its length.

        The lists are on the host, in a NumPy array of objects unless there is one query.
        """
        call, queries = self._read(x, eps)
        arguments, each = self._ball(call, queries, r, p), queries.shape[:-1]
        if flag("return_length", return_length):
            counts = call.produce(each, INT64, _core.count_within, *arguments)
            return counts[()] if isinstance(counts, np.ndarray) else counts
        home = self._batten_state.home
        offsets, indices = (
            home.to_numpy(kept).tolist() for kept in call.execute(_core.list_within, arguments)
        )
        lists = (indices[start:end] for start, end in itertools.pairwise(offsets))
        return np.fromiter(lists, object, len(offsets) - 1).reshape(each)[()]

    def query_ball_tree(self, other: "KDTree", r: float, p: float = 2.0, eps: float = 0.0) -> Any:
        """Return a list, for each of this tree's points, of the other's that are within `r`."""
        return other.query_ball_point(self.data, r, p, eps).tolist()

    def query_pairs(
        self, r: float, p: float = 2.0, eps: float = 0.0, output_type: str = "set"
    ) -> Any:
        """Return each (i, j), with i < j, of two points within `r` of each other.

        For the output type "ndarray", they are the sorted rows of an array of the points' kind. A
        positive `eps` takes in the pairs that only rounding keeps out.
        """
        if output_type not in ("set", "ndarray"):
            raise wrong_kind("output_type", output_type, "'set' or 'ndarray'")
        tree, call = self._batten_state, self._call(eps)
        reach = real("r", r) * (1 + min(real("eps", eps), 1e-12))
        pairs = call.execute(_core.list_pairs, (tree.compiled, reach, real("p", p)))
        if output_type == "ndarray":
            return _as_result(call, pairs)
        return set(zip(*tree.home.to_numpy(pairs).T.tolist(), strict=True))

    def _call(self, eps: Any) -> Call:
        if not real("eps", eps) >= 0:
            raise _core.InvalidArgument(f"eps is {eps}, but must not be negative")
        return waiting(self._batten_state.home.call())

    def _read(self, x: Any, eps: Any) -> tuple[Call, Operand]:
        call = self._call(eps)
        queries = real_only("x", take(call, "x", x))
        if queries.shape == () and self.m == 1:
            queries = restrided(queries, (1,), (0,))
        if queries.shape[-1:] != (self.m,):
            raise _core.InvalidArgument(
                f"x has shape {queries.shape}, but must consist of vectors of length {self.m}"
            )
        return call, queries

    def _ball(self, call: Call, queries: Operand, r: Any, p: Any) -> tuple[Any, ...]:
        radius, each = number_or_array(call, "r", r), queries.shape[:-1]
        if isinstance(radius, Operand) and _broadcasts(radius.shape, each):
            radius = broadcast_to(radius, each)
        return self._batten_state.compiled, queries, radius, real("p", p)

    def _corner(self, extreme: Any) -> Any:
        home = self._batten_state.home
        points = home.to_numpy(self._batten_state.points) if self.n else np.zeros((1, self.m))
        return home.from_numpy(extreme(points, axis=0))


class cKDTree(KDTree):
    """SciPy's older name for KDTree."""


def _sides(boxsize: Any) -> tuple[float, ...]:
    sides = np.atleast_1d(to_numpy(boxsize))
    if sides.ndim > 1 or sides.size == 0:
        raise ValueError
    return tuple(map(float, sides))


def _broadcasts(shape: Shape, to: Shape) -> bool:
    pairs = zip(reversed(shape), reversed(to), strict=False)
    return len(shape) <= len(to) and all(own in (1, other) for own, other in pairs)


def _as_result(call: Call, kept: _core.KeptArray) -> Any:
    return call.produce(kept.shape, kept.dtype, _core.copy_kept, kept)


def _take_columns(call: Call, rows: Operand, columns: list[int], is_flat: bool) -> Operand:
    """`is_flat` drops the axis of a lone column."""
    each = rows.shape[:-1]
    result = call.empty(each if is_flat else (*each, len(columns)), rows.dtype)
    for place, column in enumerate(columns):
        target = result if is_flat else _column(result, place)
        call.execute(_core.copy, (_column(rows, column), target))
    return result


def _column(rows: Operand, column: int) -> Operand:
    return restrided(rows, rows.shape[:-1], rows.strides[:-1], column * rows.strides[-1])
