// The arguments of interpolation that come in two forms.
#pragma once

#include <nanobind/stl/complex.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <complex>
#include <variant>
#include <vector>

#include "bindings.hpp"

namespace batten::python {

using ArrayOrNumber = std::variant<detail::AnyView, std::complex<double>>;
using ArrayOrAxes = std::variant<detail::AnyView, std::vector<detail::AnyView>>;

inline NumberOrArray numbers_of(const ArrayOrNumber& given) {
  if (const auto* const number = std::get_if<std::complex<double>>(&given)) return *number;
  NumberOrArray numbers;
  numbers.array = std::get<detail::AnyView>(given);
  return numbers;
}

inline detail::AnyQueries queries_of(const ArrayOrAxes& given) {
  if (const auto* const array = std::get_if<detail::AnyView>(&given)) return {*array};
  return {.axes = std::get<1>(given)};
}

}  // namespace batten::python
