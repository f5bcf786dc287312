// Scattered data in 1-D, where the tree's points are simply sorted.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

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

/// The second derivatives of the not-a-knot spline through four points or more, with fields side by
/// side. Slopes would serve too, but lose digits where two points near an end are close.
struct Moments {
  PointTree tree;
  Fields fields;
  const int* spoilt;
  double* values;

  [[nodiscard]] BATTEN_INLINE Index at(int i, Index field) const {
    return i * fields.count.value() + field;
  }

  BATTEN_INLINE void set(int i, Index field, double moment) const {
    values[at(i, field)] = spoilt[field] != 0 ? kNan : moment;
  }

  /// The length of the interval from point i to the next.
  [[nodiscard]] BATTEN_INLINE double width(int i) const {
    return tree.points[i + 1] - tree.points[i];
  }

  /// The second divided difference about point i.
  [[nodiscard]] BATTEN_INLINE double bend(int i, Index field) const {
    const auto y = [&](int k) { return fields.value(tree.indices[i + k], field); };
    return ((y(1) - y(0)) / width(i) - (y(0) - y(-1)) / width(i - 1)) / (width(i - 1) + width(i));
  }

  /// The share that the interval before point i has of the two beside it.
  [[nodiscard]] BATTEN_INLINE double share_before(int i) const {
    return width(i - 1) / (width(i - 1) + width(i));
  }
  [[nodiscard]] BATTEN_INLINE double share_after(int i) const {
    return width(i) / (width(i - 1) + width(i));
  }
};

/// Solves for all but the two end points. A call takes a run of points in one field. Each equation
/// at least halves the pull of those beyond it, so a run is solved from its own equations and
/// kMargin more on each side.
struct SolveMoments {
  static constexpr int kRun = 256;
  static constexpr int kMargin = 64;

  Moments moments;
  double* scratch;  ///< As large as the moments.

  BATTEN_INLINE void operator()(Index run) const {
    const Index field = moments.fields.count.divide(run);
    const int begin = static_cast<int>(run) * kRun;
    const int end = std::min(begin + kRun, moments.tree.count);
    Relation left{};
    for (int i = std::max(0, begin - kMargin); i < end; ++i) {
      const Equation e = equation(i, field);
      left = left.next(e.before, e.own, e.after, e.sum);
      if (i < begin) continue;
      scratch[moments.at(i, field)] = left.factor;
      moments.values[moments.at(i, field)] = left.constant;
    }
    Relation right{};
    for (int i = std::min(moments.tree.count, end + kMargin) - 1; i >= end; --i) {
      const Equation e = equation(i, field);
      right = right.next(e.after, e.own, e.before, e.sum);
    }
    double moment =
        (right.constant - right.factor * left.constant) / (1 - right.factor * left.factor);
    for (int i = end - 1; i >= begin; --i) {
      moment = moments.values[moments.at(i, field)] - scratch[moments.at(i, field)] * moment;
      moments.set(i, field, moment);
    }
  }

 private:
  /// before * moment[i - 1] + own * moment[i] + after * moment[i + 1] = sum.
  struct Equation {
    double before;
    double own;
    double after;
    double sum;
  };

  /// A moment is constant - factor * the next one, in the direction of the elimination.
  struct Relation {
    double constant;
    double factor;

    [[nodiscard]] BATTEN_INLINE Relation next(double behind, double own, double ahead,
                                              double sum) const {
      const double pivot = own - behind * factor;
      return {(sum - behind * constant) / pivot, ahead / pivot};
    }
  };

  /// The second and the last but one point are no knots, which takes the ends out of their
  /// equations.
  [[nodiscard]] BATTEN_INLINE Equation equation(int i, Index field) const {
    const int last = moments.tree.count - 1;
    if (i == 0 || i == last) return {0, 1, 0, 0};
    const double a = moments.share_before(i);
    const double b = moments.share_after(i);
    const double sum = 6 * moments.bend(i, field);
    if (i == 1) return {0, 1 + b, b - a, b * sum};
    if (i == last - 1) return {a - b, 1 + a, 0, a * sum};
    return {a, 2, b, sum};
  }
};

/// A call takes a field. Four points make one cubic, which is better found directly.
struct FinishMoments {
  Moments moments;

  BATTEN_INLINE void operator()(Index field) const {
    const int last = moments.tree.count - 1;
    if (last == 3) return set_one_cubic(field);
    const auto set_end = [&](int end, int inward, double outer, double inner) {
      const double third = moments.values[moments.at(end + 2 * inward, field)];
      moments.set(end, field,
                  (6 * moments.bend(end + inward, field) - (1 + outer) * third) / (1 + inner));
    };
    set_end(0, 1, moments.share_before(1), moments.share_after(1));
    set_end(last, -1, moments.share_after(last - 1), moments.share_before(last - 1));
  }

 private:
  BATTEN_INLINE void set_one_cubic(Index field) const {
    const double* const x = moments.tree.points;
    const double third = (moments.bend(2, field) - moments.bend(1, field)) / (x[3] - x[0]);
    for (int i = 0; i < 4; ++i) {
      const double lever = (x[i] - x[0]) + (x[i] - x[1]) + (x[i] - x[2]);
      moments.set(i, field, 2 * (moments.bend(1, field) + third * lever));
    }
  }
};

/// A call takes one field of one query.
struct EvaluateSpline {
  PointTree tree;
  Located located;
  Fields fields;
  const double* moments;

  BATTEN_INLINE void operator()(Index i) const {
    Index query = i;
    const Index field = fields.count.divide(query);
    const int left = located.pieces[query];
    if (left == kNone) {
      fields.output[i] = fields.fill(field);
      return;
    }
    const double width = tree.points[left + 1] - tree.points[left];
    const auto half = [&](int end) {
      const double own = located.weights[2 * query + end];
      const double other = located.weights[2 * query + 1 - end];
      const double sag = width * moments[(left + end) * fields.count.value() + field] * width / 6;
      return own * (fields.value(tree.indices[left + end], field) - other * (1 + own) * sag);
    };
    fields.output[i] = half(0) + half(1);
  }
};

}  // namespace batten::detail::interpolate
