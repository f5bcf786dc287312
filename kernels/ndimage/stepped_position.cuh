// Under a matrix, a thread's points lie evenly along a line. With float weights, one addition an
// axis then finds the next, and the zones of all of them follow from where the line meets the
// input.
#pragma once

#include <cmath>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// Additions do not round as SciPy does, which could carry a point across an end of the input. So a
/// turn near an end is neither interior nor outside, and is left to the code for edges.
template <class V>
class SteppedPosition {
 public:
  BATTEN_DEVICE SteppedPosition(const SampleSpace& space, const PointMap& map,
                                const GatherPoint<V::kAxes>& first, const PointMove& turn)
      : x_(map.at<V::kAxes>(PositionKind::matrix, V::kRank, V::kRank, first.indices)) {
    Span interior;
    Span reached;
    bool is_accurate = true;
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r) {
      double magnitude = std::fabs(map.rows[r].offset);
      step_[r] = 0;
      BATTEN_UNROLL
      for (int a = kMaxRank - V::kRank; a < kMaxRank; ++a) {
        const double factor = map.rows[r].factors[a];
        step_[r] += factor * turn.indices[a];
        magnitude += std::fabs(factor) *
                     (first.indices[a - first.kFirstAxis] + kMostTurns * turn.indices[a]);
      }
      is_accurate = is_accurate && magnitude < kGreatestTerm;
      const GatherAxis& axis = space.axes[r];
      const double begin = axis.float_interior.first_knot();
      interior.keep_within(x_[r], step_[r], begin + kDrift,
                           begin + axis.float_interior.knot_count() - kDrift);
      reached.keep_within(x_[r], step_[r], axis.lowest - kDrift, axis.highest + kDrift);
    }
    interior_ = is_accurate ? interior.turns(-kTurnRounding) : 0;
    outside_ = is_accurate ? ~reached.turns(kTurnRounding) : 0;
  }

  [[nodiscard]] BATTEN_DEVICE const typename V::Position& position() const { return x_; }
  [[nodiscard]] BATTEN_DEVICE bool is_interior() const { return (interior_ & 1U) != 0; }
  [[nodiscard]] BATTEN_DEVICE bool is_outside() const { return (outside_ & 1U) != 0; }

  /// Whether SciPy's position could have other taps than a stencil that was placed at this one. The
  /// value would be the same, but a NaN spreads through taps of weight 0.
  template <class Stencil>
  [[nodiscard]] BATTEN_DEVICE static bool may_have_crossed_knot(const Stencil& stencil) {
    float farthest = 0;
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r)
      farthest = std::fmax(farthest, std::fabs(stencil.weight(r, 0) - 0.5F));
    return farthest >= static_cast<float>(0.5 - 2 * kDrift);
  }

  BATTEN_DEVICE void advance() {
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r) x_[r] += step_[r];
    interior_ >>= 1U;
    outside_ >>= 1U;
  }

 private:
  static constexpr int kMostTurns = 32;

  /// While its terms sum to less than kGreatestTerm, a position is within kDrift / 2 of SciPy's.
  static constexpr double kGreatestTerm = 0x1p24;
  static constexpr double kDrift = 0x1p-22;

  /// More than float's rounding can move the end of a span that is among the turns.
  static constexpr float kTurnRounding = 0x1p-12F;

  /// An interval of turns, which need not be whole.
  struct Span {
    float first = -1;
    float last = kMostTurns;

    /// Keeps the turns t at which x + t step is from `low` to `high`.
    BATTEN_DEVICE void keep_within(double x, double step, double low, double high) {
      // A slower step moves x by far less than kDrift, and dividing by this one gives no NaN.
      constexpr float kSlowest = 0x1p-60F;
      const auto pace = static_cast<float>(step);
      const float inverse = 1 / (std::fabs(pace) > kSlowest ? pace : kSlowest);
      const auto turn_at = [&](double end) { return static_cast<float>(end - x) * inverse; };
      first = std::fmax(first, turn_at(inverse > 0 ? low : high));
      last = std::fmin(last, turn_at(inverse > 0 ? high : low));
    }

    /// A bit for each whole turn in the span, once that is widened by `margin` at each end.
    [[nodiscard]] BATTEN_DEVICE unsigned turns(float margin) const {
      const auto below = [](float count) {
        if (count >= kMostTurns) return ~0U;
        return count > 0 ? (1U << static_cast<int>(count)) - 1 : 0;
      };
      return below(std::floor(last + margin) + 1) & ~below(std::ceil(first - margin));
    }
  };

  typename V::Position x_;
  typename V::Position step_;
  unsigned interior_;  // Bit k is for k turns ahead.
  unsigned outside_;
};

}  // namespace batten::detail::ndimage::gpu
