// Sampling at positions that the caller supplies.
#include <algorithm>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/api.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/lifetimes.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/arguments.hpp"
#include "src/ndimage/sampler.hpp"
#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {
namespace {

/// Few enough that their coordinates stay in a cache.
constexpr Index kBlockPoints = Index{1} << 19;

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
    const auto fill = [&] {
      source_.fill({block.origin, block.shape, rank_, reinterpret_cast<double*>(written.data())});
    };
    source_.space == MemorySpace::device ? with_current_device(executor_.device(), fill) : fill();
    if (&written != &delivered_) {
      const Box used = whole({rank_ * count});
      copy(executor_, subview(written.view(), used), subview(delivered_.view(), used));
    }
    // table_positions takes a view, and this table may have one more axis than a view can.
    Positions positions{};
    positions.kind = PositionKind::table;
    positions.table = source_of(delivered_.view());
    positions.coordinate_stride = count * Index{sizeof(double)};
    std::ranges::copy_backward(row_major_strides(block.shape, sizeof(double)),
                               positions.table_strides.end());
    return positions;
  }

 private:
  const Executor& executor_;
  const CoordinateSource& source_;
  int rank_;
  Storage delivered_;
  Storage on_host_;
};

}  // namespace

Shape sampled_shape(const Shape& input, const Axes& axes, const Shape& points) {
  require(!points.empty(), "the output's shape is (), but must have rank 1 or more");
  return OutputLayout(input.size(), interpolated_axes(axes, input.size()), points.size())
      .shape(input, points);
}

Shape mapped_shape(const Shape& input, const SampleOptions& options, const Shape& coordinates) {
  const Axes axes = interpolated_axes(options, input.size());
  return sampled_shape(
      input, axes,
      points_of_table("coordinates", coordinates, input, axes.size(), options.batched));
}

void map_coordinates(const Executor& executor, const AnyView& input, const AnyView& coordinates,
                     const AnyView& output, const SampleOptions& options, const Task& task) {
  const EntryScope scope("map_coordinates", suffix_of(task));
  const Operands operands{input, output, task};
  const Settings settings = operands.fitted(executor, settings_for(input.shape, options));
  const OutputLayout layout =
      check_table(executor, "coordinates", coordinates, input.shape, settings);
  operands.check(executor, mapped_shape(input.shape, options, coordinates.shape));
  Positions positions{};
  positions.kind = PositionKind::table;
  run_task(executor, operands, positions, coordinates, layout, settings);
}

void geometric_transform(const Executor& executor, const AnyView& input,
                         const CoordinateSource& source, const AnyView& output,
                         const SampleOptions& options) {
  const EntryScope scope("geometric_transform");
  refuse_batched(options, "geometric_transform");
  const Settings settings = check_call(executor, input, options);
  check_output(executor, output, shape_for_points_of(output.shape, input.shape, settings.axes),
               input.type);
  const OutputLayout layout = layout_of(input.rank(), settings.axes, output.rank());
  require(source.space == MemorySpace::host || executor.is_cuda(),
          "mapping runs on the device, but the executor is a CPU one");
  if (output.size() == 0) return;
  if (source.space == MemorySpace::host)
    refuse_capture(executor, "a mapping that runs on the host");

  const StagedOutput target(executor, output);
  const Sampler sampler(executor, input, settings, target.view());
  const Shape points = layout.points_of(output.shape);
  const Shape block = row_major_piece(points, kBlockPoints);
  const CoordinateFeed feed(executor, source, settings.axes.size(), element_count(block));
  for_each_block(points, block, [&](const Box& box) {
    const Box part{layout.shape(whole(input.shape).origin, box.origin),
                   layout.shape(input.shape, box.shape)};
    sampler.sample(executor, feed.positions(box), layout, subview(target.view(), part));
  });
  target.finish(executor);
  if (source.space == MemorySpace::host) executor.synchronize();
}

}  // namespace batten::detail::ndimage
