// The spline through values on a 2-D grid, as in scipy.interpolate.RectBivariateSpline with s = 0.
#pragma once

#include <array>
#include <concepts>
#include <memory>
#include <type_traits>

#include <batten/core/array.hpp>
#include <batten/interpolate/detail/curve_api.hpp>

namespace batten {

/// Its degrees, from 1 to 5, may differ. Queries are clamped to the grid, for derivatives too. It
/// owns what it keeps, which its copies share, and its calls are thread-safe. On a GPU, only
/// building it waits.
class Surface {
 public:
  using Orders = std::array<int, 2>;

  /// `x` and `y` strictly rise, and `values` is real, with a row for each of `x`.
  template <ArrayLike X, ArrayLike Y, ArrayLike Values>
  Surface(const Executor& executor, const X& x, const Y& y, const Values& values,
          const Orders& degrees = {3, 3})
      : executor_(executor),
        fitted_(detail::interpolate::fit_surface(executor,
                                                 {detail::as_input(x), detail::as_input(y)},
                                                 detail::as_input(values), degrees)) {}

  /// At pairs of coordinates. The three arrays have one shape.
  template <ArrayLike X, ArrayLike Y, ArrayLike Output>
  void operator()(const X& x, const Y& y, Output&& output, const Orders& derivatives = {}) const
    requires(!std::same_as<std::remove_cvref_t<Output>, Orders>)
  {
    detail::interpolate::evaluate(executor_, *fitted_, {detail::as_input(x), detail::as_input(y)},
                                  derivatives, detail::as_output(output));
  }

  template <class Result = double, ArrayLike X, ArrayLike Y>
  [[nodiscard]] Array<Result> operator()(const X& x, const Y& y,
                                         const Orders& derivatives = {}) const {
    Array<Result> output(executor_, batten::view(x).shape());
    (*this)(x, y, output, derivatives);
    return output;
  }

  /// At each of `x` with each of `y`, which have rank 1 and any order.
  template <ArrayLike X, ArrayLike Y, ArrayLike Output>
  void on_grid(const X& x, const Y& y, Output&& output, const Orders& derivatives = {}) const
    requires(!std::same_as<std::remove_cvref_t<Output>, Orders>)
  {
    detail::interpolate::evaluate_on_grid(executor_, *fitted_,
                                          {detail::as_input(x), detail::as_input(y)}, derivatives,
                                          detail::as_output(output));
  }

  template <class Result = double, ArrayLike X, ArrayLike Y>
  [[nodiscard]] Array<Result> on_grid(const X& x, const Y& y,
                                      const Orders& derivatives = {}) const {
    Array<Result> output(executor_, {batten::view(x).size(), batten::view(y).size()});
    on_grid(x, y, output, derivatives);
    return output;
  }

 private:
  Executor executor_;
  std::shared_ptr<const detail::interpolate::FittedSurface> fitted_;
};

}  // namespace batten
