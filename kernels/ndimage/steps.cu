#include <batten/ndimage/detail/steps.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::ndimage;

template void for_each(const Executor&, Index, const DisplacePoints&);
template void for_each(const Executor&, Index, const FindGradients<1>&);
template void for_each(const Executor&, Index, const FindGradients<2>&);
template void for_each(const Executor&, Index, const FindGradients<3>&);
template void for_each(const Executor&, Index, const FindGradients<4>&);
template void for_each(const Executor&, Index, const FindGradients<5>&);

}  // namespace batten::detail::gpu
