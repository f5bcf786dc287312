// The steps of adjoints and of derivatives in the positions.
#include <batten/ndimage/detail/adjoint_steps.hpp>
#include <batten/ndimage/detail/map_steps.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::ndimage;

template void for_each(const Executor&, Index, const FoldEnds&);
template void for_each(const Executor&, Index, const SumMoments&);
template void for_each(const Executor&, Index, const SumInterleaved&);
template void for_each(const Executor&, Index, const ApplyRows&);

}  // namespace batten::detail::gpu
