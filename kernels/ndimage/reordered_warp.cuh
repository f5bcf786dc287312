// A warp's work on points of a Gather that it is handed in any order.
#pragma once

#include "kernels/core/warp_stack.cuh"
#include "kernels/ndimage/point_io.cuh"

namespace batten::detail::ndimage::gpu {

template <int Rank>
struct ListedPoint {
  SmallArray<double, Rank> position;
  Index output_offset;
};

inline constexpr int kReorderedEdgeCapacity = 2 * kWarpSize;

/// point_at(number) gives a ListedPoint. The whole warp makes each call.
template <class V, class PointAt>
class ReorderedWarp {
  using Real = typename V::Real;

 public:
  /// Lanes that share a point, one for each tap of a row. A load of theirs then touches one
  /// line of the cache, where it would else touch one a lane.
  static constexpr int kTeam = V::kOrder == 1 ? 1 : V::kTaps;
  static constexpr int kTeams = kWarpSize / kTeam;

  /// `edges` has kReorderedEdgeCapacity items for each warp.
  BATTEN_DEVICE ReorderedWarp(const Gather& job, PointAt point_at, const SharedArray<int>& edges)
      : job_(job),

        point_at_(point_at),
        edges_(edges, kReorderedEdgeCapacity) {}

  /// Takes the points that next() numbers, one for each team or WarpStack::kNothing, for as long as
  /// has_more(). Those at an edge wait until they fill the warp, unless this call `is_last`.
  template <class HasMore, class Next>
  BATTEN_DEVICE void take(HasMore has_more, Next next, bool is_last) {
    BATTEN_NO_UNROLL
    while (true) {
      if (edges_.size() >= (is_last && !has_more() ? 1 : kWarpSize)) {
        take_edge(edges_.pop());
      } else if (has_more()) {
        take_interior(next());
      } else {
        return;
      }
    }
  }

 private:
  /// Sets the point aside if it is not in the interior.
  BATTEN_DEVICE void take_interior(int number) {
    const bool exists = number != WarpStack::kNothing;
    const ListedPoint<V::kRank> point = exists ? point_at_(number) : ListedPoint<V::kRank>{};
    InteriorStencil<V> stencil(job_.space);
    const bool is_inner = exists && stencil.place(point.position) == Zone::interior;
    const int member = lane_index() % kTeam;
    if constexpr (kTeam == 1) {
      if (is_inner) write_sums(job_, sum_channel(job_, stencil, 0, 0), point.output_offset);
    } else {
      const Real own = is_inner ? sum_column(stencil, member) : 0;
      Sums<V, typename V::Row> rows{{own}, {}};
      BATTEN_UNROLL
      for (int k = 1; k < kTeam; ++k) rows.value[k] = shuffle(own, lane_index() + k);
      if (is_inner && member == 0)
        write_sums(job_, sum_last_axis(stencil, rows), point.output_offset);
    }
    edges_.push_if(exists && !is_inner && member == 0, number);
  }

  /// The sum over the taps that are k-th in their rows.
  [[nodiscard]] BATTEN_DEVICE Real sum_column(const InteriorStencil<V>& stencil, int k) const {
    const Real* const first = reinterpret_cast<const Real*>(job_.input().data) + stencil.first() +
                              stencil.offset(V::kRank - 1, k);
    return sum_rows(stencil, first, [](const auto& tap) { return *tap.address; }).value;
  }

  BATTEN_DEVICE void take_edge(int number) const {
    if (number == WarpStack::kNothing) return;
    const ListedPoint<V::kRank> point = point_at_(number);
    FoldedStencil<V> stencil;
    const bool has_taps = stencil.place(job_.space, point.position);
    write_sums(job_, has_taps ? sum_channel(job_, stencil, 0, 0) : constant_sums<V>(job_.cvals[0]),
               point.output_offset);
  }

  const Gather& job_;
  PointAt point_at_;
  WarpStack edges_;
};

}  // namespace batten::detail::ndimage::gpu
