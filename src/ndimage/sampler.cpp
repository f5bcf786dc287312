#include "src/ndimage/sampler.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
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
  --job.point_rank;
  return true;
}

/// Lengthens a short last axis, which would leave lanes idle, and leaves few enough axes for a
/// gather of fixed rank. No more are merged, since near points in any direction read near samples.
void merge_point_axes(Gather& job) {
  constexpr Index kShort = 64;
  while (job.point_rank > 1 && job.to.back().extent < kShort) {
    if (!merge_with_next(job, kMaxRank - 2)) break;
  }
  for (int a = kMaxRank - job.point_rank; a + 1 < kMaxRank && job.point_rank > kMaxFixedRank; ++a)
    merge_with_next(job, a);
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

Positions table_positions(const AnyView& coordinates) {
  const Strides& strides = coordinates.strides;
  return table_positions(source_of(coordinates), strides[0],
                         std::span(strides.begin() + 1, strides.end()));
}

Positions table_positions(const Source& table, Index step, const Strides& strides) {
  Positions positions{};
  positions.kind = Positions::Kind::table;
  positions.table = table;
  positions.coordinate_stride = step;
  std::ranges::copy_backward(strides, positions.table_strides.end());
  return positions;
}

Sampler::Sampler(const Executor& executor, const AnyView& input, const Settings& settings,
                 const AnyView& output)
    : settings_(settings), shape_(input.shape), samples_(input) {
  prepare(executor, may_overlap(input, output));
}

Sampler::Sampler(const Executor& executor, const AnyView& input, const Settings& settings)
    : settings_(settings), shape_(input.shape), samples_(input) {
  prepare(executor, true);
}

void Sampler::prepare(const Executor& executor, bool must_own) {
  if (samples_.size() == 0) return;
  const bool is_working_type = part_of(samples_, 0).type == settings_.working_type();
  if (settings_.prefilter || (settings_.order >= 2 && !is_working_type)) {
    make_coefficients(executor, StagedInput(executor, samples_).view());
  } else if (must_own || samples_.space != executor.space()) {
    storage_ = StagedInput(executor, samples_).into_storage(executor);
    samples_ = storage_.view();
  }
}

void Sampler::make_coefficients(const Executor& executor, const AnyView& input) {
  Shape padded = shape_;
  for (const int axis : settings_.axes) padded[axis] += 2 * Index{settings_.pad()};
  const ElementType complex = settings_.float32 ? ElementType::complex64 : ElementType::complex128;
  storage_ = Storage(executor, padded, is_complex(input.type) ? complex : settings_.working_type());
  samples_ = storage_.view();
  samples_.strides = dense_strides(padded, fastest_first(input), samples_.type);
  compute_coefficients(executor, input, settings_.pad(), samples_, settings_,
                       settings_.scratch_limit);
}

InputAxis Sampler::axis(int r) const {
  const int own = settings_.axes[r];
  return settings_.input_axis(own, shape_[own], settings_.pad(), samples_);
}

void Sampler::sample(const Executor& executor, const Positions& positions,
                     const OutputLayout& layout, const AnyView& output) const {
  if (element_count(shape_) == 0) return fill_elements(executor, settings_.cval, output);
  AnyView samples = samples_;
  AnyView target = output;
  if (Settings settings = settings_; split_into_words(samples, target, settings))
    return Sampler(executor, samples, settings, target).sample(executor, positions, layout, target);
  Gather job{};
  job.positions = positions;
  job.rank = settings_.axes.size();
  for (int r = 0; r < job.rank; ++r) {
    InputAxis& from = job.from[r] = axis(r);
    if (from.length == 1) from.stride = from.pitch = 0;  // Taps past its ends then find its sample.
  }
  job.point_rank = layout.point_axes.size();
  for (int i = 0; i < job.point_rank; ++i) {
    const int axis = layout.point_axes[i];
    job.to[kMaxRank - job.point_rank + i] = {output.shape[axis], settings_.origin(axis),
                                             output.strides[axis]};
  }
  if (positions.kind == Positions::Kind::table) merge_point_axes(job);
  const bool joined = settings_.joins_parts(output);
  if (joined) job.batch.add_outer_axis(2, {size_of(samples_.type) / 2, size_of(output.type) / 2});
  for (const int axis : fastest_first(output)) {
    const int from = layout.input_axes[axis];
    if (from < 0) continue;
    job.batch.add_outer_axis(output.shape[axis], {samples_.strides[from], output.strides[axis]});
  }
  for (int part = 0; part < (joined ? 1 : part_count(output)); ++part) {
    job.input = source_of(part_of(samples_, part));
    job.output = target_of(part_of(output, part));
    job.how = settings_.interpolation(part);
    run(executor, job);
  }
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
