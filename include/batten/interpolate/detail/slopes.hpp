// The rules that choose a piecewise cubic's slopes at its points.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/lines.hpp>
#include <batten/interpolate/detail/predicates.hpp>

namespace batten::detail::interpolate {

struct Chord {
  double width;
  double slope;
};

/// Values at two or more points that rise.
struct SampledLine {
  Strided<const double> x;
  Strided<const double> y;
  int count;

  /// From point i to the next.
  [[nodiscard]] BATTEN_INLINE Chord chord(int i) const {
    const double width = x[i + 1] - x[i];
    return {width, (y[i + 1] - y[i]) / width};
  }

  /// The chord that is `inward` from the end at point i.
  [[nodiscard]] BATTEN_INLINE Chord end_chord(int i, int inward) const {
    return chord(i == 0 ? inward : count - 2 - inward);
  }

  [[nodiscard]] BATTEN_INLINE bool is_end(int i) const { return i == 0 || i == count - 1; }
};

/// The slope of Fritsch and Butland (SIAM J. Sci. Stat. Comput. 5, 1984) between two chords.
BATTEN_INLINE double pchip_inner_slope(Chord a, Chord b) {
  if (sign_of(a.slope) * sign_of(b.slope) <= 0) return 0;
  // A width over a slope would square the unit of length, and could overflow.
  const double share = a.width / (a.width + b.width);
  return 3 / ((2 - share) / a.slope + (1 + share) / b.slope);
}

/// That of the parabola through three points, kept from overshooting.
BATTEN_INLINE double pchip_end_slope(Chord end, Chord next) {
  const double slope = ((2 * end.width + next.width) * end.slope - end.width * next.slope) /
                       (end.width + next.width);
  if (sign_of(slope) != sign_of(end.slope)) return 0;
  const bool turns = sign_of(end.slope) != sign_of(next.slope);
  return turns && std::fabs(slope) > 3 * std::fabs(end.slope) ? 3 * end.slope : slope;
}

BATTEN_INLINE double pchip_slope(const SampledLine& line, int i) {
  if (line.count == 2) return line.chord(0).slope;
  if (line.is_end(i)) return pchip_end_slope(line.end_chord(i, 0), line.end_chord(i, 1));
  return pchip_inner_slope(line.chord(i - 1), line.chord(i));
}

/// The slopes of the four chords around a point, for Akima's rule (J. ACM 17, 1970).
class AkimaChords {
 public:
  /// `is_modified` asks for makima's weights.
  BATTEN_INLINE AkimaChords(const SampledLine& line, int i, bool is_modified)
      : AkimaChords({slope_of(line, i - 2), slope_of(line, i - 1), slope_of(line, i),
                     slope_of(line, i + 1)},
                    is_modified) {}

  BATTEN_INLINE AkimaChords(const std::array<double, 4>& slopes, bool is_modified)
      : slopes_(slopes),
        before_(spread(slopes_[0], slopes_[1], is_modified)),
        after_(spread(slopes_[2], slopes_[3], is_modified)) {}

  [[nodiscard]] BATTEN_INLINE double weight() const { return before_ + after_; }

  /// `heaviest` is the greatest weight along the line.
  [[nodiscard]] BATTEN_INLINE double slope(double heaviest) const {
    if (!(weight() > 1e-9 * heaviest)) return (slopes_[0] + slopes_[3]) / 2;
    return slopes_[1] + before_ / weight() * (slopes_[2] - slopes_[1]);
  }

 private:
  /// Past the ends, the slopes continue linearly.
  BATTEN_INLINE static double slope_of(const SampledLine& line, int i) {
    const int beyond = i < 0 ? -i : i - (line.count - 2);
    if (beyond <= 0) return line.chord(i).slope;
    const int end = i < 0 ? 0 : line.count - 1;
    const double outer = line.end_chord(end, 0).slope;
    return line.count == 2 ? outer : outer + beyond * (outer - line.end_chord(end, 1).slope);
  }

  BATTEN_INLINE static double spread(double a, double b, bool is_modified) {
    return std::fabs(b - a) + (is_modified ? std::fabs(b + a) / 2 : 0);
  }

  std::array<double, 4> slopes_;
  double before_;
  double after_;
};

/// What holds at an end of a cubic spline. A given derivative has its order as its number.
enum class CubicEnd : std::uint8_t { not_a_knot = 0, slope = 1, bend = 2, periodic = 3 };

/// before * slope[i - 1] + own * slope[i] + after * slope[i + 1] = sum. No factor exceeds 2.
struct SlopeEquation {
  double before;
  double own;
  double after;
  double sum;
};

/// The equations of the cubic spline, whose second derivative is continuous.
struct CubicEquations {
  std::array<CubicEnd, 2> ends;
  std::array<PerLine, 2> derivatives;

  [[nodiscard]] BATTEN_INLINE bool is_periodic() const { return ends[0] == CubicEnd::periodic; }

  /// `number` is that of the line. A periodic spline's last point has its first point's equation.
  [[nodiscard]] BATTEN_INLINE SlopeEquation at(const SampledLine& line, Index number, int i) const {
    if (!line.is_end(i)) return between(line.chord(i - 1), line.chord(i));
    if (is_periodic()) return between(line.chord(line.count - 2), line.chord(0));
    const SlopeEquation e = at_end(line, number, i);
    return i == 0 ? e : SlopeEquation{e.after, e.own, e.before, e.sum};
  }

  /// That of a point with a chord on each side.
  BATTEN_INLINE static SlopeEquation between(Chord a, Chord b) {
    const double share = b.width / (a.width + b.width);
    const double rest = a.width / (a.width + b.width);
    return {share, 2, rest, 3 * (share * a.slope + rest * b.slope)};
  }

 private:
  /// `after` is the factor of the end's neighbour.
  [[nodiscard]] BATTEN_INLINE SlopeEquation at_end(const SampledLine& line, Index number,
                                                   int i) const {
    const int side = i == 0 ? 0 : 1;
    const Chord end = line.end_chord(i, 0);
    if (ends[side] == CubicEnd::slope) return {0, 1, 0, derivatives[side][number]};
    if (ends[side] == CubicEnd::bend)
      return {0, 2, 1, 3 * end.slope + (side - 0.5) * end.width * derivatives[side][number]};
    if (line.count == 2) return {0, 1, 0, end.slope};
    if (line.count == 3 && ends[0] == ends[1]) return {0, 1, 1, 2 * end.slope};  // A parabola.
    const Chord next = line.end_chord(i, 1);
    const double p = end.width / (end.width + next.width);
    const double q = next.width / (end.width + next.width);
    return {0, q, 1, (3 * p + 2 * q) * q * end.slope + p * p * next.slope};
  }
};

}  // namespace batten::detail::interpolate
