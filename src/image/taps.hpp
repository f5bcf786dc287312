// Which inputs each output of an axis takes, and with what weights.
#pragma once

#include <cstdint>
#include <vector>

#include <batten/image/detail/job.hpp>
#include <batten/image/options.hpp>

namespace batten::detail::image {

enum class TapRule : std::uint8_t {
  identity,  ///< Output i is input low + i.
  blocks,    ///< Runs of `block` inputs from `low`, of which the last ends at `high`.
  pillow_filter,
  stepped_nearest,  ///< Positions are found by repeated addition.
  centred_nearest,
  opencv_nearest,
  opencv_interpolation,
  opencv_linear_exact,
  opencv_area,
  torch_filter,
  torch_nearest,
};

enum class WeightFormat : std::uint8_t { none, int16, int32, float32, float64 };

/// All that one axis's table depends on.
struct AxisRule {
  TapRule rule = TapRule::identity;
  ResizeFilter filter = ResizeFilter::nearest;
  bool is_horizontal = false;
  int inputs = 0;
  int outputs = 0;
  double low = 0;  ///< The edges of the part of the input that is resized.
  double high = 0;
  int block = 0;
  WeightFormat format = WeightFormat::none;
  int fraction_bits = 0;  ///< For the integer formats.

  /// The outputs that are kept. Those beyond either end are padding.
  int first_kept = 0;
  int kept = 0;

  friend auto operator<=>(const AxisRule&, const AxisRule&) = default;
};

/// The taps of an axis's kept outputs.
struct AxisTaps {
  std::vector<TapSpan> spans;
  std::vector<double> weights;  ///< Those of each span in turn, if the rule has any.
  double scale;                 ///< As in AxisTable.
};

[[nodiscard]] AxisTaps taps_of(const AxisRule& rule);

// The functions below append one output's weights, and return its span.

[[nodiscard]] TapSpan pillow_taps(const AxisRule& rule, int output, std::vector<double>& weights);
[[nodiscard]] TapSpan opencv_taps(const AxisRule& rule, int output, std::vector<double>& weights);

/// Rounds the weights of a torch_filter as PyTorch does for uint8.
void round_like_torch(const AxisRule& rule, std::vector<double>& weights);

/// How far one of Pillow's filters reaches from its centre.
[[nodiscard]] double support_of(ResizeFilter filter);

/// The inputs for each output, as each library rounds the ratio.
[[nodiscard]] double pillow_scale(const AxisRule& rule);
[[nodiscard]] double opencv_scale(Index inputs, Index outputs);

}  // namespace batten::detail::image
