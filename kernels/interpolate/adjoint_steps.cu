// The steps of the transposes of interpolation.
#include <batten/core/detail/fixed_sums.hpp>
#include <batten/interpolate/detail/adjoint_terms.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

template void for_each(const Executor&, Index, const AdmitTerms<WeightTerms>&);
template void for_each(const Executor&, Index, const AddTerms<WeightTerms>&);
template void for_each(const Executor&, Index, const AdmitTerms<GridTerms>&);
template void for_each(const Executor&, Index, const AddTerms<GridTerms>&);

}  // namespace batten::detail::gpu
