// How a CPU thread goes through the points of a gather one at a time.
#pragma once

#include <batten/ndimage/detail/point_position.hpp>

namespace batten::detail::ndimage::host {

/// Calls f(indices) for the points [begin, end) of an item, in row-major order.
template <class V, class F>
void for_each_point(const Gather& job, Index begin, Index end, F f) {
  using Point = GatherPoint<V::kAxes>;
  const auto extent = [&](int a) { return job.to[Point::kFirstAxis + a].extent; };
  PointIndices<V> indices;
  Index rest = begin;
  for (int a = Point::kAxes - 1; a >= 0; --a) {
    indices[a] = rest % extent(a);
    rest /= extent(a);
  }
  for (Index point = begin; point < end; ++point) {
    f(indices);
    for (int a = Point::kAxes - 1; a >= 0 && ++indices[a] == extent(a); --a) indices[a] = 0;
  }
}

}  // namespace batten::detail::ndimage::host
