#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include <batten/core/detail/element.hpp>

namespace batten::reference {

/// A float64 result as an output of the real type T holds it.
///
/// Integers are trunc(value +- 0.5), saturated. NaN gives the minimum in int32 and int64, as it
/// does in SciPy on x86-64, and 0 in the other integers. bool is value >= 0.5. Floating-point types
/// round once.
template <batten::detail::Element T>
  requires(!batten::detail::kIsComplex<T>)
[[nodiscard]] T convert(double value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value >= 0.5;
  } else if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return sizeof(T) >= 4 ? Limits::min() : T{0};
    const double whole = std::trunc(value > 0.0 ? value + 0.5 : value - 0.5);
    if (whole <= static_cast<double>(Limits::min())) return Limits::min();
    if (whole >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(whole);
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace batten::reference
