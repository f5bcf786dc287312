// Converting evenly spaced elements on the CPU.
#pragma once

#include <batten/core/detail/convert.hpp>

namespace batten::detail::host {

/// Calls f(step), with the step as a constant where elements of type T are adjacent, so that a loop
/// in f vectorises.
template <class T, class F>
void with_step(Index step, F f) {
  constexpr auto kAdjacent = static_cast<Index>(sizeof(T));
  if (step == kAdjacent) return f(std::integral_constant<Index, kAdjacent>{});
  f(step);
}

template <class Real>
void read_row(const Source& source, Index offset, Index stride, Index count,
              Real* __restrict values) {
  const std::byte* const first = source.data + offset;
  visit_real_type(source.type, [&](auto element) {
    using T = decltype(element);
    with_step<T>(stride, [&](auto step) {
      for (Index i = 0; i < count; ++i) values[i] = load<T, Real>(first + i * step);
    });
  });
}

template <class Real>
void write_row(const Target& target, Index offset, Index stride, Index count,
               const Real* __restrict values) {
  std::byte* const first = target.data + offset;
  visit_real_type(target.type, [&](auto element) {
    using T = decltype(element);
    with_step<T>(stride, [=](auto step) {
      for (Index i = 0; i < count; ++i) store<T>(first + i * step, values[i]);
    });
  });
}

}  // namespace batten::detail::host
