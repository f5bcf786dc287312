#include <bit>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::gpu {
namespace {

namespace tuned = tuning::gather;

/// The bits that number `extent` things.
int bits_for(Index extent) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(extent - 1)));
}

class BrickPlanner {
 public:
  BrickPlanner(const Gather& job, int multiprocessors)
      : job_(job), blocks_wanted_(Index{multiprocessors} * tuned::kBlocksPerMultiprocessor) {
    std::ranges::sort(fastest_, {}, [&](int a) {
      return std::tuple(job.to[a].extent == 1, std::abs(job.to[a].stride), -a);
    });
    share_batch_among_threads();
    share_points_among_threads();
    add_batch_turns();
    add_point_turns();
  }

  [[nodiscard]] Bricks bricks() const {
    Bricks bricks = bricks_;

    bricks.count = static_cast<unsigned>(shape().blocks);
    for (int a = 0; a < kMaxRank; ++a)
      bricks.points[a].bricks = Divisor(count(bricks.points[a], job_.to[a].extent));
    bricks.batch.bricks = Divisor(count(bricks.batch, job_.batch.inner_extent()));
    return bricks;
  }

  [[nodiscard]] int fastest_axis() const { return fastest_[0]; }

  [[nodiscard]] Launch shape() const {
    Index blocks = job_.batch.count() / job_.batch.inner_extent() *
                   count(bricks_.batch, job_.batch.inner_extent());
    for (int a = 0; a < kMaxRank; ++a) blocks *= count(bricks_.points[a], job_.to[a].extent);
    return {blocks, 1 << bits_used_};
  }

 private:
  static Index count(const BrickAxis& axis, Index extent) {
    return ceil_div(extent, Index{axis.turns} << axis.bits);
  }

  /// Where the batch is the output's fastest axis, neighbouring threads take neighbouring arrays.
  void share_batch_among_threads() {
    const OutputAxis& points = job_.to[fastest_[0]];
    const Index extent = job_.batch.inner_extent();
    const bool is_fastest =
        points.extent == 1 || std::abs(job_.batch.inner_strides()[1]) < std::abs(points.stride);
    if (is_fastest && extent >= tuned::kAdjacentArrays) {
      bits_used_ = bricks_.batch.bits = std::min(bits_for(kWarpSize), bits_for(extent + 1) - 1);
    }
  }

  void share_points_among_threads() {
    int left = tuned::kThreadBits - bits_used_;
    const auto give = [&](int a, int most) {
      int& bits = bricks_.points[a].bits;
      const int more = std::min({left, most, bits_for(job_.to[a].extent) - bits});
      bits += more;
      left -= more;
    };
    give(fastest_[0], std::max(0, tuned::kFastestBits - bits_used_));
    give(fastest_[1], tuned::kMiddleBits);
    for (int i = 2; i < kMaxRank; ++i) give(fastest_[i], left);
    give(fastest_[1], tuned::kMiddleBits);
    for (const int a : fastest_) give(a, left);
    for (const int a : fastest_) {
      bricks_.points[a].shift = bits_used_;
      bits_used_ += bricks_.points[a].bits;
    }
  }

  /// Turns spread a thread's set-up, for as long as there are blocks enough to fill the device.
  [[nodiscard]] int turns_for(const BrickAxis& axis, Index extent, int most) const {
    const Index places = count(axis, extent);
    const Index wanted = std::clamp<Index>(shape().blocks / blocks_wanted_, 1, most);
    return static_cast<int>(ceil_div(places, ceil_div(places, wanted)));
  }

  void add_batch_turns() {
    bricks_.batch.turns = turns_for(bricks_.batch, job_.batch.inner_extent(), tuned::kBatchTurns);
    for (int i = 0; i < 2; ++i)
      bricks_.batch_turn[i] = job_.batch.inner_strides()[i] << bricks_.batch.bits;
  }

  void add_point_turns() {
    const bool is_linear_table =
        job_.how.order <= 1 && job_.positions.kind == Positions::Kind::table;
    const int most =
        ceil_div(is_linear_table ? tuned::kLinearTableTurns : tuned::kTurns, bricks_.batch.turns);
    int a = fastest_[0];
    for (const int slower : {fastest_[1], fastest_[2]}) {
      if (count(bricks_.points[slower], job_.to[slower].extent) >= most &&
          job_.to[slower].extent > 1)
        a = slower;
    }
    bricks_.points[a].turns = turns_for(bricks_.points[a], job_.to[a].extent, most);
    bricks_.turn = PointStep::along(job_, a, Index{1} << bricks_.points[a].bits);
  }

  const Gather& job_;
  Index blocks_wanted_;
  std::array<int, kMaxRank> fastest_{0, 1, 2, 3,
                                     4, 5, 6, 7};  // The points' axes, by output stride.
  int bits_used_ = 0;
  Bricks bricks_{};
};

/// The byte offsets of a gather's input, from the lowest to the highest.
std::pair<Index, Index> input_range(const Gather& job) {
  Index low = 0;
  Index high = 0;
  for (int r = 0; r < job.rank; ++r) {
    const Index first = job.from[r].offset_of(0);
    const Index last = job.from[r].offset_of(job.from[r].length - 1);
    low += std::min(first, last);
    high += std::max(first, last);
  }
  return {low, high};
}

/// Slabs pay where the input outgrows the cache, the points read each part of it several times, and
/// reading every position once a slab costs less than the misses that this saves.
Slabs plan_slabs(const Gather& job, int fastest, int cache_bytes) {
  constexpr Index kSectorBytes = 32;
  constexpr Index kFewestReads = 4;
  const Index line = job.to[fastest].extent;
  if (job.positions.kind != Positions::Kind::table || job.batch.count() > 1 || line < kWarpSize)
    return {};

  Index rows = 1;  // Of taps, each of which is a miss.
  for (int r = 1; r < job.rank; ++r) rows *= job.how.order + 1;
  const auto [low, high] = input_range(job);
  const int per_cache = tuned::slabs_per_cache(job.how.order);
  const auto count = ceil_div<Index>(high - low + 1, cache_bytes / per_cache);
  if (count < 3 || count > rows + rows / 2) return {};
  if (point_count(job) < kFewestReads * (high - low) / (kSectorBytes * rows)) return {};

  const auto& strides = job.positions.table_strides;
  Index centre = -kWarpSize / 2 * strides[fastest];
  for (int a = 0; a < kMaxRank; ++a) centre += job.to[a].extent / 2 * strides[a];
  return {static_cast<int>(count), low, (high - low) / count + 1, centre, strides[fastest]};
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  const DeviceLimits limits = device_limits(executor.device());
  const BrickPlanner planner(job, limits.multiprocessors);
  Launch shape = planner.shape();
  const Slabs slabs = plan_slabs(job, planner.fastest_axis(), limits.cache_bytes);
  shape.blocks = round_up<Index>(shape.blocks, slabs.count);
  visit_gather(job, [&](auto order, auto rank, auto real) {
    launch(executor, gather_kernel<decltype(order)::value, decltype(rank)::value, decltype(real)>,
           shape, job, Interior(job), planner.bricks(), slabs);
  });
}

}  // namespace batten::detail::gpu
