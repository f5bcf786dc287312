// The kernel for a PositionDerivative, one brick a block.
#include <type_traits>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "kernels/ndimage/adjoint_tuning.hpp"
#include "kernels/ndimage/point_bricks.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::position_derivative;

template <class V>
BATTEN_KERNEL(1 << tuned::kThreadBits, tuned::kBlocks<V>)
position_derivative_kernel(const PositionDerivative job, const PointBricks bricks,
                           const SharedArray<PointMap> item_map) {
  const BrickPoint<V> own = bricks.take<V>(job.gather, item_map);
  if (!own.exists) return;
  DifferentiatedPoint<V>(job, map_in(job.gather, item_map), own.item, own.indices).differentiate();
}

}  // namespace

void run(const Executor& executor, const PositionDerivative& job) {
  // A gradient sums over the channels, so one thread takes them all.
  const PointBricks bricks(job.gather, tuned::kThreadBits, job.gather.channels.count());
  SharedLayout layout;
  const auto item_map = layout.add<PointMap>(job.gather.has_stored_maps() ? 1 : 0);
  visit_variant<true>(job.gather, [&]<class V>(V) {
    using Compiled = std::conditional_t<V::kOrder <= kMostFloatDerivativeOrder, V, InFloat64<V>>;
    launch(executor, position_derivative_kernel<Compiled>, bricks.shape(layout.bytes()), job,
           bricks, item_map);
  });
}

}  // namespace batten::detail::ndimage::gpu
