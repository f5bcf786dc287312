// The step that resizes each class of an array of logits linearly, and keeps only the greatest.
#pragma once

#include <array>
#include <limits>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/line_filter.hpp>

namespace batten::detail::ndimage {

inline constexpr int kMostArgmaxRank = 4;

/// One or two neighbouring outputs along an axis that lie between the same two inputs.
struct OutputPair {
  Index first;
  Index tap;                     ///< The first of the two inputs, which may lie before the line.
  std::array<double, 2> shares;  ///< Each output's weight of the second input. A lone one repeats.
  int count;
  int gap;  ///< To the second input. It is 0 for an output that lies on the first.
};

/// A call takes a pair along each axis, so up to 2^Rank outputs share their loads.
template <class Real, int Rank>
struct ResizeArgmax {
  static constexpr int kCorners = 1 << Rank;

  struct Axis {
    const OutputPair* pairs;
    Divisor count;
    LineAxis line;  ///< Its table has only its extension.
  };

  Source logits;
  int classes;
  Index class_stride;
  Target output;
  std::array<Axis, Rank> axes;  ///< From the fastest. Bit a of a corner's number is for axis a.

  BATTEN_INLINE void operator()(Index i) const {
    std::array<Index, kCorners> inputs{};
    std::array<std::array<Real, 2>, Rank> shares;
    Index first = 0;
    int lone_axes = 0;
    BATTEN_UNROLL
    for (int a = 0; a < Rank; ++a) {
      const LineAxis& line = axes[a].line;
      const OutputPair pair = axes[a].pairs[axes[a].count.divide(i)];
      const std::array<Index, 2> taps{line.locate(pair.tap), line.locate(pair.tap + pair.gap)};
      BATTEN_UNROLL
      for (int k = 0; k < kCorners; ++k) inputs[k] += taps[(k >> a) % 2] * line.input_stride;
      shares[a] = {static_cast<Real>(pair.shares[0]), static_cast<Real>(pair.shares[1])};
      first += pair.first * line.output_stride;
      lone_axes |= pair.count == 1 ? 1 << a : 0;
    }
    output.write(
        winners(inputs, shares), [&](int k) { return first + output_offset(k); },
        [&](int k) { return (k & lone_axes) == 0; });
  }

 private:
  [[nodiscard]] BATTEN_INLINE Index output_offset(int corner) const {
    Index offset = 0;
    BATTEN_UNROLL
    for (int a = 0; a < Rank; ++a) offset += (corner >> a) % 2 * axes[a].line.output_stride;
    return offset;
  }

  [[nodiscard]] BATTEN_INLINE std::array<double, kCorners> winners(
      const std::array<Index, kCorners>& inputs,
      const std::array<std::array<Real, 2>, Rank>& shares) const {
    std::array<Real, kCorners> best;
    std::array<int, kCorners> winner{};
    BATTEN_UNROLL
    for (Real& own : best) own = -std::numeric_limits<Real>::infinity();
    Source plane = logits;
    BATTEN_NO_UNROLL
    for (int c = 0; c < classes; ++c, plane.data += class_stride) {
      auto values = plane.read<Real, kCorners>([&](int k) { return inputs[k]; });
      BATTEN_UNROLL
      for (int a = 0; a < Rank; ++a) interpolate(values, 1 << a, shares[a]);
      BATTEN_UNROLL
      for (int k = 0; k < kCorners; ++k) {
        winner[k] = values[k] > best[k] ? c : winner[k];
        best[k] = values[k] > best[k] ? values[k] : best[k];
      }
    }
    std::array<double, kCorners> numbers;
    BATTEN_UNROLL
    for (int k = 0; k < kCorners; ++k) numbers[k] = winner[k];
    return numbers;
  }

  /// Replaces each two inputs whose corners differ in `bit` with the two outputs between them.
  BATTEN_INLINE static void interpolate(std::array<Real, kCorners>& values, int bit,
                                        const std::array<Real, 2>& shares) {
    BATTEN_UNROLL
    for (int k = 0; k < kCorners; ++k) {
      if ((k & bit) != 0) continue;
      const Real low = values[k];
      const Real high = values[k + bit];
      values[k] = (1 - shares[0]) * low + shares[0] * high;
      values[k + bit] = (1 - shares[1]) * low + shares[1] * high;
    }
  }
};

}  // namespace batten::detail::ndimage
