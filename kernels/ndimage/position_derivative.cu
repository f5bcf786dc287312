// The kernel for a PositionDerivative, a few bricks a block.
#include <type_traits>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "kernels/ndimage/adjoint_tuning.hpp"
#include "kernels/ndimage/float_gather.hpp"
#include "kernels/ndimage/point_bricks.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::position_derivative;

struct DerivativeMemory {
  SharedArray<PointMap> item_map;
  SharedArray<int> edges;
};

/// `components_turn` is how far a turn moves a point's components.
template <class V, class GatherJob>
BATTEN_KERNEL(1 << tuned::kThreadBits, tuned::kBlocks<V>)
position_derivative_kernel(const GatherJob gather, const PositionDerivative job,
                           const PointBricks bricks, const Index components_turn,
                           const DerivativeMemory memory) {
  const ThreadPoints<V> own = bricks.share<V>(gather, thread_index());
  if (gather.has_stored_maps()) load_item_map<V>(gather, own.item, memory.item_map[0]);
  const PointDifferentiator<V, GatherJob> differentiator(gather, job,
                                                         map_in(gather, memory.item_map), own.item);
  auto point = point_in_item<V>(gather, own.item, own.first);
  Index components = differentiator.components_of(own.first);
  unsigned edges = 0;
  BATTEN_NO_UNROLL
  for (int turn = 0; turn < own.turns; ++turn) {
    if (turn + 1 < own.turns) prefetch_point<V>(gather, point.moved(bricks.turn(), 1));
    if (!differentiator.take_unless_at_edge(point, components)) edges |= 1U << turn;
    point = point.moved(bricks.turn(), 1);
    components += components_turn;
  }
  share_out_bits(edges, memory.edges, [&](int thread, int turn) {
    const PointIndices<V> first = bricks.share<V>(gather, thread).first;
    differentiator.take(point_in_item<V>(gather, own.item, first).moved(bricks.turn(), turn),
                        differentiator.components_of(first) + turn * components_turn);
  });
}

}  // namespace

void run(const Executor& executor, const Gather& gather, const PositionDerivative& job) {
  // A gradient sums over the channels, so one thread takes them all.
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  const PointBricks bricks(gather, tuned::kThreadBits, tuned::kFastestLead, gather.channels.count(),
                           multiprocessors * tuned::kBlocksPerMultiprocessor);
  Index components_turn = 0;
  for (int a = 0; a < kMaxRank; ++a)
    components_turn += static_cast<Index>(bricks.turn().indices.at(a)) * job.point_strides.at(a);
  SharedLayout layout;
  const DerivativeMemory memory{layout.add<PointMap>(gather.has_stored_maps() ? 1 : 0),
                                layout.add<int>(bricks.warps() * kEdgeCapacity)};
  visit_variant<true>(gather, [&]<class V>(V) {
    using Compiled = std::conditional_t<V::kOrder <= kMostFloatDerivativeOrder, V, InFloat64<V>>;
    const auto launch_on = [&]<class GatherJob>(const GatherJob& typed) {
      launch(executor, position_derivative_kernel<Compiled, GatherJob>,
             bricks.shape(layout.bytes()), typed, job, bricks, components_turn, memory);
    };
    const bool may_be_typed = !job.is_tangent && job.components.type == gather.output().type;
    may_be_typed ? visit_derived_job<Compiled>(gather, launch_on) : launch_on(gather);
  });
}

}  // namespace batten::detail::ndimage::gpu
