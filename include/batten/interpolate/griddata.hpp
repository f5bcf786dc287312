#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include <batten/core/array.hpp>
#include <batten/interpolate/delaunay.hpp>
#include <batten/interpolate/detail/api.hpp>

namespace batten {

/// The shape of griddata's result for arrays of these shapes.
[[nodiscard]] Shape griddata_shape(const Shape& points, const Shape& values, const Shape& queries);

/// The values at `queries`, from the values at `points`. `queries` is an array or a Raster. The
/// output may overlap the inputs.
template <ArrayLike Points, ArrayLike Values, detail::QueriesLike Queries, ArrayLike Output>
void griddata(const Executor& executor, const Points& points, const Values& values,
              const Queries& queries, Output&& output, const GriddataOptions& options = {}) {
  detail::interpolate::griddata(executor, detail::as_input(points), detail::as_input(values),
                                detail::as_queries(queries), detail::as_output(output), options);
}

/// Returns double or std::complex<double>, unless Result is given.
template <class Result = void, ArrayLike Points, ArrayLike Values, detail::QueriesLike Queries>
[[nodiscard]] auto griddata(const Executor& executor, const Points& points, const Values& values,
                            const Queries& queries, const GriddataOptions& options = {}) {
  detail::ResultArray<Result, detail::Widened<ElementOf<Values>>> output(
      executor,
      detail::interpolate::shape_of_result(
          batten::view(points).shape(), batten::view(values).shape(), detail::as_queries(queries)));
  batten::griddata(executor, points, values, queries, output, options);
  return output;
}

/// griddata for values of type T, prepared once to be evaluated many times. It owns what it keeps,
/// which its copies share. Its calls are thread-safe.
template <detail::Element T>
class GriddataInterpolator {
 public:
  template <ArrayLike Points, ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  GriddataInterpolator(const Executor& executor, const Points& points, const Values& values,
                       const GriddataOptions& options = {})
      : GriddataInterpolator(
            executor,
            detail::interpolate::make_geometry(executor, detail::as_input(points), options),
            detail::as_input(values), options) {}

  /// Shares a mesh, and runs on its executor. options.rescale is refused.
  template <ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  GriddataInterpolator(const Delaunay& mesh, const Values& values,
                       const GriddataOptions& options = {})
      : GriddataInterpolator(mesh.executor_, mesh.geometry_, detail::as_input(values), options) {}

  /// Gives the same bits as griddata with the constructor's arguments.
  template <detail::QueriesLike Queries, ArrayLike Output>
  void operator()(const Queries& queries, Output&& output) const {
    detail::interpolate::evaluate(executor_, *interpolant_, detail::as_queries(queries),
                                  detail::as_output(output), options_);
  }

  template <class Result = void, detail::QueriesLike Queries>
  [[nodiscard]] auto operator()(const Queries& queries) const {
    detail::ResultArray<Result, detail::Widened<T>> output(
        executor_,
        detail::interpolate::shape_of_result(points_, values_, detail::as_queries(queries)));
    (*this)(queries, output);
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

template <ArrayLike Points, ArrayLike Values>
GriddataInterpolator(const Executor&, const Points&, const Values&, const GriddataOptions& = {})
    -> GriddataInterpolator<ElementOf<Values>>;

template <ArrayLike Values>
GriddataInterpolator(const Delaunay&, const Values&, const GriddataOptions& = {})
    -> GriddataInterpolator<ElementOf<Values>>;

}  // namespace batten
