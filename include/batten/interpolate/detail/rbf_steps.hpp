// The functions of an RBF fit, and the steps of the fit to all the points at once.
//
// The system has a row for each point and then one for each monomial. It is symmetric: the kernel
// between each two points, plus the smoothing on the diagonal, bordered by the monomials at the
// points.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <batten/interpolate/detail/first_fault.hpp>
#include <batten/interpolate/detail/lines.hpp>
#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/rbf_options.hpp>

namespace batten::detail::interpolate {

/// Half the logarithm of a normal number, to a few ulp, and finite for any other. Unlike std::log,
/// it vectorises. With x = 2^e m for an m near 1, it sums the series of atanh((m - 1) / (m + 1)).
BATTEN_INLINE double half_log(double x) {
  const std::uint64_t biased =
      (bits_of(x) + bits_of(1) - bits_of(std::numbers::sqrt2 / 2)) >> kFractionBits;
  const double exponent = double_from(bits_of(0x1p52) | biased) - (0x1p52 + kExponentBias);
  const double m = double_from(bits_of(x) + bits_of(1) - (biased << kFractionBits));
  const double t = (m - 1) / (m + 1);
  const double u = t * t;
  const double v = u * u;
  const double even = 1.0 / 3 + v * (1.0 / 7 + v * (1.0 / 11 + v * (1.0 / 15 + v * (1.0 / 19))));
  const double odd = 1.0 / 5 + v * (1.0 / 9 + v * (1.0 / 13 + v * (1.0 / 17)));
  return exponent * (std::numbers::ln2 / 2) + (t + t * (u * even + v * odd));
}

/// The map of an axis of the points' box to [-1, 1]. A flat axis is only centred.
struct AxisSpan {
  double middle;
  double half;

  BATTEN_INLINE static AxisSpan of(const Strided<const double>& x, Index count) {
    double low = kInfinity;
    double high = -kInfinity;
    for (Index i = 0; i < count; ++i) {
      low = std::min(low, x[i]);
      high = std::max(high, x[i]);
    }
    return {high / 2 + low / 2, high > low ? high / 2 - low / 2 : 1};
  }
};

struct RbfBasis {
  RbfKernel kernel;
  double epsilon;
  int dimensions;
  int monomials;
  const int* powers;  ///< A row of exponents for each monomial.

  /// The square of r. D is the number of dimensions, or 0 for any.
  template <int D = 0>
  [[nodiscard]] BATTEN_INLINE double square_between(const double* a, const double* b) const {
    double sum = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < (D > 0 ? D : dimensions); ++axis) {
      const double gap = epsilon * (a[axis] - b[axis]);
      sum += gap * gap;
    }
    return sum;
  }

  /// Returns f(kernel), where kernel(square of r) has no branch on the kind.
  template <class F>
  BATTEN_INLINE auto with_kernel(F f) const {  // NOLINT(modernize-use-nodiscard): f may be void.
    switch (kernel) {
      case RbfKernel::linear: return f([](double s) { return -std::sqrt(s); });
      case RbfKernel::thin_plate_spline: return f([](double s) { return s * half_log(s); });
      case RbfKernel::cubic: return f([](double s) { return s * std::sqrt(s); });
      case RbfKernel::quintic: return f([](double s) { return -s * s * std::sqrt(s); });
      case RbfKernel::multiquadric: return f([](double s) { return -std::sqrt(1 + s); });
      case RbfKernel::inverse_multiquadric: return f([](double s) { return 1 / std::sqrt(1 + s); });
      case RbfKernel::inverse_quadratic: return f([](double s) { return 1 / (1 + s); });
      default: return f([](double s) { return std::exp(-s); });
    }
  }

  [[nodiscard]] BATTEN_INLINE double kernel_at(double square) const {
    return with_kernel([square](auto own) { return own(square); });
  }

  /// The point's coordinates are `step` apart.
  [[nodiscard]] BATTEN_INLINE double monomial_at(int monomial, const double* point,
                                                 const AxisSpan* box, Index step = 1) const {
    double product = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      for (int k = 0; k < powers[Index{monomial} * dimensions + axis]; ++k)
        product *= (point[axis * step] - box[axis].middle) / box[axis].half;
    }
    return product;
  }
};

struct RbfPoints {
  RbfBasis basis;
  const double* points;
  const double* smoothing;
  Index count;

  [[nodiscard]] BATTEN_INLINE const double* point(Index i) const {
    return points + i * basis.dimensions;
  }

  [[nodiscard]] BATTEN_INLINE Index order() const { return count + basis.monomials; }

  /// Whether two points' rows of the system are equal.
  [[nodiscard]] BATTEN_INLINE bool are_repeats(Index a, Index b) const {
    return basis.square_between(point(a), point(b)) == 0 && smoothing[a] == 0 && smoothing[b] == 0;
  }
};

/// Each names the first point that has the fault.
struct RbfFaults {
  FirstFault not_finite;
  FirstFault bad_smoothing;
};

/// A call takes a point.
struct CheckRbfPoints {
  RbfPoints data;
  RbfFaults* faults;

  BATTEN_INLINE void operator()(Index i) const {
    for (int axis = 0; axis < data.basis.dimensions; ++axis) {
      if (!std::isfinite(data.point(i)[axis])) faults->not_finite.report(i);
    }
    if (!std::isfinite(data.smoothing[i])) faults->bad_smoothing.report(i);
  }
};

/// A call takes an axis.
struct SpanAxes {
  RbfPoints data;
  AxisSpan* box;

  BATTEN_INLINE void operator()(Index axis) const {
    box[axis] = AxisSpan::of({data.points + axis, data.basis.dimensions}, data.count);
  }
};

/// A call takes an entry of the matrix.
struct AssembleRbf {
  RbfPoints data;
  const AxisSpan* box;
  Divisor order;
  double* matrix;
  FirstFault* repeat;  ///< The first entry between equal points that have no smoothing.

  BATTEN_INLINE void operator()(Index i) const {
    Index column = i;
    const Index row = order.divide(column);
    matrix[i] = entry(std::min(row, column), std::max(row, column));
  }

 private:
  [[nodiscard]] BATTEN_INLINE double entry(Index a, Index b) const {
    if (a >= data.count) return 0;
    if (b >= data.count)
      return data.basis.monomial_at(static_cast<int>(b - data.count), data.point(a), box);
    const double square = data.basis.square_between(data.point(a), data.point(b));
    if (a != b && data.are_repeats(a, b)) repeat->report(a * order.value() + b);
    return data.basis.kernel_at(square) + (a == b ? data.smoothing[a] : 0);
  }
};

/// Writes the right-hand sides, one field after another. A call takes an entry.
struct ListRbfSides {
  Fields fields;
  Index count;  ///< Of points.
  Divisor order;
  double* sides;

  BATTEN_INLINE void operator()(Index i) const {
    Index field = i;
    const Index row = order.divide(field);
    sides[i] = row < count ? fields.value(static_cast<int>(row), field) : 0;
  }
};

/// The fields of a query that share the kernel's values, where there is more than one.
inline constexpr int kRbfFieldRun = 8;

/// A call takes Run fields of a query. D is as in square_between.
template <int D, int Run>
struct SumRbf {
  RbfPoints data;
  const AxisSpan* box;
  const double* coefficients;  ///< One field after another.
  const double* queries;
  Fields fields;
  Divisor query_count;

  BATTEN_INLINE void operator()(Index i) const {
    const Index query = query_count.divide(i);
    const Index first = i * Run;
    const Index count = fields.count.value() - first;
    const double* const q = queries + query * data.basis.dimensions;
    const double* const own = coefficients + first * data.order();
    std::array<double, Run> sums{};
    const auto add = [&](Index row, double value) {
      BATTEN_UNROLL
      for (int k = 0; k < Run; ++k) {
        if (k == 0 || k < count) sums[k] += value * own[k * data.order() + row];
      }
    };
    const int dimensions = D > 0 ? D : data.basis.dimensions;
    data.basis.with_kernel([&](auto kernel) {
      BATTEN_UNROLL_BY(2)
      for (Index j = 0; j < data.count; ++j)
        add(j, kernel(data.basis.template square_between<D>(q, data.points + j * dimensions)));
    });
    for (int m = 0; m < data.basis.monomials; ++m)
      add(data.count + m, data.basis.monomial_at(m, q, box));
    BATTEN_UNROLL
    for (int k = 0; k < Run; ++k) {
      if (k < count) fields.output[query * fields.count.value() + first + k] = sums[k];
    }
  }
};

}  // namespace batten::detail::interpolate
