#include "src/ndimage/labels.hpp"

#include <type_traits>

#include <batten/ndimage/detail/cpu_points.hpp>

#include "kernels/ndimage/label_launcher.hpp"
#include "src/core/backends.hpp"

namespace batten::detail::ndimage {
namespace {

/// Each cval becomes a label of the input's type.
LabelVote plan_vote(const Gather& gather, Labels rule) {
  LabelVote job{rule, size_of(gather.samples.type), 0, {}};
  visit_real_type(gather.samples.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      job.sign_bit = std::is_signed_v<T> ? std::uint64_t{1} << (8 * sizeof(T) - 1) : 0;
      for (int i = 0; i < kMaxCvals; ++i)
        job.cval_keys[i] =
            job.sign_bit + static_cast<std::uint64_t>(convert<T>(gather.cvals.at(i)));
    }
  });
  return job;
}

}  // namespace

void vote(const Executor& executor, const Gather& gather, Labels rule) {
  const LabelVote job = plan_vote(gather, rule);
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, gather, job);
  }
  visit_vote(gather, [&]<class V, class Key>(V, Key) {
    host::share_points<V>(executor, gather,
                          [&](const PointMap& map, Index item, const PointIndices<V>& indices) {
                            const LabelVoter<V, Key> voter(gather, job, &map, item);
                            const auto point = point_in_item<V>(gather, item, indices);
                            if (!voter.take_unless_at_edge(point)) voter.take(point);
                          });
  });
}

}  // namespace batten::detail::ndimage
