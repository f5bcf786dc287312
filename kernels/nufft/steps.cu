// The steps of the NUFFT.
#include <batten/nufft/detail/derivative_steps.hpp>
#include <batten/nufft/detail/mode_steps.hpp>
#include <batten/nufft/detail/point_steps.hpp>
#include <batten/nufft/detail/type3_steps.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/jobs.hpp"

namespace batten::detail::gpu {

using namespace detail::nufft;
using namespace detail::nufft::gpu;

template void for_each(const Executor&, Index, const FindStarts&);
template void for_each(const Executor&, Index, const FindRange&);
template void for_each(const Executor&, Index, const CountExtraParts&);
template void for_each(const Executor&, Index, const CountChunks&);
template void for_each(const Executor&, Index, const ListOwners&);
template void for_each(const Executor&, Index, const FoldPoints<float>&);
template void for_each(const Executor&, Index, const FoldPoints<double>&);
template void for_each(const Executor&, Index, const GatherSamples<float>&);
template void for_each(const Executor&, Index, const GatherSamples<double>&);
template void for_each(const Executor&, Index, const TabulateCorrections<float>&);
template void for_each(const Executor&, Index, const TabulateCorrections<double>&);
template void for_each(const Executor&, Index, const ExtractModes<float>&);
template void for_each(const Executor&, Index, const ExtractModes<double>&);
template void for_each(const Executor&, Index, const FillGrid<float>&);
template void for_each(const Executor&, Index, const FillGrid<double>&);
template void for_each(const Executor&, Index, const TabulateFactors<float>&);
template void for_each(const Executor&, Index, const TabulateFactors<double>&);
template void for_each(const Executor&, Index, const ApplyFactors<float>&);
template void for_each(const Executor&, Index, const ApplyFactors<double>&);
template void for_each(const Executor&, Index, const WeighVectors<float>&);
template void for_each(const Executor&, Index, const WeighVectors<double>&);
template void for_each(const Executor&, Index, const SumTurnedProducts<float>&);
template void for_each(const Executor&, Index, const SumTurnedProducts<double>&);

}  // namespace batten::detail::gpu
