#include "src/ndimage/sampler.hpp"

#include <algorithm>
#include <utility>

#include "src/core/copy.hpp"
#include "src/core/message.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
#include "src/ndimage/passes.hpp"

namespace batten::detail {
namespace {

/// Merges axes of a table's points that continue each other, until few enough are left for a
/// gather of fixed rank. No more are merged, since near points in any direction read near samples.
void merge_point_axes(Gather& job) {
  auto& strides = job.positions.table_strides;
  for (int a = kMaxRank - job.point_rank; a + 1 < kMaxRank && job.point_rank > kMaxFixedRank; ++a) {
    const OutputAxis outer = job.to[a];
    OutputAxis& inner = job.to[a + 1];
    if (inner.extent == 1) {
      inner.stride = outer.stride;
      strides[a + 1] = strides[a];
    } else if (outer.extent > 1 && (outer.stride != inner.stride * inner.extent ||
                                    strides[a] != strides[a + 1] * inner.extent)) {
      continue;
    }
    inner.extent *= outer.extent;
    std::shift_right(job.to.begin(), job.to.begin() + a + 1, 1);
    std::shift_right(strides.begin(), strides.begin() + a + 1, 1);
    job.to[0] = {};
    --job.point_rank;
  }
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

OutputLayout check_sampled_output(const Executor& executor, const AnyView& input,
                                  const Settings& settings, const AnyView& output) {
  const int batch_rank = input.rank() - settings.axes.size();
  require(output.rank() > batch_rank, "output has shape ", output.shape, ", but must have rank ",
          batch_rank + 1, " or more");
  const OutputLayout layout(input.rank(), settings.axes, output.rank() - batch_rank);
  check_output(executor, output, layout.shape(input.shape, layout.points_of(output.shape)),
               input.type);
  return layout;
}

Positions table_positions(const Source& table, Index step, const Strides& strides) {
  Positions positions{};
  positions.kind = Positions::Kind::table;
  positions.table = table;
  positions.table_step = step;
  std::ranges::copy_backward(strides, positions.table_strides.end());
  return positions;
}

Sampler::Sampler(Executor executor, const AnyView& input, const Settings& settings,
                 const AnyView& output)
    : executor_(std::move(executor)), settings_(settings), shape_(input.shape), samples_(input) {
  prepare(may_overlap(input, output));
}

Sampler::Sampler(Executor executor, const AnyView& input, const Settings& settings)
    : executor_(std::move(executor)), settings_(settings), shape_(input.shape), samples_(input) {
  prepare(true);
}

void Sampler::prepare(bool must_own) {
  if (samples_.size() == 0) return;
  const bool is_working_type = part_of(samples_, 0).type == settings_.working_type();
  if (settings_.prefilter || (settings_.order >= 2 && !is_working_type)) {
    make_coefficients(StagedInput(executor_, samples_).view());
  } else if (must_own || samples_.space != executor_.space()) {
    storage_ = StagedInput(executor_, samples_).into_storage(executor_);
    samples_ = storage_.view();
  }
}

void Sampler::make_coefficients(const AnyView& input) {
  Shape padded = shape_;
  for (const int axis : settings_.axes) padded[axis] += 2 * Index{settings_.pad()};
  const ElementType complex = settings_.float32 ? ElementType::complex64 : ElementType::complex128;
  storage_ =
      Storage(executor_, padded, is_complex(input.type) ? complex : settings_.working_type());
  samples_ = storage_.view();
  samples_.strides = dense_strides(padded, fastest_first(input), samples_.type);
  compute_coefficients(executor_, input, settings_.pad(), samples_, settings_, kScratchLimit);
}

void Sampler::sample(const Positions& positions, const OutputLayout& layout,
                     const AnyView& output) const {
  if (element_count(shape_) == 0) return fill_elements(executor_, settings_.cval, output);
  Gather job{};
  job.positions = positions;
  job.rank = settings_.axes.size();
  for (int r = 0; r < job.rank; ++r) {
    const int axis = settings_.axes[r];
    job.from[r] =
        InputAxis(shape_[axis], settings_.pad(), samples_.strides[axis], part_of(samples_, 0).type);
  }
  job.point_rank = layout.point_axes.size();
  for (int i = 0; i < job.point_rank; ++i) {
    const int axis = layout.point_axes[i];
    job.to[kMaxRank - job.point_rank + i] = {output.shape[axis], 0, output.strides[axis]};
  }
  if (positions.kind == Positions::Kind::table) merge_point_axes(job);
  for (const int axis : fastest_first(output)) {
    const int from = layout.input_axes[axis];
    if (from < 0) continue;
    job.batch.add_outer_axis(output.shape[axis], {samples_.strides[from], output.strides[axis]});
  }
  for (int part = 0; part < part_count(output); ++part) {
    job.input = source_of(part_of(samples_, part));
    job.output = target_of(part_of(output, part));
    job.how = settings_.interpolation(part);
    run(executor_, job);
  }
}

void gather(const Executor& executor, const AnyView& input, const Positions& positions,
            const OutputLayout& layout, const AnyView& output, const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  Sampler(executor, input, settings, target.view()).sample(positions, layout, target.view());
  target.finish(executor);
}

}  // namespace batten::detail
