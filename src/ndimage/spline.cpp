#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/api.hpp>
#include <batten/ndimage/detail/steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten::detail::ndimage {

struct SplineState {
  Shape shape;
  ElementType type;
  Sampler sampler;

  [[nodiscard]] const Axes& axes() const { return sampler.settings().axes; }
};
namespace {

/// Both arrays are in the executor's memory, and apart.
template <int Order>
void find_gradients(const Executor& executor, const Sampler& sampler, const OutputLayout& layout,
                    const AnyView& coordinates, const AnyView& output) {
  const Settings& settings = sampler.settings();
  FindGradients<Order> step{};
  step.rank = settings.axes.size();
  for (int r = 0; r < step.rank; ++r) step.axes.at(r) = sampler.axis(r);
  step.mode = settings.mode;
  step.coordinates = source_of(coordinates);
  step.coordinate_stride = coordinates.strides[0];
  step.component_stride = output.strides[0];
  for (int axis = output.rank() - 2; axis >= 0; --axis) {
    const int from = layout.input_axes[axis];
    const auto point = std::ranges::find(layout.point_axes, axis) - layout.point_axes.begin();
    step.points.add_outer_axis(output.shape[axis + 1],
                               {from < 0 ? 0 : sampler.samples().strides[from],
                                from < 0 ? coordinates.strides[static_cast<int>(point) + 1] : 0,
                                output.strides[axis + 1]});
  }
  for (int part = 0; part < part_count(output); ++part) {
    step.samples = source_of(part_of(sampler.samples(), part));
    step.output = target_of(part_of(output, part));
    step.cval = part_of(settings.cval, part);
    for_each(executor, step.points.count(), step, 512);
  }
}

}  // namespace

std::shared_ptr<const SplineState> make_spline(const Executor& executor, const AnyView& input,
                                               const SampleOptions& options) {
  const DefaultFloatMode mode;
  return std::make_shared<const SplineState>(SplineState{
      input.shape, input.type, Sampler(executor, input, check_call(executor, input, options))});
}

void sample(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
            const AnyView& output) {
  const DefaultFloatMode mode;
  const OutputLayout layout = check_table(executor, spline.shape, spline.axes(), coordinates);
  check_output(executor, output, mapped_shape(spline.shape, spline.axes(), coordinates.shape),
               spline.type);
  with_table(executor, coordinates, output, [&](const AnyView& table, const AnyView& target) {
    spline.sampler.sample(executor, table_positions(table), layout, target);
  });
}

Shape gradient_shape(const Shape& input, const Axes& axes, const Shape& coordinates) {
  const Shape samples = mapped_shape(input, axes, coordinates);
  Shape shape{coordinates[0]};
  for (const Index extent : samples) shape.push_back(extent);
  return shape;
}

void gradient(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
              const AnyView& output) {
  const DefaultFloatMode mode;
  const OutputLayout layout = check_table(executor, spline.shape, spline.axes(), coordinates);
  check_output(executor, output, gradient_shape(spline.shape, spline.axes(), coordinates.shape),
               spline.type);
  with_table(executor, coordinates, output, [&](const AnyView& table, const AnyView& target) {
    const int order = spline.sampler.settings().order;
    if (order == 0 || element_count(spline.shape) == 0) return fill_elements(executor, 0, target);
    visit_constant<1, kMaxOrder>(order, [&](auto constant) {
      find_gradients<constant>(executor, spline.sampler, layout, table, target);
    });
  });
}

std::optional<AnyView> kept_input(const SplineState& spline) {
  if (spline.sampler.settings().order >= 2) return std::nullopt;
  return spline.sampler.samples();
}

SplineSamples spline_samples(const SplineState& spline, int rank, int order, ElementType stored) {
  const Settings& settings = spline.sampler.settings();
  const AnyView& samples = spline.sampler.samples();
  require(rank == spline.shape.size() && rank == settings.axes.size(), "the view has rank ", rank,
          ", but the spline has shape ", spline.shape, " and interpolates the axes ", settings.axes,
          ", and a view needs all of them");
  require(order == settings.order, "the view has order ", order, ", but the spline has order ",
          settings.order);
  require(samples.size() > 0, "the spline is empty, so it has no view");
  require(stored == samples.type, "the view reads ", name_of(stored), ", but the spline holds ",
          name_of(samples.type));
  SplineSamples result{samples.data, {}, settings.mode, settings.cval.real()};
  for (int r = 0; r < rank; ++r) result.axes.push_back(spline.sampler.axis(r));
  return result;
}

}  // namespace batten::detail::ndimage
