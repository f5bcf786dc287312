// Memory does not bound these passes. At order 1 instructions do, a third of them for addresses. A
// pass along an axis with few lines side by side, such as one beside 21 channels, is the slowest.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "kernels/ndimage/fixed_tile.cuh"
#include "kernels/ndimage/fixed_walk.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

Windows windows_of(AxisPass pass, int max_cells) {
  pass.how.order = FixedFormat::kTaps - 1;
  return plan_windows(pass, FixedFormat::kReach, max_cells,
                      tuning::fixed_pass::kMostOutputsPerCell);
}

/// Calls f(reads_bytes, writes_bytes), as integral constants.
template <class F>
void visit_sides(const FixedFormat& format, F f) {
  visit_constant<0, 1>(format.reads_bytes ? 1 : 0, [&](auto reads) {
    visit_constant<0, 1>(format.writes_bytes ? 1 : 0, [&](auto writes) { f(reads, writes); });
  });
}

struct TileLaunch {
  TileLaunch(const AxisPass& pass, int max_threads) {
    const Windows windows = windows_of(pass, max_threads);
    const int threads = round_up(windows.cells, kWarpSize);
    SharedLayout layout;
    plan = {.windows = FixedWindows(layout, windows),
            .load = choose_walk(pass, 0),
            .store = choose_walk(pass, 1),
            .input_lines = layout.add<Index>(FixedTilePlan::kRun),
            .output_lines = layout.add<Index>(FixedTilePlan::kRun),
            .samples = SampleTable(layout, threads),
            .forward = layout.add<std::int32_t>(threads),
            .backward = layout.add<std::int32_t>(threads),
            .tile = {layout, threads}};
    shape = {windows.count * ceil_div(pass.lines.count(), Index{FixedTilePlan::kRun}), threads,
             layout.bytes()};
  }

  FixedTilePlan plan{};
  Launch shape{};
};

void launch_tiles(const Executor& executor, const FixedPass& job) {
  const auto planned =
      widest_launch(device_limits(executor.device()), tuning::fixed_tile::kMaxThreads,
                    [&](int threads) { return TileLaunch(job.axis, threads); });
  visit_sides(job.format, [&](auto reads, auto writes) {
    launch(executor, fixed_tile_kernel<decltype(reads)::value != 0, decltype(writes)::value != 0>,
           planned.shape, job, planned.plan);
  });
}

bool suits_walk(const AxisPass& pass) {
  constexpr Index kMost = std::numeric_limits<int>::max();
  return choose_walk(pass, 0) == Walk::across_lines && choose_walk(pass, 1) == Walk::across_lines &&
         pass.lines.inner_extent() >= tuning::fixed_walk::kFewestAdjacentLines &&
         pass.how.mode != Mode::grid_constant &&
         std::max({pass.from.length, std::abs(pass.from.stride), std::abs(pass.to.stride)}) <=
             kMost;
}

void launch_walk(const Executor& executor, const FixedPass& job) {
  namespace tuned = tuning::fixed_walk;
  constexpr int kChunk = FixedWalkPlan::kChunk;
  const AxisPass& pass = job.axis;
  const Index groups = ceil_div(pass.lines.count(), Index{tuned::kThreads});
  const Index wanted =
      Index{device_limits(executor.device()).multiprocessors} * tuned::kBlocksPerMultiprocessor;
  int cells = tuned::kMostCells;
  while (cells > tuned::kFewestCells && groups * windows_of(pass, cells).count < wanted)
    cells -= kChunk;
  const Windows windows = windows_of(pass, cells);
  SharedLayout layout;
  const FixedWalkPlan plan{FixedWindows(layout, windows), static_cast<int>(pass.from.stride),
                           static_cast<int>(pass.to.stride),
                           layout.add<Quad>(round_up(windows.cells + 1, kChunk) / 4)};
  visit_sides(job.format, [&](auto reads, auto writes) {
    launch(executor, fixed_walk_kernel<decltype(reads)::value != 0, decltype(writes)::value != 0>,
           {groups * windows.count, tuned::kThreads, layout.bytes()}, job, plan);
  });
}

}  // namespace

void run(const Executor& executor, const FixedPass& job) {
  suits_walk(job.axis) ? launch_walk(executor, job) : launch_tiles(executor, job);
}

bool prefers_fixed_point(const Executor& executor, Index outputs) {
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  return outputs >= multiprocessors * tuning::fixed_pass::kFewestOutputsPerMultiprocessor;
}

}  // namespace batten::detail::ndimage::gpu
