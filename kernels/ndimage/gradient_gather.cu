// Apart from gather.cu, so that the two compile side by side.
#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {

void launch_gradient_gather(const Executor& executor, const Gather& job) {
  visit_variant<true>(job, [&]<class V>(V) { launch_bricks<V>(executor, job, {}); });
}

}  // namespace batten::detail::ndimage::gpu
