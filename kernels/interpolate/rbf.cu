// Radial basis functions: the steps of one fit to all the points, and a warp for each local fit.
#include <algorithm>
#include <cstdint>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/local_rbf.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/interpolate/launchers.hpp"

namespace batten::detail::interpolate::gpu {
namespace {

struct OneWarp {
  static constexpr int kSize = kWarpSize;
  static constexpr int kRows = 1;

  BATTEN_DEVICE static int member() { return lane_index(); }
  BATTEN_DEVICE static void sync() { sync_warp(); }
  BATTEN_DEVICE static bool any(bool flag) { return ballot(flag) != 0; }

  BATTEN_DEVICE static std::int64_t greatest(std::int64_t own) {
    BATTEN_UNROLL
    for (int mask = kWarpSize / 2; mask > 0; mask /= 2) own = std::max(own, shuffle_xor(own, mask));
    return own;
  }
};

/// A block is one warp, which takes every `stride`-th query. Its system is in shared memory, or
/// else in its own part of `scratch`.
template <bool IsShared>
BATTEN_KERNEL(kWarpSize, 24)
local_rbf_kernel(const LocalRbfJob job, const Index count, const Index stride,
                 double* const scratch) {
  const LocalRbfSystem<OneWarp> system(
      job, IsShared ? reinterpret_cast<double*>(shared_memory())
                    : scratch + block_index() * job.scratch_size(OneWarp::kRows));
  for (Index query = block_index(); query < count; query += stride) system.solve(query);
}

}  // namespace

void run(const Executor& executor, Index count, const LocalRbfJob& job) {
  const DeviceLimits limits = device_limits(executor.device());
  const Index bytes = job.scratch_size(OneWarp::kRows) * Index{sizeof(double)};
  if (bytes <= limits.shared_bytes) {
    return launch(executor, local_rbf_kernel<true>, {count, kWarpSize, static_cast<int>(bytes)},
                  job, count, count, nullptr);
  }
  constexpr Index kScratchBytes = Index{1} << 29;
  const Index warps =
      std::min({count, Index{16} * limits.multiprocessors, ceil_div(kScratchBytes, bytes)});
  const Buffer<double> scratch(executor, warps * job.scratch_size(OneWarp::kRows));
  launch(executor, local_rbf_kernel<false>, {warps, kWarpSize}, job, count, warps, scratch.data());
}

}  // namespace batten::detail::interpolate::gpu

namespace batten::detail::gpu {

using namespace detail::interpolate;

template <int D>
inline constexpr int kStepBlocks<SumRbf<D, kRbfFieldRun>> = 6;

template void for_each(const Executor&, Index, const CheckRbfPoints&);
template void for_each(const Executor&, Index, const SpanAxes&);
template void for_each(const Executor&, Index, const AssembleRbf&);
template void for_each(const Executor&, Index, const ListRbfSides&);
template void for_each(const Executor&, Index, const SumRbf<0, 1>&);
template void for_each(const Executor&, Index, const SumRbf<2, 1>&);
template void for_each(const Executor&, Index, const SumRbf<3, 1>&);
template void for_each(const Executor&, Index, const SumRbf<0, kRbfFieldRun>&);

}  // namespace batten::detail::gpu
