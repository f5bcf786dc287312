// Sampling at positions that the caller supplies.
#include <algorithm>
#include <memory>
#include <span>

#include <batten/ndimage/detail/api.hpp>

#include "src/core/message.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/arguments.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten::detail {

struct SplineState {
  Executor executor;
  Shape shape;
  ElementType type;
  Axes axes;
  Sampler sampler;
};

namespace {

Shape points_of_table(const Shape& coordinates, int rank) {
  require(coordinates.size() >= 2 && coordinates[0] == rank, "coordinates has shape ", coordinates,
          ", but must have shape (", rank, ", ...) and rank 2 or more");
  Shape points;
  for (int axis = 1; axis < coordinates.size(); ++axis) points.push_back(coordinates[axis]);
  return points;
}

OutputLayout check_table(const Executor& executor, const Shape& shape, ElementType type,
                         const Axes& axes, const AnyView& coordinates, const AnyView& output) {
  check_input(executor, "coordinates", coordinates);
  require(!is_complex(coordinates.type), "coordinates is ", name_of(coordinates.type),
          ", but must be real");
  const Shape points = points_of_table(coordinates.shape, axes.size());
  const OutputLayout layout(shape.size(), axes, points.size());
  check_output(executor, output, layout.shape(shape, points), type);
  return layout;
}

/// A row-major piece of `points`, few enough that their coordinates stay in a cache.
Shape coordinate_block(const Shape& points) {
  Index room = Index{1} << 19;
  Shape block = points;
  for (int axis = points.size() - 1; axis >= 0; --axis) {
    block[axis] = std::min(points[axis], room);
    room /= block[axis];
  }
  return block;
}

/// The buffers that carry blocks of coordinates from a caller's functor to the executor.
class CoordinateFeed {
 public:
  CoordinateFeed(const Executor& executor, const CoordinateSource& source, int rank, Index points)
      : executor_(executor),
        source_(source),
        rank_(rank),
        delivered_(executor, {rank * points}, ElementType::float64) {
    if (source.space != executor.space())
      on_host_ = Storage(cpu(1), {rank * points}, ElementType::float64);
  }

  /// They last until the next call.
  [[nodiscard]] Positions positions(const Box& block) const {
    const Index count = element_count(block.shape);
    const Storage& written = on_host_.data() != nullptr ? on_host_ : delivered_;
    source_.fill({block.origin, block.shape, rank_, reinterpret_cast<double*>(written.data())});
    if (&written != &delivered_) {
      const Box used = whole({rank_ * count});
      copy(executor_, subview(written.view(), used), subview(delivered_.view(), used));
    }
    return table_positions(source_of(delivered_.view()), count * Index{sizeof(double)},
                           row_major_strides(block.shape, sizeof(double)));
  }

 private:
  const Executor& executor_;
  const CoordinateSource& source_;
  int rank_;
  Storage delivered_;
  Storage on_host_;
};

/// Runs sample(positions, output) with both arrays in the executor's memory and apart.
template <class Sample>
void with_table(const Executor& executor, const AnyView& coordinates, const AnyView& output,
                Sample sample) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput table(executor, coordinates);
  table.separate_from(executor, target.view());
  const Strides& strides = table.view().strides;
  sample(table_positions(source_of(table.view()), strides[0],
                         std::span(strides.begin() + 1, strides.end())),
         target.view());
  target.finish(executor);
}

}  // namespace

Shape sampled_shape(const Shape& input, const Axes& axes, const Shape& points) {
  require(!points.empty(), "the output's shape is (), but must have rank 1 or more");
  return OutputLayout(input.size(), interpolated_axes(axes, input.size()), points.size())
      .shape(input, points);
}

Shape mapped_shape(const Shape& input, const Axes& axes, const Shape& coordinates) {
  return sampled_shape(input, axes,
                       points_of_table(coordinates, interpolated_axes(axes, input.size()).size()));
}

void map_coordinates(const Executor& executor, const AnyView& input, const AnyView& coordinates,
                     const AnyView& output, const SampleOptions& options) {
  const Settings settings = check_call(executor, input, options);
  const OutputLayout layout =
      check_table(executor, input.shape, input.type, settings.axes, coordinates, output);
  with_table(executor, coordinates, output, [&](const Positions& positions, const AnyView& target) {
    gather(executor, input, positions, layout, target, settings);
  });
}

void geometric_transform(const Executor& executor, const AnyView& input,
                         const CoordinateSource& source, const AnyView& output,
                         const SampleOptions& options) {
  const Settings settings = check_call(executor, input, options);
  const OutputLayout layout = check_sampled_output(executor, input, settings, output);
  require(source.space == MemorySpace::host || executor.is_cuda(),
          "mapping runs on the device, but the executor is a CPU one");
  if (output.size() == 0) return;

  const StagedOutput target(executor, output);
  const Sampler sampler(executor, input, settings, target.view());
  const Shape points = layout.points_of(output.shape);
  const Shape block = coordinate_block(points);
  const CoordinateFeed feed(executor, source, settings.axes.size(), element_count(block));
  for_each_block(points, block, [&](const Box& box) {
    const Box part{layout.shape(whole(input.shape).origin, box.origin),
                   layout.shape(input.shape, box.shape)};
    sampler.sample(feed.positions(box), layout, subview(target.view(), part));
  });
  target.finish(executor);
  if (source.space == MemorySpace::host) executor.synchronize();
}

std::shared_ptr<const SplineState> make_spline(const Executor& executor, const AnyView& input,
                                               const SampleOptions& options) {
  const Settings settings = check_call(executor, input, options);
  return std::make_shared<const SplineState>(SplineState{
      executor, input.shape, input.type, settings.axes, Sampler(executor, input, settings)});
}

void sample(const SplineState& spline, const AnyView& coordinates, const AnyView& output) {
  const OutputLayout layout =
      check_table(spline.executor, spline.shape, spline.type, spline.axes, coordinates, output);
  with_table(spline.executor, coordinates, output,
             [&](const Positions& positions, const AnyView& target) {
               spline.sampler.sample(positions, layout, target);
             });
}

}  // namespace batten::detail
