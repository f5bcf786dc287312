#pragma once

#include <array>
#include <complex>

#include <batten/interpolate/detail/api.hpp>
#include <batten/interpolate/detail/located.hpp>

#include "src/core/views.hpp"

namespace batten::detail::interpolate {

/// As in Fields.
[[nodiscard]] inline std::array<double, 2> fills_for(ElementType values,
                                                     std::complex<double> fill_value) {
  return {fill_value.real(), is_complex(values) ? fill_value.imag() : fill_value.real()};
}

/// `values` is dense, not empty, and float64 or complex128.
[[nodiscard]] inline Fields fields_of(const AnyView& values, std::complex<double> fill_value = 0,
                                      double* output = nullptr) {
  return {reinterpret_cast<const double*>(values.data),
          Divisor(values.size() / values.shape[0] * part_count(values)),
          fills_for(values.type, fill_value), output};
}

/// The rows of a table, which must not be written through.
[[nodiscard]] inline Located rows_of(const WeightTable& table) {
  const bool is_ragged = table.offsets.size() > 0;
  return {is_ragged ? 0 : static_cast<int>(table.indices.shape()[1]),
          const_cast<int*>(table.indices.data()), const_cast<double*>(table.weights.data()),
          nullptr, is_ragged ? table.offsets.data() : nullptr};
}

/// Writes every field of that many queries.
void apply_weights(const Executor& executor, const Located& located, Index queries,
                   const Fields& fields);

}  // namespace batten::detail::interpolate
