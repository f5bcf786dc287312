#include <batten/ndimage/detail/cpu_points.hpp>

#include "src/ndimage/position_derivative.hpp"

namespace batten::detail::ndimage::host {
namespace {

template <class V>
void differentiate_points(const Executor& executor, const Gather& gather,
                          const PositionDerivative& job) {
  share_points<V>(executor, gather,
                  [&](const PointMap& map, Index item, const PointIndices<V>& indices) {
                    const PointDifferentiator<V> differentiator(gather, job, &map, item);
                    const auto point = point_in_item<V>(gather, item, indices);
                    const Index components = differentiator.components_of(indices);
                    if (!differentiator.take_unless_at_edge(point, components))
                      differentiator.take(point, components);
                  });
}

}  // namespace

void run(const Executor& executor, const Gather& gather, const PositionDerivative& job) {
  visit_variant<true>(
      gather, [&]<class V>(V) { differentiate_points<InFloat64<V>>(executor, gather, job); });
}

}  // namespace batten::detail::ndimage::host
