// The jobs that resample 8-bit data in 32-bit fixed point, and the bound on their error.
//
// A level is a step of 1 in an 8-bit sample, and a unit a step of 1 in a fixed-point number.
#pragma once

#include <array>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// The numbers of one pass. A recursion adds the high word of `pole` times its state. An output is
/// `addend` plus its taps times their weights, over 2^kWeightBits, rounded down.
struct FixedFormat {
  static constexpr int kTaps = 4;
  static constexpr int kWeightBits = 31;
  static constexpr int kSampleBits = 23;  ///< The fraction of a sample that was a byte.
  static constexpr int kReach = 18;       ///< It has the meaning of Prefilter::reach.

  bool reads_bytes;
  bool writes_bytes;
  std::int32_t sign_flip;  ///< Turns a byte into a uint8 that is in the same order.
  std::int32_t pole;
  std::int32_t cval;
  double weight_scale;
  std::int64_t addend;

  // For an output that is a byte, the high word of the sum is a uint8 level with this many more
  // bits, to which a half and the bound on its error have been added. It is a tie if it has none of
  // the bits of `tie_mask`.
  int fraction_bits;
  std::int32_t tie_mask;

  template <bool IsByte>
  [[nodiscard]] BATTEN_INLINE std::int32_t to_fixed(std::int32_t sample) const {
    return IsByte ? ((sample ^ sign_flip) - 128) * (1 << kSampleBits) : sample;
  }

  [[nodiscard]] BATTEN_INLINE std::int32_t advance(std::int32_t state, std::int32_t sample) const {
    return sample + static_cast<std::int32_t>(add_wide_product(0, pole, state) >> 32);
  }
};

/// Scales the samples of each pass so that its coefficients just fit 32 bits.
class FixedPoint {
 public:
  /// With more passes, or with two poles, the error would leave too many ties.
  static constexpr int kMostPasses = 3;

  [[nodiscard]] static bool takes(ElementType type, const Interpolation& how, int passes);

  /// For arguments that it takes().
  FixedPoint(ElementType type, const Interpolation& how, int passes);

  [[nodiscard]] FixedFormat of_pass(int pass) const;

  /// In levels. No result is farther than this from the exact one, before it is rounded.
  [[nodiscard]] double error_bound() const { return error_after(passes_); }

  /// The same for the float64 result of the later passes on what the first one wrote.
  [[nodiscard]] double first_pass_error_bound() const;

  /// The units to a level of what a pass reads, or for the pass after the last, of the result.
  [[nodiscard]] double units_before(int pass) const;

  /// The sample that is 0 in fixed point.
  [[nodiscard]] double zero_level() const;

 private:
  [[nodiscard]] double error_after(int passes) const;
  [[nodiscard]] int fraction_bits() const;
  [[nodiscard]] std::int32_t fixed_pole() const;

  ElementType type_;
  Interpolation how_;
  int passes_;
  double pole_;
  double gain_;
  double overshoot_;  // The most by which interpolation can multiply the largest magnitude.
};

struct TieTally {
  Atomic64 count;      ///< Of this slab, even past the capacity.
  int has_overflowed;  ///< In any slab.
};

/// The outputs that are too near a half to round. One is named by its line times the length of a
/// line, plus its place in the line.
struct Ties {
  TieTally* tally;
  Index* list;
  Index capacity;
};

/// The axis is_straight().
struct FixedPass {
  AxisPass axis;
  FixedFormat format;
  Ties ties;
};

/// Computes each tie in float64, or else notes that the list has overflowed.
struct TieRedo {
  static constexpr int kAxes = FixedPoint::kMostPasses;

  /// An array from which a tie can be computed.
  struct Samples {
    const std::byte* data;
    std::array<Index, kAxes> strides;
  };

  /// What the first of three passes wrote. It settles most ties from a plane of samples, where the
  /// input takes a volume.
  struct Shortcut {
    Samples samples;  ///< With no data, there is none.
    int resampled_axis;
    double zero_level;
    double levels_per_unit;
    double error_bound;
  };

  /// Which offset of an output is which. Its indices along the axes follow.
  enum : std::uint8_t { kInput, kShortcut, kOutput, kIndices };

  Samples input;  ///< Of the output's type.
  Shortcut shortcut;
  Target output;
  Interpolation how;
  Ties ties;
  int rank;
  std::array<PlanePass::Axis, kAxes> axes;  ///< The last `rank` count, the input's fastest last.
  Indexer<kIndices + kAxes> outputs;        ///< By a tie's name.
};

}  // namespace batten::detail::ndimage::gpu
