// The compiled entry points behind the public templates. Each checks all its arguments first.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/affine_map.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::detail::ndimage {

/// A call that can go a region at a time, before it has any arrays.
struct Operation;
using SharedOperation = std::shared_ptr<const Operation>;

/// What an entry point computes. Its `input` and `output` are always those of the forward call.
struct Task {
  enum class Kind : std::uint8_t {
    forward,
    adjoint,            ///< Reads the output, and writes the input.
    position_gradient,  ///< Reads both, and writes the gradient of dot(output, forward call).
    position_tangent,   ///< Reads changes in the parameters, and writes that in the output.
    plan,               ///< Touches neither, and sets `planned`. Only an Operation's call takes it.
  };

  Kind kind = Kind::forward;

  /// The two kinds for positions take these, and only in a call that has such parameters. The first
  /// has the shape of the coordinates, displacement or matrix. The second is for the offsets or
  /// shifts, and has one number for each axis of each item. A tangent's output overlaps no other
  /// array.
  std::optional<AnyView> parameter{};
  std::optional<AnyView> offsets{};

  bool follows_torch = false;  ///< grid_sample sets it.
  SharedOperation* planned = nullptr;
};

/// What follows an operation's name in the name of the task, such as "_adjoint".
[[nodiscard]] const char* suffix_of(const Task& task);

void spline_filter(const Executor& executor, const AnyView& input, const AnyView& output,
                   const SplineFilterOptions& options, const Task& task = {});
void spline_filter1d(const Executor& executor, const AnyView& input, int axis,
                     const AnyView& output, const SplineFilterOptions& options,
                     const Task& task = {});

void zoom(const Executor& executor, const AnyView& input, const PerAxis<double>& factors,
          const AnyView& output, const ZoomOptions& options, const Task& task = {});

/// The shape that some factors give, for a caller that rounds it in another way.
struct ZoomedShape {
  Shape shape;
  bool every_factor_is_1;
};

void zoom(const Executor& executor, const AnyView& input, const ZoomedShape& zoomed,
          const AnyView& output, const ZoomOptions& options, const Task& task = {});
void zoom_to(const Executor& executor, const AnyView& input, const AnyView& output,
             const ZoomOptions& options, const Task& task = {});
void shift(const Executor& executor, const AnyView& input, const PerAxis<double>& shifts,
           const AnyView& output, const SampleOptions& options, const Task& task = {});

void shift(const Executor& executor, const AnyView& input, const AffineMap::Matrix& shifts,
           const AnyView& output, const SampleOptions& options, const Task& task = {});

void affine_transform(const Executor& executor, const AnyView& input, const AffineMap& map,
                      const AnyView& output, const SampleOptions& options, const Task& task = {});

void gaussian_filter(const Executor& executor, const AnyView& input, const PerAxis<double>& sigma,
                     const AnyView& output, const GaussianOptions& options, const Task& task = {});
void rescale_to(const Executor& executor, const AnyView& input, const AnyView& output,
                const RescaleOptions& options, const Task& task = {});
void local_mean_to(const Executor& executor, const AnyView& input, const AnyView& output,
                   const LocalMeanOptions& options, const Task& task = {});
void block_mean(const Executor& executor, const AnyView& input, const Shape& block,
                const AnyView& output, const BlockMeanOptions& options, const Task& task = {});
void resize_argmax(const Executor& executor, const AnyView& logits, const AnyView& output,
                   const ArgmaxOptions& options, const Task& task = {});

[[nodiscard]] SharedOperation plan_zoom(const Shape& input, const PerAxis<double>& factors,
                                        const ZoomOptions& options);
[[nodiscard]] SharedOperation plan_zoom(const Shape& input, const ZoomedShape& zoomed,
                                        const ZoomOptions& options);
[[nodiscard]] SharedOperation plan_shift(const Shape& input, const PerAxis<double>& shifts,
                                         const SampleOptions& options);
[[nodiscard]] SharedOperation plan_affine(const Shape& input, const AffineMap& map,
                                          const Shape& output, const SampleOptions& options);
[[nodiscard]] SharedOperation plan_filter(const Shape& input, const SplineFilterOptions& options);
[[nodiscard]] SharedOperation plan_gaussian(const Shape& input, const PerAxis<double>& sigma,
                                            const GaussianOptions& options);
[[nodiscard]] SharedOperation plan_rescale(const Shape& input, const Shape& extents,
                                           const RescaleOptions& options);
[[nodiscard]] SharedOperation plan_local_mean(const Shape& input, const Shape& extents,
                                              const LocalMeanOptions& options);
[[nodiscard]] SharedOperation plan_block_mean(const Shape& input, const Shape& block,
                                              const BlockMeanOptions& options);

struct Turn {
  explicit Turn(double degrees);

  double cos;
  double sin;
};

void rotate(const Executor& executor, const AnyView& input, const Turn& turn, const AnyView& output,
            const RotateOptions& options, const Task& task = {});
void projective_transform(const Executor& executor, const AnyView& input, const ProjectiveMap& map,
                          const AnyView& output, const SampleOptions& options,
                          const Task& task = {});
void map_coordinates(const Executor& executor, const AnyView& input, const AnyView& coordinates,
                     const AnyView& output, const SampleOptions& options, const Task& task = {});

/// Samples at PyTorch's normalised positions, which span the input from -1 to 1. `grid` is laid out
/// as warp's displacement, but lists each point's components from the last axis to the first.
void grid_sample(const Executor& executor, const AnyView& input, const AnyView& grid,
                 bool align_corners, const AnyView& output, const SampleOptions& options,
                 Task task);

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

/// One number for each interpolated axis, and with options.batched for each item.
[[nodiscard]] Shape offsets_shape(const Shape& input, const SampleOptions& options);

[[nodiscard]] Shape resized_shape(const Shape& input, const Axes& axes, const Shape& extents);
[[nodiscard]] Shape block_counts(const Shape& input, const Shape& block, const Axes& axes);
[[nodiscard]] Shape turned_shape(const Shape& input, const Turn& turn,
                                 const RotateOptions& options);
[[nodiscard]] Shape mapped_shape(const Shape& input, const SampleOptions& options,
                                 const Shape& coordinates);
[[nodiscard]] Shape transformed_shape(const Shape& input, const SampleOptions& options,
                                      const Shape& extents);

}  // namespace batten::detail::ndimage
