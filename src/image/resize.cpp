// From a checked call to jobs.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "kernels/image/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/image/arguments.hpp"
#include "src/image/cpu_resize.hpp"
#include "src/image/stages.hpp"
#include "src/image/tables.hpp"

namespace batten::detail::image {
namespace {

/// The array as (count, height, width, channels). An axis of one has a stride of 0.
AnyView as_batch(const AnyView& images, bool channels_first) {
  channels_first = channels_first && images.rank() > 2;
  const int top = images.rank() == 4 ? 1 : 0;
  const Axes order =
      channels_first ? Axes{top - 1, top + 1, top + 2, top} : Axes{top - 1, top, top + 1, top + 2};
  AnyView batch{images.data, images.type, {}, {}, images.space};
  for (const int axis : order) {
    const Index extent = axis >= 0 && axis < images.rank() ? images.shape[axis] : 1;
    batch.shape.push_back(extent);
    batch.strides.push_back(extent == 1 ? 0 : images.strides[axis]);
  }
  return batch;
}

template <class Offset>
Raster<Offset> raster_of(const AnyView& batch) {
  const Index size = size_of(batch.type);
  const bool is_packed = (batch.shape[3] == 1 || batch.strides[3] == size) &&
                         (batch.shape[2] == 1 || batch.strides[2] == size * batch.shape[3]);
  return {batch.data,
          batch.strides[0],
          batch.strides[1],
          static_cast<Offset>(batch.strides[2]),
          static_cast<Offset>(batch.strides[3]),
          static_cast<int>(batch.shape[1]),
          static_cast<int>(batch.shape[2]),
          is_packed};
}

/// Whether an int holds every offset within a row, and some beyond its ends.
bool has_short_rows(const AnyView& batch) {
  constexpr Index kMargin = 8;
  return (batch.shape[2] + kMargin) * std::abs(batch.strides[2]) +
             batch.shape[3] * std::abs(batch.strides[3]) <=
         std::numeric_limits<int>::max();
}

int crop_offset(Index length, Index crop, CropRounding rounding) {
  const Index spare = length - crop;
  const Index lower = spare >> 1;
  if (rounding == CropRounding::down) return static_cast<int>(lower);
  return static_cast<int>(spare < 0 ? spare / 2 : lower + (spare & lower & 1));
}

/// Makes the stages compute only the centre. None of them is a pillow_reduce.
void keep_centre(std::vector<Stage>& stages, const ImageSize& crop, CropRounding rounding,
                 int channels) {
  const auto keep = [&](AxisRule& axis, Index length) {
    axis.first_kept = crop_offset(axis.outputs, length, rounding);
    axis.kept = static_cast<int>(length);
  };
  Stage& last = stages.back();
  keep(last.rows, crop.height);
  if (stages.size() > 1) {
    // The vertical pass makes the rows that exist, and the last stage adds any padding.
    AxisRule& rows = stages.front().rows;
    keep(rows, std::min<Index>(crop.height, rows.outputs));
    last.rows.inputs = last.rows.outputs = rows.kept;
    last.rows.first_kept -= rows.first_kept;
  }
  keep(last.columns, crop.width);
  last.tail -= last.columns.first_kept * channels;
}

std::vector<Stage> stages_of_library(const ResizeRequest& request) {
  switch (request.options->like) {
    case ResizeLike::opencv: return {opencv_stage(request)};
    case ResizeLike::torch: return {torch_stage(request)};
    default: return pillow_stages(request);
  }
}

std::vector<Stage> stages_for(const AnyView& batch, const ImageRecipe& recipe) {
  const ImageSize from{batch.shape[1], batch.shape[2]};
  const ResizeRequest request{
      batch.type,           static_cast<int>(batch.shape[3]), from,
      recipe.size.of(from), filter_of(recipe.resize),         &recipe.resize};
  std::vector<Stage> stages = stages_of_library(request);
  if (recipe.preprocess && recipe.preprocess->crop)
    keep_centre(stages, *recipe.preprocess->crop, recipe.preprocess->crop_rounding,
                request.channels);
  return stages;
}

/// A tiny result has few tiles, and each would filter most of the image's rows for itself. In a job
/// of its own, the pass across filters each row once, on the whole device.
void separate_passes([[maybe_unused]] const Executor& executor, [[maybe_unused]] Index count,
                     [[maybe_unused]] std::vector<Stage>& stages) {
  if constexpr (kHasCuda) {
    const Stage both = stages.back();
    const auto scale = [](const AxisRule& axis) { return (axis.high - axis.low) / axis.outputs; };
    if (!executor.is_cuda() || both.scheme != Scheme::pillow ||
        !gpu::prefers_separate_passes(executor, count * both.rows.kept * both.columns.kept,
                                      scale(both.rows), scale(both.columns))) {
      return;
    }
    const auto unchanged = [&](Index length) {
      AxisRule axis = unchanged_axis(length);
      axis.format = both.rows.format;
      axis.fraction_bits = both.rows.fraction_bits;
      return axis;
    };
    stages.back() = {both.scheme, unchanged(both.rows.inputs), both.columns};
    stages.back().premultiply = both.premultiply;
    stages.push_back({both.scheme, both.rows, unchanged(both.columns.kept)});
    stages.back().unpremultiply = both.unpremultiply;
  }
}

Normalization normalization_of(const PreprocessOptions& options, ElementType output) {
  Normalization how{.enabled = true,
                    .type = output,
                    .swap_rb = options.swap_rb,
                    .multiplies = options.v2,
                    .factor = static_cast<float>(options.v2 ? options.scale : 1 / options.scale),
                    .mean = {},
                    .deviation = {}};
  for (int c = 0; c < kMaxChannels; ++c) {
    how.mean.at(c) = static_cast<float>(options.mean[std::min(c, options.mean.size() - 1)]);
    how.deviation.at(c) = static_cast<float>(options.std[std::min(c, options.std.size() - 1)]);
  }
  return how;
}

/// Some neighbouring channels of an image, which one job takes.
struct ChannelRange {
  int first;
  int count;
  int total;  ///< The image's.

  /// Those channels of a batch.
  [[nodiscard]] AnyView of(const AnyView& batch) const {
    AnyView part = batch;
    part.data += first * batch.strides[3];
    part.shape[3] = count;
    if (count == 1) part.strides[3] = 0;
    return part;
  }

  /// How many of their samples come before that sample of the image's row.
  [[nodiscard]] int samples_before(int sample) const {
    if (sample < 0) return 0;
    return sample / total * count + std::clamp(sample % total - first, 0, count);
  }
};

/// The jobs of a call, and the memory between them.
class Schedule {
 public:
  Schedule(const Executor& executor, const ImageRecipe& recipe, ElementType type)
      : executor_(executor), recipe_(recipe), type_(type) {}

  /// Both are in the executor's memory, and apart.
  void add(const AnyView& images, const AnyView& output) {
    const AnyView from = as_batch(images, recipe_.resize.channels_first == true);
    const AnyView to = as_batch(output, has_planar_results(recipe_));
    std::vector<Stage> stages = stages_for(from, recipe_);
    separate_passes(executor_, from.shape[0], stages);
    const auto total = static_cast<int>(from.shape[3]);
    for (int first = 0; first < total; first += kMaxChannels) {
      const ChannelRange channels{first, std::min(kMaxChannels, total - first), total};
      add_stages(stages, channels, channels.of(from), channels.of(to));
    }
  }

  /// Jobs of one turn, scheme and number of channels run together.
  void run() {
    const Tables tables(executor_, rules_);
    for (auto& [key, group] : groups_) {
      for (std::size_t i = 0; i < group.jobs.size(); ++i) {
        group.jobs[i].rows = tables[group.first_rules[i]];
        group.jobs[i].columns = tables[group.first_rules[i] + 1];
      }
      run(std::get<Scheme>(key), group.jobs);
    }
  }

 private:
  struct Group {
    std::vector<ResizeJob> jobs;
    std::vector<std::size_t> first_rules;
  };

  void add_stages(const std::vector<Stage>& stages, const ChannelRange& channels, AnyView from,
                  const AnyView& output) {
    if (!has_short_rows(from))
      from = scratch_.emplace_back(dense_copy(executor_, from, type_)).view();
    const int last = static_cast<int>(stages.size()) - 1;
    for (int i = 0; i < last; ++i) {
      const Shape shape{from.shape[0], stages[i].rows.kept, stages[i].columns.kept, from.shape[3]};
      const AnyView to = scratch_.emplace_back(executor_, shape, type_).view();
      add_job(i - last, stages[i], channels, from, to);
      from = to;
    }
    ResizeJob& job = add_job(0, stages.back(), channels, from, output);
    if (!recipe_.preprocess) return;
    job.normalization = normalization_of(*recipe_.preprocess, output.type);
    job.output.is_packed = false;
  }

  ResizeJob& add_job(int turn, const Stage& stage, const ChannelRange& channels,
                     const AnyView& from, const AnyView& to) {
    Group& group = groups_[{turn, stage.scheme, channels.count}];
    group.first_rules.push_back(rules_.size());
    rules_.insert(rules_.end(), {stage.rows, stage.columns});
    const auto [begin, end] = address_range(from);
    return group.jobs.emplace_back(ResizeJob{.input = raster_of<int>(from),
                                             .output = raster_of<Index>(to),
                                             .count = from.shape[0],
                                             .channels = channels.count,
                                             .rows = {},
                                             .columns = {},
                                             .tail = channels.samples_before(stage.tail),
                                             .premultiply = stage.premultiply,
                                             .unpremultiply = stage.unpremultiply,
                                             .normalization = {},
                                             .input_begin = begin,
                                             .input_end = end});
  }

  void run(Scheme scheme, std::span<const ResizeJob> jobs) const {
    if constexpr (kHasCuda) {
      if (executor_.is_cuda()) return gpu::resize(executor_, scheme, type_, jobs);
    }
    resize_on_cpu(executor_.threads(), scheme, type_, jobs);
  }

  const Executor& executor_;
  const ImageRecipe& recipe_;
  ElementType type_;
  std::vector<Storage> scratch_;
  std::vector<AxisRule> rules_;
  std::map<std::tuple<int, Scheme, int>, Group> groups_;
};

/// Copies each input that an output could overwrite.
void separate(const Executor& executor, std::vector<StagedInput>& inputs,
              const std::vector<StagedOutput>& outputs) {
  struct Written {
    std::intptr_t begin;
    std::intptr_t end;
    const AnyView* output;
  };
  std::vector<Written> written;
  written.reserve(outputs.size());
  for (const StagedOutput& output : outputs) {
    const auto [begin, end] = address_range(output.view());
    written.push_back({begin, end, &output.view()});
  }
  // Each entry then names the output that ends last, of those that begin no later.
  std::ranges::sort(written, {}, &Written::begin);
  for (std::size_t i = 1; i < written.size(); ++i) {
    if (written[i].end < written[i - 1].end)
      written[i] = {written[i].begin, written[i - 1].end, written[i - 1].output};
  }
  for (StagedInput& input : inputs) {
    const auto after =
        std::ranges::lower_bound(written, address_range(input.view()).second, {}, &Written::begin);
    if (after != written.begin()) input.separate_from(executor, *(after - 1)->output);
  }
}

}  // namespace

void apply_recipe(const Executor& executor, const Images& images, const ImageRecipe& recipe,
                  const Images& outputs) {
  const EntryScope scope(recipe.preprocess ? "preprocess" : "resize");
  const std::vector<AnyView> results = checked_outputs(executor, images, recipe, outputs);
  if (results.front().size() == 0) return;
  std::vector<StagedInput> sources;
  std::vector<StagedOutput> targets;
  sources.reserve(results.size());
  targets.reserve(results.size());
  for (const AnyView& array : images.arrays) sources.emplace_back(executor, array);
  for (const AnyView& array : results) targets.emplace_back(executor, array);
  separate(executor, sources, targets);

  Schedule schedule(executor, recipe, images.arrays.front().type);
  for (std::size_t i = 0; i < sources.size(); ++i)
    schedule.add(sources[i].view(), targets[i].view());
  schedule.run();
  for (const StagedOutput& target : targets) target.finish(executor);
}

}  // namespace batten::detail::image
