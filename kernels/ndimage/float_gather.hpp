// Linear and cubic gathers of float32. Telling types and kinds of position apart would be much of a
// linear point's work, and would take registers that a cubic point needs for its taps. So the same
// kernel is also compiled with those as constants.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// Along a short axis, many positions may be on the last sample.
inline bool gains_by_second_try(const SampleSpace& space) {
  return std::ranges::any_of(std::span(space.axes.items).first(space.rank), [](const auto& axis) {
    constexpr Index kLong = 32;
    return axis.period.length() != 0 || axis.length < kLong ||
           axis.float_interior.knot_count() < axis.double_interior.knot_count();
  });
}

/// A job that IsPlain has one channel with dense rows.
template <PositionKind Kind, bool HasStoredMaps, bool IsPlain>
struct FloatGather : Gather {
  static constexpr ElementType kType = ElementType::float32;

  explicit FloatGather(const Gather& job) : Gather(job) {}

  static bool fits(const Gather& job) {
    const SampleSpace& space = job.space;
    // Coefficients have the Variant's type, and a Scatter has no samples.
    const bool reads_samples = space.order <= 1 && job.input().data != nullptr;
    const bool is_float = (!reads_samples || job.input().type == kType) &&
                          job.output().type == kType &&
                          (!reads_table(Kind) || job.table().type == kType);
    return is_float && job.kind() == Kind && job.has_stored_maps() == HasStoredMaps &&
           (Kind == PositionKind::table || job.positions.point_rank <= space.rank) &&
           (!IsPlain || (job.channels.count() == 1 && space.axes[space.rank - 1].pitch == 1)) &&
           (kTriesTwice || !gains_by_second_try(space));
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  static constexpr bool kMayHaveChannels = !IsPlain;
  static constexpr bool kMayWriteIntegers = false;
  static constexpr bool kMayMapMoreAxes = false;
  static constexpr bool kHasDenseRows = IsPlain;
  /// A matrix and the constants for a second try do not both fit in the uniform registers.
  static constexpr bool kTriesTwice = !IsPlain || Kind != PositionKind::matrix;
  [[nodiscard]] BATTEN_INLINE PositionKind kind() const { return Kind; }
  [[nodiscard]] BATTEN_INLINE bool has_stored_maps() const { return HasStoredMaps; }
  [[nodiscard]] BATTEN_INLINE Source table() const { return {positions.table.data, kType}; }
  [[nodiscard]] BATTEN_INLINE Source input() const { return {samples.data, kType}; }
  [[nodiscard]] BATTEN_INLINE Target output() const { return {values.data, kType}; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

/// A linear gather under stored matrices, whose threads take a SteppedPosition and so spare each
/// point the reads of its map. It suits float weights.
template <bool IsPlain>
struct SteppedGather : FloatGather<PositionKind::matrix, true, IsPlain> {
  using Base = FloatGather<PositionKind::matrix, true, IsPlain>;
  using Base::Base;

  static bool fits(const Gather& job) { return Base::fits(job) && !gains_by_second_try(job.space); }
};

template <class Job>
inline constexpr bool kIsStepped = false;

template <bool IsPlain>
inline constexpr bool kIsStepped<SteppedGather<IsPlain>> = true;

/// Calls f with the job as the first of Jobs that fits it, or else as it is.
template <class... Jobs, class F>
void visit_first_fitting(const Gather& job, F f) {
  if (!((Jobs::fits(job) && (f(Jobs(job)), true)) || ...)) f(job);
}

/// Calls f with the job in the most definite form for which V has a kernel.
template <class V, class F>
void visit_job(const Gather& job, F f) {
  using enum PositionKind;
  if constexpr (V::kOrder == 3 && V::kRank >= 2 && !V::kWithSlopes) {
    visit_first_fitting<FloatGather<table, false, true>, FloatGather<matrix, false, true>,
                        FloatGather<matrix, true, true>>(job, f);
  } else if constexpr (V::kOrder != 1 || V::kRank < 2) {
    f(job);
  } else if constexpr (V::kWithSlopes || V::kRank > kMaxFixedRank) {
    visit_first_fitting<FloatGather<table, false, true>>(job, f);
  } else {
    using Stored = FloatGather<matrix, true, false>;
    constexpr bool kSteps = std::is_same_v<typename V::Real, float>;
    visit_first_fitting<
        FloatGather<table, false, true>, FloatGather<table, false, false>,
        FloatGather<displacement, false, true>, FloatGather<displacement, false, false>,
        FloatGather<matrix, false, true>, FloatGather<matrix, false, false>,
        std::conditional_t<kSteps, SteppedGather<true>, FloatGather<matrix, true, true>>,
        std::conditional_t<kSteps, SteppedGather<false>, Stored>, Stored>(job, f);
  }
}

/// The same for the gather of a Scatter or a PositionDerivative. Those have typed kernels for what
/// training mostly takes: linear weights in float32, at positions from a table.
template <class V, class F>
void visit_derived_job(const Gather& job, F f) {
  using enum PositionKind;
  if constexpr (V::kOrder == 1 && V::kRank >= 2 && std::is_same_v<typename V::Real, float>) {
    visit_first_fitting<FloatGather<table, false, true>, FloatGather<table, false, false>,
                        FloatGather<displacement, false, true>,
                        FloatGather<displacement, false, false>>(job, f);
  } else {
    f(job);
  }
}

}  // namespace batten::detail::ndimage::gpu
