// The kernel for a Scatter, a few bricks a block.
#include <algorithm>
#include <type_traits>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "kernels/ndimage/float_gather.hpp"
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

/// One thread's points, in its block's channels. A tile takes Count turns at once.
template <class V, class Job, int Count>
class ScatteredPoints {
  using Point = GatherPoint<V::kAxes>;
  using Real = typename V::Real;
  using Tile = ScatterTile<V, Count>;

 public:
  BATTEN_DEVICE ScatteredPoints(const Job& job, const PointBricks& bricks,
                                const ScatterMemory& memory, int thread)
      : job_(job), bricks_(bricks), memory_(memory) {
    const ThreadPoints<V> own = bricks.share<V>(job.gather, thread);
    turns_ = own.turns;
    item_ = own.item;
    first_channel_ = own.first_channel;
    channels_ =
        job.gather.kMayHaveChannels ? static_cast<int>(own.end_channel - own.first_channel) : 1;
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
    for (int turn = 0; turn < block_turns; turn += Count) {
      Tile tile(job_.gather.space, job_.sums, memory_.tile);
      const auto [reached, edges] = place_points(tile, turn);
      if (tile.fit()) {
        left |= (edges | (add_channels(tile, turn) << kSpoils)) << turn;
      } else {
        left |= reached << turn;
        sync_block();
      }
    }
    return left;
  }

  /// Adds to the global sums, and spoils those that a value which is not finite reaches.
  BATTEN_DEVICE void add_directly(int turn, bool only_spoils) const {
    const Point point = point_at(turn);
    FoldedStencil<V> stencil;
    if (!stencil.place(job_.gather.space, position(point))) return;
    BATTEN_NO_UNROLL
    for (int c = 0; c < channels_; ++c) {
      const auto slice = job_.slice(item_, first_channel_ + c);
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

  [[nodiscard]] BATTEN_DEVICE Point point_at(int turn) const {
    return first_.moved(bricks_.turn(), turn);
  }

  [[nodiscard]] BATTEN_DEVICE typename V::Position position(const Point& point) const {
    return position_of<V>(job_.gather, memory_.item_map, point);
  }

  /// A bit for each of a tile's points.
  struct Zones {
    unsigned reached = 0;
    unsigned edges = 0;
  };

  /// Brings the points from `turn` on to the tile.
  BATTEN_DEVICE Zones place_points(Tile& tile, int turn) const {
    Zones zones;
    if (turn >= turns_) return zones;
    std::array<typename V::Position, Count> x;  // All their loads are in flight together.
    BATTEN_UNROLL
    for (int i = 0; i < Count; ++i) {
      x[i] = position(point_at(std::min(turn + i, turns_ - 1)));
      if (turn + i + Count < turns_) prefetch_point<V>(job_.gather, point_at(turn + i + Count));
    }
    BATTEN_UNROLL
    for (int i = 0; i < Count; ++i) {
      const Zone zone = turn + i < turns_ ? tile.place(i, x[i]) : Zone::outside;
      zones.reached |= zone == Zone::outside ? 0 : 1U << i;
      zones.edges |= zone == Zone::edge ? 1U << i : 0;
    }
    return zones;
  }

  /// Adds the finite values of the tile's points, which start at `turn`. Returns a bit for each
  /// point that has a value which is not finite.
  BATTEN_DEVICE unsigned add_channels(const Tile& tile, int turn) const {
    unsigned spoilt = 0;
    BATTEN_NO_UNROLL
    for (int c = 0; c < channels_; ++c) {
      const auto slice = job_.slice(item_, first_channel_ + c);
      std::array<Real, Count> scaled;
      BATTEN_UNROLL
      for (int i = 0; i < Count; ++i) {
        const double value =
            tile.has_stencil(i) ? job_.value(slice, point_at(turn + i).output_offset) : 0;
        const bool is_finite = FixedSums::is_finite(value);
        scaled[i] = static_cast<Real>(job_.sums.scaled(is_finite ? value : 0, slice.number));
        spoilt |= is_finite ? 0 : 1U << i;
      }
      BATTEN_NO_UNROLL
      for (int word = 0; word < (kIsNarrow ? 1 : job_.sums.word_count); ++word) {
        if (c > 0 || word > 0) sync_block();
        tile.add(scaled, slice.first_cell, word);
      }
    }
    return spoilt;
  }

  BATTEN_DEVICE void add(Index cell, Real term) const {
    if constexpr (kIsNarrow) {
      atomic_add(job_.sums.word_at(cell, 0), Limbs::of(job_.sums, term, 0).joined());
    } else {
      job_.sums.add(cell, term);
    }
  }

  const Job& job_;
  const PointBricks& bricks_;
  const ScatterMemory& memory_;
  Point first_;
  int turns_;
  int channels_;
  Index item_;
  Index first_channel_;
};

/// Job is a ScatterOf.
template <class V, class Shape, class Job>
BATTEN_KERNEL(1 << Shape::kThreadBits, Shape::kBlocks)
scatter_kernel(const Job job, const PointBricks bricks, const ScatterMemory memory) {
  using Points = ScatteredPoints<V, Job, Shape::kTilePoints>;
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

template <class V, class Shape, class Job>
void launch_scatter(const Executor& executor, const Job& job) {
  static_assert((Shape::kTilePoints << Shape::kThreadBits) <= 1 << tuned::kMostTilePointBits);
  const DeviceLimits limits = device_limits(executor.device());
  const PointBricks bricks(job.gather, Shape::kThreadBits, tuned::kFastestLead,
                           tuned::kGroupChannels,
                           Index{limits.multiprocessors} * tuned::kBlocksPerMultiprocessor);
  SharedLayout layout;
  ScatterMemory memory{layout.add<PointMap>(job.gather.has_stored_maps() ? 1 : 0), {}, {}};
  if constexpr (kHasTiles<V>) {
    using Tile = ScatterTile<V, Shape::kTilePoints>;
    memory.edges = layout.add<int>(bricks.warps() * kEdgeCapacity);
    memory.tile.bounds = layout.add<int>(bricks.warps() * Tile::kBounds);
    const int room =
        std::min(tuned::kTileBytes, limits.shared_bytes) - kWarpSize;  // For alignment.
    const int fitting = (room - layout.bytes()) / int{sizeof(Limbs)};
    const int cells = std::min(fitting, Tile::most_cells(bricks.shape(0).threads));
    memory.tile.high_limbs = layout.add<int>(cells);
    memory.tile.low_limbs = layout.add<int>(cells);
  }
  launch(executor, scatter_kernel<V, Shape, Job>, bricks.shape(layout.bytes()), job, bricks,
         memory);
}

}  // namespace

void run(const Executor& executor, const Scatter& job) {
  visit_variant<false>(job.gather, [&]<class V>(V) {
    using Compiled = std::conditional_t<tuned::kHasFloatKernel<V>, V, InFloat64<V>>;
    visit_derived_job<Compiled>(job.gather, [&]<class GatherJob>(const GatherJob& typed) {
      using Shape = std::conditional_t<std::is_same_v<GatherJob, Gather>, tuned::UsualShape<V>,
                                       tuned::LinearShape>;
      launch_scatter<Compiled, Shape>(executor,
                                      ScatterOf<GatherJob>{typed, job.sums, job.slice_cells});
    });
  });
}

}  // namespace batten::detail::ndimage::gpu
