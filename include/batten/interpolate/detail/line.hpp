// Scattered data in 1-D, where the tree's points are simply sorted.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/interpolate/detail/band_steps.hpp>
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

/// before * moment[i - 1] + own * moment[i] + after * moment[i + 1] = share * 6 * bend(i). The
/// second and the last but one point are no knots, which takes the ends out of their equations.
struct MomentEquation {
  double before = 0;
  double own = 1;
  double after = 0;
  double share = 0;

  BATTEN_INLINE static MomentEquation at(const Moments& moments, int i) {
    const int last = moments.tree.count - 1;
    if (i == 0 || i == last) return {};
    const double a = moments.share_before(i);
    const double b = moments.share_after(i);
    if (i == 1) return {0, 1 + b, b - a, b};
    if (i == last - 1) return {a - b, 1 + a, 0, a};
    return {a, 2, b, 1};
  }
};

/// A call takes a point.
struct AssembleMoments {
  Moments moments;
  BandMatrix matrix;

  BATTEN_INLINE void operator()(Index i) const {
    const auto row = static_cast<int>(i);
    const MomentEquation e = MomentEquation::at(moments, row);
    matrix.add(row, row - 1, e.before);
    matrix.add(row, row, e.own);
    matrix.add(row, row + 1, e.after);
  }
};

/// Writes the equations' sums in place of the moments. A call takes a value.
struct ListMomentSums {
  Moments moments;

  BATTEN_INLINE void operator()(Index i) const {
    const Index field = moments.fields.count.divide(i);
    const auto row = static_cast<int>(i);
    const double share = MomentEquation::at(moments, row).share;
    moments.set(row, field, share == 0 ? 0 : share * (6 * moments.bend(row, field)));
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
