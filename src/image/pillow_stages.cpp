#include <algorithm>
#include <cmath>

#include <batten/image/detail/arithmetic.hpp>

#include "src/image/stages.hpp"

namespace batten::detail::image {
namespace {

/// What is left to do along one axis.
struct Extent {
  Index inputs;
  Index outputs;
  double low;
  double high;

  [[nodiscard]] bool is_unchanged() const {
    return inputs == outputs && low == 0 && high == static_cast<double>(inputs);
  }

  /// Pillow's compiled code takes the box in float.
  [[nodiscard]] Extent narrowed() const {
    return {inputs, outputs, rounded_to_float(low), rounded_to_float(high)};
  }

  /// For one that is narrowed. A side above 2^24 can be rounded to beyond the image.
  [[nodiscard]] bool is_plain_crop() const {
    const auto length = static_cast<double>(outputs);
    return low == std::floor(low) && static_cast<float>(high) - static_cast<float>(low) == length &&
           low + length <= static_cast<double>(inputs);
  }

  [[nodiscard]] AxisRule rule(TapRule kind, ResizeFilter filter = ResizeFilter::nearest) const {
    AxisRule made = whole_axis(kind, inputs, outputs);
    made.filter = filter;
    made.low = low;
    made.high = high;
    return made;
  }

  [[nodiscard]] int block_for(double gap) const {
    return std::max(1, static_cast<int>((high - low) / static_cast<double>(outputs) / gap));
  }

  /// Returns the rule that averages blocks of all that the filter can reach, and moves on to them.
  AxisRule reduce(int block, ResizeFilter filter) {
    const double margin =
        (support_of(filter) - 0.5) * ((high - low) / static_cast<double>(outputs));
    const Index begin = std::max<Index>(0, static_cast<Index>(low - margin));
    const Index end = std::min(inputs, static_cast<Index>(std::ceil(high + margin)));
    const Extent blocks{inputs, ceil_div<Index>(end - begin, block), static_cast<double>(begin),
                        static_cast<double>(end)};
    AxisRule made = blocks.rule(TapRule::blocks);
    made.block = block;
    *this = {blocks.outputs, outputs, (low - blocks.low) / block, (high - blocks.low) / block};
    return made;
  }
};

Stage nearest_stage(ElementType type, const Extent& y, const Extent& x) {
  const TapRule rule =
      type == ElementType::uint16 ? TapRule::centred_nearest : TapRule::stepped_nearest;
  return {Scheme::pick, y.rule(rule), x.rule(rule)};
}

bool goes_down_first(ResizeLike like, const Extent& y, const Extent& x) {
  const Index lost = y.inputs - y.outputs;
  if (like == ResizeLike::pillow13) return lost > 0 && lost > 2 * (x.inputs - x.outputs);
  return lost > 0 && y.inputs > 100 * x.inputs;
}

void add_passes(const ResizeRequest& request, const Extent& y, const Extent& x,
                std::vector<Stage>& stages) {
  const ResizeLike like = request.options->like;
  const bool down_first = goes_down_first(like, y, x);
  // Pillow 12 goes down first by resizing twice, and either may then be a plain crop.
  const bool may_crop =
      (y.is_plain_crop() && x.is_plain_crop()) || (down_first && like == ResizeLike::pillow);
  const auto rule_for = [&](const Extent& axis) {
    const bool is_skipped = axis.is_unchanged() || (may_crop && axis.is_plain_crop());
    return is_skipped ? axis.rule(TapRule::identity)
                      : axis.rule(TapRule::pillow_filter, request.filter);
  };
  AxisRule rows = rule_for(y);
  const AxisRule columns = rule_for(x);
  if (down_first && rows.rule != TapRule::identity && columns.rule != TapRule::identity) {
    stages.push_back(filter_stage(request.type, rows, unchanged_axis(x.inputs)));
    rows = unchanged_axis(y.outputs);
  }
  stages.push_back(filter_stage(request.type, rows, columns));
}

}  // namespace

Stage filter_stage(ElementType type, const AxisRule& rows, const AxisRule& columns) {
  Stage stage{Scheme::pillow, rows, columns};
  for (AxisRule* const axis : {&stage.rows, &stage.columns}) {
    axis->format = type == ElementType::uint8 ? WeightFormat::int32 : WeightFormat::float64;
    axis->fraction_bits = type == ElementType::uint8 ? kPillowBits : 0;
  }
  return stage;
}

std::vector<Stage> pillow_stages(const ResizeRequest& request) {
  const ResizeOptions& options = *request.options;
  const ImageBox box = options.box.value_or(ImageBox{0, 0, static_cast<double>(request.from.width),
                                                     static_cast<double>(request.from.height)});
  Extent y{request.from.height, request.to.height, box.top, box.bottom};
  Extent x{request.from.width, request.to.width, box.left, box.right};
  if (y.is_unchanged() && x.is_unchanged()) return {copy_stage(request.from)};
  if (request.filter == ResizeFilter::nearest)
    return {nearest_stage(request.type, y.narrowed(), x.narrowed())};

  std::vector<Stage> stages;
  if (options.reducing_gap && (!options.alpha || options.like == ResizeLike::pillow13)) {
    const int tall = y.block_for(*options.reducing_gap);
    const int wide = x.block_for(*options.reducing_gap);
    if (tall > 1 || wide > 1) {
      stages.push_back(
          {Scheme::pillow_reduce, y.reduce(tall, request.filter), x.reduce(wide, request.filter)});
    }
  }
  add_passes(request, y.narrowed(), x.narrowed(), stages);
  stages.front().premultiply = options.alpha;
  stages.back().unpremultiply = options.alpha;
  return stages;
}

}  // namespace batten::detail::image
