// Scattered data in 1-D, where the tree's points are simply sorted.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail {

/// Writes rows of two points, or of the nearer one if the rows are that narrow. A call takes a
/// query.
struct LocateOnLine {
  PointTree tree;
  const double* queries;
  bool extrapolate;
  double max_distance;  ///< In the frame.
  Located located;

  BATTEN_INLINE void operator()(Index i) const {
    std::array<double, 1> query{};
    const bool finite = tree.frame.read(queries + i, 1, query);
    const double* const x = tree.points;
    const double q = finite ? std::max(x[0], std::min(query[0], x[tree.count - 1])) : x[0];
    const int left = interval_of(q);
    const int right = std::min(left + 1, tree.count - 1);
    const int nearer = q <= x[left] / 2 + x[right] / 2 && q < x[right] ? left : right;
    const bool wanted = finite && std::fabs(query[0] - x[nearer]) <= max_distance;
    if (located.width == 1) {
      located.indices[i] = wanted ? tree.indices[nearer] : kNone;
      return;
    }
    const bool inside = wanted && (extrapolate || q == query[0]);
    if (located.pieces != nullptr) located.pieces[i] = inside ? left : kNone;
    located.indices[2 * i] = inside ? tree.indices[left] : kNone;
    located.indices[2 * i + 1] = inside ? tree.indices[right] : kNone;
    located.weights[2 * i] = inside ? (x[right] - q) / (x[right] - x[left]) : 0;
    located.weights[2 * i + 1] = inside ? (q - x[left]) / (x[right] - x[left]) : 0;
  }

 private:
  /// The last interval that starts at or before q.
  [[nodiscard]] BATTEN_INLINE int interval_of(double q) const {
    int first = 0;
    for (int count = tree.count - 1; count > 1; count -= count / 2)
      first += tree.points[first + count / 2] <= q ? count / 2 : 0;
    return first;
  }
};

/// Sets `spoilt` for each field that has a value that is not finite. A call takes a value.
struct FindSpoiltFields {
  Fields fields;
  int* spoilt;

  BATTEN_INLINE void operator()(Index i) const {
    if (!std::isfinite(fields.values[i])) atomic_store(&spoilt[fields.count.divide(i)], 1);
  }
};

/// The slopes of the not-a-knot spline through four points or more. A call takes a run of points in
/// one field. Each equation at least halves the pull of those beyond it, so a run is solved from
/// its own equations and kMargin more on each side.
struct SolveSlopes {
  static constexpr int kRun = 256;
  static constexpr int kMargin = 64;

  PointTree tree;
  Fields fields;
  const int* spoilt;
  double* scratch;  ///< As large as `slopes`.
  double* slopes;

  BATTEN_INLINE void operator()(Index run) const {
    const Index field = fields.count.divide(run);
    const int begin = static_cast<int>(run) * kRun;
    const int end = std::min(begin + kRun, tree.count);
    const auto at = [&](int i) { return i * fields.count.value() + field; };

    Relation left{};
    for (int i = std::max(0, begin - kMargin); i < end; ++i) {
      const Equation e = equation(i, field);
      left = left.next(e.before, e.own, e.after, e.sum);
      if (i < begin) continue;
      scratch[at(i)] = left.factor;
      slopes[at(i)] = left.constant;
    }
    Relation right{};
    for (int i = std::min(tree.count, end + kMargin) - 1; i >= end; --i) {
      const Equation e = equation(i, field);
      right = right.next(e.after, e.own, e.before, e.sum);
    }
    double slope =
        (right.constant - right.factor * left.constant) / (1 - right.factor * left.factor);
    for (int i = end - 1; i >= begin; --i) {
      slope = slopes[at(i)] - scratch[at(i)] * slope;
      slopes[at(i)] = spoilt[field] != 0 ? kNan : slope;
    }
  }

 private:
  /// before * slope[i - 1] + own * slope[i] + after * slope[i + 1] = sum.
  struct Equation {
    double before;
    double own;
    double after;
    double sum;
  };

  /// A slope is constant - factor * the next one, in the direction of the elimination.
  struct Relation {
    double constant;
    double factor;

    [[nodiscard]] BATTEN_INLINE Relation next(double behind, double own, double ahead,
                                              double sum) const {
      const double pivot = own - behind * factor;
      return {(sum - behind * constant) / pivot, ahead / pivot};
    }
  };

  [[nodiscard]] BATTEN_INLINE Equation equation(int i, Index field) const {
    const int middle = std::max(1, std::min(i, tree.count - 2));
    const auto y = [&](int k) { return fields.value(tree.indices[middle + k], field); };
    const double h0 = tree.points[middle] - tree.points[middle - 1];
    const double h1 = tree.points[middle + 1] - tree.points[middle];
    const double m0 = (y(0) - y(-1)) / h0;
    const double m1 = (y(1) - y(0)) / h1;
    const double a = h0 / (h0 + h1);
    const double b = h1 / (h0 + h1);
    if (i < middle) return {0, b, 1, (2 + a) * b * m0 + a * a * m1};
    if (i > middle) return {1, a, 0, (2 + b) * a * m1 + b * b * m0};
    return {b, 2, a, 3 * (b * m0 + a * m1)};
  }
};

/// A call takes one field of one query.
struct EvaluateSpline {
  PointTree tree;
  Located located;
  Fields fields;
  const double* slopes;

  BATTEN_INLINE void operator()(Index i) const {
    Index query = i;
    const Index field = fields.count.divide(query);
    const int left = located.pieces[query];
    if (left == kNone) {
      fields.output[i] = fields.fill(field);
      return;
    }
    const double step = tree.points[left + 1] - tree.points[left];
    const auto half = [&](int end, double direction) {
      const double own = located.weights[2 * query + end];
      const double other = located.weights[2 * query + 1 - end];
      const double value = fields.value(tree.indices[left + end], field);
      const double rise = direction * step * slopes[(left + end) * fields.count.value() + field];
      return own * own * (value + other * (2 * value + rise));
    };
    fields.output[i] = half(0, 1) + half(1, -1);
  }
};

}  // namespace batten::detail
