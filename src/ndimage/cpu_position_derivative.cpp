#include <algorithm>

#include <batten/core/detail/parallel.hpp>
#include <batten/ndimage/detail/cpu_points.hpp>

#include "src/ndimage/position_derivative.hpp"

namespace batten::detail::ndimage::host {
namespace {

constexpr Index kGrainValues = 2048;

/// [begin, end) counts through the points of one item after another.
template <class V>
void differentiate_points(const Gather& gather, const PositionDerivative& job, Index begin,
                          Index end) {
  const Index points = point_count(gather);
  for (Index item = begin / points; item * points < end; ++item) {
    const PointMap map = gather.positions.map_of(gather.space.rank, item);
    const PointDifferentiator<V> differentiator(gather, job, &map, item);
    for_each_point<V>(gather, std::max<Index>(0, begin - item * points),
                      std::min(points, end - item * points), [&](const PointIndices<V>& indices) {
                        const auto point = point_in_item<V>(gather, item, indices);
                        const Index components = differentiator.components_of(indices);
                        if (!differentiator.take_unless_at_edge(point, components))
                          differentiator.take(point, components);
                      });
  }
}

}  // namespace

void run(const Executor& executor, const Gather& gather, const PositionDerivative& job) {
  void (*differentiate)(const Gather&, const PositionDerivative&, Index, Index) = nullptr;
  visit_variant<true>(gather,
                      [&]<class V>(V) { differentiate = differentiate_points<InFloat64<V>>; });
  parallel_for(executor.threads(), gather.items.count * point_count(gather),
               ceil_div(kGrainValues, gather.channels.count()),
               [&](Index begin, Index end) { differentiate(gather, job, begin, end); });
}

}  // namespace batten::detail::ndimage::host
