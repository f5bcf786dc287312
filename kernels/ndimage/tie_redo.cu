// The kernel for a TieRedo. The prefilter and the taps along an axis are together one row of
// weights, so a block finds a tie's value as one sum over the samples around it.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::tie_redo;

constexpr int kAxes = TieRedo::kAxes;

/// The sum leaves out each sample whose distances from the tie add up to more than this. Their
/// weights' magnitudes add up to under 1e-10.
constexpr int kRadius = 24;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kLines = (kSide * kSide + 1) / 2;

struct alignas(16) Term {
  double weight;  ///< 0 for a sample that is cval.
  Index offset;
};

/// kSide terms for each axis.
using Terms = SharedArray<Term>;

struct RedoMemory {
  Terms input;
  Terms shortcut;
  SharedArray<double> warp_sums;
};

/// The weight of the sample at `cell` in the value at x.
template <int Order>
BATTEN_DEVICE double cardinal_weight(double x, Index cell) {
  constexpr double kPole = prefilter_for<double>(Order).poles[0];
  const auto weights = tap_weights<Order, double>(x);
  double sum = 0;
  BATTEN_UNROLL
  for (int k = 0; k <= Order; ++k) {
    const auto distance = static_cast<unsigned>(std::abs(cell - first_tap<Order>(x) - k));
    double response = (1 - kPole) / (1 + kPole);
    double power = kPole;
    BATTEN_UNROLL
    for (unsigned bit = 1; bit < 32; bit *= 2, power *= power)
      response *= (distance & bit) != 0 ? power : 1;
    sum += weights[k] * response;
  }
  return sum;
}

/// Fills in one entry of an axis's terms, for output i along that axis.
BATTEN_DEVICE void weigh(const TieRedo& job, int axis, Index i, int entry,
                         const RedoMemory& memory) {
  const double lone = entry == kRadius ? 1 : 0;
  double weight = lone;
  Index sample = 0;
  if (axis >= kAxes - job.rank) {
    const PlanePass::Axis& along = job.axes[axis];
    const double x = along.from.locate(along.map(along.to.origin + i), job.how.mode);
    const Index cell = first_tap<0>(x) - kRadius + entry;
    sample = sample_index(cell, along.from, job.how.mode, true);
    weight = job.how.order == 2 ? cardinal_weight<2>(x, cell) : cardinal_weight<3>(x, cell);
    weight = sample == kFilled ? 0 : weight;
    sample = sample == kFilled ? 0 : sample;
  }
  const bool is_resampled = axis == job.shortcut.resampled_axis;
  memory.input[axis * kSide + entry] = {weight, sample * job.input.strides[axis]};
  memory.shortcut[axis * kSide + entry] = {
      is_resampled ? lone : weight,
      (is_resampled ? i : sample) * job.shortcut.samples.strides[axis]};
}

/// One of the kLines places of a diamond.
struct Place {
  /// Each upper row makes up a whole width with a lower one.
  BATTEN_DEVICE explicit Place(int number) {
    const int upper = std::min(number / (kSide - 1), +kRadius);
    const int within = number - upper * (kSide - 1);
    row = within <= 2 * upper ? upper : upper + kRadius + 1;
    column = within - upper + (within <= 2 * upper ? kRadius : 0);
  }

  [[nodiscard]] BATTEN_DEVICE int radius_left() const {
    return kRadius - std::abs(row - kRadius) - std::abs(column - kRadius);
  }

  int row;
  int column;
};

/// The weighted sum of a line's samples less `level`, over those that are from Near to Far from its
/// middle and within `radius`. All are read before any is used, so that it waits for memory once.
template <class T, int Near, int Far>
BATTEN_DEVICE double sum_line(const std::byte* line, int radius, double level, const Terms& terms) {
  const auto is_wanted = [&](int i) { return std::abs(i) >= Near && std::abs(i) <= radius; };
  std::array<int, 2 * Far + 1> values{};
  BATTEN_UNROLL
  for (int i = -Far; i <= Far; ++i) {
    if (is_wanted(i))
      values[Far + i] =
          int{read_only(reinterpret_cast<const T*>(line + terms[kRadius + i].offset))};
  }
  double sum = 0;
  BATTEN_UNROLL
  for (int i = -Far; i <= Far; ++i) {
    if (is_wanted(i)) sum += terms[kRadius + i].weight * (values[Far + i] - level);
  }
  return sum;
}

/// This thread's part of the weighted sum of the input less `level`. It takes lines along the
/// slowest axis, so that its neighbours read neighbouring samples.
template <class T>
BATTEN_DEVICE double sum_input(const TieRedo& job, Index offset, double level, const Terms& terms) {
  double sum = 0;
  BATTEN_NO_UNROLL
  for (int number = thread_index(); number < kLines; number += block_size()) {
    const Place place(number);
    const Term row = terms[kSide + place.row];
    const Term column = terms[2 * kSide + place.column];
    if (row.weight * column.weight == 0) continue;
    const std::byte* const line = job.input.data + offset + row.offset + column.offset;
    const int radius = job.rank == kAxes ? place.radius_left() : 0;
    constexpr int kInner = kRadius / 2;
    double along = sum_line<T, 0, kInner>(line, radius, level, terms);
    if (radius > kInner) along += sum_line<T, kInner + 1, kRadius>(line, radius, level, terms);
    sum += row.weight * column.weight * along;
  }
  return sum;
}

/// The same from the shortcut, which is a plane.
BATTEN_DEVICE double sum_shortcut(const TieRedo::Shortcut& shortcut, Index offset, double level,
                                  const Terms& terms) {
  const int resampled = shortcut.resampled_axis;
  const std::byte* const plane =
      shortcut.samples.data + offset + terms[resampled * kSide + kRadius].offset;
  double sum = 0;
  BATTEN_UNROLL_BY(3)
  for (int number = thread_index(); number < kLines; number += block_size()) {
    const Place place(number);
    const Term row = terms[(resampled == 0 ? kSide : 0) + place.row];
    const Term column = terms[(resampled == 2 ? kSide : 2 * kSide) + place.column];
    const int units = read_only(reinterpret_cast<const int*>(plane + row.offset + column.offset));
    sum += row.weight * column.weight *
           (units * shortcut.levels_per_unit + shortcut.zero_level - level);
  }
  return sum;
}

template <class T>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
tie_redo_kernel(const TieRedo job, const RedoMemory memory, const Index blocks) {
  const auto count = static_cast<Index>(job.ties.tally->count);
  if (count > job.ties.capacity) {
    if (block_index() == 0 && thread_index() == 0) job.ties.tally->has_overflowed = 1;
    return;
  }
  // All weights add up to 1, so samples that are cval drop out of a sum that is measured from it.
  const double level = job.how.mode == Mode::grid_constant ? job.how.cval : 0;
  const auto total = [&](double own) {
    return level + block_reduce(own, memory.warp_sums, [](double a, double b) { return a + b; });
  };
  BATTEN_NO_UNROLL
  for (Index tie = block_index(); tie < count; tie += blocks) {
    const auto where = job.outputs(job.ties.list[tie]);
    BATTEN_UNROLL
    for (int axis = 0; axis < kAxes; ++axis) {
      const int entry = thread_index() - axis * round_up(kSide, kWarpSize);
      if (entry >= 0 && entry < kSide)
        weigh(job, axis, where[TieRedo::kIndices + axis], entry, memory);
    }
    sync_block();
    double value = 0.5;
    if (job.shortcut.samples.data != nullptr)
      value = total(sum_shortcut(job.shortcut, where[TieRedo::kShortcut], level, memory.shortcut));
    if (sync_block_any(std::fabs(value - std::floor(value) - 0.5) <= job.shortcut.error_bound))
      value = total(sum_input<T>(job, where[TieRedo::kInput], level, memory.input));
    if (thread_index() == 0) store<T>(job.output.data + where[TieRedo::kOutput], value);
  }
}

}  // namespace

void run(const Executor& executor, const TieRedo& job) {
  static_assert(tuned::kThreads >= kAxes * round_up(kSide, kWarpSize));
  SharedLayout layout;
  const RedoMemory memory{layout.add<Term>(kAxes * kSide), layout.add<Term>(kAxes * kSide),
                          layout.add<double>(tuned::kThreads / kWarpSize)};
  // Some ties take ten times as long as others, so each of the usual number gets its own block.
  const Index blocks = std::max<Index>(device_limits(executor.device()).multiprocessors,
                                       job.outputs.count() / tuned::kOutputsPerBlock);
  const bool is_signed = job.output.type == ElementType::int8;
  launch(executor, is_signed ? tie_redo_kernel<std::int8_t> : tie_redo_kernel<std::uint8_t>,
         {blocks, tuned::kThreads, layout.bytes()}, job, memory, blocks);
}

Index most_ties(Index outputs, int rank) {
  return tuned::kFewestTies + outputs / tuned::outputs_per_tie(rank);
}

}  // namespace batten::detail::ndimage::gpu
