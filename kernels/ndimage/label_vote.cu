// The kernel for a LabelVote, a few bricks a block.
#include "kernels/ndimage/label_launcher.hpp"
#include "kernels/ndimage/pipeline_tuning.hpp"
#include "kernels/ndimage/point_bricks.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::label_vote;

struct VoteMemory {
  SharedArray<PointMap> item_map;
  SharedArray<int> edges;
};

template <class V, class Key>
BATTEN_KERNEL(1 << tuned::kThreadBits, tuned::kBlocks<V>)
label_vote_kernel(const Gather gather, const LabelVote job, const PointBricks bricks,
                  const VoteMemory memory) {
  const ThreadPoints<V> own = bricks.share<V>(gather, thread_index());
  if (gather.has_stored_maps()) load_item_map<V>(gather, own.item, memory.item_map[0]);
  const LabelVoter<V, Key> voter(gather, job, map_in(gather, memory.item_map), own.item);
  auto point = point_in_item<V>(gather, own.item, own.first);
  unsigned edges = 0;
  BATTEN_NO_UNROLL
  for (int turn = 0; turn < own.turns; ++turn, point = point.moved(bricks.turn(), 1)) {
    if (!voter.take_unless_at_edge(point)) edges |= 1U << turn;
  }
  share_out_bits(edges, memory.edges, [&](int thread, int turn) {
    const PointIndices<V> first = bricks.share<V>(gather, thread).first;
    voter.take(point_in_item<V>(gather, own.item, first).moved(bricks.turn(), turn));
  });
}

}  // namespace

void run(const Executor& executor, const Gather& gather, const LabelVote& job) {
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  const PointBricks bricks(gather, tuned::kThreadBits, tuned::kFastestLead, gather.channels.count(),
                           multiprocessors * tuned::kBlocksPerMultiprocessor);
  SharedLayout layout;
  const VoteMemory memory{layout.add<PointMap>(gather.has_stored_maps() ? 1 : 0),
                          layout.add<int>(bricks.warps() * kEdgeCapacity)};
  visit_vote(gather, [&]<class V, class Key>(V, Key) {
    launch(executor, label_vote_kernel<V, Key>, bricks.shape(layout.bytes()), gather, job, bricks,
           memory);
  });
}

}  // namespace batten::detail::ndimage::gpu
