// B-splines on an uneven axis.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/lines.hpp>

namespace batten::detail::interpolate {

/// The count + degree + 1 knots of one degree, which never fall. A grid's are not-a-knot.
struct KnotAxis {
  const double* knots;
  int count;  ///< Of coefficients.
  double low;
  double high;
  double density;  ///< Pieces to a unit of length, were they even.
  Index stride;    ///< Between coefficients, in real numbers.

  /// The last piece that starts at or before x, or else the first. It is named by its first
  /// coefficient.
  [[nodiscard]] BATTEN_INLINE int piece_of(int degree, double x) const {
    const double* const starts = knots + degree;
    int first = 0;
    int last = std::max(0, count - 1 - degree);
    const double place = (x - low) * density - degree / 2;  // NOLINT(bugprone-integer-division)
    const int guess = place > 0 ? static_cast<int>(std::min<double>(place, last)) : 0;
    if (x < starts[guess]) {
      last = std::max(0, guess - 1);
    } else if (x < starts[guess + 1]) {
      return guess;
    } else {
      first = guess;
    }
    while (first < last) {
      const int middle = first + (last - first + 1) / 2;
      x < starts[middle] ? last = middle - 1 : first = middle;
    }
    return first;
  }

  /// Only a search at or past an end finds a piece between equal knots. This moves inward from one.
  [[nodiscard]] BATTEN_INLINE int nearest_with_width(int degree, int piece) const {
    const double* const starts = knots + degree;
    const int last = count - 1 - degree;
    if (piece != 0 && piece != last) return piece;
    const int way = piece == 0 ? 1 : -1;
    for (int moves = 0; moves < last && starts[piece] == starts[piece + 1]; ++moves) piece += way;
    return piece;
  }

  template <int Degree>
  [[nodiscard]] BATTEN_INLINE std::array<double, Degree + 1> weights(int piece, double x,
                                                                     int derivative) const {
    return weights_up_to<Degree>(Degree, piece, x, derivative);
  }

  /// The weights of a piece's coefficients in a derivative at x, by de Boor's recurrence.
  template <int Most>
  [[nodiscard]] BATTEN_INLINE std::array<double, Most + 1> weights_up_to(int own_degree, int piece,
                                                                         double x,
                                                                         int derivative) const {
    std::array<double, Most + 1> w{derivative > own_degree ? 0.0 : 1.0};
    if (count == 1) return {derivative > 0 ? 0.0 : 1.0};
    const double* const t = knots + piece + own_degree;
    if (own_degree == 1 && derivative == 0) {  // This form is exact at both ends of the piece.
      const double share = (x - t[0]) / (t[1] - t[0]);
      return {1 - share, share};
    }
    BATTEN_UNROLL
    for (int degree = 1; degree <= Most; ++degree) {
      if (degree > own_degree) break;
      const bool differentiates = derivative > own_degree - degree;
      double carried = 0;
      BATTEN_UNROLL
      for (int k = 0; k < degree; ++k) {
        const double left = t[k + 1 - degree];
        const double share = w[k] / (t[k + 1] - left);
        w[k] = carried + share * (differentiates ? -degree : t[k + 1] - x);
        carried = share * (differentiates ? degree : x - left);
      }
      w[degree] = carried;
    }
    return w;
  }

  /// For knots of degree 1. A tie takes the smaller coordinate.
  [[nodiscard]] BATTEN_INLINE int nearest_point(double x) const {
    const int piece = piece_of(1, x);
    return piece + (weights<1>(piece, x, 0)[1] > 0.5 ? 1 : 0);
  }
};

/// What the checks need to know of an axis's points. A flag is 1 until a point lowers it.
struct AxisSurvey {
  double front = 0;
  double back = 0;
  int is_finite = 1;
  int never_falls = 1;
  int never_rises = 1;
  int has_no_repeats = 1;  ///< Among neighbours.
};

/// A call takes a point.
struct SurveyAxis {
  const double* points;
  int count;
  int margin;  ///< How many points lie before the survey's front, and after its back.
  AxisSurvey* survey;

  BATTEN_INLINE void operator()(Index i) const {
    if (!std::isfinite(points[i])) lower(survey->is_finite);
    if (i == 0) {
      survey->front = points[margin];
      survey->back = points[count - 1 - margin];
      return;
    }
    if (points[i - 1] > points[i]) lower(survey->never_falls);
    if (points[i - 1] < points[i]) lower(survey->never_rises);
    if (points[i - 1] == points[i]) lower(survey->has_no_repeats);
  }

 private:
  BATTEN_INLINE static void lower(int& flag) {
    if (atomic_load(&flag) != 0) atomic_store(&flag, 0);
  }
};

/// Where the knots of a spline through some points go. But for `periodic`, each end point is
/// degree + 1 knots.
enum class KnotRule : std::uint8_t {
  /// There are as many coefficients as points. An odd degree leaves out the degree / 2 points next
  /// to each end, and an even one takes midpoints. At degree 1, point i is knot i + 1.
  not_a_knot,
  every_point,
  periodic,  ///< The points, or at an even degree midpoints, and more of them in the next periods.

  // For degree 0. At a midpoint, not_a_knot takes the upper point's value.
  previous,
  next,
  nearest,  ///< A midpoint takes the lower point's value.
};

/// A call takes a knot.
struct PlaceKnots {
  Strided<const double> points;  ///< From the least.
  int count;
  int degree;
  KnotRule rule;
  double* knots;

  [[nodiscard]] int knot_count() const {
    if (rule == KnotRule::every_point || rule == KnotRule::periodic) return count + 2 * degree;
    return std::max(count, degree > 0 ? 2 : 1) + degree + 1;
  }

  BATTEN_INLINE void operator()(Index i) const { knots[i] = knot(static_cast<int>(i)); }

 private:
  [[nodiscard]] BATTEN_INLINE double point(int i) const {
    return points[std::max(0, std::min(i, count - 1))];
  }

  [[nodiscard]] BATTEN_INLINE double midpoint_before(int i) const {
    return point(i - 1) / 2 + point(i) / 2;
  }

  /// A piece holds its first knot. This leaves x to the piece before.
  [[nodiscard]] BATTEN_INLINE double just_after(double x) const {
    return std::min(from_sort_key(sort_key(x) + 1), point(count - 1));
  }

  [[nodiscard]] BATTEN_INLINE double knot(int i) const {
    if (rule == KnotRule::periodic) return periodic_knot(i - degree);
    if (rule == KnotRule::every_point || rule == KnotRule::previous) return point(i - degree);
    if (i <= degree || i >= count) return point(i <= degree ? 0 : count - 1);
    if (rule == KnotRule::next) return just_after(point(i - 1));
    if (rule == KnotRule::nearest) return just_after(midpoint_before(i));
    return degree % 2 == 0 ? midpoint_before(i - degree / 2) : point(i - (degree + 1) / 2);
  }

  [[nodiscard]] BATTEN_INLINE double periodic_knot(int i) const {
    const int period = count - 1;
    if (i == period) return point(period);
    const int turns = i < 0 ? -ceil_div(-i, period) : i / period;
    const int phase = i - turns * period;
    const double own = degree % 2 == 0 && phase > 0 ? midpoint_before(phase) : point(phase);
    return own + turns * (point(period) - point(0));
  }
};

}  // namespace batten::detail::interpolate
