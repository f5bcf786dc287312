// Evaluating a gather at one position: quickly where no tap meets a boundary, and else in general.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <type_traits>

#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/taps.hpp>

namespace batten::detail::ndimage {

// A narrower type would cost a GPU instructions.
enum class Zone : int {  // NOLINT(performance-enum-size)
  interior,              ///< An InteriorStencil serves it.
  outside,               ///< The value is cval.
  edge,                  ///< It takes a Stencil.
};

/// The positions of a gather whose taps need neither folding nor extending.
struct Interior {
  explicit Interior(const Gather& job)
      : has_last_samples(tap_extension(job.how.mode) == Extension::whole_sample) {
    for (int r = 0; r < job.rank; ++r) {
      const InputAxis& axis = job.from.at(r);
      const int margin = is_lone(axis, job.how.mode) ? 0 : job.how.order / 2;
      // Of a block in two pieces, it is the longer.
      const double before = axis.seam - axis.cut_before;
      const bool is_before = 2 * before >= static_cast<double>(axis.length);
      const double cut = is_before ? axis.cut_before : axis.cut_after;
      begin.at(r) = cut + (is_before ? 0 : before) + margin;
      end.at(r) = cut + (is_before ? before : static_cast<double>(axis.length)) - 1 - margin;
      if (job.how.order == 0 || is_lone(axis, job.how.mode))  // No tap lies past the end itself.
        end.at(r) = std::nextafter(end.at(r), std::numeric_limits<double>::infinity());
      const bool is_whole = axis.last == static_cast<double>(axis.length - 1) && cut == 0;
      has_last_samples = has_last_samples && is_whole && (axis.length > 1 || axis.stride == 0);
      strides.at(r) = static_cast<double>(axis.stride);
      first_offset += origins.at(r) = -(cut + margin) * strides.at(r);
    }
  }

  /// x is on the padded axes, here and below.
  template <std::size_t Rank>
  [[nodiscard]] BATTEN_INLINE bool contains(const std::array<double, Rank>& x) const {
    bool within = true;
    BATTEN_UNROLL
    for (std::size_t r = 0; r < Rank; ++r) within = within && x[r] >= begin[r] && x[r] < end[r];
    return within;
  }

  /// For a position that it does not contain. That is Zone::interior only for one on a last sample,
  /// and if the caller `mends_last_samples`.
  template <std::size_t Rank>
  [[nodiscard]] BATTEN_INLINE Zone zone_beyond(const Gather& job, const std::array<double, Rank>& x,
                                               bool mends_last_samples) const {
    bool held = true;
    BATTEN_UNROLL
    for (std::size_t r = 0; r < Rank; ++r) held = held && job.from[r].holds(x[r]);
    if (!held) return job.how.mode == Mode::constant ? Zone::outside : Zone::edge;
    return mends_last_samples && has_last_samples ? Zone::interior : Zone::edge;
  }

  std::array<double, kMaxRank> begin{};
  std::array<double, kMaxRank> end{};
  /// Byte offsets are exact in double, where a GPU needs fewer instructions for them than in Index.
  std::array<double, kMaxRank> strides{};
  std::array<double, kMaxRank> origins{};  ///< Each axis's part of `first_offset`.
  double first_offset = 0;                 ///< Of the first tap, for knots of 0.

  /// Whether, at order 1, it holds the positions on the last sample, where clipping or a short
  /// axis puts many. If the tap past that is mirrored, they have the taps and weights of the last
  /// interval's far end.
  bool has_last_samples;

 private:
  /// Whether every tap along an axis is its one sample, wherever it seems to be.
  static bool is_lone(const InputAxis& axis, Mode mode) {
    return axis.length == 1 && axis.stride == 0 && mode != Mode::grid_constant;
  }
};

/// The taps around a position in the interior, ready to be applied to each array of the batch.
template <int Order, int Rank, class Real>
class InteriorStencil {
 public:
  using Row = std::array<Real, Order + 1>;

  /// The stencil is of use only if this returns Zone::interior.
  BATTEN_INLINE Zone place(const Gather& job, const Interior& interior,
                           std::array<double, Rank> x) {
    if constexpr (Order >= 2) {
      BATTEN_UNROLL
      for (int r = 0; r < Rank; ++r) x[r] += job.from[r].real_pad;
    }
    const bool within = interior.contains(x);
    if (!within) {
      const Zone zone = interior.zone_beyond(job, x, Order == 1);
      if (zone != Zone::interior) return zone;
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
  [[nodiscard]] BATTEN_INLINE Real value(const Gather& job, Index array) const {
    const std::byte* const first = job.input.data + array + offset_;
    if constexpr (Order <= 1) {
      const Corners cell = corners(job);
      const Source input{first, job.input.type};
      const auto samples =
          input.read<Real, Corners::kCorners>([&](int c) { return cell.offsets[c]; });
      if constexpr (std::is_same_v<Real, double>) {
        return cell.blend_like_scipy(samples);
      } else {
        return cell.blend(samples);
      }
    } else {
      const Index step = job.from[Rank - 1].pitch;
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
  [[nodiscard]] BATTEN_INLINE Corners corners(const Gather& job) const {
    return make_cell<Order, Rank, Real, Index>([&](int r) {
      Taps<Order, Real, Index> taps{{}, weights_[r], 0};
      if constexpr (Order == 1) taps.offsets[1] = job.from[r].stride;
      return taps;
    });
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

  /// The value for the array that starts `array` bytes into the input.
  [[nodiscard]] BATTEN_INLINE Real value(const Gather& job, Index array) const {
    if constexpr (Order <= 1) {
      return sum_like_scipy(job, array);
    } else {
      return sum_planes(job, array);
    }
  }

 private:
  static constexpr int kTaps = Order + 1;
  using AxisTaps = Taps<Order, Real, Index>;
  using Row = std::array<Real, kTaps>;

  /// It visits the rows of taps along the last axis in SciPy's order, with SciPy's arithmetic.
  [[nodiscard]] BATTEN_INLINE Real sum_like_scipy(const Gather& job, Index array) const {
    const int outer_rank = GatherPoint<Rank>::rank(job) - 1;
    const AxisTaps last = taps_[outer_rank];
    Real sum = 0;
    BATTEN_NO_UNROLL
    for (int row = 0; row < 1 << (Order * outer_rank); ++row) {
      const auto tap = [&](int r) { return (row >> (outer_rank - 1 - r)) % kTaps; };
      Index first = 0;
      bool filled = false;
      for (int r = 0; r < outer_rank; ++r) {
        first += taps_[r].offsets[tap(r)];
        filled = filled || taps_[r].is_filled(tap(r));
      }
      Row terms = job.input.read<Real, kTaps>([&](int) { return array; },
                                              [&](int k) { return first + last.offsets[k]; });
      fill(job, filled, last, terms);
      for (int r = 0; r < outer_rank; ++r) {
        BATTEN_UNROLL
        for (Real& term : terms) term = product(term, taps_[r].weights[tap(r)]);
      }
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += product(terms[k], last.weights[k]);
    }
    return sum;
  }

  /// A plane is the taps that differ only along the last two axes.
  [[nodiscard]] BATTEN_INLINE Real sum_planes(const Gather& job, Index array) const {
    const int rank = GatherPoint<Rank>::rank(job);
    const AxisTaps last = taps_[rank - 1];
    const auto* const samples = reinterpret_cast<const Real*>(job.input.data + array);
    const auto sum_row = [&](Index first, bool filled) {
      Row terms;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) terms[k] = samples[first + last.offsets[k]];
      fill(job, filled, last, terms);
      Real sum = 0;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += last.weights[k] * terms[k];
      return sum;
    };
    if (rank == 1) return sum_row(0, false);

    const AxisTaps& rows = taps_[std::max(0, rank - 2)];
    unsigned planes = 1;
    for (int r = 2; r < rank; ++r) planes *= kTaps;
    Real sum = 0;
    BATTEN_NO_UNROLL
    for (unsigned plane = 0; plane < planes; ++plane) {
      Index first = 0;
      Real weight = 1;
      bool filled = false;
      unsigned digits = plane;
      for (int r = rank - 3; r >= 0; --r, digits /= kTaps) {
        const auto k = static_cast<int>(digits % kTaps);
        first += taps_[r].offsets[k];
        weight *= taps_[r].weights[k];
        filled = filled || taps_[r].is_filled(k);
      }
      Real plane_sum = 0;
      BATTEN_UNROLL_BY(Rank == kAnyRank ? kTaps : 2)
      for (int k = 0; k < kTaps; ++k)
        plane_sum +=
            rows.weights[k] * sum_row(first + rows.offsets[k], filled || rows.is_filled(k));
      sum += weight * plane_sum;
    }
    return sum;
  }

  /// Puts cval in place of a row's filled taps, which are all of them if `whole_row`.
  BATTEN_INLINE static void fill(const Gather& job, bool whole_row, const AxisTaps& taps,
                                 Row& row) {
    if (job.how.mode != Mode::grid_constant) return;
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      if (whole_row || taps.is_filled(k)) row[k] = static_cast<Real>(job.how.cval);
    }
  }

  BATTEN_INLINE static Real product(Real a, Real b) {
    if constexpr (std::is_same_v<Real, double>) {
      return unfused_product(a, b);
    } else {
      return a * b;
    }
  }

  std::array<AxisTaps, GatherPoint<Rank>::kCoordinates> taps_;
};

}  // namespace batten::detail::ndimage
