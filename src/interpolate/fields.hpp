#pragma once

#include <complex>

#include <batten/interpolate/detail/located.hpp>

#include "src/core/views.hpp"

namespace batten::detail {

/// `values` is dense, not empty, and float64 or complex128.
[[nodiscard]] inline Fields fields_of(const AnyView& values, std::complex<double> fill_value = 0,
                                      double* output = nullptr) {
  return {reinterpret_cast<const double*>(values.data),
          Divisor(values.size() / values.shape[0] * part_count(values)),
          {fill_value.real(), is_complex(values.type) ? fill_value.imag() : fill_value.real()},
          output};
}

}  // namespace batten::detail
