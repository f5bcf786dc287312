// The kernel for a Gather of scattered points. Blocks start roughly in order, so the device works
// on one slab at a time.
#pragma once

#include <algorithm>
#include <array>

#include <batten/ndimage/detail/stencil.hpp>

#include "kernels/core/warp_stack.cuh"
#include "kernels/ndimage/slabs.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::gpu {

struct SlabPlan {
  static constexpr int kScanned = tuning::slab_gather::kScannedAtOnce * kWarpSize;  ///< By a warp.
  static constexpr int kFoundCapacity = kScanned + kWarpSize;
  static constexpr int kEdgeCapacity = 2 * kWarpSize;

  Slabs slabs;
  int blocks_per_slab;
  SharedArray<int> found;
  SharedArray<int> edges;
};

/// Finds the points that lie in a slab, and takes them once there are enough to keep a warp busy.
template <int Order, int Rank, class Real>
class SlabWarp {
 public:
  BATTEN_DEVICE SlabWarp(const Gather& job, const Interior& interior, const SlabPlan& plan)
      : job_(job),
        interior_(interior),
        slabs_(plan.slabs),
        found_(plan.found, SlabPlan::kFoundCapacity),
        edges_(plan.edges, SlabPlan::kEdgeCapacity) {}

  /// Looks at SlabPlan::kScanned points from `first` on.
  BATTEN_DEVICE void scan(int slab, int first) {
    constexpr int kCount = tuning::slab_gather::kScannedAtOnce;
    const auto point = [&](int i) { return first + i * kWarpSize + lane_index(); };
    const auto x = job_.positions.table.read<float, kCount>([&](int i) {
      return slabs_.coordinate + std::min(point(i), slabs_.points - 1) * slabs_.table_stride;
    });
    BATTEN_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const bool is_own = point(i) < slabs_.points && slabs_.slab_of(x[i]) == slab;
      if (is_own) prefetch_position(point(i));
      found_.push_if(is_own, point(i));
    }
  }

  /// Unless `all`, it leaves those points that would not fill the warp.
  BATTEN_DEVICE void take_found(bool all) {
    BATTEN_NO_UNROLL
    while (true) {
      const bool drains = all && found_.size() == 0;
      if (edges_.size() >= (drains ? 1 : kWarpSize)) {
        take_edge(edges_.pop());
      } else if (found_.size() >= (all ? 1 : kWarpSize / kTeam)) {
        take_interior(found_.pop<kTeam>());
      } else {
        return;
      }
    }
  }

 private:
  /// Lanes that share a point, one for each column of its taps. A load of theirs then touches one
  /// line of the cache, where it would else touch one a lane.
  static constexpr int kTeam = Order == 1 ? 1 : Order + 1;

  [[nodiscard]] BATTEN_DEVICE Index table_offset(int point, int r) const {
    return point * slabs_.table_stride + r * job_.positions.table_step;
  }

  BATTEN_DEVICE void prefetch_position(int point) const {
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) prefetch(job_.positions.table.data + table_offset(point, r));
  }

  [[nodiscard]] BATTEN_DEVICE std::array<double, Rank> position(int point) const {
    return job_.positions.table.read<double, Rank>([&](int r) { return table_offset(point, r); });
  }

  BATTEN_DEVICE void write(int point, Real value) const {
    job_.output.write(value, point * slabs_.output_stride);
  }

  /// Sets the point aside if it is not in the interior.
  BATTEN_DEVICE void take_interior(int point) {
    InteriorStencil<Order, Rank, Real> stencil;
    const bool exists = point != WarpStack::kNothing;
    const bool is_inner =
        exists && stencil.place(job_, interior_, position(point)) == Zone::interior;
    const int member = lane_index() % kTeam;
    if constexpr (kTeam == 1) {
      if (is_inner) write(point, stencil.value(job_, 0));
    } else {
      const Real own = is_inner ? stencil.column(job_, member) : 0;
      std::array<Real, kTeam> columns{own};
      BATTEN_UNROLL
      for (int k = 1; k < kTeam; ++k) columns[k] = shuffle(own, lane_index() + k);
      if (is_inner && member == 0) write(point, stencil.blend_columns(columns));
    }
    edges_.push_if(exists && !is_inner && member == 0, point);
  }

  BATTEN_DEVICE void take_edge(int point) const {
    if (point == WarpStack::kNothing) return;
    Stencil<Order, Rank, Real> stencil;
    const bool inside = stencil.place(job_, position(point));
    write(point, inside ? stencil.value(job_, 0) : static_cast<Real>(job_.how.cval));
  }

  const Gather& job_;
  const Interior& interior_;
  const Slabs& slabs_;
  WarpStack found_;
  WarpStack edges_;
};

template <int Order, int Rank, class Real>
BATTEN_KERNEL(tuning::slab_gather::kThreads, (tuning::slab_gather::kBlocks<Order, Real>))
slab_gather_kernel(const Gather job, const Interior interior, const SlabPlan plan) {
  if (!plan.slabs.are_needed(job.positions.table)) return;
  SlabWarp<Order, Rank, Real> warp(job, interior, plan);
  const int slab = static_cast<int>(block_index()) / plan.blocks_per_slab;
  const int block = static_cast<int>(block_index()) % plan.blocks_per_slab;
  const int warps = block_size() / kWarpSize;
  const int step = plan.blocks_per_slab * warps * SlabPlan::kScanned;
  BATTEN_NO_UNROLL
  for (int first = (block * warps + thread_index() / kWarpSize) * SlabPlan::kScanned;
       first < plan.slabs.points; first += step) {
    warp.scan(slab, first);
    warp.take_found(first + step >= plan.slabs.points);
  }
}

}  // namespace batten::detail::gpu
