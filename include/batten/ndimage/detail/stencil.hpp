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
  explicit Interior(const Gather& job)
      : has_last_samples(tap_extension(job.how.mode) == Extension::whole_sample) {
    const int margin = job.how.order / 2;
    for (int r = 0; r < std::min(job.rank, kMaxFixedRank); ++r) {
      const InputAxis& axis = job.from.at(r);
      // Of a block in two pieces, it is the longer.
      const double before = axis.seam - axis.cut_before;
      const bool is_before = 2 * before >= static_cast<double>(axis.length);
      const double cut = is_before ? axis.cut_before : axis.cut_after;
      begin.at(r) = cut + (is_before ? 0 : before) + margin;
      end.at(r) = cut + (is_before ? before : static_cast<double>(axis.length)) - 1 - margin;
      has_last_samples = has_last_samples && axis.length > 1;
      strides.at(r) = static_cast<double>(axis.stride);
      first_offset -= (cut + margin) * strides.at(r);
    }
  }

  std::array<double, kMaxFixedRank> begin{};
  std::array<double, kMaxFixedRank> end{};
  /// Byte offsets are exact in double, where a GPU needs fewer instructions for them than in Index.
  std::array<double, kMaxFixedRank> strides{};
  double first_offset = 0;  ///< Of the first tap, for knots of 0.

  /// Whether, at order 1, it holds a table's positions on the last sample, where clipping puts
  /// many. If the tap past that is mirrored, they have the taps and weights of the last interval's
  /// far end.
  bool has_last_samples;
};

enum class Zone : std::uint8_t {
  interior,  ///< An InteriorStencil serves it.
  outside,   ///< The value is cval.
  edge,      ///< It takes a Stencil.
};

/// The taps around a position in the interior, ready to be applied to each array of the batch.
template <int Order, int Rank, class Real>
class InteriorStencil {
 public:
  using Row = std::array<Real, Order + 1>;

  /// The stencil is of use only if this returns Zone::interior.
  template <class Job>
  BATTEN_INLINE Zone place(const Job& job, const Interior& interior, std::array<double, Rank> x) {
    bool within = true;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      if constexpr (Order >= 2) x[r] += job.from[r].real_pad;
      within = within && x[r] >= interior.begin[r] && x[r] < interior.end[r];
    }
    if (!within) {
      if (!holds(job, x)) return job.how.mode == Mode::constant ? Zone::outside : Zone::edge;
      if (Order != 1 || job.kind() != Positions::Kind::table || !interior.has_last_samples)
        return Zone::edge;
    }
    std::array<double, Rank> knots;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) knots[r] = knot_of<Order>(x[r]);
    if (!within) [[unlikely]] {
      BATTEN_UNROLL
      for (int r = 0; r < Rank; ++r) knots[r] -= x[r] == job.from[r].last ? 1 : 0;
    }
    double offset = interior.first_offset;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      offset += knots[r] * interior.strides[r];
      weights_[r] = weights_past_knot<Order>(static_cast<Real>(x[r] - knots[r]));
    }
    offset_ = static_cast<Index>(offset);
    return Zone::interior;
  }

  /// The value for the array that starts `array` bytes into the input.
  template <class Job>
  [[nodiscard]] BATTEN_INLINE Real value(const Job& job, Index array) const {
    const std::byte* const first = job.input.data + array + offset_;
    if constexpr (Order <= 1) {
      const Corners cell = corners(job);
      const Source input{first, job.source().type};
      const auto samples =
          input.read<Real, Corners::kCorners>([&](int c) { return cell.offsets[c]; });
      if constexpr (std::is_same_v<Real, double>) {
        return cell.blend_like_scipy(samples);
      } else {
        return cell.blend(samples);
      }
    } else {
      const Index step = job.from[Rank - 1].step;
      return blend_columns(step == 1 ? sum_rows<Order + 1>(job, first, 1)
                                     : sum_rows<Order + 1>(job, first, step));
    }
  }

  /// From order 2 up, the value in two steps, which threads can share. A column is the taps that
  /// have the same index k along the last axis, and its value is interpolated along all the others.
  [[nodiscard]] BATTEN_INLINE Real column(const Gather& job, int k) const {
    return sum_rows<1>(job, job.input.data + offset_ + k * job.from[Rank - 1].stride, 0)[0];
  }

  [[nodiscard]] BATTEN_INLINE Real blend_columns(const Row& columns) const {
    Real sum = weights_[Rank - 1][0] * columns[0];
    BATTEN_UNROLL
    for (int k = 1; k <= Order; ++k) sum += weights_[Rank - 1][k] * columns[k];
    return sum;
  }

 private:
  using Corners = SplineCell<std::min(Order, 1), Rank, Real, Index>;

  /// Its offsets count bytes from the first tap.
  template <class Job>
  [[nodiscard]] BATTEN_INLINE Corners corners(const Job& job) const {
    return make_cell<Order, Rank, Real, Index>([&](int r) {
      Taps<Order, Real, Index> taps{{}, weights_[r], 0};
      if constexpr (Order == 1)
        taps.offsets[1] = r + 1 == Rank ? job.last_stride(Rank) : job.from[r].stride;
      return taps;
    });
  }

  BATTEN_INLINE static bool holds(const Gather& job, const std::array<double, Rank>& x) {
    bool all = true;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) all = all && job.from[r].holds(x[r]);
    return all;
  }

  /// Interpolates some columns, which make a vector on a CPU, along the axes from Axis on.
  template <int Columns, int Axis = 0>
  [[nodiscard]] BATTEN_INLINE std::array<Real, Columns> sum_rows(const Gather& job,
                                                                 const std::byte* first,
                                                                 Index step) const {
    std::array<Real, Columns> sum;
    if constexpr (Axis + 1 == Rank) {
      BATTEN_UNROLL
      for (int j = 0; j < Columns; ++j) sum[j] = load<Real, Real>(first, j * step);
    } else {
      BATTEN_UNROLL
      for (int k = 0; k <= Order; ++k) {
        const auto row = sum_rows<Columns, Axis + 1>(job, first + k * job.from[Axis].stride, step);
        BATTEN_UNROLL
        for (int j = 0; j < Columns; ++j)
          sum[j] = k == 0 ? weights_[Axis][k] * row[j] : sum[j] + weights_[Axis][k] * row[j];
      }
    }
    return sum;
  }

  Index offset_;  // Of the first tap, in bytes.
  std::array<Row, Rank> weights_;
};

/// The taps around any position, in a gather of any rank.
template <int Order, int Rank, class Real>
class Stencil {
 public:
  /// False if the value at x is simply cval. The stencil is then of no use.
  BATTEN_INLINE bool place(const Gather& job, const typename GatherPoint<Rank>::Position& x) {
    BATTEN_NO_UNROLL
    for (int r = 0; r < GatherPoint<Rank>::rank(job); ++r) {
      if (job.from[r].gives_cval(x[r], job.how.mode)) return false;
      taps_[r] = taps_at<Order, Real, Index>(job.from[r].locate(x[r], job.how.mode), job.from[r],
                                             job.how.mode);
    }
    return true;
  }

  /// The value for the array that starts `array` bytes into the input. It visits the rows of taps
  /// along the last axis in order, and up to order 1 its arithmetic is SciPy's.
  template <class Job>
  [[nodiscard]] BATTEN_INLINE Real value(const Job& job, Index array) const {
    const int outer_rank = GatherPoint<Rank>::rank(job) - 1;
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
      std::array<Real, kTaps> terms = read_row(job.source(), array, first, last);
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

  BATTEN_INLINE static std::array<Real, kTaps> read_row(const Source& input, Index array,
                                                        Index first, const AxisTaps& last) {
    if constexpr (Order <= 1) {
      return input.read<Real, kTaps>([&](int) { return array; },
                                     [&](int k) { return first + last.offsets[k]; });
    } else {
      std::array<Real, kTaps> values;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k)
        values[k] = load<Real, Real>(input.data + array, first + last.offsets[k]);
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

  std::array<AxisTaps, GatherPoint<Rank>::kCoordinates> taps_;
};

}  // namespace batten::detail
