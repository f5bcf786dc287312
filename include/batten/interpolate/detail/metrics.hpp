// Ways to rank positions in a box by their distance from a query.
//
// A metric gives a cost that grows with the distance. cost(gap) takes gap(axis), the distance along
// each axis from anchor(), which stands in for the query.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/interpolate/detail/box_tree.hpp>
#include <batten/interpolate/detail/frame.hpp>
#include <batten/interpolate/detail/point.hpp>

namespace batten::detail::interpolate {

/// The anchor is the box's closest point, and the cost is the squared distance less the anchor's.
/// That loses no digits however far away the query is.
template <int D>
class Euclidean {
 public:
  BATTEN_INLINE Euclidean(const BoxTree& tree, const Point<D>& q) {
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      anchor_[axis] = std::max(tree.low(1)[axis], std::min(q[axis], tree.high(1)[axis]));
      outside_[axis] = limited(std::fabs(q[axis] - anchor_[axis]));
    }
  }

  /// An offset to the query as the cost takes it, which keeps products within range.
  [[nodiscard]] BATTEN_INLINE static double limited(double offset) {
    return std::copysign(std::fabs(offset) < kFarthest ? offset : kFarthest, offset);
  }

  [[nodiscard]] BATTEN_INLINE const Point<D>& anchor() const { return anchor_; }

  template <class Gap>
  [[nodiscard]] BATTEN_INLINE double cost(Gap gap) const {
    double sum = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      const double along = gap(axis);
      sum += along * (along + 2 * outside_[axis]);
    }
    return sum;
  }

  /// At most the cost of anything with that gap along some axis.
  [[nodiscard]] BATTEN_INLINE static double least_cost(double gap) { return gap * gap; }

  [[nodiscard]] BATTEN_INLINE double distance(double cost) const {
    return std::sqrt(cost + dot(outside_, outside_));
  }

  /// At least the cost of anything within that distance.
  [[nodiscard]] BATTEN_INLINE double greatest_cost(double distance) const {
    const double square = distance * distance * (1 + 0x1p-48);
    return square == kInfinity ? kInfinity : square - dot(outside_, outside_);
  }

 private:
  static constexpr double kFarthest = 0x1p900;

  Point<D> anchor_;
  Point<D> outside_;
};

/// The p-norm of the gaps. Powers of ratios neither overflow nor all underflow, however large p is.
template <class Gap>
BATTEN_INLINE double norm_of(Gap gap, int dimensions, double p) {
  double largest = 0;
  for (int axis = 0; axis < dimensions; ++axis) largest = std::max(largest, gap(axis));
  if (p == kInfinity || largest == 0 || largest == kInfinity) return largest;
  double sum = 0;
  for (int axis = 0; axis < dimensions; ++axis) sum += std::pow(gap(axis) / largest, p);
  return largest * std::pow(sum, 1 / p);
}

/// Any norm, in any number of dimensions. For p = 1 and 2 it is anchored as Euclidean is. For
/// others the anchor is the query, and the cost is the distance.
class Minkowski {
 public:
  using Query = std::array<double, kMaxDimensions>;

  BATTEN_INLINE Minkowski(const BoxTree& tree, const Query& q, double p)
      : anchor_(q), dimensions_(tree.dimensions), p_(p) {
    for (int axis = 0; axis < dimensions_ && (p == 1 || p == 2); ++axis) {
      anchor_[axis] = std::max(tree.low(1)[axis], std::min(q[axis], tree.high(1)[axis]));
      outside_[axis] = std::min(std::fabs(q[axis] - anchor_[axis]), 0x1p900);
      anchor_cost_ += least_cost(outside_[axis]);
    }
  }

  [[nodiscard]] BATTEN_INLINE const Query& anchor() const { return anchor_; }

  template <class Gap>
  [[nodiscard]] BATTEN_INLINE double cost(Gap gap) const {
    if (p_ != 1 && p_ != 2) return norm_of(gap, dimensions_, p_);
    double sum = 0;
    for (int axis = 0; axis < dimensions_; ++axis) {
      const double along = gap(axis);
      sum += p_ == 2 ? along * (along + 2 * outside_[axis]) : along;
    }
    return sum;
  }

  [[nodiscard]] BATTEN_INLINE double least_cost(double gap) const {
    return p_ == 2 ? gap * gap : gap;
  }

  [[nodiscard]] BATTEN_INLINE double distance(double cost) const {
    return p_ == 2 ? std::sqrt(cost + anchor_cost_) : cost + anchor_cost_;
  }

  [[nodiscard]] BATTEN_INLINE double greatest_cost(double distance) const {
    const double whole = least_cost(distance) * (1 + 0x1p-48);
    return whole == kInfinity ? kInfinity : whole - anchor_cost_;
  }

 private:
  Query anchor_;
  Query outside_{};
  double anchor_cost_ = 0;
  int dimensions_;
  double p_;
};

}  // namespace batten::detail::interpolate
