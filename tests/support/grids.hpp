#pragma once

#include <batten/core/array.hpp>
#include <batten/reference/grid.hpp>

#include "tests/support/random.hpp"

namespace batten::testing {

inline reference::Grid random_grid(const Shape& shape, double low, double high, int seed = 0) {
  Random random(seed);
  return reference::detail::tabulate(shape, [&](const Shape&) { return random.real(low, high); });
}

template <class T>
reference::Grid grid_of(const Array<T>& array) {
  return reference::real_part(download(array));
}

}  // namespace batten::testing
