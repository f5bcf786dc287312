#include <bit>
#include <cmath>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "kernels/ndimage/bricks.cuh"
#include "kernels/ndimage/point_bricks.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::bricks;

/// The bits that number `extent` things.
int bits_for(Index extent) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(extent - 1)));
}

int fastest_input_axis(const Gather& job) {
  const auto pace = [&](int r) {
    return std::pair(job.space.axes[r].length == 1, std::abs(job.space.axes[r].stride));
  };
  int fastest = 0;
  for (int r = 1; r < job.space.rank; ++r) {
    if (pace(r) <= pace(fastest)) fastest = r;
  }
  return fastest;
}

/// The points' axes, by output stride.
std::array<int, kMaxRank> fastest_point_axes(const Gather& job) {
  std::array<int, kMaxRank> axes{0, 1, 2, 3, 4, 5, 6, 7};
  std::ranges::sort(axes, {}, [&](int a) {
    const bool is_flat = job.to[a].extent == 1;
    return std::tuple(is_flat, is_flat ? 0 : std::abs(job.to[a].stride), -a);
  });
  return axes;
}

/// Deals out a block's bits of threads in turn to the three fastest axes, and to the others once
/// those are covered. The fastest axis starts `lead` ahead. Returns the bits that it has dealt.
int deal_thread_bits(const Gather& job, int thread_bits, int lead,
                     std::array<BrickAxis, kMaxRank>& points) {
  const std::array<int, kMaxRank> fastest = fastest_point_axes(job);
  const auto is_covered = [&](int a) { return points[a].bits >= bits_for(job.to[a].extent); };
  const auto turn_of = [&](const int& a) {
    const auto place = &a - fastest.data();
    return std::tuple(is_covered(a), place >= kMaxFixedRank,
                      points[a].bits - (place == 0 ? lead : 0));
  };
  int dealt = 0;
  for (; dealt < thread_bits; ++dealt) {
    const int a = *std::ranges::min_element(fastest, {}, turn_of);
    if (is_covered(a) && dealt >= bits_for(kWarpSize)) break;
    ++points[is_covered(a) ? fastest[0] : a].bits;
  }
  for (int shift = 0; const int a : fastest) {
    points[a].shift = shift;
    shift += points[a].bits;
  }
  return dealt;
}

class BrickPlanner {
 public:
  BrickPlanner(const Gather& job, int multiprocessors)
      : job_(job),
        fastest_(fastest_point_axes(job)),
        blocks_wanted_(Index{multiprocessors} *
                       tuned::blocks_per_multiprocessor(job.space.order, job.has_stored_maps())) {
    share_channels_among_threads();
    share_points_among_threads(choose_shape());
    add_channel_turns();
    add_point_turns();
  }

  [[nodiscard]] BrickPlan plan() const {
    Bricks bricks = bricks_;
    for (int a = 0; a < kMaxRank; ++a)
      bricks.points[a].bricks = Divisor(count(bricks.points[a], job_.to[a].extent));
    bricks.channels.bricks = Divisor(count(bricks.channels, job_.channels.inner_extent()));
    bricks.per_item = Divisor(blocks() / job_.items.count);
    return {bricks, {blocks(), 1 << bits_used_}};
  }

 private:
  static Index count(const BrickAxis& axis, Index extent) {
    return ceil_div(extent + axis.lean.greatest_lag(), Index{axis.turns} << axis.bits);
  }

  [[nodiscard]] Index blocks() const {
    Index blocks = job_.items.count * (job_.channels.count() / job_.channels.inner_extent()) *
                   count(bricks_.channels, job_.channels.inner_extent());
    for (int a = 0; a < kMaxRank; ++a) blocks *= count(bricks_.points[a], job_.to[a].extent);
    return blocks;
  }

  /// Where many channels lie side by side in the output, neighbouring threads take them.
  void share_channels_among_threads() {
    const OutputAxis& points = job_.to[fastest_[0]];
    const Index extent = job_.channels.inner_extent();
    const bool is_fastest =
        points.extent == 1 || std::abs(job_.channels.inner_strides()[1]) < std::abs(points.stride);
    if (is_fastest && extent >= tuned::kAdjacentChannels) {
      bits_used_ = bricks_.channels.bits = std::min(bits_for(kWarpSize), bits_for(extent + 1) - 1);
    }
  }

  tuned::BrickShape choose_shape() {
    const bool is_oblique =
        job_.kind() == PositionKind::matrix || job_.kind() == PositionKind::projective;
    if (job_.kind() == PositionKind::matrix && try_to_lean()) return tuned::kWide;
    if (try_to_follow_input()) return tuned::kTransposed;
    return is_oblique ? tuned::kCompact : tuned::kWide;
  }

  /// Positions mostly stay near their own indices. So where the input's fastest axis is not the
  /// output's, a warp spans both.
  bool try_to_follow_input() {
    if (job_.positions.point_rank != job_.space.rank || bits_used_ > 0) return false;
    const int a = kMaxRank - job_.space.rank + fastest_input_axis(job_);
    if (a == fastest_[0] || job_.to[a].extent == 1) return false;
    auto* const place = std::ranges::find(fastest_, a);
    std::rotate(fastest_.begin() + 1, place, place + 1);
    return true;
  }

  /// A lean needs a whole warp along the fastest axis, and leaves threads idle at the ends of the
  /// others.
  bool try_to_lean() {
    constexpr Index kLagsPerExtent = 4;
    if (job_.positions.point_rank != job_.space.rank || job_.space.rank < 2 ||
        job_.space.rank > kMaxFixedRank || bits_used_ > 0 ||
        job_.to[fastest_[0]].extent < kWarpSize) {
      return false;
    }
    const RowFollower follower{static_cast<std::int8_t>(fastest_input_axis(job_)),
                               static_cast<std::int8_t>(fastest_[0] - kFirstLeaningAxis)};
    constexpr float kForAnyMap = tuned::kSteepestStoredLean;
    const Rises rises = job_.has_stored_maps()
                            ? Rises{kForAnyMap, kForAnyMap, kForAnyMap}
                            : follower.rises(job_.positions.map, job_.space.rank);
    if (!RowFollower::are_within(rises, tuned::kSteepestLean)) return false;
    const int lanes =
        tuned::leaning_lanes(std::llround(std::pow(job_.space.order + 1, job_.space.rank)));
    auto points = bricks_.points;
    for (int a = kMaxRank - job_.space.rank; a < kMaxRank; ++a) {
      if (a == fastest_[0]) continue;
      points[a].lean = Lean::of(rises[a - kFirstLeaningAxis], lanes);
      if (points[a].lean.greatest_lag() * kLagsPerExtent > job_.to[a].extent) return false;
    }
    bricks_.points = points;
    if (job_.has_stored_maps()) bricks_.follower = follower;
    return true;
  }

  void share_points_among_threads(const tuned::BrickShape& shape) {
    int left = tuned::kThreadBits - bits_used_;
    const auto give = [&](int a, int most) {
      int& bits = bricks_.points[a].bits;
      const int more = std::min({left, most, bits_for(job_.to[a].extent) - bits});
      bits += more;
      left -= more;
    };
    give(fastest_[0], std::max(0, shape.fastest_bits - bits_used_));
    give(fastest_[1], shape.middle_bits);
    for (int i = 2; i < kMaxRank; ++i) give(fastest_[i], left);
    give(fastest_[1], shape.middle_bits);
    for (const int a : fastest_) give(a, left);
    bricks_.points[fastest_[0]].bits +=
        std::max(0, bits_for(kWarpSize) - tuned::kThreadBits + left);
    for (const int a : fastest_) {
      bricks_.points[a].shift = bits_used_;
      bits_used_ += bricks_.points[a].bits;
    }
  }

  /// Turns spread a thread's set-up, for as long as there are blocks enough to fill the device.
  [[nodiscard]] int turns_for(const BrickAxis& axis, Index extent, int most) const {
    const Index places = count(axis, extent);
    const Index wanted = std::clamp<Index>(blocks() / blocks_wanted_, 1, most);
    return static_cast<int>(ceil_div(places, ceil_div(places, wanted)));
  }

  void add_channel_turns() {
    bricks_.channels.turns =
        turns_for(bricks_.channels, job_.channels.inner_extent(), tuned::kChannelTurns);
    for (std::size_t i = 0; i < bricks_.channel_turn.size(); ++i)
      bricks_.channel_turn[i] = job_.channels.inner_strides()[i] << bricks_.channels.bits;
  }

  void add_point_turns() {
    const bool is_linear_table = job_.space.order <= 1 && reads_table(job_.kind());
    const int usual = job_.has_stored_maps() ? tuned::kStoredMapTurns : tuned::kTurns;
    const int most =
        ceil_div(is_linear_table ? tuned::kLinearTableTurns : usual, bricks_.channels.turns);
    int a = fastest_[0];
    for (const int slower : {fastest_[1], fastest_[2]}) {
      if (count(bricks_.points[slower], job_.to[slower].extent) >= most &&
          job_.to[slower].extent > 1)
        a = slower;
    }
    bricks_.points[a].turns = turns_for(bricks_.points[a], job_.to[a].extent, most);
    bricks_.turn = PointMove::along(job_, a, Index{1} << bricks_.points[a].bits);
  }

  const Gather& job_;
  std::array<int, kMaxRank> fastest_;
  Index blocks_wanted_;
  int bits_used_ = 0;
  Bricks bricks_{};
};

}  // namespace

BrickPlan plan_bricks(const Gather& job, int multiprocessors) {
  return BrickPlanner(job, multiprocessors).plan();
}

PointBricks::PointBricks(const Gather& job, int thread_bits, int fastest_lead, Index group_channels,
                         Index blocks_wanted)
    : group_channels_(group_channels),
      groups_(ceil_div(job.channels.count(), group_channels)),
      threads_(1 << deal_thread_bits(job, thread_bits, fastest_lead, points_)),
      blocks_(job.items.count * groups_.value()) {
  const auto count = [&](int a) {
    return ceil_div(job.to[a].extent, Index{points_[a].turns} << points_[a].bits);
  };
  Index bricks = blocks_;
  int longest = kMaxRank - 1;
  for (int a = kMaxRank - 1; a >= 0; --a) {
    bricks *= count(a);
    if (count(a) >= count(longest) && count(a) > 1) longest = a;
  }
  const Index most = std::clamp<Index>(bricks / blocks_wanted, 1, kMostTurns);
  points_[longest].turns =
      static_cast<int>(ceil_div(count(longest), ceil_div(count(longest), most)));
  turn_ = PointMove::along(job, longest, Index{1} << points_[longest].bits);
  for (int a = 0; a < kMaxRank; ++a) {
    points_[a].bricks = Divisor(count(a));
    blocks_ *= count(a);
  }
}

}  // namespace batten::detail::ndimage::gpu
