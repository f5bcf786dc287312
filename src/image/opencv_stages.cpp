#include <cmath>
#include <limits>

#include <batten/image/detail/arithmetic.hpp>

#include "src/image/stages.hpp"

namespace batten::detail::image {
namespace {

/// The ratio along an axis if OpenCV takes it for a whole number, and else 0. Some, such as 49, do
/// not survive its two divisions.
int whole_ratio(Index inputs, Index outputs) {
  const double scale = opencv_scale(inputs, outputs);
  const bool is_whole =
      std::fabs(scale - std::rint(scale)) < std::numeric_limits<double>::epsilon();
  return is_whole ? static_cast<int>(std::rint(scale)) : 0;
}

/// Where vectors of that many samples run out in an output row.
int tail_after_vectors(const ResizeRequest& request, int lanes) {
  return static_cast<int>(request.to.width) * request.channels / lanes * lanes;
}

Stage stage_for(const ResizeRequest& request, Scheme scheme, TapRule rule,
                WeightFormat format = WeightFormat::none, int fraction_bits = 0) {
  Stage stage{scheme, whole_axis(rule, request.from.height, request.to.height),
              whole_axis(rule, request.from.width, request.to.width)};
  stage.columns.is_horizontal = true;
  for (AxisRule* const axis : {&stage.rows, &stage.columns}) {
    axis->filter = request.filter;
    axis->format = format;
    axis->fraction_bits = fraction_bits;
  }
  return stage;
}

Stage linear_exact_stage(const ResizeRequest& request) {
  return stage_for(request, Scheme::linear_exact, TapRule::opencv_linear_exact, WeightFormat::int32,
                   8 * size_of(request.type));
}

Stage interpolation_stage(const ResizeRequest& request, Scheme scheme) {
  const bool is_fixed = request.type == ElementType::uint8;
  Stage stage =
      stage_for(request, scheme, TapRule::opencv_interpolation,
                is_fixed ? WeightFormat::int16 : WeightFormat::float32, is_fixed ? kOpencvBits : 0);
  if (request.type == ElementType::float32) {
    stage.tail = tail_after_vectors(request, 4);
  } else if (scheme != Scheme::lanczos4) {
    stage.tail = tail_after_vectors(request, 8);
  }
  return stage;
}

Stage block_stage(const ResizeRequest& request, int tall, int wide) {
  const bool is_halving = tall == 2 && wide == 2;
  // There OpenCV's mean of integers rounds halves up, which is what linear_exact comes to.
  if (is_halving && is_integer(request.type) && request.channels != 2 && request.channels <= 4)
    return linear_exact_stage(request);
  // It adds uint16 in float, which is exact below 2^24.
  const bool is_exact = request.type == ElementType::uint8 ||
                        (request.type == ElementType::uint16 && Index{tall} * wide <= 256);
  Stage stage =
      stage_for(request, is_exact ? Scheme::exact_mean : Scheme::ordered_mean, TapRule::blocks);
  stage.rows.block = tall;
  stage.columns.block = wide;
  if (is_halving && (request.channels == 1 || request.channels == 4))
    stage.tail = tail_after_vectors(request, 4);
  return stage;
}

}  // namespace

Stage opencv_stage(const ResizeRequest& request) {
  using enum ResizeFilter;
  if (request.from == request.to) return copy_stage(request.from);
  const ResizeFilter filter = request.filter;
  if (filter == nearest) return stage_for(request, Scheme::pick, TapRule::opencv_nearest);
  if (filter == nearest_exact) return stage_for(request, Scheme::pick, TapRule::stepped_nearest);
  if (filter == cubic) return interpolation_stage(request, Scheme::cubic);
  if (filter == lanczos4) return interpolation_stage(request, Scheme::lanczos4);

  const int tall = whole_ratio(request.from.height, request.to.height);
  const int wide = whole_ratio(request.from.width, request.to.width);
  // OpenCV halves an image by its mean of blocks, but not for linear_exact with two channels.
  const bool is_halved_by_blocks = tall == 2 && wide == 2 && request.channels != 2;
  if (filter == linear_exact && is_integer(request.type) && !is_halved_by_blocks)
    return linear_exact_stage(request);
  if (filter == area ? tall > 0 && wide > 0 : tall == 2 && wide == 2)
    return block_stage(request, tall, wide);
  if (filter == area && request.to.height <= request.from.height &&
      request.to.width <= request.from.width) {
    return stage_for(request, Scheme::area, TapRule::opencv_area, WeightFormat::float32);
  }
  return interpolation_stage(request, Scheme::linear);
}

}  // namespace batten::detail::image
