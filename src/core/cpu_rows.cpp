#include <limits>
#include <type_traits>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/parallel.hpp>

namespace batten::detail {
namespace {

/// Calls f(T{}, spacing) for the element type T. Where elements are adjacent the spacing is a
/// constant, so that a loop in f vectorises.
template <class F>
void visit_row(ElementType type, Index stride, F f) {
  vectorized([=] {
    visit_real_type(type, [=](auto element) {
      constexpr auto kAdjacent = static_cast<Index>(sizeof(element));
      if (stride == kAdjacent) return f(element, std::integral_constant<Index, kAdjacent>{});
      f(element, stride);
    });
  });
}

/// An integer's bounds reach the loop as variables. Given constants, g++ converts first and then
/// selects by packed masks, which takes twice as long.
template <class Real>
void write(std::byte* first, ElementType type, Index stride, Index count, const Real* values) {
  Real lowest = 0;
  Real highest = 0;
  visit_real_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      lowest = static_cast<Real>(std::numeric_limits<T>::min());
      highest = static_cast<Real>(std::numeric_limits<T>::max());
    }
  });
  visit_row(type, stride, [=]<class T>(T, auto spacing) {
    for (Index i = 0; i < count; ++i) {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        *reinterpret_cast<T*>(first + i * spacing) =
            round_to_integer<T>(values[i], lowest, highest);
      } else {
        store<T>(first + i * spacing, values[i]);
      }
    }
  });
}

}  // namespace

void read_row(const Source& source, Index offset, Index stride, Index count, double* values) {
  const std::byte* const first = source.data + offset;
  visit_row(source.type, stride, [=](auto element, auto spacing) {
    for (Index i = 0; i < count; ++i)
      values[i] = load<decltype(element), double>(first + i * spacing);
  });
}

void write_row(const Target& target, Index offset, Index stride, Index count,
               const double* values) {
  write(target.data + offset, target.type, stride, count, values);
}

void write_row(const Target& target, Index offset, Index stride, Index count, const float* values) {
  write(target.data + offset, target.type, stride, count, values);
}

}  // namespace batten::detail
