// The kernel for a Scatter, a few bricks a block.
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

/// A turn's bit, moved up by this, asks only to spoil what its values that are not finite reach.
constexpr int kSpoils = PointBricks::kMostTurns;

struct ScatterMemory {
  SharedArray<PointMap> item_map;
  SharedArray<int> edges;
  TileMemory tile;
};

/// One thread's points, in its block's channels.
template <class V>
class ScatteredPoints {
  using Point = GatherPoint<V::kAxes>;
  using Real = typename V::Real;

 public:
  BATTEN_DEVICE ScatteredPoints(const Scatter& job, const PointBricks& bricks,
                                const ScatterMemory& memory, int thread)
      : job_(job), bricks_(bricks), memory_(memory) {
    const ThreadPoints<V> own = bricks.share<V>(job.gather, thread);
    turns_ = own.turns;
    item_ = own.item;
    first_channel_ = own.first_channel;
    channels_ = static_cast<int>(own.end_channel - own.first_channel);
    first_ = point_in_item<V>(job.gather, item_, own.first);
  }

  [[nodiscard]] BATTEN_DEVICE Index item() const { return item_; }
  [[nodiscard]] BATTEN_DEVICE int turns() const { return turns_; }

  /// Takes every turn that a tile can, and returns a bit for each of the others. The whole block
  /// calls it.
  [[nodiscard]] BATTEN_DEVICE unsigned add_through_tiles() const {
    clear_tile(memory_.tile);
    unsigned left = 0;
    const int block_turns = bricks_.block_turns<V>(job_.gather);
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < block_turns; ++turn) {
      const Point point = first_.moved(bricks_.turn(), turn);
      if (turn + 1 < turns_) prefetch_point<V>(job_.gather, point.moved(bricks_.turn(), 1));
      ScatterTile<V> tile(job_, memory_.tile);
      const Zone zone = turn < turns_ ? tile.place(position(point)) : Zone::outside;
      const bool is_tiled = tile.fit();
      if (zone == Zone::edge || (zone == Zone::interior && !is_tiled)) left |= 1U << turn;
      if (!is_tiled) {
        sync_block();
      } else if (!add_channels(tile, zone == Zone::interior, point.output_offset)) {
        left |= 1U << (kSpoils + turn);
      }
    }
    return left;
  }

  /// Adds to the global sums, and spoils those that a value which is not finite reaches.
  BATTEN_DEVICE void add_directly(int turn, bool only_spoils) const {
    const Point point = first_.moved(bricks_.turn(), turn);
    FoldedStencil<V> stencil;
    if (!stencil.place(job_.gather.space, position(point))) return;
    BATTEN_NO_UNROLL
    for (int c = 0; c < channels_; ++c) {
      const Scatter::Slice slice = job_.slice(item_, first_channel_ + c);
      const double value = job_.value(slice, point.output_offset);
      const Index first = slice.first_cell + stencil.first();
      if (!FixedSums::is_finite(value)) {
        spread(stencil, first, 0.0, [&](Index cell, double) { job_.sums.spoil(cell); });
      } else if (!only_spoils) {
        spread(stencil, first, static_cast<Real>(job_.sums.scaled(value, slice.number)),
               [&](Index cell, Real term) { add(cell, term); });
      }
    }
  }

 private:
  static constexpr bool kIsNarrow = std::is_same_v<Real, float>;

  [[nodiscard]] BATTEN_DEVICE typename V::Position position(const Point& point) const {
    return position_of<V>(job_.gather, memory_.item_map, point);
  }

  /// Adds the finite values at `offset` if this thread has a stencil, and returns whether all are.
  BATTEN_DEVICE bool add_channels(const ScatterTile<V>& tile, bool has_stencil,
                                  Index offset) const {
    bool are_finite = true;
    BATTEN_NO_UNROLL
    for (int c = 0; c < channels_; ++c) {
      const Scatter::Slice slice = job_.slice(item_, first_channel_ + c);
      const double value = has_stencil ? job_.value(slice, offset) : 0;
      const bool is_finite = FixedSums::is_finite(value);
      const auto scaled = static_cast<Real>(job_.sums.scaled(is_finite ? value : 0, slice.number));
      are_finite = are_finite && is_finite;
      BATTEN_NO_UNROLL
      for (int word = 0; word < (kIsNarrow ? 1 : job_.sums.word_count); ++word) {
        if (c > 0 || word > 0) sync_block();
        tile.add(scaled, slice.first_cell, word);
      }
    }
    return are_finite;
  }

  BATTEN_DEVICE void add(Index cell, Real term) const {
    if constexpr (kIsNarrow) {
      atomic_add(job_.sums.word_at(cell, 0), Limbs::of(job_.sums, term, 0).joined());
    } else {
      job_.sums.add(cell, term);
    }
  }

  const Scatter& job_;
  const PointBricks& bricks_;
  const ScatterMemory& memory_;
  Point first_;
  int turns_;
  int channels_;
  Index item_;
  Index first_channel_;
};

template <class V>
BATTEN_KERNEL(1 << tuned::kThreadBits, tuned::kBlocks<V>)
scatter_kernel(const Scatter job, const PointBricks bricks, const ScatterMemory memory) {
  using Points = ScatteredPoints<V>;
  const Points own(job, bricks, memory, thread_index());
  if (job.gather.has_stored_maps()) load_item_map<V>(job.gather, own.item(), memory.item_map[0]);
  if constexpr (kHasTiles<V>) {
    share_out_bits(own.add_through_tiles(), memory.edges, [&](int thread, int bit) {
      Points(job, bricks, memory, thread).add_directly(bit % kSpoils, bit >= kSpoils);
    });
  } else {
    BATTEN_NO_UNROLL
    for (int turn = 0; turn < own.turns(); ++turn) own.add_directly(turn, false);
  }
}

template <class V>
void launch_scatter(const Executor& executor, const Scatter& job) {
  const DeviceLimits limits = device_limits(executor.device());
  const PointBricks bricks(job.gather, tuned::kThreadBits, tuned::kGroupChannels,
                           Index{limits.multiprocessors} * tuned::kBlocksPerMultiprocessor);
  SharedLayout layout;
  ScatterMemory memory{layout.add<PointMap>(job.gather.has_stored_maps() ? 1 : 0), {}, {}};
  if constexpr (kHasTiles<V>) {
    memory.edges = layout.add<int>(bricks.warps() * kEdgeCapacity);
    memory.tile.bounds = layout.add<int>(bricks.warps() * ScatterTile<V>::kBounds);
    const int room =
        std::min(tuned::kTileBytes, limits.shared_bytes) - kWarpSize;  // For alignment.
    const int fitting = (room - layout.bytes()) / int{sizeof(Limbs)};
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
