#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/api.hpp>
#include <batten/ndimage/spline_view.hpp>

#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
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

OutputLayout check_coordinates(const Executor& executor, const SplineState& spline,
                               const AnyView& coordinates) {
  return check_table(executor, "coordinates", coordinates, spline.shape, spline.sampler.settings());
}

/// Whether the spline's gradient is 0 everywhere.
bool is_flat(const SplineState& spline) {
  refuse_derivatives(spline.sampler.settings());
  return spline.sampler.settings().order == 0 || element_count(spline.shape) == 0;
}

/// Whether one gather can write both.
bool share_layout(const AnyView& values, const AnyView& gradient) {
  return values.type == gradient.type && values.strides == without_first_axis(gradient).strides;
}

}  // namespace

std::shared_ptr<const SplineState> make_spline(const Executor& executor, const AnyView& input,
                                               const SampleOptions& options) {
  const EntryScope scope("Spline");
  refuse_batched(options, "Spline");
  require(options.like == SampleLike::scipy, "like is itk, but a Spline has only SciPy's edges");
  return std::make_shared<const SplineState>(SplineState{
      input.shape, input.type, Sampler(executor, input, check_call(executor, input, options))});
}

Shape sample_shape(const SplineState& spline, const Shape& coordinates) {
  return mapped_shape(spline.shape, {.axes = spline.axes()}, coordinates);
}

Shape gradient_shape(const SplineState& spline, const Shape& coordinates) {
  Shape shape{spline.axes().size()};
  for (const Index extent : sample_shape(spline, coordinates)) shape.push_back(extent);
  return shape;
}

void sample(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
            const AnyView& output) {
  const EntryScope scope("Spline::sample");
  const OutputLayout layout = check_coordinates(executor, spline, coordinates);
  check_output(executor, output, sample_shape(spline, coordinates.shape), spline.type);
  with_table(executor, coordinates, output, [&](const AnyView& table, const AnyView& target) {
    spline.sampler.sample(executor, table_positions(table, false), layout, target);
  });
}

void gradient(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
              const AnyView& output) {
  const EntryScope scope("Spline::gradient");
  const OutputLayout layout = check_coordinates(executor, spline, coordinates);
  check_output(executor, output, gradient_shape(spline, coordinates.shape), spline.type);
  with_table(executor, coordinates, output, [&](const AnyView& table, const AnyView& target) {
    if (is_flat(spline)) return fill_elements(executor, 0, target);
    spline.sampler.differentiate(executor, table_positions(table, false), layout, target, nullptr);
  });
}

void sample_with_gradient(const Executor& executor, const SplineState& spline,
                          const AnyView& coordinates, const AnyView& values,
                          const AnyView& gradient) {
  const EntryScope scope("Spline::sample_with_gradient");
  const OutputLayout layout = check_coordinates(executor, spline, coordinates);
  check_output(executor, values, sample_shape(spline, coordinates.shape), spline.type);
  check_output(executor, gradient, gradient_shape(spline, coordinates.shape), spline.type);
  if (values.size() == 0) return;
  const StagedOutput staged_values(executor, values);
  const StagedOutput staged_gradient(executor, gradient);
  const AnyView& to_values = staged_values.view();
  const AnyView& to_gradient = staged_gradient.view();
  StagedInput table(executor, coordinates);
  table.separate_from(executor, to_values);
  table.separate_from(executor, to_gradient);

  const Positions positions = table_positions(table.view(), false);
  const bool is_one_pass = !is_flat(spline) && share_layout(to_values, to_gradient);
  if (!is_one_pass) spline.sampler.sample(executor, positions, layout, to_values);
  if (is_flat(spline)) {
    fill_elements(executor, 0, to_gradient);
  } else {
    spline.sampler.differentiate(executor, positions, layout, to_gradient,
                                 is_one_pass ? to_values.data : nullptr);
  }
  staged_values.finish(executor);
  staged_gradient.finish(executor);
}

ElementType working_type(const SplineState& spline) {
  return spline.sampler.settings().working_type_for(spline.type);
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
  require(settings.labels == Labels::none, "the spline holds labels, so it has no view");
  require(samples.size() > 0, "the spline is empty, so it has no view");
  require(stored == samples.type, "the view reads ", name_of(stored), ", but the spline holds ",
          name_of(samples.type));
  return {samples.data, spline.sampler.space(false), settings.cval.real()};
}

}  // namespace batten::detail::ndimage
