// From the positions of a run to their zones and first taps, on the CPU. Each stage is a loop over
// the points, simple enough for a compiler to put a point in each lane of a vector.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/ndimage/detail/cpu_positions.hpp>

namespace batten::detail::ndimage::host {

/// The points [begin, end) of a run.
struct RunSpan {
  int begin = 0;
  int end = 0;

  [[nodiscard]] int size() const { return end - begin; }
};

/// What the loops over a run need of a GatherAxis.
class RunAxis {
 public:
  RunAxis() = default;
  RunAxis(const GatherAxis& axis, int order, Mode mode)
      : lowest_(axis.lowest),
        highest_(axis.highest),
        rounding_(before_rounding(order, 0)),
        begin_(axis.is_lone(mode) ? rounding_ : axis.double_interior.first_knot()),
        end_(axis.is_lone(mode) ? std::nextafter(begin_, 1.0)
                                : begin_ + axis.double_interior.knot_count()),
        sure_begin_(std::max(lowest_, begin_ - rounding_)),
        sure_end_(std::min(highest_, end_ - 2 * rounding_)) {}

  [[nodiscard]] bool reaches(double x) const { return both(x >= lowest_, x <= highest_); }
  [[nodiscard]] bool has_taps_for(double x) const {
    return both(x + rounding_ >= begin_, x + rounding_ < end_);
  }

  /// Whether two positions, and so all between them, are out of reach on one side.
  [[nodiscard]] bool misses_all(double x, double y) const {
    return (x < lowest_ && y < lowest_) || (x > highest_ && y > highest_);
  }

  /// Implies `reaches` and `has_taps_for`, and misses at most half a sample of the interior.
  [[nodiscard]] bool surely_holds(double x) const { return both(x >= sure_begin_, x < sure_end_); }

 private:
  /// Unlike &&, this has no branch that would keep a loop from being vectorised.
  static bool both(bool a, bool b) { return a & b; }  // NOLINT(*-implicit-bool-conversion)

  double lowest_;
  double highest_;
  double rounding_;  // What is added to a position before it is rounded down to its knot.
  double begin_;     // The interior's knots.
  double end_;
  double sure_begin_;
  double sure_end_;
};

/// The Zone of each point of a run, and the first taps of those in the interior.
template <int Rank, class Real>
class RunLocations {
 public:
  explicit RunLocations(const Gather& job)
      : is_monotonic_(job.kind() == PositionKind::matrix || job.kind() == PositionKind::axis_maps),
        is_odd_order_(job.space.order % 2 == 1) {
    for (int r = 0; r < Rank; ++r) {
      const GatherAxis& axis = job.space.axes[r];
      axes_[r] = {axis, job.space.order, job.space.mode};
      pitches_[r] = static_cast<double>(axis.pitch);
      first_offset_ += axis.double_interior.shift() * pitches_[r];
    }
  }

  /// Returns whether it has set `zones`. If not, the points in span() are in the interior, and the
  /// others are outside.
  bool place(const RunPositions<Rank>& x, int count, RunOf<Zone>& zones) {
    span_ = {};
    for (int r = 0; r < Rank && is_monotonic_; ++r) {
      if (axes_[r].misses_all(x[r][0], x[r][count - 1])) return false;
    }
    span_.end = count;
    const bool is_all_interior = is_surely_interior(x);
    if (!is_all_interior) find_zones(x, zones);
    is_odd_order_ ? locate<1>(x) : locate<0>(x);
    if (!is_all_interior) clear_outer_offsets(zones);
    return !is_all_interior;
  }

  /// From the first point in the interior to the last.
  [[nodiscard]] RunSpan span() const { return span_; }

  /// In elements, of each first tap in the span. A point that is not in the interior has 0.
  [[nodiscard]] const RunOf<Index>& offsets() const { return offsets_; }

  /// What weights_past_knot takes.
  [[nodiscard]] const RunOf<Real>& past_knot(int axis) const { return past_knot_[axis]; }

 private:
  /// Adding this puts a whole number's bits in those of a double. AVX2 has no such conversion.
  static constexpr double kWholeNumbers = 0x1.8p52;

  [[nodiscard]] bool is_surely_interior(const RunPositions<Rank>& x) const {
    const int count = span_.end;
    for (int r = 0; r < Rank; ++r) {
      if (!axes_[r].surely_holds(x[r][0]) || !axes_[r].surely_holds(x[r][count - 1])) return false;
    }
    if (is_monotonic_) return true;
    std::int64_t misses = 0;
    vectorized_widely([&] {
      for (int r = 0; r < Rank; ++r) {
        std::int64_t held = 0;
        for (int i = 0; i < count; ++i) held += axes_[r].surely_holds(x[r][i]) ? 1 : 0;
        misses += count - held;
      }
    });
    return misses == 0;
  }

  void find_zones(const RunPositions<Rank>& x, RunOf<Zone>& zones) {
    vectorized_widely([&] {
      const int count = span_.end;
      BATTEN_VECTOR_LOOP
      for (int i = 0; i < count; ++i) {
        bool has_taps = true;
        bool is_reached = true;
        BATTEN_UNROLL_ON_CPU
        for (int r = 0; r < Rank; ++r) {
          has_taps &= axes_[r].has_taps_for(x[r][i]);
          is_reached &= axes_[r].reaches(x[r][i]);
        }
        // Choosing among doubles keeps all masks one width.
        const auto number = [](Zone zone) { return static_cast<double>(zone); };
        const double if_reached = has_taps ? number(Zone::interior) : number(Zone::edge);
        zones[i] =
            static_cast<Zone>(static_cast<int>(is_reached ? if_reached : number(Zone::outside)));
      }
    });
    while (span_.begin < span_.end && zones[span_.begin] != Zone::interior) ++span_.begin;
    while (span_.end > span_.begin && zones[span_.end - 1] != Zone::interior) --span_.end;
  }

  /// Only whether the Order is odd matters.
  template <int Order>
  void locate(const RunPositions<Rank>& x) {
    vectorized_widely([&] {
      const std::array<double, Rank> pitches = pitches_;  // No store can change a local.
      const double first_offset = first_offset_;
      const RunSpan span = span_;
      BATTEN_VECTOR_LOOP
      for (int i = span.begin; i < span.end; ++i) {
        double offset = first_offset;
        BATTEN_UNROLL_ON_CPU
        for (int r = 0; r < Rank; ++r) {
          const double knot = std::floor(before_rounding(Order, x[r][i]));
          past_knot_[r][i] = static_cast<Real>(x[r][i] - knot);
          offset += knot * pitches[r];
        }
        offsets_[i] = static_cast<Index>(bits_of(offset) - bits_of(kWholeNumbers));
      }
    });
  }

  void clear_outer_offsets(const RunOf<Zone>& zones) {
    vectorized([&] {
      const RunSpan span = span_;
      for (int i = span.begin; i < span.end; ++i)
        offsets_[i] = zones[i] == Zone::interior ? offsets_[i] : 0;
    });
  }

  bool is_monotonic_;  // Whether the positions of a run lie between those of its ends.
  bool is_odd_order_;
  std::array<RunAxis, Rank> axes_;
  std::array<double, Rank> pitches_;
  double first_offset_ = kWholeNumbers;  // That, plus the offset for knots of 0.
  RunSpan span_;
  RunOf<Index> offsets_;
  std::array<RunOf<Real>, Rank> past_knot_;
};

}  // namespace batten::detail::ndimage::host
