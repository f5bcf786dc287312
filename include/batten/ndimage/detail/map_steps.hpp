// The steps between derivatives for each point and derivatives for the entries of a matrix.
//
// A row of a homogeneous matrix gives one component of each point: its dot product with the point's
// indices followed by 1. A table is dense, with a line of all the points for each row of each item.
#pragma once

#include <algorithm>
#include <array>

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>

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

/// Cuts a line of terms into chunks, each of which one call sums.
class Chunks {
 public:
  /// Chunks that interleave suit a GPU, whose neighbouring threads then read neighbouring terms.
  Chunks(Index terms, bool interleaves)
      : terms_(terms), count_(ceil_div(terms, kLength)), interleaves_(interleaves) {}

  [[nodiscard]] BATTEN_INLINE Index terms() const { return terms_; }
  [[nodiscard]] BATTEN_INLINE const Divisor& count() const { return count_; }

  template <class F>
  BATTEN_INLINE void for_each_term(Index chunk, F f) const {
    const Index first = interleaves_ ? chunk : chunk * kLength;
    const Index end = interleaves_ ? terms_ : std::min(terms_, first + kLength);
    for (Index term = first; term < end; term += interleaves_ ? count_.value() : 1) f(term);
  }

 private:
  static constexpr Index kLength = 64;

  Index terms_;
  Divisor count_;
  bool interleaves_;
};

/// Sums a table's lines in chunks, weighted by each index and by 1. A call takes a chunk of a line.
struct SumMoments {
  Source table;
  PointNumbers points;
  Chunks chunks;
  double sign;
  double* moments;  ///< Of the shape (lines, points.rank() + 1, chunks).

  BATTEN_INLINE void operator()(Index i) const {
    Index line = i;
    const Index chunk = chunks.count().divide(line);
    std::array<double, kMaxRank> by_index{};
    double plain = 0;
    const Index size = size_of(table.type);
    chunks.for_each_term(chunk, [&](Index point) {
      const double term = table.read((line * chunks.terms() + point) * size);
      plain += term;
      points.for_each_index(point, [&](int axis, double index) { by_index[axis] += index * term; });
    });
    const Index stride = chunks.count().value();
    double* const own = moments + line * (points.rank() + 1) * stride + chunk;
    BATTEN_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (axis < points.rank()) own[axis * stride] = sign * by_index[axis];
    }
    own[points.rank() * stride] = sign * plain;
  }
};

/// Sums dense lines in chunks. A call takes a chunk of a line.
struct SumChunks {
  const double* lines;
  Chunks chunks;
  double* sums;

  BATTEN_INLINE void operator()(Index i) const {
    Index line = i;
    const Index chunk = chunks.count().divide(line);
    double sum = 0;
    chunks.for_each_term(chunk, [&](Index term) { sum += lines[line * chunks.terms() + term]; });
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
