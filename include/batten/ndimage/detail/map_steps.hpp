// The steps between derivatives for each point and derivatives for the entries of a matrix.
//
// A row of a homogeneous matrix gives one component of each point: its dot product with the point's
// indices followed by 1. A table is dense, with a line of all the points for each row of each item.
#pragma once

#include <array>

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/runs.hpp>

namespace batten::detail::ndimage {

/// The points of a box, in row-major order.
class PointNumbers {
 public:
  explicit PointNumbers(const Shape& shape) : rank_(shape.size()), count_(element_count(shape)) {
    for (int axis = 0; axis < rank_; ++axis) extents_.at(axis) = Divisor(shape[axis]);
  }

  [[nodiscard]] BATTEN_INLINE int rank() const { return rank_; }
  [[nodiscard]] BATTEN_INLINE const Divisor& count() const { return count_; }

  /// Calls f(axis, the point's index along it) for each axis.
  template <class F>
  BATTEN_INLINE void for_each_index(Index point, F f) const {
    BATTEN_UNROLL
    for (int axis = kMaxRank - 1; axis >= 0; --axis) {
      if (axis < rank_)
        f(axis, static_cast<double>(axis > 0 ? extents_[axis].divide(point) : point));
    }
  }

 private:
  int rank_;
  Divisor count_;
  std::array<Divisor, kMaxRank> extents_{};
};

/// Sums the runs of a table's lines, weighted by each index and by 1. A call takes a run of a line.
struct SumMoments {
  using Points = Runs<1, 64>;  ///< Its offsets are the points' numbers.
  static constexpr int kLoadsAtOnce = 8;

  Source table;
  PointNumbers points;
  Points runs;
  Divisor run_count;
  double sign;
  double* moments;  ///< Of the shape (lines, points.rank() + 1, runs).

  BATTEN_INLINE void operator()(Index i) const {
    Index line = i;
    const Index number = run_count.divide(line);
    const Points::Run run = runs(number);
    const Index size = size_of(table.type);
    const Source own{table.data + line * points.count().value() * size, table.type};
    double plain = 0;
    double by_step = 0;
    BATTEN_NO_UNROLL
    for (int first = 0; first < run.length; first += kLoadsAtOnce) {
      const auto terms =
          own.read<double, kLoadsAtOnce>([&](int k) { return run.offset(0, first + k) * size; });
      BATTEN_UNROLL
      for (int k = 0; k < kLoadsAtOnce; ++k) {
        const double term = first + k < run.length ? terms[k] : 0;
        plain += term;
        by_step += (first + k) * term;
      }
    }
    const Index stride = run_count.value();
    double* const sums = moments + line * (points.rank() + 1) * stride + number;
    points.for_each_index(run.first[0], [&](int axis, double index) {
      sums[axis * stride] = sign * (index * plain + (axis == runs.axis() ? by_step : 0));
    });
    sums[points.rank() * stride] = sign * plain;
  }
};

/// Shortens dense lines: sum k of a line takes its terms k, k + sum_count and so on. A call takes a
/// sum.
struct SumInterleaved {
  static constexpr Index kMostTerms = 32;

  const double* lines;
  Index length;
  Divisor sum_count;
  double* sums;

  BATTEN_INLINE void operator()(Index i) const {
    Index line = i;
    double sum = 0;
    for (Index k = sum_count.divide(line); k < length; k += sum_count.value())
      sum += lines[line * length + k];
    sums[i] = sum;
  }
};

/// Fills a table from the rows of matrices: the transpose of SumMoments. A call takes an element.
struct ApplyRows {
  const double* rows;  ///< Of the shape (lines, points.rank() + 1).
  PointNumbers points;
  double sign;
  Target table;

  BATTEN_INLINE void operator()(Index i) const {
    Index line = i;
    const Index point = points.count().divide(line);
    const double* const row = rows + line * (points.rank() + 1);
    double sum = row[points.rank()];
    points.for_each_index(point, [&](int axis, double index) { sum += index * row[axis]; });
    table.write(sign * sum, i * size_of(table.type));
  }
};

}  // namespace batten::detail::ndimage
