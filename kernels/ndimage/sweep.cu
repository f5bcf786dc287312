#include <cmath>
#include <limits>

#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/sweep.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::sweep;

/// `wanted` strips fill the device several times over, and `resident` ones run at once.
Strips plan_strips(Index rows, Index wanted, Index resident, int most_rows) {
  const Index longest =
      std::clamp<Index>(ceil_div(rows, std::max<Index>(1, wanted)), tuned::kFewestRows, most_rows);
  const Index count = ceil_div(rows, longest);
  const auto each = static_cast<int>(ceil_div(rows, count));
  const int runs = (each + Strips::kRun / 2) / Strips::kRun;
  const Index per_band = std::min(resident, count);
  if (runs < 2 || per_band < 2) return {each, Divisor(1)};
  return {runs * Strips::kRun, Divisor(per_band)};
}

/// Whether every position is a fraction with a small denominator, as in a zoom by 2 or by 1/3.
bool has_simple_positions(const AxisMap& map, const OutputAxis& to) {
  const auto is_whole = [](double x) { return std::fabs(x - std::round(x)) < 1e-4; };
  for (int denominator = 1; denominator <= tuned::kGreatestSimpleDenominator; ++denominator) {
    if (is_whole(denominator * map(to.origin)) && is_whole(denominator * map.scale)) return true;
  }
  return false;
}

/// Simple positions along every axis make ties common, and then float64 is the quicker start.
bool suits_bytes(const Sweep& sweep) {
  if (sweep.how.order != 1 || sweep.how.mode == Mode::grid_constant ||
      sweep.input.type != ElementType::uint8 || sweep.output.type != ElementType::uint8) {
    return false;
  }
  for (int i = 0; i < sweep.rank; ++i) {
    if (!has_simple_positions(sweep.maps.at(i), sweep.to.at(i))) return true;
  }
  return false;
}

template <int Order, int CrossRank, class Real, bool IsBytes = false>
void launch_sweep(const Executor& executor, const Sweep& sweep) {
  using Thread = SweepThread<Order, CrossRank, Real, IsBytes>;
  const Index groups = ceil_div(sweep.columns.count(), Index{tuned::kThreads} * Thread::kColumns);
  const Index rows = sweep.to[0].extent;
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  const Index wanted = multiprocessors * tuned::kBlocksPerMultiprocessor / std::max(1, CrossRank);
  const Index resident = multiprocessors * tuned::kBlocks<Thread::kCorners, IsBytes>;
  const Strips strips =
      plan_strips(rows, wanted / groups, resident / groups,
                  IsBytes ? std::numeric_limits<RowBits>::digits : tuned::kMostRows);

  SharedLayout layout;
  const SweepPlan<Order, Real> plan{Divisor(groups), strips,
                                    layout.add<SweepRow<Order, Real>>(strips.rows),
                                    std::fabs(sweep.maps[0].scale) < 1, size_of(sweep.input.type)};
  launch(executor, sweep_kernel<Order, CrossRank, Real, IsBytes>,
         {groups * strips.count(rows), tuned::kThreads, layout.bytes()}, sweep, plan);
}

}  // namespace

void run(const Executor& executor, const Sweep& sweep) {
  if (suits_bytes(sweep)) {
    return visit_constant<0, kMaxSweepRank - 1>(sweep.rank - 1, [&](auto cross_rank) {
      launch_sweep<1, decltype(cross_rank)::value, float, true>(executor, sweep);
    });
  }
  visit_sweep(sweep, [&](auto order, auto cross_rank, auto real) {
    launch_sweep<decltype(order)::value, decltype(cross_rank)::value, decltype(real)>(executor,
                                                                                      sweep);
  });
}

}  // namespace batten::detail::ndimage::gpu
