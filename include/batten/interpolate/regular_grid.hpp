// Data on a rectilinear grid, as in scipy.interpolate.RegularGridInterpolator and interpn.
//
// The coordinates along each axis strictly rise or strictly fall. `values` has the shape (n0, n1,
// ..., fields...) for axes of n0, n1, ... points, and `queries` the shape (..., number of axes).
// The result has the shape (..., fields...). Arithmetic is float64.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <batten/core/array.hpp>
#include <batten/core/coordinate_arrays.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/detail/api.hpp>

namespace batten {

/// How values on a rectilinear grid are interpolated.
enum class RegularGridMethod : std::uint8_t {
  nearest,  ///< A tie takes the smaller coordinate.
  linear,   ///< Also SciPy's slinear. A value whose weight is 0 is not read, so it may be NaN.
  cubic,    ///< The not-a-knot spline. An axis needs 4 points.
  quintic,  ///< Likewise, with 6.
  pchip,    ///< Monotone cubics along each axis, from the last. It needs 4 points, and real values.
};

/// The method that SciPy calls `name`. Throws InvalidArgument, with the valid names.
[[nodiscard]] RegularGridMethod parse_regular_grid_method(std::string_view name);

/// The options of interpn and RegularGridInterpolator.
struct RegularGridOptions {
  /// How the values are interpolated.
  RegularGridMethod method = RegularGridMethod::linear;

  /// Whether a query outside the grid, or NaN, is an error. Checking makes a GPU call wait.
  bool bounds_error = true;

  /// The result outside the grid. If it is not set, the end pieces continue. NaN gives NaN.
  std::optional<std::complex<double>> fill_value = std::numeric_limits<double>::quiet_NaN();

  /// The order of the derivative along each axis, for linear, cubic and quintic. Empty means none.
  PerAxis<int> derivatives{};
};

namespace detail::interpolate {

struct FittedGrid;

/// Whether a linear or nearest grid may read the values where they lie, for as long as it is used.
enum class GridValues : std::uint8_t { copied, borrowed };

/// It waits only to check axes that are on a device.
[[nodiscard]] std::shared_ptr<const FittedGrid> fit_grid(const Executor& executor,
                                                         std::span<const AnyView> axes,
                                                         const AnyView& values,
                                                         RegularGridMethod method, GridValues use);

[[nodiscard]] Shape result_shape(const FittedGrid& grid, const Shape& queries);

/// options.method is not read.
void evaluate(const Executor& executor, const FittedGrid& grid, const AnyView& queries,
              const AnyView& output, const RegularGridOptions& options);

[[nodiscard]] Shape raster_shape(const FittedGrid& grid, std::span<const AnyView> queries);

void evaluate_on_grid(const Executor& executor, const FittedGrid& grid,
                      std::span<const AnyView> queries, const AnyView& output,
                      const RegularGridOptions& options);

/// The shape of the grid's values that give a result of that shape.
[[nodiscard]] Shape values_shape(std::span<const AnyView> axes, const Shape& queries,
                                 const Shape& result);

void interpn_adjoint(const Executor& executor, std::span<const AnyView> axes, const AnyView& values,
                     const AnyView& queries, const AnyView& output,
                     const RegularGridOptions& options);

/// evaluate() into a new array, for values of type T.
template <class Result, class T>
[[nodiscard]] auto evaluated(const Executor& executor, const FittedGrid& grid,
                             const AnyView& queries, const RegularGridOptions& options) {
  ResultArray<Result, Widened<T>> output(executor, result_shape(grid, queries.shape));
  evaluate(executor, grid, queries, as_output(output), options);
  return output;
}

[[nodiscard]] inline auto borrow_grid(const Executor& executor, const CoordinateArrays& axes,
                                      const AnyView& values, const RegularGridOptions& options) {
  return fit_grid(executor, axes_of(axes), values, options.method, GridValues::borrowed);
}

}  // namespace detail::interpolate

/// Values of type T on a grid, fitted once to be evaluated many times. Building it waits only to
/// check axes that are on a device. It owns what it keeps, which its copies share, and its calls
/// are thread-safe.
template <detail::Element T>
class RegularGridInterpolator {
 public:
  /// `axes` has the coordinates along each axis, which strictly rise or strictly fall.
  template <ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  RegularGridInterpolator(const Executor& executor, const CoordinateArrays& axes,
                          const Values& values, const RegularGridOptions& options = {})
      : executor_(executor),
        options_(options),
        grid_(detail::interpolate::fit_grid(executor, detail::axes_of(axes),
                                            detail::as_input(values), options.method,
                                            detail::interpolate::GridValues::copied)) {}

  /// The values at `queries`, of the shape (..., number of axes). The output may overlap them.
  template <PointsLike Queries = CoordinateArrays, ArrayLike Output>
  void operator()(const Queries& queries, Output&& output) const {
    detail::interpolate::evaluate(executor_, *grid_,
                                  detail::as_input(detail::as_rows(executor_, queries)),
                                  detail::as_output(output), options_);
  }

  /// Returns double or std::complex<double>, unless Result is given.
  template <class Result = void, PointsLike Queries = CoordinateArrays>
  [[nodiscard]] auto operator()(const Queries& queries) const {
    return detail::interpolate::evaluated<Result, T>(
        executor_, *grid_, detail::as_input(detail::as_rows(executor_, queries)), options_);
  }

  /// At the outer product of one array of queries for each axis, which is never formed. It takes
  /// one pass along each axis. The result has the shape (m0, m1, ..., fields...).
  template <ArrayLike Output>
  void on_grid(const CoordinateArrays& queries, Output&& output) const {
    detail::interpolate::evaluate_on_grid(executor_, *grid_, detail::axes_of(queries),
                                          detail::as_output(output), options_);
  }

  template <class Result = detail::Widened<T>>
  [[nodiscard]] Array<Result> on_grid(const CoordinateArrays& queries) const {
    Array<Result> output(executor_,
                         detail::interpolate::raster_shape(*grid_, detail::axes_of(queries)));
    on_grid(queries, output);
    return output;
  }

 private:
  Executor executor_;
  RegularGridOptions options_;
  std::shared_ptr<const detail::interpolate::FittedGrid> grid_;
};

template <ArrayLike Values>
RegularGridInterpolator(const Executor&, const CoordinateArrays&, const Values&,
                        const RegularGridOptions& = {})
    -> RegularGridInterpolator<ElementOf<Values>>;

/// The values at `queries`, from values on the grid of `axes`. Linear and nearest read the values
/// where they lie, so their cost follows the queries and the axes, and not the grid's volume.
template <ArrayLike Values, PointsLike Queries = CoordinateArrays, ArrayLike Output>
void interpn(const Executor& executor, const CoordinateArrays& axes, const Values& values,
             const Queries& queries, Output&& output, const RegularGridOptions& options = {}) {
  const auto grid =
      detail::interpolate::borrow_grid(executor, axes, detail::as_input(values), options);
  detail::interpolate::evaluate(executor, *grid,
                                detail::as_input(detail::as_rows(executor, queries)),
                                detail::as_output(output), options);
}

template <class Result = void, ArrayLike Values, PointsLike Queries = CoordinateArrays>
[[nodiscard]] auto interpn(const Executor& executor, const CoordinateArrays& axes,
                           const Values& values, const Queries& queries,
                           const RegularGridOptions& options = {}) {
  const auto grid =
      detail::interpolate::borrow_grid(executor, axes, detail::as_input(values), options);
  return detail::interpolate::evaluated<Result, ElementOf<Values>>(
      executor, *grid, detail::as_input(detail::as_rows(executor, queries)), options);
}

/// The transpose of interpn, for linear and nearest: from values at the queries to values on the
/// grid. A query that gets the fill, or is NaN, adds nothing. The same call gives the same bits on
/// every run.
template <ArrayLike Values, PointsLike Queries = CoordinateArrays, ArrayLike Output>
void interpn_adjoint(const Executor& executor, const CoordinateArrays& axes, const Values& values,
                     const Queries& queries, Output&& output,
                     const RegularGridOptions& options = {}) {
  detail::interpolate::interpn_adjoint(executor, detail::axes_of(axes), detail::as_input(values),
                                       detail::as_input(detail::as_rows(executor, queries)),
                                       detail::as_output(output), options);
}

template <class Result = void, ArrayLike Values, PointsLike Queries = CoordinateArrays>
[[nodiscard]] auto interpn_adjoint(const Executor& executor, const CoordinateArrays& axes,
                                   const Values& values, const Queries& queries,
                                   const RegularGridOptions& options = {}) {
  const auto& places = detail::as_rows(executor, queries);
  detail::ResultArray<Result, detail::Widened<ElementOf<Values>>> output(
      executor,
      detail::interpolate::values_shape(detail::axes_of(axes), batten::view(places).shape(),
                                        batten::view(values).shape()));
  batten::interpn_adjoint(executor, axes, values, places, output, options);
  return output;
}

}  // namespace batten
