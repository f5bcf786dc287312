// Linear gathers of float32. They do so little for a point that a GPU would else spend much of its
// time on telling types and layouts apart, on 64-bit offsets and on conversions.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

#include <batten/ndimage/detail/stencil.hpp>
#include <batten/ndimage/detail/sweep.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// A position's knot and the rest, by sums alone. Conversions run at a quarter of their rate.
template <class Real>
struct SplitPosition {
  static constexpr int kKnotBits = 20;

  /// x is from 0 to below 2^kKnotBits. A float keeps the fraction's first 23 bits.
  BATTEN_DEVICE explicit SplitPosition(double x) {
    if constexpr (std::is_same_v<Real, float>) {
      constexpr std::uint32_t kOne = 0x3f800000;
      const auto bits = std::bit_cast<std::uint64_t>(sum_rounded_down(x, 1 << kKnotBits));
      knot = static_cast<std::uint32_t>(bits >> 32U) % (1U << kKnotBits);
      fraction = std::bit_cast<float>(kOne + (static_cast<std::uint32_t>(bits) >> 9U)) - 1;
    } else {
      const double whole = sum_rounded_down(x, 0x1p52);
      knot = static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(whole));
      fraction = x - (whole - 0x1p52);
    }
  }

  std::uint32_t knot;
  Real fraction;
};

/// A gather of one kind, from one array with a dense last axis, with float32 throughout.
template <Positions::Kind Kind>
struct FloatGather : Gather {
  static constexpr ElementType kType = ElementType::float32;

  /// Else a position on a last sample is at an edge. A table has many there if it was clipped.
  static constexpr bool kMendsLastSamples = Kind == Positions::Kind::table;

  explicit FloatGather(const Gather& job)
      : Gather(job),
        origin(static_cast<std::uint32_t>(static_cast<Index>(Interior(job).first_offset) /
                                          size_of(kType))) {}

  static bool fits(const Gather& job) {
    constexpr Index kLong = 32;  // Along a shorter axis, many positions may be on the last sample.
    const auto axes = std::span(job.from).first(job.rank);
    const auto suits = [](const InputAxis& axis) {
      return axis.last < 1 << SplitPosition<float>::kKnotBits &&
             (kMendsLastSamples || axis.length >= kLong);
    };
    return job.kind() == Kind && job.input.type == kType && job.output.type == kType &&
           (Kind != Positions::Kind::table || job.table().type == kType) &&
           axes.back().pitch == 1 && job.batch.count() == 1 && std::ranges::all_of(axes, suits) &&
           fits_narrow(axes);
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  static constexpr bool kMayHaveBatch = false;
  [[nodiscard]] BATTEN_INLINE Target target() const { return {output.data, kType}; }
  [[nodiscard]] BATTEN_INLINE Source table() const { return {positions.table.data, kType}; }
  [[nodiscard]] BATTEN_INLINE Positions::Kind kind() const { return Kind; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  std::uint32_t origin;  ///< The offset of the first tap for knots of 0, in elements modulo 2^32.
};

/// An InteriorStencil for a FloatGather. No tie rounds to an integer, so it blends an axis at a
/// time.
template <int Rank, class Real>
class FloatInteriorStencil {
 public:
  template <class Job>
  BATTEN_DEVICE Zone place(const Job& job, const Interior& interior,
                           const std::array<double, Rank>& x) {
    const bool within = interior.contains(x);
    if (!within) {
      const Zone zone = interior.zone_beyond(job, x, Job::kMendsLastSamples);
      if (zone != Zone::interior) return zone;
    }
    std::uint32_t offset = job.origin;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      const SplitPosition<Real> split(x[r]);
      offset += split.knot * step(job, r);
      fractions_[r] = split.fraction;
    }
    if (!within) [[unlikely]] {
      BATTEN_UNROLL
      for (int r = 0; r < Rank; ++r) {
        if (x[r] != job.from[r].last) continue;
        offset -= step(job, r);
        fractions_[r] = 1;
      }
    }
    offset_ = static_cast<Narrow>(offset);
    return Zone::interior;
  }

  [[nodiscard]] BATTEN_DEVICE Real value(const Gather& job, Index /*array*/) const {
    return blend<0>(job, job.input.data + offset_ * Index{sizeof(float)});
  }

 private:
  BATTEN_DEVICE static std::uint32_t step(const Gather& job, int r) {
    return r + 1 == Rank ? 1 : static_cast<std::uint32_t>(job.from[r].pitch);
  }

  template <int Axis>
  [[nodiscard]] BATTEN_DEVICE Real blend(const Gather& job, const std::byte* first) const {
    if constexpr (Axis == Rank) {
      return load<float, Real>(first);
    } else {
      const Index stride = Axis + 1 == Rank ? Index{sizeof(float)} : job.from[Axis].stride;
      const auto weights = weights_past_knot<1>(fractions_[Axis]);
      return weights[0] * blend<Axis + 1>(job, first) +
             weights[1] * blend<Axis + 1>(job, first + stride);
    }
  }

  Narrow offset_;  // Of the first tap, in elements.
  std::array<Real, Rank> fractions_;
};

/// A Stencil for a FloatGather. It keeps its taps in registers, and reads them all at once.
template <int Rank, class Real>
class FloatStencil {
 public:
  BATTEN_DEVICE bool place(const Gather& job, const std::array<double, Rank>& x) {
    const Mode mode = job.how.mode;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) {
      if (job.from[r].gives_cval(x[r], mode)) return false;
      taps_[r] = taps_at<1, Real, Narrow>(job.from[r].locate(x[r], mode), job.from[r], mode);
    }
    return true;
  }

  [[nodiscard]] BATTEN_DEVICE Real value(const Gather& job, Index /*array*/) const {
    return blend<0>(job, 0, false);
  }

 private:
  template <int Axis>
  [[nodiscard]] BATTEN_DEVICE Real blend(const Gather& job, Narrow offset, bool filled) const {
    if constexpr (Axis == Rank) {
      const auto sample = load<float, Real>(job.input.data, offset);
      return filled ? static_cast<Real>(job.how.cval) : sample;
    } else {
      const auto& taps = taps_[Axis];
      const auto term = [&](int k) {
        return taps.weights[k] *
               blend<Axis + 1>(job, offset + taps.offsets[k], filled || taps.is_filled(k));
      };
      return term(0) + term(1);
    }
  }

  std::array<Taps<1, Real, Narrow>, Rank> taps_;
};

}  // namespace batten::detail::ndimage::gpu
