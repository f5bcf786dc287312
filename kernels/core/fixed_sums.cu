// The steps around an array of FixedSums.
#include <batten/core/detail/fixed_sums.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

template void for_each(const Executor&, Index, const AdmitValues&);
template void for_each(const Executor&, Index, const WriteSums&);

}  // namespace batten::detail::gpu
