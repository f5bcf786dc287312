// A warp's work on points of a Gather that it is handed in any order.
#pragma once

#include <array>

#include <batten/ndimage/detail/stencil.hpp>

#include "kernels/core/warp_stack.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

template <int Rank>
struct ListedPoint {
  std::array<double, Rank> position;
  Index output_offset;
};

inline constexpr int kReorderedEdgeCapacity = 2 * kWarpSize;

/// point_at(number) gives a ListedPoint. The whole warp makes each call.
template <int Order, int Rank, class Real, class PointAt>
class ReorderedWarp {
 public:
  /// Lanes that share a point, one for each column of its taps. A load of theirs then touches one
  /// line of the cache, where it would else touch one a lane.
  static constexpr int kTeam = Order == 1 ? 1 : Order + 1;
  static constexpr int kTeams = kWarpSize / kTeam;

  /// `edges` has kReorderedEdgeCapacity items for each warp.
  BATTEN_DEVICE ReorderedWarp(const Gather& job, const Interior& interior, PointAt point_at,
                              const SharedArray<int>& edges)
      : job_(job),
        interior_(interior),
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
    const ListedPoint<Rank> point = exists ? point_at_(number) : ListedPoint<Rank>{};
    InteriorStencil<Order, Rank, Real> stencil;
    const bool is_inner =
        exists && stencil.place(job_, interior_, point.position) == Zone::interior;
    const int member = lane_index() % kTeam;
    if constexpr (kTeam == 1) {
      if (is_inner) job_.output.write(stencil.value(job_, 0), point.output_offset);
    } else {
      const Real own = is_inner ? stencil.column(job_, member) : 0;
      std::array<Real, kTeam> columns{own};
      BATTEN_UNROLL
      for (int k = 1; k < kTeam; ++k) columns[k] = shuffle(own, lane_index() + k);
      if (is_inner && member == 0)
        job_.output.write(stencil.blend_columns(columns), point.output_offset);
    }
    edges_.push_if(exists && !is_inner && member == 0, number);
  }

  BATTEN_DEVICE void take_edge(int number) const {
    if (number == WarpStack::kNothing) return;
    const ListedPoint<Rank> point = point_at_(number);
    Stencil<Order, Rank, Real> stencil;
    const bool inside = stencil.place(job_, point.position);
    job_.output.write(inside ? stencil.value(job_, 0) : static_cast<Real>(job_.how.cval),
                      point.output_offset);
  }

  const Gather& job_;
  const Interior& interior_;
  PointAt point_at_;
  WarpStack edges_;
};

}  // namespace batten::detail::ndimage::gpu
