// The kernel for a Scatter, one brick a block.
#include <algorithm>
#include <type_traits>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "kernels/ndimage/point_bricks.cuh"
#include "kernels/ndimage/scatter_tile.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::scatter;

/// At order 0 no tile pays, since a point has one tap.
template <class V>
constexpr bool kHasTiles = V::kRank != kAnyRank && V::kOrder > 0;

struct ScatterMemory {
  SharedArray<PointMap> item_map;
  TileMemory tile;
};

/// One thread's point, in its block's channels.
template <class V>
class ScatteredPoint {
 public:
  /// The whole block constructs one.
  BATTEN_DEVICE ScatteredPoint(const Scatter& job, const PointBricks& bricks,
                               const ScatterMemory& memory)
      : job_(job),
        memory_(memory),
        own_(bricks.take<V>(job.gather, memory.item_map)),
        point_(point_in_item<V>(job.gather, own_.item, own_.indices)) {}

  /// The whole block calls it.
  BATTEN_DEVICE void scatter() const {
    bool is_tiled = false;
    if constexpr (kHasTiles<V>) {
      ScatterTile<V> tile(job_, memory_.tile);
      if (own_.exists) tile.place(position());
      is_tiled = tile.fit();
      if (is_tiled && add_through(tile)) return;
    }
    if (own_.exists) add_directly(is_tiled);
  }

 private:
  [[nodiscard]] BATTEN_DEVICE typename V::Position position() const {
    return position_of<V>(job_.gather, memory_.item_map, point_);
  }

  /// Adds the finite values, and returns whether all are finite.
  BATTEN_DEVICE bool add_through(const ScatterTile<V>& tile) const {
    // Every thread needs the slice's first cell, so one with no point reads its item's first.
    const Index offset = own_.exists ? point_.output_offset : own_.item * job_.gather.items.output;
    bool are_finite = true;
    BATTEN_NO_UNROLL
    for (Index c = own_.first_channel; c < own_.end_channel; ++c) {
      const Scatter::Value value = job_.value(own_.item, c, offset);
      are_finite = are_finite && value.is_finite;
      const bool adds = tile.has_stencil() && value.is_finite;
      tile.add(static_cast<typename V::Real>(adds ? value.scaled : 0), value.first_cell);
    }
    return are_finite;
  }

  /// Adds to the global sums, and spoils those that a value which is not finite reaches.
  BATTEN_DEVICE void add_directly(bool only_spoils) const {
    FoldedStencil<V> stencil;
    if (!stencil.place(job_.gather.space, position())) return;
    BATTEN_NO_UNROLL
    for (Index c = own_.first_channel; c < own_.end_channel; ++c) {
      const Scatter::Value value = job_.value(own_.item, c, point_.output_offset);
      const Index first = value.first_cell + stencil.first();
      if (!value.is_finite) {
        spread(stencil, first, 0.0, [&](Index cell, double) { job_.sums.spoil(cell); });
      } else if (!only_spoils) {
        spread(stencil, first, static_cast<typename V::Real>(value.scaled),
               [&](Index cell, auto term) { add(cell, term); });
      }
    }
  }

  BATTEN_DEVICE void add(Index cell, double term) const { job_.sums.add(cell, term); }

  BATTEN_DEVICE void add(Index cell, float term) const {
    atomic_add(job_.sums.word_at(cell, 0), Limbs::of(job_.sums, term, 0).joined());
  }

  const Scatter& job_;
  const ScatterMemory& memory_;
  BrickPoint<V> own_;
  GatherPoint<V::kAxes> point_;
};

template <class V>
BATTEN_KERNEL(1 << tuned::kThreadBits, tuned::kBlocks<V>)
scatter_kernel(const Scatter job, const PointBricks bricks, const ScatterMemory memory) {
  ScatteredPoint<V>(job, bricks, memory).scatter();
}

template <class V>
void launch_scatter(const Executor& executor, const Scatter& job) {
  const PointBricks bricks(job.gather, tuned::kThreadBits, tuned::kGroupChannels);
  SharedLayout layout;
  ScatterMemory memory{layout.add<PointMap>(job.gather.has_stored_maps() ? 1 : 0), {}};
  if constexpr (kHasTiles<V>) {
    memory.tile.bounds = layout.add<int>(ScatterTile<V>::kBounds * kWarpSize);
    const int room = std::min(tuned::kTileBytes, device_limits(executor.device()).shared_bytes);
    const int fitting = (room - layout.bytes()) / int{sizeof(Limbs) * kWarpSize} * kWarpSize;
    const int cells = std::min(fitting, ScatterTile<V>::most_cells(bricks.shape(0).threads));
    memory.tile.high_limbs = layout.add<int>(cells);
    memory.tile.low_limbs = layout.add<int>(cells);
  }
  launch(executor, scatter_kernel<V>, bricks.shape(layout.bytes()), job, bricks, memory);
}

}  // namespace

void run(const Executor& executor, const Scatter& job) {
  visit_variant<false>(job.gather, [&]<class V>(V) {
    launch_scatter<std::conditional_t<tuned::kHasFloatKernel<V>, V, InFloat64<V>>>(executor, job);
  });
}

}  // namespace batten::detail::ndimage::gpu
