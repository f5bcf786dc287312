#include "src/ndimage/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>
#include <tuple>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
#include "src/ndimage/holes.hpp"
#include "src/ndimage/labels.hpp"
#include "src/ndimage/passes.hpp"

namespace batten::detail::ndimage {
namespace {

/// Merges axis a of a table's points into the next, if they continue each other.
bool merge_with_next(Gather& job, int a) {
  auto& strides = job.positions.table_strides;
  const OutputAxis outer = job.to[a];
  OutputAxis& inner = job.to[a + 1];
  if (inner.extent == 1) {
    inner.stride = outer.stride;
    strides[a + 1] = strides[a];
  } else if (outer.extent > 1 && (outer.stride != inner.stride * inner.extent ||
                                  strides[a] != strides[a + 1] * inner.extent)) {
    return false;
  }
  inner.extent *= outer.extent;
  std::shift_right(job.to.begin(), job.to.begin() + a + 1, 1);
  std::shift_right(strides.begin(), strides.begin() + a + 1, 1);
  job.to[0] = {};
  --job.positions.point_rank;
  return true;
}

/// Lengthens a short last axis, which would leave lanes idle, and leaves few enough axes for a
/// gather of fixed rank. No more are merged, since near points in any direction read near samples.
void merge_point_axes(Gather& job) {
  constexpr Index kShort = 64;
  while (job.positions.point_rank > 1 && job.to.back().extent < kShort) {
    if (!merge_with_next(job, kMaxRank - 2)) break;
  }
  for (int a = kMaxRank - job.positions.point_rank;
       a + 1 < kMaxRank && job.positions.point_rank > kMaxFixedRank; ++a)
    merge_with_next(job, a);
}

/// Moves a job on by so many bytes in its input and in its outputs.
void skip_channels(Gather& job, Index input, Index output) {
  job.samples.data += input;
  if (job.values.data != nullptr) job.values.data += output;
  if (job.gradient != nullptr) job.gradient += output;
}

/// Whether the sum of taps that all hold cval gives what cval itself would give.
bool blends_to_itself(std::complex<double> cval, bool float32, ElementType output) {
  const auto blends = [&](double part) {
    const bool is_whole = part == std::trunc(part) && std::fabs(part) < 0x1p40;
    return bits_of(part) == 0 || (float32 && std::isfinite(part)) ||
           (is_whole && (is_integer(output) || output == ElementType::word_pair));
  };
  return blends(cval.real()) && blends(cval.imag());
}

/// The most that the prefilter's intermediates may take. A batch's items are filtered apart, so
/// cutting it into slabs repeats no work.
Index prefilter_scratch(const Settings& settings, Index coefficient_bytes) {
  constexpr Index kSlabs = 16;
  constexpr Index kLeastSlabBytes = Index{8} << 20;  // Smaller ones would leave a GPU idle.
  if (!settings.batched) return settings.scratch_limit;
  return std::min(settings.scratch_limit, std::max(kLeastSlabBytes, coefficient_bytes / kSlabs));
}

}  // namespace

OutputLayout::OutputLayout(int input_rank, const Axes& axes, int point_rank) {
  const bool one_for_one = point_rank == axes.size();
  const int lowest = std::ranges::min(axes);
  for (int axis = 0; axis < input_rank; ++axis) {
    if (!contains(axes, axis)) {
      input_axes.push_back(axis);
    } else if (one_for_one) {
      input_axes.push_back(-1);
    } else if (axis == lowest) {
      for (int i = 0; i < point_rank; ++i) {
        point_axes.push_back(input_axes.size());
        input_axes.push_back(-1);
      }
    }
  }
  if (one_for_one) point_axes = axes;
}

Shape OutputLayout::shape(const Shape& input, const Shape& points) const {
  Shape result;
  for (const int axis : input_axes) result.push_back(axis < 0 ? 0 : input[axis]);
  for (int i = 0; i < points.size(); ++i) result[point_axes[i]] = points[i];
  return result;
}

Shape OutputLayout::points_of(const Shape& output) const {
  Shape points;
  for (const int axis : point_axes) points.push_back(output[axis]);
  return points;
}

int OutputLayout::repeating(int input_axis) const {
  return static_cast<int>(std::ranges::find(input_axes, input_axis) - input_axes.begin());
}

OutputLayout layout_of(int input_rank, const Axes& axes, int output_rank) {
  const int batch_rank = input_rank - axes.size();
  require(output_rank > batch_rank, "output has rank ", output_rank, ", but must have rank ",
          batch_rank + 1, " or more");
  return {input_rank, axes, output_rank - batch_rank};
}

Shape shape_for_points_of(const Shape& output, const Shape& input, const Axes& axes) {
  const OutputLayout layout = layout_of(input.size(), axes, output.size());
  return layout.shape(input, layout.points_of(output));
}

Shape points_of_table(std::string_view name, const Shape& table, const Shape& input, int rank,
                      bool batched) {
  const int first = batched ? 2 : 1;
  require(table.size() > first && table[first - 1] == rank, name, " has shape ", table,
          ", but must have shape (", batched ? "items, " : "", rank, ", ...) and rank ", first + 1,
          " or more");
  if (batched) check_items(name, table, input);
  return std::span(table.begin() + first, table.end());
}

OutputLayout check_table(const Executor& executor, std::string_view name, const AnyView& table,
                         const Shape& input, const Settings& settings) {
  check_input(executor, name, table);
  require(!is_complex(table.type), name, " is ", name_of(table.type), ", but must be real");
  const Shape points =
      points_of_table(name, table.shape, input, settings.axes.size(), settings.batched);
  return {input.size(), settings.axes, points.size()};
}

void set_table(Positions& positions, const AnyView& table, bool batched) {
  const Index* const strides = table.strides.begin() + (batched ? 1 : 0);
  positions.table = source_of(table);
  positions.table_item_stride = batched ? table.strides[0] : 0;
  positions.coordinate_stride = strides[0];
  std::copy_backward(strides + 1, table.strides.end(), positions.table_strides.end());
}

Positions table_positions(const AnyView& table, bool batched) {
  Positions positions{};
  positions.kind = PositionKind::table;
  set_table(positions, table, batched);
  return positions;
}

Shape padded_shape(Shape shape, const Axes& axes, int pad) {
  for (const int axis : axes) shape[axis] += 2 * Index{pad};
  return shape;
}

SampleSpace space_of(const Shape& input, const AnyView& samples, const Settings& settings,
                     bool may_skip_filled) {
  SampleSpace space{settings.order, settings.mode, settings.cubic(), settings.axes.size(), {}};
  for (int r = 0; r < space.rank; ++r) {
    const int own = settings.axes[r];
    InputAxis axis = settings.input_axis(own, input[own], settings.pad(), samples);
    if (axis.length == 1) axis.stride = axis.pitch = 0;  // Taps past its ends then find its sample.
    space.axes[r] = GatherAxis(axis, space.order, space.mode, may_skip_filled);
    if (settings.has_itk_edges)
      std::tie(space.axes[r].lowest, space.axes[r].highest) = itk_bounds(axis.last);
  }
  return space;
}

Gather plan_points(const Positions& positions, const OutputLayout& layout, const AnyView& output,
                   const Settings& settings) {
  Gather job{};
  job.float32 = settings.float32;
  job.positions = positions;
  const int point_rank = job.positions.point_rank = layout.point_axes.size();
  for (int i = 0; i < point_rank; ++i) {
    const int axis = layout.point_axes[i];
    job.to[kMaxRank - point_rank + i] = {output.shape[axis], settings.origin(axis),
                                         output.strides[axis]};
  }
  if (positions.kind == PositionKind::table) merge_point_axes(job);
  return job;
}

Axes channel_axes(const OutputLayout& layout, const AnyView& output, const Settings& settings) {
  Axes axes;
  for (const int axis : fastest_first(output)) {
    const bool holds_items = settings.batched && axis == 0;
    if (layout.input_axes[axis] >= 0 && !holds_items) axes.push_back(axis);
  }
  return axes;
}

Sampler::Sampler(const Executor& executor, const AnyView& input, Settings settings,
                 const AnyView& output)
    : settings_(std::move(settings)), shape_(input.shape), samples_(input) {
  if (settings_.truncates(input.type, output.type)) settings_.float32 = false;
  prepare(executor, may_overlap(input, output));
}

Sampler::Sampler(const Executor& executor, const AnyView& input, Settings settings)
    : settings_(std::move(settings)), shape_(input.shape), samples_(input) {
  prepare(executor, true);
}

void Sampler::prepare(const Executor& executor, bool must_own) {
  if (samples_.size() == 0) return;
  const bool is_working_type = part_of(samples_, 0).type == settings_.working_type();
  if (settings_.keeps_holes_local) {
    keep_holes_local(executor, StagedInput(executor, samples_).view());
  } else if (settings_.prefilter || (settings_.order >= 2 && !is_working_type)) {
    make_coefficients(executor, StagedInput(executor, samples_).view(), settings_);
  } else if (must_own || samples_.space != executor.space()) {
    storage_ = StagedInput(executor, samples_).into_storage(executor);
    samples_ = storage_.view();
  }
}

void Sampler::keep_holes_local(const Executor& executor, const AnyView& input) {
  if (settings_.prefilter) {
    Settings finite = settings_;
    if (has_hollow_pad(finite)) finite.mode = Mode::nearest;
    make_coefficients(executor, with_holes_filled(executor, input, settings_).view(), finite);
  } else {
    storage_ =
        dense_copy(executor, input,
                   settings_.order >= 2 ? settings_.working_type_for(input.type) : input.type);
    samples_ = storage_.view();
  }
  mark_holes(executor, input, samples_, settings_);
}

void Sampler::make_coefficients(const Executor& executor, const AnyView& input,
                                const Settings& filter) {
  const Shape padded = padded_shape(shape_, settings_.axes, settings_.pad());
  storage_ = Storage(executor, padded, settings_.working_type_for(input.type));
  samples_ = storage_.view();
  samples_.strides = dense_strides(padded, fastest_first(input), samples_.type);
  const auto compute = [&](const AnyView& from, const AnyView& to, const Settings& settings) {
    compute_coefficients(executor, from, settings.pad(), to, settings,
                         prefilter_scratch(settings, byte_count(samples_)));
  };
  const bool pads_with_cval = filter.pad() > 0 && filter.mode == Mode::grid_constant;
  if (!pads_with_cval) return compute(input, samples_, filter);
  for_each_cval(input, samples_, filter.channel_axis, filter, compute);
}

SampleSpace Sampler::space(bool may_skip_filled) const {
  return space_of(shape_, samples_, settings_, may_skip_filled);
}

Gather Sampler::plan(const Positions& positions, const OutputLayout& layout,
                     const AnyView& output) const {
  Gather job = plan_points(positions, layout, output, settings_);
  job.samples = source_of(part_of(samples_, 0));
  job.space = space(std::ranges::all_of(settings_.cvals(), [&](std::complex<double> cval) {
    return blends_to_itself(cval, settings_.float32, output.type);
  }));
  if (settings_.batched) job.items = {output.shape[0], samples_.strides[0], output.strides[0]};
  job.values = target_of(part_of(output, 0));
  job.truncates =
      settings_.truncates(settings_.order >= 2 ? ElementType::float64 : samples_.type, output.type);
  return job;
}

Indexer<3> Sampler::channels(const OutputLayout& layout, const AnyView& output, Index cvals) const {
  const int parts = part_count(output);
  const int cval_axis =
      settings_.cvals().size() > 1 ? layout.repeating(settings_.channel_axis) : -1;
  Indexer<3> channels;
  channels.add_outer_axis(parts, {size_of(samples_.type) / parts, size_of(output.type) / parts, 1});
  for (const int axis : channel_axes(layout, output, settings_)) {
    channels.add_outer_axis(axis == cval_axis ? cvals : output.shape[axis],
                            {samples_.strides[layout.input_axes[axis]], output.strides[axis],
                             axis == cval_axis ? parts : 0});
  }
  return channels;
}

Gather Sampler::describe(const Positions& positions, const OutputLayout& layout,
                         const AnyView& output) const {
  Gather job = plan(positions, layout, output);
  job.channels = channels(layout, output, std::ssize(settings_.cvals()));
  return job;
}

void Sampler::run_channels(const Executor& executor, Gather job, const OutputLayout& layout,
                           const AnyView& output) const {
  const std::span<const std::complex<double>> cvals = settings_.cvals();
  const int parts = part_count(output);
  const Index group = kMaxCvals / parts;
  for (Index first = 0; first < std::ssize(cvals); first += group) {
    const Index count = std::min(group, std::ssize(cvals) - first);
    for (int i = 0; i < count * parts; ++i)
      job.cvals.at(i) = part_of(cvals[first + i / parts], i % parts);
    if (first > 0)
      skip_channels(job, group * samples_.strides[settings_.channel_axis],
                    group * output.strides[layout.repeating(settings_.channel_axis)]);
    job.channels = channels(layout, output, count);
    settings_.labels == Labels::none ? run(executor, job) : vote(executor, job, settings_.labels);
  }
}

void Sampler::sample(const Executor& executor, const Positions& positions,
                     const OutputLayout& layout, const AnyView& output) const {
  if (element_count(shape_) == 0) {
    return for_each_cval(samples_, output, layout.repeating(settings_.channel_axis), settings_,
                         [&](const AnyView& /*input*/, const AnyView& part, const Settings& own) {
                           fill_elements(executor, own.cval, part);
                         });
  }
  AnyView samples = samples_;
  AnyView target = output;
  if (Settings settings = settings_; split_into_words(samples, target, settings))
    return Sampler(executor, samples, settings, target).sample(executor, positions, layout, target);
  run_channels(executor, plan(positions, layout, output), layout, output);
}

void Sampler::differentiate(const Executor& executor, const Positions& positions,
                            const OutputLayout& layout, const AnyView& gradient,
                            std::byte* values) const {
  const AnyView derivative = without_first_axis(gradient);
  Gather job = plan(positions, layout, derivative);
  job.values.data = values;
  job.gradient = gradient.data;
  job.gradient_stride = gradient.strides[0];
  run_channels(executor, job, layout, derivative);
}

void gather(const Executor& executor, const AnyView& input, const Positions& positions,
            const OutputLayout& layout, const AnyView& output, const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  Sampler(executor, input, settings, target.view())
      .sample(executor, positions, layout, target.view());
  target.finish(executor);
}

}  // namespace batten::detail::ndimage
