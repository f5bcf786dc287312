// What the kernels for a FixedPass share: a block's window of the lines, and the outputs in it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/fixed_point.hpp"

namespace batten::detail::ndimage::gpu {

struct alignas(16) Quad {
  std::array<std::int32_t, 4> items;
};

/// A block's number has a digit for its window, and then for its group of lines.
struct FixedWindows {
  FixedWindows() = default;
  FixedWindows(SharedLayout& layout, const Windows& windows)
      : count(windows.count),
        outputs(windows.outputs),
        first_cells(layout.add<int>(windows.outputs + 1)),
        weights(layout.add<Quad>(windows.outputs)) {}

  Divisor count;
  int outputs;  ///< Of each but the last.
  SharedArray<int> first_cells;
  SharedArray<Quad> weights;
};

/// Cell 0 is the prefilter's reach before the first tap. Outputs count from the window's first.
class FixedWindow {
 public:
  /// The whole block calls it, and passes a barrier before it asks for any taps.
  BATTEN_DEVICE FixedWindow(const FixedPass& job, const FixedWindows& windows)
      : job_(job), windows_(windows), group_(block_index()) {
    first_output_ = windows.count.divide(group_) * windows.outputs;
    outputs_ =
        static_cast<int>(std::min<Index>(windows.outputs, job.axis.to.extent - first_output_));
    start_ = taps_of(0).first - FixedFormat::kReach;
    BATTEN_NO_UNROLL
    for (int i = thread_index(); i < outputs_; i += block_size()) {
      const Taps taps = taps_of(i);
      windows.first_cells[i] = static_cast<int>(taps.first - start_);
      Quad weights;
      BATTEN_UNROLL
      for (int k = 0; k < FixedFormat::kTaps; ++k)
        weights.items[k] = static_cast<int>(std::rint(taps.weights[k] * job.format.weight_scale));
      windows.weights[i] = weights;
    }
    if (thread_index() == 0) windows.first_cells[outputs_] = kBeyondAnyCell;
  }

  [[nodiscard]] BATTEN_DEVICE Index group() const { return group_; }
  [[nodiscard]] BATTEN_DEVICE int outputs() const { return outputs_; }

  /// The index in the input, or kFilled.
  [[nodiscard]] BATTEN_DEVICE Index sample_at(int cell) const {
    return sample_index(start_ + cell, job_.axis.from, job_.axis.how.mode, true);
  }

  /// For the output after the last, it is beyond any cell.
  [[nodiscard]] BATTEN_DEVICE int first_cell(int output) const {
    return windows_.first_cells[output];
  }
  [[nodiscard]] BATTEN_DEVICE Quad weights(int output) const { return windows_.weights[output]; }

  /// The offsets of a line of the input, and of its first output in the window. Spare lines repeat
  /// the last one, so that neither loads nor stores need a test.
  [[nodiscard]] BATTEN_DEVICE Indexer<2>::Offsets offsets_of(Index line) const {
    const auto offsets = job_.axis.lines(std::min(line, job_.axis.lines.count() - 1));
    return {offsets[0], offsets[1] + first_output_ * job_.axis.to.stride};
  }

  /// A thread stops once it finds the list full, or data full of ties would queue for the tally.
  BATTEN_DEVICE void list_tie(Index line, int output) {
    if (is_list_full_ || line >= job_.axis.lines.count()) return;
    const auto place = static_cast<Index>(atomic_add(&job_.ties.tally->count, 1));
    is_list_full_ = place >= job_.ties.capacity;
    if (!is_list_full_) job_.ties.list[place] = line * job_.axis.to.extent + first_output_ + output;
  }

 private:
  static constexpr int kBeyondAnyCell = 1 << 30;

  struct Taps {
    Index first;
    SmallArray<double, FixedFormat::kTaps> weights;
  };

  [[nodiscard]] BATTEN_DEVICE Taps taps_of(int output) const {
    const double x = unfolded_position(job_.axis, first_output_ + output);
    if (job_.axis.how.order == 3) return {first_tap<3>(x), tap_weights<3, double>(x)};
    const auto weights = tap_weights<2, double>(x);
    return {first_tap<2>(x), {weights[0], weights[1], weights[2], 0}};
  }

  const FixedPass& job_;
  const FixedWindows& windows_;
  Index group_;
  Index first_output_;
  Index start_;  // Of cell 0, on the padded line.
  int outputs_;
  bool is_list_full_ = false;
};

/// A 64-bit sum. Kept as its two words, each product takes one instruction and not two.
struct WordPair {
  std::uint32_t low;
  std::int32_t high;

  [[nodiscard]] BATTEN_DEVICE std::int64_t value() const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(high) << 32U | low);
  }

  BATTEN_DEVICE void add_product(std::int32_t a, std::int32_t b) {
#ifdef __CUDA_ARCH__
    asm("mad.lo.cc.s32 %0, %2, %3, %0; madc.hi.s32 %1, %2, %3, %1;"
        : "+r"(low), "+r"(high)
        : "r"(a), "r"(b));
#else
    const std::int64_t sum = value() + std::int64_t{a} * b;
    *this = {static_cast<std::uint32_t>(sum), static_cast<std::int32_t>(sum >> 32)};
#endif
  }
};

template <bool IsByte>
BATTEN_DEVICE std::int32_t read_sample(const std::byte* address) {
  return read_only(
      reinterpret_cast<const std::conditional_t<IsByte, std::uint8_t, std::int32_t>*>(address));
}

/// Writes the output whose coefficients are coefficient_of(k). Returns whether it is a tie.
template <bool IsByte, class CoefficientOf>
BATTEN_DEVICE bool write_output(const FixedFormat& format, std::byte* address, const Quad& weights,
                                CoefficientOf coefficient_of) {
  WordPair sum{static_cast<std::uint32_t>(format.addend),
               static_cast<std::int32_t>(format.addend >> 32)};
  BATTEN_UNROLL
  for (int k = 0; k < FixedFormat::kTaps; ++k) sum.add_product(weights.items[k], coefficient_of(k));
  if constexpr (IsByte) {
    const unsigned level = pack_bytes(sum.high >> format.fraction_bits, 0, 0, 0);
    *address = static_cast<std::byte>(level ^ format.sign_flip);
    return (sum.high & format.tie_mask) == 0;
  } else {
    *reinterpret_cast<std::int32_t*>(address) =
        static_cast<std::int32_t>(sum.value() >> FixedFormat::kWeightBits);
    return false;
  }
}

}  // namespace batten::detail::ndimage::gpu
