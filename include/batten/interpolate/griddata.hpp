#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/delaunay.hpp>
#include <batten/interpolate/detail/api.hpp>

namespace batten {

/// The shape of griddata's result for arrays of these shapes.
[[nodiscard]] Shape griddata_shape(const Shape& points, const Shape& values, const Shape& queries);

/// The values at `queries`, from the values at `points`. `points` has the shape (n, dimensions),
/// `values` (n, fields...), and `queries` (..., dimensions), or is a Raster. The output has the
/// shape (..., fields...), and may overlap the inputs.
template <PointsLike Points = CoordinateArrays, ArrayLike Values,
          detail::QueriesLike Queries = CoordinateArrays, ArrayLike Output>
void griddata(const Executor& executor, const Points& points, const Values& values,
              const Queries& queries, Output&& output, const GriddataOptions& options = {}) {
  detail::interpolate::griddata(
      executor, detail::as_input(detail::as_rows(executor, points)), detail::as_input(values),
      detail::as_queries(detail::as_rows(executor, queries)), detail::as_output(output), options);
}

/// Returns double or std::complex<double>, unless Result is given.
template <class Result = void, PointsLike Points = CoordinateArrays, ArrayLike Values,
          detail::QueriesLike Queries = CoordinateArrays>
[[nodiscard]] auto griddata(const Executor& executor, const Points& points, const Values& values,
                            const Queries& queries, const GriddataOptions& options = {}) {
  const auto& sites = detail::as_rows(executor, points);
  const auto& places = detail::as_rows(executor, queries);
  detail::ResultArray<Result, detail::Widened<ElementOf<Values>>> output(
      executor,
      detail::interpolate::shape_of_result(
          batten::view(sites).shape(), batten::view(values).shape(), detail::as_queries(places)));
  batten::griddata(executor, sites, values, places, output, options);
  return output;
}

/// griddata for values of type T, prepared once to be evaluated many times. It owns what it keeps,
/// which its copies share. Its calls are thread-safe.
template <detail::Element T>
class GriddataInterpolator {
 public:
  /// Takes griddata's points, values and options, and builds what the method needs.
  template <PointsLike Points = CoordinateArrays, ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  GriddataInterpolator(const Executor& executor, const Points& points, const Values& values,
                       const GriddataOptions& options = {})
      : GriddataInterpolator(
            executor,
            detail::interpolate::make_geometry(
                executor, detail::as_input(detail::as_rows(executor, points)), options),
            detail::as_input(values), options) {}

  /// Shares a mesh, and runs on its executor. options.rescale is refused.
  template <ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  GriddataInterpolator(const Delaunay& mesh, const Values& values,
                       const GriddataOptions& options = {})
      : GriddataInterpolator(mesh.executor_, mesh.geometry_, detail::as_input(values), options) {}

  /// The values at `queries`, with the same bits as griddata gives for the constructor's arguments.
  template <detail::QueriesLike Queries = CoordinateArrays, ArrayLike Output>
  void operator()(const Queries& queries, Output&& output) const {
    detail::interpolate::evaluate(executor_, *interpolant_,
                                  detail::as_queries(detail::as_rows(executor_, queries)),
                                  detail::as_output(output), options_);
  }

  template <class Result = void, detail::QueriesLike Queries = CoordinateArrays>
  [[nodiscard]] auto operator()(const Queries& queries) const {
    const auto& places = detail::as_rows(executor_, queries);
    detail::ResultArray<Result, detail::Widened<T>> output(
        executor_,
        detail::interpolate::shape_of_result(points_, values_, detail::as_queries(places)));
    (*this)(places, output);
    return output;
  }

 private:
  GriddataInterpolator(const Executor& executor,
                       std::shared_ptr<const detail::interpolate::Geometry> geometry,
                       const detail::AnyView& values, const GriddataOptions& options)
      : executor_(executor),
        options_(options),
        points_(detail::interpolate::points_shape(*geometry)),
        values_(values.shape),
        interpolant_(detail::interpolate::make_interpolant(executor, std::move(geometry), values,
                                                           options)) {}

  Executor executor_;
  GriddataOptions options_;
  Shape points_;
  Shape values_;
  std::shared_ptr<const detail::interpolate::Interpolant> interpolant_;
};

template <PointsLike Points = CoordinateArrays, ArrayLike Values>
GriddataInterpolator(const Executor&, const Points&, const Values&, const GriddataOptions& = {})
    -> GriddataInterpolator<ElementOf<Values>>;

template <ArrayLike Values>
GriddataInterpolator(const Delaunay&, const Values&, const GriddataOptions& = {})
    -> GriddataInterpolator<ElementOf<Values>>;

}  // namespace batten
