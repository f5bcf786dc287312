// Radial basis functions, as in scipy.interpolate.RBFInterpolator. The arrays have griddata's
// shapes, but any number of dimensions.
#pragma once

#include <concepts>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/raster.hpp>
#include <batten/interpolate/rbf_options.hpp>

namespace batten {
namespace detail::interpolate {

struct FittedRbf;

[[nodiscard]] std::shared_ptr<const FittedRbf> fit_rbf(const Executor& executor,
                                                       const AnyView& points, const AnyView& values,
                                                       const RbfOptions& options);

/// Its copies of what it was fitted to, in float64 or complex128.
struct RbfSamples {
  AnyView points;
  AnyView values;
  AnyView smoothing;
};

[[nodiscard]] RbfSamples samples_of(const FittedRbf& fit);
[[nodiscard]] Shape shape_of_result(const FittedRbf& fit, const AnyQueries& queries);

void evaluate(const Executor& executor, const FittedRbf& fit, const AnyQueries& queries,
              const AnyView& output);

}  // namespace detail::interpolate

/// A smooth function through values of type T. It owns what it keeps, which its copies share, and
/// its calls are thread-safe.
///
/// Without RbfOptions::neighbors, the constructor solves one dense system, in 8 n^2 bytes, and
/// calls do not wait. With it, each call solves a system for each query, and waits. Whichever
/// solves throws SingularSystem.
template <detail::Element T>
class RbfInterpolator {
 public:
  /// `points` has the shape (n, dimensions), and `values` (n, fields...).
  template <PointsLike Points = CoordinateArrays, ArrayLike Values>
    requires std::same_as<ElementOf<Values>, T>
  RbfInterpolator(const Executor& executor, const Points& points, const Values& values,
                  const RbfOptions& options = {})
      : executor_(executor),
        fit_(detail::interpolate::fit_rbf(executor,
                                          detail::as_input(detail::as_rows(executor, points)),
                                          detail::as_input(values), options)) {}

  /// The function at `queries`, which are points or a Raster. The output may overlap them.
  template <detail::QueriesLike Queries = CoordinateArrays, ArrayLike Output>
  void operator()(const Queries& queries, Output&& output) const {
    detail::interpolate::evaluate(executor_, *fit_,
                                  detail::as_queries(detail::as_rows(executor_, queries)),
                                  detail::as_output(output));
  }

  /// Returns double or std::complex<double>, unless Result is given.
  template <class Result = void, detail::QueriesLike Queries = CoordinateArrays>
  [[nodiscard]] auto operator()(const Queries& queries) const {
    const auto& places = detail::as_rows(executor_, queries);
    detail::ResultArray<Result, detail::Widened<T>> output(
        executor_, detail::interpolate::shape_of_result(*fit_, detail::as_queries(places)));
    (*this)(places, output);
    return output;
  }

 private:
  Executor executor_;
  std::shared_ptr<const detail::interpolate::FittedRbf> fit_;
};

template <PointsLike Points = CoordinateArrays, ArrayLike Values>
RbfInterpolator(const Executor&, const Points&, const Values&, const RbfOptions& = {})
    -> RbfInterpolator<ElementOf<Values>>;

}  // namespace batten
