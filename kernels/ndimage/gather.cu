#include <bit>
#include <cstdlib>

#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::gpu {
namespace {

using tuning::gather::kThreadBits;

/// The bits that number `extent` things.
int bits_for(Index extent) { return std::bit_width(static_cast<std::uint64_t>(extent - 1)); }

/// The points' axes, from the fastest in the output to the slowest.
std::array<int, kMaxRank> fastest_axes(const Gather& job) {
  const auto slowness = [&](int a) {
    return std::pair(job.to[a].extent == 1, std::abs(job.to[a].stride));
  };
  std::array<int, kMaxRank> axes{7, 6, 5, 4, 3, 2, 1, 0};
  std::sort(axes.begin(), axes.end(),
            [&](int a, int b) { return std::pair(slowness(a), b) < std::pair(slowness(b), a); });
  return axes;
}

/// Where the batch is the output's fastest axis, neighbouring threads share it.
int batch_bits(const Gather& job, int fastest) {
  const bool batch_is_fastest =
      job.to[fastest].extent == 1 ||
      std::abs(job.batch.inner_strides()[1]) < std::abs(job.to[fastest].stride);
  if (!batch_is_fastest || job.batch.inner_extent() < 8) return 0;
  return std::min(5, bits_for(job.batch.inner_extent() + 1) - 1);
}

Bricks plan_bricks(const Gather& job, int multiprocessors) {
  const std::array<int, kMaxRank> axes = fastest_axes(job);
  const int lane_bits = batch_bits(job, axes[0]);
  std::array<int, kMaxRank> bits{};
  int left = kThreadBits - lane_bits;
  const auto give = [&](int a, int most) {
    const int more = std::min({left, most, bits_for(job.to[a].extent) - bits[a]});
    bits[a] += more;
    left -= more;
  };
  give(axes[0], std::max(0, tuning::knob("GX", 4) - lane_bits));
  give(axes[1], tuning::knob("GY", 2));
  for (int i = 2; i < kMaxRank; ++i) give(axes[i], 3);
  give(axes[1], 2);
  for (const int a : axes) give(a, kThreadBits);

  Bricks bricks;
  int shift = lane_bits;
  for (const int a : axes) {
    bricks.points[a] = {{}, 1 << bits[a], shift, (1 << bits[a]) - 1, 0};
    shift += bits[a];
  }
  const auto count_blocks = [&] {
    Index blocks = 1;
    for (int a = 0; a < kMaxRank; ++a) {
      bricks.points[a].bricks = Divisor(ceil_div<Index>(job.to[a].extent, bricks.points[a].extent));
      blocks *= bricks.points[a].bricks.value();
    }
    return blocks;
  };
  const Index blocks_wanted = Index{multiprocessors} * 16;
  const int turns = tuning::knob("GT", 4);
  if (count_blocks() >= blocks_wanted * turns) {
    for (int i = 2; i >= 0; --i) {
      BrickAxis& axis = bricks.points[axes[i]];
      if (axis.bricks.value() < turns) continue;
      axis.step = axis.extent;
      axis.extent *= turns;
      bricks.turns = turns;
      break;
    }
  }
  const int lanes = 1 << lane_bits;
  const Index pieces = ceil_div(blocks_wanted, count_blocks());
  const Index extent =
      round_up<Index>(std::min<Index>(ceil_div(job.batch.count(), pieces), 16 * lanes), lanes);
  bricks.batch = {Divisor(ceil_div(job.batch.count(), extent)), static_cast<int>(extent), 0,
                  lanes - 1, lanes};
  return bricks;
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  const Bricks bricks = plan_bricks(job, device_limits(executor.device()).multiprocessors);
  Launch shape{bricks.batch.bricks.value(), bricks.batch.mask + 1};
  for (const BrickAxis& axis : bricks.points) {
    shape.blocks *= axis.bricks.value();
    shape.threads *= axis.mask + 1;
  }
  visit_gather(job, [&](auto order, auto rank, auto real) {
    launch(executor, gather_kernel<decltype(order)::value, decltype(rank)::value, decltype(real)>,
           shape, job, bricks);
  });
}

}  // namespace batten::detail::gpu
