#pragma once

#include <complex>
#include <optional>

#include <batten/core/detail/any_view.hpp>

namespace batten {

/// One number for all the lines, points or queries of a call, or an array of a number for each. An
/// array is borrowed, and must outlive the call that it is given to.
struct NumberOrArray {
  NumberOrArray(double value = 0) : number(value) {}
  NumberOrArray(std::complex<double> value) : number(value) {}

  template <ArrayLike Values>
  NumberOrArray(const Values& values) : array(detail::as_input(values)) {}

  std::complex<double> number{};           ///< The one number, unless there is an array.
  std::optional<detail::AnyView> array{};  ///< The array, if one was given.
};

}  // namespace batten
