// The compiled entry points behind the public templates. Each checks all its arguments first.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::detail::ndimage {

void spline_filter(const Executor& executor, const AnyView& input, const AnyView& output,
                   const SplineFilterOptions& options);
void spline_filter1d(const Executor& executor, const AnyView& input, int axis,
                     const AnyView& output, const SplineFilterOptions& options);

void zoom(const Executor& executor, const AnyView& input, const PerAxis<double>& factors,
          const AnyView& output, const ZoomOptions& options);

/// The shape that some factors give, for a caller that rounds it in another way.
struct ZoomedShape {
  Shape shape;
  bool every_factor_is_1;
};

void zoom(const Executor& executor, const AnyView& input, const ZoomedShape& zoomed,
          const AnyView& output, const ZoomOptions& options);
void zoom_to(const Executor& executor, const AnyView& input, const AnyView& output,
             const ZoomOptions& options);
void shift(const Executor& executor, const AnyView& input, const PerAxis<double>& shifts,
           const AnyView& output, const SampleOptions& options);

void shift(const Executor& executor, const AnyView& input, const AffineMap::Matrix& shifts,
           const AnyView& output, const SampleOptions& options);

void affine_transform(const Executor& executor, const AnyView& input, const AffineMap& map,
                      const AnyView& output, const SampleOptions& options);

/// One of the calls above, before it has any arrays.
struct Operation;
using SharedOperation = std::shared_ptr<const Operation>;

[[nodiscard]] SharedOperation plan_zoom(const Shape& input, const PerAxis<double>& factors,
                                        const ZoomOptions& options);
[[nodiscard]] SharedOperation plan_zoom(const Shape& input, const ZoomedShape& zoomed,
                                        const ZoomOptions& options);
[[nodiscard]] SharedOperation plan_shift(const Shape& input, const PerAxis<double>& shifts,
                                         const SampleOptions& options);
[[nodiscard]] SharedOperation plan_affine(const Shape& input, const AffineMap& map,
                                          const Shape& output, const SampleOptions& options);
[[nodiscard]] SharedOperation plan_filter(const Shape& input, const SplineFilterOptions& options);

struct Turn {
  explicit Turn(double degrees);

  double cos;
  double sin;
};

void rotate(const Executor& executor, const AnyView& input, const Turn& turn, const AnyView& output,
            const RotateOptions& options);
void projective_transform(const Executor& executor, const AnyView& input, const ProjectiveMap& map,
                          const AnyView& output, const SampleOptions& options);
void map_coordinates(const Executor& executor, const AnyView& input, const AnyView& coordinates,
                     const AnyView& output, const SampleOptions& options);

/// A box of output points whose positions are wanted. `coordinates` is dense and row-major, with
/// the shape (rank, shape...).
struct CoordinateBlock {
  Shape origin;
  Shape shape;
  int rank;
  double* coordinates;
};

/// Fills blocks of coordinates in `space`. In device memory it does so on the executor's stream.
struct CoordinateSource {
  MemorySpace space;
  std::function<void(const CoordinateBlock&)> fill;
};

void geometric_transform(const Executor& executor, const AnyView& input,
                         const CoordinateSource& source, const AnyView& output,
                         const SampleOptions& options);

struct SplineState;
struct SplineSamples;

[[nodiscard]] std::shared_ptr<const SplineState> make_spline(const Executor& executor,
                                                             const AnyView& input,
                                                             const SampleOptions& options);
// These may run on any stream of the spline's device.
void sample(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
            const AnyView& output);
void gradient(const Executor& executor, const SplineState& spline, const AnyView& coordinates,
              const AnyView& output);
void sample_with_gradient(const Executor& executor, const SplineState& spline,
                          const AnyView& coordinates, const AnyView& values,
                          const AnyView& gradient);

/// The type in which the spline is evaluated. It is complex if the input is.
[[nodiscard]] ElementType working_type(const SplineState& spline);

/// The spline's own copy of its input, which it has at orders 0 and 1.
[[nodiscard]] std::optional<AnyView> kept_input(const SplineState& spline);

/// Throws InvalidArgument unless a view with these parameters can read the spline.
[[nodiscard]] SplineSamples spline_samples(const SplineState& spline, int rank, int order,
                                           ElementType stored);

[[nodiscard]] Shape sample_shape(const SplineState& spline, const Shape& coordinates);
[[nodiscard]] Shape gradient_shape(const SplineState& spline, const Shape& coordinates);

/// The shape of an output in which `points` replaces the input's interpolated axes: one for one if
/// they are as many, else together where the lowest of them stood.
[[nodiscard]] Shape sampled_shape(const Shape& input, const Axes& axes, const Shape& points);

[[nodiscard]] Shape resized_shape(const Shape& input, const Axes& axes, const Shape& extents);
[[nodiscard]] Shape turned_shape(const Shape& input, const Turn& turn,
                                 const RotateOptions& options);
[[nodiscard]] Shape mapped_shape(const Shape& input, const SampleOptions& options,
                                 const Shape& coordinates);
[[nodiscard]] Shape transformed_shape(const Shape& input, const SampleOptions& options,
                                      const Shape& extents);

}  // namespace batten::detail::ndimage
