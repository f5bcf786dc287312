// How a CPU thread goes through the points of a gather one at a time.
#pragma once

#include <algorithm>

#include <batten/core/detail/parallel.hpp>
#include <batten/core/executor.hpp>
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

/// Calls f(the item's map, item, indices) for every point of every item, on the executor's threads.
template <class V, class F>
void share_points(const Executor& executor, const Gather& job, F f) {
  constexpr Index kGrainValues = 2048;
  const Index points = point_count(job);
  const auto take = [&](Index begin, Index end) {
    for (Index item = begin / points; item * points < end; ++item) {
      const PointMap map = job.positions.map_of(job.space.rank, item);
      for_each_point<V>(job, std::max<Index>(0, begin - item * points),
                        std::min(points, end - item * points),
                        [&](const PointIndices<V>& indices) { f(map, item, indices); });
    }
  };
  parallel_for(executor.threads(), job.items.count * points,
               ceil_div(kGrainValues, job.channels.count()), take);
}

}  // namespace batten::detail::ndimage::host
