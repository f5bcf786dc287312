// Evaluating a gather at one position: quickly where no tap meets a boundary, and else in general.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/taps.hpp>

namespace batten::detail {

/// The positions of a gather of fixed rank whose taps need neither folding nor extending.
struct Interior {
  explicit Interior(const Gather& job) {
    const int margin = job.how.order / 2;
    for (int r = 0; r < std::min(job.rank, kMaxFixedRank); ++r) {
      const InputAxis& axis = job.from.at(r);
      end.at(r) = axis.last - margin;
      strides.at(r) = static_cast<double>(axis.stride);
      first_offset += static_cast<double>(axis.offset_of(-margin));
    }
  }

  std::array<double, kMaxFixedRank> end{};  ///< It begins at order / 2.
  /// Byte offsets are exact in double, where a GPU needs fewer instructions for them than in Index.
  std::array<double, kMaxFixedRank> strides{};
  double first_offset = 0;  ///< Of the first tap, for knots of 0.
};

enum class Region : std::uint8_t {
  interior,  ///< An InteriorStencil serves it.
  outside,   ///< The value is cval.
  edge,      ///< It takes a Stencil.
};

/// The taps around a position in the interior, ready to be applied to each array of the batch.
template <int Order, int Rank, class Real>
class InteriorStencil {
 public:
  /// Elsewhere its value is of no use, but it is safe to compute if the input has any interior.
  BATTEN_INLINE Region place(const Gather& job, const Interior& interior,
                             std::array<double, Rank> x) {
    constexpr int kMargin = Order / 2;
    bool within = true;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      if constexpr (Order >= 2) x[r] += job.from[r].real_pad;
      within = within && x[r] >= kMargin && x[r] < interior.end[r];
    }
    double offset = interior.first_offset;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      offset += knot_of<Order>(x[r]) * interior.strides[r];
      weights_[r] = tap_weights<Order, Real>(x[r]);
    }
    offset_ = static_cast<Index>(within ? offset : 0);
    if (within) return Region::interior;
    return job.how.mode == Mode::constant && !holds(job, x) ? Region::outside : Region::edge;
  }

  /// Of the first tap, in bytes.
  [[nodiscard]] BATTEN_INLINE Index offset() const { return offset_; }

  /// The values for the array that starts `array` bytes into the input. Up to order 1, all
  /// their loads are issued before any is used.
  template <std::size_t N>
  BATTEN_INLINE static std::array<Real, N> values(const Gather& job, Index array,
                                                  const std::array<InteriorStencil, N>& stencils) {
    std::array<Real, N> result;
    if constexpr (Order <= 1) {
      constexpr int kCorners = Corners::kCorners;
      const auto all = job.input.read<Real, N * kCorners>([&](int i) {
        return array + stencils[i / kCorners].offset_ +
               stencils[0].corners(job).offsets[i % kCorners];
      });
      BATTEN_UNROLL
      for (int i = 0; i < int{N}; ++i) {
        const auto own = piece_of<kCorners>(all, i);
        if constexpr (std::is_same_v<Real, double>) {
          result[i] = stencils[i].corners(job).blend_like_scipy(own);
        } else {
          result[i] = stencils[i].corners(job).blend(own);
        }
      }
    } else {
      BATTEN_UNROLL
      for (int i = 0; i < int{N}; ++i) result[i] = stencils[i].sum_taps(job, array);
    }
    return result;
  }

 private:
  using Row = std::array<Real, Order + 1>;
  using Corners = Cell<std::min(Order, 1), Rank, Real, Index>;

  /// Its offsets count bytes from the first tap.
  [[nodiscard]] BATTEN_INLINE Corners corners(const Gather& job) const {
    return make_cell<Order, Rank, Real, Index>([&](int r) {
      Taps<Order, Real, Index> taps{{}, weights_[r], 0};
      if constexpr (Order == 1) taps.offsets[1] = job.from[r].stride;
      return taps;
    });
  }

  [[nodiscard]] BATTEN_INLINE Real sum_taps(const Gather& job, Index array) const {
    const std::byte* const first = job.input.data + array + offset_;
    const Index step = job.from[Rank - 1].step;
    const Row row = step == 1 ? sum_rows(job, first, 1) : sum_rows(job, first, step);
    Real sum = weights_[Rank - 1][0] * row[0];
    BATTEN_UNROLL
    for (int k = 1; k <= Order; ++k) sum += weights_[Rank - 1][k] * row[k];
    return sum;
  }

  BATTEN_INLINE static bool holds(const Gather& job, const std::array<double, Rank>& x) {
    bool all = true;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) all = all && job.from[r].holds(x[r]);
    return all;
  }

  /// Interpolates along every axis from Axis on but the last, whose taps make a vector on a CPU.
  template <int Axis = 0>
  [[nodiscard]] BATTEN_INLINE Row sum_rows(const Gather& job, const std::byte* first,
                                           Index step) const {
    Row sum;
    BATTEN_UNROLL
    for (int k = 0; k <= Order; ++k) {
      if constexpr (Axis + 1 == Rank) {
        sum[k] = load<Real, Real>(first, k * step);
      } else {
        const Row row = sum_rows<Axis + 1>(job, first + k * job.from[Axis].stride, step);
        BATTEN_UNROLL
        for (int j = 0; j <= Order; ++j)
          sum[j] = k == 0 ? weights_[Axis][k] * row[j] : sum[j] + weights_[Axis][k] * row[j];
      }
    }
    return sum;
  }

  Index offset_;
  std::array<Row, Rank> weights_;
};

/// The taps around any position, in a gather of any rank.
template <int Order, int Rank, class Real>
class Stencil {
 public:
  /// False if the value at x is simply cval. The stencil is then of no use.
  BATTEN_INLINE bool place(const Gather& job, const typename Point<Rank>::Position& x) {
    BATTEN_NO_UNROLL
    for (int r = 0; r < Point<Rank>::rank(job); ++r) {
      if (job.from[r].gives_cval(x[r], job.how.mode)) return false;
      taps_[r] = taps_at<Order, Real, Index>(job.from[r].locate(x[r], job.how.mode), job.from[r],
                                             job.how.mode);
    }
    return true;
  }

  /// The value for the array that starts `array` bytes into the input. It visits the rows of taps
  /// along the last axis in order, and up to order 1 its arithmetic is SciPy's.
  [[nodiscard]] BATTEN_INLINE Real value(const Gather& job, Index array) const {
    const int outer_rank = Point<Rank>::rank(job) - 1;
    const AxisTaps last = taps_[outer_rank];
    int rows = 1;
    for (int r = 0; r < outer_rank; ++r) rows *= kTaps;
    Real sum = 0;
    BATTEN_NO_UNROLL
    for (int row = 0; row < rows; ++row) {
      Index first = 0;
      bool filled = false;
      for_outer_taps(outer_rank, row, [&](const AxisTaps& taps, int k) {
        first += taps.offsets[k];
        filled = filled || taps.is_filled(k);
      });
      std::array<Real, kTaps> terms = read_row(job, array, first, last);
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) {
        if (filled || last.is_filled(k)) terms[k] = static_cast<Real>(job.how.cval);
      }
      for_outer_taps(outer_rank, row, [&](const AxisTaps& taps, int k) {
        BATTEN_UNROLL
        for (Real& term : terms) term = product(term, taps.weights[k]);
      });
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += product(terms[k], last.weights[k]);
    }
    return sum;
  }

 private:
  static constexpr int kTaps = Order + 1;
  using AxisTaps = Taps<Order, Real, Index>;

  /// Calls f(taps, k) with the tap that a row has along each axis but the last. Up to order 1 the
  /// first axis varies slowest, as in SciPy.
  template <class F>
  BATTEN_INLINE void for_outer_taps(int outer_rank, unsigned row, F f) const {
    for (int r = 0; r < outer_rank; ++r) {
      if constexpr (Order <= 1) {
        f(taps_[r], static_cast<int>((row >> (outer_rank - 1 - r)) % kTaps));
      } else {
        f(taps_[r], static_cast<int>(row % kTaps));
        row /= kTaps;
      }
    }
  }

  BATTEN_INLINE static std::array<Real, kTaps> read_row(const Gather& job, Index array, Index first,
                                                        const AxisTaps& last) {
    if constexpr (Order <= 1) {
      return job.input.read<Real, kTaps>([&](int) { return array; },
                                         [&](int k) { return first + last.offsets[k]; });
    } else {
      std::array<Real, kTaps> values;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k)
        values[k] = load<Real, Real>(job.input.data + array, first + last.offsets[k]);
      return values;
    }
  }

  BATTEN_INLINE static Real product(Real a, Real b) {
    if constexpr (Order <= 1 && std::is_same_v<Real, double>) {
      return unfused_product(a, b);
    } else {
      return a * b;
    }
  }

  std::array<AxisTaps, Point<Rank>::kCoordinates> taps_;
};

}  // namespace batten::detail
