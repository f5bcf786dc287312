// The decisions that each library takes before it computes: which passes run, and in what order.
#pragma once

#include <vector>

#include <batten/image/options.hpp>

#include "src/image/taps.hpp"

namespace batten::detail::image {

struct ResizeRequest {
  ElementType type;
  int channels;
  ImageSize from;
  ImageSize to;
  ResizeFilter filter;
  const ResizeOptions* options;
};

/// A job without its memory. Each stage reads the result of the one before.
struct Stage {
  Scheme scheme;
  AxisRule rows;
  AxisRule columns;
  int tail = 0;  ///< As in ResizeJob.
  bool premultiply = false;
  bool unpremultiply = false;
};

/// A rule for the whole of an axis, with every output kept.
[[nodiscard]] inline AxisRule whole_axis(TapRule rule, Index inputs, Index outputs) {
  return {.rule = rule,
          .inputs = static_cast<int>(inputs),
          .outputs = static_cast<int>(outputs),
          .high = static_cast<double>(inputs),
          .kept = static_cast<int>(outputs)};
}

[[nodiscard]] inline AxisRule unchanged_axis(Index length) {
  return whole_axis(TapRule::identity, length, length);
}

[[nodiscard]] inline Stage copy_stage(const ImageSize& size) {
  return {Scheme::pick, unchanged_axis(size.height), unchanged_axis(size.width)};
}

/// Both passes in Pillow's arithmetic.
[[nodiscard]] Stage filter_stage(ElementType type, const AxisRule& rows, const AxisRule& columns);

/// One stage for both passes, or the vertical pass and then the horizontal. Under reducing_gap, a
/// pillow_reduce may come first.
[[nodiscard]] std::vector<Stage> pillow_stages(const ResizeRequest& request);

[[nodiscard]] Stage opencv_stage(const ResizeRequest& request);
[[nodiscard]] Stage torch_stage(const ResizeRequest& request);

}  // namespace batten::detail::image
