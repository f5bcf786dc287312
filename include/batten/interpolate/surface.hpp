// The spline through values on a 2-D grid, as in scipy.interpolate.RectBivariateSpline with s = 0.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>

#include <batten/core/array.hpp>
#include <batten/core/coordinate_arrays.hpp>
#include <batten/interpolate/detail/curve_api.hpp>

namespace batten {

/// The options of a Surface.
struct SurfaceOptions {
  /// The spline's degree along x and along y, each from 1 to 5.
  std::array<int, 2> degrees{3, 3};
};

/// The options of a Surface's calls.
struct SurfaceQueryOptions {
  /// The order of the derivative along x and along y.
  std::array<int, 2> derivatives{};
};

/// The spline through real values on a 2-D grid. Queries are clamped to the grid, for derivatives
/// too. It owns what it keeps, which its copies share, and its calls are thread-safe. On a GPU,
/// only building it waits.
class Surface {
 public:
  /// `axes` is `{x, y}`, which strictly rise. `values` has a row for each of x.
  template <ArrayLike Values>
  Surface(const Executor& executor, const CoordinateArrays& axes, const Values& values,
          const SurfaceOptions& options = {})
      : executor_(executor),
        fitted_(detail::interpolate::fit_surface(executor, x_and_y(detail::axes_of(axes)),
                                                 detail::as_input(values), options.degrees)) {}

  /// The spline at some points: `{x, y}`, which have the output's shape, or a list of points.
  template <ArrayLike Output>
  void operator()(const CoordinateArrays& queries, Output&& output,
                  const SurfaceQueryOptions& options = {}) const {
    detail::interpolate::evaluate(executor_, *fitted_, x_and_y(detail::views_of(queries)),
                                  options.derivatives, detail::as_output(output));
  }

  template <class Result = double>
  [[nodiscard]] Array<Result> operator()(const CoordinateArrays& queries,
                                         const SurfaceQueryOptions& options = {}) const {
    Array<Result> output(executor_, x_and_y(detail::views_of(queries))[0].shape);
    (*this)(queries, output, options);
    return output;
  }

  /// The spline at each of x with each of y, which have rank 1 and any order.
  template <ArrayLike Output>
  void on_grid(const CoordinateArrays& queries, Output&& output,
               const SurfaceQueryOptions& options = {}) const {
    detail::interpolate::evaluate_on_grid(executor_, *fitted_, x_and_y(detail::axes_of(queries)),
                                          options.derivatives, detail::as_output(output));
  }

  template <class Result = double>
  [[nodiscard]] Array<Result> on_grid(const CoordinateArrays& queries,
                                      const SurfaceQueryOptions& options = {}) const {
    const auto [x, y] = x_and_y(detail::axes_of(queries));
    Array<Result> output(executor_, {x.size(), y.size()});
    on_grid(queries, output, options);
    return output;
  }

 private:
  [[nodiscard]] static std::array<detail::AnyView, 2> x_and_y(
      std::span<const detail::AnyView> arrays) {
    if (arrays.size() != 2) {
      throw InvalidArgument("there are " + std::to_string(arrays.size()) +
                            " coordinates, but a Surface takes 2");
    }
    return {arrays[0], arrays[1]};
  }

  Executor executor_;
  std::shared_ptr<const detail::interpolate::FittedSurface> fitted_;
};

}  // namespace batten
