// The steps of ndimage that need no kernel of their own. A call takes a point.
#pragma once

#include <array>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/bspline.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/slope_taps.hpp>

namespace batten::detail::ndimage {

using SquareMatrix = std::array<std::array<double, kMaxRank>, kMaxRank>;

/// Fills a block of coordinates with matrix * index + offset + to_indices * displacement.
struct DisplacePoints {
  int rank;
  SquareMatrix matrix;
  std::array<double, kMaxRank> offset;
  SquareMatrix to_indices;

  Source displacement;
  Index component_stride;
  std::array<Index, kMaxRank> strides;

  std::array<Index, kMaxRank> origin;
  std::array<Divisor, kMaxRank> extents;
  Index count;
  double* coordinates;

  BATTEN_INLINE void operator()(Index point) const {
    std::array<double, kMaxRank> x = offset;
    const auto add = [&](const SquareMatrix& columns, int column, double amount) {
      BATTEN_UNROLL
      for (int r = 0; r < kMaxRank; ++r) x[r] += r < rank ? columns[r][column] * amount : 0;
    };
    Index rest = point;
    Index place = 0;
    for (int a = rank - 1; a >= 0; --a) {
      const Index index = origin[a] + extents[a].divide(rest);
      place += index * strides[a];
      add(matrix, a, static_cast<double>(index));
    }
    for (int c = 0; c < rank; ++c)
      add(to_indices, c,
          displacement.read<double, 1>([&](int) { return place + c * component_stride; })[0]);
    BATTEN_UNROLL
    for (int r = 0; r < kMaxRank; ++r) {
      if (r < rank) coordinates[r * count + point] = x[r];
    }
  }
};

/// The gradient of a spline of any rank, at a point of one array of a batch.
template <int Order>
struct FindGradients {
  Source samples;
  int rank;
  std::array<InputAxis, kMaxRank> axes;
  Mode mode;
  double cval;

  Source coordinates;
  Index coordinate_stride;
  Target output;
  Index component_stride;
  Indexer<3> points;  ///< Offsets in the samples, the coordinates and the output.

  BATTEN_INLINE void operator()(Index i) const {
    const std::array<Index, 3> offsets = points(i);
    std::array<SlopeTaps<Order, double>, kMaxRank> taps;
    bool inside = true;
    BATTEN_NO_UNROLL
    for (int r = 0; r < rank && inside; ++r) {
      const auto x =
          coordinates.read<double, 1>([&](int) { return offsets[1] + r * coordinate_stride; });
      inside = taps[r].place(axes[r], mode, x[0]);
    }
    const Sums sums = inside ? sum_rows(taps, offsets[0]) : Sums{};
    for (int r = 0; r < rank; ++r) output.write(sums[r], offsets[2] + r * component_stride);
  }

 private:
  using Sums = std::array<double, kMaxRank>;
  static constexpr int kTaps = Order + 1;

  /// Visits the rows of taps along the last axis.
  [[nodiscard]] BATTEN_INLINE Sums
  sum_rows(const std::array<SlopeTaps<Order, double>, kMaxRank>& taps, Index array) const {
    const int last = rank - 1;
    int rows = 1;
    for (int r = 0; r < last; ++r) rows *= kTaps;
    Sums sums{};
    BATTEN_NO_UNROLL
    for (int row = 0; row < rows; ++row) {
      Sums slopes;  // The row's weight in each derivative.
      double weight = 1;
      Index first = 0;
      bool filled = false;
      for (int r = 0, digits = row; r < last; ++r, digits /= kTaps) {
        const int k = digits % kTaps;
        for (int earlier = 0; earlier < r; ++earlier) slopes[earlier] *= taps[r].weights[k];
        slopes[r] = weight * taps[r].slopes[k];
        weight *= taps[r].weights[k];
        first += taps[r].offsets[k];
        filled = filled || taps[r].is_filled(k);
      }
      const auto values = samples.read<double, kTaps>(
          [&](int) { return array; }, [&](int k) { return first + taps[last].offsets[k]; });
      double along = 0;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) {
        const double value = filled || taps[last].is_filled(k) ? cval : values[k];
        along += taps[last].weights[k] * value;
        sums[last] += weight * taps[last].slopes[k] * value;
      }
      for (int r = 0; r < last; ++r) sums[r] += slopes[r] * along;
    }
    return sums;
  }
};

}  // namespace batten::detail::ndimage
