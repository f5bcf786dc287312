// Copies and fills within an executor's own memory. Nothing is checked.
#pragma once

#include <complex>

#include <batten/core/detail/storage.hpp>

namespace batten::detail {

/// The views have one shape, are both real or both complex, and do not overlap.
void copy_elements(const Executor& executor, const AnyView& input, const AnyView& output);

void fill_elements(const Executor& executor, std::complex<double> value, const AnyView& output);

/// A dense copy of `input`, with the element type `type`.
[[nodiscard]] Storage dense_copy(const Executor& executor, const AnyView& input, ElementType type);

[[nodiscard]] inline double part_of(std::complex<double> value, int part) {
  return part == 0 ? value.real() : value.imag();
}

}  // namespace batten::detail
