// Sibson's natural neighbours in 2-D, from a query's triangle and its linear weights there.
//
// The triangles whose circles hold the query make a tree, the cavity, whose rim has the neighbours.
// A tour round that tree needs no stack. With the query at the origin, neighbour A's weight is the
// area that its Voronoi cell would lose, which is in proportion to
//
//   the sum, over the cavity's edges AN, of N.(N - A) (cot a + cot b),
//
// where a and b are the angles opposite the edge. On the rim, b is minus the angle at the query.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// The vector from one point to another, in doubles or in double-doubles.
template <class Real>
struct Arrow {
  Real x;
  Real y;

  BATTEN_INLINE Arrow(const Point<2>& from, const Point<2>& to)
      : x(gap(from[0], to[0])), y(gap(from[1], to[1])) {}

  [[nodiscard]] BATTEN_INLINE Real dot(const Arrow& b) const { return x * b.x + y * b.y; }
  [[nodiscard]] BATTEN_INLINE Real cross(const Arrow& b) const { return x * b.y - y * b.x; }

  [[nodiscard]] BATTEN_INLINE double size() const {
    return std::fabs(to_double(x)) + std::fabs(to_double(y));
  }

 private:
  BATTEN_INLINE static Real gap(double from, double to) {
    if constexpr (std::is_same_v<Real, double>) {
      return to - from;
    } else {
      return exact_sum(to, -from);
    }
  }
};

/// What a tour of a cavity found.
struct TourTotals {
  /// False on and beyond the hull, where the weights are the linear ones.
  bool surrounds_query = true;
  int count = 0;
  double weight = 0;
  double doubt = 0;  ///< The rounding errors of the weights come to about this many epsilons.
};

struct QueryCavity {
  const Cell<2>* cells;
  const Point<2>* points;
  const std::uint8_t* flat;
  Point<2> q;  ///< It is none of the points.
  int first;   ///< A cell whose circle holds q.

  /// Calls take(vertex, weight) for each neighbour, anticlockwise.
  template <class Real, class Take>
  [[nodiscard]] BATTEN_INLINE TourTotals tour(Take take) const {
    TourTotals totals;
    Corner at{first, 0};
    while (turn(at)) continue;
    Real carried = leave<Real>(at, totals)[1];
    const Corner start = at;
    do {
      Real sum = carried;
      do {
        sum = sum + corner_term<Real>(at, totals);
      } while (turn(at));
      const int vertex = cells[at.cell].vertices[at.slot];
      const auto [own, next] = leave<Real>(at, totals);
      const double weight = std::max(to_double(sum + own), 0.0);
      carried = next;
      totals.weight += weight;
      ++totals.count;
      take(vertex, weight);
    } while (at.cell != start.cell || at.slot != start.slot);
    return totals;
  }

 private:
  struct Corner {
    int cell;
    int slot;
  };

  [[nodiscard]] BATTEN_INLINE Point<2> point(int cell, int slot) const {
    return points[cells[cell].vertices[slot]];
  }

  /// Moves clockwise round the corner's vertex, unless the next cell is not in the cavity.
  BATTEN_INLINE bool turn(Corner& at) const {
    const int link = cells[at.cell].links[previous_slot(at.slot)];
    if (link == kNone || !in_sphere(corners_of(cells[cell_of(link)], points), q)) return false;
    at = {cell_of(link), previous_slot(slot_of(link))};
    return true;
  }

  /// The term of the edge from a to n in a's weight, for one of the angles opposite.
  template <class Real>
  BATTEN_INLINE Real edge_term(const Point<2>& a, const Point<2>& n, const Real& cotangent,
                               TourTotals& totals) const {
    const Arrow<Real> outward(q, n);
    const Arrow<Real> edge(a, n);
    const double slant = 1 + std::fabs(to_double(cotangent));
    totals.doubt += slant * slant * outward.size() * edge.size();
    return outward.dot(edge) * cotangent;
  }

  /// A triangle's share of the weight of one of its corners.
  template <class Real>
  BATTEN_INLINE Real corner_term(const Corner& at, TourTotals& totals) const {
    const Point<2> a = point(at.cell, at.slot);
    const Point<2> n = point(at.cell, next_slot(at.slot));
    const Point<2> m = point(at.cell, previous_slot(at.slot));
    const Arrow<Real> to_n(a, n);
    const Arrow<Real> to_m(a, m);
    const Arrow<Real> across(n, m);
    const Real area = to_n.cross(to_m);
    // A hairline cell with a straight angle stands for a straight hull.
    if (flat[at.cell] != 0 && to_double(to_n.dot(to_m)) < -1e6 * std::fabs(to_double(area)))
      totals.surrounds_query = false;
    return edge_term(a, n, to_m.dot(across) / area, totals) -
           edge_term(a, m, to_n.dot(across) / area, totals);
  }

  /// Moves along an edge of the rim. Returns the query's terms in the weights of the two ends.
  template <class Real>
  BATTEN_INLINE std::array<Real, 2> leave(Corner& at, TourTotals& totals) const {
    const Point<2> a = point(at.cell, at.slot);
    at.slot = next_slot(at.slot);
    const Point<2> n = point(at.cell, at.slot);
    if (orientation<2>({a, n}, q) <= 0) totals.surrounds_query = false;
    const Arrow<Real> to_a(q, a);
    const Arrow<Real> to_n(q, n);
    const Real cotangent = -to_a.dot(to_n) / to_a.cross(to_n);
    return {edge_term(a, n, cotangent, totals), edge_term(n, a, cotangent, totals)};
  }
};

template <class Take>
BATTEN_COLD TourTotals precise_tour(const QueryCavity copy, Take take) {
  return copy.tour<DoubleDouble>(take);
}

/// Queries that have been located for the linear method, with their cells.
struct NaturalRows {
  Mesh<2> mesh;
  const double* queries;
  Located linear;

  /// That of a query that gets the fill is 1.
  [[nodiscard]] BATTEN_INLINE int length_of(Index i) const { return visit<false>(i, Ignore{}); }

  /// Calls take(index, weight). A query that gets the fill has one entry, of kNone.
  template <class Take>
  BATTEN_INLINE void for_each_entry(Index i, Take take) const {
    static_cast<void>(visit<true>(i, take));
  }

 private:
  /// Returns the length of a row. Without Takes, it may leave entries out.
  template <bool Takes, class Take>
  [[nodiscard]] BATTEN_INLINE int visit(Index i, Take take) const {
    QueryCavity cavity{mesh.cells, mesh.points(), mesh.flat, {}, linear.pieces[i]};
    if (cavity.first == kNone) {
      take(kNone, 0.0);
      return 1;
    }
    mesh.tree.frame.read(queries + 2 * i, 2, cavity.q);
    const auto [totals, is_delicate] = survey(cavity);
    if (!totals.surrounds_query || !std::isfinite(totals.weight) || totals.weight == 0) {
      // Within the tolerance of the hull, a linear weight may be a little below 0.
      const auto weight = [&](int k) { return std::max(linear.weights[3 * i + k], 0.0); };
      const double sum = weight(0) + weight(1) + weight(2);
      for (int k = 0; k < 3; ++k) take(linear.indices[3 * i + k], weight(k) / sum);
      return 3;
    }
    if constexpr (Takes) {
      const auto share = [take, indices = mesh.tree.indices, whole = totals.weight](
                             int vertex, double weight) { take(indices[vertex], weight / whole); };
      static_cast<void>(is_delicate ? precise_tour(cavity, share) : cavity.tour<double>(share));
    }
    return totals.count;
  }

  struct Survey {
    TourTotals totals;
    bool is_delicate;  ///< So doubles would lose too many digits.
  };

  struct Ignore {
    BATTEN_INLINE void operator()(int /*vertex*/, double /*weight*/) const {}
  };

  [[nodiscard]] BATTEN_INLINE Survey survey(const QueryCavity& cavity) const {
    const Corners<2> corners = mesh.corners(cavity.first);
    const Point<2>& q = cavity.q;
    if (q == corners[0] || q == corners[1] || q == corners[2] || !in_sphere(corners, q))
      return {{false}, false};
    const TourTotals totals = cavity.tour<double>(Ignore{});
    if (!totals.surrounds_query || totals.doubt < 0x1p14 * totals.weight) return {totals, false};
    return {precise_tour(cavity, Ignore{}), true};
  }
};

// In the steps below, a call takes a query.

struct CountNatural {
  NaturalRows rows;
  std::uint32_t* counts;
  Atomic64* total;

  BATTEN_INLINE void operator()(Index i) const {
    counts[i] = rows.length_of(i);
    atomic_add(total, counts[i]);
  }
};

struct ListNatural {
  NaturalRows rows;
  Located table;

  BATTEN_INLINE void operator()(Index i) const {
    Index entry = table.offsets[i];
    rows.for_each_entry(i, [&entry, to = table](int index, double weight) {
      to.indices[entry] = index;
      to.weights[entry++] = weight;
    });
  }
};

/// Gives the bits of ApplyWeights on ListNatural's rows, which it never stores.
struct ApplyNatural {
  NaturalRows rows;
  Fields fields;
  Divisor sharers;  ///< As in ApplyWeights.

  BATTEN_INLINE void operator()(Index i) const {
    const Index first = sharers.divide(i);
    const Index step = sharers.value();
    double* const sums = fields.output + i * fields.count.value();
    for (Index field = first; field < fields.count.value(); field += step) sums[field] = -0.0;
    rows.for_each_entry(i, [=, own = fields](int index, double weight) {
      for (Index field = first; field < own.count.value(); field += step) {
        if (index == kNone) sums[field] = own.fill(field);
        if (weight != 0) sums[field] += weight * own.value(index, field);
      }
    });
  }
};

}  // namespace batten::detail::interpolate
