#pragma once

#include <array>
#include <cmath>

#include <batten/core/detail/portable.hpp>

namespace batten::detail::interpolate {

/// The LU factors of a matrix of order up to Most, for one thread. A pivot of exactly 0 is taken as
/// tiny, so each solve is exact for some matrix within rounding of one whose entries are about 1.
template <int Most>
class SmallLu {
 public:
  using Vector = std::array<double, Most>;

  /// column_of(j) gives a Vector.
  template <class ColumnOf>
  BATTEN_INLINE void factor(int order, ColumnOf column_of) {
    order_ = order;
    for (int j = 0; j < order; ++j) columns_[j] = column_of(j);
    for (int j = 0; j < order; ++j) {
      choose_pivot(j);
      for (int i = j + 1; i < order; ++i) columns_[j][i] /= columns_[j][j];
      for (int later = j + 1; later < order; ++later) {
        const double head = columns_[later][j];
        for (int i = j + 1; i < order; ++i) columns_[later][i] -= columns_[j][i] * head;
      }
    }
  }

  [[nodiscard]] BATTEN_INLINE Vector solve(Vector x) const {
    for (int j = 0; j < order_; ++j) exchange(x, j);
    for (int j = 0; j < order_; ++j) {
      for (int i = j + 1; i < order_; ++i) x[i] -= columns_[j][i] * x[j];
    }
    for (int j = order_ - 1; j >= 0; --j) {
      x[j] /= columns_[j][j];
      for (int i = 0; i < j; ++i) x[i] -= columns_[j][i] * x[j];
    }
    return x;
  }

  [[nodiscard]] BATTEN_INLINE Vector solve_transposed(Vector x) const {
    for (int j = 0; j < order_; ++j) {
      for (int i = 0; i < j; ++i) x[j] -= columns_[j][i] * x[i];
      x[j] /= columns_[j][j];
    }
    for (int j = order_ - 1; j >= 0; --j) {
      for (int i = j + 1; i < order_; ++i) x[j] -= columns_[j][i] * x[i];
    }
    for (int j = order_ - 1; j >= 0; --j) exchange(x, j);
    return x;
  }

 private:
  BATTEN_INLINE void exchange(Vector& x, int j) const {
    const double held = x[j];
    x[j] = x[pivots_[j]];
    x[pivots_[j]] = held;
  }

  BATTEN_INLINE void choose_pivot(int j) {
    pivots_[j] = j;
    for (int i = j + 1; i < order_; ++i) {
      if (std::fabs(columns_[j][i]) > std::fabs(columns_[j][pivots_[j]])) pivots_[j] = i;
    }
    for (int column = 0; column < order_; ++column) exchange(columns_[column], j);
    if (columns_[j][j] == 0) columns_[j][j] = 0x1p-60;
  }

  std::array<Vector, Most> columns_;
  std::array<int, Most> pivots_;
  int order_ = 0;
};

}  // namespace batten::detail::interpolate
